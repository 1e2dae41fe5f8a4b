"""Playing scripts in bulk, into bags."""
