import math

import pytest

from envqa.ithor.axes import ros_pose
from envqa.ithor.names import (
    OBJECT_TYPES,
    english,
    object_type,
    plural,
    record_name,
    record_name_of_id,
    with_names_for_ids,
)


def test_plurals():
    assert [plural(name) for name in ("shower glass", "tissue box", "mug")] == [
        "shower glasses",
        "tissue boxes",
        "mugs",
    ]


def test_unitys_right_is_ros_negative_y_and_a_right_turn_is_a_negative_yaw():
    pose = ros_pose(1.0, 2.0, 90, stamp=0)
    assert (pose.x, pose.y, pose.yaw) == (2.0, -1.0, -math.pi / 2)


@pytest.mark.parametrize(
    ("object_id", "name"),
    [
        ("ButterKnife|+00.77|+00.91|-01.88", "butterknife"),
        ("Sink|-00.70|+00.93|-00.65|SinkBasin", "sinkbasin"),
        ("Apple|-00.75|+00.83|-00.75|AppleSliced_2", "apple"),
    ],
)
def test_an_id_gives_the_name_that_alfreds_plans_use(object_id, name):
    assert record_name_of_id(object_id) == name


@pytest.mark.parametrize(
    ("message", "plain"),
    [
        ("Mug|+01.20|00.00|-01.00 is shut inside Cabinet|-01.85|+02.02|+00.38.", "the mug is shut inside the cabinet."),
        (
            "Sink|-00.70|+00.93|-00.65|SinkBasin is full; ButterKnife|83 is not",
            "the sink basin is full; the butter knife is not",
        ),
        (
            "Target (Apple|-00.75|+00.83|-00.75|AppleSliced_2), not Pot|+01.00|+00.90|+02.00|1",
            "Target (the apple), not the pot",
        ),
        ("there is no surface under (1.00, 0.90 | 2.00)", "there is no surface under (1.00, 0.90 | 2.00)"),
    ],
)
def test_ids_in_a_message_become_names(message, plain):
    assert with_names_for_ids(message) == plain


def test_every_spelling_leads_back_to_its_type():
    for name in OBJECT_TYPES:
        assert object_type(english(record_name(name))) == name
    assert [english(name) for name in ("tvstand", "cd", "butterknife")] == ["tv stand", "cd", "butter knife"]
