"""iTHOR's household vocabulary, which the log understands, and ALFRED's file format, which it imports."""
