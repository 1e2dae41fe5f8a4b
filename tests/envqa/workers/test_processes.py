import multiprocessing
import os
import signal
import subprocess
import sys

import psutil
import pytest

from envqa.cli.main import main
from envqa.records import InputError
from envqa.workers import Job, Lost, Workers
from tests.conftest import ROOT
from tests.envqa.nodes.support import until
from tests.envqa.workers.jobs import diary, die


def run(job, items, count=2):
    with Workers(count).map(job, items) as results:
        return list(results)


def test_results_keep_their_order_and_each_worker_starts_and_closes_once(tmp_path):
    assert run(diary(tmp_path), ["wait for the last", "a", "b", "last"]) == ["WAIT FOR THE LAST", "A", "B", "LAST"]
    assert len(list(tmp_path.glob("started-*"))) == len(list(tmp_path.glob("closed-*"))) == 2


def test_a_killed_workers_item_is_done_again_but_not_for_ever(tmp_path):
    lost = Lost("3 workers died on it (killed, perhaps for lack of memory)")
    assert run(diary(tmp_path), ["die once", "a"]) == ["DIE ONCE", "A"]
    assert run(diary(tmp_path), ["a", "die", "b"]) == ["A", lost, "B"]


def test_workers_that_cannot_start_are_not_started_for_ever():
    with pytest.raises(InputError, match="workers die as they start"):
        run(Job(die), ["a"])


@pytest.mark.parametrize(
    ("order", "error", "cause"),
    [
        ("refuse", InputError, "needs the 'that' extra"),
        ("open", FileNotFoundError, "absent"),
        ("divide", RuntimeError, r"(?s)in _obey.*ZeroDivisionError"),
    ],
)
def test_an_error_in_a_worker_is_raised_here_and_ends_the_busy_ones(tmp_path, order, error, cause):
    with pytest.raises(error, match=cause):
        run(diary(tmp_path), ["hang", order])
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_workers_do_not_outlive_the_command(tmp_path, stop):
    program = f"from {__name__} import diary, run; run(diary({str(tmp_path)!r}), ['hang', 'hang'])"
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, stderr=subprocess.DEVNULL) as command:
        until(lambda: len(list(tmp_path.glob("started-*"))) == 2)
        workers = [psutil.Process(int(note.name.removeprefix("started-"))) for note in tmp_path.glob("started-*")]
        command.send_signal(stop)
    assert not psutil.wait_procs(workers, timeout=60)[1]


def test_a_worker_with_another_version_is_refused(tmp_path):
    job = diary(tmp_path)
    object.__setattr__(job, "version", "0.0.1")
    with pytest.raises(InputError, match=r"has envqa .*, and this is 0\.0\.1"):
        run(job, ["a"])


def test_a_cluster_needs_its_extra(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "envqa.workers.cluster", raising=False)
    monkeypatch.setattr(os, "environ", os.environ.copy())  # the module sets Ray's variables
    bag = ROOT / "examples" / "warehouse"
    assert main(["import", str(bag), "--memory", str(tmp_path / "m.db"), "--cluster", "no address"]) == 2
    assert "--cluster needs the 'cluster' extra" in capsys.readouterr().err and not any(tmp_path.iterdir())
