"""Listening for a while as the recorder would, to tell what it hears. Nothing is stored, published or logged."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from envqa_interfaces.msg import Step
from rclpy.executors import SingleThreadedExecutor
from rclpy.type_support import check_for_type_support

from envqa.io.ros import topics
from envqa.io.ros.fleet import Fleet
from envqa.io.ros.live_recording import LiveRecording
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.nodes import peers
from envqa.nodes.base import OK, EnvqaNode, Health
from envqa.nodes.listening.inbox import Delivery
from envqa.nodes.listening.subscriptions import ROUND_SECONDS, SURVEY_SECONDS, Subscriptions
from envqa.nodes.transport import prefer_large_images

_SLOWEST_DISCOVERY_SECONDS = 15
_SILENT = ("--disable-rosout-logs", "--disable-stdout-logs", "--disable-external-lib-logs")


@dataclass
class TopicSurvey:
    types: dict[str, str] = field(default_factory=dict)  # of the published topics that the recorder reads
    counts: Counter[str] = field(default_factory=Counter)  # of their messages
    warnings: list[str] = field(default_factory=list)  # each with its cure
    nodes: dict[str, tuple[bool, str]] = field(default_factory=dict)  # whether each of envqa's is well, and its words


def middleware() -> str:
    check_for_type_support(Step)
    return str(rclpy.get_rmw_implementation_identifier())


def survey(namespace: str, robot: RobotMap | None, seconds: float) -> TopicSurvey:
    """For a process that has no other use for ROS."""
    prefer_large_images()
    placed = ["-r", f"__ns:=/{namespace.strip('/')}", "-p", f"silence_warning:={max(seconds / 2, 0.1):f}"]
    rclpy.init(args=["--ros-args", *placed, *_SILENT])
    node, executor = _Listener(robot), SingleThreadedExecutor()
    executor.add_node(node)
    started = last_found = time.monotonic()
    known = 0
    # Discovery can be slow, and a topic that is found late needs as long a hearing to be judged.
    while time.monotonic() < min(last_found + seconds, started + seconds + _SLOWEST_DISCOVERY_SECONDS):
        executor.spin_once(0.1)
        if node.topic_count > known:
            known, last_found = node.topic_count, time.monotonic()
    found = node.survey()
    node.destroy_node()
    rclpy.shutdown()
    return found


class _Listener(EnvqaNode):
    def __init__(self, robot: RobotMap | None) -> None:
        super().__init__("envqa_doctor")
        self._found = TopicSurvey()
        self._recording = LiveRecording(time.time_ns, robot=robot, fleet=Fleet(self.get_namespace()))
        self._faults: dict[str, str] = {}
        self._recorded: set[str] = set()
        self._inputs = Subscriptions(self, self, robot)
        self.every(ROUND_SECONDS, self._inputs.take_round)
        self.every(SURVEY_SECONDS, self._inputs.survey)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._hear_node, 100)

    @property
    def topic_count(self) -> int:
        return len(self._inputs.types)

    def health(self) -> Health:
        return OK, "", {}

    def report(self, health: Health) -> None:
        """Its peers would announce its death."""

    def resolve_topic_name(self, topic: str, *, only_expand: bool = False) -> str:
        """To await `episodes` marks a namespace as a robot's, and a recorder above it would stop listening there."""
        name = "~/episodes" if topic == topics.EPISODES.name else topic
        return str(super().resolve_topic_name(name, only_expand=only_expand))

    def survey(self) -> TopicSurvey:
        # A running recorder may have remappings, or a robot's file, that this node was not given.
        recorded = {name: kinds[0] for name, kinds in self.get_topic_names_and_types() if name in self._recorded}
        known = recorded | self._inputs.types
        self._found.types |= {name: kind for name, kind in known.items() if self._is_published(name, kind)}
        faults = (f"{name} has messages that cannot be used: {why}" for name, why in self._faults.items())
        self._found.warnings = [*self._inputs.warnings, *faults]
        return self._found

    def _is_published(self, name: str, kind: str) -> bool:
        return any(publisher.topic_type == kind for publisher in self.get_publishers_info_by_topic(name))

    def reads(self, topic: str, message_type: str, size: int = 0) -> bool:
        return self._recording.reads(topic, message_type, size)

    def expect(self, deliveries: list[Delivery]) -> None:
        pass

    def hear(self, delivery: Delivery, message: Any) -> None:
        topic = delivery.topic
        self._found.types[topic.name] = topic.type
        self._recording.convert(topic.name, topic.type, message, time.time_ns())
        self._found.counts[topic.name] += 1

    def skip(self, delivery: Delivery, why: str) -> None:
        self._faults.setdefault(delivery.topic.name, why)

    def pass_over(self, delivery: Delivery) -> None:
        pass

    def _hear_node(self, report: Any) -> None:
        prefix = f"{peers.PREFIX}{self.get_namespace().rstrip('/')}/"
        for status in (status for status in report.status if status.name.startswith(prefix)):
            self._found.nodes[status.name.removeprefix(prefix)] = status.level == OK, status.message
            if status.name == f"{prefix}recorder":
                self._recorded.update(pair.key for pair in status.values)
