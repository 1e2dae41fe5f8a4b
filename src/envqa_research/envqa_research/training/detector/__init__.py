"""Training the object detector."""
