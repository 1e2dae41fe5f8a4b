"""The four commands on a real Ray cluster, against their results in one process."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
import torch
import yaml

from envqa.cli.main import main
from envqa.package_data import CONFIG
from envqa_vision.models import tensor_files
from tests.envqa.io.test_spooling import BAGS, stored, write_bags
from tests.envqa.nodes.support import until
from tests.envqa.workers.cluster import ADDRESS, can_be_made, local_cluster
from tests.envqa_research.datasets.test_collect import content

EPISODES = 5
COLLECT = ("collect", f"generated:look_at_obj_in_light:{EPISODES}", "--sim", "embedded", "--json")
ENVQA = (sys.executable, "-m", "envqa")


@pytest.fixture(scope="module")
def cluster():
    if not can_be_made():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Ray runs only in namespaces, which cannot be made here")
    with local_cluster(cpus=2, gpus=1) as running:
        yield running


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    folder = tmp_path_factory.mktemp("here") / "bags"
    subprocess.run([*ENVQA, *COLLECT, "--out", folder], check=True)
    return folder


def here(*words):
    assert main(list(map(str, words))) == 0


def finish(process, status=0):
    output, errors = process.communicate()
    assert process.returncode == status, errors
    return output, errors


def with_a_worker_killed(cluster, words, cwd, halfway):
    """The command's JSON. It has one worker, which must be busy for as long as the command has work."""
    until(lambda: not cluster.workers())
    process = cluster.start([*ENVQA, *words, "--cluster", ADDRESS, "--workers", 1], cwd)
    until(lambda: cluster.workers() or process.poll() is not None, seconds=400)
    workers = cluster.workers()  # beforehand, since the search takes as long as a small episode
    until(lambda: halfway() or process.poll() is not None, seconds=400)
    for worker in workers:
        worker.kill()
    output, errors = finish(process)
    assert errors.count("is done again") == 1, errors
    return json.loads(output)


def is_halfway_through_a_bag(folder):
    with suppress(FileNotFoundError):  # a draft was renamed during the search
        return any(folder.glob("[!.]*")) and any(folder.glob(".unfinished-*/*/*.mcap"))


def test_a_collection_survives_ctrl_c_and_a_killed_worker(cluster, bags, tmp_path):
    words, out = (*COLLECT, "--out", "bags"), tmp_path / "bags"
    interrupted = cluster.start([*ENVQA, *words, "--cluster", ADDRESS, "--workers", 1], tmp_path)
    (command,) = until(psutil.Process(interrupted.pid).children)  # beforehand, or the work may end first
    until(lambda: is_halfway_through_a_bag(out) or interrupted.poll() is not None)
    command.send_signal(signal.SIGINT)
    assert finish(interrupted, 128 + signal.SIGINT) == ("", "")
    assert not any(out.glob(".*"))
    whole = len(list(out.iterdir()))

    counts = with_a_worker_killed(cluster, words, tmp_path, lambda: is_halfway_through_a_bag(out))
    assert counts["episodes"] == counts["completed"] == EPISODES > counts["resumed"] >= whole > 0
    assert {bag.name: content(bag) for bag in out.iterdir()} == {bag.name: content(bag) for bag in bags.iterdir()}


@pytest.mark.slow
def test_features_are_the_same_after_a_killed_worker(cluster, bags, tmp_path):
    preset = yaml.safe_load((CONFIG / "t5_cpu.yaml").read_text())
    preset["model"]["encoder"] |= {"weights": "untrained", "size": 64}
    (tmp_path / "t5.yaml").write_text(yaml.safe_dump(preset))
    words = ("train", "t5", bags, "--preset", tmp_path / "t5.yaml", "--features-only", "--json", "--cache")
    counts = with_a_worker_killed(cluster, (*words, "there"), tmp_path, lambda: any(tmp_path.glob("there/[!.]*/*")))
    here(*words, tmp_path / "here")

    def cache(name):
        files = [path for path in (tmp_path / name).rglob("*") if path.is_file()]
        return {
            file.relative_to(tmp_path / name): (tensor_files.describe(file), tensor_files.read(file)) for file in files
        }

    ours, theirs = cache("here"), cache("there")
    assert ours.keys() == theirs.keys() and len(ours) == counts["episodes"] == EPISODES
    for name, (description, tensors) in ours.items():
        assert description == theirs[name][0]
        if not torch.cuda.is_available():  # or only one of the two may have used it
            assert torch.equal(tensors["maps"], theirs[name][1]["maps"])
    assert not any(tmp_path.glob("there/.*"))


def test_an_evaluation_is_the_same_after_a_killed_worker(cluster, bags, tmp_path):
    def has_finished_a_bag():
        return any(journal.stat().st_size for journal in tmp_path.glob("there/progress-*"))

    words = ("eval", bags, "--suite", "dechant", "--per-type", 20, "--json", "--out")
    report = with_a_worker_killed(cluster, (*words, "there"), tmp_path, has_finished_a_bag)
    here(*words, tmp_path / "here")
    ours = json.loads((tmp_path / "here" / "report.json").read_text())
    assert report["episodes"] == EPISODES and report | {"latency_ms": 0} == ours | {"latency_ms": 0}
    for name in ("questions.json", "predictions.json"):
        assert (tmp_path / "there" / name).read_text() == (tmp_path / "here" / name).read_text()


def test_an_import_is_the_same_after_a_killed_worker(cluster, tmp_path):
    folder = write_bags(tmp_path / "bags")
    words = ("import", folder, "--json", "--memory")
    report = with_a_worker_killed(cluster, (*words, "there/m.db"), tmp_path, (tmp_path / "there/m.db").exists)
    here(*words, tmp_path / "here.db")
    assert report["inputs"] == BAGS and stored(tmp_path / "there/m.db") == stored(tmp_path / "here.db")
    assert not any(tmp_path.glob("there/.unfinished-*"))


def test_workers_share_the_gpu_if_their_job_uses_one(cluster, tmp_path):
    program = f"""
from envqa.workers import Workers
from tests.envqa.workers.jobs import diary
for count, uses_gpu, items in ((2, True, ["gpu", "wait for the last", "last"]), (1, False, ["gpu"])):
    with Workers(count, {ADDRESS!r}).map(diary(".", uses_gpu=uses_gpu), items) as results:
        replies = [result or "none" for result in results]
    print(*replies, sep=", ")
"""
    output, _ = finish(cluster.start([sys.executable, "-c", program], tmp_path))
    assert output.splitlines() == ["0, WAIT FOR THE LAST, LAST", "none"]
    assert len(list(tmp_path.glob("closed-*"))) == 3


def test_a_folder_that_is_not_shared_is_refused(cluster, tmp_path):
    """The workers have a folder of that name too, but it is another."""
    (tmp_path / "bags").mkdir()
    with_its_own_disk = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs bags && exec "$@"', "sh"]
    command = [*with_its_own_disk, *ENVQA, *COLLECT, "--out", "bags", "--cluster", ADDRESS, "--workers", 1]
    (line,) = finish(cluster.start(command, tmp_path), 2)[1].splitlines()
    assert line.startswith("envqa collect: bags: a worker on ") and "cannot see it" in line
    assert not any((tmp_path / "bags").iterdir())


def test_a_wrong_address_is_refused(cluster, tmp_path):
    program = """
import socket
from envqa.records import InputError
from envqa.workers.cluster import Cluster
with socket.create_server(("127.0.0.1", 2)):
    for address in ("ray://127.0.0.1:1", "127.0.0.1:1", "127.0.0.1:2"):
        try:
            Cluster(address, 1, False)
        except InputError as error:
            print(error)
"""
    output, errors = finish(cluster.start([sys.executable, "-c", program], tmp_path))
    causes = ("is not the address of", "no Ray cluster answers there", "cannot join a Ray cluster there")
    assert errors == "" and all(cause in line for cause, line in zip(causes, output.splitlines(), strict=True))


def test_a_cluster_takes_no_numbered_gpu(tmp_path, capsys):
    assert main(["eval", str(tmp_path), "--suite", "dechant", "--device", "cuda:1", "--cluster", "no address"]) == 2
    assert "gives each worker its GPU" in capsys.readouterr().err
