"""What a memory holds: enough to write a query about it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from envqa.engine.context import Context
from envqa.query.results import Item, end_of, start_of
from envqa.records import Frame
from envqa.records.timeline import NoteFilter, SightingFilter, Span, StepFilter, TaskFilter, Timeline
from envqa.records.types import RECORDER


@dataclass(frozen=True, slots=True, kw_only=True)
class Description:
    start: int | None  # of its first record
    end: int | None
    sources: tuple[str, ...]  # the types of a query's source that have any record, and "frames"
    actions: tuple[str, ...]
    objects: tuple[str, ...]  # with places
    tasks: tuple[str, ...]
    robots: tuple[str, ...]
    runs: tuple[str, ...]  # the latest last


def _ends(timeline: Timeline) -> dict[str, list[Item | Frame]]:
    """The first and the last record of each kind."""
    readers: dict[str, Callable[..., Iterator[Item | Frame]]] = {
        "steps": partial(timeline.steps, StepFilter()),
        "tasks": partial(timeline.task_runs, TaskFilter()),
        "sightings": partial(timeline.sightings, SightingFilter()),
        "poses": partial(timeline.poses, Span()),
        "log_lines": partial(timeline.notes, Span(), NoteFilter(not_from=(RECORDER,))),
        "frames": partial(timeline.frames, Span()),
    }
    return {
        name: [r for way in (False, True) for r in read(newest_first=way, limit=1)] for name, read in readers.items()
    }


def extent(timeline: Timeline) -> tuple[int, int] | None:
    records = [record for ends in _ends(timeline).values() for record in ends]
    stamps = [stamp for r in records for stamp in ((r.stamp,) if isinstance(r, Frame) else (start_of(r), end_of(r)))]
    return (min(stamps), max(stamps)) if stamps else None


def describe(timeline: Timeline) -> Description:
    (start, end), names = extent(timeline) or (None, None), timeline.vocabulary()
    return Description(
        start=start,
        end=end,
        sources=tuple(name for name, ends in _ends(timeline).items() if ends),
        actions=tuple(sorted(names.actions)),
        objects=tuple(sorted(names.objects)),
        tasks=tuple(sorted(names.tasks)),
        robots=tuple(Context(timeline, {}).robots),
        runs=tuple(run.id for run in timeline.runs(Span()) if run.id),
    )
