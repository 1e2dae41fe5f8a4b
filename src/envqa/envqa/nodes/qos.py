"""The project's topics in rclpy's terms."""

import importlib
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from envqa.io.ros.topics import Topic


def profile(topic: Topic, *, reliable: bool = True) -> QoSProfile:
    durability = DurabilityPolicy.TRANSIENT_LOCAL if topic.latched else DurabilityPolicy.VOLATILE
    reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=topic.depth, reliability=reliability, durability=durability)


def message_class(topic: Topic) -> Any:
    package, folder, name = topic.type.split("/")
    module = importlib.import_module(f"{package}.{folder}")
    if folder == "action":  # as Dock_FeedbackMessage, the one part of an action that has a topic of its own type
        return getattr(module, name.removesuffix("_FeedbackMessage")).Impl.FeedbackMessage
    return getattr(module, name)
