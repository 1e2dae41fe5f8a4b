import math

import pytest

from envqa.household.axes import ros_pose
from envqa.household.names import OBJECT_TYPES, english, object_type, record_name, record_name_of_id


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


def test_every_spelling_leads_back_to_its_type():
    for name in OBJECT_TYPES:
        assert object_type(english(record_name(name))) == name
    assert [english(name) for name in ("tvstand", "cd", "butterknife")] == ["tv stand", "cd", "butter knife"]
