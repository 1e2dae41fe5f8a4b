import multiprocessing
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
from envqa.store.schema import FORMAT_VERSION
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


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_opens_whole(version, tmp_path):
    run_sql(tmp_path / "m.db", (SAMPLES / f"memory-v{version}.sql").read_text())
    with Store(tmp_path / "m.db") as memory:
        assert everything_in(memory) == RECORDS
        assert totals_in(memory) == totals_in(written_afresh())
        assert memory.write([Step(id="new", action="Dock", start=1)])


def first_format(path):
    run_sql(path, (SAMPLES / "memory-v1.sql").read_text() + "PRAGMA journal_mode = WAL;")
    return path


def test_an_older_format_that_cannot_be_written_is_read_from_a_copy(tmp_path, monkeypatch):
    before = (path := first_format(tmp_path / "m.db")).read_bytes()
    afresh = written_afresh()
    monkeypatch.setattr("os.access", lambda *_: False)
    with Store(path, writable=False) as memory, memory.snapshot():
        assert everything_in(memory) == RECORDS and totals_in(memory) == totals_in(afresh)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_an_upgrade_is_waited_for_beyond_the_usual_patience(tmp_path, monkeypatch):
    monkeypatch.setattr("envqa.store.connection.LOCK_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(first_format(tmp_path / "m.db"), check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        (release := threading.Timer(0.5, other.rollback)).start()
        with Store(tmp_path / "m.db") as memory:
            assert everything_in(memory) == RECORDS
        release.join()


def test_like_messages_of_one_tick_are_heard_at_times_of_their_own():
    receipts = Receipts(Store())
    heard = [receipts.first_heard(published, now) for published, now in ((1, 50), (2, 50), (1, 60), (3, 60))]
    assert heard == [50, 51, 50, 60]


def test_the_latest_sample_has_todays_schema(tmp_path):
    """A change of schema needs a migration and a new sample."""
    run_sql(tmp_path / "sample.db", (SAMPLES / f"memory-v{FORMAT_VERSION}.sql").read_text())
    Store(tmp_path / "new.db").close()
    sample, new = (
        sqlite3.connect(tmp_path / name).execute("SELECT sql FROM sqlite_master ORDER BY name").fetchall()
        for name in ("sample.db", "new.db")
    )
    assert sample == new


def later_format(path):
    Store(path).close()
    run_sql(path, "PRAGMA user_version = 99")


@pytest.mark.parametrize("writable", [True, False])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text("a shopping list\n" * 20), "not a SQLite file"),
        (lambda path: run_sql(path, "CREATE TABLE recipes (name)"), "another program's SQLite file"),
        (later_format, "has format 99"),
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
