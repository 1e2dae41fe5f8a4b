"""One line of console output: what was put in front of it, and ROS's own heading."""

import re
from dataclasses import dataclass
from datetime import datetime, timezone, tzinfo
from functools import lru_cache

from envqa.records.stamps import END_OF_TIME, SECOND, from_datetime, iso_datetime

INFO, WARN, ERROR = 20, 30, 40
_LEVELS = {
    "DEBUG": 10, "INFO": INFO, "WARN": WARN, "WARNING": WARN, "ERROR": ERROR, "FATAL": 50, "CRITICAL": 50,
    "Wrn": WARN, "Err": ERROR,  # Gazebo's
}  # fmt: skip
_LEVEL = "|".join(_LEVELS)
_DATE = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_TIME = re.compile(rf"(?:WallTime: )?({_DATE}|\d{{1,10}}\.\d+|\d{{19}}|\d{{10}})(?:, *\d+\.\d+)?")
# Colours: as they are, as syslog and `cat -v` spell them, and as a clipboard leaves them. Then a window's title.
_DEBRIS = re.compile(
    r"(?:\x1b|\^\[|#033|\u241b|\ufffd)\[[\d;?]*[A-Za-z]|\[(?:[01];)?(?:0|1|3\d)m(?=\[|$)|\x1b\][^\x07\x1b]*\x07?"
    r"|^\^C|[\x00-\x08\x0e-\x1f\ufeff]"
)
_JOURNAL = re.compile(
    rf"(?:(?:\w{{3}} )?(?P<time>{_DATE}|\d{{10}}\.\d+)(?: [A-Z]{{3,4}})?"
    r"|(?P<day>[^\W\d]{3,4}\.? +\d\d? \d\d:\d\d:\d\d(?:\.\d+)?))"
    r" (?P<host>[\w.-]+) [\w.@/-]+(?:\[\d+\])?: ?"
)
_COMPOSE = re.compile(r"([A-Za-z][\w.@-]*) +\|(?: |$)")
_HEARD = re.compile(rf"({_DATE}) |(\d{{1,10}}\.\d+):? (?=\[)")  # by Docker, or in launch.log
_PROCESS = re.compile(r"\[([^\[\]\s]+-\d+)\](?: |$)")
_HEADING = re.compile(r"\s*((?:\[[^\[\]]{0,200}\] *){1,6})(:?) ?")
_FIELD = re.compile(r"\[([^\[\]]*)\]")
_ROSOUT_FILE = re.compile(rf"(\d{{1,10}}\.\d+) ({_LEVEL}) (?:([^\s\[]\S*) )?\[.*?\[topics: [^\]]*\] ?")
_PYTHON_FILE = re.compile(rf"\[([\w.]+)\]\[({_LEVEL})\] ({_DATE}): ?")
_BURIED = re.compile(rf'[^,;"\t{{]{{1,200}}?(?=\[ ?(?:{_LEVEL})\] \[\d{{10}}\.\d{{6,9}}[\],])')
_NUMBERED = re.compile(r"-\d+$")
_DIED = re.compile(r"process has died \[pid|ERROR: cannot launch node|RLException: ")  # roslaunch gives no level


@dataclass(slots=True)
class Line:
    text: str
    level: int | None = None  # None for a line with no heading
    name: str = ""
    stamp: int | None = None  # its own
    heard: int | None = None  # by whatever collected it. With no year, it falls in 1970
    host: str = ""  # or container
    process: str = ""
    is_logged: bool = False  # by a node, so that it also went to /rosout
    is_ros: bool = False  # nothing else writes such a line


def read_line(text: str, zone: tzinfo | None = None) -> Line:
    line = Line(_DEBRIS.sub("", text.rstrip().replace("\N{NO-BREAK SPACE}", " ")))
    _unwrap(line, zone)
    if found := _ROSOUT_FILE.match(line.text):
        line.stamp, line.level, line.name = stamp_of(found[1], zone), _LEVELS[found[2]], found[3] or ""
        line.text, line.is_logged, line.is_ros = line.text[found.end() :], True, True
    elif found := _PYTHON_FILE.match(line.text):
        _from_python_file(line, found, zone)
    elif not _take_heading(line, zone):
        if found := _BURIED.match(line.text):  # behind a prefix of some other tool, or output that lacked its line feed
            line.text = line.text[found.end() :]
            _take_heading(line, zone)
        elif _DIED.match(line.text):
            line.level, line.name, line.is_ros = ERROR, node_of(line.process) or "roslaunch", bool(line.process)
    return line


def node_of(process: str) -> str:
    """Without the number that launch gives it."""
    return _NUMBERED.sub("", process)


def stamp_of(text: str, zone: tzinfo | None) -> int | None:
    """None for zero, which is a simulation's clock before its first tick, and for what is no time."""
    if "-" in text:
        try:
            moment = iso_datetime(text)
            stamp = from_datetime(moment.replace(tzinfo=moment.tzinfo or zone))
        except (ValueError, OverflowError):
            return None
    else:
        seconds, _, fraction = text.partition(".")
        stamp = int(text) if len(seconds) > 10 else int(seconds) * SECOND + int(fraction[:9].ljust(9, "0"))
    return stamp if 0 < stamp < END_OF_TIME // 2 else None


def _unwrap(line: Line, zone: tzinfo | None) -> None:
    if found := _JOURNAL.match(line.text):
        line.heard = stamp_of(found["time"], zone) if found["time"] else _without_year(found["day"].rpartition(":")[0])
        if line.heard and found["day"]:
            line.heard += stamp_of(found["day"].rpartition(":")[2], None) or 0
        line.host, line.text = found["host"], line.text[found.end() :]
    for _ in range(2):  # Compose puts its time after its prefix, and other tools put theirs before
        if found := _COMPOSE.match(line.text):
            line.host, line.text = found[1], line.text[found.end() :]
        if (found := _HEARD.match(line.text)) and not _ROSOUT_FILE.match(line.text):
            line.heard, line.text = stamp_of(found[1] or found[2], zone), line.text[found.end() :]
    while found := _PROCESS.match(line.text):
        line.process, line.text = found[1], line.text[found.end() :]


@lru_cache(maxsize=16)
def _without_year(minute: str) -> int | None:
    try:
        return from_datetime(datetime.strptime(f"1970 {minute}", "%Y %b %d %H:%M").replace(tzinfo=timezone.utc))
    except ValueError:
        return None


def _from_python_file(line: Line, found: re.Match[str], zone: tzinfo | None) -> None:
    """rospy's and roslaunch's files are mostly of their own workings, which /rosout never has."""
    line.text, line.is_ros = line.text[found.end() :], found[1].startswith(("ros", "xmlrpc"))
    line.is_logged = found[1].partition(".")[0] == "rosout"
    line.level = _LEVELS[found[2]] if line.is_logged or found[1] == "roslaunch" else INFO
    line.heard, line.name = stamp_of(found[3], zone), "" if line.is_logged else found[1]
    if line.is_logged:
        line.stamp = line.heard
    elif process := _PROCESS.match(line.text):
        line.name, line.text = node_of(process[1]), line.text[process.end() :]


def _take_heading(line: Line, zone: tzinfo | None) -> bool:
    """A level, a time and a name in brackets, in whatever order RCUTILS_CONSOLE_OUTPUT_FORMAT has them."""
    if not (heading := _HEADING.match(line.text)):
        return False
    level, time, end = "", "", 0
    names: dict[bool, str] = {}  # the first before the level, and the first after it
    for field in _FIELD.finditer(line.text, 0, heading.end(1)):
        word, _, rest = (content := field[1].strip()).partition(" ")
        if word in _LEVELS and not level and (not rest or _TIME.fullmatch(rest)):
            level, content, end = word, rest, field.end()
        if found := _TIME.fullmatch(content):
            time, end = time or found[1], field.end()  # the second is ROS 1's simulated time
        elif content and " " not in content and (heading[2] or time) and bool(level) not in names:
            names[bool(level)], end = content, field.end()
    if not level:
        return False
    name = names.get(True, names.get(False, ""))
    is_launchs = not time and bool(_NUMBERED.search(name) or name.startswith("launch"))
    line.level, line.stamp = _LEVELS[level], stamp_of(time, zone) if time else None
    line.text, line.name = line.text[heading.end() if heading[2] else end :].lstrip(" "), node_of(name or line.process)
    line.is_logged = level.isupper() and not is_launchs
    line.is_ros = level.isupper() and bool((heading[2] and name) or (time and "-" not in time))
    return True
