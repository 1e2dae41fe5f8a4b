"""Chooses the plan by the question's shape."""

from collections.abc import Callable

from msgspec.structs import replace

from envqa.english.reader.plans.base import Plan
from envqa.english.reader.plans.deeds import Deeds
from envqa.english.reader.plans.judged import Judged
from envqa.english.reader.plans.whether import Whether
from envqa.english.reader.shapes import Shape
from envqa.query.measures import Duration, Records
from envqa.query.queries import Pick
from envqa.query.senses import Effect


class Planner(Whether, Deeds, Judged):
    def plan(self, *, is_all_steps: bool) -> Plan:
        """`is_all_steps`: the memory has no signals or log lines, of which the judges know nothing."""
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
        if not self._sketch.is_sure:
            plan = Plan(told=plan.told, is_a_guess=True)
        if is_all_steps:
            judged = self._judged(plan)
            plan = judged if judged.query else replace(judged, is_a_guess=plan.is_a_guess)
        if self._sketch.names_nothing:
            return plan
        steps = [e for e in search.steps if not (self._is_mishap() and e.meaning.effect is Effect.PUT)]
        named = frozenset(entry.step.id for entry in (*steps, *search.reasons))
        is_done = any(entry.is_done for entry in steps) and len(self._sketch.places) < 2  # of two, one will do
        return replace(plan, found=named, may_be_so=is_done or search.may_be_told)
