"""Puts a question into the very words that a network was trained on, or refuses it."""
