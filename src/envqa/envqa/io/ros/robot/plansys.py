"""PlanSys2's actions, which are PDDL already."""

from collections import Counter, deque
from dataclasses import dataclass
from typing import Any

from envqa.io.ros import decoding
from envqa.io.ros.robot.clocks import ClockAligner
from envqa.io.ros.robot.journal import MAX_OPEN, Entry, StepJournal
from envqa.records import InputError, Outcome, Step
from envqa.records.pddl import Deed, parse_step
from envqa.records.stamps import SECOND

_REQUEST, _CONFIRM, _FEEDBACK, _FINISH, _CANCEL = 1, 3, 5, 6, 7
_STATES = {2: Outcome.RUNNING, 3: Outcome.FAILED, 4: Outcome.SUCCEEDED, 5: Outcome.CANCELLED}
_PATIENCE = 30 * SECOND  # the executor's, for a performer
_ECHO = 2 * SECOND  # the info topic repeats what the hub said up to a second later
_INIT = ":0"  # the state that a plan starts from, which is listed as a finished action
_NO_PERFORMER = "no performer took it on"


@dataclass(eq=False)
class _Run:
    deed: Deed
    entry: Entry
    performer: str = ""  # empty until the hub has told of it
    name: str = ""  # its full name in the plan; empty until the info topic has told of it


class Plans:
    """Neither topic has an id, so messages are paired by action, arguments, performer and order."""

    def __init__(self, journal: StepJournal) -> None:
        self._journal = journal
        self._runs = deque[_Run](maxlen=MAX_OPEN)
        self._requests: dict[Deed, tuple[int, int, str]] = {}  # the first, the last, and the topic
        self._states: dict[str, Outcome | None] = {}
        self._listed: dict[str, tuple[Deed, int, str]] = {}  # the actions of the plan in hand: when, and on what topic
        self._cut_short: list[_Run] = []  # by the end of the plan, before the info topic told their outcomes

    def under_way(self) -> Entry | None:
        """The one most likely to have sent a goal to Nav2 just now."""
        return next((run.entry for run in reversed(self._runs) if run.entry.is_open), None)

    def hear_hub(self, message: Any, topic: str, now: int) -> None:
        deed, kind, performer = _deed(message), message.type, message.node_id or "?"
        if kind == _REQUEST:
            first = self._requests.pop(deed, (now,))[0]
            self._requests[deed] = first, now, topic
            return
        runs = [run for run in self._runs if run.deed == deed and run.entry.is_open]
        run = next((run for run in runs if run.performer == performer), None)
        run = run or next((run for run in runs if not run.performer or kind == _CANCEL), None)
        if kind == _CONFIRM:
            self._requests.pop(deed, None)
            if run and run.performer:  # a performer does one thing at a time, so its finish was lost
                self._journal.end(run.entry, None, Outcome.UNKNOWN)
                run = None
        if run is None and kind in (_CONFIRM, _FEEDBACK, _FINISH):
            late = self._just_ended(deed, now)
            if late and not late.performer:
                late.performer = performer
            if late is None or (kind == _CONFIRM and late.entry.step.end is not None and late.entry.step.end <= now):
                run = self._begin(deed, now, topic)
        if run and kind in (_CONFIRM, _FEEDBACK):
            run.performer = performer
        elif run and kind == _FINISH:
            outcome = Outcome.SUCCEEDED if message.success else Outcome.FAILED
            self._journal.end(run.entry, now, outcome, "" if message.success else _text(message.status))
        elif run and kind == _CANCEL:
            self._journal.end(run.entry, now, Outcome.CANCELLED)

    def hear_info(self, message: Any, topic: str, clock: ClockAligner) -> None:
        """Every action of the plan is repeated each second, so only a change of state is news."""
        deed, name, outcome = _deed(message), message.action_full_name or "?", _STATES.get(message.status)
        if name == _INIT and deed.action.lower() == "init":
            return
        self._listed[name] = deed, clock.now, topic
        is_first, known = name not in self._states, self._states.pop(name, None)
        self._states[name] = outcome
        if len(self._states) > 10 * MAX_OPEN:
            del self._states[oldest := next(iter(self._states))]
            self._listed.pop(oldest, None)
        if outcome is None and known is Outcome.RUNNING:  # a new plan has it, so the last one is over
            self._cut([run for run in self._runs if run.name == name])
        if outcome is None or outcome is known:
            return
        runs = [run for run in self._runs if run.deed == deed and (run.name == name or not run.name)]
        run = next((run for run in runs if run.entry.is_open), None)
        echo = self._just_ended(deed, clock.now)
        if run is None and (known is Outcome.RUNNING or (echo and not echo.name)):
            if echo and not echo.name:
                echo.name = name
            return
        end = clock.recalled(decoding.stamp_of(message.status_stamp)) if is_first else clock.now
        if run is None:
            is_news = outcome is Outcome.RUNNING and not is_first
            start = clock.now if is_news else clock.recalled(decoding.stamp_of(message.start_stamp))
            stored = self._journal.stored(deed, start, source=None) if is_first else None
            if stored and stored.step.args == deed.args and stored.step.end is not None:
                return
            run = self._begin(deed, start, topic, stored if stored and stored.step.args == deed.args else None)
        run.name = name
        if outcome is not Outcome.RUNNING:
            reason = _NO_PERFORMER if self._requests.pop(deed, None) else _text(message.message_status)
            self._journal.end(run.entry, end, outcome, reason if outcome is Outcome.FAILED else "")

    def fail(self, deed: Deed, stamp: int, topic: str, reason: str) -> None:
        """The executor's word, which may be the only one."""
        runs = [run for run in self._runs if run.deed == deed]
        run = next((run for run in runs if run.entry.is_open), None)
        run = run or next((run for run in runs[-1:] if run in self._cut_short or _ended(run) >= stamp - _ECHO), None)
        if run is None:
            run = self._begin(deed, stamp, topic)
            run.entry.is_partial = True
        if run.entry.step.outcome is not Outcome.FAILED or (reason and not run.entry.is_explained):
            self._journal.end(run.entry, run.entry.step.end or stamp, Outcome.FAILED, reason)

    def conclude(self, stamp: int | None, *, has_succeeded: bool) -> None:
        """The info topic's timer stops with the plan, so it seldom tells how the last action ended."""
        self._cut(list(self._runs))
        if not (has_succeeded and stamp):
            return
        newest = max((when for _, when, _ in self._listed.values()), default=0)
        listed = {name: each for name, each in self._listed.items() if each[1] >= max(newest, stamp - _ECHO) - _ECHO}
        for run in self._cut_short:
            if run.name in listed and run.entry.step.outcome is Outcome.UNKNOWN:
                self._journal.end(run.entry, stamp, Outcome.SUCCEEDED)
                self._states[run.name] = Outcome.SUCCEEDED
        for name, (deed, _, topic) in listed.items():
            if self._states.get(name) is None and not any(r.deed == deed and _ended(r) >= newest for r in self._runs):
                self._journal.end(self._begin(deed, stamp, topic).entry, None, Outcome.SUCCEEDED)
        self._listed, self._cut_short = {}, []

    def is_complete(self, since: int) -> bool:
        """Whether the plan that began then is known, and every action of it succeeded."""
        listed = Counter(deed for deed, when, _ in self._listed.values() if when >= since)
        done = (run for run in self._runs if run.entry.step.outcome is Outcome.SUCCEEDED and _ended(run) >= since)
        return bool(listed) and not listed - Counter(run.deed for run in done)

    def failure_since(self, since: int) -> Step | None:
        failed = (run for run in reversed(self._runs) if run.entry.step.outcome is Outcome.FAILED)
        return next((run.entry.step for run in failed if _ended(run) >= since), None)

    def _cut(self, runs: list[_Run]) -> None:
        """The hub will yet tell of those that it knows."""
        if runs := [run for run in runs if run.entry.is_open and not run.performer]:
            self._cut_short = runs
        for run in runs:
            self._journal.end(run.entry, None, Outcome.UNKNOWN, "the plan ended before its outcome was published")
            self._states[run.name] = None

    def tick(self, now: int, *, is_last: bool = False) -> None:
        """Requests that nobody answers just stop, with no finish."""
        for deed, (first, last, topic) in list(self._requests.items()):
            has_run_out = last - first >= _PATIENCE - _ECHO
            if is_last or now - first > _PATIENCE + _ECHO:
                del self._requests[deed]
                waiting = (run for run in self._runs if run.deed == deed and run.entry.is_open and not run.performer)
                entry = (next(waiting, None) or self._begin(deed, first, topic)).entry
                end, outcome = (last, Outcome.FAILED) if has_run_out else (None, Outcome.UNKNOWN)
                self._journal.end(entry, end, outcome, _NO_PERFORMER)

    def _just_ended(self, deed: Deed, now: int) -> _Run | None:
        ended = (run for run in reversed(self._runs) if run.deed == deed and run.entry.step.end is not None)
        return next((run for run in ended if now - (run.entry.step.end or 0) <= _ECHO), None)

    def _begin(self, deed: Deed, start: int, topic: str, stored: Entry | None = None) -> _Run:
        if stored:
            self._journal.update(stored, outcome=Outcome.RUNNING, reason="")
        self._runs.append(_Run(deed, stored or self._journal.begin(deed, start, topic)))
        return self._runs[-1]


def _deed(message: Any) -> Deed:
    if not message.action.strip():
        raise InputError("a plan's action has no name")
    has_none = list(message.arguments) == [message.action]  # PlanSys2 then gives the action's own name as one
    return parse_step(" ".join((message.action, *(() if has_none else message.arguments))))


def _ended(run: _Run) -> int:
    return run.entry.step.end or run.entry.step.start


def _text(status: str) -> str:
    return " ".join(status[:1000].split())
