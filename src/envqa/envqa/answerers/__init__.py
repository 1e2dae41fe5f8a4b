"""The answerers, one a file, and the router that chooses among them."""
