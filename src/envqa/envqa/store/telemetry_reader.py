"""Signals, and the outlines and counts by which a long period is read quickly."""

import json
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from envqa.records import Pose
from envqa.records.outlines.kinds import Outline
from envqa.records.outlines.poses import Fix
from envqa.records.timeline import Part, Span
from envqa.records.types import Readings, Signal
from envqa.store import outlines, rows, trouble
from envqa.store.conditions import Conditions, of_part, within
from envqa.store.run_reader import SLACK, RunReader, common

_SIGNAL = "SELECT signal FROM signals WHERE name = ? AND topic = ? AND kind = ?"
_OF_RUNS = f"""
SELECT (SELECT json_group_array(signal) FROM signals WHERE EXISTS (
    SELECT * FROM readings WHERE signal = signals.signal AND lane = runs.lane AND +run = runs.run
    AND start >= runs.start AND start < runs."end" + {SLACK}
)) FROM json_each(?) AS wanted LEFT JOIN runs ON run = wanted.value
"""


class TelemetryReader(RunReader):
    def fixes(self, span: Span) -> Iterator[Fix]:
        return outlines.fixes(self._db, within(self._placed(span)))

    def numbered_poses(self, serials: Collection[int]) -> dict[int, Pose]:
        statement = f"SELECT serial, {rows.POSE} FROM poses WHERE serial IN (SELECT value FROM json_each(?))"
        return {row[0]: rows.pose(row[1:]) for row in self._db.execute(statement, (json.dumps(list(serials)),))}

    def pose_outline(
        self, kind: Outline[Fix], span: Span, cuts: Collection[int] = (), *, briefly: bool = True
    ) -> bytes:
        span = self._placed(span)

        def fixes(since: int, until: int) -> Iterator[Fix]:
            return self.fixes(replace(span, since=since, until=until))

        return outlines.read(self._db, kind, outlines.POSES, span, cuts, fixes, briefly=briefly)

    def signals(self) -> list[Signal]:
        return list(self._memo.get(("signals", self._part), self._signals))

    def _signals(self) -> list[Signal]:
        where = _starting_in(self._part)
        has_any = f"EXISTS (SELECT * FROM readings WHERE readings.signal = signals.signal AND {where})"
        statement = f"SELECT json_array({rows.SIGNAL}) FROM signals WHERE {has_any} ORDER BY name, topic, kind"
        return [rows.signal(columns) for (columns,) in self._db.execute(statement, where.values)]

    def signals_of(self, runs: Sequence[int]) -> list[frozenset[Signal]]:
        statement = f"SELECT signal, json_array({rows.SIGNAL}) FROM signals"
        every = {number: rows.signal(columns) for number, columns in self._db.execute(statement)}
        found = [numbers for (numbers,) in self._db.execute(_OF_RUNS, (json.dumps(runs),))]
        sets = {numbers: frozenset(map(every.__getitem__, json.loads(numbers))) for numbers in set(found)}
        return [sets[numbers] for numbers in found]

    def readings(self, signal: Signal, span: Span, *, newest_first: bool = False) -> Iterator[Readings]:
        span = self._of_blocks(signal, span)
        return self._starting(signal, span.part, span.since, span.until, newest_first)

    def signal_outline(self, kind: Outline[Readings], signal: Signal, span: Span) -> bytes:
        span, number = self._of_blocks(signal, span), self._db.execute(_SIGNAL, _key(signal)).fetchone()

        def blocks(since: int, until: int) -> Iterator[Readings]:
            return self._starting(signal, span.part, since, until)

        return outlines.read(self._db, kind, number[0], span, (), blocks) if number else b""

    def blocks(self, signal: Signal, starts: Collection[int]) -> Iterator[Readings]:
        where = self._of_signal(signal, self._part)
        where.add("start IN (SELECT value FROM json_each(?))", json.dumps(list(starts)))
        return self._blocks(where, "ASC")

    def count_failures(self, part: Part, since: int, edges: Sequence[int]) -> list[int]:
        where = _starting_in(self._with_lanes(common(part, self._part)))
        where.add("+start >= ?", since)
        first, last = (f"json_extract(period.value, '$[{at}]')" for at in (0, 1))
        failures = f"{trouble.IS_FAILURE} AND {trouble.ENDED} >= {first} AND {trouble.ENDED} < {last} AND {where}"
        statement = f"SELECT (SELECT count(*) FROM steps WHERE {failures}) FROM json_each(?) AS period"
        return [count for (count,) in self._db.execute(statement, (*where.values, json.dumps(list(pairwise(edges)))))]

    def _of_blocks(self, signal: Signal, span: Span) -> Span:
        """In which those start that touch the span, and the last one before it."""
        span = self._in_time(span)
        span = replace(span, part=self._with_lanes(span.part))
        if span.since is None:
            return span
        where = self._of_signal(signal, span.part)
        last = f"SELECT max(start) FROM readings WHERE {where} AND start <= ?"
        return replace(span, since=self._db.execute(last, (*where.values, span.since)).fetchone()[0] or span.since)

    def _starting(
        self, signal: Signal, part: Part, since: int | None, until: int | None, newest_first: bool = False
    ) -> Iterator[Readings]:
        where = self._of_signal(signal, part)
        where.add("start >= ?", since)
        where.add("start < ?", until)
        return self._blocks(where, "DESC" if newest_first else "ASC")

    def _blocks(self, where: Conditions, way: str) -> Iterator[Readings]:
        statement = f"SELECT {rows.READINGS} FROM readings WHERE {where} ORDER BY start {way}, serial {way}"
        return map(rows.readings, self._db.execute(statement, where.values))

    def _of_signal(self, signal: Signal, part: Part) -> Conditions:
        where = _starting_in(self._with_lanes(part))
        where.add(f"signal = ({_SIGNAL})", *_key(signal))
        return where

    def _with_lanes(self, part: Part) -> Part:
        """Named, so that an index that begins with them can be used."""
        return part if part.lanes is not None else replace(part, lanes=tuple(e.number for e in self.lanes()) or (0,))

    def _in_time(self, span: Span) -> Span:
        """For records that name no episode."""
        span = self._placed(span)
        if not (episode := span.episode and self.episode(span.episode)):
            return span
        until = min(filter(None, (span.until, episode.end and episode.end + 1)), default=None)
        part = common(span.part, Part((self.lane_of(episode.run),)))
        return Span(since=max(span.since or episode.start, episode.start), until=until, part=part)


def _key(signal: Signal) -> tuple[str, str, str]:
    return signal.name, signal.topic, signal.kind


def _starting_in(part: Part) -> Conditions:
    where = of_part(Part(run=part.run))
    where.one_of("lane IN ({})", part.lanes)
    where.add("start >= ? AND start < ?", part.since, part.until)
    return where
