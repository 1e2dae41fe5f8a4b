"""The robot's log as notes, with its repeats thinned."""

import re
from dataclasses import dataclass, replace
from typing import Any

from envqa.records import Note
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.types import RECORDER

MAX_CHARACTERS = 1000
_REPEATS = SECOND * 9 // 10  # so that a line logged at 1 Hz is always kept
_PAUSE = 60 * SECOND  # after which a line is news again
_LONGEST_SPELL = 600 * SECOND  # so that a line's count stays near its time when the disk budget drops its repeats
_MOST_LINES = 2000
_FEW_WORDINGS = 6
_NUMBER = re.compile(r"(?=[-+\d])[-+]?(?:0[xX][0-9a-fA-F]+|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)")
_READING = re.compile(r"\d\.\d|\d{4}")
_LEVELS = ((50, "fatal"), (40, "error"), (30, "warn"), (0, "info"))
_LEVELS_ROS1 = ((16, "fatal"), (8, "error"), (4, "warn"), (0, "info"))


def note_from(message: Any, stamp: int, *, ros1: bool) -> Note:
    level = next((name for least, name in (_LEVELS_ROS1 if ros1 else _LEVELS) if message.level >= least), "info")
    text = " ".join(message.msg[:MAX_CHARACTERS].split())
    node = message.name[:200].strip("/")
    # Answers leave out what comes from RECORDER, so a node of that name keeps its slash.
    return Note(stamp=stamp, text=text, level=level, source=f"/{node}" if node == RECORDER else node)


def is_debug(message: Any, *, ros1: bool) -> bool:
    return bool(0 < message.level < (2 if ros1 else 20))


def pattern_of(text: str) -> str:
    return _NUMBER.sub("0", text)


@dataclass
class _Spell:
    """Of one line that is logged again and again."""

    first: int
    kept: Note
    count: int = 1

    def total(self) -> Note:
        return replace(self.kept, count=self.count)


class Log:
    """Remarks are thinned apart, so that many kinds of them do not make a known warning news again."""

    def __init__(self) -> None:
        self._remarks, self._warnings = _Thinner(), _Thinner()

    def hear(self, note: Note) -> list[Note]:
        """Each line once a second at most. The rest are counted with the one that is kept."""
        return (self._remarks if note.level == "info" else self._warnings).hear(note)

    def counted(self, now: int | None) -> list[Note]:
        """The kept lines whose counts have risen, and can rise no more. Without `now`, the recording is over."""
        return self._remarks.counted(now) + self._warnings.counted(now)


class _Thinner:
    def __init__(self) -> None:
        self._spells: dict[tuple[str, str, str], _Spell] = {}
        self._wordings: dict[tuple[str, str, str], set[str]] = {}  # the first few of each pattern
        self._counting: dict[tuple[str, str, str], _Spell] = {}
        self._due = END_OF_TIME  # no count is final before then

    def hear(self, note: Note) -> list[Note]:
        key, settled = self._key(note), []
        spell = self._spells.pop(key, None)
        if spell and abs(note.stamp - spell.kept.stamp) < _REPEATS:
            spell.count += 1
            self._spells[key] = self._counting[key] = spell
            self._due = min(self._due, spell.kept.stamp + _REPEATS)
            return []
        if counted := self._counting.pop(key, None):
            settled.append(counted.total())
        if spell and note.stamp - spell.first < _LONGEST_SPELL and note.stamp - spell.kept.stamp < _PAUSE:
            note = replace(note, repeats=spell.first)
        self._spells[key] = _Spell(note.repeats or note.stamp, note)
        for table in (self._spells, self._wordings):
            if len(table) > _MOST_LINES:
                del table[next(iter(table))]
        return [*settled, note]

    def counted(self, now: int | None) -> list[Note]:
        if now is not None and now < self._due:
            return []
        done = [key for key, spell in self._counting.items() if now is None or now - spell.kept.stamp >= _REPEATS]
        notes = [self._counting.pop(key).total() for key in done]
        self._due = min((spell.kept.stamp + _REPEATS for spell in self._counting.values()), default=END_OF_TIME)
        return notes

    def _key(self, note: Note) -> tuple[str, str, str]:
        """ "Motor 1" and "motor 2" are two lines, while a reading that keeps changing is one."""
        pattern = note.source, note.level, pattern_of(note.text)
        wordings = self._wordings.setdefault(pattern, set())
        if len(wordings) < _FEW_WORDINGS and not _READING.search(note.text):
            wordings.add(note.text)
        return (note.source, note.level, f" {note.text}") if note.text in wordings else pattern
