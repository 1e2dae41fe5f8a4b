"""Data sets: public ones downloaded, and simulated ones collected."""
