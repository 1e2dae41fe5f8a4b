"""What `/ask` may claim while the live record has holes."""

import resource
import time
from contextlib import suppress

import psutil
from action_msgs.msg import GoalStatus, GoalStatusArray
from envqa_interfaces.msg import Step
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import Log
from rclpy.qos import QoSProfile, qos_profile_action_status_default

from envqa.engine.gaps import GRACE
from envqa.io.ros import topics
from envqa.records.errors import StorageError
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, StepFilter
from envqa.records.types import Loss, Shows
from envqa.store import Store
from tests.envqa.nodes.support import NAMES_PUBLISHERS, publisher, until
from tests.faults.kills import kill
from tests.faults.robot import ask, goals, is_plain, odometry, qa, recorder, stored, until_stored

LATELY = "Did anything fail in the last 3 seconds?"
EVER = "Did anything fail?"


def losses(path, shows):
    with Store(path, writable=False) as memory:
        return [(each.loss, each.count) for each in memory.coverage(Span(), [shows]) if each.loss]


def outcomes(path):
    return sorted(f"{step.action.lower()} {step.outcome}" for step in stored(path))


def test_a_recorder_that_cannot_write_or_is_dead_gives_no_plain_no_and_a_history_heals_the_gap(client, memory_path):
    steps = publisher(client, topics.STEPS)
    with qa(memory_path):
        with recorder(memory_path) as nodes:
            steps.publish(Step(action="Wave"))
            until_stored(memory_path, 1)
            assert is_plain(ask(client, EVER), "no")
            until(lambda: is_plain(ask(client, LATELY), "no"))

            pid = nodes.processes["recorder"].pid
            limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
            until(lambda: ask(client, LATELY).status == "unknown")
            assert "gap" in ask(client, EVER).sentence
            resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
            until(lambda: is_plain(ask(client, EVER), "no"))

            kill(pid)
            steps.publish(Step(action="Wave"))
            until(lambda: ask(client, LATELY).status == "unknown")
        with recorder(memory_path):
            until(lambda: is_plain(ask(client, "How many times did you wave?"), "2"))
            assert is_plain(ask(client, EVER), "no")


def test_a_new_file_claims_nothing_of_the_time_that_went_to_the_old(client, memory_path):
    steps = publisher(client, topics.STEPS)
    with qa(memory_path), recorder(memory_path):
        steps.publish(Step(action="Dock", outcome=Step.FAILED))
        until_stored(memory_path, 1)
        assert ask(client, EVER).answer == "yes"
        deleted = time.time_ns()
        memory_path.unlink()
        steps.publish(Step(action="Wave"))
        until_stored(memory_path, 1)
        assert is_plain(ask(client, "How many times did you wave?"), "1")
        assert "gap" in ask(client, "Did anything fail in the last minute?").sentence
        with Store(memory_path, writable=False) as memory:
            (run,) = memory.runs(Span())
            assert run.start > deleted - GRACE and memory.count_steps(StepFilter()) == 1


def test_dropped_and_malformed_messages_are_gaps_and_several_publishers_are_none(client, memory_path):
    create = client.node.create_publisher
    senders = [publisher(client, topics.STEPS), publisher(client, topics.STEPS), publisher(client, topics.STEPS, 100)]
    log = create(Log, "/rosout", QoSProfile(depth=1))
    with qa(memory_path), recorder(memory_path) as nodes:
        until(lambda: senders[0].get_subscription_count() == 2)
        for number in range(20):
            senders[number % 4 % 3].publish(Step(action="Wave"))
        until(log.get_subscription_count)
        log.publish(Log(level=Log.WARN, name="motor", msg="warm"))
        until_stored(memory_path, 20)
        until(lambda: "warm" in ask(client, "Were there any warnings?").sentence)
        assert is_plain(ask(client, "How many times did you wave?"), "20")
        assert is_plain(ask(client, "Were there any errors?"), "no")

        log.publish(Log(level=Log.ERROR, name="motor", msg="overheated"))
        until(lambda: is_plain(ask(client, "How many errors were there?"), "1"))
        process = psutil.Process(nodes.processes["recorder"].pid)
        process.suspend()
        try:
            for _ in range(3000):
                log.publish(Log(level=Log.INFO, name="fan", msg="on"))
        finally:
            process.resume()
        senders[0].publish(b"\x00\x01\x00\x00\xff\xff\xff\x7f")
        until(lambda: Loss.LOST in dict(losses(memory_path, Shows.NOTES)))
        assert ask(client, "How many errors were there?").answer == "1"
        assert not is_plain(ask(client, "How many errors were there?"), "1")
        until(lambda: Loss.SKIPPED in dict(losses(memory_path, Shows.STEPS)))
        assert not is_plain(ask(client, EVER), "no")


def test_a_step_whose_publisher_has_gone_is_unknown_until_it_comes_back(client, memory_path):
    def server():
        return client.node.create_publisher(GoalStatusArray, "dock/_action/status", qos_profile_action_status_default)

    stays, goes, once, dies, lives = *(publisher(client, topics.STEPS) for _ in range(3)), server(), server()
    with qa(memory_path), recorder(memory_path):
        messages = (
            (once, Step(action="Wave")),
            (stays, Step(id="a", action="Sweep", outcome=Step.RUNNING)),
            (goes, Step(id="b", action="Lift", outcome=Step.RUNNING)),
            (dies, goals(a=GoalStatus.STATUS_EXECUTING)),
            (lives, goals(b=GoalStatus.STATUS_EXECUTING)),
        )
        for count, (sender, message) in enumerate(messages, 1):
            sender.publish(message)
            until_stored(memory_path, count)
        # Where messages name no publisher, a step is given up only once all of its topic's have gone.
        for sender in (once, goes, dies) if NAMES_PUBLISHERS else (once, goes, dies, stays, lives):
            client.node.destroy_publisher(sender)
        other = "running" if NAMES_PUBLISHERS else "unknown"
        gone = [f"dock {other}", "dock unknown", "lift unknown", f"sweep {other}", "wave succeeded"]
        until(lambda: outcomes(memory_path) == gone)
        assert ask(client, "What are you doing?").answer.lower() != "lift"
        assert ask(client, "Did you wave?").answer == "yes"

        back, served = publisher(client, topics.STEPS), server()
        back.publish(Step(id="b", action="Lift", outcome=Step.FAILED, reason="too heavy"))
        served.publish(goals(a=GoalStatus.STATUS_SUCCEEDED))
        until(lambda: outcomes(memory_path)[:3] == sorted([f"dock {other}", "dock succeeded", "lift failed"]))
        assert ask(client, "Why did you fail?").answer == "too heavy"

        for sender in (stays, back):
            client.node.destroy_publisher(sender)
        until(lambda: "sweep unknown" in outcomes(memory_path))
        later = time.time_ns() + 60 * SECOND
        assert ask(client, "Did you wave?", later).answer == "yes"


def test_robots_are_told_apart_under_one_recorder_and_under_two(client, memory_path, tmp_path):
    def robots():
        with suppress(StorageError), Store(memory_path, writable=False) as memory:
            return sorted(lane.robot for lane in memory.lanes())

    (tmp_path / "robot.yaml").write_text("name: porter\n")
    create = client.node.create_publisher
    alpha, third = (create(Odometry, f"/{name}/odom", 10) for name in ("alpha", "third"))
    steps = publisher(client, topics.STEPS._replace(name="/alpha/steps"))
    with recorder(memory_path, "third", robot=str(tmp_path / "robot.yaml")):
        until(third.get_subscription_count)
        third.publish(odometry(7))
        until(lambda: robots() == ["porter"])
        with qa(memory_path), recorder(memory_path):
            steps.publish(Step(id="a", action="Sweep", outcome=Step.RUNNING))
            until_stored(memory_path, 1)
            for sender in (alpha, create(Odometry, "/beta/odom", 10)):
                until(sender.get_subscription_count)
                sender.publish(odometry(0))
            until(lambda: robots() == ["alpha", "beta", "porter"])
            assert outcomes(memory_path) == ["sweep running"]
            assert ask(client, "Did you sweep?").sentence.startswith("alpha")
