"""A robot's topics as signals."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np

from envqa.io.ros import topics
from envqa.io.ros.robot.robot_map import RobotMap, SignalRule
from envqa.io.ros.signals.fields import fields_of, value_at
from envqa.io.ros.signals.meanings import BY_COLUMN, DIAGNOSTIC_ARRAY, MEANINGS, SPEED, Field, Fields
from envqa.io.ros.signals.series import Series
from envqa.records.stamps import SECOND
from envqa.records.types import Quantity, Readings, Signal, Value

SMALL_BYTES = 4096  # of a message whose type has no known meaning
MOST_SIGNALS = 2000
# Bulk, drawings, plumbing, and what is read as something else.
_OTHER_TYPES = re.compile(
    r"^(envqa_interfaces|rcl_interfaces|rosgraph_msgs|lifecycle_msgs|statistics_msgs|visualization_msgs|tf2?_msgs|tf|bond"
    r"|action_msgs|actionlib_msgs|dynamic_reconfigure|rosbag2_interfaces|map_msgs|vision_msgs|plansys2_msgs|moveit_msgs"
    r"|gazebo_msgs|trajectory_msgs|control_msgs|pal_statistics_msgs|octomap_msgs|foxglove_msgs|test_msgs)/|/(srv|action)/"
    r"|Action(Goal|Result|Feedback)$|Image|Cloud|Costmap|Grid|CameraInfo|Packet|/Path$|BehaviorTree|Polygon|TimeReference"
    r"|^geometry_msgs/msg/(Pose|Transform|Point)|MapMetaData"
)
_OTHER_TOPICS = re.compile(r"(^|/)(question|answer|robot_description\w*|diagnostics_toplevel_state)$|/_|envqa/")
_NO_NUMBERS, _BATTERY = (str, bool), Quantity.BATTERY
_COUNT = Field("count")
_STRIDE = SECOND // 2  # over which speed is worked out from positions
_FASTEST = 20.0  # metres a second; a leap any faster is a reset
_FULLEST = 1.5  # a share may pass one, where a battery holds more than it was made for
_AGGREGATED = "diagnostics_agg"
_WAIT = 3 * SECOND  # for /diagnostics, which an aggregator only repeats
_FEW = 8  # messages, which are read sooner one by one


class Batch(Protocol):
    """Messages that differ only in their numbers."""

    def columns(self) -> Any:
        """As one message, whose numbers are arrays."""

    def messages(self) -> Iterator[Any]: ...


class Signals:
    def __init__(self, robot: RobotMap, *, is_live: bool = False) -> None:
        """Live, a block is given out as it grows. From a bag, only once it is whole."""
        self._rules, self._is_live, self._told = robot.signals, is_live, 0
        self._series: dict[str, dict[tuple[Field, type], Series | None]] = {}
        self._scales: dict[Series, float] = {}
        self._added: dict[str, list[str]] = {}
        self._counts: dict[str, int] = {}
        self._in_percent: set[tuple[str, str]] = set()
        self._strides: dict[str, tuple[int, tuple[float, ...], float] | None] = {}  # None once the twist is in use
        self._total = 0
        self.blank: set[str] = set()  # the topics whose last message held nothing but NaN
        self._aggregated: list[tuple[str, str, Any, int]] = []  # held back until it is known to be the only source
        self._has_diagnostics: bool | None = None

    def reads(self, topic: str, message_type: str, size: int = 0) -> bool:
        rules = [rule for rule in self._rules if rule.path_in(topic) is not None]
        if any(rule.is_excluded and rule.path_in(topic) == "" for rule in rules):
            return False
        is_small = size <= SMALL_BYTES and not _OTHER_TYPES.search(message_type)
        return any(not rule.is_excluded for rule in rules) or (
            not _OTHER_TOPICS.search(topic) and (message_type in MEANINGS or is_small)
        )

    def hear(self, topic: str, message_type: str, message: Any, now: int) -> list[Readings]:
        if message_type == DIAGNOSTIC_ARRAY and not topic.endswith(_AGGREGATED):
            self._has_diagnostics, self._aggregated = True, []
        elif message_type == DIAGNOSTIC_ARRAY and self._has_diagnostics is not False:
            self._aggregated += [] if self._has_diagnostics else [(topic, message_type, message, now)]
            return self._release(now)
        if topic not in self._added:
            self._added[topic] = [
                path for rule in self._rules if (path := rule.path_in(topic)) and not rule.is_excluded
            ]
        return self.measure(topic, self._fields(topic, message_type, message, now), now)

    def hear_all(self, topic: str, kind: str, batch: Batch, stamps: list[int]) -> tuple[list[Readings], list[int]]:
        """As `hear` for each, on a topic that it knows. Also gives the stamps of those that were not blank."""
        if kind in BY_COLUMN and len(stamps) > _FEW and not self._added[topic] and not self._strides.get(topic):
            with np.errstate(all="ignore"):  # as with Python's own numbers
                fields = list(MEANINGS[kind](topic, batch.columns()))
            if len({field for field, _ in fields}) == len(fields):  # or two joints have one name
                return self._measure_columns(topic, fields, stamps)
        closed, measured = [], []
        for now, message in zip(stamps, batch.messages(), strict=True):
            closed += self.hear(topic, kind, message, now)
            measured += [now] * (topic not in self.blank)
        return closed, measured

    def _measure_columns(
        self, topic: str, fields: list[tuple[Field, Any]], stamps: list[int]
    ) -> tuple[list[Readings], list[int]]:
        known, closed, is_measured = self._series[topic], [], np.full(len(stamps), not fields)
        times = np.array(stamps, np.int64)
        for field, column in fields:
            values = np.asarray(column, float)
            is_measured |= (is_kept := np.isfinite(values))
            if (field, float) not in known:
                is_kept &= np.logical_or.accumulate(is_kept & ((values != 0) | (not field.is_optional)))
                if not is_kept.any():
                    continue
                known[field, float] = self._begin(topic, field, 0.0)
            if series := known[field, float]:
                closed += series.extend(times[is_kept], values[is_kept] * (self._scales.get(series) or 1))
        return closed, stamps if is_measured.all() else times[is_measured].tolist()

    def measure(self, topic: str, fields: Iterable[tuple[Field, Value]], now: int) -> list[Readings]:
        """Takes one moment's values, and gives the blocks that they have closed."""
        known, closed, values, blanks = self._series.setdefault(topic, {}), [], 0, 0
        for field, value in fields:
            values += 1
            if not isinstance(value, _NO_NUMBERS):
                if not math.isfinite(value := float(value)):
                    blanks += 1
                    continue
                if field.quantity is _BATTERY:
                    value = self._percent(topic, field, value)
            if (series := known.get(key := (field, type(value)))) is None and key not in known:
                if field.is_optional and not value:
                    continue
                series = known[key] = self._begin(topic, field, value)
            if series:
                scale = self._scales.get(series)
                if block := series.add(now, value * scale if scale else value):  # type: ignore[operator]
                    closed.append(block)
        (self.blank.add if 0 < blanks == values else self.blank.discard)(topic)
        return closed

    def take(self, now: int | None) -> list[Readings]:
        """The open blocks, when they are due. Without `now`, the recording is over."""
        if now is not None and not (self._is_live and abs(now - self._told) >= SECOND // 2):
            return []
        self._told = now or 0
        closed, every = self._release(now), (each for known in self._series.values() for each in known.values())
        return closed + [each.block() for each in every if each and not each.is_told]

    def _release(self, now: int | None) -> list[Readings]:
        if not self._aggregated or (now is not None and now - self._aggregated[0][3] < _WAIT):
            return []
        held, self._aggregated, self._has_diagnostics = self._aggregated, [], False
        return [block for each in held for block in self.hear(*each)]

    def _fields(self, topic: str, message_type: str, message: Any, now: int) -> Fields:
        if message_type == topics.ODOMETRY.type:
            found = self._odometry(topic, message, now)
        elif message_type in MEANINGS:
            found = list(MEANINGS[message_type](topic, message))
        else:
            found = [] if _OTHER_TYPES.search(message_type) else list(fields_of(topic, message))
            if (
                not (found or self._added[topic]) or "event" in topic
            ):  # each message is news, even if it is like the last
                self._counts[topic] = self._counts.get(topic, 0) + 1
                found.append((_COUNT, self._counts[topic]))
        yield from found
        for path in self._added[topic]:
            if all(field.path != path for field, _ in found) and (value := value_at(message, path)) is not None:
                yield Field(path), value

    def _odometry(self, topic: str, message: Any, now: int) -> list[tuple[Field, Value]]:
        """Some leave the twist empty. Their speed is then how fast the position changes."""
        found = list(MEANINGS[topics.ODOMETRY.type](topic, message))
        if any(value for _, value in found) or self._strides.get(topic, ()) is None:
            self._strides[topic] = None
            return found
        point = message.pose.pose.position
        here = point.x, point.y, point.z
        then, there, speed = self._strides.setdefault(topic, (now, here, 0.0)) or (now, here, 0.0)
        if now - then >= _STRIDE:
            moved = math.dist(here, there) * SECOND / (now - then)
            speed = moved if moved < _FASTEST else speed
            self._strides[topic] = now, here, speed
        return [(SPEED, speed)]

    def _percent(self, topic: str, field: Field, value: float) -> float:
        """BatteryState has a share of one, but many drivers put a percentage there."""
        if value > _FULLEST and (topic, field.path) not in self._in_percent:
            self._in_percent.add((topic, field.path))
            if series := self._series[topic].get((field, float)):  # it was nearly empty, and not nearly full
                series.rescale(1 / 100)
        return value if (topic, field.path) in self._in_percent else round(value * 100, 4)

    def _begin(self, topic: str, field: Field, value: Value) -> Series | None:
        rule = next((each for each in self._rules if each.path_in(topic) == field.path), SignalRule(""))
        is_excluded = any(each.is_excluded and each.covers(topic, field.path) for each in self._rules)
        if is_excluded or self._total >= MOST_SIGNALS:
            return None
        self._total += 1
        signal = Signal(
            name=rule.name or f"/{topic.strip('/')}/{field.path}".rstrip("/"),
            topic=topic,
            kind="flag" if isinstance(value, bool) else "state" if isinstance(value, str) else "number",
            quantity=field.quantity,
            part=field.part,
            unit=rule.unit or field.unit,
        )
        series = Series(signal)
        if rule.scale != 1 and signal.kind == "number":
            self._scales[series] = rule.scale
        return series
