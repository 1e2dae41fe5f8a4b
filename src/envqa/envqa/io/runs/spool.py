"""A bag's records, which wait until it has been read to its end. Only then are its robots and its true time known."""

import sqlite3
import typing
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import msgspec

from envqa.records import Coverage, Frame, Note, Pose, Record, Run, Sighting, Step
from envqa.records.stamps import has_clock
from envqa.records.types import INFERRED, RECORDER, ClockStep, Content, Medium, Shows, moved, time_of

_KINDS = typing.get_args(Content)
_DECODERS = [msgspec.msgpack.Decoder(kind) for kind in _KINDS]
_SHOWS: dict[type, str] = {
    Sighting: Shows.SIGHTINGS,
    Frame: Shows.FRAMES,
    Pose: Shows.POSES,
    Note: Shows.NOTES,
    Step: Shows.STEPS,
}
_WATCHED = "coverage"  # in an export of version 1, the source of a note that names an action which was listened for


class Spool:
    """In a temporary database, which spills to disk."""

    def __init__(self, folder: Path | None = None) -> None:
        """In a `folder` it is a file, which one that has been filled hands over by being pickled."""
        self._file = folder / f"{uuid.uuid4().hex}.db" if folder else None
        self._runs: dict[int, Run] = {}
        self._coverage: dict[tuple[object, ...], Coverage] = {}
        self._corrections = Counter[int]()
        self._strays: dict[str, list[int]] = {}  # of no run: what they show, with the first and the last time
        self.count = 0

    @cached_property
    def _db(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._file or "")
        connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        return connection

    def __getstate__(self) -> dict[str, object]:
        self._disconnect()
        return vars(self)

    def _disconnect(self) -> None:
        if connection := vars(self).pop("_db", None):
            connection.close()

    def close(self) -> None:
        self._disconnect()
        if self._file:
            self._file.unlink(missing_ok=True)

    def fill(self, records: Iterable[Record]) -> None:
        self._db.execute("CREATE TABLE records (run, kind, correction, data)")
        self._db.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", self._rows(records))
        self._db.execute("CREATE INDEX by_run ON records (run)")
        self._db.commit()

    def runs(self, name: str) -> list[Run]:
        """Records of no run, as in an export of version 1, make one with that name. It heard all of their time."""
        if self._strays and 0 not in self._runs:
            start, end = min(map(min, self._strays.values())), max(map(max, self._strays.values()))
            self._runs[0] = Run(run=0, id=name, start=start, end=end, medium=Medium.BAG)
            self._coverage |= {(s,): Coverage(source="", shows=s, start=start, end=end) for s in self._strays if s}
        return list(self._runs.values())

    def records(self, run: int | None) -> Iterator[Record]:
        """On true time, and with the coverage last. With None, those that have no clock, which belong to no run."""
        statement = "SELECT kind, correction, data FROM records WHERE run IS ? ORDER BY rowid"
        for kind, correction, data in self._db.execute(statement, (run,)):
            yield moved(_DECODERS[kind].decode(data), self._corrections[run or 0] - correction)
        yield from (stretch for stretch in self._coverage.values() if stretch.run == run)

    def _rows(self, records: Iterable[Record]) -> Iterator[tuple[object, ...]]:
        for record in records:
            if isinstance(record, Run):
                self._runs[record.run] = record
            elif isinstance(record, Coverage):
                self._coverage[record.run, record.source, record.shows, record.loss, record.number] = record
            elif isinstance(record, ClockStep):
                self._corrections[record.run] += record.by
                self._coverage = {k: moved(c, record.by * (c.run == record.run)) for k, c in self._coverage.items()}
            else:
                if record.run not in self._runs:
                    record = replace(record, run=0)
                    if not self._note_stray(record):
                        continue
                self.count += 1
                run = record.run if has_clock(time_of(record)) else None
                yield run, _KINDS.index(type(record)), self._corrections[record.run], msgspec.msgpack.encode(record)

    def _note_stray(self, record: Content) -> bool:
        """Whether it is more than a sign of what was heard."""
        shows: str = _SHOWS.get(type(record), "")
        if isinstance(record, Step) and record.source.startswith(INFERRED):
            shows = Shows.ACTIONS if record.source.endswith(("hub", "info")) else Shows.ACTION + record.action
        elif isinstance(record, Note) and record.source in (RECORDER, _WATCHED):
            shows = Shows.ACTION + record.text if record.source == _WATCHED else ""
        if has_clock(start := time_of(record)):
            times = self._strays.setdefault(shows, [start, start])
            times[:] = min(times[0], start), max(times[1], getattr(record, "end", None) or start)
        return not (isinstance(record, Note) and record.source == _WATCHED)
