"""Scripts that are drawn from a seed: `generated`, `generated:KIND` and `generated:KIND:COUNT`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from envqa.ithor.actions import Action
from envqa.records import InputError
from envqa.records.pddl import Deed
from envqa_sim.room_names import FIRST_UNSEEN, ROOM_KINDS, room_kind
from envqa_sim.scripts.generation.tasks import TASK_TYPES, TaskPlanner
from envqa_sim.scripts.generation.videos import VIDEO_KINDS, ListWriter
from envqa_sim.scripts.instructions import plan_instructions
from envqa_sim.scripts.robot import Robot
from envqa_sim.scripts.script import Plan, Script
from envqa_sim.scripts.skills.throwing import TOO_SOFT

PREFIX = "generated"
MAX_COUNT = 1_000_000

_FAMILIES = {"envqa": VIDEO_KINDS, "alfred": TASK_TYPES}
_SHOWPIECES = ("pick_cool_then_place_in_recep", "pick_heat_then_place_in_recep", "pick_clean_then_place_in_recep")
# The kinds that do not suit every room.
_ROOM_KINDS = {
    "comprehensive": ("kitchen",),
    "pick_heat_then_place_in_recep": ("kitchen",),
    "pick_cool_then_place_in_recep": ("kitchen",),
    "pick_clean_then_place_in_recep": ("kitchen", "bathroom"),
    "pick_and_place_with_movable_recep": ("kitchen", "living_room", "bedroom"),
    "look_at_obj_in_light": ("living_room", "bedroom"),
}


@dataclass(frozen=True, kw_only=True)
class GeneratedScript(Script):
    def prepare(self, robot: Robot) -> Plan:
        random = Random(self.label)  # unlike `hash`, seeding by text is the same in every process
        if self.kind in TASK_TYPES:
            return TaskPlanner(robot, random).plan(self.kind)
        deeds = ListWriter(robot.room, random).write(self.kind)
        if robot.is_in_unity:
            deeds = [Deed(Action.THROW_TO_HIT, deed.args) if _is_futile(deed) else deed for deed in deeds]
        return plan_instructions(robot, deeds, random, may_create=False)


def _is_futile(deed: Deed) -> bool:
    return deed.action == Action.THROW_TO_BREAK and deed.args[0] in TOO_SOFT


def generated_scripts(name: str, seed: int, rooms: Sequence[str] | None) -> Iterator[Script]:
    """A family's kinds take turns. No two seeds share an episode, and a larger count only adds episodes."""
    kinds, count = _parse(name)
    choices = {kind: _rooms_for(kind, rooms) for kind in kinds or TASK_TYPES}
    if not kinds:
        kitchens = _rooms_for("comprehensive", rooms)
        choices = {_SHOWPIECES[seed % len(_SHOWPIECES)]: kitchens} if kitchens else choices
    usable = [(kind, scenes) for kind, scenes in choices.items() if scenes]
    if not usable:
        needed = " or ".join(_ROOM_KINDS.get(next(iter(choices)), ROOM_KINDS))
        raise InputError(f"{name}: none of the rooms given is a {needed.replace('_', ' ')}")
    return (_script(*usable[index % len(usable)], seed * MAX_COUNT + index) for index in range(count))


def _parse(name: str) -> tuple[Sequence[str], int]:
    """No kinds, where the name gives none."""
    _, *fields = name.split(":", 2)
    if not fields:
        return (), 1
    known = {kind.replace("-", "_"): (kind,) for kind in (*VIDEO_KINDS, *TASK_TYPES)} | _FAMILIES
    kinds = known.get(fields[0].lower().replace("-", "_"))
    if kinds is None:
        listed = ", ".join((*_FAMILIES, *VIDEO_KINDS, *TASK_TYPES))
        raise InputError(f"{name!r:.80}: unknown kind of episode; the kinds are {listed}")
    count = fields[1] if len(fields) > 1 else "1"
    if not (count.isdecimal() and len(count) < 10 and 1 <= int(count) <= MAX_COUNT):
        raise InputError(f"{name!r:.80}: the count should be a whole number from 1 to {MAX_COUNT}")
    return kinds, int(count)


def _rooms_for(kind: str, rooms: Sequence[str] | None) -> list[str]:
    suitable = _ROOM_KINDS.get(kind, ROOM_KINDS)
    if rooms is None:
        return [f"{room}-{number}" for room in suitable for number in range(FIRST_UNSEEN)]
    return sorted(scene for scene in set(rooms) if room_kind(scene) in suitable)


def _script(kind: str, scenes: Sequence[str], seed: int) -> Script:
    scene = Random(f"{kind} {seed}").choice(scenes)
    task = f"a generated {'task' if kind in TASK_TYPES else 'video'}: {kind.replace('_', ' ')}"
    return GeneratedScript(label=f"{kind}-{scene}-{seed}", scene=scene, kind=kind, task=task, seed=seed)
