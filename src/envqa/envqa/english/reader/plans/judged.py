"""Holds a plan against the judges, who look at all of the question's words and not only at its marked phrases."""

from envqa.english.reader.plans.base import Plan, Planning
from envqa.english.reader.relevance import relevance
from envqa.english.reader.shapes import UNRECORDED, Shape
from envqa.query.measures import Exists, Records
from envqa.query.queries import Select
from envqa.query.sources import DONE, Steps

# Odds, chosen on scenarios that the judges had not seen. There a step above _TELLS was the answer five times in six.
_TELLS, _TELLS_TOO, _DENIED, _SILENT = 0.6, 0.3, 0.3, 0.85
_MOST_READ_OUT = 4
# Reading out steps gives no number, and no verdict on the whole.
_NOT_READ_OUT = {Shape.HOW_MANY, Shape.HOW_LONG, Shape.HOW_LONG_EACH, Shape.LONGEST, Shape.SHORTEST, Shape.DISTANCE}
_NOT_READ_OUT |= UNRECORDED - {Shape.PARTICULAR, Shape.ADVICE}


class Judged(Planning):
    def _judged(self, plan: Plan) -> Plan:
        shape, query = self._sketch.shape, plan.query
        is_denial = isinstance(query, Select) and query.measure == Exists() and not getattr(query.source, "ids", True)
        is_denial &= not plan.is_whole_work
        has_failed = isinstance(query, Select) and not is_denial and getattr(query.source, "outcomes", None) == DONE
        if has_failed or (is_denial and (plan.is_contradicted or self._is_the_undoing())):
            return plan
        if (
            shape in _NOT_READ_OUT
            or self._is_numbered
            or (query and not is_denial and (self._sketch.names_nothing or self._is_verbatim()))
        ):
            return plan
        odds = relevance(self._sketch, self._work, self._search.matcher)
        if odds.denied >= _DENIED if is_denial else query and odds.silent < _SILENT:
            return plan
        likely = sorted((entry for entry, each in odds.steps.items() if each >= _TELLS_TOO), key=odds.steps.__getitem__)
        if likely and odds.steps[likely[-1]] >= _TELLS:
            told = sorted(likely[-_MOST_READ_OUT:], key=self._work.entries.index)
            source = Steps(ids=frozenset(entry.step.id for entry in told))
            return Plan(
                query=Select(source, self._scope, Records()), told=tuple(told), tells_all=True, is_read_out=True
            )
        near = sorted(likely * (not self._sketch.names_nothing), key=self._work.entries.index) or plan.told
        return self._unknown(near, plan.lacking)

    def _is_the_undoing(self) -> bool:
        """To have loaded a thing is no other word for having unloaded it."""
        asked = set(map(self._search.matcher.base, self._sketch.verbs))
        done = {entry.meaning.sense.verb for entry in self._search.without(verbs=True).steps if not entry.is_trip}
        return bool(done) and all(f"un{verb}" in asked or verb.removeprefix("un") in asked - {verb} for verb in done)

    def _is_verbatim(self) -> bool:
        """Whether a single step has each of the question's phrases in its own words."""
        sketch, search = self._sketch, self._search
        phrases = " ".join((*sketch.verbs, *sketch.things, *sketch.places))
        return bool(sketch.verbs) and any(search.shows(phrases, entry) for entry in (*search.steps, *search.reasons))
