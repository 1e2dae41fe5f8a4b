"""The types that every other package exchanges. Depends on nothing."""

from envqa.records.errors import InputError
from envqa.records.types import Box, Coverage, Episode, Frame, Note, Outcome, Pose, Record, Run, Sighting, Step

__all__ = [
    "Box",
    "Coverage",
    "Episode",
    "Frame",
    "InputError",
    "Note",
    "Outcome",
    "Pose",
    "Record",
    "Run",
    "Sighting",
    "Step",
]
