"""Neural networks. With `training`, the only package that imports torch."""

from pathlib import Path

WEIGHTS = Path(__file__).parent / "weights"  # the checkpoints that are shipped
