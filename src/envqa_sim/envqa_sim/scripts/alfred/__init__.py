"""Replaying ALFRED's trajectories."""
