import gc
import multiprocessing
import sqlite3
from contextlib import closing

import pytest

from envqa.records import InputError, Step
from envqa.records.timeline import StepFilter
from envqa.store import Store, turns
from envqa.store.backlog import Backlog
from envqa.store.files import names_of
from envqa.store.ownership import OwnerFile
from tests.envqa.store.sample import RECORDS, everything_in


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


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


@pytest.mark.parametrize("writable", [True, False])
def test_a_memory_that_is_collected_never_waits_for_the_lock_that_its_own_thread_holds(writable, tmp_path, monkeypatch):
    path, waits = tmp_path / "m.db", []
    with Store(path) as memory:
        memory.write([Step(id="s", action="Dock", start=0)])
        unclosed = Store(path, writable=writable)
        with OwnerFile(names_of(path)).locked(0), monkeypatch.context() as patch:
            patch.setattr("envqa.store.ownership.time.sleep", waits.append)
            del unclosed
            gc.collect()
        assert not waits
    with Store(path) as memory:
        assert memory.count_steps(StepFilter()) == 1
