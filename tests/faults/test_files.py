"""The commands, on a memory that cannot be written."""

import ctypes
import itertools
import json
import multiprocessing
import os
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from envqa.cli.main import main
from envqa.records import Step
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store, turns
from envqa.store.backlog import Backlog
from tests.envqa.nodes.support import until
from tests.envqa.store.model import frame
from tests.envqa.store.sample import RECORDS, everything_in

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1
QUESTION = ("ask", "Did you cool the mug?", "--json")


@pytest.fixture
def path(tmp_path):
    with Store(tmp_path / "disk" / "m.db") as memory:
        memory.write(RECORDS)
    return memory.path


@pytest.fixture
def log(tmp_path):
    rows = (f"{1_700_000_000 + n},Dock,{'.' * 500}\n" for n in range(2000))
    (tmp_path / "log.csv").write_text("start,action,reason\n" + "".join(rows))
    return tmp_path / "log.csv"


def command(*words, memory, prefix=(), before=None):
    words = [*prefix, sys.executable, "-m", "envqa", *words, "--memory", memory]
    return subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL, preexec_fn=before)


def assert_refused(done, cause):
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1 and cause in done.stderr, done.stderr


def assert_unharmed(path):
    with Store(path) as memory:
        assert everything_in(memory) == RECORDS
        assert memory.write([Step(id="new", action="Dock", start=1)])


def obey_permissions():
    """Root does so too, once it has given this up."""
    if os.getuid() == 0:
        assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) == 0


@pytest.mark.parametrize("part", ["file", "folder"])
def test_a_read_only_memory_is_not_written_but_can_be_asked(part, path, log):
    protected, before = path if part == "file" else path.parent, path.read_bytes()
    protected.chmod(0o555)
    assert_refused(command("import", log, memory=path, before=obey_permissions), "m.db: the memory file or its folder")
    assert json.loads(command(*QUESTION, memory=path, before=obey_permissions).stdout)["answer"] == "yes"
    protected.chmod(0o755)
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == before


def test_a_reader_of_a_read_only_memory_sees_what_its_owner_writes_later(path, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(os, "access", lambda *_: False)
        reader = Store(path, writable=False)
    assert_unharmed(path)
    with reader.snapshot():
        assert reader.step("new")


def test_a_full_disk_stops_an_import_harms_nothing_and_can_still_be_asked(path, log, tmp_path):
    """A real file system of one megabyte, which an ordinary user may mount in a namespace of their own."""
    (small := tmp_path / "small").mkdir()
    mount = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=1m none "$0" && echo mounted && read _', small]
    with subprocess.Popen(mount, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine lets no user mount a file system")
        inside = ["nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]
        from_outside = Path(f"/proc/{holder.pid}/root{small}")
        shutil.copy(path, from_outside)
        assert_refused(command("import", log, memory=small / "m.db", prefix=inside), "m.db: the disk is full")
        with pytest.raises(OSError, match="No space"):
            (from_outside / "ballast").write_bytes(bytes(2**20))
        assert json.loads(command(*QUESTION, memory=small / "m.db", prefix=inside).stdout)["answer"] == "yes"
        assert_refused(command("forget", "--episode", "e1", memory=small / "m.db", prefix=inside), "full")
        shutil.copytree(from_outside, tmp_path / "copy")
    assert_unharmed(tmp_path / "copy" / "m.db")


def test_so_does_a_limit_on_the_size_of_files(path, log):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    log.write_text(log.read_text().replace("." * 500, "." * 300))  # it is sorted without a temporary file
    assert_refused(command("import", log, memory=path, before=limit), "m.db: the disk could not be read or written")
    assert_unharmed(path)


def test_a_lock_that_is_never_released_is_named(path, log, monkeypatch, capsys):
    monkeypatch.setattr(turns, "LOCK_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert main(["import", str(log), "--memory", str(path)]) == 2
        assert "m.db: another program keeps the memory file locked" in capsys.readouterr().err
        assert main([*QUESTION, "--memory", str(path)]) == 0
    assert_unharmed(path)


class Clock:
    """Time passes only when a writer sleeps, and `meanwhile` is then what another program does."""

    def __init__(self):
        self.now, self.meanwhile = 0.0, lambda: None

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        self.meanwhile()


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(turns, "time", clock := Clock())
    monkeypatch.setattr(turns, "LOCK_WAIT_SECONDS", 1.0)
    return clock


def test_a_writer_that_never_pauses_starves_nobody(path, clock):
    with Store(path) as hog, Store(path) as memory, closing(sqlite3.connect(path, timeout=0)) as other:
        with hog.transaction():
            clock.now += 0.05
        left = clock.now
        clock.meanwhile = lambda: other.executescript("BEGIN IMMEDIATE; COMMIT")  # the lock is free while it rests
        with hog.transaction():
            rest = clock.now - left
        assert rest == pytest.approx(0.01)

        for delay in (0.013, 0.117, 0.5):  # whenever so short a rest comes, a writer that waits gets in
            other.execute("BEGIN IMMEDIATE")
            clock.meanwhile = partial(release_between, other, clock, clock.now + delay, clock.now + delay + rest)
            assert memory.write([Step(id=str(delay), action="Dock", start=1)])


def release_between(connection, clock, since, until):
    if since <= clock.now < until:
        connection.commit()


def test_a_long_transaction_is_waited_for_while_it_is_seen_to_work(path, clock):
    with Store(path) as memory, closing(sqlite3.connect(path)) as other:
        other.executescript("PRAGMA cache_size = 10; BEGIN IMMEDIATE")
        due = [0.6, 1.2, 1.8, 2.4]

        def work():
            if due and clock.now >= due[0]:
                other.execute("INSERT INTO derived VALUES (?, '', zeroblob(100000))", (str(due.pop(0)),))
            release_between(other, clock, 3, 4)

        clock.meanwhile = work
        assert memory.write([Step(id="new", action="Dock", start=1)]) and memory.derived("2.4", "")


def write_for_ever(path, first):
    backlog = Backlog(Store(path))
    for number in itertools.count(first):
        backlog.add([Step(id=str(number), action="Dock", start=number), frame(number, jpeg=b"\xee" * 50_000)])
        backlog.commit()


def test_a_writer_that_is_killed_in_the_midst_of_writing_leaves_whole_commits(tmp_path):
    """The recorder mostly waits. This does nothing but write, so the kills land in transactions and checkpoints."""
    path, chance, stored = tmp_path / "m.db", random.Random(0), 0
    Store(path).close()

    def count():
        with Store(path, writable=False) as reader:
            return reader.count_steps(StepFilter())

    for _ in range(20):
        writer = multiprocessing.get_context("fork").Process(target=write_for_ever, args=(path, stored))
        writer.start()
        try:
            visible = until(lambda stored=stored: max(count() - stored, 0)) + stored
            time.sleep(chance.uniform(0, 0.01))
        finally:
            writer.kill()
            writer.join()
        with Store(path) as memory:
            stored = memory.count_steps(StepFilter())
            assert stored >= visible and memory.frame_ids(Span()) == [f"head@{n}" for n in range(stored)]
    with Store(path) as memory:
        assert {each.jpeg for each in memory.frames(Span())} == {b"\xee" * 50_000}
        assert memory.connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"


def test_a_damaged_memory_is_named_as_such(path, capsys):
    path.write_bytes(path.read_bytes()[:20_000])
    assert main([*QUESTION, "--memory", str(path)]) == 2
    assert "m.db: the memory file is damaged" in capsys.readouterr().err


def test_a_refused_import_leaves_no_memory_behind(tmp_path):
    (tmp_path / "log.csv").write_text("start,action\nteatime,Dock\n")
    assert main(["import", str(tmp_path / "log.csv"), "--memory", str(tmp_path / "new" / "m.db")]) == 2
    assert not (tmp_path / "new").exists()
