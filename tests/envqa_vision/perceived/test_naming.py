"""Where `perceived` looks, and how plans settle what it saw."""

import numpy as np
import pytest
import torch

from envqa.io.bags.bag_records import read_records
from envqa.records import Frame
from envqa_vision.detection.changes import NO_CHANGE, change_between
from envqa_vision.loading import Models
from envqa_vision.perceived.model import story_builder
from envqa_vision.perceived.model.acts import Verb
from envqa_vision.perceived.model.glances import Cue, regions_of_acts
from envqa_vision.perceived.model.inputs import inputs_of
from envqa_vision.perceived.model.naming import ROOMS
from envqa_vision.perceived.model.plans import PLACE, THING, numbered, slots_of
from envqa_vision.perceived.model.story_builder import Reading
from envqa_vision.perceived.model.surroundings import places_approached, room_showing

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
def perceiver():
    return Models(device="cpu").perceiver()


@pytest.fixture(scope="module")
def builder(perceiver):
    return perceiver.story_builder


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


@pytest.fixture(scope="module")
def survey(perceiver, cooling_bag):
    return perceiver.surveyor.survey([record for record in read_records(cooling_bag) if isinstance(record, Frame)])


def test_only_what_was_in_view_on_the_way_to_an_act_counts_for_its_place(builder, survey):
    names, last = builder.vocabulary.names, len(survey.stamps) - 1
    fridge = names.index("fridge")
    surest = int(survey.scores.where(survey.labels == fridge, 0).argmax())

    def with_a_fridge_in(frames):
        copies = {name: getattr(survey, name)[[surest] * len(frames)] for name in ("scores", "features")}
        (row,) = places_approached(survey._replace(frames=frames, **copies), builder.detector, [last], len(names))
        return float(row[fridge] - row[names.index("bed")])

    assert with_a_fridge_in(torch.arange(last - 10, last - 1)) > 2
    assert with_a_fridge_in(torch.tensor([*range(last - 10), last - 1, last])) == 0


def test_an_act_that_no_walk_led_to_favours_no_place(builder, survey):
    (row,) = places_approached(survey, builder.detector, [1], len(builder.vocabulary.names))
    assert row.isfinite().all() and len(row[:-1].unique()) == 1


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        ("fridge countertop cabinet drawer microwave sinkbasin stoveburner toaster mug sofa", "kitchen"),
        ("sofa television pillow", "living_room"),
        ("bed alarmclock pillow", "bedroom"),
        ("toilet countertop soapbar", "bathroom"),
    ],
)
def test_the_things_in_view_tell_the_kind_of_room(seen, expected, builder):
    presence = torch.tensor([6.0 if name in seen.split() else -6.0 for name in builder.detector.aspects.names])
    assert ROOMS[room_showing(presence, builder.namer.usual).argmax()] == expected


@pytest.mark.parametrize("place", ["countertop", "diningtable"])
def test_the_walk_settles_a_place_that_the_step_reader_cannot_tell(place, builder, survey, monkeypatch):
    frames = [Frame(id=str(stamp), stamp=stamp, camera="", jpeg=b"") for stamp in survey.stamps.tolist()]
    reading = builder.reading(inputs_of(survey, builder.detector))
    ends = [[verb.step for verb in reading.verbs].index(verb.step) for verb in CARRY]
    acts = [builder.vocabulary.acts.index(verb.action) for verb in CARRY]
    reading = Reading(reading.weights, CARRY, acts, *(rows[ends] for rows in reading[3:]))
    reading.names[:, PLACE] = reading.expected[:, PLACE]
    reading.names[:, THING] = torch.tensor([-20.0 * (name != "apple") for name in builder.vocabulary.names])
    approached = torch.zeros_like(reading.names[:, PLACE])
    approached[-1, builder.vocabulary.names.index(place)] = 3.5  # as for one that was in plain view
    monkeypatch.setattr(builder, "reading", lambda _: reading)
    monkeypatch.setattr(story_builder, "places_approached", lambda *_: approached)
    *_, put = (step for step in builder.story(survey, frames, (300, 300)).steps if step.action == "PutObject")
    assert put.args[1] == place
