"""The manual's commands for training on AI2-THOR, cut down to a few episodes and steps."""

import json
import re
import shlex
from pathlib import Path

import yaml

from envqa.cli.main import main
from envqa.package_data import CONFIG
from tests.envqa_sim.thor.conftest import ROOT

SHORTENED = {
    "detector": {"frames_an_epoch": 4, "test_frames": 2},
    "perceived": {"named_episodes": 2},
    "tsea": {"word_vectors": "google-t5/t5-small"},
}


def documented_commands():
    section = (ROOT / "docs" / "training.md").read_text().partition("## Training on Unity's frames")[2]
    for line in filter(None, section.split("```")[1].splitlines()[1:]):
        braces = (re.fullmatch(r"([^{]*)(?:\{(.*)\})?", word).groups("") for word in shlex.split(line)[1:])
        yield [stem + ending for stem, endings in braces for ending in endings.split(",")]


def test_examples_for_the_included_checkpoints_name_their_simulator():
    """Or they would be given Unity's frames, wherever AI2-THOR is installed."""
    blocks = [block for page in (ROOT / "docs").rglob("*.md") for block in page.read_text().split("```")[1::2]]
    asked = "\n".join(block for block in blocks if re.search(r"--answerer (perceived|t5|tsea)", block))
    collected = re.findall(r"envqa collect generated.*", asked)
    assert collected and [line for line in collected if "--sim" not in line] == []


def shortened(words, siglip):
    if words[0] == "collect":
        return ["--limit", "2" if words[-1] == "unity/videos" else "1"]
    if words[0] == "eval":
        return ["--per-type", "1", "--out", words[3]]
    preset = yaml.safe_load((CONFIG / f"{words[1]}_cpu.yaml").read_text()) | SHORTENED[words[1]]
    for phase in {"schedule", "changes", "naming", "plans"} & preset.keys():
        preset[phase] |= {"epochs": 1, "batch_size": 2, "warm_up_steps": 0}
    if words[1] == "perceived":
        preset["model"] |= {"image_text_model": siglip, "vector_width": 32}
    Path("short.yaml").write_text(yaml.safe_dump(preset))
    return ["--preset", "short.yaml", "--cache", "cache"]


def test_the_documented_recipe_runs_from_end_to_end(
    small_siglip, unity, machine, valid_seen, valid_unseen, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    # A detector that was trained on four frames is sure of nothing, unlike the recipe's.
    monkeypatch.setattr("envqa_research.training.perceived.run.is_familiar", lambda scores: True)
    for name, split in (("train", valid_seen), ("valid_unseen", valid_unseen)):
        shortest = min(sorted(split.glob("*/*/traj_data.json")), key=lambda path: path.stat().st_size)
        (copy := Path("data/json_2.1.0", name, "traj_data.json")).parent.mkdir(parents=True)
        copy.write_bytes(shortest.read_bytes())
    commands = list(documented_commands())
    for words in commands:
        if words[0] == "train":  # the players have gone, and pretrained weights are not in the test's own home
            machine.leave()
        assert main([*words, *shortened(words, small_siglip)]) == 0, words
    assert [words[0] for words in commands] == 5 * ["collect"] + 3 * ["train"] + 2 * ["eval"]
    for suite in ("dechant", "envqa"):
        report = json.loads(Path(suite, "report.json").read_text())
        assert (report["renderers"], list(report["splits"])) == ({"unity": 1}, ["unseen"])
        assert "error" not in report["statuses"]
    assert machine.journal("refused") == []
    assert sum(command["action"] == "RandomizeMaterials" for command in machine.commands()) == 4

    assert main([word.replace("thor", "embedded") for word in commands[3]]) == 2
    assert "already there, with unity frames" in capsys.readouterr().err
