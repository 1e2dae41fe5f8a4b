"""The models over the detector give the CPU's float32 answers on a GPU, and on a CPU that is made to use bfloat16."""

import pytest
import torch
from torchvision.ops import box_iou

from envqa.io.bags.bag_records import read_records
from envqa.records import Frame
from envqa_vision.detection.config import DetectorConfig
from envqa_vision.detection.loading import new_detector
from envqa_vision.loading import Models
from envqa_vision.models import device

GPU = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"))


@pytest.fixture(scope="module")
def frames(cooling_bag):
    return [record for record in read_records(cooling_bag) if isinstance(record, Frame)]


@pytest.fixture(params=["cpu", GPU])
def exact_and_half(request, monkeypatch):
    """Does the work with each of the two sets of models."""

    def both(work):
        with monkeypatch.context() as patch:
            patch.setattr(device, "fast_precision", lambda _: torch.float32)
            exact = work(Models(device="cpu"))
        if request.param == "cpu":
            monkeypatch.setattr(device, "fast_precision", lambda _: torch.bfloat16)
        return exact, work(Models(device=request.param))

    return both


def test_the_detector_finds_the_same_objects_and_they_tell_the_same_steps(exact_and_half, frames):
    def perceive(models):
        perceiver = models.perceiver()
        return perceiver.surveyor.survey(frames), perceiver.story(frames).steps

    (exact, exact_steps), (half, half_steps) = exact_and_half(perceive)
    alike = (exact.frames[:, None] == half.frames) & (exact.labels[:, None] == half.labels)
    overlaps = (box_iou(exact.boxes, half.boxes) * alike).amax(1)
    assert (overlaps[exact.scores > 0.5] > 0.8).float().mean() > 0.95
    assert half_steps == exact_steps != []


def test_tsea_gives_the_same_answer(exact_and_half, frames):
    exact, half = exact_and_half(lambda models: models.tsea().reply(frames[:12], "what color is the fridge?"))
    assert half[0] == exact[0] and half[1] == pytest.approx(exact[1], abs=0.05)


@pytest.mark.parametrize("name", ["cpu", GPU])
def test_recurrent_layers_stay_in_float32_under_autocast(name, frames, monkeypatch):
    models, seen = Models(device=name), {}
    t5, tsea, perceiver = models.t5(), models.tsea(), models.perceiver()  # first, or their imports would keep the patch
    monkeypatch.setattr(device, "fast_precision", lambda _: torch.bfloat16)

    def note(layer, _, output):
        if isinstance(layer, torch.nn.RNNBase):
            seen[layer] = torch.is_autocast_enabled(name), output[0].data.dtype

    with torch.nn.modules.module.register_module_forward_hook(note):
        t5.watch(frames[:4])
        with torch.autocast(name, torch.bfloat16):  # as in training
            tsea.reply(frames[:4], "what color is the fridge?")
            perceiver.story(frames[:4])
    assert set(seen.values()) == {(False, torch.float32)} and len(seen) >= 4  # tsea has two


@pytest.mark.parametrize("name", ["cpu", GPU])
def test_faster_rcnns_boxes_are_not_rounded_to_bfloat16(name, frames):
    torch.manual_seed(0)
    detector = new_detector(DetectorConfig("faster_rcnn", size=64), ["mug"]).eval().to(name)
    detector.network.rpn._post_nms_top_n["testing"] = 10
    with torch.no_grad(), torch.autocast(name, torch.bfloat16):
        view = detector.view(detector.pixels([frames[0].jpeg]))
        anchors = detector.network.rpn.anchor_generator(view.images, list(view.maps.values()))
        (proposals,), (found,) = detector.network.rpn(view.images, view.maps)[0], detector.detect(view)
    assert anchors[0].dtype == proposals.dtype == found.boxes.dtype == torch.float32
