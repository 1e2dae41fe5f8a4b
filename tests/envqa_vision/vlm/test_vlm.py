"""The pretrained models, on real frames: Unity's, whose masks say what each shows, and a Spot robot's."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.numpy import load_file

from envqa.answering.log import LogAnswerer
from envqa.cli.main import main
from envqa.io.importer import import_paths
from envqa.records import InputError
from envqa.records.answers import Question
from envqa.records.timeline import Span
from envqa.store import Store
from envqa_vision.loading import Models
from envqa_vision.models.image_text import ImageTextModel
from envqa_vision.models.regions import REGIONS
from envqa_vision.vlm.answerer import VlmAnswerer
from envqa_vision.vlm.calibration import calibration_of
from envqa_vision.vlm.common_things import CAPTIONS, THINGS, VECTORS
from envqa_vision.vlm.indexing import picture_of
from envqa_vision.vlm.looking import ObjectFinder
from envqa_vision.vlm.search import FrameSearch

NEEDS_A_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=NEEDS_A_GPU)])
def object_finder(request):
    models = Models(device=request.param)
    search = FrameSearch(models.search_model, cache(models.embedder), 8)
    return ObjectFinder(search, models.vlm, calibration_of(models.vlm_model))


@pytest.fixture(scope="module")
def spot(data):
    memory = Store()
    import_paths([data / "bags" / "spot_raw_ros1"], memory)
    return memory


def ask(text, object_finder, memory):
    return VlmAnswerer(lambda: object_finder, LogAnswerer()).answer(Question(text), memory)


def test_it_cites_a_frame_that_shows_the_thing_and_says_what_it_did_not_search(object_finder, data):
    (folder,) = (data / "unity-frames").glob("*-SoapBottle-*/*")
    import_paths([folder], memory := Store())
    answer = ask("Did you see a toilet?", object_finder, memory)
    assert answer.answer == "yes" and answer.evidence[0].pose and "searched 8 of" in answer.sentence
    classes = json.loads((folder.parent.parent / "mask_classes.json").read_text())
    mask = np.asarray(Image.open(folder / "class_masks" / f"{Path(answer.evidence[0].image_id).stem}.png"))
    left, top, right, bottom = (round(edge * len(mask)) for edge in answer.evidence[0].box)
    is_toilet = mask == classes.index("Toilet")
    assert is_toilet[top:bottom, left:right].mean() > 3 * is_toilet.mean() > 0.03


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("Did you see a gamepad?", "yes"),
        ("What colour is the floor?", "gray"),
        ("Did you see a teddy bear?", "no"),
        ("Did you see anyone?", "no"),
    ],
)
def test_a_real_robots_camera_needs_no_training(text, short, object_finder, spot):
    assert ask(text, object_finder, spot).answer == short


def test_the_stored_vectors_of_common_things_are_the_models_own(object_finder):
    stored, embedder = load_file(VECTORS)["vectors"], object_finder._search.embedder()
    assert len(stored) == len(CAPTIONS)
    assert all(embedder.of_text(CAPTIONS[n]) @ stored[n] > 0.99 for n in (0, 70, len(THINGS) - 1, -1))


def test_a_control_token_in_a_question_stays_text(object_finder):
    assert np.isfinite(
        object_finder.reader().log_odds_of_yes(Image.new("RGB", (9, 9)), "Is <image> here?<end_of_utterance>")
    )


def test_the_index_command_stores_each_frames_regions_once(spot, tmp_path, capsys):
    with Store(tmp_path / "m.db") as memory:
        memory.write(spot.frames(Span(), newest_first=True, limit=1))
        assert [main(["index", "--memory", str(memory.path)]) for _ in range(2)] == [0, 0]
        ((_, data),) = memory.vectors(Models().search_model).stored([1])
    first, second = capsys.readouterr().out.splitlines()
    assert len(data) == 768 * (1 + len(REGIONS)) and "indexed 1 more" in first and "indexed 0 more" in second
    assert main(["index", "--memory", str(tmp_path / "absent.db")]) == 2 and not (tmp_path / "absent.db").exists()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_A_GPU)])
def test_a_batch_gives_the_vectors_that_the_cpu_gives_one_by_one(device, spot):
    cpu, other = (Models(device=name).embedder() for name in ("cpu", device))
    pictures = [picture_of(frame) for frame in spot.frames(Span(), limit=2)]
    singles = np.concatenate([cpu.of_pictures([picture]) for picture in pictures])
    assert (other.of_pictures(pictures) * singles).sum(-1).min() > 0.99 > (singles[0] * singles[1]).sum(-1).max()
    assert other.of_text("a gamepad") @ cpu.of_text("a gamepad") > 0.99


@NEEDS_A_GPU
def test_a_gpu_sees_what_the_cpu_sees(spot):
    readers = [Models(device=device).vlm() for device in ("cuda", "cpu")]
    for picture in map(picture_of, spot.frames(Span())):
        on_gpu, on_cpu = (reader.log_odds_of_yes(picture, "Is there a gamepad in the image?") for reader in readers)
        assert on_gpu == pytest.approx(on_cpu, abs=0.5)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_A_GPU)])
def test_an_open_clip_model_loads_from_its_own_folder(device, tmp_path, monkeypatch):
    import open_clip
    from safetensors.torch import save_file

    towers = {"vision_cfg": {"layers": 1, "width": 64, "image_size": 32}, "text_cfg": {"layers": 1, "width": 8}}
    network = open_clip.CLIP(embed_dim=16, **towers).eval()
    save_file(network.state_dict(), tmp_path / "open_clip_model.safetensors")
    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": {"embed_dim": 16, **towers}}))
    monkeypatch.setenv("HOME", str(tmp_path.parent))
    model = ImageTextModel(f"open_clip:local-dir:~/{tmp_path.name}", device)
    expected = network.encode_text(open_clip.tokenize(["a mug"]), normalize=True)[0].detach()
    assert model.of_text("a mug") @ expected.numpy() > 0.995
    assert model.of_pictures([Image.new("RGB", (64, 48))] * 2).shape == (2, 1, 16)
    with pytest.raises(InputError, match="open_clip has no weights 'ViT-B-32'"):
        ImageTextModel("open_clip:ViT-B-32", "cpu")
