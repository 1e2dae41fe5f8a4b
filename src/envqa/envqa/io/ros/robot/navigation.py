"""Nav2's and move_base's goals as steps.

A goal's topic, the navigator's log lines and the action's status each tell a part, share no id, and may be missing.
They are matched by time. There is one navigator, so a new goal always ends the one before.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from envqa.io.ros.robot.actions import HANDOVER, doubt_abort
from envqa.io.ros.robot.arrivals import FAR_METRES, Positions, reach
from envqa.io.ros.robot.journal import NAVIGATE, REPLACED, Entry, StepJournal
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.io.ros.robot.statuses import StatusChange
from envqa.records import Outcome, Pose
from envqa.records.pddl import Deed
from envqa.records.points import ARRIVED_METRES, Point, point_name, point_of
from envqa.records.stamps import SECOND

_SAME_METRES = 0.05  # the log rounds a goal to centimetres
_PAIRED = SECOND  # between a goal's message and its acceptance


@dataclass(eq=False)
class _Goal:
    entry: Entry
    last_sent: int
    target: Point | None = None
    frame: str = ""
    id: str = ""  # of the latest time that it was sent, if the status was heard
    accepted: int = 0
    turned: tuple[Point, int] | None = None  # where and when it took over from another
    claimed: int | None = None  # when it was said to be reached
    is_doubtful: bool = False  # an abort was logged, which may have been that of a goal that was waiting


class Navigation:
    def __init__(self, journal: StepJournal, robot: RobotMap, parent: Callable[[], Entry | None]) -> None:
        """`parent` gives the round of waypoints or the step of a plan that is under way, if there is one."""
        self._journal, self._robot, self._parent = journal, robot, parent
        self._goals = deque[_Goal](maxlen=20)
        self._pending: tuple[StatusChange, str] | None = None  # accepted, and perhaps the same as the last goal
        self._positions = Positions()
        self._hears_outcomes = False
        self.lacks_outcomes = False

    def under_way(self, stamp: int) -> Entry | None:
        """Live, messages on different topics overtake one another, so it may have ended since."""
        for goal in reversed(self._goals):
            step = goal.entry.step
            if step.start - _PAIRED <= stamp and (goal.entry.is_open or stamp <= (step.end or 0)):
                return goal.entry
        return None

    def aim(self, target: Point, frame: str, stamp: int, source: str) -> None:
        """`frame` is empty for the navigator's own word that it has begun, which does not name one."""
        self._hears_outcomes |= not frame
        last = self._goals[-1] if self._goals else None
        blank = (g for g in reversed(self._goals) if g.target is None and abs(stamp - g.entry.step.start) <= _PAIRED)
        is_unnamed = last and last.target is None and last.entry.is_open and not frame
        if goal := None if self._pending else next(blank, last if is_unnamed else None):
            goal.target, goal.frame = target, frame
            self._journal.update(goal.entry, args=self._deed(target, frame).args)
        elif last and _is_same(last.target, target) and self._goes_on(last, stamp):
            self._claim(last, stamp)
        elif not any(_is_same(g.target, target) and stamp <= (g.entry.step.end or 0) for g in self._goals):
            self._begin(stamp, source, target, frame)

    def hear(self, change: StatusChange, source: str) -> None:
        self._hears_outcomes = True
        if change.outcome is Outcome.RUNNING:
            self._accept(change, source)
            return
        if self._pending and self._pending[0].goal == change.goal:
            self._settle()
        goal = next((goal for goal in self._goals if goal.id == change.goal), None)
        if goal is None or goal.entry.step.reason == REPLACED or (self._pending and goal is self._goals[-1]):
            return  # another goal has taken over, or the same one sent again
        if goal.entry.step.outcome is not change.outcome:
            self._end(goal, change.stamp, change.outcome, change.text)

    def conclude(self, outcome: Outcome, stamp: int, source: str = "") -> None:
        """The log's or the tree's word, which counts only where the status is not heard."""
        self._hears_outcomes = True
        if outcome is not Outcome.FAILED:
            self.revive(stamp)
        if goal := self._concerned(stamp, source):
            goal.entry.is_certain, goal.is_doubtful = True, False
            if goal.entry.is_open and not goal.id:
                self._end(goal, stamp, outcome)

    def abort(self, stamp: int, source: str) -> None:
        """After an exception, or for a goal that cannot be begun, no "Goal failed" follows."""
        self._hears_outcomes = True
        last = self._goals[-1] if self._goals else None
        if last and not (last.id or last.entry.is_open):
            is_echo = last.target and last.entry.step.outcome is Outcome.FAILED and stamp - _ended(last) <= HANDOVER
            if not is_echo:
                self._begin(stamp, source)
        goal = self._concerned(stamp, source)
        if goal and goal.entry.is_open and not goal.id:
            goal.is_doubtful = goal.target is not None
            self._end(goal, stamp, Outcome.FAILED)

    def revive(self, stamp: int) -> None:
        """The navigator is still at work, so the abort that it logged was not of this goal."""
        last = self._goals[-1] if self._goals else None
        if last and last.is_doubtful and not last.id and stamp - _ended(last) <= HANDOVER:
            last.is_doubtful = False
            self._journal.update(last.entry, outcome=Outcome.RUNNING, end=None, reason="")

    def turn_from(self, position: Point, stamp: int) -> None:
        if self._goals:
            self._goals[-1].turned = position, stamp

    def locate(self, pose: Pose) -> None:
        """Where nothing reports outcomes, coming to the goal is the only sign of success."""
        self._positions.hear(pose)
        last = self._goals[-1] if self._goals else None
        if last and last.entry.is_open and not self._hears_outcomes and self._is_at(last):
            reason = "judged by position, since no outcome was recorded"
            self._journal.end(last.entry, pose.stamp, Outcome.SUCCEEDED, reason)
        elif last and last.claimed is not None and pose.stamp - last.claimed <= HANDOVER:
            self._check(last, last.claimed)

    def tick(self, now: int) -> None:
        if self._pending and now - (self._pending[0].stamp or 0) > HANDOVER:
            self._settle()

    def finish(self) -> None:
        self._settle()
        self.lacks_outcomes = bool(self._goals) and not self._hears_outcomes
        if self._goals and (last := self._goals[-1]).entry.is_open:
            metres = self._metres_to(last)
            where = "first" if metres is None else f"{metres:.2f} m from the goal"
            self._journal.end(last.entry, None, Outcome.UNKNOWN, f"the recording ended {where}")

    def _concerned(self, stamp: int, source: str) -> _Goal | None:
        """The goal whose end is told now. With a `source`, it may have begun before the recording did."""
        if source and not self._goals:
            self._begin(stamp, source)
            self._goals[-1].entry.is_partial = True
        entry = self.under_way(stamp)
        just_ended = (goal for goal in reversed(self._goals) if stamp - _ended(goal) <= _PAIRED)
        return next((goal for goal in self._goals if goal.entry is entry), None) or next(just_ended, None)

    def _end(self, goal: _Goal, stamp: int | None, outcome: Outcome, reason: str = "") -> None:
        self._journal.end(goal.entry, stamp, outcome, reason)
        goal.claimed = stamp if outcome is Outcome.SUCCEEDED else None
        if goal.claimed is not None:
            self._check(goal, goal.claimed)

    def _check(self, goal: _Goal, stamp: int) -> None:
        """A goal that takes over just as the controller ends the old path is reported as reached."""
        metres, step = self._metres_to(goal), goal.entry.step
        if metres is not None:
            drift = self._positions.drift(goal.frame or self._robot.frame, stamp)
        elif goal.turned and goal.target and stamp - goal.turned[1] <= HANDOVER:
            metres, drift = math.dist(goal.turned[0], goal.target), reach(stamp - goal.turned[1])
        else:
            return
        if metres - drift > FAR_METRES and step.outcome is Outcome.SUCCEEDED:
            navigator = "move_base" if "move_base" in step.source else "Nav2"
            reason = f"{navigator} reported success, but the robot was {metres:.1f} m from the goal"
            self._journal.end(goal.entry, stamp, Outcome.FAILED, reason)
        elif metres <= FAR_METRES and step.outcome is Outcome.FAILED:  # the pose had lagged
            self._journal.end(goal.entry, stamp, Outcome.SUCCEEDED)

    def _accept(self, change: StatusChange, source: str) -> None:
        self._settle()
        stamp = change.stamp or 0
        if change.is_history and self._resume(change, stamp):
            return
        last = self._goals[-1] if self._goals else None
        unheard = (g for g in reversed(self._goals) if not g.id and g.entry is self.under_way(stamp))
        is_unnamed = last and not (last.id or last.target) and abs(stamp - last.entry.step.start) <= _PAIRED // 10
        if goal := next(unheard, last if is_unnamed else None):
            goal.id, goal.accepted = change.goal, stamp
        elif last and last.target and self._goes_on(last, stamp):
            self._pending = change, source
            if last.accepted < last.last_sent - _PAIRED // 10 and stamp - last.last_sent <= _PAIRED:
                self._claim(last, last.last_sent)
        else:
            doubt_abort(self._journal, last.entry if last else None, stamp)
            self._pending = change, source
            self._begin(stamp, source)

    def _resume(self, change: StatusChange, stamp: int) -> bool:
        """After a restart, the status repeats goals that are stored already."""
        entry = self._journal.stored(Deed(NAVIGATE), stamp, source=None)
        if entry and entry.step.outcome in (Outcome.RUNNING, Outcome.UNKNOWN) and entry.step.end is None:
            self._journal.update(entry, outcome=Outcome.RUNNING, reason="")
            target = point_of(entry.step.args[0]) if entry.step.args else None
            self._goals = deque((g for g in self._goals if g.entry.step.id != entry.step.id), self._goals.maxlen)
            self._goals.append(_Goal(entry, stamp, target, id=change.goal, accepted=stamp))
        return entry is not None

    def _settle(self) -> None:
        """No target came for the goal that was accepted last, so it counts as a new one."""
        if self._pending:
            self._begin(self._pending[0].stamp or 0, self._pending[1])

    def _claim(self, goal: _Goal, sent: int) -> None:
        goal.last_sent = max(goal.last_sent, sent)
        if self._pending:
            goal.id, goal.accepted, self._pending = self._pending[0].goal, self._pending[0].stamp or 0, None

    def _begin(self, stamp: int, source: str, target: Point | None = None, frame: str = "") -> None:
        start = min(stamp, self._pending[0].stamp or stamp) if self._pending else stamp
        if self._goals and self._goals[-1].entry.is_open:
            last = self._goals[-1]
            if self._hears_outcomes or self._metres_to(last) is not None:
                self._journal.end(last.entry, start, Outcome.CANCELLED, REPLACED)
            else:
                self._journal.end(last.entry, None, Outcome.UNKNOWN, "another goal followed it")
        entry = self._journal.begin(self._deed(target, frame), start, source, parent=self._parent())
        entry.is_certain = bool(entry.step.parent_id)  # whoever sent it waits for its end before sending another
        self._goals.append(_Goal(entry, stamp, target, frame))
        self._claim(self._goals[-1], stamp)

    def _goes_on(self, goal: _Goal, stamp: int) -> bool:
        """Whether its target, sent now, is the same goal. After a failure it is a new attempt."""
        step = goal.entry.step
        if step.outcome is not Outcome.SUCCEEDED:
            return goal.entry.is_open
        return stamp - max(goal.last_sent, step.end or 0) <= HANDOVER or (
            not self._hears_outcomes and self._is_at(goal)
        )

    def _deed(self, target: Point | None, frame: str) -> Deed:
        if target is None:
            return Deed(NAVIGATE)
        return Deed(NAVIGATE, (self._robot.place_at(*target, frame or self._robot.frame) or point_name(*target),))

    def _is_at(self, goal: _Goal) -> bool:
        metres = self._metres_to(goal)
        return metres is not None and metres <= ARRIVED_METRES

    def _metres_to(self, goal: _Goal) -> float | None:
        return self._positions.metres_to(goal.target, goal.frame or self._robot.frame) if goal.target else None


def _ended(goal: _Goal) -> int:
    return goal.entry.step.end or goal.entry.step.start


def _is_same(one: Point | None, other: Point) -> bool:
    return one is not None and math.dist(one, other) <= _SAME_METRES
