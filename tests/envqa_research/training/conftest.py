import json
import subprocess
import sys

import pytest
import yaml

from envqa.package_data import CONFIG


def envqa_command(*words):
    return [sys.executable, "-m", "envqa", *map(str, words)]


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    """A few generated episodes, and the cpu preset cut down to two short epochs of each phase."""
    folder = tmp_path_factory.mktemp("training")
    for name, count, rooms in (("train", 4, ["bedroom-1", "bedroom-2", "bedroom-3"]), ("test", 2, ["bedroom-1000"])):
        words = ("collect", f"generated:look_at_obj_in_light:{count}", "--sim", "embedded", "--rooms", *rooms)
        subprocess.run(envqa_command(*words, "--out", folder / name), check=True)
    preset = yaml.safe_load((CONFIG / "t5_cpu.yaml").read_text())
    preset["model"]["encoder"]["size"] = 64
    preset["model"] |= {"lora_rank": 2, "bridge_channels": [16, 16, 4]}
    preset["grounding"] |= {"epochs": 2, "batch_size": 1, "warm_up_steps": 0}
    preset["answering"] |= {"epochs": 2, "batch_size": 9, "warm_up_steps": 0}
    (folder / "small.yaml").write_text(yaml.safe_dump(preset | {"save_seconds": 0, "order_questions": 1}))
    return folder


@pytest.fixture(scope="session")
def train_words(workshop):
    return (
        "train",
        "t5",
        workshop / "train",
        "--preset",
        workshop / "small.yaml",
        "--cache",
        workshop / "cache",
        "--json",
    )


@pytest.fixture(scope="session")
def trained(workshop, train_words):
    command = envqa_command(*train_words, "--out", workshop / "run", "--test", workshop / "test", "--per-type", 1)
    return json.loads(subprocess.check_output(command))
