"""What Nav2's nodes log about goals and recoveries. For a bag without hidden topics, that is all there is."""

import re

from envqa.io.ros.robot.navigation import Navigation
from envqa.io.ros.robot.recoveries import Recoveries
from envqa.io.ros.robot.served import Server
from envqa.io.ros.robot.wordings import BEHAVIOUR_SERVER, BEHAVIOURS
from envqa.records import Note, Outcome
from envqa.records.stamps import SECOND

_POINT = r"\((-?\d{1,9}\.?\d*), (-?\d{1,9}\.?\d*)\)"
_BEGINS = re.compile(rf"Begin navigating from (?:current location {_POINT})?.*\bto {_POINT}")
_ENDS = {"Goal succeeded": Outcome.SUCCEEDED, "Goal failed": Outcome.FAILED, "Goal canceled": Outcome.CANCELLED}
_BEHAVIOUR = re.compile(
    rf"(Running |Canceling |Initial checks failed for |)({'|'.join(BEHAVIOURS)})"
    r"( completed successfully| failed|)(?:$|:| - )"
)
_STAGES = {
    "Running": Outcome.RUNNING,
    "completed successfully": Outcome.SUCCEEDED,
    "Canceling": Outcome.CANCELLED,
    "failed": Outcome.FAILED,
    "Initial checks failed for": Outcome.FAILED,
}
_OTHER_SERVERS = re.compile(r"(behaviou?r|recoveries|planner|controller)_server")


class Nav2Log:
    def __init__(self, navigation: Navigation, recoveries: Recoveries, behaviours: dict[str, Server]) -> None:
        """`behaviours` take those that are run outside any navigation."""
        self._navigation, self._recoveries, self._behaviours = navigation, recoveries, behaviours
        self._preempted: int | None = None
        self._refused: int | None = None
        self._hears_servers = False
        self.tells_of_goals = False

    @property
    def tells_of_recoveries(self) -> bool:
        """Not if the level is set above INFO, nor in the navigator's own log file."""
        return self.tells_of_goals and self._hears_servers

    def hear(self, note: Note, topic: str) -> None:
        if "navigator" in note.source:
            self._from_navigator(note, topic)
        elif note.text.startswith("Received request to clear ") and "costmap" in note.text:
            self._recoveries.hear_clearing(note.stamp, topic, note.text.split()[-1])
        elif _OTHER_SERVERS.search(note.source):
            self._hears_servers = True
            if BEHAVIOUR_SERVER.search(note.source) and (told := _BEHAVIOUR.match(note.text)):
                self._from_behaviour(told[2], _STAGES.get((told[1] + told[3]).strip()), note, topic)

    def _from_navigator(self, note: Note, topic: str) -> None:
        text, stamp, navigation = note.text, note.stamp, self._navigation
        if begun := _BEGINS.match(text):
            self.tells_of_goals = True
            navigation.aim((float(begun[3]), float(begun[4])), "", stamp, topic)
            if begun[1] and _just(self._preempted, stamp):
                navigation.turn_from((float(begun[1]), float(begun[2])), stamp)
        elif outcome := _ENDS.get(" ".join(text.split()[:2]).rstrip(".:,")):
            navigation.conclude(outcome, stamp, topic)
        elif text.startswith("Received goal preemption request"):
            self._preempted = stamp
            navigation.revive(stamp)
        elif text.startswith("Preemption request was rejected"):
            self._refused = stamp
        elif "Aborting handle" in text:
            if not _just(self._refused, stamp):  # then it is the new goal that is aborted, and the old one goes on
                navigation.abort(stamp, topic)
            self._refused = None

    def _from_behaviour(self, name: str, stage: Outcome | None, note: Note, topic: str) -> None:
        if stage is None or self._recoveries.hear_log(name, stage, note.stamp, topic):
            return
        if stage is Outcome.RUNNING:
            self._behaviours[name].begin(note.stamp, topic, note.source)
        else:
            self._behaviours[name].log_end(note.stamp, topic, stage)


def _just(then: int | None, now: int) -> bool:
    return then is not None and now - then <= SECOND
