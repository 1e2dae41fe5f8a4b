"""`envqa import --workers` gives the memory that one process gives, whatever befalls it."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from envqa.cli.main import main
from envqa.io import spooling
from envqa.io.importer import import_paths
from envqa.records import InputError
from envqa.store import Store
from envqa.store.contents import records_in
from envqa.workers import Workers
from tests.envqa.io.export.test_export import exported_from, unclocked
from tests.envqa.io.ros.robot.traffic import INFO, T, Traffic
from tests.envqa.io.runs.sources import driving, log
from tests.envqa.io.sample import write_bag
from tests.envqa.nodes.support import until
from tests.envqa.workers.jobs import die

BAGS = 6


def write_bags(folder):
    """Each takes a worker a good part of a second."""
    for number in range(BAGS):
        traffic = Traffic(T + 100 * number).begins(0, 5, 0).log(5, INFO, "bt_navigator", "Goal succeeded")
        for line in range(600):
            traffic.log(line / 200, INFO, "driver", f"cycle {line}")
        driving(metres=5, y=number, traffic=traffic).bag(folder / f"run{number}")
    return folder


def stored(path):
    with Store(path, writable=False) as memory:
        return list(map(repr, records_in(memory)))


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    return write_bags(tmp_path_factory.mktemp("spooling") / "bags")


def test_workers_give_the_same_memory_and_the_same_account(tmp_path, capsys):
    folder = tmp_path / "mixed"
    log(folder / "log.csv", "time,action", "09:00,dock")
    write_bag(folder / "camera")
    driving(T + 100).bag(folder / "drive")
    driving(T + 100, metres=12).bag(folder / "drive, longer")
    driving(T + 200, y=5, topic="/amr2/odom", traffic=driving(T + 200, topic="/amr1/odom")).bag(folder / "fleet")
    for name in ("first", "second"):  # where their episodes lie depends on the memory
        exported_from(unclocked(Store(), name), folder / f"export, {name}")
    (cut,) = driving(T + 300).bag(folder / "cut").glob("*.mcap")
    cut.write_bytes(cut.read_bytes()[:40_000])
    (folder / "bad.mcap").write_bytes(b"not a bag")

    said = []
    for name, options in (("one.db", []), ("two.db", ["--workers", "2"])):
        assert main(["import", str(folder), "--json", "--memory", str(tmp_path / name), *options]) == 0
        said.append(capsys.readouterr())
    assert said[0] == said[1] and json.loads(said[1].out)["inputs"] == 8
    assert "bad.mcap: not a bag in mcap" in said[1].err and "cut short or damaged" in said[1].err
    assert stored(tmp_path / "one.db") == stored(tmp_path / "two.db")


class Deadly(spooling.SalvagedBag):
    def __iter__(self):
        return die() if self.name == "run1" else super().__iter__()


def test_a_named_bag_that_kills_its_workers_is_refused_and_those_before_it_are_kept(bags, monkeypatch):
    monkeypatch.setattr(spooling, "SalvagedBag", Deadly)
    with pytest.raises(InputError, match=r"run1: 3 workers died on it \(killed.*\(the 1 read before it are stored\)"):
        import_paths([bags / "run0", bags / "run1"], memory := Store(), workers=Workers(2))
    assert memory.episode("run0")


def test_ctrl_c_and_a_killed_worker_lose_nothing(bags, tmp_path):
    drafts, memory = tmp_path / "tmp", tmp_path / "m.db"
    drafts.mkdir()

    def start():
        words = [sys.executable, "-m", "envqa", "import", bags, "--memory", memory, "--workers", "2"]
        environment = os.environ | {"TMPDIR": str(drafts)}
        return subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True)

    def kill_a_reader(command):
        for child in psutil.Process(command.pid).children():
            with suppress(psutil.Error):
                child.suspend()
                if any(file.path.endswith(".mcap") for file in child.open_files()):
                    child.kill()
                    return True
                child.resume()
        return command.poll() is not None

    with start() as command:
        until(memory.exists)
        os.killpg(command.pid, signal.SIGINT)  # as a terminal does
        (line,) = command.communicate()[1].splitlines()
    assert command.returncode == 128 + signal.SIGINT and "the same command adds the rest" in line
    assert not any(drafts.iterdir())

    with start() as command:
        until(lambda: kill_a_reader(command))
        (line,) = command.communicate()[1].splitlines()
    assert command.returncode == 0 and "is done again" in line and not any(drafts.iterdir())
    assert main(["import", str(bags), "--memory", str(tmp_path / "one.db")]) == 0
    assert stored(memory) == stored(tmp_path / "one.db")
