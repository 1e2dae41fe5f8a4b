"""Nav2's waypoint follower, which by default reports success however many waypoints it missed."""

import re

from envqa.io.ros.robot.journal import REPLACED, Entry, StepJournal
from envqa.io.ros.robot.served import Server, Verdict
from envqa.records import Note, Outcome

_BEGINS = re.compile(r"Received follow waypoint request with (\d{1,9}) ")
_MISSED = re.compile(r"Failed to process waypoint \d")
_TASK_FAILED = re.compile(r"Task execution at waypoint \d+ failed")
_UNSURE = "Nav2 reported success, as it does even if it misses waypoints, and no more was recorded"


class Waypoints:
    def __init__(self, journal: StepJournal) -> None:
        self._journal = journal
        self.server = Server(journal, "follow_waypoints", self._judge)
        self._logged: Entry | None = None  # the goal that the rest is about
        self._total = self._missed = 0
        self._task_failure = ""

    def hear(self, note: Note, topic: str) -> None:
        text, server = note.text, self.server
        if begun := _BEGINS.match(text):
            self._turn_to(server.begin(note.stamp, topic, note.source))
            self._total = int(begun[1])
        elif text.startswith("Preempting the goal"):
            if (last := server.under_way()) and last is self._logged:
                self._journal.end(last, note.stamp, Outcome.CANCELLED, REPLACED)
            self._turn_to(server.begin(note.stamp, topic, note.source))
        elif _MISSED.match(text) or _TASK_FAILED.match(text):
            self._turn_to(server.concerned(note.stamp, topic))
            self._missed += 1
            self._task_failure = self._task_failure if _MISSED.match(text) else text
        elif text.startswith("Completed all "):
            self._turn_to(entry := server.concerned(note.stamp, topic))
            server.log_end(note.stamp, topic, *self._judge(entry))
        elif "Terminating action" in text or ("Aborting handle" in text and server.under_way()):
            cause = self._cause(server.concerned(note.stamp, topic))
            server.log_end(note.stamp, topic, Outcome.FAILED, cause)
        elif "Client requested to cancel" in text and server.under_way():
            server.log_end(note.stamp, topic, Outcome.CANCELLED)

    def _turn_to(self, entry: Entry) -> None:
        if entry is not self._logged:
            self._logged, self._total, self._missed, self._task_failure = entry, 0, 0, ""

    def _judge(self, entry: Entry) -> Verdict:
        is_logged = entry is self._logged
        failed = sum(child.step.outcome is Outcome.FAILED for child in entry.children)
        if not (missed := max(failed, self._missed * is_logged)):
            return (Outcome.SUCCEEDED, "") if is_logged or entry.children else (Outcome.UNKNOWN, _UNSURE)
        total = self._total if is_logged else len(entry.children)
        share = f"{missed} of {total} waypoints" if missed <= total else f"{missed} waypoint{'s' * (missed > 1)}"
        cause = self._cause(entry)
        return Outcome.FAILED, f"Nav2 reported success, but missed {share}" + f"; {cause}" * bool(cause)

    def _cause(self, entry: Entry) -> str:
        reasons = (child.step.reason for child in reversed(entry.children) if child.step.outcome is Outcome.FAILED)
        return next(filter(None, reasons), self._task_failure * (entry is self._logged))
