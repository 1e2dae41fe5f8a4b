"""Messages about where a robot is, and queries about them."""

import math

import pytest

import envqa
from envqa.io.ros.robot import definitions as types
from tests.conftest import ROOT
from tests.envqa.io.ros.robot.traffic import Traffic

PLACES = ROOT / "config" / "robot.example.yaml"  # the charger within 1 m of (0, 0), the kitchen 1.5 m of (4, 0)
DISTANCE = {"type": "select", "source": {"type": "poses"}, "measure": {"type": "distance"}}
WHERE = {"type": "state", "aspect": "place"}


def ticks(seconds, rate=10, start=0):
    return [start + tick / rate for tick in range(round(seconds * rate) + 1)]


def turned(yaw):
    return {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}


class Drive(Traffic):
    def tf(self, at, *edges, topic="/tf"):
        """Each edge is a parent, a child, x and perhaps y and yaw."""

        def stamped(parent, child, x, y=0.0, yaw=0.0):
            transform = {"translation": {"x": x, "y": y}, "rotation": turned(yaw)}
            return {"header": self._header(at, parent, None), "child_frame_id": child, "transform": transform}

        return self.add(at, topic, types.TRANSFORMS[0], transforms=[stamped(*edge) for edge in edges])

    def pose(self, at, topic, x, y=0.0, frame="map"):
        return self.add(
            at, topic, types.GOAL, header=self._header(at, frame, None), pose={"position": {"x": x, "y": y}}
        )

    def fix(self, at, north, east=0.0, status=0):
        """Metres from 48° N, 11° E."""
        where = {"latitude": 48 + north / 111_190, "longitude": 11 + east / 74_625}
        return self.add(at, "/fix", types.FIX, header=self._header(at, "gps", None), status={"status": status}, **where)

    def memory(self, folder, robot=None):
        memory = envqa.Memory()
        memory.import_files(self.in_order().bag(folder / "bag"), robot=robot)
        return memory


def travelled(memory, metres, by, within=0.01):
    answer = memory.query(DISTANCE)
    assert float(answer.answer) == pytest.approx(metres, rel=within, abs=0.01), answer.sentence
    assert answer.sentence.endswith(f", by {by}."), answer.sentence
