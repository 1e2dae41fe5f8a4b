"""`envqa report`: one HTML page about a run, a period or a whole memory."""
