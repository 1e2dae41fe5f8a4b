"""The lines of a console log that a memory has from /rosout already, by a bag or by the recorder."""

import re
from collections.abc import Iterable
from itertools import islice

from envqa.io.console.lines import WARN
from envqa.io.console.merging import Entry
from envqa.io.ros.robot.journal import NAVIGATE
from envqa.records import Run
from envqa.records.stamps import SECOND, has_date
from envqa.records.timeline import Span, StepFilter, Timeline
from envqa.records.types import Shows

_SAMPLED = 50
_SAME_START = 20  # letters; the console may show less of a message of several lines
_LATENCY = SECOND // 4


class Twin:
    """A stored run with the same warnings and goals, a moment later. One with the very same times is this log's own."""

    def __init__(self, run: Run, memory: Timeline) -> None:
        self.run, self._view = run, memory.within(memory.part_of(run.run))

    def has(self, entry: Entry) -> bool:
        """A logger that belongs to no node writes only to the console, so each warning is looked up."""
        return self._spans(entry) and (entry.level < WARN or bool(self._stamps(entry)))

    def matches(self, entries: Iterable[Entry]) -> bool:
        if not any(each.loss is None for each in self._view.coverage(Span(), [Shows.NOTES])):
            return False
        telling = (e for e in entries if self._spans(e) and (e.level >= WARN or e.text.startswith("Begin navigating")))
        found = [(entry.stamp, self._stamps(entry)) for entry in islice(telling, _SAMPLED)]
        is_own = any(stamp in stamps for stamp, stamps in found)
        return not is_own and 2 * sum(bool(stamps) for _, stamps in found) > len(found)

    def _spans(self, entry: Entry) -> bool:
        return entry.is_logged and self.run.start - _LATENCY <= entry.stamp <= self.run.end

    def _stamps(self, entry: Entry) -> list[int]:
        if entry.level < WARN:
            near = Span(since=entry.stamp - _LATENCY, until=entry.stamp + _LATENCY)
            return [step.start for step in self._view.steps(StepFilter(span=near, actions=[NAVIGATE]))]
        near = Span(since=entry.stamp - SECOND, until=entry.stamp + _LATENCY)  # a repeat is counted with an earlier one
        start = _letters(entry.text)[:_SAME_START]
        return [note.stamp for note in self._view.notes(near) if _letters(note.text).startswith(start)]


def twins(entries: Iterable[Entry], span: tuple[int, int], robot: str, memory: Timeline) -> list[Twin]:
    runs = list(memory.runs(Span(since=span[0], until=span[1] + 1))) if has_date(span[0]) else []
    candidates = (Twin(run, memory) for run in runs if run.robot == robot or not (run.robot and robot))
    return [twin for twin in candidates if twin.matches(entries)]


def _letters(text: str) -> str:
    return re.sub(r"[\W\d]+", "", text[:200])
