"""Incidents. No robot records them as such, so they are worked out from its other records when they are asked for."""
