"""Generated household tasks of ALFRED's seven types, with plans shaped like ALFRED's."""

from collections.abc import Callable, Iterable
from random import Random

from envqa.ithor.actions import Action
from envqa.ithor.names import english, plural, with_article
from envqa_sim.room import ENCLOSURES, name_of
from envqa_sim.scripts.bindings import Bindings
from envqa_sim.scripts.cues import Cues, StepFailedError, Targets
from envqa_sim.scripts.deeds import carry_out
from envqa_sim.scripts.generation import habits
from envqa_sim.scripts.robot import Robot
from envqa_sim.scripts.room_setup import duplicate, is_accessible, place_agent, relocate, set_state, shuffled
from envqa_sim.scripts.script import Plan, PlannedStep
from envqa_sim.scripts.skills.walking import approach

SHARE_SLICED = 0.3  # of the tasks whose object can be sliced


class TaskPlanner:
    """Each task type is a method, which draws its objects, arranges them, writes the steps and returns the goal."""

    def __init__(self, robot: Robot, random: Random) -> None:
        self._robot, self._random = robot, random
        self._acts: list[PlannedStep] = []

    def plan(self, task_type: str) -> Plan:
        task = _TASK_TYPES[task_type](self)
        place_agent(self._robot, self._random)
        return Plan(task, self._acts)

    def pick_and_place(self) -> str:
        item, place = self._draw_move(habits.PORTABLE)
        thing = self._fetch(item, away_from=[place], may_slice=True)
        self._put(item, place)
        return f"Put {with_article(thing)} {self._in(place)}."

    def pick_two(self) -> str:
        item, place = self._draw_move(habits.PORTABLE - habits.BULKY)
        room = self._robot.room
        twins = [key for key in room.named(self._name(item)) if key != item and room[key]["pickupable"]]
        twin = twins[0] if twins else duplicate(self._robot, item, self._random)
        item, place = (self._robot.room.called(room[key]["name"]) for key in (item, place))
        for object_id in (item, twin):
            thing = self._fetch(object_id, away_from=[place])
            self._put(object_id, place)
        return f"Put two {plural(thing)} {self._in(place)}."

    def stack_and_place(self) -> str:
        room = self._robot.room
        vessels = [name for name, fitting in habits.VESSELS.items() if any(map(room.named, fitting))]
        vessel, place = self._draw_move(vessels)
        item = self._draw(habits.VESSELS[self._name(vessel)])
        self._scatter(vessel, away_from=[place], in_the_open=True)
        set_state(self._robot, Action.OPEN, vessel)
        thing = self._fetch(item, away_from=[place])
        self._put(item, vessel)
        self._step(Action.PICK_UP, vessel)
        self._put(vessel, place)
        return f"Put {with_article(english(self._name(vessel)))} with {with_article(thing)} in it {self._in(place)}."

    def clean(self) -> str:
        return self._treat(Action.CLEAN, "sinkbasin", habits.WASHED, "clean")

    def heat(self) -> str:
        return self._treat(Action.HEAT, "microwave", habits.HEATED, "heated")

    def cool(self) -> str:
        return self._treat(Action.COOL, "fridge", habits.COOLED, "chilled")

    def examine(self) -> str:
        lamp, item = self._draw(["desklamp", "floorlamp"]), self._draw(habits.EXAMINED)
        set_state(self._robot, Action.TURN_OFF, lamp)
        thing = self._fetch(item, away_from=[])
        self._go(lamp, lamp)
        self._step(Action.TOGGLE, lamp)
        return f"Look at {with_article(thing)} by the light of the {english(self._name(lamp))}."

    def _treat(self, action: Action, appliance_name: str, names: Iterable[str], adjective: str) -> str:
        appliance = self._draw([appliance_name])
        item, place = self._draw_move(names, but=appliance_name)
        if action is Action.CLEAN:
            set_state(self._robot, Action.DIRTY, item)
        thing = self._fetch(item, away_from=[place, appliance], may_slice=True)
        self._go(appliance, appliance)
        self._step(action, item, using=appliance)
        self._put(item, place)
        return f"Put {with_article(f'{adjective} {thing}')} {self._in(place)}."

    def _draw(self, names: Iterable[str]) -> str:
        """An instance that the agent can get at. Every type is as likely as any other."""
        names = shuffled(names, self._random)
        for name in names:
            for object_id in shuffled(self._robot.room.named(name), self._random):
                if self._robot.room[object_id]["pickupable"] or is_accessible(self._robot, object_id):
                    return object_id
        raise _lacking(names)

    def _draw_move(self, names: Iterable[str], but: str = "") -> tuple[str, str]:
        """An object, and a place for it that has been tried out."""
        names = shuffled(names, self._random)
        for name in filter(self._robot.room.named, names):
            item = self._draw([name])
            if relocate(self._robot, item, self._places_for(item, [but])):
                return item, self._robot.room.parent(item)
        raise _lacking(names)

    def _places_for(self, item: str, excluded: Iterable[str]) -> list[str]:
        names = shuffled(habits.places_for(self._name(item)).difference(excluded), self._random)
        return [key for name in names for key in shuffled(self._robot.room.named(name), self._random)[:2]]

    def _scatter(self, item: str, away_from: list[str], in_the_open: bool = False) -> None:
        excluded = [*map(self._name, away_from), *(map(str.lower, ENCLOSURES) if in_the_open else ())]
        relocate(self._robot, item, self._places_for(item, excluded))

    def _fetch(self, item: str, away_from: list[str], may_slice: bool = False) -> str:
        """Write the steps that leave the item in the hand, and return what to call it."""
        room = self._robot.room
        knives = [*room.named("knife"), *room.named("butterknife")]
        sliceable = may_slice and knives and room[item]["sliceable"] and self._name(item) != "egg"
        sliced = sliceable and self._random.random() < SHARE_SLICED
        self._scatter(item, away_from, in_the_open=bool(sliced))
        if sliced:
            self._slice(item, self._random.choice(knives))
        self._go(self._robot.room.parent(item) or item, item)
        self._step(Action.PICK_UP, item)
        return ("slice of " if sliced else "") + english(self._name(item))

    def _slice(self, item: str, knife: str) -> None:
        relocate(self._robot, knife, self._places_for(knife, []))
        rest = self._robot.room.parent(knife) or self._robot.room.parent(item)
        self._fetch(knife, away_from=[rest])
        self._go(item, item)
        self._step(Action.SLICE, item)
        self._put(knife, rest)

    def _put(self, item: str, place: str) -> None:
        self._go(place, place)
        self._step(Action.PUT, item, place)

    def _go(self, namesake: str, target: str) -> None:
        robot = self._robot
        deed = robot.deed(Action.GOTO, namesake)

        def walk() -> Cues:
            yield Targets((namesake,))
            present = min(robot.room.pieces(target), key=robot.room.distance, default=target)
            yield from approach(robot, robot.room.outermost(present), deed)

        self._acts.append(PlannedStep(deed, walk()))

    def _step(self, action: Action, *object_ids: str, using: str = "") -> None:
        deed = self._robot.deed(action, *object_ids)
        bindings = Bindings({self._name(key): key for key in (*object_ids, using) if key})
        self._acts.append(PlannedStep(deed, carry_out(self._robot, bindings, deed)))

    def _name(self, object_id: str) -> str:
        return name_of(self._robot.room[object_id])

    def _in(self, place: str) -> str:
        name = self._name(place)
        return f"{'in' if name in habits.HOLLOW else 'on'} the {english(name.removesuffix('basin'))}"


def _lacking(names: list[str]) -> StepFailedError:
    return StepFailedError(f"the task needs one of these within reach: {', '.join(map(english, sorted(names)))}")


_TASK_TYPES: dict[str, Callable[[TaskPlanner], str]] = {
    "pick_and_place_simple": TaskPlanner.pick_and_place,
    "pick_two_obj_and_place": TaskPlanner.pick_two,
    "pick_and_place_with_movable_recep": TaskPlanner.stack_and_place,
    "pick_clean_then_place_in_recep": TaskPlanner.clean,
    "pick_heat_then_place_in_recep": TaskPlanner.heat,
    "pick_cool_then_place_in_recep": TaskPlanner.cool,
    "look_at_obj_in_light": TaskPlanner.examine,
}
TASK_TYPES = tuple(_TASK_TYPES)
