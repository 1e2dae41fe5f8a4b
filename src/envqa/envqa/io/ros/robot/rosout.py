"""The robot's log: warnings and errors as notes, and as the reasons for failures."""

import re
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

from envqa.records import Note, Step
from envqa.records.stamps import SECOND

MAX_CHARACTERS = 1000
AFTERMATH = SECOND  # a server may log the cause just after it has ended the goal
_REPEATS = SECOND * 9 // 10  # so that a line logged at 1 Hz is always kept
_PAUSE = 60 * SECOND  # after which a line is news again
_LONGEST_SPELL = 600 * SECOND  # so that a line's count stays near its time when the disk budget drops its repeats
_MOST_LINES = 2000
_FEW_WORDINGS = 6
_NUMBER = re.compile(r"[-+]?(0x[0-9a-f]+|\d+(\.\d+)?(e[-+]?\d+)?)", re.IGNORECASE)
_READING = re.compile(r"\d\.\d|\d{4}")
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


@dataclass
class _Spell:
    """Of one line that is logged again and again."""

    first: int
    kept: Note


class Log:
    def __init__(self) -> None:
        self._recent = deque[Note](maxlen=200)
        self._spells: dict[tuple[str, str, str], _Spell] = {}
        self._wordings: dict[tuple[str, str, str], set[str]] = {}  # the first few of each pattern
        self._counting: dict[tuple[str, str, str], _Spell] = {}

    def hear(self, note: Note) -> list[Note]:
        """Warnings and errors, each once a second at most. The rest are counted with the one that is kept."""
        if note.level == "info":
            return []
        key, settled = self._key(note), []
        spell = self._spells.pop(key, None)
        if spell and abs(note.stamp - spell.kept.stamp) < _REPEATS:
            spell.kept = replace(spell.kept, count=spell.kept.count + 1)
            self._spells[key] = self._counting[key] = spell
            return []
        if counted := self._counting.pop(key, None):
            settled.append(counted.kept)
        if spell and note.stamp - spell.first < _LONGEST_SPELL and note.stamp - spell.kept.stamp < _PAUSE:
            note = replace(note, repeats=spell.first)
        self._spells[key] = _Spell(note.repeats or note.stamp, note)
        self._recent.append(note)
        for table in (self._spells, self._wordings):
            if len(table) > _MOST_LINES:
                del table[next(iter(table))]
        return [*settled, note]

    def counted(self, now: int | None) -> list[Note]:
        """The kept lines whose counts have risen, and can rise no more. Without `now`, the recording is over."""
        done = [key for key, spell in self._counting.items() if now is None or now - spell.kept.stamp >= _REPEATS]
        return [self._counting.pop(key).kept for key in done]

    def _key(self, note: Note) -> tuple[str, str, str]:
        """ "Motor 1" and "motor 2" are two lines, while a reading that keeps changing is one."""
        pattern = note.source, note.level, _NUMBER.sub("0", note.text)
        wordings = self._wordings.setdefault(pattern, set())
        if len(wordings) < _FEW_WORDINGS and not _READING.search(note.text):
            wordings.add(note.text)
        return (note.source, note.level, f" {note.text}") if note.text in wordings else pattern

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
