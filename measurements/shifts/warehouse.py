"""A Nav2 pallet mover's bad afternoon. The story is tests/shifts/warehouse.md."""

import io
import math

import numpy as np
from PIL import Image, ImageDraw

from measurements.shifts import drivers
from measurements.shifts.actions import ABORTED, CANCELED, Nav2
from measurements.shifts.drivers import FAULT, OK, WARNING
from measurements.shifts.motion import Base
from measurements.shifts.shift import ERROR, INFO, TICK, WARN, Array, Places, Shift

PLACES: Places = {
    "charger": (2.0, 2.0, 1.0),
    "receiving": (4.0, 17.0, 1.5),
    "aisle_1": (10.0, 15.0, 2.0),
    "aisle_2": (16.0, 15.0, 2.0),
    "aisle_3": (22.0, 16.0, 2.0),
    "crossing": (16.0, 10.0, 1.5),
    "packing": (26.0, 4.0, 1.5),
    "shipping": (28.0, 17.0, 1.5),
    "cold_store": (13.0, 3.0, 2.0),
}
CELL = 0.1
LIDAR_SILENT = (760, 785)
WHEEL_RADIUS, TRACK = 0.1, 0.56


def make(seed: int = 1) -> Shift:
    shift = Shift("2026-03-02T14:00:00Z", 1440, PLACES, seed)
    _drive(shift)
    marks, signals = shift.marks, shift.signals
    marks["lidar_lost"], marks["lidar_back"] = LIDAR_SILENT
    signals["bumper"] = shift.during((marks["collision"], marks["collision"] + 4))
    signals["estop"] = shift.during((marks["estop"], marks["estop_end"]))
    error = shift.curve((0, 0), (820, 0), (marks["jump"] - TICK, 1.4), (marks["jump"], 0))

    drivers.mounts(shift, laser=(0.35, 0, 0.2), imu_link=(0, 0, 0.1), camera_link=(0.4, 0, 0.3))
    drivers.odometry(shift, "/odom", error)
    drivers.commands(shift, "/cmd_vel")
    drivers.imu(shift, "/imu/data", 1, 0.06, -11 * shift.during((marks["collision"], marks["collision"] + 1)))
    drivers.switch(shift, "/bumper", signals["bumper"], 5)
    drivers.switch(shift, "/emergency_stop", signals["estop"], 2)
    grid = _map(shift)
    _scans(shift, grid)
    _localisation(shift, error)
    _lift(shift)
    _wheels(shift)
    _power(shift)
    _health(shift)
    _camera(shift)
    return shift


def _drive(shift: Shift) -> None:
    base, marks = Base(2, 2), shift.marks
    nav = Nav2(shift, base)
    with nav.goal(20, "receiving"):
        base.drive(0.6, (4, 10), (4, 17))
    with nav.goal(100, "packing"):
        base.drive(0.6, (4, 10), (26, 10), (26, 4))
    with nav.goal(210, "aisle_2"):
        base.drive(1.1, (26, 10), (16, 10), (16, 15))
    with nav.goal(285, "packing"):
        base.drive(0.6, (16, 10), (21, 10), brake=False)
        marks["collision"] = base.now
        shift.log(base.now, ERROR, "safety_controller", "Front bumper pressed: collision detected, stopping motors")
        base.wait(2)
        nav.recover("backup")
        nav.recover("wait")
        base.drive(0.4, (20.7, 8.5), (26, 8.5), (26, 4))
    with nav.goal(420, "receiving"):
        base.drive(0.8, (26, 8.5), (19, 8.5), (17, 10), (9, 10), brake=False)
        marks["estop"] = base.now
        shift.log(base.now, WARN, "safety_controller", "Emergency stop engaged (rear button)")
        base.wait(45)
        marks["estop_end"] = base.now
        shift.log(base.now, INFO, "safety_controller", "Emergency stop released")
        base.wait(1)
        base.drive(0.8, (4, 10), (4, 17))
    with nav.goal(590, "aisle_3", ABORTED):
        base.drive(0.5, (4, 10), (22, 10), (22, 12))
        marks["stuck"] = base.now
        nav.no_progress(10, 0.3)
        nav.recover("wait")
        nav.no_progress(10, 0.3)
        nav.recover("wait")
        nav.no_progress(10, 0.3)
    with nav.goal(820, "packing"):
        base.drive(0.4, (22, 10), (26, 10), (26, 4))
    marks["jump"] = 848
    with nav.goal(915, "shipping", CANCELED):
        base.drive(0.6, (26, 10), (28, 12))
    marks["low"] = base.now - 2
    shift.log(base.now - 0.5, INFO, "mission_manager", "Cancelling the mission to shipping: battery low")
    with nav.goal(945, "charger"):
        base.drive(0.5, (26, 10), (4, 10), (2, 2))
    marks["charge"] = math.ceil(base.now) + 6
    base.finish(shift)


def _map(shift: Shift) -> Array:
    grid = np.full((200, 300), 100.0)
    grid[2:-2, 2:-2] = 0
    for rack in (70, 130, 190, 250):
        grid[125:190, rack - 6 : rack + 6] = 100
    grid[:60, [100, 160]] = grid[60, 100:122] = grid[60, 138:161] = 100
    info = {"resolution": CELL, "width": 300, "height": 200, "origin": drivers.pose(0, 0)}
    shift.publish("/map", "nav_msgs/OccupancyGrid", 0, header=shift.header(0, "map"), info=info, data=grid.ravel())
    return grid


def _scans(shift: Shift, grid: Array) -> None:
    """The lidar sees walls and racks. What the robot runs into lies below its plane."""
    angles, steps = np.linspace(-1.5, 1.5, 13), np.arange(1, 193) / 16
    for i, t in shift.every(1, LIDAR_SILENT):
        x, y, yaw = (shift.signals[name][i] for name in ("x", "y", "yaw"))
        columns = (x + 0.35 * math.cos(yaw) + np.outer(np.cos(yaw + angles), steps)) / CELL
        rows = (y + 0.35 * math.sin(yaw) + np.outer(np.sin(yaw + angles), steps)) / CELL
        hits = grid[rows.astype(int).clip(0, 199), columns.astype(int).clip(0, 299)] > 0
        ranges = np.where(hits.any(axis=1), steps[hits.argmax(axis=1)], np.inf)
        sweep = {"angle_min": -1.5, "angle_max": 1.5, "angle_increment": 0.25, "range_min": 0.05, "range_max": 12}
        shift.publish("/scan", "sensor_msgs/LaserScan", t, header=shift.header(t, "laser"), ranges=ranges, **sweep)
    shift.log(LIDAR_SILENT[0] + 2, ERROR, "lidar_driver", "Timeout waiting for scan data, reconnecting")
    shift.log(LIDAR_SILENT[1], INFO, "lidar_driver", "Reconnected to the scanner")


def _localisation(shift: Shift, error: Array) -> None:
    """AMCL publishes only while the robot moves."""
    for i, t in shift.every(1):
        if i == 0 or shift.signals["moving"][i]:
            x, y, yaw = (shift.signals[name][i] for name in ("x", "y", "yaw"))
            spread = round(0.02 + error[i] / 4, 2)
            estimate = {
                "pose": drivers.pose(shift.noisy(x + error[i], 0.008), shift.noisy(y, 0.008), yaw),
                "covariance": drivers.diagonal(spread, spread, 0, 0, 0, 0.01),
            }
            kind = "geometry_msgs/PoseWithCovarianceStamped"
            shift.publish("/amcl_pose", kind, t, header=shift.header(t, "map"), pose=estimate)


def _lift(shift: Shift) -> None:
    loads = {120: (76, 186), 180: (260, 376), 240: (566, 880)}
    payload = shift.signals["payload"] = np.sum([kg * shift.during(span) for kg, span in loads.items()], axis=0)
    for kg, (up, down) in loads.items():
        shift.log(up, INFO, "lift_controller", f"Pallet lifted, {kg} kg")
        shift.log(down, INFO, "lift_controller", "Pallet lowered")
    for i, t in shift.every(2):
        raised = bool(payload[i])
        state = {"height": 0.06 * raised, "payload_kg": shift.noisy(payload[i], 0.3) * raised, "raised": raised}
        shift.publish("/lift/status", "amr_msgs/LiftStatus", t, header=shift.header(t, "base_link"), **state)


def _wheels(shift: Shift) -> None:
    signals = shift.signals
    rates = [(signals["velocity"] + side * signals["turn"] * TRACK / 2) / WHEEL_RADIUS for side in (-1, 1)]
    angles = [np.cumsum(rate) * TICK for rate in rates]
    signals["stalled"] = ((signals["commanded"] > 0) & (signals["speed"] == 0)).astype(np.float64)
    rolling = signals["moving"] * (3 + signals["payload"] / 60)
    signals["left_effort"], signals["right_effort"] = (rolling + peak * signals["stalled"] for peak in (28, 15))
    efforts = signals["left_effort"], signals["right_effort"]
    for i, t in shift.every(1):
        shift.publish(
            "/joint_states",
            "sensor_msgs/JointState",
            t,
            header=shift.header(t),
            name=["left_wheel_joint", "right_wheel_joint"],
            position=[round(angle[i] * 256) / 256 for angle in angles],
            velocity=[round(rate[i] * 64) / 64 for rate in rates],
            effort=[shift.noisy(effort[i], 0.1) if effort[i] else 0 for effort in efforts],
        )


def _power(shift: Shift) -> None:
    signals, marks = shift.signals, shift.marks
    draw = 6 + signals["speed"] * (14 + signals["payload"] / 20) + 26 * signals["stalled"]
    current = np.where(shift.time >= marks["charge"], 20, -draw)
    level = drivers.spent(current, 20)
    level += 20 - level[round(marks["low"] / TICK)]
    drivers.battery(shift, "/battery_state", level, current, 20, 24)
    shift.log(marks["low"] + 0.5, WARN, "battery_monitor", "Battery low: 20%")
    shift.log(marks["charge"], INFO, "battery_monitor", "Charger connected, charging")


def _health(shift: Shift) -> None:
    stuck, failed = shift.marks["stuck"], shift.marks["goal6_end"]
    left = shift.curve((0, 34), (590, 49), (stuck, 58), (failed, 86), (failed + 8, 86.5), (820, 62), (1440, 38))
    right = shift.curve((0, 33), (590, 46), (stuck, 51), (failed, 59), (820, 52), (1440, 36))
    cpu = 22 + 31 * shift.signals["moving"]
    shift.signals |= {"left_temp": left, "right_temp": right, "cpu": cpu}
    shift.log(shift.first(left > 70), WARN, "motor_driver", "Left motor temperature high: 70.0 C")
    shift.log(shift.first(left > 80), ERROR, "motor_driver", "Left motor overheating: 80.0 C, limiting current")
    shift.log(shift.last(left > 70), INFO, "motor_driver", "Left motor temperature back to normal")
    for t in (131.0, 232.0, 447.0):
        missed = "Control loop missed its desired rate of 20.0000 Hz. Current loop rate is 14.2857 Hz."
        shift.log(t, WARN, "controller_server", missed)

    def motor(side: str, degrees: float) -> tuple[str, int, str, dict[str, str]]:
        level = FAULT if degrees > 80 else WARNING if degrees > 70 else OK
        message = {OK: "OK", WARNING: "Temperature high", FAULT: "Overheating"}[level]
        return f"motor_driver: {side} motor", level, message, {"Temperature (C)": f"{shift.noisy(degrees, 0.08):.1f}"}

    for i, t in shift.every(2):
        silent, low = LIDAR_SILENT[0] < t < LIDAR_SILENT[1], shift.signals["battery"][i] < 20
        scans = (FAULT, "No events recorded.") if silent else (OK, "Desired frequency met")
        drivers.diagnose(
            shift,
            t,
            motor("Left", left[i]),
            motor("Right", right[i]),
            ("lidar_driver: scan topic status", *scans, {"Actual frequency (Hz)": "0.0" if silent else "1.0"}),
            ("battery_monitor: Battery", WARNING if low else OK, "Battery low" if low else "OK", {}),
            ("cpu_monitor: CPU Information", OK, "OK", {"CPU Load Average (%)": f"{shift.noisy(cpu[i], 1):.0f}"}),
        )


def _camera(shift: Shift) -> None:
    marks = shift.marks
    events = [marks[name] + offset for name in ("collision", "estop", "stuck") for offset in (-2, 0, 2)]
    for t in sorted([*range(0, shift.seconds + 1, 40), *events]):
        i = round(t / TICK)
        image = Image.new("RGB", (160, 120), (205, 208, 212))
        draw = ImageDraw.Draw(image)
        draw.rectangle((0, 56, 160, 120), fill=(128, 128, 124))
        for side in (-1, 1):
            draw.line((80 + 8 * side, 56, 80 + 70 * side, 120), fill=(230, 195, 40), width=2)
            for upright in range(4, 0, -1):
                near = 1 / (upright - shift.signals["distance"][i] % 1 + 0.2)
                x = 80 + side * (14 + 75 * near)
                draw.line((x, 50 - 90 * near, x, 58 + 40 * near), fill=(35, 70, 150), width=3)
        if -3 < t - marks["collision"] < 6:
            half = 62 - 14 * min(abs(t - marks["collision"]), 2)
            for top in (88, 98, 108):
                draw.rectangle((80 - half, top, 80 + half, top + 6), fill=(176, 130, 72))
        if marks["stuck"] - 3 < t < 820:
            draw.polygon([(30, 116), (48, 96), (76, 104), (96, 92), (122, 114)], fill=(226, 236, 242))
        if shift.signals["in_charger"][i] and t > marks["charge"]:
            draw.rectangle((52, 44, 108, 104), fill=(40, 40, 44))
            draw.ellipse((75, 52, 85, 62), fill=(60, 220, 90))
        jpeg = io.BytesIO()
        image.save(jpeg, "JPEG", quality=60)
        shift.publish(
            "/camera/image_raw/compressed",
            "sensor_msgs/CompressedImage",
            t,
            header=shift.header(t, "camera_link"),
            format="rgb8; jpeg compressed bgr8",
            data=np.frombuffer(jpeg.getvalue(), np.uint8),
        )
