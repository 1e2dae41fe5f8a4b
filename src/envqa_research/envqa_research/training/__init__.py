"""Data sets, the feature cache and the training loop."""
