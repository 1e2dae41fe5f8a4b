"""Publishes bags to a running recorder and asks the QA node."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from envqa.io.bags import read_messages
from envqa.io.ros import topics
from envqa.io.ros.topics import Topic
from envqa.io.video.depth import is_depth_topic
from envqa.nodes import qos
from envqa.nodes.client import Client
from envqa.records import InputError, Record
from envqa.records.answers import Answer, Question
from envqa_research.evaluation.systems import one_by_one

DELIVERY_SECONDS = 60.0
_POLL_SECONDS = 0.005


class LiveSystem:
    """The recorder and QA nodes of a client's namespace. They are sent only the recorded topics, never `truth`."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._topics = {topic.type: topic for topic in topics.RECORDED}
        self._publishers = {
            topic: client.node.create_publisher(qos.message_class(topic), topic.name, qos.profile(topic))
            for topic in topics.RECORDED
        }
        self._unflushed = Counter[Topic]()
        self._counts = Counter(self._wait(self._is_connected, "has not subscribed to it"))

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
        """By the recorder's own count. A middleware's acknowledgements may be slow, or, as Zenoh's, say nothing."""
        if self._unflushed:
            self._counts.update({self._publishers[topic].topic_name: n for topic, n in self._unflushed.items()})
            self._unflushed.clear()
            self._wait(lambda name, counts: counts.get(name, 0) >= self._counts[name], "has not had all its messages")

    def _is_connected(self, name: str, counts: Mapping[str, int]) -> bool:
        """Each end finds the other in its own time."""
        return name in counts and all(publisher.get_subscription_count() for publisher in self._publishers.values())

    def _wait(self, is_ready: Callable[[str, Mapping[str, int]], bool], complaint: str) -> Mapping[str, int]:
        last, deadline = None, 0.0
        while True:
            counts = self._client.flush_recorder()
            awaited = [each.topic_name for each in self._publishers.values() if not is_ready(each.topic_name, counts)]
            if not awaited:
                return counts
            if counts != last:  # a slow link is no fault
                last, deadline = counts, time.monotonic() + DELIVERY_SECONDS
            elif time.monotonic() > deadline:
                raise InputError(f"{awaited[0]}: after {DELIVERY_SECONDS:g} s, the recorder {complaint}")
            time.sleep(_POLL_SECONDS)
