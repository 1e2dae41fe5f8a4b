"""What all the networks share: devices, checkpoints, settings and the shipped weights."""

from pathlib import Path

WEIGHTS = Path(__file__).parent / "weights"  # the checkpoints that are shipped
