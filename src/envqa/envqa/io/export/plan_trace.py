"""Walking through a plan to learn what it presumes and what it leaves behind.

The rules are those of config/household.pddl. A fact that a step needs, and that no earlier step has settled, must have
held from the start. One that an earlier step has made false is left so: that plan is invalid, and a validator says so.
"""

from collections.abc import Collection, Iterable, Sequence

from envqa.ithor.actions import THROWS, Action
from envqa.ithor.room_state import LIQUIDS

Fact = tuple[str, ...]

SOMEWHERE = "somewhere"
KNIVES = ("knife", "butterknife")
CARRYING = frozenset({Action.MOVE, Action.MOVE_OUT, Action.PUT_NEAR, *THROWS})
NEEDS_IT_HELD = frozenset({Action.PUT, Action.HEAT, Action.COOL})

_STATE_CHANGES = {
    Action.OPEN: ("closed", "open"),
    Action.CLOSE: ("open", "closed"),
    Action.TURN_ON: ("off", "on"),
    Action.TURN_OFF: ("on", "off"),
    Action.CLEAN: ("dirty", "clean"),
    Action.DIRTY: ("clean", "dirty"),
    Action.BREAK: ("intact", "broken"),
    Action.SLICE: ("whole", "sliced"),
    Action.EMPTY: ("full", "empty"),
    Action.USE_UP: ("unused", "used-up"),
}
_TEMPERATURE_CHANGES = {Action.HEAT: ("microwave", "cold", "hot"), Action.COOL: ("fridge", "hot", "cold")}
_MARKS = {Action.FIND: "found", Action.PUSH: "pushed", Action.TIDY: "tidied"}


class PlanTrace:
    def __init__(self, things: Collection[str], known: Iterable[Fact], held: str | None) -> None:
        """`known` has the facts of the start that steer the effects, and `held` is what the hand starts with."""
        self.initial = {*known, ("holding", held) if held else ("hand-empty",)}
        self._now = dict.fromkeys(sorted(self.initial), True)
        self._made: set[Fact] = set()
        self._things = things
        self._held = held
        self._standing: str | None = None
        self._reached = {held} if held else set()
        self._had_tools: list[bool] = []
        if held:
            self.initial.add(("within-reach", held))

    def perform(self, action: Action, args: Sequence[str]) -> None:
        if action is Action.WAIT:
            self._make("waited")
        elif action is Action.GOTO:
            self._go(args[0])
        elif action is Action.PICK_UP:
            self._pick_up(args[0])
        else:
            self._reach(*(arg for arg in args if arg not in LIQUIDS))
            if action in CARRYING or action is Action.PUT:
                self._carry(action, args[0], args[-1])
            else:
                self._change(action, args[0], args[-1])

    def finish(self) -> set[Fact]:
        """Completes `initial`, and returns the effects that still hold."""
        if self._had_tools and all(self._had_tools):
            self.initial.add(("uses-tools",))
        return {fact for fact in self._made if self._now[fact] and SOMEWHERE not in fact}

    def _go(self, place: str) -> None:
        if self._standing:
            self._now["at", self._standing] = False
        self._make("at", place)
        self._standing = place
        self._reached = {place, self._held or place}

    def _reach(self, *things: str) -> None:
        for thing in set(things) - self._reached:
            self.initial.add(("beside", self._standing, thing) if self._standing else ("within-reach", thing))

    def _pick_up(self, item: str) -> None:
        places = [place for place in self._things if self._holds("in", item, place)]
        here = self._standing if self._standing and self._standing != item else SOMEWHERE
        may_be_another = ("several", item) in self.initial and here != SOMEWHERE
        if places and not self._now.get(("in", item, here), may_be_another):
            here = places[0]
        self._need("in", item, here)
        self._reach(here)
        self._lift(item)
        self._now["hand-empty",] = False
        self._make("holding", item)
        self._held = item
        self._reached.add(item)

    def _lift(self, item: str) -> None:
        for place in self._things:
            self._undo("in", item, place)
            self._undo("near", item, place)

    def _carry(self, action: Action, item: str, other: str) -> None:
        in_a_dish = any(self._holds("in", item, dish) and self._holds("in", dish, other) for dish in self._things)
        if action is Action.MOVE_OUT and not in_a_dish:
            self._need("in", item, other)
        self._lift(item)
        self._now["holding", item] = False
        self._make("hand-empty")
        self._held = None
        if action in (Action.PUT, Action.MOVE):
            self._need("receptacle", other)
            self._make("in", item, other)
            return
        self._make("in", item, SOMEWHERE)
        if action is Action.PUT_NEAR:
            self._make("near", item, other)
        elif action is not Action.MOVE_OUT:
            self._make("thrown", item)
        if action is Action.THROW_TO_HIT:
            self._make("hit", other)
        elif action is Action.THROW_TO_BREAK:
            self._turn(other, "intact", "broken")

    def _change(self, action: Action, thing: str, liquid: str) -> None:
        if action in _STATE_CHANGES:
            self._turn(thing, *_STATE_CHANGES[action])
        if action in _MARKS:
            self._make(_MARKS[action], thing)
        match action:
            case Action.HEAT | Action.COOL:
                appliance, before, after = _TEMPERATURE_CHANGES[action]
                self._reach(appliance)
                self._undo(before, thing)
                self._make(after, thing)
            case Action.CLEAN:
                self._had_tools.append(at_a_sink := self._held == thing and self._standing is not None)
                if at_a_sink:
                    self._reach("sinkbasin")
            case Action.SLICE:
                self._had_tools.append(self._held in KNIVES)
                self._now["several", thing] = True
            case Action.FILL | Action.EMPTY:
                self._pour(thing, liquid if action is Action.FILL else None)
            case Action.TIDY:
                self._clear(thing)
            case Action.TOGGLE if self._holds("on", thing) and not self._holds("off", thing):
                self._turn(thing, "on", "off")
            case Action.TOGGLE:
                self._turn(thing, "off", "on")
            case Action.TURN_ON if thing == "faucet":
                self._rinse()

    def _pour(self, vessel: str, liquid: str | None) -> None:
        for old in LIQUIDS:
            self._undo("filled-with", vessel, old)
        if liquid:
            self._need("fillable", vessel)
            self._undo("empty", vessel)
            self._make("full", vessel)
            self._make("filled-with", vessel, liquid)

    def _clear(self, receptacle: str) -> None:
        self._need("receptacle", receptacle)
        for thing in self._things:
            if self._holds("in", thing, receptacle):
                self._make("in", thing, SOMEWHERE)
            self._now["in", thing, receptacle] = False

    def _rinse(self) -> None:
        for dish in self._things:
            in_the_sink = self._holds("in", dish, "sink") or self._holds("in", dish, "sinkbasin")
            if in_the_sink and self._holds("dirty", dish) and not self._holds("several", dish):
                self._turn(dish, "dirty", "clean")

    def _turn(self, thing: str, before: str, after: str) -> None:
        self._need(before, thing)
        self._undo(before, thing)
        self._make(after, thing)

    def _holds(self, *fact: str) -> bool:
        return self._now.get(fact, False)

    def _need(self, *fact: str) -> None:
        if fact not in self._now:
            self.initial.add(fact)
            self._now[fact] = True

    def _make(self, *fact: str) -> None:
        self._now[fact] = True
        self._made.add(fact)

    def _undo(self, predicate: str, thing: str, *others: str) -> None:
        """Of several things of a kind, the others stay as they were."""
        if not self._holds("several", thing):
            self._now[(predicate, thing, *others)] = False
