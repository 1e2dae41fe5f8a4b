"""envqa's figures for each bag in a folder, beside those that its raw messages give.

    python -m measurements.accuracy.raw_figures FOLDER [FOLDER ...]

The raw side uses only rosbags and numpy. It measures every source, and the one that envqa names is compared.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

import envqa

TOLERANCE = 0.02
FIXED = ("odom", "world", "map")
READ = ("Odometry", "PoseStamped", "PoseWithCovarianceStamped", "TFMessage", "tfMessage")
VALUES: dict[str, Callable[[Any], dict[str, float]]] = {
    "Odometry": lambda m: {"speed": norm(m.twist.twist.linear), "turn_rate": m.twist.twist.angular.z},
    "TwistStamped": lambda m: {"speed": norm(m.twist.linear), "turn_rate": m.twist.angular.z},
    "Twist": lambda m: {"speed": norm(m.linear), "turn_rate": m.angular.z},
    "BatteryState": lambda m: {"voltage": m.voltage, "current": m.current},
    "Imu": lambda m: {"acceleration": norm(m.linear_acceleration), "angular_velocity/z": m.angular_velocity.z},
    "JointState": lambda m: {
        f"{name.lower()}/{field}": value
        for field in ("position", "velocity", "effort")
        for name, value in zip(m.name, getattr(m, field), strict=False)
    },
    "NavSatFix": lambda m: {"latitude": m.latitude, "altitude": m.altitude} if m.status.status >= 0 else {},
    "Temperature": lambda m: {"": m.temperature},
}
DISTANCE = {"type": "select", "source": {"type": "poses"}, "measure": {"type": "distance"}}


def norm(vector: Any) -> float:
    return float(np.linalg.norm([vector.x, vector.y, vector.z]))


def messages(bag: Path, kinds: tuple[str, ...]) -> Iterator[tuple[str, float, Any]]:
    """From the storage files themselves, since some bags' metadata is missing or wrong."""
    for file in sorted(file for file in bag.iterdir() if file.suffix in (".bag", ".db3", ".mcap")):
        with AnyReader([file], default_typestore=get_typestore(Stores.ROS2_JAZZY)) as reader:
            wanted = [each for each in reader.connections if each.msgtype.rpartition("/")[2] in kinds]
            for connection, received, data in reader.messages(wanted) if wanted else ():
                yield connection.topic, received / 1e9, reader.deserialize(data, connection.msgtype)


def raw_distances(bag: Path) -> dict[tuple[str, str], float]:
    """By topic and, for TF, by frame."""
    rows = defaultdict[tuple[str, str], list[tuple[float, ...]]](list)
    for topic, seconds, message in messages(bag, READ):
        for each in getattr(message, "transforms", ()):
            if each.header.frame_id.endswith(FIXED) and not each.child_frame_id.endswith(FIXED):
                rows[topic, each.child_frame_id].append(
                    (seconds, each.transform.translation.x, each.transform.translation.y, 0)
                )
        if hasattr(message, "pose"):
            point = getattr(message.pose, "pose", message.pose).position
            speed = (
                np.hypot(message.twist.twist.linear.x, message.twist.twist.linear.y) if hasattr(message, "twist") else 0
            )
            rows[topic, ""].append((seconds, point.x, point.y, speed))
    found = {}
    for source, table in rows.items():
        seconds, x, y, speed = np.array(table).T
        by_speed = np.sum(np.diff(seconds) * (speed[1:] + speed[:-1]) / 2)
        found[source] = float(np.hypot(np.diff(x), np.diff(y)).sum() or by_speed)
    return found


def distances(bag: Path, memory: envqa.Memory) -> Iterator[tuple[str, float, float]]:
    """What was measured, its raw figure, and envqa's."""
    raw = raw_distances(bag)
    robots = list(memory.describe().robots)
    for robot in robots if len(robots) > 1 else [""]:
        answer = memory.query(DISTANCE | ({"scope": {"robots": [robot]}} if robot else {}))
        topic = answer.sentence.partition(", by ")[2].split(" ")[0].rstrip(".,")
        named = [metres for (each, frame), metres in raw.items() if each == topic and (not frame or robot in frame)]
        if named or any(raw.values()):
            figure = float(answer.answer or "nan")
            yield f"distance {robot} by {topic}".replace("  ", " "), named[0] if named else max(raw.values()), figure


def raw_values(bag: Path) -> dict[str, list[float]]:
    """By the name that envqa's manual gives the signal."""
    values = defaultdict[str, list[float]](list)
    for topic, _, message in messages(bag, tuple(VALUES)):
        for field, value in VALUES[message.__msgtype__.rpartition("/")[2]](message).items():
            values[f"/{topic.strip('/')}/{field}".rstrip("/")].append(float(value))
    return {name: finite for name, each in values.items() if np.any(finite := [v for v in each if np.isfinite(v)])}


def extremes(bag: Path, memory: envqa.Memory) -> Iterator[tuple[str, float, float]]:
    raw = raw_values(bag)
    for name, values in raw.items():
        for of, figure in (("min", min(values)), ("max", max(values))):
            source, measure = {"type": "signals", "names": [name]}, {"type": "stat", "of": of}
            answer = memory.query({"type": "select", "source": source, "measure": measure})
            yield f"{of} of {name}", figure, float(answer.answer or "nan")
    answer = memory.ask("What was your top speed?", answerer="log")
    for name in (
        name for name in raw if name.endswith("/speed") and f"{name.removesuffix('/speed')}" in answer.sentence
    ):
        yield f"top speed by {name}", max(raw[name]), float(answer.answer or "nan")


FIGURES = (distances, extremes)


def main(folders: list[str]) -> int:
    misses = 0
    print("| Bag | Figure | Raw | envqa | Difference |\n|---|---|---|---|---|")
    for bag in (bag for folder in folders for bag in sorted(Path(folder).iterdir()) if bag.is_dir()):
        try:
            if not any(True for _ in messages(bag, (*READ, *VALUES))):
                continue
        except Exception as error:  # rosbags has many, for what it cannot open
            print(f"{bag.name}: rosbags cannot read it ({error!s:.60})", file=sys.stderr)
            continue
        with envqa.Memory() as memory:
            memory.import_files(bag)
            for name, raw, figure in (row for figures in FIGURES for row in figures(bag, memory)):
                difference = (figure - raw) / max(abs(raw), 1e-6)
                misses += not abs(difference) <= TOLERANCE
                print(f"| `{bag.name}` | {name} | {raw:.4g} | {figure:.4g} | {difference:+.1%} |", flush=True)
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
