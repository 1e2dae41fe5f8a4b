"""Names of rooms: iTHOR's `FloorPlan10`, and generated ones such as `kitchen-7`."""

import re

from envqa.records import InputError

ROOM_KINDS = ("kitchen", "living_room", "bedroom", "bathroom")
FIRST_UNSEEN = 1000  # generated rooms from this number on are kept for testing

_KIND_OF_HUNDRED = dict(zip((0, 2, 3, 4), ROOM_KINDS, strict=True))
_UNSEEN_FLOOR_PLANS = frozenset({10, 219, 308, 424})  # the rooms of ALFRED's valid_unseen
_FLOOR_PLAN = re.compile(r"FloorPlan([1-9][0-9]{0,2})(?:_physics)?")
_GENERATED = re.compile(rf"({'|'.join(ROOM_KINDS)})-(0|[1-9][0-9]{{0,8}})")

FLOOR_PLANS_IN_WORDS = "FloorPlan1-30, 201-230, 301-330 and 401-430"
FLOOR_PLANS = tuple(f"FloorPlan{100 * hundred + number}" for hundred in _KIND_OF_HUNDRED for number in range(1, 31))


def is_generated(scene: str) -> bool:
    return _GENERATED.fullmatch(scene) is not None


def room_kind(scene: str) -> str:
    """One of ROOM_KINDS. Raises InputError if `scene` names no room."""
    return _kind_and_number(scene)[0]


def is_unseen(scene: str) -> bool:
    """Whether the room is kept out of all training. Raises InputError if `scene` names no room."""
    number = _kind_and_number(scene)[1]
    return number >= FIRST_UNSEEN if is_generated(scene) else number in _UNSEEN_FLOOR_PLANS


def _kind_and_number(scene: str) -> tuple[str, int]:
    if generated := _GENERATED.fullmatch(scene):
        return generated[1], int(generated[2])
    if (real := _FLOOR_PLAN.fullmatch(scene)) and f"FloorPlan{real[1]}" in FLOOR_PLANS:
        return _KIND_OF_HUNDRED[int(real[1]) // 100], int(real[1])
    raise InputError(
        f"there is no room {scene!r:.60}; rooms are {FLOOR_PLANS_IN_WORDS}, "
        f"or generated: {', '.join(f'{kind}-N' for kind in ROOM_KINDS)}"
    )
