"""Publishes bags to a running recorder and asks the QA node. Every wait is for an event, never for a time."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rclpy.duration import Duration
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.publisher import Publisher

from envqa.io.bags import read_messages
from envqa.io.ros import topics
from envqa.io.ros.topics import Topic
from envqa.io.video.depth import is_depth_topic
from envqa.nodes import qos
from envqa.nodes.client import START_UP_SECONDS, Client
from envqa.package_data import CONFIG
from envqa.records import InputError, Record
from envqa.records.answers import Answer, Question
from envqa_research.evaluation.systems import one_by_one

ACKNOWLEDGEMENT_SECONDS = 60.0


def hasten_acknowledgements() -> None:
    """Call it before this process makes its first node. Without it a replay is as exact, but takes seconds a bag."""
    if "FASTRTPS_DEFAULT_PROFILES_FILE" not in os.environ:
        os.environ.setdefault("FASTDDS_DEFAULT_PROFILES_FILE", str(CONFIG / "fastdds_replay.xml"))


class LiveSystem:
    """The recorder and QA nodes of a client's namespace. They are sent only the recorded topics, never `truth`."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._topics = {topic.type: topic for topic in topics.RECORDED}
        self._publishers = {topic: self._publisher(topic) for topic in topics.RECORDED}
        self._unflushed = Counter[Topic]()
        self._wait_for_recorder()

    def replay(self, bag: Path, records: Sequence[Record] = ()) -> None:
        for message in read_messages(bag):
            is_photograph = not (topics.tells_the_truth(message.topic) or is_depth_topic(message.topic))
            if (topic := self._topics.get(message.type)) and (is_photograph or topic.type not in topics.IMAGE_TYPES):
                self._publish(topic, message.data)
        self._flush()

    def ask_all(self, questions: Sequence[Question]) -> list[tuple[Answer, float]]:
        return one_by_one(self._client.ask, questions)

    def _publish(self, topic: Topic, data: bytes) -> None:
        # DDS keeps no order between topics, and the recorder ties frames and poses to the latest episode.
        if topic is topics.EPISODES or self._unflushed[topic] == topic.depth:
            self._flush()
        self._publishers[topic].publish(data)
        self._unflushed[topic] += 1
        if topic is topics.EPISODES:
            self._flush()

    def _flush(self) -> None:
        """Once the recorder's end has acknowledged a message, its flush service will find it."""
        if not self._unflushed:
            return
        for topic in self._unflushed:
            publisher = self._publishers[topic]
            if not publisher.wait_for_all_acked(Duration(seconds=ACKNOWLEDGEMENT_SECONDS)):
                raise InputError(f"{publisher.topic_name}: not acknowledged within {ACKNOWLEDGEMENT_SECONDS:g} s")
        self._client.flush_recorder()
        self._unflushed.clear()

    def _publisher(self, topic: Topic) -> Publisher:
        # The event wakes `_wait_for_recorder`.
        events = PublisherEventCallbacks(matched=lambda _: None)
        kind = qos.message_class(topic)
        return self._client.node.create_publisher(kind, topic.name, qos.profile(topic), event_callbacks=events)

    def _wait_for_recorder(self) -> None:
        self._client.flush_recorder()  # waits for the node itself, so that another subscriber cannot pass for it
        deadline = time.monotonic() + START_UP_SECONDS
        for publisher in self._publishers.values():
            while not publisher.get_subscription_count():
                if (left := deadline - time.monotonic()) <= 0:
                    raise InputError(f"{publisher.topic_name}: the recorder has not subscribed to it")
                self._client.spin_once(left)
