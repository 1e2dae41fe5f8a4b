"""Simulators, and the scripts that are played on them."""
