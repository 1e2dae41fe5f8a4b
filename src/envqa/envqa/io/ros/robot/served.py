"""The goals of a server that runs one at a time, and tells of them in its log as well as in its status."""

from collections.abc import Callable

from envqa.io.ros.robot.journal import Entry, StepJournal
from envqa.records import Outcome
from envqa.records.pddl import Deed
from envqa.records.stamps import SECOND

STATUS = "(status)"  # the teller that is no logger
_PAIRED = SECOND

Verdict = tuple[Outcome, str]


class Server:
    """Whichever teller is heard first begins the step."""

    def __init__(
        self, journal: StepJournal, action: str, judge: Callable[[Entry], Verdict] = lambda _: (Outcome.SUCCEEDED, "")
    ) -> None:
        """`judge` says what the status's "succeeded" is worth."""
        self._journal, self._judge = journal, judge
        self.deed = Deed(action)
        self.last: Entry | None = None
        self.tellers: set[str] = set()  # of the last goal
        self.topics: set[str] = set()  # of its status
        self.is_logged = False

    def under_way(self) -> Entry | None:
        return self.last if self.last and self.last.is_open else None

    def begin(self, stamp: int, topic: str, teller: str, deed: Deed | None = None) -> Entry:
        self.is_logged |= teller != STATUS
        last = self.last
        if last is None or teller in self.tellers or not (last.is_open or abs(stamp - last.step.start) <= _PAIRED):
            if last and last.is_open and STATUS not in self.tellers:
                self._journal.end(last, None, Outcome.UNKNOWN, "another goal followed it")
            last = self.last = self._journal.begin(deed or self.deed, stamp, topic)
            self.tellers = set()
        self.tellers.add(teller)
        return last

    def concerned(self, stamp: int, topic: str) -> Entry:
        """The goal whose end is logged now. It may have begun before the recording did."""
        last = self.last
        if last is None or not (last.is_open or stamp - (last.step.end or last.step.start) <= _PAIRED):
            last = self.last = self._journal.begin(self.deed, stamp, topic)
            last.is_partial, self.tellers = True, set()
        return last

    def log_end(self, stamp: int, topic: str, outcome: Outcome, reason: str = "") -> None:
        """The log knows better than the status, which has one word for several endings."""
        entry = self.concerned(stamp, topic)
        entry.is_certain = True
        if entry.step.outcome not in (outcome, Outcome.CANCELLED) or (reason and entry.step.outcome is outcome):
            self._journal.end(entry, entry.step.end or stamp, outcome, reason)

    def status_end(self, entry: Entry, stamp: int | None, outcome: Outcome, reason: str) -> None:
        self._journal.end(entry, stamp, *(self._judge(entry) if outcome is Outcome.SUCCEEDED else (outcome, reason)))
