"""The types that every other package exchanges. Depends on nothing."""

from envqa.records.errors import InputError
from envqa.records.types import Box, Episode, Frame, Note, Outcome, Pose, Record, Sighting, Step

__all__ = ["Box", "Episode", "Frame", "InputError", "Note", "Outcome", "Pose", "Record", "Sighting", "Step"]
