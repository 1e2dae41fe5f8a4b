"""What a Nav2 robot publishes as it drives between shelves and waits at each, at real rates and with sensors' noise."""

import math
from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from envqa.io.ros.typestore import typestore
from envqa.records.stamps import SECOND

TICKS = 100  # a second
TF = "tf2_msgs/msg/TFMessage"
# Each part of the robot, with its topic, its type, and how many ticks lie between its messages.
STREAMS = {
    "imu": ("/imu", "sensor_msgs/msg/Imu", 1),
    "odometry": ("/odom", "nav_msgs/msg/Odometry", 2),
    "base_transform": ("/tf", TF, 2),
    "joints": ("/joint_states", "sensor_msgs/msg/JointState", 2),
    "wheel_transforms": ("/tf", TF, 5),
    "command": ("/cmd_vel", "geometry_msgs/msg/TwistStamped", 5),
    "map_transform": ("/tf", TF, 10),
    "scan": ("/scan", "sensor_msgs/msg/LaserScan", 10),
    "localisation": ("/amcl_pose", "geometry_msgs/msg/PoseWithCovarianceStamped", 50),
    "log": ("/rosout", "rcl_interfaces/msg/Log", 50),
    "battery": ("/battery_state", "sensor_msgs/msg/BatteryState", 100),
    "diagnostics": ("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", 100),
}
_WHEELS = [f"{end}_{side}_wheel" for end in ("front", "rear") for side in ("left", "right")]
_DEVICES = ("cpu", "left motor", "right motor", "lidar", "imu", "wifi")
_BEAMS = np.linspace(0, math.tau, 720, endpoint=False)
_WHEEL_RADIUS, _HALF_TRACK = 0.1, 0.2


class Message(NamedTuple):
    topic: str
    type: str
    stamp: int
    data: memoryview


def messages(start: int) -> Iterator[Message]:
    """Without end. The same on every call, but for their times."""
    robot, store = _Robot(), typestore()
    for tick in count():
        robot.advance(start + tick * SECOND // TICKS)
        for phase, (part, (topic, kind, period)) in enumerate(STREAMS.items()):
            if (tick - phase) % period == 0 and (fields := getattr(robot, part)()):
                yield Message(topic, kind, robot.stamp, store.serialize_cdr(store.types[kind](*fields), kind))


class _Robot:
    """A part's method gives its message's fields, or nothing while that part is silent."""

    def __init__(self) -> None:
        self._random, self._noise = Random(0), np.random.default_rng(0)
        self.stamp = 0
        self._x = self._y = self._yaw = self._speed = self._turn = self._push = self._driven = self._age = 0.0
        self._goal: tuple[float, float] | None = None
        self._cruise, self._leaves_at = 0.0, 2.0
        self._lines: list[tuple[int, str, str]] = []

    def advance(self, stamp: int) -> None:
        self.stamp, self._age, wanted, self._turn = stamp, self._age + 1 / TICKS, 0.0, 0.0
        if self._goal:
            east, north = self._goal[0] - self._x - self._drift, self._goal[1] - self._y
            off = math.remainder(math.atan2(north, east) - self._yaw, math.tau)
            wanted, self._turn = min(self._cruise, math.hypot(east, north)) * (abs(off) < 0.5), max(-1, min(1, 2 * off))
            if math.hypot(east, north) < 0.15:
                self._goal, self._leaves_at = None, self._age + self._random.uniform(5, 15)
                self._lines.append((20, "bt_navigator", "Goal succeeded"))
        elif self._age > self._leaves_at:
            self._goal = self._random.randrange(30), self._random.randrange(15)
            self._cruise = self._random.uniform(0.4, 0.9)
            here, there = (f"({x:.2f}, {y:.2f})" for x, y in ((self._x, self._y), self._goal))
            self._lines.append((20, "bt_navigator", f"Begin navigating from current location {here} to {there}"))
        self._push = max(-0.8, min(0.8, (wanted - self._speed) * TICKS))
        self._speed += self._push / TICKS
        self._yaw += self._turn / TICKS
        self._driven += self._speed / TICKS
        self._x += self._speed * math.cos(self._yaw) / TICKS
        self._y += self._speed * math.sin(self._yaw) / TICKS

    def imu(self) -> tuple:
        gauss, spread = self._random.gauss, np.eye(3).ravel() * 1e-4
        tilted = _make("Quaternion", gauss(0, 1e-3), gauss(0, 1e-3), math.sin(self._yaw / 2), math.cos(self._yaw / 2))
        turning = _make("Vector3", gauss(0, 0.002), gauss(0, 0.002), gauss(self._turn, 0.002))
        pushed = _make("Vector3", gauss(self._push, 0.02), gauss(self._speed * self._turn, 0.02), gauss(9.81, 0.02))
        return self._header("imu_link"), tilted, spread, turning, spread, pushed, spread

    def odometry(self) -> tuple:
        twist = _twist(self._measured(self._speed), self._measured(self._turn))
        return self._header("odom"), "base_link", self._pose(0), _make("TwistWithCovariance", twist, np.zeros(36))

    def base_transform(self) -> tuple:
        return ([self._transform("odom", "base_link", self._x, self._y, self._yaw)],)

    def map_transform(self) -> tuple:
        return ([self._transform("map", "odom", self._drift, 0, 0)],)

    def wheel_transforms(self) -> tuple:
        return ([self._transform("base_link", wheel, 0.2, 0.2, self._driven / _WHEEL_RADIUS) for wheel in _WHEELS],)

    def joints(self) -> tuple:
        sides = np.array([-1, 1, -1, 1]) * _HALF_TRACK
        angles, rates = ((a + sides * b) / _WHEEL_RADIUS for a, b in ((self._driven, self._yaw), self._velocity))
        return self._header(""), _WHEELS, angles, self._measured(rates), self._noise.normal(self._push, 0.05, 4)

    def command(self) -> tuple | None:
        return self._goal and (self._header("base_link"), _twist(*self._velocity))

    def scan(self) -> tuple:
        ranges = 4 + 3 * np.sin(3 * (_BEAMS + self._yaw)) * math.cos(self._driven) + self._noise.normal(0, 0.01, 720)
        limits = 0, math.tau, _BEAMS[1], 0, 0.1, 0.15, 12
        return self._header("laser"), *limits, ranges.astype(np.float32), np.zeros(0, np.float32)

    def localisation(self) -> tuple | None:
        return self._goal and (self._header("map"), self._pose(self._drift))

    def log(self) -> tuple | None:
        if self._goal and not self._lines:
            slow = (
                f"Control loop missed its desired rate of 20 Hz. Current rate is {self._random.uniform(9, 19):.4f} Hz"
            )
            is_slow = self._random.random() < 0.1
            self._lines.append((20 + 10 * is_slow, "controller_server", slow if is_slow else "Passing new path"))
        return self._lines and (self._header("").stamp, *self._lines.pop(0), "node.cpp", "run", 1)

    def battery(self) -> tuple:
        share, none = 0.95 - self._age / 20_000, np.zeros(0, np.float32)
        measures = self._random.gauss(22 + 3 * share, 0.02), 31, self._random.gauss(-1 - 3 * self._speed, 0.05)
        return self._header(""), *measures, 20 * share, 20, 20, round(share, 3), 2, 1, 2, True, none, none, "", ""

    def diagnostics(self) -> tuple:
        types, gauss = typestore().types, self._random.gauss
        pair, status = (types[f"diagnostic_msgs/msg/{name}"] for name in ("KeyValue", "DiagnosticStatus"))

        def values() -> list:
            measured = {"Temperature (C)": f"{gauss(45, 0.5):.1f}", "Rate (Hz)": f"{gauss(50, 0.2):.2f}"}
            return [pair(*each) for each in (measured | {"Errors": "0", "Connected": "True"}).items()]

        return self._header(""), [status(0, name, "OK", name, values()) for name in _DEVICES]

    @property
    def _velocity(self) -> tuple[float, float]:
        return self._speed, self._turn

    @property
    def _drift(self) -> float:
        return self._driven / 1000

    def _measured(self, value):
        """An encoder at rest reads exactly nothing."""
        return value * self._random.gauss(1, 0.01)

    def _header(self, frame: str):
        types = typestore().types
        return types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](*divmod(self.stamp, SECOND)), frame)

    def _pose(self, east: float):
        pose = _make("Pose", _make("Point", self._x + east, self._y, 0), _heading(self._yaw))
        return _make("PoseWithCovariance", pose, np.zeros(36))

    def _transform(self, parent: str, child: str, x: float, y: float, yaw: float):
        moved = _make("Transform", _make("Vector3", x, y, 0), _heading(yaw))
        return _make("TransformStamped", self._header(parent), child, moved)


def _make(name: str, *fields):
    return typestore().types[f"geometry_msgs/msg/{name}"](*fields)


def _heading(yaw: float):
    return _make("Quaternion", 0, 0, math.sin(yaw / 2), math.cos(yaw / 2))


def _twist(speed: float, turn: float):
    return _make("Twist", _make("Vector3", speed, 0, 0), _make("Vector3", 0, 0, turn))
