"""A selection for each kind of record."""
