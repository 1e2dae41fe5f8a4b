"""The other processes of the live benchmarks: a whole robot, subscribers that do nothing, and a stream of steps."""

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from random import Random

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from envqa_interfaces.msg import Step
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from envqa.io.ros import topics
from envqa.io.ros.topics import Topic
from envqa.nodes import qos
from envqa.nodes.transport import prefer_large_images
from envqa.records.stamps import SECOND
from measurements.speed import recording_camera as camera
from measurements.speed import telemetry

STEP_RATE = 200
_CAMERA = topics.IMAGE._replace(name=f"/{topics.IMAGE.name}")
_PARTS = ("odometry", "base_transform", "wheel_transforms", "map_transform", "joints", "diagnostics", "log")
_TOPICS = {_CAMERA, *(Topic(*telemetry.STREAMS[part][:2], depth=100, latched=part == "log") for part in _PARTS)}
_SUBSCRIBERS = 2
_SETTLING_SECONDS = 2
_STEPS_AN_EPISODE = 1000
_ACTIONS = ("PickupObject", "PutObject", "CleanObject", "HeatObject", "CoolObject")
_THINGS = ("mug", "apple", "plate", "knife", "bowl", "tomato", "pan", "egg", "cup", "potato")
_PLACES = ("fridge", "sink", "countertop", "microwave", "shelf")


@contextmanager
def peer(*arguments: object) -> Iterator[subprocess.Popen]:
    """It says when it begins, and stays afterwards, so that nothing is lost for want of a publisher."""
    with subprocess.Popen(
        [sys.executable, "-m", __name__, *map(str, arguments)], stdout=subprocess.PIPE, start_new_session=True
    ) as child:
        try:
            yield child
        finally:
            child.terminate()


def robot(node: Node, seconds: int) -> None:
    """At the end it says how many messages it published, and how many of them the recorder did not hear."""
    publishers = {t.name: node.create_publisher(qos.message_class(t), t.name, qos.profile(t)) for t in _TOPICS}
    views, published = camera.views(topics.IMAGE), Counter[str]()
    while min(publisher.get_subscription_count() for publisher in publishers.values()) < _SUBSCRIBERS:
        time.sleep(0.1)
    time.sleep(_SETTLING_SECONDS)
    print("acting", flush=True)
    start = time.time_ns()
    for topic, _, stamp, data in telemetry.messages(start):
        if stamp >= start + seconds * SECOND:
            break
        time.sleep(max(stamp - time.time_ns(), 0) / SECOND)
        if (frames := published[_CAMERA.name]) * SECOND <= (stamp - start) * camera.RATE:
            publishers[_CAMERA.name].publish(camera.stamped(views[frames % len(views)], stamp))
            published[_CAMERA.name] += 1
        if topic in publishers:
            publishers[topic].publish(bytes(data))
            published[topic] += 1
    time.sleep(_SETTLING_SECONDS)
    heard = _recorders_counts(node)
    # On /diagnostics it also hears itself, so there only its own count of what it missed can tell.
    lost = max((published - heard).total(), heard["missed"]) + heard["skipped"] + heard["lost"]
    print(published.total(), lost, flush=True)


def _recorders_counts(node: Node) -> Counter[str]:
    statuses = []
    node.create_subscription(DiagnosticArray, "/diagnostics", lambda report: statuses.extend(report.status), 10)
    while not (found := [status for status in statuses if status.name.endswith("/recorder")]):
        rclpy.spin_once(node)
    return Counter({pair.key: int(pair.value) for pair in found[0].values if pair.value.isdecimal()})


def stepper(node: Node, seconds: int) -> None:
    steps = node.create_publisher(qos.message_class(topics.STEPS), topics.STEPS.name, qos.profile(topics.STEPS))
    while not steps.get_subscription_count():
        time.sleep(0.1)
    print("acting", flush=True)
    began, random = time.monotonic(), Random(0)
    for number in range(seconds * STEP_RATE):
        time.sleep(max(began + number / STEP_RATE - time.monotonic(), 0))
        now = node.get_clock().now()
        step = Step(
            id=f"{random.getrandbits(128):032x}",  # as a UUID would, it lands anywhere in the index
            source="robot",
            sequence=number + 1,
            episode=f"round-{number // _STEPS_AN_EPISODE}",
            action=random.choice(_ACTIONS),
            args=[random.choice(_THINGS), random.choice(_PLACES)],
            start=now.to_msg(),
            end=now.to_msg(),
        )
        steps.publish(step)


def subscriber(node: Node) -> None:
    for topic in _TOPICS:
        node.create_subscription(qos.message_class(topic), topic.name, lambda message: None, qos.profile(topic))


if __name__ == "__main__":
    prefer_large_images()
    rclpy.init(args=[])
    own = rclpy.create_node(sys.argv[1])
    {"robot": robot, "stepper": stepper, "subscriber": subscriber}[sys.argv[1]](own, *map(int, sys.argv[2:]))
    with suppress(ExternalShutdownException):
        rclpy.spin(own)
