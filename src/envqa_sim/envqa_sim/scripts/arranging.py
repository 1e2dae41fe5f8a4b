"""Sets a room up so that a list of instructions can be carried out, as Env-QA's annotators did before recording."""

from collections.abc import Sequence
from random import Random

from envqa.ithor.actions import THROWS, Action
from envqa.ithor.room_state import LIQUIDS
from envqa.records.pddl import Deed
from envqa_sim.room import name_of
from envqa_sim.scripts.bindings import Bindings, instances
from envqa_sim.scripts.generation import habits
from envqa_sim.scripts.robot import Robot
from envqa_sim.scripts.room_setup import create, duplicate, is_accessible, place_agent, relocate, set_state, shuffled
from envqa_sim.scripts.skills.carrying import surfaces
from envqa_sim.scripts.skills.placing import NEAR_IN_HEIGHT
from envqa_sim.scripts.skills.states import CHANGES, is_able
from envqa_sim.scripts.skills.throwing import has_clear_throw

SHARE_SCATTERED = 0.5  # of the named objects start somewhere other than where the room has them
MOST_CLUTTER = 3  # things on a receptacle that is to be tidied

_NEEDING_IT_INTACT = (Action.BREAK, Action.SLICE, Action.USE_UP, Action.TURN_ON, Action.TURN_OFF)
# States that are drawn by lot, so that a question about one cannot be answered without looking.
_VARIED = {
    Action.DIRTY: ("bowl", "cloth", "cup", "mug", "pan", "plate", "pot"),
    Action.FILL: ("bottle", "bowl", "cup", "kettle", "mug", "pot", "wateringcan", "winebottle"),
    Action.TURN_ON: ("candle", "cellphone", "desklamp", "floorlamp", "laptop", "television"),
}


def object_names(deed: Deed) -> tuple[str, ...]:
    return deed.args[:1] if deed.action == Action.FILL else deed.args


class Arranger:
    def __init__(self, robot: Robot, deeds: Sequence[Deed], random: Random) -> None:
        self._robot, self._deeds, self._random = robot, deeds, random
        self._names = list(dict.fromkeys(name for deed in deeds for name in object_names(deed)))
        self._roles: dict[str, str] = {}

    def arrange(self, *, may_create: bool = True) -> Bindings:
        """Without `may_create`, the room gains only copies of what it has."""
        for name in self._names:  # before any id is kept, since copying changes them
            self._stock(name, may_create)
        for name in sorted(self._names, key=lambda name: name == "faucet"):  # the faucet depends on the sink
            self._bindings(name)
        portable = [name for name, key in self._roles.items() if self._robot.room[key]["pickupable"]]
        for name in portable:
            self._position(name)
        for index, deed in enumerate(self._deeds):
            if set(object_names(deed)) <= self._roles.keys():
                self._provide_for(deed, self._deeds[:index])
        self._vary_states()
        self._set_first_states()
        place_agent(self._robot, self._random)
        return Bindings(self._roles)

    def _suitable(self, name: str) -> list[str]:
        room = self._robot.room
        needs = [action for deed in self._deeds for action, subject in _needs(deed) if subject == name]
        return [key for key in instances(room, name) if all(is_able(room, need, key) for need in needs)]

    def _stock(self, name: str, may_create: bool) -> None:
        robot, needed = self._robot, self._count_needed(name)
        if may_create and not self._suitable(name):
            create(robot, name, self._random)
        for _ in range(needed - len(self._suitable(name))):
            if portable := [key for key in self._suitable(name) if robot.room[key]["pickupable"]]:
                duplicate(robot, portable[0], self._random)

    def _bindings(self, name: str) -> None:
        robot = self._robot
        candidates = shuffled(self._suitable(name) or instances(robot.room, name), self._random)
        if any(deed.action == Action.PUT_NEAR and deed.args[1] == name for deed in self._deeds):
            candidates.sort(key=lambda key: robot.room.extent(key).centre.y > NEAR_IN_HEIGHT)  # the floor is near these
        if name == "faucet" and candidates and (sinks := instances(robot.room, "sink")):
            candidates.insert(0, robot.room.nearest(candidates, self._roles.get("sink", sinks[0])))
        usable = (key for key in candidates if robot.room[key]["pickupable"] or self._is_usable(key))
        if candidates:
            self._roles[name] = next(usable, candidates[0])

    def _is_usable(self, fixture_id: str) -> bool:
        room = self._robot.room
        if self._is_target(name_of(room[fixture_id])) and not has_clear_throw(self._robot, fixture_id):
            return False
        return all(is_accessible(self._robot, key) for key in (room.basin(fixture_id), room.switch(fixture_id)))

    def _is_target(self, name: str) -> bool:
        return any(deed.action in THROWS and name in deed.args[1:] for deed in self._deeds)

    def _count_needed(self, name: str) -> int:
        """What is broken, sliced or used up cannot be so again, and nothing can be put near itself."""
        needed, spoilers = 1 + any(object_names(deed) == (name, name) for deed in self._deeds), 0
        has_flown = False  # and so it may have broken
        for deed in self._deeds:
            for action in (action for action, subject in _needs(deed) if subject == name):
                if action in _NEEDING_IT_INTACT:
                    needed = max(needed, 1 + spoilers + has_flown)
                if CHANGES[action].undo is None:
                    spoilers, has_flown = spoilers + 1 + has_flown, False
            has_flown |= deed.action in THROWS and deed.args[0] == name and self._is_fragile(name)
        return max(needed, 1 + self._count_at_risk(name)) if self._robot.is_in_unity else needed

    def _count_at_risk(self, name: str) -> int:
        """How many may shatter before the last step that names one. In Unity nothing can be done with the shards."""
        earlier = [deed for deed in self._deeds if name in object_names(deed)][:-1]
        return self._is_fragile(name) * sum(deed.action in (*THROWS, Action.BREAK) for deed in earlier)

    def _is_fragile(self, name: str) -> bool:
        room = self._robot.room
        return any(room[key]["breakable"] for key in room.named(name)) or not room.named(name)

    def _position(self, name: str) -> None:
        """Somewhere that the agent can get at it, and that is not where it is about to be moved."""
        robot, object_id = self._robot, self._roles[name]
        first = next(deed for deed in self._deeds if name in object_names(deed))
        excluded = {*first.args[1:], *(place + "basin" for place in first.args[1:])}
        excluded |= {deed.args[0] + end for deed in self._deeds if deed.action == Action.TIDY for end in ("", "basin")}
        # A target, a landmark or something to push stands free on a table.
        in_the_open = any(name in deed.args[1:] or deed == (Action.PUSH, (name,)) for deed in self._deeds)
        tables = shuffled(surfaces(robot.room), self._random)
        usual = [] if in_the_open else [key for place in habits.places_for(name) for key in robot.room.named(place)[:2]]
        places = [key for key in (*shuffled(usual, self._random), *tables) if name_of(robot.room[key]) not in excluded]
        parent = robot.room.parent(object_id)
        misplaced = parent not in places if in_the_open else parent and name_of(robot.room[parent]) in excluded
        if self._random.random() < SHARE_SCATTERED or misplaced or not is_accessible(robot, object_id):
            relocate(robot, object_id, places)
        for place in places if self._is_target(name) else ():
            if has_clear_throw(robot, object_id):
                break
            relocate(robot, object_id, [place])

    def _provide_for(self, deed: Deed, earlier: Sequence[Deed]) -> None:
        if deed.action == Action.TIDY:
            self._clutter(self._robot.room.basin(self._roles[deed.args[0]]))
        elif deed.action == Action.MOVE_OUT:
            name, place = deed.args
            moves = {move.args[0]: move.args[1] for move in earlier if move.action == Action.MOVE}
            carrier = moves.get(name, name)  # the plate on which it will lie, or the thing itself
            if carrier != place and carrier not in moves and carrier in self._roles:
                relocate(self._robot, self._roles[carrier], [self._robot.room.basin(self._roles[place])])

    def _clutter(self, receptacle_id: str) -> None:
        """Leave a few things on it, all within reach, and at least one that no earlier step takes away."""
        robot = self._robot
        elsewhere = shuffled((key for key in surfaces(robot.room) if key != receptacle_id), self._random)
        for index, object_id in enumerate(robot.room.contents(receptacle_id)):
            if index >= MOST_CLUTTER - 1 or not is_accessible(robot, object_id):
                relocate(robot, object_id, elsewhere)
        things = robot.room.things
        extras = [key for key, thing in things.items() if thing["pickupable"] and name_of(thing) not in self._names]
        if not set(extras).intersection(robot.room.contents(receptacle_id)):
            small = (key for key in extras if name_of(things[key]) in habits.PORTABLE - habits.BULKY)
            any(relocate(robot, key, [receptacle_id]) for key in shuffled(small, self._random)[:MOST_CLUTTER])

    def _vary_states(self) -> None:
        for action, names in _VARIED.items():
            for object_id in (key for name in names for key in self._robot.room.named(name)):
                drawn = self._random.choice([action, CHANGES[action].undo])
                set_state(self._robot, drawn or action, object_id, self._random.choice(LIQUIDS))

    def _set_first_states(self) -> None:
        """Backwards, so that the earliest step has the last word."""
        for action, name in reversed([need for deed in self._deeds for need in _needs(deed)]):
            if (undo := CHANGES[action].undo) and name in self._roles:
                set_state(self._robot, undo, self._roles[name], self._random.choice(LIQUIDS))


def _needs(deed: Deed) -> list[tuple[Action, str]]:
    """The change of state that the step makes, if any, and the name of what it changes."""
    if deed.action == Action.THROW_TO_BREAK:
        return [(Action.BREAK, deed.args[1])]
    return [(Action(deed.action), deed.args[0])] if deed.action in CHANGES else []
