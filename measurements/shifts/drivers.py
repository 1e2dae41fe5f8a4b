"""What the usual drivers, ros2_control and robot_localization publish, at a fraction of their rates."""

import math
from collections.abc import Mapping

import numpy as np

from measurements.shifts.shift import TICK, Array, Fields, Shift

OK, WARNING, FAULT, STALE = range(4)


def xyz(x: float = 0, y: float = 0, z: float = 0) -> Fields:
    return {"x": x, "y": y, "z": z}


def heading(yaw: float) -> Fields:
    return {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}


def pose(x: float, y: float, yaw: float = 0, z: float = 0) -> Fields:
    return {"position": xyz(x, y, z), "orientation": heading(yaw)}


def diagonal(*values: float) -> Array:
    return np.diag(np.array(values, dtype=np.float64)).ravel()


def transform(shift: Shift, t: float, parent: str, child: str, at: Fields, yaw: float = 0) -> Fields:
    placed = {"translation": at, "rotation": heading(yaw)}
    return {"header": shift.header(t, parent), "child_frame_id": child, "transform": placed}


def mounts(shift: Shift, **frames: tuple[float, float, float]) -> None:
    fixed = [transform(shift, 0, "base_link", name, xyz(*at)) for name, at in frames.items()]
    shift.publish("/tf_static", "tf2_msgs/TFMessage", 0, transforms=fixed)


def odometry(shift: Shift, topic: str, error: Array | None = None) -> None:
    """Odometry from where the shift began, and the transforms to the map, whose x is off by `error`."""
    x, y, yaw, velocity, turn = (shift.signals[name] for name in ("x", "y", "yaw", "velocity", "turn"))
    covariance = diagonal(0.001, 0.001, 0.001, 0.001, 0.001, 0.01)
    for i, t in shift.every(0.5):
        dx, dy = (round(float(axis[i] - axis[0]) * 1024) / 1024 for axis in (x, y))
        twist = {
            "linear": xyz(shift.noisy(velocity[i], 0.005) if velocity[i] else 0),
            "angular": xyz(z=shift.noisy(turn[i], 0.005) if velocity[i] or turn[i] else 0),
        }
        shift.publish(
            topic,
            "nav_msgs/Odometry",
            t,
            header=shift.header(t, "odom"),
            child_frame_id="base_link",
            pose={"pose": pose(dx, dy, yaw[i]), "covariance": covariance},
            twist={"twist": twist, "covariance": covariance},
        )
        moved = transform(shift, t, "odom", "base_link", xyz(dx, dy), yaw[i])
        shift.publish("/tf", "tf2_msgs/TFMessage", t, transforms=[moved])
    origin = xyz(x[0], y[0])
    for i, t in shift.every(1):
        if shift.signals["moving"][i]:
            origin = xyz(shift.noisy(x[0] + (0 if error is None else error[i]), 0.008), shift.noisy(y[0], 0.008))
        shift.publish("/tf", "tf2_msgs/TFMessage", t, transforms=[transform(shift, t, "map", "odom", origin)])


def commands(shift: Shift, topic: str, *, stamped: bool = False) -> None:
    """A controller publishes while it drives, and one zero when it stops."""
    was_driving = False
    for i, t in shift.every(0.5):
        speed, turn = shift.signals["commanded"][i], shift.signals["turn"][i]
        driving = bool(speed or turn)
        twist = {"linear": xyz(round(speed, 3)), "angular": xyz(z=round(turn, 3))}
        if (driving or was_driving) and stamped:
            shift.publish(topic, "geometry_msgs/TwistStamped", t, header=shift.header(t, "base_link"), twist=twist)
        elif driving or was_driving:
            shift.publish(topic, "geometry_msgs/Twist", t, **twist)
        was_driving = driving


def imu(shift: Shift, topic: str, period: float, shake: float, jolt: Array | None = None) -> None:
    forward = np.clip(np.gradient(shift.signals["velocity"], TICK), -1.5, 1.5) + (0 if jolt is None else jolt)
    shift.signals["acceleration"] = forward
    for i, t in shift.every(period):
        sigma = shake if shift.signals["moving"][i] else 0.01
        shift.publish(
            topic,
            "sensor_msgs/Imu",
            t,
            header=shift.header(t, "imu_link"),
            orientation=heading(shift.signals["yaw"][i]),
            angular_velocity=xyz(z=shift.noisy(shift.signals["turn"][i], 0.002)),
            linear_acceleration=xyz(*(shift.noisy(value, sigma) for value in (forward[i], 0, 9.81))),
        )


def spent(current: Array, capacity: float) -> Array:
    """The change of a battery's level in percent, from its current, which is negative while it discharges."""
    return np.asarray(np.cumsum(current) * TICK / 36 / capacity, dtype=np.float64)


def battery(shift: Shift, topic: str, level: Array, current: Array, capacity: float, volts: float) -> None:
    voltage = volts * (0.95 + 0.0015 * level + 0.0007 * current)
    shift.signals |= {"battery": level, "current": current, "voltage": voltage}
    shift.signals["charging"] = (current > 0).astype(np.float64)
    for i, t in shift.every(2):
        shift.publish(
            topic,
            "sensor_msgs/BatteryState",
            t,
            header=shift.header(t, "base_link"),
            voltage=shift.noisy(voltage[i], 0.01),
            temperature=math.nan,
            current=shift.noisy(current[i], 0.05),
            charge=round(capacity * level[i] / 100, 2),
            capacity=capacity,
            design_capacity=capacity,
            percentage=round(level[i] / 100, 3),
            power_supply_status=1 if current[i] > 0 else 2,
            power_supply_health=1,
            power_supply_technology=2,
            present=True,
        )


def temperature(shift: Shift, topic: str, frame: str, values: Array, period: float) -> None:
    for i, t in shift.every(period):
        reading = shift.noisy(values[i], 0.05)
        shift.publish(topic, "sensor_msgs/Temperature", t, header=shift.header(t, frame), temperature=reading)


def sonar(shift: Shift, topic: str, frame: str, values: Array, reach: float) -> None:
    """With nothing in reach the range is infinite, as REP 117 has it."""
    for i, t in shift.every(1):
        metres = shift.noisy(values[i], 0.005) if values[i] < reach else math.inf
        limits = {"field_of_view": 0.5, "min_range": 0.02, "max_range": reach}
        shift.publish(topic, "sensor_msgs/Range", t, header=shift.header(t, frame), range=metres, **limits)


def switch(shift: Shift, topic: str, values: Array, period: float) -> None:
    """A Bool, at every change and as a heartbeat."""
    changes = {int(i) + 1 for i in np.flatnonzero(np.diff(values))}
    for i in sorted(changes | {i for i, _ in shift.every(period)}):
        shift.publish(topic, "std_msgs/Bool", i * TICK, data=bool(values[i]))


def diagnose(shift: Shift, t: float, *statuses: tuple[str, int, str, Mapping[str, str]]) -> None:
    """Each status is a name, a level, a message and its values."""
    status = [
        {
            "level": level,
            "name": name,
            "message": message,
            "hardware_id": name.partition(":")[0],
            "values": [{"key": key, "value": value} for key, value in values.items()],
        }
        for name, level, message, values in statuses
    ]
    shift.publish("/diagnostics", "diagnostic_msgs/DiagnosticArray", t, header=shift.header(t), status=status)
