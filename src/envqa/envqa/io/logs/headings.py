"""What a column's heading says that it holds."""

import re
from functools import lru_cache
from typing import NamedTuple

from envqa.io.logs.zones import OFFSET_HOURS

# Best first: beside `start`, a `time` is just another column.
_NAMES = {
    "start": "start starttime startedat started starttimestamp begin timestamp datetime stamp time",
    "end": "end endtime endedat ended endtimestamp finish finishtime finishedat finished completedat completiontime "
    "completed",
    "date": "date startdate",
    "duration": "duration elapsed elapsedtime",
    "action": "action actionname skill",
    "args": "args arguments parameters params",
    "object": "object objectname objecttype item itemname objectid itemid",
    "target": "target targetname destination destinationname dest targetlocation to dropoff receptacle targetid",
    "x": "targetx goalx destinationx destx",
    "y": "targety goaly destinationy desty",
    "pose_x": "x posx positionx posex",  # may be where the robot stood, and not where it went
    "pose_y": "y posy positiony posey",
    "robot": "robot robotname robotid vehicle vehiclename vehicleid amr amrid agv agvid",
    "id": "goalid actionid jobid requestid missionid orderid taskid",
    "reason": "reason resultreason statusreason",
    "episode": "episode episodeid",
    "task": "task taskname",
}
_FIELDS = {name: (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split())}
_UNITS = {"s", "sec", "seconds", "ms", "us", "ns", "unix", "epoch", "iso", "8601", "local"}
_SECONDS_IN = {
    "s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "us": 1e-6,
    "ns": 1e-9, "min": 60, "mins": 60, "minutes": 60, "h": 3600, "hours": 3600,
}  # fmt: skip
TIME_OR_FLAG = ("ended", "finished", "completed")


class Heading(NamedTuple):
    name: str  # in lower case, without spaces, unit or zone
    field: str  # empty unless it is one of a step's plain fields
    rank: int
    zone: str  # as in "Start (UTC)"
    seconds: float | None  # in the unit that it names


@lru_cache(maxsize=4096)
def read_heading(heading: str) -> Heading:
    words = re.findall(r"[^\W_]+", heading.lower())
    if re.match(r"(?i)\W*(duration|elapsed)", heading):
        words = list(words_of(heading))  # durationMs
    seconds = _SECONDS_IN.get(words[-1]) if len(words) > 1 else None
    if seconds and "".join(words[:-1]) in _NAMES["duration"].split():
        words.pop()
    zone = ""
    while len(words) > 1 and (words[-1] in _UNITS or words[-1].upper() in OFFSET_HOURS):
        last = words.pop()
        zone = zone if last in _UNITS else last.upper()
    name = "".join(words)
    return Heading(name, *_FIELDS.get(name, ("", 0)), zone, seconds)


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The words of `PickupObject`, `pick_up` or `Ward 5`, in lower case and without numbers."""
    return tuple(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def same_heading(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()
