"""Replay bags, ask, score and report."""
