import pytest

from envqa_sim.embedded.simulator import EmbeddedSimulator


class Robot:
    """Drives the simulator through its public interface."""

    def __init__(self, simulator, scene):
        self.simulator = simulator
        self.metadata = simulator.reset(scene)

    def __getitem__(self, object_id):
        return next(thing for thing in self.metadata["objects"] if thing["objectId"] == object_id)

    def all(self, kind):
        return [thing["objectId"] for thing in self.metadata["objects"] if thing["objectType"] == kind]

    def one(self, kind):
        return self.all(kind)[0]

    def attempt(self, action, object_id=None, **arguments):
        """The error message, which is empty on success."""
        self.metadata = self.simulator.step(action, **arguments, **({"objectId": object_id} if object_id else {}))
        assert self.metadata["lastActionSuccess"] == (not self.metadata["errorMessage"])
        return self.metadata["errorMessage"]

    def do(self, action, object_id=None, **arguments):
        assert self.attempt(action, object_id, **arguments) == ""
        return self.metadata["actionReturn"]

    def force(self, action, object_id=None, **arguments):
        return self.do(action, object_id, forceAction=True, **arguments)

    def go_to(self, object_id):
        """To a pose about an arm's length away."""
        poses = self.do("GetInteractablePoses", object_id, standings=[True])
        centre = self[object_id]["axisAlignedBoundingBox"]["center"]
        self.do(
            "TeleportFull", **min(poses, key=lambda p: abs(abs(p["x"] - centre["x"]) + abs(p["z"] - centre["z"]) - 0.9))
        )

    def create(self, kind, into=None):
        object_id = self.do("CreateObject", objectType=kind)
        if into:
            self.force("PutObject", into)
        return object_id


@pytest.fixture
def robot_in():
    """Makes a robot in the named room."""
    simulators = []

    def make(scene, scenes=None):
        simulators.append(EmbeddedSimulator(scenes))
        return Robot(simulators[-1], scene)

    yield make
    for simulator in simulators:
        simulator.close()


@pytest.fixture
def robot(robot_in):
    return robot_in("kitchen-0")
