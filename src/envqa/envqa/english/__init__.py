"""English in and out: a question becomes a typed query, and a result becomes a sentence."""
