"""Any ROS action's goals as steps."""

from envqa.io.ros.robot.journal import MAX_OPEN, REPLACED, Entry, StepJournal
from envqa.io.ros.robot.statuses import AMBIGUOUS, StatusChange
from envqa.records import Outcome
from envqa.records.pddl import Deed
from envqa.records.stamps import SECOND

HANDOVER = 2 * SECOND  # between accepting a goal and aborting the one that it replaces
_AT_ONCE = SECOND // 2
_SPOKEN = {
    "move_action": "move_arm",
    "dock_robot": "dock",
    "undock_robot": "undock",
    "backup": "back_up",
    "gripper_cmd": "command_gripper",
}


def action_name(topic: str) -> str:
    """`arm_controller/follow_joint_trajectory`, from its status topic."""
    return topic.strip("/").removesuffix("/status").removesuffix("/_action")


def deed_of(action: str) -> Deed:
    """ros2_control's actions share their names, and are told apart by their controllers."""
    owner, _, name = action.rpartition("/")
    owner = owner.rpartition("/")[2]
    return Deed(_SPOKEN.get(name, name) or "act", (owner,) if owner.endswith("controller") else ())


def doubt_abort(journal: StepJournal, last: Entry | None, accepted: int) -> None:
    """A silent abort with a new goal hard on its heels may be a failure and a retry, or a replacement."""
    if last is None or last.step.outcome is not Outcome.FAILED or last.step.reason or last.step.end is None:
        return
    if 0 <= accepted - last.step.end <= _AT_ONCE:
        journal.end(last, last.step.end, Outcome.UNKNOWN, AMBIGUOUS)


class ActionGoals:
    """The goals of one action server, which may run several at once."""

    def __init__(self, journal: StepJournal, topic: str, deed: Deed) -> None:
        self._journal, self._topic, self._deed = journal, topic, deed
        self._goals: dict[str, Entry] = {}
        self._newest: Entry | None = None

    def hear(self, change: StatusChange) -> None:
        if change.outcome is Outcome.RUNNING and change.stamp is not None:
            self._accept(change, change.stamp)
        elif entry := self._goals.pop(change.goal, None):
            newest = self._newest.step.start if self._newest and self._newest is not entry else None
            is_replaced = change.stamp is not None and newest is not None and change.stamp - newest <= HANDOVER
            if is_replaced and change.outcome is not Outcome.SUCCEEDED:
                self._journal.end(entry, change.stamp, Outcome.CANCELLED, REPLACED)
            else:
                self._journal.end(entry, change.stamp, change.outcome, change.text)

    def _accept(self, change: StatusChange, stamp: int) -> None:
        entry = self._journal.stored(self._deed, stamp, source=self._topic) if change.is_history else None
        if entry and entry.step.outcome not in (Outcome.RUNNING, Outcome.UNKNOWN):
            return
        if entry:
            self._journal.update(entry, outcome=Outcome.RUNNING, reason="")
        doubt_abort(self._journal, self._newest, stamp)
        self._goals[change.goal] = self._newest = entry or self._journal.begin(self._deed, stamp, self._topic)
        if len(self._goals) > MAX_OPEN:
            del self._goals[next(iter(self._goals))]
