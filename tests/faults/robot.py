"""A robot's publishers, and the questions that its user asks."""

import time
from contextlib import suppress

from action_msgs.msg import GoalStatus, GoalStatusArray
from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry

from envqa.nodes.supervisor import Nodes
from envqa.records.answers import Question
from envqa.records.errors import StorageError
from envqa.records.stamps import SECOND
from envqa.records.timeline import StepFilter
from envqa.store import Store
from tests.envqa.nodes.support import until


def qa(path, **parameters):
    return Nodes({"qa": {"memory": str(path), "encode_ahead": False, **parameters}})


def recorder(path, namespace="", **parameters):
    return Nodes({"recorder": {"memory": str(path), **parameters}}, namespace=namespace)


def ask(client, text, now=None):
    return client.ask(Question(text, answerer="log", now=now))


def stored(path):
    with suppress(StorageError), Store(path, writable=False) as memory:
        return list(memory.steps(StepFilter()))
    return []  # the recorder has yet to make it


def until_stored(path, count):
    """Sooner than the publisher has its acknowledgements."""
    until(lambda: len(stored(path)) >= count)


def is_plain(answer, short):
    return answer.answer == short and not any(word in answer.sentence for word in ("gap", "record", "lost"))


def at(stamp):
    return Time(sec=stamp // SECOND, nanosec=stamp % SECOND)


def odometry(x):
    message = Odometry()
    message.header.frame_id, message.pose.pose.position.x = "odom", float(x)
    return message


def goals(**statuses):
    """By their names, which have one letter each."""
    message = GoalStatusArray(status_list=[GoalStatus(status=status) for status in statuses.values()])
    for name, goal in zip(statuses, message.status_list, strict=True):
        goal.goal_info.goal_id.uuid[0], goal.goal_info.stamp = ord(name), at(time.time_ns())
    return message
