"""A memory that is deleted, moved or overwritten: under open stores, after a kill, and under running nodes."""

import multiprocessing
import os
import shutil
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from envqa_interfaces import msg

import envqa
from envqa.io.ros import topics
from envqa.nodes.supervisor import Nodes
from envqa.records import Step
from envqa.records.answers import Question
from envqa.records.errors import StorageError
from envqa.records.timeline import StepFilter
from envqa.store import Store
from envqa.store.backlog import Backlog
from tests.envqa.nodes.support import deliver, health, publisher, until
from tests.envqa.store.model import frame
from tests.envqa.viewer.conftest import serve  # noqa: F401
from tests.envqa.viewer.web import ask, get
from tests.faults.test_recorder import actions, values

# What is typed in the memory's folder, and what the memory then holds
CHANGES = {
    "rm memory.db": [],
    "rm memory.db*": [],
    'rm -r "$PWD"': [],
    "mv memory.db old.db": [],
    "mv ../backup.db memory.db": ["Sweep"],
    "cp ../backup.db memory.db": ["Sweep"],
    "rm memory.db; cp ../backup.db memory.db": ["Sweep"],
    "mv memory.db old.db; mv ../backup.db memory.db": ["Sweep"],
}
every_change = pytest.mark.parametrize(("change", "held"), CHANGES.items(), ids=list(CHANGES))


def step(action, start=1):
    return Step(id=action, action=action, start=start)


@pytest.fixture
def path(tmp_path):
    with Store(tmp_path / "backup.db") as backup:
        backup.write([step("Sweep")])
    return tmp_path / "envqa" / "memory.db"


def shell(command, path):
    subprocess.run(command, shell=True, check=True, cwd=path.parent)


def assert_whole(path, expected):
    assert actions(path) == expected
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def killed_after(work, path):
    """Leaves the log with commits that the file lacks."""

    def write():
        memory = Store(path)
        memory.sync = lambda **_: None
        work(memory)
        os.kill(os.getpid(), signal.SIGKILL)

    (process := multiprocessing.get_context("fork").Process(target=write)).start()
    process.join()
    assert process.exitcode == -signal.SIGKILL and path.with_name("memory.db-wal").stat().st_size


def dock(memory):
    memory.write([step("Dock")])


@every_change
@pytest.mark.parametrize("first", ["writer", "reader", "newcomer", "close"])
def test_open_stores_follow_whichever_notices_first(change, held, first, path):
    writer = Store(path)
    dock(writer)
    reader = Store(path, writable=False)
    half_read = reader.connection.execute("SELECT * FROM sqlite_master")
    assert half_read.fetchone() and reader.vocabulary().actions == {"Dock"}
    shell(change, path)
    if first == "close":
        reader.close(), writer.close()
        writer, reader = Store(path), Store(path, writable=False)
    elif held and first == "reader":
        with reader.snapshot():
            assert reader.vocabulary().actions == set(held)
    elif held and first == "newcomer":
        assert actions(path) == held
    writer.write([step("Wave", 2)])
    with reader.snapshot():
        assert [each.action for each in reader.steps(StepFilter())] == [*held, "Wave"]
    assert writer.generation == reader.generation == (first != "close") and writer.identity == reader.identity
    writer.close(), reader.close()
    assert not list(path.parent.glob("memory.db-*"))
    assert_whole(path, [*held, "Wave"])
    if "old.db" in change:
        assert_whole(path.with_name("old.db"), ["Dock"])


@every_change
@pytest.mark.parametrize("first", ["writer", "reader"])
def test_a_killed_writers_log_is_never_applied_to_another_file(change, held, first, path):
    killed_after(dock, path)
    shell(change, path)
    if held and first == "reader":
        before = path.read_bytes()
        assert actions(path) == held and path.read_bytes() == before
    Store(path).close()
    assert_whole(path, held)
    if "old.db" in change:
        assert_whole(path.with_name("old.db"), ["Dock"])


@pytest.mark.parametrize(
    "change",
    ["touch memory.db", "chmod 640 memory.db", "rm memory.db-owner", "cp -a . ../new; rm ./*; mv ../new/* ."],
)
def test_a_killed_writers_log_is_kept_for_its_own_file(change, path):
    killed_after(dock, path)
    shell(change, path)
    assert_whole(path, ["Dock"])


@pytest.mark.parametrize("mode", ["PASSIVE", "RESTART", "TRUNCATE"])
def test_another_programs_writing_is_no_replacement(mode, path):
    with Store(path) as memory, closing(sqlite3.connect(path, isolation_level=None)) as other:
        for number in range(5):
            memory.write([frame(number, jpeg=bytes([number]) * 30_000)])
            other.execute("DELETE FROM pixels")
            other.executescript("VACUUM" if number % 2 else "PRAGMA incremental_vacuum")
            other.execute(f"PRAGMA wal_checkpoint({mode})")
        dock(memory)
        assert memory.generation == 0


def test_busy_writers_and_readers_never_take_their_own_file_for_another(path):
    generations = []

    def work(number):
        with Store(path) as memory, Store(path, writable=False) as reader:
            for n in range(60):
                memory.write([step(f"A{number}x{n}"), frame(number * 100 + n, jpeg=os.urandom(100_000))])
                with reader.snapshot():
                    assert reader.step(f"A{number}x{n}")
                    if n % 7 == number:
                        memory.sync()
            generations.append(memory.generation + reader.generation)

    threads = [threading.Thread(target=work, args=(number,)) for number in range(3)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    assert generations == [0, 0, 0] and len(actions(path)) == 180


def test_nor_is_a_commit_that_another_program_slips_into_a_checkpoint(path):
    with Store(path) as memory, closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as other:
        dock(memory)
        slip_in = "INSERT INTO derived VALUES ('model', '', x'00')"
        memory.connection.set_trace_callback(lambda sql: sql.endswith("timeout = 0") and other.execute(slip_in))
        memory.sync()
        memory.connection.set_trace_callback(None)
        with memory.snapshot():
            assert memory.derived("model", "") and memory.generation == 0


def test_a_copy_of_the_same_memory_takes_it_back(path):
    with Store(path) as memory:
        dock(memory)
    shutil.copy(path, path.with_name("earlier.db"))
    with Store(path) as memory:
        memory.write([step("Wave", 2)])
        memory.sync()
        shell("cp earlier.db memory.db", path)
        memory.write([step("Bow", 3)])
    assert_whole(path, ["Dock", "Bow"])


@pytest.mark.parametrize("change", ["rm memory.db-*", "rm memory.db-shm", "rm memory.db-wal"])
def test_deleting_the_log_under_a_writer_loses_nothing(change, path):
    with Store(path) as memory, Store(path, writable=False) as reader:
        dock(memory)
        shell(change, path)
        memory.write([step("Wave", 2)])
        with reader.snapshot():
            assert reader.count_steps(StepFilter()) == 2
    assert_whole(path, ["Dock", "Wave"])


def test_a_file_that_is_moved_away_and_back_is_whole(path):
    with Store(path) as memory, Store(path, writable=False) as idle:
        dock(memory)
        shell("mv memory.db ../away.db", path)
        memory.write([step("Wave", 2)])
        shell("mv ../away.db memory.db", path)
        memory.write([step("Bow", 3)])
        with idle.snapshot():
            assert idle.step("Bow")
    assert_whole(path, ["Dock", "Bow"])


def test_a_transaction_that_a_replacement_overtakes_is_not_kept(path):
    with Store(path) as memory, pytest.raises(StorageError, match="replaced"), memory.transaction():
        dock(memory)
        shell("cp ../backup.db memory.db", path)
    assert_whole(path, ["Sweep"])


def test_steps_wait_for_a_slow_copy(path):
    backup = (path.parent.parent / "backup.db").read_bytes()
    with Store(path) as memory:
        (backlog := Backlog(memory)).add([step("Wave", 2)])
        shell("head -c 20000 ../backup.db > memory.db", path)
        backlog.flush()
        assert backlog.error and path.read_bytes() == backup[:20000]
        shell("tail -c +20001 ../backup.db >> memory.db", path)
        backlog.flush()
    assert_whole(path, ["Sweep", "Wave"])


def test_what_was_worked_out_from_the_old_file_is_not_kept_in_the_new(path):
    with Store(path.parent.parent / "backup.db") as backup, Store(path) as memory:
        backup.write([frame(1)]), memory.write([frame(2)])
        backup.close()
        shell("mv ../backup.db memory.db", path)
        memory.keep_vectors("model", 1, b"old")
        assert memory.vectors("model").counts() == (0, 1)


@pytest.mark.parametrize("verb", ["mv", "cp"])
def test_python_and_the_viewer_follow_and_end_their_conversations(verb, path, serve):  # noqa: F811
    with Store(path) as memory:
        dock(memory)
    url = serve(path).url
    with envqa.Memory(path) as memory:
        assert memory.ask("Did you dock?", conversation="c").answer == ask(url, "Did you dock?")["answer"] == "yes"
        assert memory.ask("How many times?", conversation="c").answer == "1"
        revision = get(url, "server")["revision"]
        shell(f"{verb} ../backup.db memory.db", path)
        assert memory.ask("How many times?", conversation="c").status == "not_understood"
        assert memory.ask("Did you sweep?").answer == ask(url, "Did you sweep?")["answer"] == "yes"
        assert get(url, "server")["revision"] != revision


def test_running_nodes_follow_every_change_and_say_so(client, path):
    backup = path.parent.parent / "backup.db"
    original, steps = backup.read_bytes(), publisher(client, topics.STEPS)
    reports = [health(client, node) for node in ("recorder", "qa")]

    def replacements():
        return [int(values(statuses[-1]).get("memory_replaced", 0)) if statuses else -1 for statuses in reports]

    def count(verb):
        return int(client.ask(Question(f"How many times did you {verb}?", answerer="log")).answer or 0)

    with Nodes({"recorder": {"memory": str(path)}, "qa": {"memory": str(path), "encode_ahead": False}}):
        steps.publish(msg.Step(action="Wave"))
        deliver(client, steps)
        until(lambda: min(len(statuses) for statuses in reports) > 1, client)
        for change, held in CHANGES.items():
            backup.write_bytes(original)
            before = replacements()
            shell(change, path)
            steps.publish(msg.Step(action="Wave"))
            deliver(client, steps)
            assert (count("wave"), count("sweep")) == (1, len(held)), change
            until(lambda before=before: all(map(int.__gt__, replacements(), before)), client)
            for statuses in reports:
                assert statuses[-1].level == DiagnosticStatus.WARN and "deleted or replaced" in statuses[-1].message
            assert_whole(path, [*held, "Wave"])
            if "old.db" in change:
                assert "Wave" in actions(path.with_name("old.db"))
    assert not list(path.parent.glob("memory.db-*"))
