"""The answerers that look at frames, with their networks and weights."""
