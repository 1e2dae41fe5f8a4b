"""Tasks and instruction lists that are drawn from a seed."""
