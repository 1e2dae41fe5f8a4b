"""What the fields of ROS's standard messages measure, and in which units.

The types in `BY_COLUMN` can also be given many messages as one, whose numbers are arrays, and then yield arrays.
"""

import math
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from envqa.records.types import MAX_RANGE, Quantity, Value

MOST_CHARACTERS = 200
DIAGNOSTIC_ARRAY = "diagnostic_msgs/msg/DiagnosticArray"
OWN_DIAGNOSTICS = "envqa: "
_LEVELS = ("ok", "warn", "error", "stale")
_FIXES = ("none", "fix", "sbas", "gbas")
_CHARGING, _UNTOLD = 1, 0
_MOST_PARTS = 64
_NO_VOLTAGE = 65.535  # MAVLink's, which MAVROS passes on
_AMOUNT = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(%|[°º]?[A-Za-z/]{1,6})?\s*", re.IGNORECASE)
_UNIT_IN_KEY = re.compile(r"[(\[]([^)\]]{1,8})[)\]]\s*$")
_WORDS = (
    (r"temp", Quantity.TEMPERATURE, "°C"),
    (r"volt", Quantity.VOLTAGE, "V"),
    (r"current$|current_a$|amp", Quantity.CURRENT, "A"),
    (r"batt\w*(percent|level|soc|pct)|state_of_charge|(^|_)soc$", Quantity.BATTERY, "%"),
)
_TO_SI = {"mv": (1e-3, 0, "V"), "ma": (1e-3, 0, "A"), "f": (5 / 9, -160 / 9, "°C"), "c": (1, 0, "°C")}


class Field(NamedTuple):
    path: str  # after the topic
    quantity: Quantity = Quantity.OTHER
    unit: str = ""
    part: str = ""
    is_optional: bool = False  # drivers leave it at zero where they do not measure it


Fields = Iterator[tuple[Field, Any]]  # each with its `Value`, or an array of numbers

SPEED = Field("speed", Quantity.SPEED, "m/s")
TURN_RATE = Field("turn_rate", Quantity.TURN_RATE, "rad/s")
_COMMANDED = (
    SPEED._replace(quantity=Quantity.COMMANDED_SPEED),
    TURN_RATE._replace(quantity=Quantity.COMMANDED_TURN_RATE),
)
_IS_COMMAND = re.compile(r"cmd|command|desired|target|setpoint|teleop|joy|nav_vel|key_vel|reference")


def _each(function: Callable[..., float], *numbers: Any) -> Any:
    """NumPy's own functions round otherwise, and a message must give the same value alone as among others."""
    if isinstance(numbers[0], np.ndarray):
        return np.fromiter(map(function, *(column.tolist() for column in numbers)), float)
    return function(*numbers)


def _length(vector: Any) -> Any:
    return _each(math.hypot, vector.x, vector.y, vector.z)


def _twist(topic: str, message: Any) -> Fields:
    while hasattr(message, "twist"):
        message = message.twist
    speed, turn_rate = _COMMANDED if _IS_COMMAND.search(topic) else (SPEED, TURN_RATE)
    yield speed, _length(message.linear)
    yield turn_rate, message.angular.z


def _battery(_: str, message: Any) -> Fields:
    share = message.percentage
    if not share >= 0:
        share = message.charge / message.capacity if message.capacity > 0 else math.nan
    voltage = math.nan if abs(message.voltage - _NO_VOLTAGE) < 1e-4 else message.voltage
    yield Field("percentage", Quantity.BATTERY, "%", is_optional=True), share  # its scale is the caller's to tell
    yield Field("voltage", Quantity.VOLTAGE, "V", is_optional=True), voltage
    yield Field("current", Quantity.CURRENT, "A", is_optional=True), message.current
    yield Field("temperature", Quantity.TEMPERATURE, "°C", is_optional=True), getattr(message, "temperature", math.nan)
    if message.power_supply_status != _UNTOLD:
        yield Field("charging", Quantity.CHARGING), bool(message.power_supply_status == _CHARGING)


@lru_cache(maxsize=1024)
def _of_joint(name: str) -> tuple[Field, ...]:
    """A joint's type is in the robot's description, which may not be recorded. So it goes by its name."""
    slides = re.search(r"lift|slid|prismatic|finger|linear|rail|elevat|extension", name) and "shoulder" not in name
    units = ("m", "m/s", "N") if slides else ("rad", "rad/s", "N·m")
    quantities = Quantity.POSITION, Quantity.VELOCITY, Quantity.EFFORT
    return tuple(
        Field(f"{as_name(name)}/{quantity}", quantity, unit, name, quantity is Quantity.EFFORT)
        for quantity, unit in zip(quantities, units, strict=True)
    )


def _joints(_: str, message: Any) -> Fields:
    fields = [_of_joint(name) for name in message.name[:_MOST_PARTS]]
    for at, values in enumerate((message.position, message.velocity, message.effort)):
        for of_joint, value in zip(fields, values, strict=False):
            yield of_joint[at], value


_ACCELERATIONS = [
    Field(f"acceleration{axis}", Quantity.ACCELERATION, "m/s²", axis[1:], True) for axis in ("", "/x", "/y", "/z")
]
_ROTATIONS = [Field(f"angular_velocity/{axis}", Quantity.ANGULAR_VELOCITY, "rad/s", axis, True) for axis in "xyz"]
_TILTS = [Field(quantity, quantity, "rad", is_optional=True) for quantity in (Quantity.ROLL, Quantity.PITCH)]


def _imu(_: str, message: Any) -> Fields:
    a, w, q = message.linear_acceleration, message.angular_velocity, message.orientation
    yield from zip(_ACCELERATIONS, (_length(a), a.x, a.y, a.z), strict=True)
    yield from zip(_ROTATIONS, (w.x, w.y, w.z), strict=True)
    roll = _each(math.atan2, 2 * (q.w * q.x + q.y * q.z), 1 - 2 * (q.x * q.x + q.y * q.y))
    pitch = _each(_arcsine, 2 * (q.w * q.y - q.z * q.x))
    is_measured = message.orientation_covariance[0] != -1
    yield from zip(_TILTS, np.where(is_measured, (roll, pitch), math.nan), strict=True)


def _arcsine(sine: float) -> float:
    return math.copysign(math.pi / 2, sine) if abs(sine) > 1 else math.asin(sine)


def _fix(_: str, message: Any) -> Fields:
    status = max(-1, min(message.status.status, 2))
    yield Field("status", Quantity.FIX), _FIXES[status + 1]
    if status >= 0 and (message.latitude or message.longitude):
        yield Field("latitude", Quantity.LATITUDE, "°"), message.latitude
        yield Field("longitude", Quantity.LONGITUDE, "°"), message.longitude
        yield Field("altitude", Quantity.ALTITUDE, "m", is_optional=True), message.altitude


_WRENCH = [
    Field(f"{name}{axis}", unit=unit, part=axis[1:], is_optional=True)
    for name, unit in (("force", "N"), ("torque", "N·m"))
    for axis in ("", "/x", "/y", "/z")
]


def _wrench(_: str, message: Any) -> Fields:
    wrench = getattr(message, "wrench", message)
    values = (each for v in (wrench.force, wrench.torque) for each in (_length(v), v.x, v.y, v.z))
    return zip(_WRENCH, values, strict=True)


# Given while a sensor sees nothing, so that its reading then is not taken for an obstacle.
_MAX_RANGE = Field(MAX_RANGE, unit="m")


def _range(_: str, message: Any) -> Fields:
    """Infinity says that nothing is within reach, or that something is too near (REP 117)."""
    limits = (message.min_range, message.max_range) if message.max_range > 0 else (-math.inf, math.inf)
    yield (
        Field("", Quantity.RANGE, "m"),
        math.nan if math.isnan(message.range) else min(max(message.range, limits[0]), limits[1]),
    )
    if 0 < message.max_range <= message.range:
        yield _MAX_RANGE, message.max_range


def _scan(_: str, message: Any) -> Fields:
    ranges, reach = np.asarray(message.ranges), message.range_max
    is_valid = (ranges >= np.maximum(message.range_min, 1e-3)) & ((ranges <= reach) | (reach == 0))
    nearest = np.where(is_valid, ranges, np.float32(math.inf)).min(axis=0, initial=math.inf).astype(float)
    yield Field("nearest", Quantity.RANGE, "m"), np.where(is_valid.any(axis=0), nearest, reach)
    yield _MAX_RANGE, np.where((reach > 0) & (nearest >= reach), reach, math.nan)


def _diagnostics(_: str, message: Any) -> Fields:
    groups = {
        status.name.rpartition("/")[0] for status in message.status
    }  # an aggregator's, which sum up their members
    for status in message.status:
        if status.name in groups or status.name.startswith(OWN_DIAGNOSTICS) or not (name := as_name(status.name)):
            continue
        level = _LEVELS[min(status.level[0] if isinstance(status.level, bytes) else int(status.level), 3)]
        text = " ".join(status.message[:MOST_CHARACTERS].split()) * (level != "ok")
        yield Field(name, Quantity.HEALTH, part=status.name), f"{level}: {text}" if text else level
        for pair in status.values[:_MOST_PARTS]:
            if as_name(pair.key) and 0 < len(pair.value) <= MOST_CHARACTERS:
                yield _diagnosed(status.name, pair.key, pair.value)


@lru_cache(maxsize=4096)
def _diagnosed(part: str, key: str, text: str) -> tuple[Field, Value]:
    """Its values are text, with a unit after the number or in the key."""
    if amount := _AMOUNT.fullmatch(text):
        field, scale, offset = _diagnosed_amount(part, key, amount[2])
        return field, float(amount[1]) * scale + offset
    word = text.strip().lower()
    field = Field(f"{as_name(part)}/{_name_and_unit(key)[0]}", part=part)
    return field, word == "true" if word in ("true", "false") else " ".join(text.split())


@lru_cache(maxsize=4096)
def _diagnosed_amount(part: str, key: str, given: str | None) -> tuple[Field, float, float]:
    """With the scale and the offset that give its unit."""
    name, in_key = _name_and_unit(key)
    quantity, unit = guessed(f"{as_name(part)}_{name}" if name in ("level", "percentage") else name)
    given = given or in_key
    scale, offset, unit = _TO_SI.get(given.lower().lstrip("°º").removeprefix("deg").strip(), (1, 0, given or unit))
    return Field(f"{as_name(part)}/{name}", quantity, unit, part), scale, offset


def _name_and_unit(key: str) -> tuple[str, str]:
    unit = _UNIT_IN_KEY.search(key)
    return as_name(key[: unit.start()] if unit and unit.start() else key), unit[1] if unit else ""


def guessed(name: str) -> tuple[Quantity, str]:
    """Of a number whose type does not say what it is."""
    found = ((quantity, unit) for words, quantity, unit in _WORDS if re.search(rf"(^|[_/])(?:{words})", name.lower()))
    quantity, unit = next(found, (Quantity.OTHER, ""))
    return (Quantity.OTHER, "") if re.search(r"templ|tempo|ampl|_(mv|ma|f|k|raw)$", name.lower()) else (quantity, unit)


@lru_cache(maxsize=4096)
def as_name(text: str) -> str:
    return re.sub(r"\W+", "_", text[:MOST_CHARACTERS].lower()).strip("_")


def _single(name: str, quantity: Quantity, unit: str) -> Callable[[str, Any], Fields]:
    return lambda _, message: iter([(Field("", quantity, unit), getattr(message, name))])


MEANINGS: dict[str, Callable[[str, Any], Fields]] = {
    "nav_msgs/msg/Odometry": lambda _, message: _twist("", message),
    **{f"geometry_msgs/msg/Twist{kind}": _twist for kind in ("", "Stamped", "WithCovariance", "WithCovarianceStamped")},
    **{f"geometry_msgs/msg/Wrench{kind}": _wrench for kind in ("", "Stamped")},
    "sensor_msgs/msg/BatteryState": _battery,
    "sensor_msgs/msg/JointState": _joints,
    "sensor_msgs/msg/Imu": _imu,
    "sensor_msgs/msg/NavSatFix": _fix,
    "sensor_msgs/msg/Temperature": _single("temperature", Quantity.TEMPERATURE, "°C"),
    "sensor_msgs/msg/FluidPressure": _single("fluid_pressure", Quantity.OTHER, "Pa"),
    "sensor_msgs/msg/Range": _range,
    "sensor_msgs/msg/LaserScan": _scan,
    DIAGNOSTIC_ARRAY: _diagnostics,
}
BY_COLUMN = frozenset(
    {"nav_msgs/msg/Odometry", *(name for name in MEANINGS if MEANINGS[name] in (_twist, _wrench, _joints, _imu, _scan))}
)
