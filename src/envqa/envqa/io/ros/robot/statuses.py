"""An action's status arrays, which repeat every goal, as the changes between them."""

from dataclasses import dataclass
from typing import Any

from envqa.io.ros import decoding
from envqa.io.ros.robot.clocks import ClockAligner
from envqa.records import Outcome

_ENDINGS = {4: Outcome.SUCCEEDED, 5: Outcome.CANCELLED, 6: Outcome.FAILED}
_ENDINGS_ROS1 = {
    2: Outcome.CANCELLED,
    3: Outcome.SUCCEEDED,
    4: Outcome.FAILED,
    5: Outcome.FAILED,
    8: Outcome.CANCELLED,
    9: Outcome.UNKNOWN,
}
AMBIGUOUS = "it was aborted and another goal followed, so it either failed or was replaced"
_MOST_REMEMBERED = 2000  # besides those in the latest array


@dataclass(frozen=True, slots=True)
class StatusChange:
    """A goal's acceptance, where `outcome` is `running`, or its end."""

    goal: str
    stamp: int | None  # None for an end that came before the recording began
    outcome: Outcome
    text: str = ""
    is_history: bool = False  # in the first array, so an earlier recorder may have stored it


class Statuses:
    """Of one action."""

    def __init__(self) -> None:
        self._goals: dict[str, Outcome] = {}
        self._is_first = True

    def changes(self, message: Any, clock: ClockAligner) -> list[StatusChange]:
        """Acceptances come before the ends of older goals, so that a replacement is known when a goal is aborted."""
        goals = sorted(map(_goal, message.status_list), key=lambda goal: goal[1] or 0)
        changes, ends = [], []
        for goal, accepted, outcome, text in goals:
            known = self._goals.pop(goal, None)
            self._goals[goal] = outcome if known is None or known is Outcome.RUNNING else known
            is_missed = known is None and outcome is not Outcome.RUNNING
            if known is None:
                stamp = clock.recalled(accepted) if self._is_first or is_missed else clock.now
                changes.append(StatusChange(goal, stamp, Outcome.RUNNING, is_history=self._is_first))
            if is_missed and outcome is Outcome.FAILED and not text and goal != goals[-1][0]:
                changes.append(StatusChange(goal, None, Outcome.UNKNOWN, AMBIGUOUS))
            elif is_missed:
                changes.append(StatusChange(goal, None if self._is_first else clock.now, outcome, text))
            elif known is Outcome.RUNNING and outcome is not Outcome.RUNNING:
                ends.append(StatusChange(goal, clock.now, outcome, text))
        self._is_first = False
        while len(self._goals) > len(goals) + _MOST_REMEMBERED:
            del self._goals[next(iter(self._goals))]
        return changes + ends


def _goal(status: Any) -> tuple[str, int | None, Outcome, str]:
    if hasattr(status, "goal_info"):
        info = status.goal_info
        outcome = _ENDINGS.get(status.status, Outcome.RUNNING)
        return bytes(info.goal_id.uuid).hex(), decoding.stamp_of(info.stamp), outcome, ""
    outcome = _ENDINGS_ROS1.get(status.status, Outcome.RUNNING)
    text = " ".join(status.text[:1000].split()) if outcome is not Outcome.SUCCEEDED else ""
    return status.goal_id.id, decoding.stamp_of(status.goal_id.stamp), outcome, text
