"""A mobile manipulator's evening round. Held out, with its story in tests/shifts/hospital_held_out.md."""

import numpy as np

from measurements.shifts import drivers
from measurements.shifts.actions import ABORTED, SUCCEEDED, Action, Nav2
from measurements.shifts.drivers import FAULT, OK, WARNING
from measurements.shifts.motion import Base
from measurements.shifts.shift import ERROR, INFO, TICK, WARN, Places, Shift

PLACES: Places = {
    "dock": (1.0, 1.0, 1.0),
    "pharmacy": (6.0, 9.0, 1.5),
    "nurses_station": (15.0, 4.0, 2.0),
    "room_12": (22.0, 9.0, 1.8),
    "room_14": (30.0, 9.0, 1.8),
    "lab": (36.0, 0.0, 1.8),
    "icu": (12.0, -4.0, 2.0),
}
DETECTOR_SILENT = (840, 900)
# The action, its start and end, and whether it worked.
REACHES = [
    ("pick", 150, 170, True),
    ("pick", 185, 205, False),
    ("pick", 220, 240, True),
    ("place", 380, 400, True),
    ("place", 620, 640, True),
    ("pick", 660, 680, True),
    ("place", 790, 810, False),
]


def make(seed: int = 3) -> Shift:
    shift = Shift("2026-03-02T18:10:00Z", 1320, PLACES, seed)
    _drive(shift)
    marks, signals = shift.marks, shift.signals
    marks["detector_lost"], marks["detector_back"] = DETECTOR_SILENT
    drivers.mounts(shift, head_camera=(0.1, 0, 1.3), arm_base=(0.2, 0, 0.7))
    drivers.odometry(shift, "/mobile_base_controller/odom")
    drivers.commands(shift, "/mobile_base_controller/cmd_vel", stamped=True)
    for i, t in shift.every(1):
        at = drivers.pose(shift.noisy(signals["x"][i], 0.01), shift.noisy(signals["y"][i], 0.01), signals["yaw"][i])
        shift.publish("/robot_pose", "geometry_msgs/PoseStamped", t, header=shift.header(t, "map"), pose=at)
    signals["runstop"] = shift.during(*((marks[f"stop{n}"], marks[f"stop{n}_end"]) for n in (1, 2)))
    drivers.switch(shift, "/safety/estop_pressed", signals["runstop"], 1)
    arm = _arm(shift)
    charging = shift.during((0, 80), (1140, 1321))
    current = np.where(charging, 12, -(5 + 10 * signals["speed"] + 6 * shift.during(*arm)))
    drivers.battery(shift, "/power/battery", 71 + drivers.spent(current, 18), current, 18, 36)
    _drawer(shift)
    _detections(shift)
    _health(shift)
    return shift


def _drive(shift: Shift) -> None:
    base, marks = Base(1, 1), shift.marks
    nav = Nav2(shift, base)

    def stop(number: int, seconds: float) -> None:
        marks[f"stop{number}"] = base.now
        shift.log(base.now, WARN, "safety_monitor", "E-stop button pressed")
        base.wait(seconds)
        marks[f"stop{number}_end"] = base.now
        shift.log(base.now, INFO, "safety_monitor", "E-stop button released")
        base.wait(1)

    with nav.goal(90, "pharmacy"):
        base.drive(0.5, (6, 4), (6, 9))
    with nav.goal(280, "room_12"):
        base.drive(0.5, (6, 4), (15, 4), brake=False)
        stop(1, 18)
        base.drive(0.5, (22, 4), (22, 9))
    with nav.goal(440, "room_14", ABORTED):
        base.drive(0.5, (22, 4), (30, 4), (30, 6))
        marks["blocked"] = base.now
        for recovery in ("spin", "wait", "backup", None):
            base.wait(3)
            failure = 'GridBased plugin failed to plan from (30.00, 6.00) to (30.00, 9.00): "no valid path found"'
            shift.log(base.now, WARN, "planner_server", failure)
            if recovery:
                nav.recover(recovery)
    with nav.goal(585, "room_14"):
        base.drive(0.3, (30, 9))
    with nav.goal(720, "lab"):
        base.drive(0.5, (30, 4), (36, 4), (36, 0))
    base.until(815)
    stop(2, 70)
    with nav.goal(1020, "dock"):
        base.drive(0.7, (36, 4), (6, 4), (1, 1))
    base.finish(shift)


def _arm(shift: Shift) -> list[tuple[float, float]]:
    """Gives the spans in which the arm moved."""
    servers = {name: Action(shift, f"/{name}") for name in ("pick", "place")}
    for name, start, end, worked in REACHES:
        servers[name].goal(start, end, SUCCEEDED if worked else ABORTED)
        if worked:
            shift.log(end, INFO, "manipulation_server", f"{name.capitalize()} succeeded")
    shift.log(204.9, ERROR, "manipulation_server", "Pick failed: object slipped out of the gripper")
    shift.log(809.8, ERROR, "arm_controller", "Aborted due to path tolerance violation: elbow_joint torque limit")
    shift.log(809.9, ERROR, "manipulation_server", "Place failed: elbow torque limit exceeded")
    reach = shift.curve(*(p for _, a, b, _ in REACHES for p in ((a, 0), (a + 8, 1), (b - 8, 1), (b, 0))))
    strain = shift.curve((802, 0), (806, 1), (809, 1), (810, 0))
    joints = {  # position and effort
        "torso_lift_joint": (0.1 + 0.22 * reach, 110 + 20 * reach),
        "shoulder_pan_joint": (0.9 * reach, 3 * reach),
        "shoulder_lift_joint": (-1.2 + 0.9 * reach, 8 + 14 * reach),
        "elbow_joint": (2.3 - 1.7 * reach, 4 + 8 * reach + 29 * strain),
        "wrist_joint": (0.5 * reach, 0.5 + 1.5 * reach),
        "gripper_finger_joint": (0.04 * reach, 2 * reach),
    }
    rates = [np.gradient(position, TICK) for position, _ in joints.values()]
    for name, (position, effort) in joints.items():
        shift.signals |= {f"{name}_position": position, f"{name}_effort": effort}
    for i, t in shift.every(0.5):
        shift.publish(
            "/joint_states",
            "sensor_msgs/JointState",
            t,
            header=shift.header(t),
            name=list(joints),
            position=[round(position[i], 4) for position, _ in joints.values()],
            velocity=[round(rate[i], 4) for rate in rates],
            effort=[shift.noisy(effort[i], 0.08) for _, effort in joints.values()],
        )
    return [(start, end) for _, start, end, _ in REACHES]


def _drawer(shift: Shift) -> None:
    opened = shift.during((145, 245), (375, 405), (615, 685), (785, 960))
    items = shift.during((170, 380), (680, 940)) + shift.during((240, 620))
    cold = shift.curve(
        (0, 4), (145, 4), (245, 6.4), (375, 4.6), (405, 5.3), (615, 4.2), (685, 6), (785, 5), (960, 10.2), (1320, 4.4)
    )
    shift.signals |= {"drawer": opened, "items": items, "drawer_temp": cold}
    drivers.temperature(shift, "/drawer/temperature", "base_link", cold, 2)
    shift.log(shift.first(cold > 8), WARN, "drawer_node", "Cold chain warning: drawer above 8 C")
    for i, t in shift.every(1):
        state = {"open": bool(opened[i]), "item_count": int(items[i])}
        shift.publish("/drawer/state", "ward_msgs/Drawer", t, header=shift.header(t), **state)


def _detections(shift: Shift) -> None:
    stop = shift.marks["stop1"]
    seen: dict[str, list[tuple[float, float]]] = {
        "bottle": [(135, 240), (380, 410)],
        "person": [(stop - 4, stop + 20), (812, 838), (925, 965)],
        "bed": [(365, 435), (600, 715)],
        "wheelchair": [(shift.marks["blocked"] - 3, 570)],
        "cup": [(645, 680)],
    }
    for name, spans in seen.items():
        shift.signals[f"sees_{name}"] = shift.during(*spans)
    for i, t in shift.every(1, DETECTOR_SILENT):
        header = shift.header(t, "head_camera")
        detections = [
            {
                "header": header,
                "results": [{"hypothesis": {"class_id": name, "score": shift.noisy(0.86, 0.02)}}],
                "bbox": {
                    "center": {"position": {"x": shift.noisy(140 + 90 * n, 3), "y": shift.noisy(260, 3)}},
                    "size_x": shift.noisy(110, 2),
                    "size_y": shift.noisy(160, 2),
                },
            }
            for n, name in enumerate(seen)
            if shift.signals[f"sees_{name}"][i]
        ]
        shift.publish("/perception/detections", "vision_msgs/Detection2DArray", t, header=header, detections=detections)


def _health(shift: Shift) -> None:
    wifi = shift.signals["wifi"] = -48 - shift.signals["x"]
    for i, t in shift.every(2):
        arm = (FAULT, "Elbow torque limit exceeded") if 810 <= t < 930 else (OK, "OK")
        link = (WARNING, "Weak signal") if wifi[i] < -80 else (OK, "Connected")
        drivers.diagnose(
            shift,
            t,
            ("arm_driver: Arm", *arm, {}),
            ("wifi_monitor: WiFi", *link, {"Signal strength (dBm)": f"{shift.noisy(wifi[i], 0.3):.0f}"}),
        )
    shift.log(930, INFO, "arm_driver", "Fault cleared by the operator")
