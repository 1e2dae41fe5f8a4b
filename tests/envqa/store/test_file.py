import multiprocessing
import re
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from envqa.records import InputError, Step
from envqa.records.timeline import StepFilter
from envqa.store import Store, turns
from envqa.store.backlog import Backlog
from envqa.store.receipts import Receipts
from envqa.store.schema import FORMAT_VERSION, MIGRATIONS
from tests.envqa.store.sample import RECORDS, everything_in

SAMPLES = Path(__file__).parents[2] / "samples"


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def written_afresh():
    memory = Store()
    memory.write(RECORDS)
    return memory


def totals_in(memory):
    tables = ("deed_totals", "action_totals", "sighted", "episodes")
    return [list(map(tuple, memory.connection.execute(f"SELECT * FROM {table}"))) for table in tables]


@pytest.mark.parametrize("version", MIGRATIONS)
def test_every_format_opens_whole(version, tmp_path):
    run_sql(tmp_path / "m.db", (SAMPLES / f"memory-v{version}.sql").read_text())
    with Store(tmp_path / "m.db") as memory:
        assert everything_in(memory) == RECORDS
        assert totals_in(memory) == totals_in(written_afresh())
        assert memory.write([Step(id="new", action="Dock", start=1)])


@pytest.fixture
def outdated(tmp_path, monkeypatch):
    """A file of today's format, as a version that has one more migration finds it."""
    run_sql(tmp_path / "m.db", (SAMPLES / f"memory-v{FORMAT_VERSION}.sql").read_text() + "PRAGMA journal_mode = WAL;")
    migration = "CREATE TABLE tally (steps);\nINSERT INTO tally SELECT count(*) FROM steps"
    monkeypatch.setitem(MIGRATIONS, FORMAT_VERSION + 1, migration)
    monkeypatch.setattr("envqa.store.connection.FORMAT_VERSION", FORMAT_VERSION + 1)
    return tmp_path / "m.db"


def is_upgraded(memory):
    (tally,) = memory.connection.execute("SELECT steps FROM tally")
    return tally["steps"] == sum(isinstance(record, Step) for record in RECORDS) and everything_in(memory) == RECORDS


def test_an_older_format_is_upgraded_once_and_for_good(outdated):
    for writable in (False, True):
        with Store(outdated, writable=writable) as memory:
            assert is_upgraded(memory)
            assert memory.connection.execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION + 1


def test_a_migration_that_fails_changes_nothing(outdated, monkeypatch):
    before = outdated.read_bytes()
    monkeypatch.setitem(MIGRATIONS, FORMAT_VERSION + 1, "DELETE FROM steps;\nDROP TABLE absent")
    with pytest.raises(sqlite3.OperationalError, match="absent"):
        Store(outdated)
    assert outdated.read_bytes() == before


def test_an_older_format_that_cannot_be_written_is_read_from_a_copy(outdated, monkeypatch):
    before = outdated.read_bytes()
    monkeypatch.setattr("os.access", lambda *_: False)
    with Store(outdated, writable=False) as memory, memory.snapshot():
        assert is_upgraded(memory)
    assert outdated.read_bytes() == before and list(outdated.parent.iterdir()) == [outdated]


def test_an_upgrade_is_waited_for_beyond_the_usual_timeout(outdated, monkeypatch):
    monkeypatch.setattr("envqa.store.connection.LOCK_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(outdated, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        (release := threading.Timer(0.5, other.rollback)).start()
        with Store(outdated) as memory:
            assert is_upgraded(memory)
        release.join()


def test_like_messages_of_one_tick_are_heard_at_times_of_their_own():
    receipts = Receipts(Store())
    heard = [receipts.first_heard(published, now) for published, now in ((1, 50), (2, 50), (1, 60), (3, 60))]
    assert heard == [50, 51, 50, 60]


def test_the_latest_sample_has_todays_schema(tmp_path):
    """A change of schema needs a migration and a new sample."""
    run_sql(tmp_path / "sample.db", (SAMPLES / f"memory-v{FORMAT_VERSION}.sql").read_text())
    Store(tmp_path / "new.db").close()
    assert schema_of(tmp_path / "sample.db") == schema_of(tmp_path / "new.db")


def schema_of(path):
    """Without comments and spacing."""
    with closing(sqlite3.connect(path)) as database:
        statements = database.execute("SELECT coalesce(sql, name) FROM sqlite_master ORDER BY name")
        return [re.sub(r"--.*|\s", "", sql) for (sql,) in statements]


def with_format(version, path):
    Store(path).close()
    run_sql(path, f"PRAGMA user_version = {version}")


@pytest.mark.parametrize("writable", [True, False])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text("a shopping list\n" * 20), "not a SQLite file"),
        (lambda path: run_sql(path, "CREATE TABLE recipes (name)"), "another program's SQLite file"),
        (lambda path: with_format(99, path), "has format 99"),
        (lambda path: with_format(1, path), "has format 1, which no release wrote"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_untouched(make, cause, writable, tmp_path):
    path = tmp_path / "m.db"
    make(path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=f"m.db: .*{cause}"):
        Store(path, writable=writable)
    assert path.read_bytes() == before


def test_a_reader_does_not_create_the_file(tmp_path):
    with pytest.raises(InputError, match="no such memory file"):
        Store(tmp_path / "typo.db", writable=False)
    assert list(tmp_path.iterdir()) == []


def write_one_step(path, barrier, number):
    barrier.wait()
    with Store(path) as memory:
        memory.write([Step(id=str(number), action="Dock", start=number)])


def test_processes_that_create_one_file_together_all_succeed(tmp_path):
    context = multiprocessing.get_context("fork")
    barrier = context.Barrier(4)
    writers = [context.Process(target=write_one_step, args=(tmp_path / "m.db", barrier, n)) for n in range(4)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert Store(tmp_path / "m.db").count_steps(StepFilter()) == 4


def test_a_backlog_outlasts_a_lock(tmp_path, monkeypatch):
    monkeypatch.setattr(turns, "LOCK_WAIT_SECONDS", 0.01)
    memory = Store(tmp_path / "m.db")
    backlog = Backlog(memory)
    backlog.add(RECORDS)
    with Store(tmp_path / "m.db").transaction():
        backlog.commit()
        assert (backlog.error, len(backlog)) == ("", len(RECORDS))  # another writer's turn is no error
        backlog.flush()
        assert "locked" in backlog.error
    backlog.commit()
    assert (backlog.error, len(backlog), everything_in(memory)) == ("", 0, RECORDS)
