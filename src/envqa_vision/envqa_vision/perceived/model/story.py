"""What was perceived of one episode, and how surely. The memory keeps it, apart from the log."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

import msgspec

from envqa.ithor.actions import Action
from envqa.records import Sighting, Step

FORMAT_VERSION = 1
_CONFIDENCE_KEY = "sureness"  # as format 1 spells it
SOURCE = "perceived"  # of every step
SURE = 0.5  # a type with less presence than this is not taken as seen
AIMED = (Action.PUT_NEAR, Action.THROW_TO_HIT, Action.THROW_TO_BREAK)
PAIRED = (*AIMED, Action.PUT, Action.MOVE, Action.MOVE_OUT, Action.FILL)  # these take two arguments

Odds = Mapping[str, float]  # the likeliest few words, with their probabilities


class Belief(NamedTuple):
    """What a step may have been."""

    happened: float  # that anything did
    action: Odds
    args: Sequence[Odds]  # the thing, and then what a second argument would be

    def in_step(self, action: str, args: Sequence[str], floor: float = 0.0) -> float:
        """The probability of that deed. No word counts as less likely than `floor`."""
        chance = self.happened * max(self.action.get(action, 0), floor)
        for odds, name in zip(self.args, args, strict=False):
            chance *= max(odds.get(name, 0), floor)
        return chance


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    last_frame: str  # with `frames`, it tells whether the episode has gone on since
    frames: int
    start: int
    end: int
    steps: Sequence[Step]
    beliefs: Mapping[str, Belief]  # by a step's id
    sightings: Sequence[Sighting]  # even of types that were probably not there
    confidence: Mapping[str, Odds]  # by a sighting's id: of its "place", "colour", "material" and each state
    presence: Odds  # of each type
    is_rough: bool = False  # the detector did not know the frames, so sightings tell only that a type was in view

    def packed(self) -> bytes:
        fields = {"format": FORMAT_VERSION, **asdict(self)}
        fields[_CONFIDENCE_KEY] = fields.pop("confidence")
        return zlib.compress(json.dumps(fields).encode())


def unpacked(data: bytes) -> Story | None:
    """None if it is damaged or of a later format. The frames are then read again."""
    try:
        fields = json.loads(zlib.decompress(data))
        fields["confidence"] = fields[_CONFIDENCE_KEY]
        return msgspec.convert(fields, Story) if fields["format"] == FORMAT_VERSION else None
    except (zlib.error, msgspec.ValidationError, ValueError, KeyError, TypeError):
        return None
