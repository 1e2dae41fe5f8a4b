"""A log file as the steps of each robot in it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from envqa.io.logs import hints
from envqa.io.logs.arguments import deeds_of
from envqa.io.logs.columns import BadRow, Row
from envqa.io.logs.durations import duration_of
from envqa.io.logs.fields import label_of, text_of
from envqa.io.logs.hand import Hand
from envqa.io.logs.ordering import Entry, OrderedSteps
from envqa.io.logs.outcome_columns import outcome_columns
from envqa.io.logs.outcomes import Verdicts
from envqa.io.logs.rows import read_rows
from envqa.io.logs.settings import AmbiguityError, LogSettings
from envqa.io.logs.survey import Survey
from envqa.io.logs.times import TimeResolver
from envqa.io.skipped import Skipped
from envqa.records import InputError, Outcome, Step
from envqa.records.errors import StorageError
from envqa.records.pddl import Deed

_READ_WHERE_NEEDED = {"duration", "x", "y", "pose_x", "pose_y", "id"}


class Log:
    def __init__(self, path: Path, ordered: OrderedSteps, ignored: list[str], faults: Skipped) -> None:
        self._path = path
        self._ordered = ordered
        self.robots = ordered.robots()  # in the order of their first rows, and "" for rows without one
        self.ignored = ignored  # the headings, or dotted paths, that were not read
        self.faults = faults

    def steps(self, robot: str, run: int = 0) -> Iterator[tuple[Step, str]]:
        """Each with its task, in order of time. An id is unique only among one robot's steps."""
        hand = Hand()
        with _naming(self._path):
            for step, task in self._ordered.steps(robot, run):
                yield hand.completed(step), task


@contextmanager
def read_log(path: Path, settings: LogSettings) -> Iterator[Log]:
    """Reads the whole file first, and raises InputError if it is ambiguous or has nothing usable."""
    with closing(OrderedSteps()) as ordered:
        with _naming(path):
            reading = _Reading(path, settings)
            ordered.fill(reading.entries(), reading.skip)
            log = Log(path, ordered, reading.ignored(ordered.has_marks), reading.faults)
            if not log.robots:
                raise InputError(reading.why_empty())
        yield log


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}{',' if str(error).startswith('line ') else ':'} {error}") from None
    except sqlite3.OperationalError as error:
        raise StorageError(f"{path}: cannot sort it in a temporary file ({error}); set TMPDIR") from None


class _Reading:
    """Settles what the columns mean, then reads the rows by that."""

    def __init__(self, path: Path, settings: LogSettings) -> None:
        self._path = path
        self._settings = settings
        self._survey = Survey(self._rows())
        if self._survey.rows and (absent := hints.absent_heading(list(self._survey.headings), settings.columns)):
            raise InputError(absent)
        if self._survey.first and not self._survey.suffices:
            missing = "action" if "action" not in self._survey.first.positions else "start"
            advice = hints.missing_columns(self._survey.first, settings.columns)
            raise InputError(f"no row is usable; line {self._survey.first_line}: the row has no {missing}; {advice}")
        self._outcomes = outcome_columns(self._survey, settings.columns)
        not_ends = tuple(("ignore", heading) for heading in self._outcomes.not_times)
        self._settings = replace(settings, columns=settings.columns + not_ends)
        self._clock = TimeResolver(settings, self._rows)
        self._verdicts = Verdicts(self._outcomes)
        self._used: set[str] = set()
        self._lost_a_duration = False
        self.faults = Skipped()

    def _rows(self) -> Iterator[Row]:
        return (row for row in read_rows(self._path, self._settings) if isinstance(row, Row))

    def entries(self) -> Iterator[Entry]:
        for row in read_rows(self._path, self._settings):
            try:
                if isinstance(row, BadRow):
                    raise InputError(row.cause)
                yield self._entry(row)
            except AmbiguityError as error:
                raise InputError(f"line {row.line}: {error}") from None
            except InputError as error:
                self.skip(row.line, str(error))

    def skip(self, line: int, cause: str) -> None:
        self.faults.add(str(self._path), f"line {line}: {cause}")

    def _entry(self, row: Row) -> Entry:
        fields = row.fields
        start, end = self._clock.span(row)
        robot, shared_id, episode = label_of(fields, "robot"), label_of(fields, "id"), label_of(fields, "episode")
        leaves_it_to_its_start = shared_id and end is None and "action" not in fields
        deeds = (Deed(""), Deed("")) if leaves_it_to_its_start else deeds_of(fields, self._used)
        duration = duration_of(row) if end is None and "duration" in fields else None
        verdict = self._verdicts.of(row, end is not None or duration is not None)
        self._lost_a_duration |= duration is None and end is None and "duration" in fields
        if duration is not None and verdict.outcome is not Outcome.RUNNING and start + duration < 2**63:
            self._used.add("duration")
        else:
            duration = None
        task = text_of(fields, "task")
        return Entry(row.line, robot, shared_id, *deeds, start, end, duration, verdict, episode, task)

    def ignored(self, used_ids: bool) -> list[str]:
        unused = _READ_WHERE_NEEDED - self._used - ({"id"} if used_ids else set())
        unused |= {"duration"} if self._lost_a_duration else set()
        ignored = []
        for heading, fields in self._survey.headings.items():
            values = self._survey.values.get(heading)
            is_read = heading in self._outcomes.kinds or (fields - unused and heading not in self._outcomes.not_times)
            if not is_read and (values is None or values.filled):  # nothing is lost with an empty column
                ignored.append(heading)
        return ignored

    def why_empty(self) -> str:
        first = next(iter(self.faults), None)
        return f"no row is usable; {first.why}" if first else "the log has no rows"
