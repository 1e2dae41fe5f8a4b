"""`envqa view`: a page on a memory, and the read-only server behind it."""
