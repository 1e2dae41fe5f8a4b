"""MoveIt's planning and execution, as `move_group` and its clients log them."""

import re

from envqa.io.ros.robot.journal import StepJournal
from envqa.io.ros.robot.served import Server
from envqa.io.ros.robot.wordings import MOVEIT_FAILED, MOVEIT_STEPS
from envqa.records import Note, Outcome

_MOVE, _PLAN = MOVEIT_STEPS
_BEGINS = re.compile(
    r"(Planning|Combined planning and execution|Execution) request received"
    r"|(Planning|Plan and Execute|Execute) request accepted"
)
_CLIENT_ENDS = re.compile(r"(Planning|Plan and Execute|Execute) request (complete!|success!|aborted|canceled)")
_ENDS = {
    **dict.fromkeys(("Motion plan was computed successfully.", "Solution was found and executed."), Outcome.SUCCEEDED),
    "Requested path and goal constraints are already met.": Outcome.SUCCEEDED,
    **dict.fromkeys(("SUCCEEDED", "complete!", "success!"), Outcome.SUCCEEDED),
    **dict.fromkeys(("PREEMPTED", "Preempted", "canceled"), Outcome.CANCELLED),
    "aborted": Outcome.FAILED,
}


class Motions:
    """A goal that asks only for a plan moves nothing, and only the log tells it from the others."""

    def __init__(self, journal: StepJournal) -> None:
        self._journal = journal
        self.moves, self.executions = Server(journal, _MOVE), Server(journal, _MOVE)

    def hear(self, note: Note, topic: str) -> None:
        text = note.text
        server = self.executions if text.startswith(("Execute ", "Execution ")) else self.moves
        if len(server.topics) > 1:  # two arms, whose loggers share their names
            return
        if _BEGINS.match(text):
            server.begin(note.stamp, topic, note.source)
        else:
            word = ended[2] if (ended := _CLIENT_ENDS.fullmatch(text)) else text.removeprefix("Execution completed: ")
            if not (outcome := _ENDS.get(word, Outcome.FAILED if MOVEIT_FAILED.fullmatch(text) else None)):
                return
            server.log_end(note.stamp, topic, outcome)
        only_plans = text.startswith(("Planning request", "Motion plan was computed"))
        if only_plans and server.last and server.last.step.action == _MOVE:
            self._journal.update(server.last, action=_PLAN)
