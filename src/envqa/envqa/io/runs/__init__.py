"""A file's records as runs of a memory: whether it has them already, and on which line of time they lie."""
