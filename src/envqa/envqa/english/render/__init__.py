"""A result becomes a sentence and a short form."""
