"""A robot's own action log, in CSV or JSON Lines, as records."""
