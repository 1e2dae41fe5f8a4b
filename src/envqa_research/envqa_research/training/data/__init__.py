"""The episodes that models learn from: reading, caching and splitting them."""
