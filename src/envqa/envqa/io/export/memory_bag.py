"""A memory as a bag, and back.

Standard messages, for other tools, cannot hold all that a record does, and an import would thin them and set their
times again. So each record is there as JSON too, on a topic of its own, and an import reads only that and the images.
"""

import json
import typing
from collections.abc import Callable
from dataclasses import fields

import msgspec

from envqa.io.ros.topics import Topic
from envqa.records import Episode, InputError, Record
from envqa.records.stamps import END_OF_TIME, has_clock
from envqa.records.types import ClockStep, Readings, moved, time_of

RECORDS = Topic("envqa/records", "std_msgs/msg/String", 1000)
VERSION = 2  # the first had no runs and no coverage
HEADING = json.dumps({"version": VERSION})  # the first message of such a bag

_KINDS = {kind.__name__: kind for kind in typing.get_args(Record) if kind is not ClockStep}


def as_text(record: Record) -> str:
    values = msgspec.to_builtins({f.name: getattr(record, f.name) for f in fields(record) if f.name != "jpeg"})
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
                if values not in (1, VERSION):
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
        return _in_range(moved(record, self._shift))


def _in_range(record: Record) -> Record:
    """Raises ValueError for a number that SQLite cannot store."""
    if isinstance(record, Readings):
        kind = {"number": float, "flag": bool, "state": str}[record.signal.kind]
        is_whole = record.offsets[:1] == (0,) and len(record.offsets) == len(record.values)
        if not (
            is_whole and all(0 <= at < 2**62 for at in record.offsets) and all(type(v) is kind for v in record.values)
        ):
            raise ValueError(record)
    values = (getattr(record, field.name) for field in fields(record))
    if any(isinstance(value, int | float) and abs(value) > END_OF_TIME for value in values):
        raise ValueError(record)
    return record
