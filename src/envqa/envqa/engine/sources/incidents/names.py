"""What robots call their trouble, in topics, fields, states and log lines."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from envqa.query.sources import IncidentKind


@lru_cache(maxsize=1 << 12)
def spaced(name: str) -> str:
    """`/safety/EStop_ok` as "safety estop ok"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def is_about(text: str, phrases: Iterable[str] | None) -> bool:
    """Whether it has every word of one of them."""
    return phrases is None or any(all(word in spaced(text) for word in spaced(p).split()) for p in phrases)


class Alarm(NamedTuple):
    """The patterns are for spaced text."""

    named: re.Pattern[str]  # a topic, a field, a state or an action
    said: re.Pattern[str]  # a log line, a diagnostic or a reason
    unless: re.Pattern[str]  # it is foreseen, prevented or set up, and has not happened
    stems: tuple[str, ...]  # one is in every line that says so

    def names(self, name: str) -> bool:
        return bool(self.named.search(spaced(name))) and not self.unless.search(spaced(name))

    def says(self, text: str) -> bool:
        return bool(self.said.search(spaced(text))) and not self.unless.search(spaced(text))


_UNREAL = r"threshold|param|config|subscrib|initiali|\btest|\b(if|would|will|may|might|risk)\b"
_STOP = r"\b(e ?stop|emergency ?(stop|button|brake|halt|off)|(protective|safety|safeguard) stop|run ?stop)"
_LOW = r"\b(low|critical\w*|depleted|empty|flat)\b"
_BATTERY = rf"{_LOW} (on )?batt|\bbatt\w* ((level|charge|voltage|is|was|too|very|running|getting) )*{_LOW}"
ALARMS = {
    IncidentKind.COLLISION: Alarm(
        re.compile(r"\b(colli[sd]|bump|contacts?\b|crash|impact)"),
        re.compile(
            r"\b(collision|impact|bump) (was )?(detected|occurred|event|with)|\bdetected (an? )?(collision|impact)"
            r"|\bcollided|\b(bumped|crashed|ran) into|\bbumper (\w+ )?(pressed|hit|triggered|activated|contact)"
            r"|\bhit (an? |the )?(obstacle|wall|something|person)|^collision$"
        ),
        re.compile(
            rf"{_UNREAL}|monitor|collision detector|avoid|prevent|predict|check|ahead|imminent|potential|possible|near"
            r"|almost|warn|zone|polygon|collision (free|object)|enable|distance|time to|foot|feet|\bleg|gripper|finger"
            r"|charg|dock contact|light|cliff|in collision|\bplan|path|trajectory|move group|moveit|costmap|simulated"
        ),
        ("colli", "bump", "crashed", "impact", "hit ", "ran into"),
    ),
    IncidentKind.EMERGENCY_STOP: Alarm(
        re.compile(rf"{_STOP}|\bemergency$"),
        re.compile(_STOP),
        re.compile(rf"{_UNREAL}|distance|zone|timeout|required"),
        ("stop", "emergency"),
    ),
    IncidentKind.LOW_BATTERY: Alarm(re.compile(_BATTERY), re.compile(_BATTERY), re.compile(_UNREAL), ("batt",)),
}
# In a flag's name these turn its sense round. In a state or a line they say that it is over, or never was.
ALL_CLEAR = re.compile(
    r"\b(ok|okay|no|not|none|clear|cleared|released?|reset|free|safe|normal|inactive|disengaged|deactivated|lifted"
    r"|resolved|ready|false|idle|armed)\b"
)
RAISED = re.compile(r"\b(pressed|pushed|engaged|active|activated|triggered|tripped|asserted|hit|stopped|on|true)\b")

_SENSORS = {
    "lidar": r"lidar|laser|scan|points|cloud|velodyne|ouster|hokuyo",
    "camera": r"camera|image|\bcam\b|rgb|realsense",
    "imu": r"\bimu|gyro",
    "gps": r"gps|gnss|navsat|\bfix\b",
    "odometry": r"odom|encoder",
    "range": r"sonar|ultraso|\brange\b|radar",
    "joints": r"joint states",
}


@lru_cache(maxsize=1 << 12)
def sensor_in(name: str) -> str:
    """Its kind, or nothing."""
    return next((kind for kind, pattern in _SENSORS.items() if re.search(pattern, spaced(name))), "")
