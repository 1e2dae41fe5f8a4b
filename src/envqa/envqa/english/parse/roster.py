"""Which robots and runs a memory has. What few questions need is read only when one does."""

import re
from collections.abc import Collection
from functools import cached_property

from envqa.english.lexicon.signal_lexicon import SignalLexicon, signal_lexicon
from envqa.records.names import UNNAMED
from envqa.records.outlines.readings import BLOCKS, telling_blocks
from envqa.records.timeline import NoteFilter, Part, Span, Timeline
from envqa.records.types import RECORDER, Medium, Note, Signal, Value


def name_key(name: str) -> str:
    """The same for `sim_b`, "Sim B" and "sim-b"."""
    return re.sub(r"[\s_-]+", "", name).casefold()


class Roster:
    def __init__(self, robots: tuple[str, ...], timeline: Timeline) -> None:
        self.robots, self._timeline = robots, timeline
        self._states: dict[Signal, frozenset[str]] = {}

    @property
    def has_names(self) -> bool:
        return any(robot != UNNAMED for robot in self.robots)

    @cached_property
    def has_only_runs(self) -> bool:
        return not any(self._timeline.episodes_in(Span())) and any(self._timeline.runs(Span(), limit=1))

    @cached_property
    def runs(self) -> dict[str, str]:
        """Their ids, by their keys. A source with a run for each of several robots is among them."""
        ids = [run.id for run in self._timeline.runs(Span()) if run.id]
        return {name_key(name): name for name in (*(each.rpartition("/")[0] for each in ids), *ids) if name}

    @cached_property
    def has_bags(self) -> bool:
        return any(run.medium is Medium.BAG for run in self._timeline.runs(Span()))

    @cached_property
    def nodes(self) -> list[str]:
        return self._timeline.note_sources()

    @cached_property
    def has_log(self) -> bool:
        return any(self._timeline.notes(Span(), limit=1))

    @cached_property
    def has_poses(self) -> bool:
        return any(self._timeline.poses(Span(), limit=1))

    @cached_property
    def signals(self) -> SignalLexicon:
        return signal_lexicon(tuple(self._timeline.signals()))

    def extent(self, name: str) -> tuple[int, int] | None:
        """Of the run with that name, or else of the latest."""
        found = self._timeline.episode(name) if name else next(self._timeline.runs(Span(), newest_first=True), None)
        return (found.start, found.end) if found and found.end else None

    def states(self, signal: Signal) -> frozenset[str]:
        """Those that it has been in."""
        if signal not in self._states:
            values = set[Value]()
            for lane in [lane.number for lane in self._timeline.lanes()] or [0]:
                own = self._timeline.within(Part((lane,)))
                starts = telling_blocks(own.signal_outline(BLOCKS, signal, Span()))
                values.update(value for block in own.blocks(signal, starts) for value in block.values)
            self._states[signal] = frozenset(map(str, values))
        return self._states[signal]

    def lines(self, limit: int, **having: Collection[str]) -> list[Note]:
        return list(self._timeline.notes(Span(), NoteFilter(not_from=[RECORDER], **having), limit=limit))

    def has_episode(self, name: str) -> bool:
        return self._timeline.episode(name) is not None

    def robot_of(self, run: int) -> str:
        return (found.robot if (found := self._timeline.run(run)) else "") or UNNAMED
