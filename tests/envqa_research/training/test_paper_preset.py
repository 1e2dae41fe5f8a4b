"""The paper's architecture on ALFRED's own frames. CLIP's weights are not downloaded, so the encoder is untrained."""

import json
import shutil
from random import Random

import pytest
import torch
from msgspec.structs import replace

from envqa.cli.main import main
from envqa.package_data import CONFIG
from envqa.records import InputError
from envqa_research.training.data.data_set import cached_episodes
from envqa_research.training.data.feature_cache import FeatureCache
from envqa_research.training.data.sources import read_recording
from envqa_research.training.presets import read_preset
from envqa_research.training.t5.answering_phase import AnsweringPhase
from envqa_research.training.t5.preset import Preset
from envqa_vision.models.device import fast_precision, mixed_precision
from envqa_vision.t5.model.encoder import FrameEncoder
from envqa_vision.t5.model.network import Network

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def trajectory(data):
    return next((data / "unity-frames").glob("*-SprayBottle-*/*/traj_data.json"))


@pytest.fixture(scope="module")
def replays(trajectory, scenes, tmp_path_factory):
    out = tmp_path_factory.mktemp("replays")
    assert main(["collect", str(trajectory), "--sim", "embedded", "--scenes", str(scenes), "--out", str(out)]) == 0
    return {bag.name: bag for bag in out.iterdir()}


def test_the_papers_model_takes_steps_that_lower_its_loss(trajectory, replays, tmp_path):
    preset = read_preset(Preset, "t5", "paper")
    encoder, selection = (
        replace(preset.model.encoder, weights="untrained"),
        replace(preset.model.selection, max_frames=6),
    )
    (episode,) = cached_episodes([trajectory], FeatureCache(tmp_path, encoder, selection, replays))
    assert (episode.renderer, episode.maps().shape) == ("unity", (6, 7, 7, 2048))

    torch.manual_seed(0)
    network = Network(preset.model, episode.maps().shape[1:], {})
    network.place(CPU, fast_precision(CPU))
    assert [layer[0].out_features for layer in network.bridge.layers] == [1024, 128, 32]
    assert network.bridge.token[0].weight.shape == (768, 1568)
    assert all(weight.requires_grad for weight in network.t5.parameters())

    phase = AnsweringPhase(network, preset, [episode], [episode]).eval()
    batch = [example for example in phase.examples(Random(0)) if example[1].type == "narration"]
    optimiser, losses = torch.optim.Adam(phase.parameters(), preset.answering.learning_rate, fused=True), []
    for _ in range(3):
        optimiser.zero_grad()
        with mixed_precision(CPU):
            loss = phase(batch)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[2] < losses[0] and network.bridge.layers[0][0].weight.grad.abs().sum() > 0


def test_objects_seen_come_from_a_replay(trajectory, replays):
    assert read_recording(trajectory, {}).summary.seen is None
    assert {"spraybottle", "toilet"} <= read_recording(trajectory, replays).summary.seen


def test_several_frames_an_action_give_the_view_before_each(trajectory, tmp_path):
    """As in ALFRED's full download, where each action is animated."""
    document = json.loads(trajectory.read_text())
    originals = sorted((trajectory.parent / "raw_images").iterdir())
    (tmp_path / "raw_images").mkdir()
    images = []
    for entry in document["images"]:
        for source in (originals[entry["low_idx"]], originals[0], originals[-1]):
            shutil.copy(source, tmp_path / "raw_images" / f"{len(images):09}.jpg")
            images.append(entry | {"image_name": f"{len(images):09}.png"})
    shutil.copy(originals[-1], tmp_path / "raw_images" / f"{len(images):09}.jpg")
    (tmp_path / "traj_data.json").write_text(json.dumps(document | {"images": images}))
    animated, plain = (read_recording(path, {}) for path in (tmp_path / "traj_data.json", trajectory))
    assert [frame.jpeg for frame in animated.frames] == [frame.jpeg for frame in plain.frames]
    assert animated.labels == plain.labels and plain.labels[-1].step == ("PutObject", "spraybottle", "countertop")


@pytest.mark.parametrize("preset", ["paper", "cpu"])
def test_weights_that_cannot_be_had_are_an_error_and_no_fallback(preset):
    with pytest.raises(InputError, match="cannot load the model"):
        FrameEncoder(replace(read_preset(Preset, "t5", preset).model.encoder, weights="nowhere"), CPU)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("epochs: 40", "epoks: 40"), "answering: .*unknown field `epoks`; the choices are epochs, "),
        (("epochs: 40", "epochs: 0"), "answering.epochs: Expected `int` >= 1"),
        (("epochs: 40", "epochs: many"), "answering.epochs: Expected `int`, got `str`"),
        (("decay: plateau", "decay: steep"), "'steep'; the choices are cosine, linear, plateau"),
        (("3.0e-4", ".inf"), "answering.learning_rate: Expected `float` <="),
        (("weights: openai", "weights: ''"), "weights is empty"),
        (("model:", "model: ["), "not valid YAML"),
    ],
)
def test_a_bad_preset_is_refused_with_the_place(change, cause, tmp_path):
    (tmp_path / "mine.yaml").write_text((CONFIG / "t5_paper.yaml").read_text().replace(*change, 1))
    with pytest.raises(InputError, match=f"mine.yaml.*{cause}"):
        read_preset(Preset, "t5", str(tmp_path / "mine.yaml"))


def test_a_preset_saved_on_windows_with_a_short_exponent_is_the_same(tmp_path):
    text = (CONFIG / "t5_paper.yaml").read_text().replace("3.0e-4", "3e-4").replace("\n", "\r\n")
    (tmp_path / "mine.yaml").write_bytes(text.encode("utf-16"))
    assert read_preset(Preset, "t5", str(tmp_path / "mine.yaml")) == read_preset(Preset, "t5", "paper")
