"""Training and scoring DeChant's model."""
