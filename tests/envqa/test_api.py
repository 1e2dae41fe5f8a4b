import re
import subprocess
import sys
from dataclasses import fields
from datetime import datetime, timezone
from pathlib import Path

import pytest

import envqa
from envqa.answering.loading import ModelSettings
from tests.conftest import NEEDS_TORCH
from tests.envqa.io.sample import T, write_bag

ROOT = Path(__file__).parent.parent.parent
PAGE = (ROOT / "docs/python.md").read_text()
LOG = ROOT / "examples/ward_robot.csv"


def test_the_manuals_first_example_runs(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    example = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
    count, reason, *steps = subprocess.check_output(
        [sys.executable, "-c", example], cwd=tmp_path, text=True
    ).splitlines()
    assert count == f"{len(LOG.read_text().splitlines()) - 1} new steps" and "bed was blocking" in reason
    assert steps[-1].split()[0] == LOG.read_text().splitlines()[-1].split(",")[2]


def test_every_public_name_exists_and_is_in_the_manual():
    assert all(getattr(envqa, name).__name__ == name and f"`{name}`" in PAGE for name in envqa.__all__)
    methods = [name for kind in (envqa.Memory, envqa.History) for name in vars(kind) if name[0] != "_"]
    assert len(methods) == 12 and all(f"`{name}(" in PAGE for name in methods)
    assert all(f"`{setting.name}`" in PAGE for setting in fields(ModelSettings))  # each is a keyword of Memory
    assert not hasattr(envqa, "Router")


def test_help_imports_none_of_the_library():
    code = "import sys\nfrom envqa.cli.main import main\ntry: main(['--help'])\nfinally: print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1].split())
    assert "envqa.cli.main" in loaded
    assert not loaded & {"numpy", "yaml", "sqlite3", "rclpy", "torch", "envqa.api", "envqa.english"}


@pytest.mark.parametrize("name", [None, "robot.db"])
def test_it_imports_asks_and_reads(name, tmp_path):
    with envqa.Memory(name and tmp_path / name) as memory:
        assert memory.import_files(write_bag(tmp_path / "a")) == envqa.Imported(
            episodes=1, steps=1, frames=2, skipped=()
        )
        answer = memory.ask(
            "Did you pick up the mug today?", now=datetime.fromtimestamp(T / 1e9 + 1, timezone.utc), conversation="c"
        )
        assert (answer.answer, answer.answerer) == ("yes", "log")
        assert memory.history().frame(answer.evidence[0].image_id).jpeg.startswith(b"\xff\xd8")
        assert "mug" in memory.ask("Where is it?", conversation="c").understood_as

        assert memory.import_files(tmp_path / "a", write_bag(tmp_path / "b", "e2", T + 10**10)).episodes == 1
        everything, latest = memory.history(), memory.history("fetch")
        for kind in ("steps", "sightings", "poses", "frames"):
            assert {record.episode for record in getattr(latest, kind)()} == {"e2"}
            assert next(getattr(everything, kind)()).episode == "e1"
            assert next(getattr(everything, kind)(newest_first=True)).episode == "e2"
        assert [episode.id for episode in everything.episodes(newest_first=True)] == ["e2", "e1"]
        assert [episode.id for episode in latest.episodes()] == ["e2"]
    with pytest.raises(ValueError, match="closed"):
        memory.ask("What did you do?")


def test_a_half_read_history_holds_back_no_later_answer(tmp_path):
    with envqa.Memory(tmp_path / "m.db") as memory:
        memory.import_files(LOG)
        steps = memory.history().steps()
        next(steps)
        memory.import_files(write_bag(tmp_path / "bag"))
        assert memory.ask("Did you pick up the mug?").answer == "yes"
        assert next(steps).action == "navigate"


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda memory: memory.ask("What did you do?"), "typo.db"),
        (lambda memory: memory.history(), "typo.db"),
        (lambda memory: memory.import_files("nowhere.csv"), "nowhere.csv"),
        (lambda memory: memory.import_files(LOG, date_order="dym"), "not one of dmy"),
        (lambda memory: memory.import_files(LOG, encoding="klingon"), "not a text encoding"),
        (lambda memory: memory.import_files(LOG, timezone="Mars/Olympus"), "not a time zone"),
        (lambda memory: memory.import_files(LOG, definitions="nowhere"), "nowhere: not a folder"),
        (lambda memory: memory.ask("What did you do?", now="teatime"), "ISO 8601"),
        (lambda _: envqa.Memory().history("e9"), "no episode 'e9'"),
    ],
)
def test_misuse_is_named_and_leaves_no_file(misuse, cause, tmp_path):
    with envqa.Memory(tmp_path / "typo.db") as memory, pytest.raises(envqa.InputError, match=cause):
        misuse(memory)
    assert not list(tmp_path.iterdir())


@NEEDS_TORCH
def test_settings_reach_the_answerers(tmp_path):
    with pytest.raises(TypeError, match=r"no setting 'gpu'.*device"):
        envqa.Memory(gpu="0")
    with envqa.Memory(t5_checkpoint=tmp_path / "mine.safetensors", tsea_checkpoint=None) as memory:
        memory.import_files(write_bag(tmp_path / "bag"))
        assert "zeppelin" in memory.ask("Where is the zeppelin?", answerer="tsea").sentence
        answer = memory.ask("What did you do?", answerer="t5")
    assert answer.status is envqa.Status.ERROR and "mine.safetensors" in answer.sentence
