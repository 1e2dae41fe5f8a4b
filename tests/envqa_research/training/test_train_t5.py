import json
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from envqa.answering.router import Router
from envqa.cli.main import main
from envqa.io.importer import import_paths
from envqa.package_data import CONFIG
from envqa.records import InputError
from envqa.records.answers import Question, Status
from envqa.records.timeline import Span
from envqa.store import Store
from envqa_research.suites.dechant.generator import TYPES
from envqa_vision.loading import Models
from envqa_vision.models import checkpoint, tensor_files
from envqa_vision.t5.answerer import T5Answerer
from envqa_vision.t5.model.encoder import FrameEncoder
from tests.envqa.nodes.support import until
from tests.envqa_research.training.conftest import envqa_command


def test_a_run_gives_a_described_and_scored_checkpoint_and_curves(trained, workshop):
    card = checkpoint.read_card(Path(trained["checkpoint"]), "t5")
    assert (card.frames, card.config["language_model"]) == (["embedded"], "google-t5/t5-small")
    assert len(card.training["held_out_rooms"]) == 1 and card.training["episodes"] < 4
    assert list(card.scores["test"]["types"]) == list(TYPES)
    assert {"accuracy", "baseline", "other_frames"} <= card.scores["test"]["overall"].keys()
    curves = EventAccumulator(str(workshop / "run" / "curves")).Reload()
    for phase in ("grounding", "answering"):
        losses = [point.value for point in curves.Scalars(f"{phase}/loss")]
        assert losses[-1] < losses[0]


def test_the_checkpoint_is_served(trained, workshop):
    memory = Store()
    import_paths([workshop / "test"], memory)
    answer = Router(Models(t5_checkpoint=trained["checkpoint"])).ask(
        Question("What did you do?", answerer="t5"), memory
    )
    assert answer.status is Status.ANSWERED and memory.frame(answer.evidence[0].image_id)


def test_each_frame_is_encoded_once_and_a_bare_camera_gives_the_same_answer(trained, workshop, monkeypatch):
    full, bare = Store(), Store()
    import_paths([min((workshop / "test").iterdir())], full)
    frames = list(full.frames(Span()))
    bare.write(replace(frame, episode="") for frame in frames)
    models = Models(t5_checkpoint=trained["checkpoint"])
    reader = models.t5()
    answerer = T5Answerer(lambda: models.training("t5"), lambda: reader)
    encoded, encode = [], FrameEncoder.encode
    monkeypatch.setattr(FrameEncoder, "encode", lambda self, jpegs: encoded.extend(jpegs) or encode(self, jpegs))
    answerer.keep_up(full)
    ahead = len(encoded)
    with_log, without = (answerer.answer(Question("What did you do?"), memory) for memory in (full, bare))
    assert 0 < ahead == len(encoded) < len(frames)
    assert (with_log.answer, with_log.confidence) == (without.answer, without.confidence)


@pytest.mark.slow
def test_a_run_that_is_killed_ends_with_the_same_weights(trained, train_words, tmp_path):
    def is_in_the_middle_of_answering():
        try:
            position = tensor_files.describe(tmp_path / "state.safetensors")["position"]
        except InputError:
            return False
        return position["phase"] == 1 and position["step"] > 0

    command = envqa_command(*train_words, "--out", tmp_path)
    with subprocess.Popen(command) as run:
        until(is_in_the_middle_of_answering, seconds=500)
        run.kill()
    assert not (tmp_path / "t5.safetensors").exists()
    resumed = subprocess.run(command, check=True, capture_output=True, text=True)
    assert "grounding, epoch" not in resumed.stderr
    unbroken, broken = (tensor_files.read(Path(path)) for path in (trained["checkpoint"], tmp_path / "t5.safetensors"))
    assert all(torch.equal(unbroken[name], broken[name]) for name in unbroken)


@pytest.mark.slow
def test_two_processes_share_a_run(trained, train_words, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    words = map(str, (*train_words, "--out", tmp_path, "--cache", tmp_path / "cache"))
    shared = json.loads(subprocess.check_output([*launcher, f"--master-port={port}", "-m", "envqa", *words]))
    assert shared["training"]["processes"] == 2 and len(list(tmp_path.glob("cache/*/*"))) == 4
    assert shared["training"]["held_out_rooms"] == trained["training"]["held_out_rooms"]
    steps = [EventAccumulator(str(Path(run["checkpoint"]).parent / "curves")).Reload() for run in (trained, shared)]
    alone, together = (len(curves.Scalars("grounding/loss")) for curves in steps)
    assert together < alone
    saved, final = (tensor_files.read(tmp_path / f"{name}.safetensors") for name in ("state", "t5"))
    assert all(torch.equal(saved[f"now:{name}"].to(weight.dtype), weight) for name, weight in final.items())


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (lambda w: ["--seed", 1], "a run with other seed"),
        (lambda w: ["--test", w / "train"], "is among the training episodes"),
        (lambda w: ["--preset", "quick"], "quick: not a file, and not a preset"),
    ],
)
def test_a_run_that_would_mislead_is_refused(more, cause, trained, train_words, workshop, capsys):
    assert main([str(word) for word in (*train_words, "--out", workshop / "run", *more(workshop))]) == 2
    assert cause in capsys.readouterr().err


def test_unseen_rooms_are_never_trained_on(trained, train_words, workshop, tmp_path, capsys):
    assert main([str(word) for word in (*train_words[:3], workshop / "test", *train_words[3:], "--out", tmp_path)]) == 2
    assert "bedroom-1000, an unseen room" in capsys.readouterr().err


def damaged(data):
    return data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path, card, weights: path.write_bytes(path.read_bytes()[:-100]), "cut short"),
        (lambda path, card, weights: path.write_bytes(damaged(path.read_bytes())), "do not match their checksum"),
        (lambda path, card, weights: torch.save(weights, path), "not a safetensors file"),
        (lambda path, card, weights: checkpoint.save(path, replace(card, model="tsea"), weights), "for 'tsea'"),
        (lambda path, card, weights: tensor_files.write(path, weights, {"format": 2}), "has format 2"),
        (
            lambda path, card, weights: checkpoint.save(
                path, replace(card, config=card.config | {"lora_rank": 4}), weights
            ),
            "does not match its configuration",
        ),
    ],
)
def test_a_damaged_or_mismatched_checkpoint_is_refused_with_the_cause(spoil, cause, trained, tmp_path):
    source, path = Path(trained["checkpoint"]), tmp_path / "copy.safetensors"
    path.write_bytes(source.read_bytes())
    spoil(path, checkpoint.read_card(source, "t5"), tensor_files.read(source))
    with pytest.raises(InputError, match=f"copy.safetensors: .*{cause}"):
        Models(t5_checkpoint=str(path)).t5()


def borrowing(workshop, folder, source, **model):
    """The words that train the clip preset's bridge, cut down, under the T5 of `source`."""
    small, preset = (yaml.safe_load(path.read_text()) for path in (workshop / "small.yaml", CONFIG / "t5_clip.yaml"))
    encoder = preset["model"]["encoder"] | {"size": 64}
    preset |= {"model": small["model"] | {"encoder": encoder} | model, "grounding": small["grounding"]}
    (folder / "preset.yaml").write_text(yaml.safe_dump(preset | {"language_from": str(source)}))
    words = ("--preset", folder / "preset.yaml", "--cache", workshop / "cache", "--out", folder)
    return ["train", "t5", *map(str, (workshop / "train", *words))]


def test_a_bridge_on_clip_is_served_under_the_included_t5(workshop, tmp_path):
    assert main(borrowing(workshop, tmp_path, "included", lora_rank=16)) == 0
    paths = (tmp_path / "t5.safetensors", Models().path_of("t5"))
    (card, source_card), (own, source) = (checkpoint.read_card(p, "t5") for p in paths), map(tensor_files.read, paths)
    assert own["bridge.normalise.running_mean"].shape == (1024 + 2048,)
    assert all(torch.equal(own[name], source[name]) for name in source if not name.startswith("bridge."))
    assert {epoch["phase"] for epoch in card.training["history"]} == {"grounding"}
    assert card.vocabulary == source_card.vocabulary and card.training["preset"]["object_dropout"] == 0.8
    memory = Store()
    import_paths([min((workshop / "test").iterdir())], memory)
    answer = Router(Models(t5_checkpoint=str(paths[0]))).ask(Question("Was there a bed?", answerer="t5"), memory)
    assert answer.answer in ("yes", "no")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda card: {"config": card.config | {"lora_rank": 4}}, "its lora_rank is 4, and the preset's is 2"),
        (lambda card: {"config": card.config | {"grounding": None}}, "is not grounded"),
        (lambda card: {"vocabulary": card.vocabulary | {"actions": []}}, "has no word for GotoLocation, PickupObject"),
    ],
)
def test_a_t5_that_does_not_fit_the_new_bridge_is_refused(change, cause, trained, workshop, tmp_path, capsys):
    source, path = Path(trained["checkpoint"]), tmp_path / "source.safetensors"
    card = checkpoint.read_card(source, "t5")
    checkpoint.save(path, replace(card, **change(card)), tensor_files.read(source))
    assert main(borrowing(workshop, tmp_path, path, encoder=card.config["encoder"])) == 2
    assert cause in capsys.readouterr().err
