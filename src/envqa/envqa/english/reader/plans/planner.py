"""Chooses the plan by the question's shape."""

from collections.abc import Callable

from msgspec.structs import replace

from envqa.english.reader.plans.base import Plan
from envqa.english.reader.plans.deeds import Deeds
from envqa.english.reader.plans.whether import Whether
from envqa.english.reader.shapes import Shape
from envqa.query.measures import Duration, Records
from envqa.query.queries import Pick


class Planner(Whether, Deeds):
    def plan(self) -> Plan:
        planners: dict[Shape, Callable[[], Plan | None]] = {
            Shape.DID: self._did,
            Shape.STATE: self._state,
            Shape.WHICH: self._which,
            Shape.WHICH_NOT: self._which_not,
            Shape.WHERE: self._where,
            Shape.WHEN: self._when,
            Shape.HOW_LONG: self._how_long,
            Shape.HOW_LONG_EACH: lambda: self._each(Duration("each"), None),
            Shape.LONGEST: lambda: self._each(Records(), Pick("longest")),
            Shape.SHORTEST: lambda: self._each(Records(), Pick("shortest")),
            Shape.FIRST: lambda: self._end(0),
            Shape.LAST: lambda: self._end(-1),
            Shape.HOW_MANY: self._how_many,
            Shape.STORY: self._story,
            Shape.DOING: self._doing,
            Shape.HOW: self._how,
            Shape.WHY: self._why,
            Shape.WHY_NOT: self._why_not,
            Shape.TROUBLE: self._trouble,
            Shape.SUCCESS: self._success,
        }
        found = planners[self._sketch.shape]() if self._sketch.shape in planners else None
        search, plan = self._search, found or self._unknown()
        if self._sketch.names_nothing:
            return plan
        named = frozenset(entry.step.id for entry in (*search.steps, *search.reasons))
        is_done = any(entry.is_done for entry in search.steps) and len(self._sketch.places) < 2  # of two, one will do
        return replace(plan, found=named, may_be_so=is_done or search.may_be_told)
