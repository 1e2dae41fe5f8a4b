"""The size of a memory after a robot has driven without a stop, with every value noisy.

    python -m measurements.shifts.day_size [HOURS]

Odometry, eight joints and TF come at 50 Hz, and ten diagnostics with four values each at 1 Hz.
"""

import math
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace as Fields
from typing import Any

from envqa.io.ros.recording import Recording
from envqa.records.stamps import SECOND
from envqa.store import Store

START, RATE, SPEED, RADIUS = 1_772_409_600 * SECOND, 50, 0.5, 10.0
JOINTS = ["left_wheel", "right_wheel", *(f"arm_{number}" for number in range(6))]


def messages(seconds: float) -> Iterator[tuple[str, str, Any, int]]:
    noise = random.Random(0).gauss

    def vector(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Fields:
        return Fields(x=x, y=y, z=z)

    for tick in range(round(seconds * RATE)):
        stamp, angle = START + tick * SECOND // RATE, tick / RATE * SPEED / RADIUS
        header = Fields(stamp=Fields(sec=stamp // SECOND, nanosec=stamp % SECOND), frame_id="odom")
        point = vector(RADIUS * math.sin(angle), RADIUS * (1 - math.cos(angle)))
        turn = Fields(x=0.0, y=0.0, z=math.sin(angle / 2), w=math.cos(angle / 2))
        twist = Fields(twist=Fields(linear=vector(noise(SPEED, 0.01)), angular=vector(z=noise(SPEED / RADIUS, 0.01))))
        pose = Fields(pose=Fields(position=point, orientation=turn))
        odometry = Fields(header=header, child_frame_id="base_link", pose=pose, twist=twist)
        yield "/odom", "nav_msgs/msg/Odometry", odometry, stamp
        edge = Fields(header=header, child_frame_id="base_link", transform=Fields(translation=point, rotation=turn))
        yield "/tf", "tf2_msgs/msg/TFMessage", Fields(transforms=[edge]), stamp
        position, velocity, effort = ([noise(math.sin(angle * 9 + n), 0.01) for n in range(8)] for _ in range(3))
        joints = Fields(header=header, name=JOINTS, position=position, velocity=velocity, effort=effort)
        yield "/joint_states", "sensor_msgs/msg/JointState", joints, stamp
        if tick % RATE == 0:
            values = [[Fields(key=f"value {n}", value=f"{noise(40, 1):.3f}") for n in range(4)] for _ in range(10)]
            parts = [Fields(name=f"part {n}", level=0, message="OK", values=each) for n, each in enumerate(values)]
            yield "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", Fields(header=header, status=parts), stamp


def main(hours: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, recording, batch = Path(folder) / "day.db", Recording("day"), []
        with Store(path) as memory:
            for message in messages(hours * 3600):
                batch += recording.convert(*message)
                if len(batch) > 1000:
                    memory.write(batch)
                    batch = []
            memory.write([*batch, *recording.finish()])
            count = len(memory.signals())
        megabytes = path.stat().st_size / 1e6
    print(f"{count} signals for {hours:g} h: {megabytes:.1f} MB, which is {megabytes * 24 / hours:.0f} MB a day")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 24)
