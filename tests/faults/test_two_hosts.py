"""The robot on one host, and the recorder and QA nodes on another."""

import json
import os
import time

import pytest

from envqa.records.timeline import Span, StepFilter
from envqa.store import Store
from tests.envqa.nodes.support import until
from tests.faults.hosts import NoNamespacesError, two_hosts

# It waves until its input ends. Every other step has neither an id nor a stamp, so that a repeat would be a new row.
ROBOT = """
import select, sys, time, rclpy
from envqa_interfaces.msg import Step
from envqa.io.ros import topics
from envqa.nodes import qos
rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
node = rclpy.create_node("robot")
steps = node.create_publisher(Step, "steps", qos.profile(topics.STEPS))
began, count = time.monotonic(), 0
while not select.select([sys.stdin], [], [], max(began + count / int(sys.argv[1]) - time.monotonic(), 0))[0]:
    count += 1
    steps.publish(Step(id=str(count) * (count % 2), action="Wave", source="arm", sequence=count))
print(count, flush=True)
time.sleep(600)
"""


@pytest.fixture
def hosts(ros_domain):
    try:
        with two_hosts() as pair:
            yield pair
    except NoNamespacesError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"network namespaces cannot be made here: {error}")


def waves(host):
    asking = host.python("-m", "envqa", "ask", "How many times did you wave?", "--answerer", "log", "--json")
    reply = asking.stdout.read()  # empty if it did not find the node in time
    return int(json.loads(reply)["answer"]) if reply else 0


def stored(path):
    with Store(path, writable=False) as memory:
        return memory.count_steps(StepFilter())


def test_a_link_that_is_cut_for_ten_seconds_loses_no_step(hosts, tmp_path):
    (robot, base), path, rate, cut_seconds = hosts, tmp_path / "memory.db", 200, 10
    Store(path).close()
    base.python("-m", "envqa", "up", "--sim", "none", "--no-encode-ahead", "--memory", path)
    waving = robot.python("-c", ROBOT, str(rate))
    until(lambda: stored(path) and waves(robot))

    robot.set_link("down")
    cut = time.time_ns()
    until(lambda: 0 < waves(base) <= stored(path))
    time.sleep(max(cut_seconds - (time.time_ns() - cut) / 1e9, 0))
    during_the_cut = StepFilter(span=Span(since=cut, until=time.time_ns()))
    with Store(path, writable=False) as memory:
        assert memory.count_steps(during_the_cut) == 0  # nothing goes round the cable
        robot.set_link("up")
        until(lambda: memory.count_steps(StepFilter(span=Span(since=during_the_cut.span.until))))
        waving.stdin.close()
        published = int(waving.stdout.readline())
        until(lambda: stored(path) >= published)

        until(lambda: waves(robot) == published)
        assert [step.sequence for step in memory.steps(StepFilter())] == list(range(1, published + 1))
        assert memory.count_steps(during_the_cut) > rate * cut_seconds / 2
        assert list(memory.notes(Span())) == []
