"""How a PlanSys2 plan ended. Its action succeeds whatever happens, and only the executor's log says."""

import re

from envqa.io.ros.robot.journal import Entry, StepJournal
from envqa.io.ros.robot.plansys import Plans
from envqa.io.ros.robot.served import Server, Verdict
from envqa.records import Note, Outcome
from envqa.records.pddl import parse_step
from envqa.records.stamps import SECOND

_BEGINS = re.compile(r"Action \S+ timeout percentage")  # for each action, as a plan is taken up
_ACTION = r"(\([\w-][\w .-]*\)):\d+"
_ACTION_FAILED = re.compile(
    rf"\[{_ACTION}\] ?(?:Error executing the action|(Error checking over all requirements.*))"
    rf"|Action: {_ACTION} failed with message_status:(.*)"
)
_COMPLAINT = re.compile(r"Error checking (at end|over all) requirements|exceeds max duration|Timeout after requesting")
_REFUSALS = ("No plan found", "Error computing behavior tree!")  # no "Plan Failed" follows these
_UNSURE = "PlanSys2 reports success for a plan that fails too, and its own verdict was not logged"


class Executions:
    def __init__(self, journal: StepJournal, plans: Plans) -> None:
        self._plans = plans
        self.server = Server(journal, "execute_plan", self._judge)
        self._complaint: Note | None = None
        self._ended = 0  # the plan before the one in hand

    def hear(self, note: Note, topic: str) -> None:
        text, server = note.text, self.server
        if _BEGINS.match(text):
            if not (server.under_way() and note.source in server.tellers):
                server.begin(note.stamp, topic, note.source)
        elif text == "Plan Succeeded":
            self._plans.conclude(note.stamp, has_succeeded=True)
            server.log_end(note.stamp, topic, Outcome.SUCCEEDED)
            self._ended = note.stamp
        elif text == "Plan Failed" or text in _REFUSALS:
            self._complaint = note if text in _REFUSALS else self._complaint
            self._plans.conclude(note.stamp, has_succeeded=False)
            server.log_end(note.stamp, topic, Outcome.FAILED, self._cause(server.concerned(note.stamp, topic)))
            self._ended = note.stamp
        elif text == "Plan Cancelled" and server.last:
            server.log_end(note.stamp, topic, Outcome.CANCELLED)
        elif failed := _ACTION_FAILED.fullmatch(text):
            reason = (failed[2] or failed[4] or "").strip()
            self._plans.fail(parse_step(failed[1] or failed[3]), note.stamp, topic, reason)
            if failed[4] and reason and note.stamp - self._ended <= SECOND:  # a client lists these afterwards
                server.log_end(self._ended, topic, Outcome.FAILED, reason)
        elif _COMPLAINT.search(text):
            self._complaint = note

    def _judge(self, plan: Entry) -> Verdict:
        is_complete = self._plans.is_complete(plan.step.start)
        self._plans.conclude(None, has_succeeded=False)
        if cause := self._cause(plan):
            return Outcome.FAILED, cause
        return (Outcome.SUCCEEDED, "") if is_complete else (Outcome.UNKNOWN, _UNSURE)

    def _cause(self, plan: Entry) -> str:
        since = self._ended + 1 if plan.is_partial else plan.step.start
        failure, complaint = self._plans.failure_since(since), self._complaint
        if failure and failure.reason:
            return failure.reason
        if complaint and complaint.stamp >= since:
            return f"{complaint.source}: {complaint.text}"
        return f"its action ({' '.join((failure.action, *failure.args))}) failed" if failure else ""
