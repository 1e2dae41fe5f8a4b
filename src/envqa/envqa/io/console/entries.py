"""A file's lines as entries: a message of several lines, or a traceback, is one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from envqa.io.console.lines import ERROR, INFO, Line, node_of, read_line
from envqa.io.logs.settings import LogSettings
from envqa.io.skipped import Skipped
from envqa.records.text_files import as_text

NODE_FILE = re.compile(r"(?P<node>.+)_(?P<pid>\d+)_(?P<milliseconds>\d{1,13})\.log")  # ROS 2's
PROCESS_FILE = re.compile(r"(?P<node>.+?)-\d+(-stdout|-stderr)?\.log(\.\d+)?")  # launch's and roslaunch's
_MAX_LINE = 2**16  # characters; the rest of a line is passed over
_MAX_TEXT = 4000
_MAX_OPEN = 1000
TRACEBACK = "Traceback (most recent call last):"
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
_INTERRUPTED = re.compile(r"KeyboardInterrupt|[\w.]*(ExternalShutdown|ROSInterrupt)Exception")
_ABORTED = "terminate called "
_ALARMING = re.compile(r"(?i:[\[<] ?(warn|warning|error|fatal) ?[\]>])|^(\S+ ){0,3}(WARN|WARNING|ERROR|FATAL)\b")
_BLOB = re.compile(r"\[[\d.]+[KM]?B blob data\]")
_UNKNOWN_FORMAT = "a line looks like a warning or an error, but is in no format of ROS's"
_HIDDEN = "journalctl left out a line that has colours; save the journal with `journalctl --all`"


@dataclass
class _Open:
    """The latest entry of one process, which its next lines may go on with."""

    number: int
    line: Line
    lead: str | None = None  # what was said before its traceback, if it has one
    frame: str = ""  # the innermost so far
    in_traceback: bool = False
    is_chained: bool = False

    def takes(self, text: str, *, is_all_logged: bool) -> bool:
        said = self.line.text.rstrip()
        if text.strip() == TRACEBACK:
            if not (self.is_chained or is_all_logged or not said or said.endswith(":") or "bad callback" in said):
                return False
            self.begin_traceback()
        elif self.in_traceback:
            self._trace(text)
        elif self.lead is not None and text.startswith(_CHAINED):
            self.is_chained = True
        elif text and not (is_all_logged or text[0].isspace() or not said or said.endswith((":", "===", "has died!"))):
            return False
        elif text and len(said) < _MAX_TEXT:
            self.line.text = f"{said}\n{text}"
        return True

    def begin_traceback(self) -> None:
        if self.lead is None:
            self.lead = self.line.text.removesuffix(TRACEBACK)
        self.in_traceback, self.is_chained = True, False

    def _trace(self, text: str) -> None:
        """The exception comes first, since a note keeps only the start of a long text."""
        if text.lstrip().startswith('File "'):
            self.frame = text.strip()
        elif text and not text[0].isspace():
            self.line.text = f"{self.lead} {text}{f' ({self.frame})' * bool(self.frame)}".strip()
            self.in_traceback = False
            if not self.line.is_logged:  # Ctrl-C is no fault
                self.line.level = INFO if _INTERRUPTED.match(text) else ERROR


def read_entries(file: Path, settings: LogSettings, damage: Skipped) -> Iterator[tuple[int, Line]]:
    """Each with the number of its first line, and in no order. Output that is no log line is passed over."""
    named = NODE_FILE.fullmatch(file.name) or PROCESS_FILE.fullmatch(file.name)
    is_all_logged = bool(NODE_FILE.fullmatch(file.name)) or file.name.startswith("rosout.log")
    opened: dict[tuple[str, str], _Open] = {}
    with as_text(file.open("rb"), settings.encoding) as text:
        for number, line in enumerate((read_line(each, settings.timezone) for each in _lines(text)), 1):
            last = opened.get(key := (line.host, line.process))
            if last and _goes_on(last, line, is_all_logged=is_all_logged):
                continue
            if last:
                yield last.number, opened.pop(key).line
            if line.level is None and line.text.lstrip().startswith((TRACEBACK, _ABORTED)):
                line = replace(line, level=ERROR, name=node_of(line.process))
            if line.level is not None:
                line.name = line.name or (named["node"] if named else "")
                opened[key] = _Open(number, line)
                if line.text.endswith(TRACEBACK):
                    opened[key].begin_traceback()
            elif _BLOB.fullmatch(line.text) or _ALARMING.search(line.text):
                damage.add(str(file), _HIDDEN if _BLOB.fullmatch(line.text) else _UNKNOWN_FORMAT)
            if len(opened) > _MAX_OPEN:
                oldest = opened.pop(next(iter(opened)))
                yield oldest.number, oldest.line
    yield from ((each.number, each.line) for each in opened.values())


def _goes_on(last: _Open, line: Line, *, is_all_logged: bool) -> bool:
    if line.level is not None:  # roslaunch's banner for a required process ends in a line that elsewhere stands alone
        return (
            line.name == "roslaunch"
            and last.line.text.endswith("has died!")
            and last.takes(line.text, is_all_logged=True)
        )
    is_apart = _BLOB.fullmatch(line.text) or line.text.endswith("  Node Startup")
    return not is_apart and last.takes(line.text, is_all_logged=is_all_logged)


def _lines(text: TextIO) -> Iterator[str]:
    is_rest = False
    for piece in iter(lambda: text.readline(_MAX_LINE), ""):
        if not is_rest:
            yield piece
        is_rest = not piece.endswith("\n") and bool(piece.strip("\0"))  # a power loss leaves zeros, and then a new line
