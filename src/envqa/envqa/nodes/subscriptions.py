"""The recorder's subscriptions, which follow the ROS graph."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription

from envqa.ingest import jpeg, topics
from envqa.ingest.cameras import IMAGE_TYPES
from envqa.ingest.depth import is_depth_topic
from envqa.ingest.limits import MAX_FIELDS_BYTES, MAX_MESSAGE_BYTES, oversize
from envqa.ingest.robot.definitions import LOG
from envqa.ingest.robot.robot_map import RobotMap
from envqa.ingest.stream import RecordStream
from envqa.ingest.topics import Topic
from envqa.nodes import qos
from envqa.nodes.base import EnvqaNode
from envqa.nodes.scope import ROSOUT, Scope
from envqa.nodes.silences import Silences

Hear = Callable[[str, str, Any, dict[str, Any]], None]  # the topic, its type, the message, and rclpy's account of it
Skip = Callable[[str, str], None]  # the topic, and why a message on it cannot be read

SURVEY_SECONDS = 0.2
_DEPTHS = {topics.IMAGE.type: 10, topics.COMPRESSED_IMAGE.type: 30}
_OTHER_DEPTH = 1000
_SENSORS = (*IMAGE_TYPES, topics.ODOMETRY.type)


class _Quality(NamedTuple):
    reliable: bool
    latched: bool


@dataclass
class _Input:
    topic: Topic  # under its full name
    subscriptions: dict[_Quality, Subscription] = field(default_factory=dict)
    refusal: str = ""


class Subscriptions:
    """The project's own topics are awaited from the start. All others are found by type."""

    def __init__(
        self, node: EnvqaNode, stream: RecordStream, hear: Hear, skip: Skip, robot: RobotMap | None = None
    ) -> None:
        self._node, self._stream, self._hear, self._skip = node, stream, hear, skip
        patience = node.setting("silence_warning", 10.0, "Seconds before a silent topic is warned of", (0.1, 1e6))
        self._silences = Silences(patience)
        self._expected_by = time.monotonic() + patience
        self._own = {node.resolve_topic_name(topic.name): topic for topic in topics.RECORDED}
        self._mapped = robot.topics if robot else ()
        self._scope = Scope(node.get_namespace(), [*self._own, *(name for name in self._mapped if name[0] == "/")])
        self._inputs = {name: _Input(topic._replace(name=name)) for name, topic in self._own.items()}
        self._ever_published: set[str] = set()
        self._decodable: dict[str, bool] = {}  # of each compressed topic's latest image
        self.warnings: list[str] = []  # what is wrong now, each with its cure
        for name, topic in self._own.items():
            self._match(name, topic.type, [])
        node.every(SURVEY_SECONDS, self._survey)

    @property
    def types(self) -> dict[str, str]:
        """Of the topics that are read or awaited, by their full names."""
        return {name: source.topic.type for name, source in self._inputs.items()}

    def take_delivered(self) -> None:
        """The executor takes one message a topic a round: slow for a long queue, which a flush would overtake."""
        for source in self._inputs.values():
            self._drain(source)

    def _survey(self) -> None:
        graph = self._node.get_topic_names_and_types()
        self._scope.survey(graph)
        warnings = [warning for name, types in graph for warning in self._follow(name, types) if warning]
        warnings += self._absences()
        for warning in warnings:
            if warning not in self.warnings:
                self._node.get_logger().warning(warning)
        self.warnings = warnings

    def _follow(self, name: str, types: list[str]) -> Iterator[str]:
        """Subscribes as the topic's publishers require, and yields its warnings."""
        own = self._own.get(name)
        if not own and not any(self._wants(name, kind) for kind in types):
            if name in self._inputs:
                self._unsubscribe(self._inputs.pop(name))
            return
        publishers = self._node.get_publishers_info_by_topic(name)
        offered = sorted({publisher.topic_type for publisher in publishers})
        readable = [kind for kind in offered if self._stream.reads(name, kind)]
        if not (readable or own):
            return
        kind = own.type if own and (own.type in readable or not readable) else readable[0]
        offers = [_quality(publisher.qos_profile) for publisher in publishers if publisher.topic_type == kind]
        yield self._match(name, kind, offers)
        for other in (other for other in offered if other != kind):
            yield (
                f"{name} is published as {other}, but read as {kind}. Remap one of the two, "
                "or map the topic to a step in the robot's file."
            )
        if offers:
            self._ever_published.add(name)
            if kind in _SENSORS and not self._is_published(topics.TRUTH.name):  # a simulator is silent at rest
                yield self._silences.warning(name, kind, best_effort=not all(offer.reliable for offer in offers))

    def _wants(self, name: str, kind: str) -> bool:
        if not (self._scope.has_topic(name) and self._stream.reads(name, kind)):
            return False
        twin = f"{name}/compressed"
        has_twin = self._decodable.get(twin) and self._silences.is_flowing(twin)
        if kind in IMAGE_TYPES and (is_depth_topic(name) or has_twin):
            return False
        return bool(self._node.resolve_topic_name(name) == name)  # or it was remapped away

    def _match(self, name: str, kind: str, offers: list[_Quality]) -> str:
        """DDS connects nothing to a publisher that offers less than a subscription asks. Returns any refusal."""
        source, own = self._inputs.get(name), self._own.get(name)
        if source is None or source.topic.type != kind:
            if source:
                self._unsubscribe(source)
            topic = own if own and own.type == kind else Topic(name, kind, _DEPTHS.get(kind, _OTHER_DEPTH))
            source = self._inputs[name] = _Input(topic._replace(name=name))
        if own and own.type == kind:
            offers = [*offers, _Quality(reliable=True, latched=own.latched)]
        if source.topic.latched:  # a history must not be lost to a weaker publisher, and these may be heard twice
            wanted = {_Quality(offer.reliable, all(offer)) for offer in offers}
        else:
            offers = [*offers, *source.subscriptions]
            wanted = {_Quality(all(offer.reliable for offer in offers), all(offer.latched for offer in offers))}
            if wanted != set(source.subscriptions):
                self._drain(source)
                self._unsubscribe(source)
        for quality in wanted - set(source.subscriptions):
            source.refusal = source.refusal or self._subscribe(source, quality)
        return source.refusal

    def _subscribe(self, source: _Input, quality: _Quality) -> str:
        topic = source.topic
        profile = QoSProfile(
            depth=topic.depth,
            reliability=ReliabilityPolicy.RELIABLE if quality.reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if quality.latched else DurabilityPolicy.VOLATILE,
        )
        # Without this, rclpy warns of each publisher that only another of the subscriptions can hear.
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        try:
            kind = qos.message_class(topic)
            source.subscriptions[quality] = self._node.create_subscription(
                kind, topic.name, partial(self._receive, topic, kind), profile, event_callbacks=quiet, raw=True
            )
        except Exception as error:  # a missing package, type or type support library, each in its own way
            return (
                f"{topic.name} is not recorded: its type {topic.type} cannot be loaded ({error}). "
                f"Install the package {topic.type.partition('/')[0]}, or source the workspace that has it."
            )
        return ""

    def _unsubscribe(self, source: _Input) -> None:
        while source.subscriptions:
            self._node.destroy_subscription(source.subscriptions.popitem()[1])

    def _drain(self, source: _Input) -> None:
        for subscription in source.subscriptions.values():
            with subscription.handle:
                for _ in range(source.topic.depth):
                    if (taken := subscription.handle.take_message(subscription.msg_type, True)) is None:
                        break
                    subscription.callback(*taken)

    def _receive(self, topic: Topic, kind: Any, data: bytes, info: dict[str, Any]) -> None:
        """As bytes, since DDS would drop a malformed message without a word."""
        if topic.type in _SENSORS:
            self._silences.hear(topic.name)
        if len(data) > (limit := MAX_MESSAGE_BYTES if topic.type in IMAGE_TYPES else MAX_FIELDS_BYTES):
            self._skip(topic.name, oversize("a message", len(data), limit))
            return
        try:
            message = deserialize_message(data, kind)
        except Exception:  # rclpy's own errors, and those of decoding text
            self._skip(topic.name, f"a message is not a valid {topic.type}")
            return
        if topic.type == topics.COMPRESSED_IMAGE.type:
            self._decodable[topic.name] = jpeg.has_known_codec(message.data)
        if topic.type != LOG or self._scope.has_logger(topic.name, message.name):
            self._hear(topic.name, topic.type, message, info)

    def _absences(self) -> Iterator[str]:
        if time.monotonic() < self._expected_by:
            return
        if not self._ever_published - {ROSOUT}:
            yield (
                f"No camera, odometry, action or step is published in {self._node.get_namespace()}. "
                "Check the namespace and ROS_DOMAIN_ID against `ros2 topic list`."
            )
        for name in self._mapped:
            if not any(found.endswith(f"/{name.lstrip('/')}") for found in self._ever_published):
                yield f"Nothing has published {name}, which the robot's file names. Check it with `ros2 topic list`."
        if self._node.get_clock().ros_time_is_active and not self._node.get_clock().now().nanoseconds:
            yield "use_sim_time is on, but /clock is silent. Turn it off, or play the bag with --clock."

    def _is_published(self, name: str) -> bool:
        return bool(self._node.count_publishers(self._node.resolve_topic_name(name)))


def _quality(profile: QoSProfile) -> _Quality:
    reliable = profile.reliability != ReliabilityPolicy.BEST_EFFORT
    return _Quality(reliable, profile.durability == DurabilityPolicy.TRANSIENT_LOCAL)
