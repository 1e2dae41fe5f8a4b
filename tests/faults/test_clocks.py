"""Clocks that are wrong, and then put right, under a live recorder."""

import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from envqa_interfaces.msg import Step
from rosgraph_msgs.msg import Clock

from envqa.io.ros import topics
from envqa.records.stamps import SECOND
from envqa.store import Store
from tests.conftest import ROOT
from tests.envqa.nodes.support import publisher, until
from tests.faults.robot import ask, at, is_plain, qa, recorder, stored, until_stored
from tests.faults.wrong_clocks import VARIABLE, Clocks

IN_1970 = 100 * SECOND - time.time_ns()
HOUR = 3600 * SECOND


@pytest.fixture
def clocks(tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(tmp_path / "clocks.json"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=":")
    return Clocks(tmp_path / "clocks.json")


def wave(steps, error):
    """With stamps and without."""
    now = at(time.time_ns() + error)
    steps.publish(Step(action="Wave", start=now, end=now))
    steps.publish(Step(action="Wave"))


@pytest.mark.parametrize(
    ("own", "theirs"),
    [(IN_1970, IN_1970), (HOUR, HOUR), (0, IN_1970)],
    ids=["1970", "fast", "publisher in 1970"],
)
def test_records_end_up_on_true_time_and_a_history_is_stored_once(client, memory_path, clocks, own, theirs):
    steps, began = publisher(client, topics.STEPS), time.time_ns()
    clocks.set(recorder=own, publishers=theirs)
    with qa(memory_path):
        with clocks.recorder(memory_path):
            until(steps.get_subscription_count)
            wave(steps, theirs)
            start = at(time.time_ns() + theirs)
            steps.publish(Step(id="d", action="Dock", start=start, outcome=Step.RUNNING))
            until_stored(memory_path, 3)
            clocks.set(recorder=0, publishers=0)
            wave(steps, 0)
            steps.publish(Step(id="d", action="Dock", start=start, end=at(time.time_ns())))
            until(lambda: [step.outcome for step in stored(memory_path)] == ["succeeded"] * 5)
            before = stored(memory_path)
            assert all(began < step.start <= (step.end or step.start) < time.time_ns() for step in before)
            assert ask(client, "How many times did you wave in the last 5 minutes?").answer == "4"
            assert is_plain(ask(client, "Did anything fail?"), "no")
        with clocks.recorder(memory_path):
            steps.publish(Step(action="Undock"))
            until(lambda: ask(client, "Did you undock?").answer == "yes")
            assert is_plain(ask(client, "How many times did you wave?"), "4")
    after = stored(memory_path)[:-1]
    assert [(step.id, step.outcome) for step in after] == [(step.id, step.outcome) for step in before]
    assert all(abs(one.start - other.start) < SECOND // 10 for one, other in zip(before, after, strict=True))


def test_what_an_earlier_recorder_stored_since_the_boot_gets_the_time_too(client, memory_path, clocks):
    steps, began = publisher(client, topics.STEPS), time.time_ns()
    clocks.set(recorder=IN_1970, publishers=IN_1970)
    for is_last in (False, True):
        with clocks.recorder(memory_path):
            wave(steps, IN_1970)
            until_stored(memory_path, 4 if is_last else 2)
            if is_last:
                clocks.set(recorder=0, publishers=0)
    assert [began < step.start < time.time_ns() for step in stored(memory_path)] == [True] * 4


def test_a_simulated_clock_that_is_reset_or_gets_a_date(client, memory_path):
    steps, clock = publisher(client, topics.STEPS), client.node.create_publisher(Clock, "/clock", 10)
    stamps = []
    client.node.create_subscription(DiagnosticArray, "/diagnostics", lambda told: stamps.append(told.header.stamp), 10)

    def wave_at(stamp):
        def has_ticked():
            clock.publish(Clock(clock=at(stamp)))
            return at(stamp) in stamps

        stamps.clear()
        until(has_ticked, client)
        count = len(stored(memory_path))
        steps.publish(Step(action="Wave"))
        until_stored(memory_path, count + 1)

    def times():
        return [round(step.start / SECOND) for step in stored(memory_path)]

    with recorder(memory_path, use_sim_time=True):
        wave_at(100 * SECOND)
        wave_at(5 * SECOND)
    with recorder(memory_path, use_sim_time=True):
        wave_at(8 * SECOND)
        assert sorted(times()) == [5, 8, 100]
        with Store(memory_path, writable=False) as memory:
            assert len(memory.lanes()) == 2
        wave_at((date := 1_772_460_000) * SECOND)
        assert sorted(times()) == [100, date - 3, date, date]
