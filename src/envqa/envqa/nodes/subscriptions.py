"""The recorder's subscriptions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from envqa.ingest import topics
from envqa.ingest.stream import RecordStream
from envqa.ingest.topics import Topic
from envqa.nodes import qos
from envqa.nodes.base import EnvqaNode

Hear = Callable[[str, str, Any, dict[str, Any]], None]  # the topic, its type, the message, and rclpy's account of it
Skip = Callable[[str, str], None]  # the topic, and why a message on it cannot be read


class Subscriptions:
    def __init__(self, node: EnvqaNode, stream: RecordStream, hear: Hear, skip: Skip) -> None:
        self._node = node
        self._hear = hear
        self._inputs: list[tuple[Topic, Subscription]] = []
        for topic in topics.RECORDED:
            self._subscribe(topic, qos.profile(topic))
        self._matched: set[tuple[Topic, ReliabilityPolicy]] = set()
        node.every(0.2, self._match_publishers)

    @property
    def warnings(self) -> list[str]:
        """What is wrong now, each with its cure. They are logged here as they arise."""
        return []

    def take_delivered(self) -> None:
        """The executor takes one message a topic a round: slow for a long queue, which a flush would overtake."""
        for topic, subscription in self._inputs:
            with subscription.handle:
                for _ in range(topic.depth):
                    taken = subscription.handle.take_message(subscription.msg_type, False)
                    if taken is None:
                        break
                    subscription.callback(*taken)

    def _subscribe(self, topic: Topic, profile: QoSProfile) -> None:
        callback = partial(self._hear, self._node.resolve_topic_name(topic.name), topic.type)
        # Without this, rclpy warns of each publisher that only another of the subscriptions can hear.
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        kind = qos.message_class(topic)
        self._inputs.append(
            (topic, self._node.create_subscription(kind, topic.name, callback, profile, event_callbacks=quiet))
        )

    def _match_publishers(self) -> None:
        """DDS connects nothing to a publisher that offers less than a subscription asks, so ask for less as well."""
        for topic in topics.RECORDED:
            for publisher in self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic.name)):
                offered = publisher.qos_profile
                forgetful = topic.latched and offered.durability == DurabilityPolicy.VOLATILE
                weaker = forgetful or offered.reliability == ReliabilityPolicy.BEST_EFFORT
                if weaker and (topic, offered.reliability) not in self._matched:
                    self._matched.add((topic, offered.reliability))
                    self._subscribe(topic, QoSProfile(depth=topic.depth, reliability=offered.reliability))
