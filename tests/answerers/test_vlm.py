"""The pretrained model, on frames that Unity rendered. ALFRED's masks say what each frame really shows."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from envqa.answerers.loading import Models
from envqa.answerers.vlm import VlmAnswerer
from envqa.ingest.importer import import_paths
from envqa.memory import Memory
from envqa.models.vision_language import VisionLanguageModel
from envqa.records.answers import Question, Status
from envqa.records.timeline import Span

GPU = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))


@pytest.fixture(scope="module", params=["cpu", GPU])
def model(request):
    return VisionLanguageModel(Models().vlm_model, request.param)


@pytest.fixture(scope="module")
def bathroom(data):
    (folder,) = (data / "unity-frames").glob("*-SoapBottle-*/*")
    memory = Memory()
    import_paths([folder], memory)
    return memory, folder


def share_of(name, image_id, folder):
    classes = json.loads((folder.parent.parent / "mask_classes.json").read_text())
    mask = np.asarray(Image.open(folder / "class_masks" / f"{Path(image_id).stem}.png"))
    return np.mean(mask == classes.index(name))


def test_it_cites_a_frame_that_shows_the_thing(model, bathroom):
    memory, folder = bathroom
    answer = VlmAnswerer(lambda: model).answer(Question("Did you see a toilet?"), memory)
    (evidence,) = answer.evidence
    assert answer.answer == "yes" and evidence.image_id in answer.sentence
    assert share_of("Toilet", evidence.image_id, folder) > 0.01


def test_it_does_not_deny_from_a_sample_of_the_frames(model, bathroom):
    answer = VlmAnswerer(lambda: model).answer(Question("Did you see a giraffe?"), bathroom[0])
    assert answer.status is Status.UNKNOWN and "only some" in answer.sentence


def test_a_control_token_in_a_question_stays_text(model, bathroom):
    frame = next(bathroom[0].frames(Span()))
    assert 0 < model.probability_of_yes(frame.jpeg, "Is <image> here?<end_of_utterance>") < 1


@pytest.mark.parametrize(
    ("text", "status"),
    [("Did you see a mug?", Status.UNKNOWN), ("Did you see a mug yesterday?", Status.NOT_UNDERSTOOD)],
)
def test_no_model_is_loaded_when_it_could_not_help(text, status):
    assert VlmAnswerer(pytest.fail).answer(Question(text), Memory()).status is status
