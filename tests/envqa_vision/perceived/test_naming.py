"""Where `perceived` looks, and how plans settle what it saw."""

import numpy as np
import pytest
import torch

from envqa_vision.detection.changes import NO_CHANGE, change_between
from envqa_vision.loading import Models
from envqa_vision.perceived.model.acts import Verb
from envqa_vision.perceived.model.glances import Cue, regions_of_acts
from envqa_vision.perceived.model.naming import ROOMS
from envqa_vision.perceived.model.plans import numbered, slots_of

CARRY = [Verb(1, "PickupObject", "PickupObject", True, True), Verb(3, "PutObject", "PutObject", True, True)]


def room(seed, *squares):
    picture = np.random.default_rng(seed).integers(90, 170, (10, 10, 3), dtype=np.uint8).repeat(30, 0).repeat(30, 1)
    for x, y, half, level in squares:
        picture[y - half : y + half, x - half : x + half] = level
    return picture


def middle(region):
    return [(region.weights.sum(axis) * (np.arange(30) + 0.5) * 10).sum() / region.weights.sum() for axis in (0, 1)]


def test_the_hand_and_the_spot_are_told_apart_and_a_shadow_is_neither():
    held = (150, 250, 30, 255)
    shaded = room(0, held)
    shaded[20:100, 200:280] -= 15
    pictures = [room(0, (60, 120, 10, 255)), shaded, room(1, held), room(1, (230, 150, 10, 255))]
    cells = np.stack([NO_CHANGE.cells, *(change_between(*pictures[i : i + 2]).cells for i in range(3))])
    taking, putting = regions_of_acts(CARRY, cells.astype(np.float32))
    assert [(r[Cue.HELD].glance.frame, r[Cue.VIEW].glance.frame) for r in (taking, putting)] == [(1, 0), (2, 3)]
    assert middle(taking[Cue.HELD]) == pytest.approx([150, 250], abs=8) == middle(putting[Cue.HELD])
    assert middle(taking[Cue.TOUCHED]) == pytest.approx([60, 120], abs=8)
    assert middle(putting[Cue.CHANGE]) == pytest.approx([230, 150], abs=8)


@pytest.fixture(scope="module")
def builder():
    return Models(device="cpu").perceiver().story_builder


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        ({"diningtable": 0.6, "toilet": 0.4}, "toilet"),  # soap is carried in a bathroom
        ({"sofa": 1.0}, "sofa"),  # no plan does that, but it was plain to see
    ],
)
def test_a_plan_settles_a_doubt_and_yields_to_what_is_plain(seen, expected, builder):
    words, slots = [*builder.vocabulary.names, *ROOMS], slots_of(CARRY)
    evidence = torch.zeros(len(slots), len(words))
    for slot, odds in ((1, {"soapbar": 1.0}), (4, seen)):
        evidence[slot] = torch.tensor([odds.get(word, 1e-8) for word in words]).log()
    with torch.no_grad():
        roles, usual = numbered(slots, builder.vocabulary.roles), torch.full_like(evidence, 1 / len(words))
        _, taken, _, put, place = builder.plans.posterior(roles, evidence, usual, 1.0).argmax(1).tolist()
    assert (words[taken], words[put], words[place]) == ("soapbar", "soapbar", expected)
