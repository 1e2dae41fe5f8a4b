import json
import re
import subprocess
import sys

import pytest

import envqa
from envqa.cli.main import main
from envqa.nodes.client import Client
from envqa.nodes.supervisor import Nodes
from tests.envqa.io.sample import write_bag
from tests.envqa.test_api import PAGE

RETURNING = """
import numpy
from envqa import *
class Mine:
    frames_only = {frames_only}
    def answer(self, question, history):
        return {result}
"""


def returning(result, frames_only=False):
    return RETURNING.format(result=result, frames_only=frames_only)


def answering(fields):
    return returning(f"Answer(**dict(status=Status.ANSWERED, sentence='Yes.', answer='yes') | dict({fields}))")


BROKEN = {
    "missing": ("import no_such_library", "No module named 'no_such_library'"),
    "exits": ("raise SystemExit(3)", "it called exit(3)"),
    "function": ("def Mine(): pass", "is not a class"),
    "raises": (returning("1 / 0"), "ZeroDivisionError"),
    "exits_later": (returning("exit(4)"), "it called exit(4)"),
    "string": (returning("'yes'"), "of type str, not envqa.Answer"),
    "peeks": (returning("list(history.steps())", frames_only=True), "nothing but frames"),
    "number": (answering("answer=3"), "answer is 3, not a string"),
    "status": (answering("status='fine'"), "'fine' is not a valid Status"),
    "nan": (answering("confidence=float('nan')"), "not a finite number"),
    "percent": (answering("confidence=90"), "not from 0 to 1"),
    "roles": (answering("roles=('yes',)"), "8 strings"),
    "evidence": (answering("evidence=['a frame']"), "not envqa.Evidence"),
    "pixels": (answering("evidence=[Evidence(text='', box=(10, 10, 50, 60))]"), "fractions from 0 to 1"),
    "seconds": (answering("evidence=[Evidence(text='', start=1.5)]"), "not whole nanoseconds"),
    "far_future": (answering("evidence=[Evidence(text='', end=2**62)]"), "not whole nanoseconds"),
}


@pytest.fixture
def memory(tmp_path):
    with envqa.Memory(tmp_path / "m.db") as filled:
        filled.import_files(write_bag(tmp_path / "bag"))
    return tmp_path / "m.db"


def test_the_manuals_answerer_is_installed_by_pip_and_scored(tmp_path, monkeypatch, capsys):
    package = tmp_path / "package"
    package.mkdir()
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        (package / name).write_text(text)
    offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", package], check=True
    )
    monkeypatch.syspath_prepend(tmp_path / "site")
    bag, out = write_bag(tmp_path / "bag"), tmp_path / "out"

    assert main(["eval", str(bag), "--suite", "dechant", "--answerer", "brightness", "--json", "--out", str(out)]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["answerer"], report["given"], list(report["statuses"])) == (
        "brightness",
        "frames alone",
        ["answered"],
    )
    # The bag's last frame is the brighter, so it always says yes, and half of such questions deserve that.
    assert report["types"]["object_yes_no"]["accuracy"] == 0.5


def test_broken_answerers_say_why_and_leave_the_node_serving(install_plugin, memory, ros_domain):
    for name, (source, _) in BROKEN.items():
        install_plugin(f"bad_{name}", source, f"{name} = bad_{name}:Mine")
    pose = "Pose(stamp=numpy.int64(5), x=1, y=numpy.float32(2))"
    loose = f"sentence='a\\0\\ud800', confidence=numpy.float32(0.5), evidence=[Evidence(text='', pose={pose})]"
    install_plugin("loose", answering(loose), "loose = loose:Mine")
    install_plugin("counts", answering("answer=str(len(list(history.steps())))"), "counts = counts:Mine")
    with Nodes({"qa": {"memory": str(memory), "encode_ahead": False}}), Client() as client:
        for name, (_, cause) in BROKEN.items():
            answer = client.ask(envqa.Question("Did you pick up the mug?", answerer=name))
            assert answer.status is envqa.Status.ERROR and cause in answer.sentence, name
        answer = client.ask(envqa.Question("?", answerer="loose"))
        assert (answer.sentence, answer.confidence, answer.evidence[0].pose.y) == ("a ?", 0.5, 2)
        assert client.ask(envqa.Question("?", episode="latest", answerer="counts")).answer == "1"
        assert client.ask(envqa.Question("Did you pick up the mug?")).answerer == "log"


def test_no_package_can_take_over_or_break_a_built_in_answerer(install_plugin, memory):
    install_plugin("usurper", "raise SystemExit", "log = usurper:Mine\nauto = usurper:Mine\ntwice = usurper:Mine")
    install_plugin("second", "raise SystemExit", "twice = second:Mine")
    install_plugin("damaged", "", "this line has no equals sign")
    with envqa.Memory(memory) as opened:
        assert [opened.ask("Did you pick up the mug?", answerer=name).answer for name in ("log", "auto")] == ["yes"] * 2
        assert "more than one package" in opened.ask("?", answerer="twice").sentence


def test_eval_refuses_an_answerer_that_does_not_load(install_plugin, tmp_path, capsys):
    install_plugin("unready", "import no_such_library", "unready = unready:Mine")
    assert main(["eval", str(write_bag(tmp_path / "bag")), "--suite", "dechant", "--answerer", "unready"]) == 2
    assert "No module named 'no_such_library'" in capsys.readouterr().err
