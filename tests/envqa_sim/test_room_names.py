import pytest

from envqa.records import InputError
from envqa_sim.room_names import FLOOR_PLANS, is_unseen, room_kind


@pytest.mark.parametrize(
    ("scene", "kind", "unseen"),
    [
        ("FloorPlan10", "kitchen", True),
        ("FloorPlan10_physics", "kitchen", True),
        ("FloorPlan230", "living_room", False),
        ("FloorPlan308", "bedroom", True),
        ("FloorPlan401", "bathroom", False),
        ("kitchen-10", "kitchen", False),
        ("living_room-999", "living_room", False),
        ("bathroom-1000", "bathroom", True),
    ],
)
def test_a_name_gives_the_kind_and_the_split(scene, kind, unseen):
    assert (room_kind(scene), is_unseen(scene)) == (kind, unseen)


def test_four_of_the_120_real_rooms_are_unseen():
    assert len(FLOOR_PLANS) == 120
    assert [name for name in FLOOR_PLANS if is_unseen(name)] == [f"FloorPlan{n}" for n in (10, 219, 308, 424)]


@pytest.mark.parametrize(
    "scene", ["", "FloorPlan31", "FloorPlan101", "kitchen", "kitchen-07", "garage-1", "kitchen-1\n"]
)
def test_other_names_are_refused_with_the_ones_that_work(scene):
    with pytest.raises(InputError, match=r"no room.*kitchen-N"):
        room_kind(scene)
