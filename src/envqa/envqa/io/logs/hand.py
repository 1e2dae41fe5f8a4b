"""`Place Shelf` after `Pickup Spoon` is `Place Spoon Shelf`."""

import re
from dataclasses import replace
from functools import lru_cache

from envqa.io.logs.coordinates import goes_somewhere
from envqa.io.logs.headings import words_of
from envqa.records import Outcome, Step
from envqa.records.points import point_of

_ROLES = {
    "take": re.compile(r"(?:pick|grab|grasp|grip|take|lift|collect|fetch)(?:up)?(?:object|item)?"),
    "put": re.compile(r"(?:put|place|setdown|drop|stow|store|deposit)(?:object|item)?(?:down|on|in|at|onto|into)?"),
    "part": re.compile(r"(?:deliver|give|hand|release|throw|toss|discard|unload|dropoff|serve|insert|stack|leave).*"),
}
_SURFACE = re.compile(
    r"(?:\w*shel(?:f|ves)|(?:side|dining|coffee)?table|counter(?:top)?|worktop|tabletop|desk|(?:work)?bench|rack|floor"
    r"|ground|cabinet|cupboard|drawer|dresser|nightstand|sideboard|wardrobe|closet|locker|fridge|refrigerator|freezer"
    r"|microwave|oven|stove|burner|dishwasher|sink|basin|bathtub|sofa|couch|armchair|ottoman|bed|bin|garbagecan"
    r"|trashcan|trash|conveyor|station|zone|bay|slot|area|room|kitchen|surface)"
)
_MOST_HELD = 20


class Hand:
    """Follows one robot's steps in order of time.

    A name that differs from the held thing's proves nothing, as in `pick mug, place cup`. So the argument must also
    be a place: by its name, or because the robot has just carried the thing there.
    """

    def __init__(self) -> None:
        self._held: list[str] = []
        self._went_to = ""
        self._episode = ""

    def completed(self, step: Step) -> Step:
        if step.episode != self._episode:
            self._held, self._episode = [], step.episode
        role = _role(step.action)
        if role == "put" and len(step.args) == len(self._held) == 1 and self._is_place(step.args[0]):
            step = replace(step, args=(self._held[0], *step.args))
        if role and step.outcome not in (Outcome.FAILED, Outcome.CANCELLED):
            self._follow(role, step)
        return step

    def _is_place(self, name: str) -> bool:
        held = self._held[0]
        if name.lower() == held.lower() or _is_surface(held) or set(words_of(name)) & set(words_of(held)[-1:]):
            return False
        return _is_surface(name) or name.lower() == self._went_to or point_of(name) is not None

    def _follow(self, role: str, step: Step) -> None:
        if role == "go":
            self._went_to = step.args[-1].lower() if step.args else ""
        elif role == "take" and step.args and step.outcome is Outcome.SUCCEEDED:
            self._held, self._went_to = [*self._without(step.args[0])[-_MOST_HELD:], step.args[0]], ""
        else:
            rest = self._without(step.args[0]) if step.args else []
            self._held = rest if len(rest) < len(self._held) else []  # else there is no telling what is left

    def _without(self, name: str) -> list[str]:
        return [held for held in self._held if held.lower() != name.lower()]


@lru_cache(maxsize=1024)
def _role(action: str) -> str:
    verb = "".join(words_of(action))
    return "go" if goes_somewhere(action) else next((r for r, verbs in _ROLES.items() if verbs.fullmatch(verb)), "")


def _is_surface(name: str) -> bool:
    """By its last word, so that a `table_lamp` is none."""
    words = [word for word in words_of(name) if len(word) > 1]
    return any(_SURFACE.fullmatch("".join(words[-count:])) for count in (1, 2))
