"""Which files are console logs, and which of them make one run."""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from envqa.io.bags import is_bag
from envqa.io.bags.reading import starts_like_a_bag
from envqa.io.console.entries import NODE_FILE, PROCESS_FILE, read_entries
from envqa.io.console.lines import Line, read_line
from envqa.io.logs.rows import is_log
from envqa.io.logs.settings import LogSettings
from envqa.io.skipped import Skipped
from envqa.records.stamps import SECOND
from envqa.records.text_files import as_text

LAUNCH_LOG, ROSOUT_LOG = "launch.log", "rosout.log"
_NAME = re.compile(r"[^.]+|.+\.(log|txt|out|err)(\.\d+)?", re.IGNORECASE)
_OF_A_LAUNCH = re.compile(rf"(launch|rosout|master)\.log(\.\d+)?|{PROCESS_FILE.pattern}")
_HEAD_BYTES = 2**18
_LEVEL = re.compile(rb"DEBUG|INFO|WARN|ERROR|FATAL|process has died")
_STARTED = re.compile(r"process started with pid \[(\d+)\]")
_START_UP = 120 * SECOND  # from a process's start until it opens its log
_TOGETHER = 600 * SECOND  # between the starts of nodes that were run by hand


def is_console_log(path: Path, settings: LogSettings, *, is_named: bool = False) -> bool:
    """By its first lines. In a folder its name must fit too, since a README or a script may quote a log."""
    if not (is_named or _NAME.fullmatch(path.name)) or not path.is_file() or is_bag(path):
        return False
    lines = _head(path, settings)
    ours = sum(line.is_ros for line in lines)
    return ours > 0 and (2 * ours > len(lines) or not is_log(path, settings))  # a step's reason may quote one


def with_their_parts(inputs: Iterable[Path], settings: LogSettings) -> dict[Path, list[Path]]:
    """Each console run by its leading file, with all of its files. Other inputs have none, and come first."""
    logs = list(inputs)
    others: dict[Path, list[Path]] = {path: [] for path in logs if not is_console_log(path, settings, is_named=True)}
    runs: dict[Path, list[Path]] = {}
    taken: set[Path] = set()
    launches = _Launches(settings)
    for path in (path for path in logs if path not in others and path.name in (LAUNCH_LOG, ROSOUT_LOG)):
        if path.resolve() not in taken:
            runs[path] = [path, *(part for part in launches.parts(path.resolve()) if part.resolve() not in taken)]
            taken.update(part.resolve() for part in runs[path])
    loose = [path for path in logs if path not in others and path.resolve() not in taken]
    latest: dict[Path, tuple[Path, int]] = {}  # in each folder, the leading file and the last start
    for path in sorted(loose, key=lambda path: _opened(path) or 0):
        leader, opened = path, _opened(path)
        if opened is not None:
            before, last = latest.get(path.parent, (path, opened))
            leader = before if opened - last <= _TOGETHER else path
            latest[path.parent] = leader, opened
        runs.setdefault(leader, []).append(path)
    return others | runs


class _Launches:
    def __init__(self, settings: LogSettings) -> None:
        self._settings = settings
        self._node_files = cache(_node_files)  # ~/.ros/log may hold thousands

    def parts(self, leader: Path) -> list[Path]:
        """The logs in its folder, and those that its nodes wrote beside that folder."""
        beside = [each for each in _listed(leader.parent) if each != leader and is_console_log(each, self._settings)]
        parts = [each for each in beside if _OF_A_LAUNCH.fullmatch(each.name)]
        if leader.name == ROSOUT_LOG:
            return parts
        started, firsts, times = self._survey(leader)
        since, until = min(times, default=0) - _START_UP, max(times, default=0) + _START_UP
        above = [file for opened, file in self._node_files(leader.parent.parent) if since <= opened <= until]
        for file in (each for each in (*beside, *above) if each not in parts):
            named, opened = NODE_FILE.fullmatch(file.name), _opened(file) or 0
            if named and any(-SECOND <= opened - start <= _START_UP for start in started.get(named["pid"], ())):
                parts.append(file)
            elif first := next((line.stamp for line in _head(file, self._settings) if line.stamp), None):
                parts += [file] * (first in firsts or (file in beside and since <= first <= until))
        return parts

    def _survey(self, launch_log: Path) -> tuple[dict[str, list[int]], set[int], list[int]]:
        """When each process id was started, each logger's first stamp, and the log's first and last time."""
        started, firsts, times = dict[str, list[int]](), dict[tuple[str, str], int](), list[int]()
        with suppress(OSError, UnicodeError):  # reading it will tell
            for _, line in read_entries(launch_log, self._settings, Skipped()):
                if time := line.heard or line.stamp:
                    times = [min([time, *times]), max([time, *times])]
                    if found := _STARTED.match(line.text):
                        started.setdefault(found[1], []).append(time)
                if line.stamp:
                    firsts.setdefault((line.process, line.name), line.stamp)
        return started, set(firsts.values()), times


def _node_files(folder: Path) -> list[tuple[int, Path]]:
    return [(opened, file) for file in _listed(folder) if (opened := _opened(file)) is not None]


def _listed(folder: Path) -> list[Path]:
    try:
        return sorted(each for each in folder.iterdir() if each.is_file())
    except OSError:
        return []


def _opened(file: Path) -> int | None:
    named = NODE_FILE.fullmatch(file.name)
    return int(named["milliseconds"]) * SECOND // 1000 if named else None


def _head(path: Path, settings: LogSettings) -> list[Line]:
    """Up to the line that leaves no doubt."""
    lines, ours = list[Line](), 0
    with suppress(OSError, UnicodeError), path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if _LEVEL.search(head.replace(b"\0", b"")) and not starts_like_a_bag(path):  # UTF-16 too
            for text in filter(str.strip, as_text(io.BytesIO(head), settings.encoding)):
                lines.append(read_line(text, settings.timezone))
                if (ours := ours + lines[-1].is_ros) >= 20 and lines[-1].stamp:
                    break
    return lines
