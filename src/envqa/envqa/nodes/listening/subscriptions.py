"""The recorder's subscriptions, which follow the ROS graph."""

import heapq
import sys
import time
from collections.abc import Iterator, Mapping
from typing import Any, Protocol

from envqa.io.ros import topics
from envqa.io.ros.robot.definitions import DIAGNOSTICS, GRID, LOG, TRANSFORMS
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.io.ros.topics import IMAGE_TYPES, Topic
from envqa.io.video import jpeg
from envqa.io.video.cameras import camera_name
from envqa.io.video.depth import is_depth_topic
from envqa.nodes.base import EnvqaNode
from envqa.nodes.listening.inbox import Delivery, Inbox, Quality, gid_of
from envqa.nodes.listening.robot_graph import ROSOUT, TF, RobotGraph
from envqa.nodes.listening.silences import SilenceWatch
from envqa.records import InputError

ROUND_SECONDS = 0.02
SURVEY_SECONDS = 0.2
_MOST_A_ROUND = 500  # so that commits and diagnostics go on while a publisher's history is heard
_DEPTHS = {topics.IMAGE.type: 10, topics.COMPRESSED_IMAGE.type: 30, GRID: 2} | dict.fromkeys(topics.VIDEO_TYPES, 100)
_OTHER_DEPTH = 1000
_SENSORS = (*IMAGE_TYPES, topics.ODOMETRY.type)


class Listener(Protocol):
    def reads(self, topic: str, message_type: str, size: int = 0) -> bool: ...

    def expect(self, deliveries: list[Delivery]) -> None:
        """These are about to be heard."""

    def hear(self, delivery: Delivery, message: Any) -> None:
        """If it raises, the delivery goes to `skip`."""

    def skip(self, delivery: Delivery, why: str) -> None: ...

    def pass_over(self, delivery: Delivery) -> None:
        """A log line or a transform that is not this robot's."""


class Subscriptions:
    """The project's own topics are awaited from the start. All others are found by type."""

    def __init__(self, node: EnvqaNode, listener: Listener, robot: RobotMap | None = None) -> None:
        """Call `take_round` about every `ROUND_SECONDS`, and `survey` every `SURVEY_SECONDS`."""
        self._node, self._listener = node, listener
        max_wait = node.setting("silence_warning", 10.0, "Seconds before a silent topic is warned of", (0.1, 1e6))
        self._silences = SilenceWatch(max_wait)
        self._expected_by = time.monotonic() + max_wait
        self._own = {node.resolve_topic_name(topic.name): topic for topic in topics.RECORDED}
        self._mapped = robot.topics if robot else ()
        self._scope = RobotGraph(node.get_namespace(), [*self._own, *(name for name in self._mapped if name[0] == "/")])
        self._inboxes: dict[str, Inbox] = {}
        self._ever_published: set[str] = set()
        self._sizes: dict[str, int] = {}  # of each topic's first message
        self._decodable: dict[str, bool] = {}  # of each compressed topic's latest image
        self.warnings: list[str] = []  # what is wrong now, each with its cure
        for name, topic in self._own.items():
            self._match(name, topic.type, [])

    @property
    def types(self) -> dict[str, str]:
        """Of the topics that are read or awaited, by their full names."""
        return {name: inbox.topic.type for name, inbox in self._inboxes.items()}

    @property
    def inboxes(self) -> Mapping[str, Inbox]:
        return self._inboxes

    @property
    def counts(self) -> dict[str, int]:
        """The messages taken so far from each of the project's own topics that has a publisher now."""
        return {name: self._inboxes[name].count for name in self._own if self._inboxes[name].offers}

    def is_published(self, topic: Topic) -> bool:
        return bool(self._node.count_publishers(self._node.resolve_topic_name(topic.name)))

    def take_delivered(self, most: int | None = None) -> None:
        """Hears what waits on all topics, in the order of arrival, or else of publishing. `most` is for each topic."""
        queues = [inbox.take(most) for inbox in self._inboxes.values()]
        self._receive(list(heapq.merge(*queues, key=lambda delivery: delivery.arrival or delivery.published)))

    def take_round(self) -> None:
        self.take_delivered(_MOST_A_ROUND)

    def survey(self) -> None:
        graph = self._node.get_topic_names_and_types()
        self._scope.survey(graph)
        for inbox in self._inboxes.values():
            inbox.offers = {}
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
            if name in self._inboxes:
                self._inboxes.pop(name).unsubscribe()
            return
        publishers = self._node.get_publishers_info_by_topic(name)
        offered = sorted({publisher.topic_type for publisher in publishers})
        size = sys.maxsize if own else 0  # a wrong type on one of these is a mistake, and not a small signal
        readable = [kind for kind in offered if self._listener.reads(name, kind, size)]
        if not (readable or own):
            return
        kind = own.type if own and (own.type in readable or not readable) else readable[0]
        publishers = [publisher for publisher in publishers if publisher.topic_type == kind]
        offers = [Quality.of(publisher.qos_profile) for publisher in publishers]
        yield self._match(name, kind, offers)
        gids = (gid_of(publisher.endpoint_gid) or b"" for publisher in publishers)
        self._inboxes[name].offers = dict(zip(gids, offers, strict=True))
        for other in (other for other in offered if other != kind):
            yield (
                f"{name} is published as {other}, but read as {kind}. Remap one of the two, "
                "or map the topic to a step in the robot's file."
            )
        if offers:
            self._ever_published.add(name)
            if kind in _SENSORS and not self.is_published(topics.TRUTH):  # a simulator is silent at rest
                yield self._silences.warning(name, kind, best_effort=not all(offer.reliable for offer in offers))

    def _wants(self, name: str, kind: str) -> bool:
        if not (self._scope.has_topic(name) and self._listener.reads(name, kind, self._sizes.get(name, 0))):
            return False
        raw = f"/{camera_name(name)}"
        twin = f"{raw}/compressed"
        has_twin = twin != name and self._decodable.get(twin) and self._silences.is_flowing(twin)
        if kind in topics.VIDEO_TYPES and raw != name:  # listening would make the camera encode it
            has_twin = has_twin or self._silences.is_flowing(raw)
        if kind in IMAGE_TYPES and (is_depth_topic(name) or has_twin):
            return False
        return bool(self._node.resolve_topic_name(name) == name)  # or it was remapped away

    def _match(self, name: str, kind: str, offers: list[Quality]) -> str:
        """DDS connects nothing to a publisher that offers less than a subscription asks. Returns any refusal."""
        inbox, own = self._inboxes.get(name), self._own.get(name)
        if inbox is None or inbox.topic.type != kind:
            if inbox:
                self._receive(inbox.take())
                inbox.unsubscribe()
            topic = own if own and own.type == kind else Topic(name, kind, _DEPTHS.get(kind, _OTHER_DEPTH))
            inbox = self._inboxes[name] = Inbox(self._node, topic._replace(name=name))
        if own and own.type == kind:
            offers = [*offers, Quality(reliable=True, latched=own.latched)]
        if inbox.topic.latched:  # a history must not be lost to a weaker publisher, and these may be heard twice
            wanted = {Quality(offer.reliable, all(offer)) for offer in offers}
        else:
            offers = [*offers, *inbox.qualities]
            wanted = {Quality(all(offer.reliable for offer in offers), all(offer.latched for offer in offers))}
            if wanted != inbox.qualities:
                self._receive(inbox.take())
                inbox.unsubscribe()
        for quality in wanted:
            inbox.subscribe(quality)
        return inbox.refusal

    def _receive(self, deliveries: list[Delivery]) -> None:
        self._listener.expect(deliveries)
        for delivery in deliveries:
            try:
                self._pass_on(delivery)
            except Exception as error:  # whatever one message holds, the recording goes on
                why = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
                self._listener.skip(delivery, why)

    def _pass_on(self, delivery: Delivery) -> None:
        topic = delivery.topic
        self._sizes.setdefault(topic.name, len(delivery.data))
        if topic.type in _SENSORS:
            self._silences.hear(topic.name)
        message = delivery.message()
        if topic.type == topics.COMPRESSED_IMAGE.type:
            self._decodable[topic.name] = jpeg.has_known_codec(message.data)
        is_own = topic.type != LOG or self._scope.has_logger(topic.name, message.name)
        if topic.name in TF and topic.type in TRANSFORMS:
            own = (each for each in message.transforms if self._scope.has_frame(topic.name, each.child_frame_id))
            message.transforms = list(own)
            is_own = bool(message.transforms)
        if is_own:
            self._listener.hear(delivery, message)
        else:
            self._listener.pass_over(delivery)

    def _absences(self) -> Iterator[str]:
        if time.monotonic() < self._expected_by:
            return
        if not self._ever_published - {ROSOUT, DIAGNOSTICS, *TF}:
            yield (
                f"No camera, odometry, action or step is published in {self._node.get_namespace()}. "
                "Check the namespace and ROS_DOMAIN_ID against `ros2 topic list`."
            )
        for name in self._mapped:
            if not any(found.endswith(f"/{name.lstrip('/')}") for found in self._ever_published):
                yield f"Nothing has published {name}, which the robot's file names. Check it with `ros2 topic list`."
        if self._node.get_clock().ros_time_is_active and not self._node.get_clock().now().nanoseconds:
            yield "use_sim_time is on, but /clock is silent. Turn it off, or play the bag with --clock."
