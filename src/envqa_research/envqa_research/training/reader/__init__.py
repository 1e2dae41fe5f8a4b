"""Training of the model that reads free questions."""
