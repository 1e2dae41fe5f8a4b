"""Waiting on, publishing to and listening to real nodes."""

import os
import time

from envqa_interfaces.srv import Perform, Play

from envqa.nodes import qos
from envqa.nodes.client import Client

NAMES_PUBLISHERS = os.environ.get("ROS_DISTRO") not in ("humble", "jazzy")  # with each message


def until(condition, client=None, seconds=120):
    """The limit only ends a hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        client.spin_once(0.02) if client else time.sleep(0.02)
    return result


def publisher(client, topic, profile=None):
    return client.node.create_publisher(qos.message_class(topic), topic.name, profile or qos.profile(topic))


def listen(client, topic):
    heard = []
    client.node.create_subscription(qos.message_class(topic), topic.name, heard.append, qos.profile(topic))
    return heard


def deliver(client, *publishers):
    """Returns once the recorder has stored everything that these have published."""
    from rclpy.duration import Duration

    for sender in publishers:
        until(sender.get_subscription_count)
        until(lambda sender=sender: sender.wait_for_all_acked(Duration(seconds=1)))
    client.flush_recorder()


def health(client, node):
    """A list that holds that node's diagnostics as they come."""
    from diagnostic_msgs.msg import DiagnosticArray

    statuses = []

    def hear(report):
        statuses.extend(status for status in report.status if status.name.endswith(f"/{node}"))

    client.node.create_subscription(DiagnosticArray, "/diagnostics", hear, 10)
    return statuses


class InTransit:
    """A publisher whose messages take their time, or never arrive, and that says at once that all have, as Zenoh's."""

    def __init__(self, publisher, deliver):
        self._publisher, self._deliver = publisher, deliver
        self.topic_name = publisher.topic_name

    def publish(self, data):
        self._deliver(lambda: self._publisher.publish(data))

    def wait_for_all_acked(self, *_):
        return True


class SimClient(Client):
    def __init__(self, namespace=""):
        super().__init__(namespace)
        self._play = self.node.create_client(Play, "sim/play")
        self._perform = self.node.create_client(Perform, "sim/perform")

    def play(self, script):
        return self._call(self._play, Play.Request(script=script))

    def perform(self, step):
        return self._call(self._perform, Perform.Request(step=step))
