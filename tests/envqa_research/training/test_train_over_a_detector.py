"""Training the detector, and the two models that read its output."""

import contextlib
import io
import json
import shutil
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import yaml
from msgspec.structs import replace
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from envqa.answering.router import Router
from envqa.cli.main import main
from envqa.io.importer import import_paths
from envqa.package_data import CONFIG
from envqa.records import InputError
from envqa.records.answers import Question, Status
from envqa.store import Store
from envqa_research.training.data.clips import ClipCache
from envqa_research.training.data.data_set import cached_episodes
from envqa_research.training.data.splits import split_by_room
from envqa_research.training.data.surveys import training_surveys
from envqa_research.training.detector.phase import DetectionPhase, names_in
from envqa_research.training.detector.preset import Preset
from envqa_research.training.detector.scoring import mean_average_precision
from envqa_research.training.perceived.labels import acts_of, vocabulary_of
from envqa_research.training.presets import read_preset
from envqa_research.training.run import Request
from envqa_sim.room_names import FLOOR_PLANS, ROOM_KINDS, is_unseen, room_kind
from envqa_vision.detection.config import FEATURE_WIDTH, MOST_OBJECTS
from envqa_vision.detection.loading import load_detector, new_detector
from envqa_vision.loading import Models
from envqa_vision.models import WEIGHTS, checkpoint, tensor_files
from envqa_vision.perceived.model.acts import Act
from envqa_vision.perceived.model.steps import StepWriter

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")),
]
LISTS = {
    "kitchen-1_04": ["move apple to sink", "turn on faucet", "fill mug with wine"],
    "kitchen-2_04": ["slice tomato", "put mug near toaster", "open microwave"],
}


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    (folder / "lists.json").write_text(json.dumps(LISTS))
    task = "generated:pick_heat_then_place_in_recep"
    for name, words in (
        ("train", [folder / "lists.json", task, "--rooms", "kitchen-3"]),
        ("test", [task, "--seed", 1, "--rooms", "kitchen-1000"]),
    ):
        assert main(["collect", *map(str, words), "--sim", "embedded", "--out", str(folder / name)]) == 0
    return folder


def train(model, studio, /, *more, schedule, **settings):
    preset = yaml.safe_load((CONFIG / f"{model}_cpu.yaml").read_text()) | settings
    preset["schedule"] |= {"warm_up_steps": 0, **schedule}
    (studio / f"{model}.yaml").write_text(yaml.safe_dump(preset))
    words = ("train", model, studio / "train", "--preset", studio / f"{model}.yaml", "--cache", studio / "cache", *more)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main([*map(str, words), "--out", str(studio / model), "--test", str(studio / "test"), "--json"]) == 0
    (curve,) = (curves := EventAccumulator(str(studio / model / "curves")).Reload()).Tags()["scalars"][:1]
    return json.loads(output.getvalue()), [point.value for point in curves.Scalars(curve)]


def ask(text, answerer, run, studio):
    memory = Store()
    import_paths([studio / "test"], memory)
    return Router(Models(**{f"{answerer}_checkpoint": run["checkpoint"]})).ask(
        Question(text, answerer=answerer), memory
    )


@pytest.fixture(scope="module")
def detector_run(studio):
    return train("detector", studio, schedule={"epochs": 1, "batch_size": 2}, frames_an_epoch=12, test_frames=4)


@pytest.fixture(scope="module")
def perceived_run(studio):
    """With a preset as the last release had them."""
    plain = dict.fromkeys(("changes", "naming", "plans")) | {"model": {"width": 96}}
    return train("perceived", studio, schedule={"epochs": 4, "batch_size": 1}, shaken_tests=1, **plain)


def test_the_light_detector_learns_and_is_scored(detector_run):
    run, losses = detector_run
    assert (
        losses[-1] < losses[0]
        and run["scores"]["test"]["frames"] == 4
        and "countertop" in run["scores"]["test"]["types"]
    )


@pytest.mark.parametrize("device", DEVICES)
def test_the_shipped_detector_finds_most_objects_in_an_unseen_room(device, studio):
    clips = cached_episodes([studio / "test"], ClipCache(studio / "cache"))
    detector = load_detector(WEIGHTS / checkpoint.DETECTOR, torch.device(device))
    assert mean_average_precision(detector, clips, 16)["map50"] >= 0.5


@pytest.mark.parametrize("device", DEVICES)
def test_the_papers_detector_takes_steps_that_lower_its_loss(device, studio):
    preset, clips = (
        read_preset(Preset, "detector", "paper"),
        cached_episodes([studio / "train"], ClipCache(studio / "cache")),
    )
    torch.manual_seed(0)
    detector = new_detector(replace(preset.model, weights="none", size=64), names_in(clips)).to(device)
    detector.network.roi_heads.fg_bg_sampler.batch_size_per_image = 16
    phase = DetectionPhase(detector, preset, clips, clips)
    batch, optimiser = phase.examples(Random(0))[:2], torch.optim.SGD(detector.parameters(), 1e-3)
    losses = []
    for _ in range(3):
        losses.append(phase(batch))
        optimiser.zero_grad()
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < losses[0]
    detector.network.roi_heads.score_thresh, detector.network.rpn._post_nms_top_n["testing"] = 0, 20
    with torch.no_grad():
        (found,) = detector.eval().detect(detector.view(detector.pixels([clips[0].jpeg(0)])))
    assert found.features.shape == (MOST_OBJECTS, FEATURE_WIDTH) and 0 <= found.boxes.min() < found.boxes.max() <= 1


def test_weights_that_torchvision_lacks_are_refused():
    with pytest.raises(InputError, match="no Faster R-CNN weights called 'MINE'"):
        new_detector(replace(read_preset(Preset, "detector", "paper").model, weights="MINE"), ["mug"])


def test_the_step_reader_learns_is_scored_with_jitter_too_and_is_served(perceived_run, studio):
    run, losses = perceived_run
    assert sum(losses[-2:]) < 0.8 * sum(losses[:2]) and list(run["scores"]) == ["test", "test with jitter"]
    assert ask("Was there a microwave?", "perceived", run, studio).answer == "yes"


def test_the_other_networks_learn_beside_an_earlier_step_reader(perceived_run, small_siglip, studio, data, tmp_path):
    start = Path(perceived_run[0]["checkpoint"])
    preset = yaml.safe_load((CONFIG / "perceived_cpu.yaml").read_text()) | {"schedule": None, "start_from": str(start)}
    preset["model"] |= {"image_text_model": small_siglip, "vector_width": 32}
    for phase in ("changes", "naming", "plans"):
        preset[phase] |= {"epochs": 6, "warm_up_steps": 0}
    (tmp_path / "preset.yaml").write_text(yaml.safe_dump(preset))
    words = ("train", "perceived", studio / "train", data / "unity-frames", "--preset", tmp_path / "preset.yaml")
    assert main([*map(str, words), "--cache", str(studio / "cache"), "--out", str(tmp_path)]) == 0

    curves, path = EventAccumulator(str(tmp_path / "curves")).Reload(), tmp_path / "perceived.safetensors"
    for phase in ("changes", "naming", "plans"):
        first, *_, last = (point.value for point in curves.Scalars(f"{phase}/loss"))
        assert last < first
    card, weights = checkpoint.read_card(path, "perceived"), tensor_files.read(path)
    assert all(weights[name].equal(weight) for name, weight in tensor_files.read(start).items())
    assert card.vocabulary["predecessors"] == [tensor_files.checksum(start)] and card.frames == ["embedded"]
    assert "thing: SliceObject of SliceObject first walked" in card.vocabulary["roles"]  # from ALFRED's files
    assert ask("Was there a microwave?", "perceived", {"checkpoint": str(path)}, studio).answer == "yes"


def test_a_model_refuses_another_detector_than_its_own(perceived_run, detector_run, studio, tmp_path):
    for run, _ in (perceived_run, detector_run):
        shutil.copy(run["checkpoint"], tmp_path)
    answer = ask("What did you do?", "perceived", {"checkpoint": str(tmp_path / "perceived.safetensors")}, studio)
    assert answer.status is Status.ERROR and "not the detector that it was trained over" in answer.sentence


def test_true_acts_give_back_the_logs_own_steps(studio):
    def certain(words, word):
        return np.array([1 if other == word else 1e-9 for other in words], np.float32)

    request = Request(data=[studio / "train"], out=Path(), cache=studio / "cache")
    for surveyed in training_surveys(request):
        clip, true = surveyed.clip, acts_of(surveyed.clip, surveyed.survey().stillness.tolist())
        words = vocabulary_of(true, names_in([clip]))
        acts = [
            Act(
                *(a.frame, a.act.split()[0], tuple(a.act.split()[1:]), certain(words.acts, a.act)),
                *(certain(words.steps, a.step), a.begins, a.follows_a_walk),
                *(certain(words.names, name) for name in (a.thing, a.place, a.target)),
            )
            for a in true
        ]
        told = [step for step, _ in StepWriter(words, clip.stamps, "e").steps(acts) if not step.parent_id]
        assert [(step.action, step.args) for step in told] == list(clip.summary.deeds) != []


def test_tsea_learns_from_bags_and_is_served(studio):
    vectors = {"word_vectors": "google-t5/t5-small"}
    run, losses = train("tsea", studio, schedule={"epochs": 8, "batch_size": 1}, **vectors)
    assert (
        sum(losses[-2:]) < 0.8 * sum(losses[:2])
        and {"baseline", "other_frames"} < run["scores"]["test"]["overall"].keys()
    )
    assert ask("What color is the mug?", "tsea", run, studio).understood_as == "what color is the mug?"


def test_every_kind_of_room_is_held_out():
    episodes = [SimpleNamespace(scene=room) for room in FLOOR_PLANS if not is_unseen(room)]
    for seed in range(5):
        held_out = split_by_room(episodes, 0.07, seed)[1]
        assert sorted(room_kind(episode.scene) for episode in held_out) == sorted(2 * ROOM_KINDS)
