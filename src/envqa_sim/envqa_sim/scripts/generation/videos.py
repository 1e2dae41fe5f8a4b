"""Draws instruction lists for Env-QA's five kinds of video, from the events that are legal in a room.

As in the paper's supplement, the two events of a pair such as opening and closing are equally likely, and only the
comprehensive tasks lean to turning things on, because they leave some of them running.
"""

from collections.abc import Callable, Collection, Iterable
from random import Random

from envqa.ithor.actions import THROWS, Action
from envqa.ithor.room_state import LIQUIDS
from envqa.records.pddl import Deed
from envqa_sim.room import Room, name_of
from envqa_sim.scripts.generation import habits
from envqa_sim.scripts.robot import require
from envqa_sim.scripts.skills.states import CHANGES, is_able

LENGTHS = (5, 10)  # instructions in a list
SHARE_LEFT_ON = 0.4  # of the comprehensive tasks end with the faucet or the stove running

_PAIRS = (Action.OPEN, Action.TURN_ON, Action.DIRTY, Action.FILL)
_ONE_WAY = (Action.SLICE, Action.BREAK, Action.USE_UP)
_VERBS = (*_PAIRS, *_ONE_WAY, *THROWS, Action.MOVE, Action.PUT_NEAR, Action.PUSH, Action.TIDY)
_THEMES = ((Action.MOVE,), (Action.MOVE, Action.PUT_NEAR), THROWS)  # of action-centric videos
_WEIGHTIEST = 8  # a verb that suits more types than this is no more frequent
_TIDIED = ("bathtub", "bed", "sink", "sofa", "toilet", "tvstand")
_NEVER_NAMED = ("floor", "sinkbasin", "bathtubbasin", "stoveknob", "shelvingunit")


class ListWriter:
    def __init__(self, room: Room, random: Random) -> None:
        self._random = random
        self._deeds: list[Deed] = []
        self._room = room
        self._names = self._names_of(key for key in room.things if name_of(room[key]) not in _NEVER_NAMED)
        self._portable = self._names_of(key for key, thing in room.things.items() if thing["pickupable"])
        self._able = {
            action: self._names_of(key for key in room.things if is_able(room, action, key)) for action in CHANGES
        }

    def write(self, kind: str) -> list[Deed]:
        _KINDS[kind](self)
        return self._deeds

    def exploring(self) -> None:
        names = self._random.sample(self._names, min(self._length(), len(self._names)))
        self._deeds += [Deed(Action.FIND, (name,)) for name in names]

    def at_random(self) -> None:
        self._draw(self._length(), _VERBS, lambda deed: True)

    def object_centric(self) -> None:
        """About one or two objects. Those with more states to change are chosen more often."""
        weights = [2 + sum(name in able for able in self._able.values()) for name in self._portable]
        stars = self._random.choices(self._portable, weights, k=self._random.randint(1, 2))
        endings = [Deed(Action.SLICE, ("egg",)), *(Deed(Action.BREAK, (star,)) for star in stars)]  # nothing can follow
        # An object has one throw and one push, but dozens of moves. In every video, those two would stand out.
        left_out = self._random.choice((Action.THROW, Action.PUSH))
        verbs = [verb for verb in _VERBS if verb is not left_out]
        self._draw(self._length() - 1, verbs, lambda deed: deed.args[0] in stars and deed not in endings)
        self._draw(1, verbs, lambda deed: deed.args[0] in stars)

    def action_centric(self) -> None:
        objects = self._random.sample(self._portable, min(self._random.randint(2, 4), len(self._portable)))
        self._draw(self._length(), self._random.choice(_THEMES), lambda deed: deed.args[0] in objects)

    def comprehensive(self) -> None:
        """A routine, and sometimes a few unrelated events after it. A routine with few variants is rarer."""
        routines = {self._wash: 2, self._heat: 2, self._boil: 1, self._cook: 2, self._chill: 2, self._serve: 3}
        routines |= {self._lay_table: 2, self._brew: int({"mug", "coffeemachine"} <= set(self._names))}
        self._random.choices(list(routines), list(routines.values()))[0]()
        used = {name for deed in self._deeds for name in deed.args}
        self._draw(self._random.choice((0, 0, 2, 3)), _VERBS, lambda deed: used.isdisjoint(deed.args))

    def _wash(self) -> None:
        dish = self._pick(set(self._able[Action.DIRTY]) & habits.WASHED)
        self._add((Action.DIRTY, dish), (Action.MOVE, dish, "sink"), (Action.TURN_ON, "faucet"), (Action.CLEAN, dish))
        self._maybe_turn_off("faucet")
        self._add((Action.MOVE, dish, self._pick(habits.places_for(dish) - {"sinkbasin"})))

    def _heat(self) -> None:
        food, dish = self._pick(habits.FOOD), self._pick(("bowl", "plate"))
        self._maybe_slice(food)
        self._add((Action.MOVE, food, dish), (Action.OPEN, "microwave"), (Action.MOVE, dish, "microwave"))
        self._add((Action.CLOSE, "microwave"), (Action.TURN_ON, "microwave"), (Action.WAIT,))
        if self._maybe_turn_off("microwave"):
            self._add((Action.OPEN, "microwave"), (Action.MOVE_OUT, dish, "microwave"), (Action.CLOSE, "microwave"))

    def _boil(self) -> None:
        vessel = self._pick(("kettle", "pot"))
        self._add((Action.TURN_ON, "faucet"), (Action.MOVE, vessel, "sink"), (Action.FILL, vessel, "water"))
        self._maybe_turn_off("faucet")
        self._simmer(vessel)

    def _cook(self) -> None:
        food, vessel = self._pick(habits.FOOD), self._pick(("pan", "pot"))
        self._maybe_slice(food)
        self._add((Action.MOVE, food, vessel))
        self._simmer(vessel)
        if self._random.random() < 0.5:
            self._add((Action.MOVE, food, self._pick(("bowl", "plate"))))

    def _chill(self) -> None:
        food, dish = self._pick(habits.FOOD - {"egg"}), self._pick(("bowl", "pan", "plate", "pot"))
        self._maybe_slice(food)
        self._add((Action.MOVE, food, dish), (Action.OPEN, "fridge"), (Action.MOVE, dish, "fridge"))
        self._add((Action.CLOSE, "fridge"))

    def _serve(self) -> None:
        dish, foods = self._pick(("bowl", "plate")), habits.FOOD - {"egg"}
        for _ in range(2):
            foods -= {food := self._pick(foods)}
            self._maybe_slice(food)
            self._add((Action.MOVE, food, dish))
        self._add(
            (Action.MOVE, dish, self._pick(habits.TABLES)), (Action.PUT_NEAR, self._pick(habits.CONDIMENTS), dish)
        )

    def _lay_table(self) -> None:
        dish, cup = self._pick(("bowl", "plate")), self._pick(("cup", "mug"))
        self._add((Action.MOVE, dish, self._pick(habits.TABLES)))
        self._add((Action.PUT_NEAR, self._pick(("butterknife", "fork", "knife", "spoon")), dish))
        self._add((Action.PUT_NEAR, cup, dish), (Action.FILL, cup, self._random.choice(LIQUIDS)))

    def _brew(self) -> None:
        self._add((Action.EMPTY, "mug"), (Action.MOVE, "mug", "coffeemachine"), (Action.TURN_ON, "coffeemachine"))
        self._add((Action.WAIT,))
        self._maybe_turn_off("coffeemachine")
        self._add((Action.MOVE, "mug", self._pick(habits.TABLES)))

    def _simmer(self, vessel: str) -> None:
        self._add((Action.MOVE, vessel, "stoveburner"), (Action.TURN_ON, "stoveburner"), (Action.WAIT,))
        self._maybe_turn_off("stoveburner")

    def _maybe_slice(self, food: str) -> None:
        if self._random.random() < 0.5:
            self._add((Action.SLICE, food))

    def _maybe_turn_off(self, name: str) -> bool:
        if turned_off := self._random.random() >= SHARE_LEFT_ON:
            self._add((Action.TURN_OFF, name))
        return turned_off

    def _draw(self, count: int, verbs: Collection[Action], allowed: Callable[[Deed], bool]) -> None:
        """Each draw takes one of the verbs that have been used least, and then any of its events."""
        uses = dict.fromkeys(verbs, 0.0)
        for _ in range(count):
            for verb in sorted(verbs, key=lambda verb: (int(uses[verb]), self._random.expovariate(self._weight(verb)))):
                if events := [deed for deed in self._events(verb) if allowed(deed) and deed not in self._deeds[-1:]]:
                    self._deeds.append(self._random.choice(events))
                    uses[verb] += 0.5 if verb in _PAIRS else 1
                    break

    def _weight(self, verb: Action) -> int:
        """A verb that suits few objects is rarer, or each of its events would be far more frequent than any other."""
        suited = set(_TIDIED).intersection(self._names) if verb is Action.TIDY else self._able.get(verb, self._portable)
        return min(max(len(suited), 1), _WEIGHTIEST)

    def _events(self, verb: Action) -> list[Deed]:
        broken = self._subjects(Action.BREAK) | self._subjects(Action.THROW_TO_BREAK, position=1)
        broken |= self._subjects(Action.SLICE) & {"egg"}
        portable = [name for name in self._portable if name not in broken]
        # What has flown or been hit may have broken, and is not asked to break or to work afterwards.
        shaken = broken.union(*map(self._subjects, THROWS), self._subjects(Action.THROW_TO_HIT, position=1))
        if verb in _PAIRS:
            spoilt = shaken if verb is Action.TURN_ON else broken
            return [self._next_of_pair(verb, name) for name in self._able[verb] if name not in spoilt]
        if verb in _ONE_WAY:
            return [Deed(verb, (name,)) for name in self._able[verb] if name not in shaken | self._subjects(verb)]
        if verb in (Action.THROW_TO_HIT, Action.THROW_TO_BREAK):
            targets = [name for name in self._able[Action.BREAK] if name not in shaken]
            return [Deed(verb, (name, target)) for name in portable for target in targets if target != name]
        if verb in (Action.MOVE, Action.PUT_NEAR):
            return [Deed(verb, (name, place)) for name in portable for place in self._places(name, verb, broken)]
        if verb is Action.TIDY:
            return [Deed(verb, (name,)) for name in _TIDIED if name in self._names and name not in self._subjects(verb)]
        return [Deed(verb, (name,)) for name in portable]

    def _places(self, name: str, verb: Action, broken: Collection[str]) -> list[str]:
        fitting = {place.removesuffix("basin") for place in habits.places_for(name)} | {"garbagecan"}
        fitting |= {vessel for vessel, contents in habits.VESSELS.items() if name in contents}
        last = [deed.args[1:] for deed in self._deeds if deed.action == verb and deed.args[0] == name][-1:]
        high = {"cabinet", "shelf"} if verb is Action.PUT_NEAR else set()  # these may have nothing beside them
        return [
            place for place in self._names if place in fitting - high and place not in broken and [(place,)] != last
        ]

    def _next_of_pair(self, verb: Action, name: str) -> Deed:
        """The opposite of what was last done to it, and the first time either."""
        pair = [verb, CHANGES[verb].undo or verb]
        done = [deed.action for deed in self._deeds if deed.action in pair and deed.args[0] == name]
        action = self._random.choice([action for action in pair if [action] != done[-1:]])
        return Deed(action, (name, self._random.choice(LIQUIDS)) if action is Action.FILL else (name,))

    def _subjects(self, action: Action, position: int = 0) -> set[str]:
        return {deed.args[position] for deed in self._deeds if deed.action == action}

    def _names_of(self, object_ids: Iterable[str]) -> list[str]:
        return sorted({name_of(self._room[key]) for key in object_ids}.difference(_NEVER_NAMED))

    def _pick(self, names: Collection[str]) -> str:
        present = [name for name in self._names if name in names]
        require(present, f"the task needs one of these: {', '.join(sorted(names))}")
        return self._random.choice(present)

    def _add(self, *events: tuple[str, ...]) -> None:
        self._deeds += [Deed(event[0], event[1:]) for event in events]

    def _length(self) -> int:
        return self._random.randint(*LENGTHS)


_KINDS: dict[str, Callable[[ListWriter], None]] = {
    "exploring": ListWriter.exploring,
    "random": ListWriter.at_random,
    "object-centric": ListWriter.object_centric,
    "action-centric": ListWriter.action_centric,
    "comprehensive": ListWriter.comprehensive,
}
VIDEO_KINDS = tuple(_KINDS)
