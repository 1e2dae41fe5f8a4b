"""The simulator node's topics: what the player emits, published at the pace of a real camera."""

import json
import threading
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from importlib.util import find_spec

from rclpy.duration import Duration
from std_srvs.srv import Trigger

from envqa.io.ros import topics
from envqa.io.ros.encoding import MessageEncoder
from envqa.nodes import qos
from envqa.nodes.base import ERROR, OK, EnvqaNode
from envqa.records import InputError, Outcome, Step, stamps
from envqa.records.camera import NO_EXTRAS, CameraImage, Extras
from envqa.records.pddl import format_step
from envqa_sim.interface import SimulatorError
from envqa_sim.player import Emission, Emissions

ACKNOWLEDGE_SECONDS = 5.0
_POLL_SECONDS = 0.005


class Broadcast:
    def __init__(
        self,
        node: EnvqaNode,
        encoder: MessageEncoder,
        frame_rate: float,
        stopping: threading.Event,
        extras: Extras = NO_EXTRAS,
    ) -> None:
        if extras.tf and not find_spec("tf2_msgs"):
            raise InputError("publishing tf needs the package tf2_msgs, which comes with a ROS distribution")
        self.frame_period = stamps.from_seconds(1 / frame_rate)
        self.status: tuple[bytes, str] = OK, "Starting"
        self.has_begun = False
        self._node, self._encoder, self._frame_rate, self._stopping = node, encoder, frame_rate, stopping
        self._publishers = {
            topic: node.create_publisher(qos.message_class(topic), topic.name, qos.profile(topic))
            for topic in (*encoder.topics, *encoder.extra_topics(extras))
        }
        self._flush = node.create_client(Trigger, "recorder/flush")
        self._due = Counter[str]()  # by topic: the recorder's last count, and what has been sent since
        self._last_stamp = 0
        self._next_image_due = 0.0

    def wait_for_recorder(self, seconds: float) -> None:
        """Steps are kept for a recorder that comes late, but images and poses are not."""
        self.status = OK, "Idle"
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self._is_heard() and not self._stopping.wait(0.05):
            pass
        self._due = Counter(self._recorders_counts(time.monotonic() + ACKNOWLEDGE_SECONDS))

    def next_stamp(self) -> int:
        return max(int(self._node.get_clock().now().nanoseconds), self._last_stamp + self.frame_period)

    def publish(self, emissions: Emissions) -> str:
        """At the frame rate. Returns the first top-level step that did not succeed, with its reason."""
        failure = ""
        try:
            with closing(emissions):
                for emission in emissions:
                    self.send([emission])
                    if isinstance(emission, Step):
                        trouble = self._report(emission)
                        failure = failure or trouble
                    elif isinstance(emission, CameraImage) and self._stopping.wait(self._pause()):
                        return failure or "the simulator node was stopped"
        except SimulatorError as error:
            self.status = ERROR, str(error)
            raise
        self.status = OK, "Idle"
        self.wait_until_delivered()
        return failure

    def send(self, emissions: Iterable[Emission]) -> None:
        """At once."""
        for emission in emissions:
            self.has_begun = True
            if isinstance(emission, CameraImage):
                self._last_stamp = emission.stamp
            for topic, data in self._encoder.encode(emission):
                self._publishers[topic].publish(data)
                self._due[self._publishers[topic].topic_name] += 1

    def wait_until_delivered(self) -> None:
        """So that a caller who has the reply, and has flushed the recorder, can ask about all of it."""
        deadline = time.monotonic() + ACKNOWLEDGE_SECONDS
        for publisher in self._publishers.values():
            # In short spells: rclpy holds the interpreter's lock while it waits.
            while not publisher.wait_for_all_acked(Duration(seconds=0.02)) and time.monotonic() < deadline:
                time.sleep(0.001)
        # Zenoh's acknowledgements say nothing. A lost image costs one wait, as counting then starts afresh.
        counts = self._recorders_counts(deadline)
        while any(count < self._due[name] for name, count in counts.items()) and time.monotonic() < deadline:
            if self._stopping.wait(_POLL_SECONDS):
                break
            counts = self._recorders_counts(deadline) or counts
        self._due = Counter(counts)

    def _recorders_counts(self, deadline: float) -> dict[str, int]:
        """Of the topics that are published here. Empty without a reply, and a node that is stopping hears none."""
        if self._stopping.is_set() or not self._flush.service_is_ready():
            return {}
        future = self._flush.call_async(Trigger.Request())
        while not future.done():
            if self._stopping.wait(_POLL_SECONDS) or time.monotonic() > deadline:
                self._flush.remove_pending_request(future)
                return {}
        counts = json.loads(future.result().message) if future.result().success else {}
        return {name: counts[name] for each in self._publishers.values() if (name := each.topic_name) in counts}

    def _is_heard(self) -> bool:
        return all(self._publishers[topic].get_subscription_count() for topic in (topics.IMAGE, topics.ODOMETRY))

    def _report(self, step: Step) -> str:
        """Log the end of a top-level step, and return the line unless it succeeded."""
        if step.parent_id or step.outcome is Outcome.RUNNING:
            return ""
        line = f"{format_step(step)} {step.outcome}" + (f": {step.reason}" if step.reason else "")
        self.status = OK, line
        self._node.get_logger().info(line)
        return "" if step.outcome is Outcome.SUCCEEDED else line

    def _pause(self) -> float:
        now = time.monotonic()
        self._next_image_due = max(self._next_image_due + 1 / self._frame_rate, now)
        return self._next_image_due - now
