"""The other processes of the recording benchmark: the robot, and the subscriber that is its baseline."""

import sys
import time
from contextlib import suppress
from itertools import count
from random import Random

import rclpy
from envqa_interfaces.msg import Step
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from envqa.io.ros import topics
from envqa.nodes import qos
from envqa.nodes.transport import prefer_large_images
from measurements.speed import recording_camera as camera

STEP_RATE = 200
_TOPICS = (topics.IMAGE, topics.STEPS)
_SUBSCRIBERS = 2
_STEPS_AN_EPISODE = 1000
_ACTIONS = ("PickupObject", "PutObject", "CleanObject", "HeatObject", "CoolObject")
_THINGS = ("mug", "apple", "plate", "knife", "bowl", "tomato", "pan", "egg", "cup", "potato")
_PLACES = ("fridge", "sink", "countertop", "microwave", "shelf")


def act(node: Node, seconds: int) -> None:
    """Says when it begins, and stays afterwards, so that nothing is lost for want of a publisher."""
    images, steps = (node.create_publisher(qos.message_class(t), t.name, qos.profile(t)) for t in _TOPICS)
    views, random = camera.views(topics.IMAGE), Random(0)
    while min(images.get_subscription_count(), steps.get_subscription_count()) < _SUBSCRIBERS:
        time.sleep(0.1)
    print("acting", flush=True)
    began, frames = time.monotonic(), count()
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
        if number * camera.RATE % STEP_RATE < camera.RATE:
            images.publish(camera.stamped(views[next(frames) % len(views)], now.nanoseconds))


def listen(node: Node) -> None:
    for topic in _TOPICS:
        node.create_subscription(qos.message_class(topic), topic.name, lambda message: None, qos.profile(topic))


if __name__ == "__main__":
    prefer_large_images()
    rclpy.init(args=[])
    own = rclpy.create_node(sys.argv[1])
    if sys.argv[1] == "robot":
        act(own, int(sys.argv[2]))
    else:
        listen(own)
    with suppress(ExternalShutdownException):
        rclpy.spin(own)
