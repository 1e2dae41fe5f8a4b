"""The paper's architecture on ALFRED's own frames."""

import io
import json
import shutil
from random import Random
from types import SimpleNamespace

import pytest
import torch
from msgspec.structs import replace
from PIL import Image

from envqa.cli.main import main
from envqa.ithor.names import record_name
from envqa.package_data import CONFIG
from envqa.records import InputError
from envqa.records.pddl import Deed
from envqa_research.suites.dechant.summary import EpisodeSummary
from envqa_research.training.data import feature_cache
from envqa_research.training.data.data_set import cached_episodes
from envqa_research.training.data.feature_cache import FeatureCache
from envqa_research.training.data.sources import read_recording
from envqa_research.training.presets import read_preset
from envqa_research.training.t5.answering_phase import AnsweringPhase
from envqa_research.training.t5.preset import Preset
from envqa_vision.models.device import fast_precision, mixed_precision
from envqa_vision.t5.model.config import EncoderConfig
from envqa_vision.t5.model.encoder import FrameEncoder, encoder_precision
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


@pytest.fixture(scope="module")
def preset():
    return read_preset(Preset, "t5", "paper")


@pytest.fixture(scope="module")
def episode(preset, trajectory, replays, tmp_path_factory):
    selection, root = replace(preset.model.selection, max_frames=6), tmp_path_factory.mktemp("features")
    cache = FeatureCache(root, preset.model.encoder, selection, replays, seen_within_reach=preset.seen_within_reach)
    return cached_episodes([trajectory], cache)[0]


@pytest.mark.slow
def test_the_papers_model_takes_steps_that_lower_its_loss(preset, episode):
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


def test_a_batch_of_the_papers_holds_one_type(preset):
    summaries = [
        EpisodeSummary(deeds=(Deed("PickupObject", (name,)), Deed("CoolObject", (name,))), seen=frozenset([name]))
        for name in ["mug", "cup", "egg"] * 6
    ]
    episodes = [SimpleNamespace(summary=summary) for summary in summaries]
    types = [draft.type for _, draft in AnsweringPhase(torch.nn.Module(), preset, episodes, []).examples(Random(0))]
    assert len(types) == 18 * 9 and all(len(set(types[start : start + 8])) == 1 for start in range(0, 16 * 9, 8))


def test_the_papers_absent_objects_are_not_in_the_room(episode, trajectory, replays, scenes):
    (room,) = scenes.glob(f"{episode.scene}*.json")
    in_room = {record_name(thing["objectType"]) for thing in json.loads(room.read_text()).values()}
    in_view, summary = read_recording(trajectory, replays).summary, episode.summary
    assert {"spraybottle", "toilet", "faucet"} <= summary.seen and in_room <= summary.seen | summary.glimpsed
    assert not in_room <= in_view.seen | in_view.glimpsed


def test_clip_gives_open_clips_own_map_even_where_bfloat16_is_fast(preset, trajectory):
    import open_clip

    file = min((trajectory.parent / "raw_images").iterdir())
    model, _, prepare = open_clip.create_model_and_transforms("RN50-quickgelu", pretrained="openai")
    model.visual.attnpool = torch.nn.Identity()
    with torch.no_grad():
        expected = model.visual.eval()(prepare(Image.open(file))[None]).permute(0, 2, 3, 1)
    maps = FrameEncoder(preset.model.encoder, CPU, torch.bfloat16).encode([file.read_bytes()])
    assert (maps - expected).norm() < 1e-3 * expected.norm()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (("open_clip", "RN50", "openai"), torch.float16),
        (("timm", "resnet50_clip", "openai"), torch.float16),
        (("timm", "resnet18", "a1_in1k"), torch.bfloat16),
    ],
)
def test_on_a_gpu_only_clip_is_kept_from_bfloat16(names, expected):
    assert encoder_precision(EncoderConfig(*names), torch.device("cuda"), torch.bfloat16) is expected


def test_features_of_another_precision_are_not_reused(preset, trajectory, tmp_path, monkeypatch):
    files = set()
    for precision in (torch.float32, torch.float16):
        monkeypatch.setattr(feature_cache, "encoder_precision", lambda *_, precision=precision: precision)
        files.add(FeatureCache(tmp_path, preset.model.encoder, preset.model.selection, {}).file(trajectory))
    assert len(files) == 2


@pytest.mark.parametrize("turn", [0, 90])
def test_a_frame_that_is_not_square_is_neither_squashed_nor_cut(turn, trajectory):
    view = Image.open(min((trajectory.parent / "raw_images").iterdir())).rotate(turn)
    wide = Image.new("RGB", (2 * view.width, view.height), "grey")
    wide.paste(view)
    jpegs = []
    for image in (view, wide, wide.resize(view.size), wide.resize((4000, 2))):
        image.rotate(-turn, expand=True).save(file := io.BytesIO(), "JPEG", quality=95)
        jpegs.append(file.getvalue())
    maps = FrameEncoder(EncoderConfig("timm", "resnet18", "a1_in1k"), CPU, torch.float32).encode(jpegs)
    square, whole, squashed, _ = maps.float().amax((1, 2))
    assert maps.shape == (4, 7, 7, 512) and (whole - square).norm() < 0.7 * (squashed - square).norm()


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
        (("weights: openai", "weights: openai, stages: 6"), "stages is 6, and an encoder has at most 5"),
        (("judged_by:", "language_from: included\njudged_by:"), "language_from needs grounding"),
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
