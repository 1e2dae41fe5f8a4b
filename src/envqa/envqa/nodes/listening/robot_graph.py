"""Which topics and log lines in a ROS graph are one robot's."""

from collections.abc import Collection, Iterable

from envqa.io.ros import topics
from envqa.io.ros.position.conventions import is_fixed
from envqa.records.points import is_odometry

ROSOUT = "/rosout"
TF = ("/tf", "/tf_static")  # which a namespace does not move, unless a launch file remaps them
_OWN_NODES = ("recorder", "qa", "sim")


class RobotGraph:
    """A namespace, without those below it that have a recorder or a simulator of their own."""

    def __init__(self, namespace: str, named: Collection[str]) -> None:
        """`named` are full names that count wherever they are."""
        self._prefix = f"{namespace.rstrip('/')}/"
        self._named = {*named, ROSOUT}
        self._others: tuple[str, ...] = ()  # kept when they go, since their publishers may outlast them
        self._has_own_tf = self._prefix == "/"
        self._is_alone = True  # no robot drives outside the namespace

    def survey(self, graph: Iterable[tuple[str, list[str]]]) -> None:
        for name, types in graph:
            self._has_own_tf |= name == f"{self._prefix}tf"
            self._is_alone &= topics.ODOMETRY.type not in types or name in self._named or self._covers(name)
            prefix, _, last = name.rpartition("/")
            marks_a_robot = last == topics.EPISODES.name and topics.EPISODES.type in types
            if marks_a_robot and name not in self._named and f"{prefix}/" != self._prefix and self._covers(name):
                self._others += (f"{prefix}/",)

    def has_topic(self, name: str) -> bool:
        return name in self._named or self._covers(name) or (name in TF and not self._has_own_tf)

    def has_frame(self, topic: str, frame: str) -> bool:
        """Of a transform. On the global topics, each robot's frames have its name before them."""
        if topic in self._named or self._covers(topic):
            return True
        prefix = frame.strip("/").rpartition("/")[0]
        is_own = f"/{prefix}/".startswith(self._prefix) or self._prefix.endswith(f"/{prefix}/")
        return not self._has_own_tf and (
            is_own if prefix else self._is_alone or (is_fixed(frame) and not is_odometry(frame))
        )

    def has_logger(self, topic: str, logger: str) -> bool:
        """All robots log to one topic, under names such as robot1.planner. The project's own lines are left out."""
        name = f"/{logger.replace('.', '/')}"
        if logger == "envqa" or name in (self._prefix + node for node in _OWN_NODES):
            return False
        return topic != ROSOUT or self._covers(name)

    def _covers(self, name: str) -> bool:
        return name.startswith(self._prefix) and not name.startswith(self._others)
