import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from envqa_interfaces.msg import Sighting, Step
from rosgraph_msgs.msg import Clock

from envqa.io.ros import topics
from envqa.nodes.supervisor import Nodes
from envqa.records import stamps
from envqa.records.answers import Question
from envqa.records.timeline import SightingFilter, Span, StepFilter
from envqa.store import Store
from envqa.store.removal import page_bytes
from tests.envqa.nodes.support import deliver, health, publisher, until
from tests.envqa.store.model import frame
from tests.envqa.store.sample import RECORDS, T, everything_in
from tests.faults.kills import Trial


def recorder(path, **parameters):
    return Nodes({"recorder": {"memory": str(path), **parameters}})


def actions(path):
    with Store(path, writable=False) as memory:
        return [step.action for step in memory.steps(StepFilter())]


def values(status):
    return {pair.key: pair.value for pair in status.values}


def test_kill_9_loses_nothing_that_could_be_asked_about_and_repeats_nothing(client, memory_path):
    Trial(client, memory_path, seed=1).run(kills=4)


def test_it_outlasts_a_disk_that_takes_no_more_a_lock_and_bytes_that_are_no_message(client, memory_path):
    with Store(memory_path) as memory:
        memory.write(RECORDS)
    steps, statuses = publisher(client, topics.STEPS), health(client, "recorder")
    with recorder(memory_path) as nodes:
        deliver(client, steps)
        pid = nodes.processes["recorder"].pid
        limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
        steps.publish(Step(action="Dock"))
        until(lambda: statuses and statuses[-1].level == DiagnosticStatus.ERROR, client)
        assert "full" in statuses[-1].message and values(statuses[-1])["unwritten"] == "1"
        with Store(memory_path, writable=False) as memory:
            assert everything_in(memory) == RECORDS
        resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
        until(lambda: statuses[-1].level != DiagnosticStatus.ERROR, client)

        with closing(sqlite3.connect(memory_path)) as other:
            other.execute("BEGIN IMMEDIATE")
            steps.publish(b"\x00\x01\x00\x00\xff\xff\xff\x7f")
            steps.publish(Step(action=""))
            steps.publish(Step(action="Undock"))
            until(lambda: values(statuses[-1])["skipped"] == "2", client)  # it goes on listening and reporting
            assert "Undock" not in actions(memory_path)
        deliver(client, steps)
    assert actions(memory_path)[-2:] == ["Dock", "Undock"]


def test_on_a_simulated_clock_a_history_without_stamps_or_ids_is_stored_once(client, memory_path):
    steps, sightings = publisher(client, topics.STEPS), publisher(client, topics.SIGHTINGS)
    clock = client.node.create_publisher(Clock, "/clock", 10)
    statuses, histories = health(client, "recorder"), []
    for seconds in (100, 200):
        client.node.create_timer(0.02, partial(clock.publish, Clock(clock=Time(sec=seconds))))
        with recorder(memory_path, use_sim_time=True):
            statuses.clear()
            until(lambda: len(statuses) > 1, client)
            steps.publish(Step(action="Dock"))
            sightings.publish(Sighting(type="mug"))
            deliver(client, steps, sightings)
        client.node.destroy_timer(next(client.node.timers))
        with Store(memory_path) as memory:
            histories.append((list(memory.steps(StepFilter())), list(memory.sightings(SightingFilter()))))
    for first, second in zip(*histories, strict=True):
        assert (len(first), len(second)) == (1, 2) and first[0] in second
    assert histories[0][0][0].start == 100 * stamps.SECOND


def test_the_disk_budget_drops_the_oldest_frames(client, memory_path):
    with Store(memory_path) as memory:
        memory.write([*RECORDS, *(frame(T + n, jpeg=bytes(100_000)) for n in range(30))])
    statuses = health(client, "recorder")
    with recorder(memory_path, disk_budget_mb=1):
        until(lambda: statuses and int(values(statuses[-1]).get("dropped_frames", 0)) > 20, client)
        assert statuses[-1].level == DiagnosticStatus.WARN and "old frames are dropped" in statuses[-1].message
        with Store(memory_path) as memory:
            until(lambda: sum(page_bytes(memory.connection)) <= 10**6)
    with Store(memory_path) as memory:
        assert memory.frame_ids(Span())[-5:] == [f"head@{T + n}" for n in range(25, 30)]
    assert memory_path.stat().st_size <= 10**6 and len(actions(memory_path)) == 2


def test_the_recorder_an_import_forget_and_questions_share_a_file(client, memory_path, tmp_path):
    """Forgetting is done while the import runs, and the catch-up of a restarted recorder does not undo it."""
    log = tmp_path / "log.csv"
    log.write_text("start,action\n" + "".join(f"{1_700_000_000 + n},(Deliver item{n % 500})\n" for n in range(10_000)))
    steps = publisher(client, topics.STEPS)
    steps.publish(Step(action="Whisper", args=["password"], episode="private"))

    def start(*words):
        command = [sys.executable, "-m", "envqa", *words, "--memory", memory_path]
        return subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def count(verb):
        return int(client.ask(Question(f"How many times did you {verb}?", answerer="log")).answer or 0)

    with Nodes({"qa": {"memory": str(memory_path), "encode_ahead": False}}):
        with recorder(memory_path):
            until(lambda: count("whisper"))
            importing, forgetting, delivered = start("import", log), None, []
            while forgetting is None or None in (importing.poll(), forgetting.poll()):
                steps.publish(Step(action="Wave"))
                until(lambda: count("wave") == len(delivered) + 1)
                delivered.append(count("deliver"))
                assert not importing.poll()
                if delivered[-1] and forgetting is None:
                    forgetting = start("forget", "--episode", "private")
            assert (importing.returncode, forgetting.returncode) == (0, 0)
            assert any(0 < so_far < 10_000 for so_far in delivered)  # the recorder had turns during the import
            assert not any(b"password" in path.read_bytes() for path in tmp_path.glob("*.db*"))
        with recorder(memory_path):
            steps.publish(Step(action="Wave"))
            until(lambda: count("wave") == len(delivered) + 1)
        assert count("deliver") == 10_000 and "Whisper" not in actions(memory_path)
