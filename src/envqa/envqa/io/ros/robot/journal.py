"""The steps that are being worked out from a robot's topics."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from envqa.io.ros.robot.causes import AFTERMATH, Causes
from envqa.records import Outcome, Step
from envqa.records.pddl import Deed
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import Span, StepFilter
from envqa.records.types import ENDED_FIRST, INFERRED

StoredSteps = Callable[[StepFilter], Iterable[Step]]

NAVIGATE = "navigate"
REPLACED = "replaced by a new goal"
GONE = "its publisher went away"
MAX_OPEN = 1000
_LONGEST_GOAL = 3600 * SECOND  # how far back a restart looks for a goal that it had stored


@dataclass(eq=False)
class Entry:
    step: Step
    is_explained: bool = False  # by the message that ended it, which no log line improves on
    is_certain: bool = False  # its failure was no replacement
    is_partial: bool = False  # only its end was heard, so it has no length
    followed: int | None = None  # when the next of its kind began, whose lines are not about this one
    children: deque["Entry"] = field(default_factory=lambda: deque(maxlen=MAX_OPEN))

    @property
    def is_open(self) -> bool:
        return self.step.outcome is Outcome.RUNNING


class StepJournal:
    """Each change to a step comes out as a record with the same id, which updates the stored one."""

    def __init__(self, causes: Causes, stored_steps: StoredSteps) -> None:
        self._causes, self._stored_steps = causes, stored_steps
        self._changed: dict[Entry, None] = {}
        self._open: dict[Entry, None] = {}
        self._failures = deque[Entry](maxlen=20)
        self._ids = deque[str](maxlen=200)

    def begin(self, deed: Deed, start: int, source: str, *, parent: Entry | None = None) -> Entry:
        step_id = " ".join((f"{source}@{start}", deed.action, *deed.args))
        self._ids.append(step_id)
        repeats = self._ids.count(step_id) - 1  # on a coarse clock, like steps can share a stamp
        step = Step(
            id=step_id + f" #{repeats}" * bool(repeats),
            action=deed.action,
            args=deed.args,
            start=max(start, parent.step.start) if parent else start,
            outcome=Outcome.RUNNING,
            parent_id=parent.step.id if parent else "",
            source=INFERRED + source,
        )
        entry = Entry(step)
        self.update(entry)
        if parent:
            parent.children.append(entry)
        for failure in self._failures:
            if failure.followed is None and failure.step.action == step.action:
                failure.followed = step.start
        if len(self._open) > MAX_OPEN:
            self.end(next(iter(self._open)), None, Outcome.UNKNOWN)
        return entry

    def stored(self, deed: Deed, stamp: int, *, source: str | None) -> Entry | None:
        """The step that an earlier recorder made of the goal that was accepted then.

        With a `source`, the step began at that moment. Without, it may have been under way, and been sent again.
        """
        span = Span(since=stamp - (AFTERMATH if source else _LONGEST_GOAL), until=stamp + AFTERMATH)
        steps = [
            step
            for step in self._stored_steps(StepFilter(span=span, actions=[deed.action]))
            if step.source.startswith(INFERRED + (source or "")) and step.id not in self._ids
            if stamp <= (step.end or stamp) + AFTERMATH
        ]
        step = min(steps, key=lambda step: abs(step.start - stamp), default=None)
        return Entry(step, is_explained=bool(step.reason) and step.end is not None) if step else None

    def update(self, entry: Entry, **changes: Any) -> None:
        entry.step = replace(entry.step, **changes)
        self._changed[entry] = None
        if entry.is_open:
            self._open[entry] = None
        else:
            self._open.pop(entry, None)

    def end(self, entry: Entry, end: int | None, outcome: Outcome, reason: str = "") -> None:
        """A failure without a reason takes one from the log."""
        entry.is_explained = bool(reason)
        end = None if end is None or entry.is_partial else max(end, entry.step.start)
        self.update(entry, end=end, outcome=outcome, reason=reason)
        if outcome is Outcome.FAILED and not reason:
            self._failures.append(entry)
            self._explain(entry)

    def explain(self, stamp: int) -> None:
        """Call it after each line that could be a cause, since that can arrive later than the failure."""
        for entry in self._failures:
            if entry.step.outcome is Outcome.FAILED and not entry.is_explained and stamp <= _last_word(entry):
                self._explain(entry)

    def _explain(self, entry: Entry) -> None:
        since = entry.step.start
        if entry.is_partial or entry.step.end == since:  # its start was not heard, so the one before bounds it
            before = (_last_word(each) for each in self._failures if each.step.start < since)
            since = min(since - AFTERMATH // 10, max(before, default=0))
        cause = self._causes.of(entry.step, since, _last_word(entry))
        if cause and cause != entry.step.reason:
            self.update(entry, reason=cause)

    def close(self, reason: str = ENDED_FIRST, which: Callable[[Step], bool] = lambda step: True) -> None:
        """Nothing more will be heard, so whatever is still under way has no recorded outcome."""
        for entry in [entry for entry in self._open if which(entry.step)]:
            self.end(entry, None, Outcome.UNKNOWN, reason)

    def take(self) -> list[Step]:
        steps, self._changed = [entry.step for entry in self._changed], {}
        return steps


def _last_word(entry: Entry) -> int:
    end = entry.step.end or entry.step.start
    return min(end + AFTERMATH, max(end, (entry.followed or END_OF_TIME) - 1))
