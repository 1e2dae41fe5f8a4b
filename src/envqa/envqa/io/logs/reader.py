"""A log as steps and episodes."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path

from envqa.io.logs import fields
from envqa.io.logs.columns import BadRow, Row
from envqa.io.logs.ordering import OrderedSteps, content_id
from envqa.io.logs.rows import read_rows
from envqa.io.logs.settings import AmbiguityError, LogSettings
from envqa.io.logs.times import TimeResolver
from envqa.io.skipped import Skipped
from envqa.records import Episode, InputError, Outcome, Step
from envqa.records.errors import StorageError
from envqa.records.timeline import Timeline

_STEPS_THAT_IDENTIFY_A_RUN = 20


def log_records(path: Path, settings: LogSettings, stored: Timeline, skipped: Skipped) -> Iterator[Step | Episode]:
    """Raises InputError before the first record if the file is ambiguous or has nothing usable.

    `stored` is what earlier imports left, which a log adds to and never takes back.
    """
    with closing(OrderedSteps()) as ordered:
        faults = Skipped()
        try:
            ordered.fill(_steps(path, settings, faults))
        except InputError as error:
            raise InputError(f"{path}{',' if str(error).startswith('line ') else ':'} {error}") from None
        except sqlite3.OperationalError as error:
            raise StorageError(f"{path}: cannot sort it in a temporary file ({error}); set TMPDIR") from None
        if not ordered.count:
            first = next(iter(faults), None)
            raise InputError(f"{path}: no row is usable; {first.why}" if first else f"{path}: the log has no rows")
        for fault in faults:
            skipped.add(*fault)
        for record in _with_episodes(ordered, stored):
            if isinstance(record, Episode):
                yield _widened(record, stored)
            elif record.outcome is not Outcome.RUNNING or not stored.step(record.id):
                yield record


def _steps(path: Path, settings: LogSettings, faults: Skipped) -> Iterator[tuple[Step, str]]:
    clock = TimeResolver(settings, lambda: (row for row in read_rows(path, settings.encoding) if isinstance(row, Row)))
    for row in read_rows(path, settings.encoding):
        try:
            if isinstance(row, BadRow):
                raise InputError(row.cause)
            yield _step(row, clock), fields.text_of(row.fields, "task")
        except AmbiguityError as error:
            raise InputError(f"line {row.line}: {error}") from None
        except InputError as error:
            faults.add(str(path), f"line {row.line}: {error}")


def _step(row: Row, clock: TimeResolver) -> Step:
    start, end = clock.span(row)
    deed = fields.deed_of(row.fields)
    return Step(
        id="",
        action=deed.action,
        args=deed.args,
        start=start,
        end=end,
        outcome=fields.outcome_of(row.fields),
        reason=fields.text_of(row.fields, "reason"),
        episode=fields.episode_of(row.fields),
    )


def _with_episodes(ordered: OrderedSteps, stored: Timeline) -> Iterator[Step | Episode]:
    for task, run in groupby(ordered.steps(), lambda pair: "" if pair[0].episode else pair[1]):
        steps = (step for step, _ in run)
        yield from _run_of_task(task, steps, stored) if task else steps
    yield from ordered.named_episodes()


def _run_of_task(task: str, steps: Iterator[Step], stored: Timeline) -> Iterator[Step | Episode]:
    first = list(islice(steps, _STEPS_THAT_IDENTIFY_A_RUN))
    start = end = first[0].start
    episode = _stored_run(task, first, stored) or content_id(start, task)
    for step in chain(first, steps):
        end = max(end, step.end or step.start)
        yield replace(step, episode=episode)
    yield Episode(id=episode, start=start, end=end, task=task)


def _stored_run(task: str, steps: Iterable[Step], stored: Timeline) -> str | None:
    """A run keeps its id when the log has since lost its first rows, or gained an earlier one."""
    for step in steps:
        known = stored.step(step.id)
        episode = stored.episode(known.episode) if known and known.episode else None
        if episode and episode.task == task:
            return episode.id
    return None


def _widened(episode: Episode, stored: Timeline) -> Episode:
    """An episode may go on from one file into the next."""
    known = stored.episode(episode.id)
    if known is None or known.id != episode.id:
        return episode
    end = max(episode.end or 0, known.end or 0)
    return replace(known, start=min(episode.start, known.start), end=end, task=episode.task or known.task)
