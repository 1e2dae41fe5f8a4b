"""Nav2's behaviour tree log and its behaviour servers: the recoveries within a goal, and how the tree ended."""

import re
from collections import deque
from typing import Any

from envqa.io.ros.robot.journal import Entry, StepJournal
from envqa.io.ros.robot.navigation import Navigation
from envqa.io.ros.robot.statuses import StatusChange
from envqa.io.ros.robot.wordings import BEHAVIOURS
from envqa.records import Outcome
from envqa.records.pddl import Deed
from envqa.records.stamps import SECOND

_NODES = {name.replace("_", ""): kind for name, kind in BEHAVIOURS.items()}
_ROOT = "NavigateRecovery"  # in all of Nav2's own trees
_ENDINGS = {"SUCCESS": Outcome.SUCCEEDED, "FAILURE": Outcome.FAILED, "IDLE": Outcome.CANCELLED}


class Recoveries:
    """The tree, the server's status and its log all tell of a spin. Whichever is heard first begins its step."""

    def __init__(self, journal: StepJournal, navigation: Navigation) -> None:
        self._journal, self._navigation = journal, navigation
        self._recent = deque[tuple[Entry, dict[str, str]]](maxlen=50)  # with each teller's own name for it
        self._logged: set[str] = set()  # the behaviours whose latest run was a recovery

    def hear_tree(self, message: Any, topic: str, now: int) -> None:
        """Its stamps are on either clock, and a tick is short, so every change is given the time of receipt."""
        for event in message.event_log:
            kind, ending = _kind(event.node_name), _ENDINGS.get(event.current_status)
            if event.node_name == _ROOT and ending and ending is not Outcome.CANCELLED:
                self._navigation.conclude(ending, now)
            if kind and event.previous_status == "IDLE" and event.current_status != "IDLE":
                self._begin(kind, now, topic, event.node_name)
            if kind and ending and (event.previous_status == "RUNNING" or event.current_status != "IDLE"):
                self._end(now, ending, topic, event.node_name)

    def hear_server(self, name: str, change: StatusChange, topic: str) -> bool:
        """False for a goal that was no part of a navigation."""
        if change.outcome is not Outcome.RUNNING:
            return self._end(change.stamp, change.outcome, topic, change.goal)
        stamp = change.stamp or 0
        if change.is_history and self._is_stored(BEHAVIOURS[name], stamp):
            return True
        if is_recovery := self._navigation.under_way(stamp) is not None:
            self._begin(BEHAVIOURS[name], stamp, topic, change.goal)
        return is_recovery

    def hear_log(self, name: str, stage: Outcome, stamp: int, topic: str) -> bool:
        """False for a behaviour that was no part of a navigation."""
        if stage is not Outcome.RUNNING:
            return name in self._logged and self._end(stamp, stage, topic, name)
        self._logged.discard(name)
        if self._navigation.under_way(stamp):
            self._logged.add(name)
            self._begin(BEHAVIOURS[name], stamp, topic, name)
        return name in self._logged

    def hear_clearing(self, stamp: int, topic: str, costmap: str) -> None:
        if self._navigation.under_way(stamp):
            self._begin("clear_costmap", stamp, topic, costmap)
            self._end(stamp, Outcome.SUCCEEDED, topic, costmap)

    def tidy(self) -> None:
        """A tree's last changes may never be published, and no recovery outlives its goal."""
        for entry, _ in self._recent:
            goal = self._navigation.under_way(entry.step.start) if entry.is_open and entry.step.parent_id else None
            if goal and not goal.is_open:
                self._journal.end(entry, None, Outcome.UNKNOWN)

    def _is_stored(self, kind: str, stamp: int) -> bool:
        return self._journal.stored(Deed(f"{kind}_recovery"), stamp, source=None) is not None

    def _begin(self, kind: str, stamp: int, topic: str, name: str) -> None:
        deed = Deed(f"{kind}_recovery")
        for entry, tellers in reversed(self._recent):
            is_same = entry.step.action == deed.action and abs(entry.step.start - stamp) <= SECOND
            # The tree clears the local and the global costmap as one recovery.
            if is_same and (topic not in tellers or (kind == "clear_costmap" and tellers[topic] != name)):
                tellers.setdefault(topic, name)
                return
        entry = self._journal.begin(deed, stamp, topic, parent=self._navigation.under_way(stamp))
        self._recent.append((entry, {topic: name}))

    def _end(self, stamp: int | None, outcome: Outcome, topic: str, name: str) -> bool:
        entry = next((entry for entry, tellers in reversed(self._recent) if tellers.get(topic) == name), None)
        if entry and entry.step.end is None:
            self._journal.end(entry, stamp, outcome)
        return entry is not None


def _kind(node_name: str) -> str:
    """Empty for any other node. A condition that fails, or a plan that is made again, is routine."""
    name = re.sub(r"[^a-z]", "", node_name.lower()).removesuffix("recovery")
    return "clear_costmap" if name.startswith("clear") and "costmap" in name else _NODES.get(name, "")
