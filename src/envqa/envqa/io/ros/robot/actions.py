"""Any ROS action's goals as steps."""

from envqa.io.ros.robot.journal import MAX_OPEN, REPLACED, Entry, StepJournal
from envqa.io.ros.robot.served import STATUS, Server
from envqa.io.ros.robot.statuses import AMBIGUOUS, StatusChange
from envqa.io.ros.robot.wordings import MOVEIT_STEPS
from envqa.records import Outcome
from envqa.records.pddl import Deed
from envqa.records.stamps import SECOND

HANDOVER = 2 * SECOND  # between accepting a goal and aborting the one that it replaces
_AT_ONCE = SECOND // 2
_SPOKEN = {
    "move_action": "move_arm",
    "execute_trajectory": "move_arm",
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
    if not last.is_certain and 0 <= accepted - last.step.end <= _AT_ONCE:
        journal.end(last, last.step.end, Outcome.UNKNOWN, AMBIGUOUS)


class ActionGoals:
    """The goals of one action server, which may run several at once."""

    def __init__(self, journal: StepJournal, topic: str, deed: Deed, server: Server | None = None) -> None:
        """`server` is for an action whose log tells of its goals too."""
        self._journal, self._topic, self._deed, self._server = journal, topic, deed, server
        self._goals: dict[str, Entry] = {}
        self._newest: Entry | None = None

    def hear(self, change: StatusChange) -> None:
        if change.outcome is Outcome.RUNNING and change.stamp is not None:
            self._accept(change, change.stamp)
        elif (entry := self._goals.pop(change.goal, None)) and not entry.is_certain:
            newest = self._newest.step.start if self._newest and self._newest is not entry else None
            is_replaced = change.stamp is not None and newest is not None and change.stamp - newest <= HANDOVER
            if is_replaced and change.outcome is not Outcome.SUCCEEDED:
                self._journal.end(entry, change.stamp, Outcome.CANCELLED, REPLACED)
            elif self._server:
                self._server.status_end(entry, change.stamp, change.outcome, change.text)
            else:
                self._journal.end(entry, change.stamp, change.outcome, change.text)

    def _accept(self, change: StatusChange, stamp: int) -> None:
        entry = self._stored(stamp) if change.is_history else None
        if entry and entry.step.outcome not in (Outcome.RUNNING, Outcome.UNKNOWN):
            return
        if entry:
            self._journal.update(entry, outcome=Outcome.RUNNING, reason="")
        doubt_abort(self._journal, self._newest, stamp)
        if self._server and entry:
            self._server.last, self._server.tellers = entry, {STATUS}
        elif self._server:
            entry = self._server.begin(stamp, self._topic, STATUS, self._deed)
        self._goals[change.goal] = self._newest = entry or self._journal.begin(self._deed, stamp, self._topic)
        if len(self._goals) > MAX_OPEN:
            del self._goals[next(iter(self._goals))]

    def _stored(self, stamp: int) -> Entry | None:
        if self._server is None:
            return self._journal.stored(self._deed, stamp, source=self._topic)
        # The log may have begun the step, and shown that it only planned.
        deeds = map(Deed, MOVEIT_STEPS) if self._deed.action in MOVEIT_STEPS else [self._deed]
        found = filter(None, (self._journal.stored(deed, stamp, source=None) for deed in deeds))
        return next((entry for entry in found if abs(entry.step.start - stamp) <= SECOND), None)
