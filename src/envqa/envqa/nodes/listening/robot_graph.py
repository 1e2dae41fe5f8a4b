"""Which topics and log lines in a ROS graph are one robot's."""

from collections.abc import Collection, Iterable

from envqa.io.ros import topics

ROSOUT = "/rosout"
_OWN_NODES = ("recorder", "qa", "sim")


class RobotGraph:
    """A namespace, without those below it that have a recorder or a simulator of their own."""

    def __init__(self, namespace: str, named: Collection[str]) -> None:
        """`named` are full names that count wherever they are."""
        self._prefix = f"{namespace.rstrip('/')}/"
        self._named = {*named, ROSOUT}
        self._others: tuple[str, ...] = ()  # kept when they go, since their publishers may outlast them

    def survey(self, graph: Iterable[tuple[str, list[str]]]) -> None:
        for name, types in graph:
            prefix, _, last = name.rpartition("/")
            marks_a_robot = last == topics.EPISODES.name and topics.EPISODES.type in types
            if marks_a_robot and name not in self._named and f"{prefix}/" != self._prefix and self._covers(name):
                self._others += (f"{prefix}/",)

    def has_topic(self, name: str) -> bool:
        return name in self._named or self._covers(name)

    def has_logger(self, topic: str, logger: str) -> bool:
        """All robots log to one topic, under names such as robot1.planner. The project's own lines are left out."""
        name = f"/{logger.replace('.', '/')}"
        if logger == "envqa" or name in (self._prefix + node for node in _OWN_NODES):
            return False
        return topic != ROSOUT or self._covers(name)

    def _covers(self, name: str) -> bool:
        return name.startswith(self._prefix) and not name.startswith(self._others)
