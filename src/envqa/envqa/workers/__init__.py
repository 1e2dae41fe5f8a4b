"""Doing one job for many items: in this process, in several, or on a Ray cluster."""

from envqa.workers.job import Job, Lost
from envqa.workers.pool import HERE, Workers

__all__ = ["HERE", "Job", "Lost", "Workers"]
