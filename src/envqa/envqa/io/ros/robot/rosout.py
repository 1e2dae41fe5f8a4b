"""The robot's log: warnings and errors as notes, and as the reasons for failures."""

import re
from collections import deque
from typing import Any

from envqa.records import Note, Step
from envqa.records.stamps import SECOND

MAX_CHARACTERS = 1000
AFTERMATH = SECOND  # a server may log the cause just after it has ended the goal
RENEWAL = 3600 * SECOND  # of the signs that a topic was heard, which forgetting and the disk budget remove too
_REPEATS = SECOND * 9 // 10  # so that a line logged at 1 Hz is always kept
_LEVELS = ((50, "fatal"), (40, "error"), (30, "warn"), (0, "info"))
_LEVELS_ROS1 = ((16, "fatal"), (8, "error"), (4, "warn"), (0, "info"))
# These say that something failed, or was late, and never why. 99999 is MoveIt's code for any failure.
_NO_CAUSE = re.compile(
    r"^(goal|navigation) failed\W*$|aborting handle|missed its desired rate|tick rate .* exceeded|\b99999\b"
    r"|^(catastrophic |unknown )?(failure|error)\W*$|message filter dropping",
    re.IGNORECASE,
)
_NAVIGATION = re.compile(r"nav|planner|controller_server|behaviou?r|recover|costmap|smoother|move_base|amcl|collision")


def note_from(message: Any, stamp: int, *, ros1: bool) -> Note:
    level = next((name for least, name in (_LEVELS_ROS1 if ros1 else _LEVELS) if message.level >= least), "info")
    text = " ".join(message.msg[:MAX_CHARACTERS].split())
    return Note(stamp=stamp, text=text, level=level, source=message.name[:200].strip("/"))


class Log:
    def __init__(self) -> None:
        self._recent = deque[Note](maxlen=200)
        self._last_sign: int | None = None

    def keeps(self, note: Note) -> bool:
        """Warnings and errors, each once a second at most; and a line an hour, which shows that the log was heard."""
        if is_due := self._last_sign is None or note.stamp - self._last_sign >= RENEWAL:
            self._last_sign = note.stamp
        if note.level == "info":
            return is_due
        same = (old for old in self._recent if (old.text, old.source) == (note.text, note.source))
        if any(abs(note.stamp - old.stamp) < _REPEATS for old in same):
            return False
        self._recent.append(note)
        return True

    def cause_of(self, step: Step, *, navigates: bool) -> str:
        """The last error while it ran, or else a warning close to its end. Empty if nothing was logged."""
        end = step.start if step.end is None else step.end
        words = [word for word in re.split(r"[\W_]+", " ".join((step.action, *step.args)).lower()) if len(word) > 3]

        def is_related(note: Note) -> bool:
            source = note.source.lower()
            return bool(_NAVIGATION.search(source)) if navigates else any(word in source for word in words)

        def may_be_cause(note: Note) -> bool:
            if not step.start <= note.stamp <= end + AFTERMATH or _NO_CAUSE.search(note.text):
                return False
            seconds = (30 if is_related(note) else 2) * (1 if note.level == "warn" else 3)
            return (is_related(note) or not navigates) and end - note.stamp <= seconds * SECOND

        causes = filter(may_be_cause, self._recent)
        note = max(causes, key=lambda n: (is_related(n), n.level != "warn", n.stamp), default=None)
        return f"{note.source}: {note.text}" if note else ""
