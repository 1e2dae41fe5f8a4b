"""The parts around the detector whose right values can be worked out by hand."""

import io

import numpy as np
import pytest
import torch
from PIL import Image

from envqa.records import Frame
from envqa_research.training.data.jitter import jittered
from envqa_research.training.detector.scoring import average_precisions
from envqa_research.training.muon import Muon
from envqa_vision.detection.base import decode
from envqa_vision.detection.changes import STILL, change_between
from envqa_vision.perceived.model.acts import likeliest_acts
from envqa_vision.tsea.model.config import MOST_EVENTS
from envqa_vision.tsea.model.video import EMPTY, WHOLE, Video, in_focus, segment


def room(seed=0):
    tiles = np.random.default_rng(seed).integers(40, 200, (10, 10, 3), dtype=np.uint8)
    return tiles.repeat(30, 0).repeat(30, 1)


def filmed(pictures, shaken):
    frames = []
    for stamp, picture in enumerate(pictures):
        Image.fromarray(picture).save(jpeg := io.BytesIO(), "JPEG", quality=90)
        frames.append(Frame(id="", stamp=stamp, camera="", jpeg=jpeg.getvalue()))
    return [decode(frame.jpeg, 300) for frame in (jittered(frames, shaken) if shaken else frames)]


@pytest.mark.parametrize("shaken", ["", "one", "two", "three"])
def test_a_small_change_is_found_whether_or_not_the_camera_shakes(shaken):
    after = room()
    after[100:112, 200:215] = 255
    change = change_between(*filmed([room(), after], shaken))
    assert change.stillness >= STILL and np.array(change.regions[0]) * 300 == pytest.approx([200, 100, 215, 112], abs=7)


def test_a_lamp_is_a_gain_and_a_walk_is_no_still_camera():
    before, lit, elsewhere = filmed([room(), (room() * 1.2).astype(np.uint8), room(1)], "")
    lamp, walk = change_between(before, lit), change_between(before, elsewhere)
    assert lamp.stillness > 0.9 and lamp.gain == pytest.approx(np.log(1.2), abs=0.02)
    assert walk.stillness < STILL and not walk.regions


def test_one_hand_cannot_pick_up_twice():
    acts = ["", "PickupObject", "PutObject"]
    chances = np.array([[0.01, 0.98, 0.01], [0.9, 0.05, 0.05], [0.1, 0.5, 0.4], [0.3, 0.1, 0.6]])
    assert likeliest_acts(np.log(chances), acts) == [1, 0, 2, 0]


def test_average_precision_ignores_small_objects_and_counts_false_alarms_in_order_of_score():
    true = [(0, "mug", [0, 0, 20, 20], 1), (1, "mug", [0, 0, 20, 20], 1), (0, "pen", [50, 50, 5, 30], 1)]
    found = [(0, "mug", [1, 1, 20, 20], 0.9), (0, "mug", [99, 99, 20, 20], 0.8), (1, "mug", [0, 0, 20, 18], 0.7)]
    found.append((1, "mug", [99, 99, 9, 9], 0.95))
    assert average_precisions(true, found, 2) == {"mug": pytest.approx((1 + 2 / 3) / 2, abs=0.005)}


def test_muon_steps_about_as_far_along_every_direction_of_the_gradient():
    torch.manual_seed(0)
    weight = torch.nn.Parameter(torch.zeros(16, 8, 3, 3))
    weight.grad = torch.randn_like(weight) * torch.logspace(0, -1.5, 16)[:, None, None, None]
    optimiser = Muon([weight], weight_decay=0)
    optimiser.param_groups[0]["lr"] = 1.0
    optimiser.step()
    lengths = torch.linalg.svdvals(weight.detach().flatten(1))
    assert lengths.max() < 2 * lengths.min() and (weight * weight.grad).sum() < 0


CENTRE, SIDE = [0.4, 0.4, 0.6, 0.6], [0.0, 0.4, 0.2, 0.6]


def test_an_event_begins_where_the_types_near_the_centre_change():
    labels = torch.tensor([[3, 5], [3, 6], [4, 6], [4, 6], [EMPTY, 6]])
    assert segment(torch.tensor([[CENTRE, SIDE]] * 5), labels).tolist() == [0, 0, 1, 1, 2]
    restless = segment(torch.tensor([[CENTRE]] * 100), torch.arange(100)[:, None])
    assert restless.max() + 1 == MOST_EVENTS and restless.bincount().max() <= 5


def test_focus_keeps_what_is_within_30_of_400_pixels_of_the_midline():
    boxes = torch.tensor([[[0, 0, 400, 400], [219, 0, 239, 9], [221, 0, 241, 9], [190, 0, 210, 9]]]) / 400
    video = Video(None, boxes, torch.tensor([[WHOLE, 1, 1, EMPTY]]), None, None)
    assert in_focus(video).tolist() == [[True, True, False, False]]
