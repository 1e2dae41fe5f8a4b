import pytest

from envqa.io.ros.robot.robot_map import read_robot_map
from tests.conftest import ROOT
from tests.envqa.english.worlds import local_zone


@pytest.fixture(autouse=True)
def _utc():
    with local_zone("UTC"):
        yield


@pytest.fixture(scope="session")
def robot():
    return read_robot_map(ROOT / "config" / "robot.example.yaml")
