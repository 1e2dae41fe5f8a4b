"""Commits reach the disk, only the owner can read them, and reading changes nothing."""

import os
import re
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing

import pytest
from envqa_interfaces import msg

from envqa.cli.main import main
from envqa.io.ros import topics
from envqa.records.errors import StorageError
from envqa.store import Store, connection
from envqa.store.schema import FORMAT_VERSION
from tests.conftest import ROOT
from tests.envqa.nodes.support import deliver, publisher, until
from tests.envqa.store.sample import RECORDS, everything_in
from tests.envqa.viewer.conftest import serve  # noqa: F401
from tests.envqa.viewer.web import ask
from tests.faults.test_replacing import killed_after

needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="strace is not on the PATH")


def traced(trace, *words):
    calls = "trace=pwrite64,fsync,fdatasync"
    return ["strace", "--seccomp-bpf", "-fy", "-s0", "-e", calls, "-o", trace, sys.executable, "-m", *words]


def calls_on_the_log(trace):
    """As "w" for a write and "s" for a sync."""
    found = re.findall(r"(pwrite64|sync)\(\d+<[^>]*-wal>", trace.read_text())
    return "".join("s" if call == "sync" else "w" for call in found)


@needs_strace
def test_the_recorder_syncs_by_itself_and_before_flush_replies(client, tmp_path):
    trace, steps = tmp_path / "trace", publisher(client, topics.STEPS)
    command = traced(trace, "envqa.nodes.recorder", "--ros-args", "-p", f"memory:={tmp_path / 'm.db'}")
    with subprocess.Popen(command, start_new_session=True) as strace:
        try:
            deliver(client, steps)
            for _ in range(3):
                before = calls_on_the_log(trace).count("w")
                steps.publish(msg.Step(action="Dock"))
                deliver(client, steps)
                calls = calls_on_the_log(trace)
                assert calls.count("w") > before and calls.endswith("s")
            began = time.monotonic()
            for _ in range(50):
                steps.publish(msg.Step(action="Dock"))
                time.sleep(0.03)
            until(lambda: len(now := calls_on_the_log(trace)) > len(calls) + 50 and now.endswith("s"))
            syncs = calls_on_the_log(trace)[len(calls) :].count("s")
            assert syncs <= 5 * (time.monotonic() - began + 1)  # and not one for each commit
        finally:
            os.killpg(strace.pid, signal.SIGTERM)


@needs_strace
def test_an_import_and_forgetting_are_on_the_disk_when_they_return(tmp_path):
    path, trace = tmp_path / "m.db", tmp_path / "trace"
    with Store(path), Store(path, writable=False) as reader:  # so that the commands are not the last to close
        for words in (("import", ROOT / "examples/ward_robot.csv"), ("forget", "--yes", "--episode", "latest")):
            subprocess.run(traced(trace, "envqa", *words, "--memory", path), check=True)
            assert re.search("w.*s$", calls_on_the_log(trace))
        assert reader.episode("latest")


def test_only_what_envqa_makes_is_made_private(tmp_path):
    def mode(path):
        return stat.S_IMODE(path.stat().st_mode)

    tmp_path.chmod(0o755)
    with Store(path := tmp_path / "a" / "b" / "m.db") as memory:
        memory.write(RECORDS)
        assert [mode(file) for file in path.parent.iterdir()] == [0o600] * 4
    assert [mode(folder) for folder in path.parents[:3]] == [0o700, 0o700, 0o755]
    path.chmod(0o664)
    with Store(path):
        assert {mode(file) for file in path.parent.iterdir()} == {0o664}


@pytest.mark.parametrize("was_killed", [False, True])
def test_reading_changes_nothing_and_leaves_nothing(was_killed, tmp_path, serve):  # noqa: F811
    def files():
        kept = (file for file in path.parent.iterdir() if file.name in ("memory.db", "memory.db-wal"))
        return sorted(path.parent.iterdir()), {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in kept}

    path = tmp_path / "envqa" / "memory.db"
    if was_killed:
        killed_after(lambda memory: memory.write(RECORDS), path)
    else:
        with Store(path) as memory:
            memory.write(RECORDS)
    before = files()
    with Store(path, writable=False) as memory:
        assert everything_in(memory) == RECORDS
    assert main(["ask", "Did you cool the mug?", "--memory", str(path)]) == 0
    assert main(["export", "--out", str(tmp_path / "out.mcap"), "--memory", str(path)]) == 0
    assert files() == before
    assert ask(serve(path).url, "Did you cool the mug?")["answer"] == "yes"
    assert files()[1][path] == before[1][path]


def test_a_reader_connects_again_when_the_format_has_changed(tmp_path, monkeypatch):
    def set_format(version):
        with closing(sqlite3.connect(path)) as other:
            other.execute(f"PRAGMA user_version = {version}")

    def views():
        with reader.snapshot():
            return len(reader.connection.execute("SELECT * FROM sqlite_temp_master").fetchall())

    Store(path := tmp_path / "m.db").close()
    monkeypatch.setattr(connection, "FORMAT_VERSION", FORMAT_VERSION + 1)
    monkeypatch.setattr(connection, "KNOWN_FORMATS", (FORMAT_VERSION, FORMAT_VERSION + 1))
    monkeypatch.setattr(connection.migration, "show_as_current", lambda db: db.execute("CREATE TEMP TABLE shown (a)"))
    with Store(path, writable=False) as reader:
        assert views() == 1
        set_format(FORMAT_VERSION + 1)
        assert (views(), reader.generation) == (0, 0)
        set_format(99)
        with pytest.raises(StorageError, match="format 99"):
            views()
