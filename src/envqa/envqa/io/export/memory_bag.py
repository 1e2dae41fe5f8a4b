"""A memory as a bag, and back.

Standard messages, for other tools, cannot hold all that a record does, and an import would thin them and set their
times again. So each record is there as JSON too, on a topic of its own, and an import reads only that and the images.
"""

import heapq
import json
import typing
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from typing import Any

import msgspec

from envqa.io.ros.topics import Topic
from envqa.records import Episode, InputError, Record, Step
from envqa.records.stamps import END_OF_TIME, has_clock
from envqa.records.timeline import SightingFilter, Span, StepFilter, Timeline

RECORDS = Topic("envqa/records", "std_msgs/msg/String", 1000)
VERSION = 1
HEADING = json.dumps({"version": VERSION})  # the first message of such a bag

_KINDS = {kind.__name__: kind for kind in typing.get_args(Record)}


def records_in(memory: Timeline, episode: Episode | None = None) -> Iterator[Record]:
    """In order of time."""
    span = Span(episode=episode.id) if episode else Span()
    episodes = sorted([episode] if episode else memory.episodes(), key=time_of)
    if episode:  # a note belongs to no episode
        noted = Span(since=episode.start, until=None if episode.end is None else episode.end + 1)
    streams: tuple[Iterator[Record], ...] = (
        (found for found in episodes if not _is_implied(found, memory)),
        memory.steps(StepFilter(span=span)),
        memory.frames(span),
        memory.poses(span),
        memory.sightings(SightingFilter(span=span)),
        memory.notes(noted if episode else span),
    )
    return heapq.merge(*streams, key=time_of)


def time_of(record: Record) -> int:
    return record.start if isinstance(record, Episode | Step) else record.stamp


def as_text(record: Record) -> str:
    values = {field.name: getattr(record, field.name) for field in fields(record) if field.name != "jpeg"}
    return json.dumps({type(record).__name__: values})


class ExportedRecords:
    """Reads the messages on `RECORDS`, each frame's straight after its image."""

    def __init__(self, unclocked_origin: Callable[[str], int] | None = None) -> None:
        """`unclocked_origin` is that of the memory that is being filled."""
        self._unclocked_origin = unclocked_origin
        self._shift: int | None = None
        self.image: bytes | None = None

    def convert(self, text: str) -> list[Record]:
        image, self.image = self.image, None
        try:
            ((name, values),) = msgspec.json.decode(text).items()
            if name == "version":
                if values != VERSION:
                    raise InputError("it was exported by a later version of envqa; upgrade to read it")
                return []
            return [self._placed(_in_range(msgspec.convert(values | {"jpeg": image}, _KINDS[name])))]
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError, msgspec.DecodeError):
            raise InputError("a record is malformed, or its image is missing") from None

    def _placed(self, record: Record) -> Record:
        """Episodes without a clock lie one after another, so these must follow those that the memory has."""
        if has_clock(time_of(record)) or self._unclocked_origin is None:
            return record
        if self._shift is None:
            episode = record.id if isinstance(record, Episode) else getattr(record, "episode", "")
            self._shift = self._unclocked_origin(episode) - time_of(record)
        times = {name: getattr(record, name, None) for name in ("start", "end", "stamp")}
        shifted: dict[str, Any] = {name: t + self._shift for name, t in times.items() if t is not None}
        return _in_range(replace(record, **shifted))


def _is_implied(episode: Episode, memory: Timeline) -> bool:
    """One that only its steps name. They will bring it back, and as a record it would also claim frames and poses."""
    steps = list(memory.steps(StepFilter(span=Span(episode=episode.id)))) if not episode.task else []
    ends = (step.start if step.end is None else step.end for step in steps)
    return bool(steps) and episode == Episode(id=episode.id, start=steps[0].start, end=max(ends))


def _in_range(record: Record) -> Record:
    """Raises ValueError for a number that SQLite cannot store."""
    values = (getattr(record, field.name) for field in fields(record))
    if any(isinstance(value, int | float) and abs(value) > END_OF_TIME for value in values):
        raise ValueError(record)
    return record
