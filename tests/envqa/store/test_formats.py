"""What earlier releases stored. The `.db.gz` and `.mcap` samples were written by release 0.1.0's own commands."""

import gzip
import multiprocessing
import os
import re
import signal
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import envqa
from envqa.cli.main import main
from envqa.records import Step
from envqa.records.timeline import StepFilter, TaskFilter
from envqa.store import Store, migration
from envqa.store.schema import FORMAT_VERSION, KNOWN_FORMATS
from tests.conftest import ROOT
from tests.envqa.english.worlds import local_zone
from tests.envqa.io.ros.robot.traffic import delivery_round
from tests.envqa.store.sample import RECORDS, everything_in
from tests.envqa.store.test_file import run_sql

SAMPLES = Path(__file__).parents[2] / "samples"
OF_THE_LOG = {
    "how many deliveries did you make?": "3",
    "did you deliver anything on 1 March?": "unknown",
    "did you succeed in bringing insulin to ward 5?": "unknown",  # its last step was forgotten
    "how many tasks did you do?": "7",
    "where are you?": "charger",
}
OF_THE_BAG = {
    "why did you fail?": "controller_server: Failed to make progress",
    "how far did you drive?": "9",
    "how many warnings were there?": "2",
    "did you collide?": "no",
    "did you deliver anything?": "unknown",
}


@pytest.fixture(autouse=True)
def _utc():
    with local_zone("UTC"):
        yield


def released(name, folder):
    (folder / "m.db").write_bytes(gzip.decompress((SAMPLES / f"memory-v2-{name}.db.gz").read_bytes()))
    return folder / "m.db"


def said(memory, questions):
    answers = {text: memory.ask(text, now="2026-03-03T18:00", answerer="log") for text in questions}
    return {text: answer.answer or str(answer.status) for text, answer in answers.items()}


def format_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def totals_in(memory):
    statements = [f"SELECT * FROM {table}" for table in ("mentions", "sighted")]
    statements.append("SELECT id, first_start, last_end, last_outcome, cut FROM episodes")
    kept = [sorted(map(tuple, memory.connection.execute(statement))) for statement in statements]
    return kept, memory.action_tally(StepFilter()), memory.task_total(TaskFilter())


def schema_of(path):
    """Without comments, spacing and quotation marks."""
    with closing(sqlite3.connect(path)) as database:
        statements = database.execute("SELECT coalesce(sql, '') FROM sqlite_master")
        return sorted(re.sub(r'--.*|\s|"', "", sql) for (sql,) in statements)


@pytest.mark.parametrize("writable", [False, True])
@pytest.mark.parametrize("version", KNOWN_FORMATS)
def test_every_format_opens_whole(version, writable, tmp_path):
    run_sql(tmp_path / "m.db", (SAMPLES / f"memory-v{version}.sql").read_text())
    (afresh := Store()).write(RECORDS)
    with Store(tmp_path / "m.db", writable=writable) as memory:
        assert everything_in(memory) == RECORDS and totals_in(memory) == totals_in(afresh)
        assert not writable or memory.write([Step(id="new", action="Dock", start=1)])


@pytest.mark.parametrize("version", KNOWN_FORMATS)
def test_every_format_leads_to_todays_schema(version, tmp_path):
    """A change of schema needs a migration and a new sample."""
    run_sql(tmp_path / "sample.db", (SAMPLES / f"memory-v{version}.sql").read_text())
    for name in ("sample.db", "new.db"):
        Store(tmp_path / name).close()
    assert schema_of(tmp_path / "sample.db") == schema_of(tmp_path / "new.db")


@pytest.mark.parametrize(("name", "expected"), [("log", OF_THE_LOG), ("bag", OF_THE_BAG)])
def test_a_reader_leaves_a_released_file_as_it_is_and_follows_its_upgrade(name, expected, tmp_path):
    path = released(name, tmp_path)
    before = path.read_bytes()
    with envqa.Memory(path) as memory:
        assert said(memory, expected) == expected
        steps = list(memory.history().steps())
        assert path.read_bytes() == before
        Store(path).close()
        assert format_of(path) == FORMAT_VERSION
        assert said(memory, expected) == expected and list(memory.history().steps()) == steps


def test_what_a_released_file_holds_is_not_imported_twice_nor_what_it_forgot(tmp_path):
    with envqa.Memory(released("log", tmp_path)) as memory:
        assert memory.import_files(ROOT / "examples" / "ward_robot.csv").steps == 0
        assert said(memory, OF_THE_LOG) == OF_THE_LOG
    with envqa.Memory(released("bag", tmp_path)) as memory:
        bag = delivery_round().bag(tmp_path / "round")
        assert memory.import_files(bag, robot=ROOT / "config" / "robot.example.yaml").steps == 0
        assert said(memory, OF_THE_BAG) == OF_THE_BAG


def test_a_released_export_opens_whole(tmp_path):
    with envqa.Memory() as memory, envqa.Memory(released("bag", tmp_path)) as original:
        assert not memory.import_files(SAMPLES / "exported-v1.mcap").skipped
        assert said(memory, OF_THE_BAG) == OF_THE_BAG
        assert [step.id for step in memory.history().steps()] == [step.id for step in original.history().steps()]


def upgrade_and_die(path, after):
    """With a cache so small that half of the work is in the log by then."""
    statements = migration._from_format_2()

    def dying():
        yield "PRAGMA cache_size = 1"
        yield from statements[: round(after * len(statements))]
        os.kill(os.getpid(), signal.SIGKILL)

    migration._from_format_2 = dying
    Store(path)


@pytest.mark.parametrize("after", [0.2, 0.35, 0.6, 1])
def test_an_upgrade_that_is_killed_halfway_changes_nothing(after, tmp_path):
    path = released("log", tmp_path)
    writer = multiprocessing.get_context("fork").Process(target=upgrade_and_die, args=(path, after))
    writer.start()
    writer.join()
    with envqa.Memory(path) as memory:
        assert (writer.exitcode, said(memory, OF_THE_LOG), format_of(path)) == (-signal.SIGKILL, OF_THE_LOG, 2)
        Store(path).close()
        assert (said(memory, OF_THE_LOG), format_of(path)) == (OF_THE_LOG, FORMAT_VERSION)


def test_an_older_format_that_cannot_be_written_is_read_and_nothing_is_left_beside_it(tmp_path, monkeypatch):
    path = released("log", tmp_path)
    monkeypatch.setattr("os.access", lambda *_: False)
    with envqa.Memory(path) as memory:
        assert said(memory, OF_THE_LOG) == OF_THE_LOG
    assert list(tmp_path.iterdir()) == [path]


def test_an_upgrade_is_waited_for_beyond_the_usual_timeout(tmp_path, monkeypatch):
    monkeypatch.setattr("envqa.store.connection.LOCK_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(path := released("log", tmp_path), check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        (release := threading.Timer(0.5, other.rollback)).start()
        Store(path).close()
        release.join()
    assert format_of(path) == FORMAT_VERSION


def test_a_bag_that_is_imported_again_takes_over_what_a_released_file_has_of_it(tmp_path):
    path = released("bag", tmp_path)
    with envqa.Memory(path) as memory:
        assert list(memory.history().poses())
        memory.import_files(delivery_round().bag(tmp_path / "round"))
        (name,) = set(memory.describe().runs) - {"earlier"}
    assert main(["forget", "--episode", name, "--yes", "--memory", str(path)]) == 0
    with envqa.Memory(path) as memory:
        assert not [*memory.history().poses(), *memory.history().steps()]
    assert b"Failed to make progress" not in path.read_bytes()


def test_a_bag_that_is_imported_again_with_a_name_leaves_no_unnamed_robot(tmp_path):
    with envqa.Memory(released("bag", tmp_path)) as memory:
        memory.import_files(delivery_round().bag(tmp_path / "round"), robot_name="amr1")
        assert memory.describe().robots == ("amr1",) and said(memory, OF_THE_BAG)["how far did you drive?"] == "9"


def test_two_robots_like_rows_in_a_released_file_become_one_step_each(tmp_path):
    path, row = released("bag", tmp_path), "2026-03-05T08:00:00Z,2026-03-05T08:01:00Z,wash,door"
    (tmp_path / "plain.csv").write_text(f"start,end,action,args\n{row}\n{row}\n")
    (tmp_path / "fleet.csv").write_text(f"start,end,action,args,robot\n{row},amr1\n{row},amr2\n")
    with envqa.Memory() as plain:  # which reads the rows as the release did
        plain.import_files(tmp_path / "plain.csv")
        steps = [replace(step, run=0) for step in plain.history().steps()]
    with Store(path) as store:
        store.write(steps)
        store.connection.execute('UPDATE runs SET "end" = ?', (steps[0].end,))
        store.connection.execute('UPDATE coverage SET "end" = ?', (steps[0].end,))
    with envqa.Memory(path) as memory:
        memory.import_files(tmp_path / "fleet.csv")
        assert [step.action for step in memory.history().steps()].count("wash") == 2
