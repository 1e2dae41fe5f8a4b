"""What went wrong or is left, and why."""

from collections.abc import Iterable

from envqa.english.reader import meanings
from envqa.english.reader.plans.base import LIGHT, Plan, Planning
from envqa.english.reader.work import Entry
from envqa.query.base import Field
from envqa.query.measures import Every, Exists, Measure, Records, Values
from envqa.query.queries import Select, Summary
from envqa.query.sources import DONE, UNFINISHED, Steps

_NEGATED = r"not|\w+n't|didnt|couldnt|wasnt|havent|unable|unfinished"
_COULD_NOT = r"couldn't|couldnt|unable|able"
_ALL_WELL = r"easy|easily|well|smooth\w*|ok|okay|alright|fine|without|or"


class Troubles(Planning):
    def _none_failed(self, measure: Measure, told: Iterable[Entry] = ()) -> Plan:
        about = [] if self._sketch.names_nothing else self._about(self._work.entries)
        ids = frozenset(entry.step.id for entry in about) or None
        return Plan(
            query=Select(Steps(ids=ids, outcomes=UNFINISHED), self._scope, measure),
            told=tuple(told),
            is_whole_work=True,
        )

    def _which_not(self) -> Plan | None:
        left = self._left(self._failures)
        if found := self._about(left):
            return self._of(found, Records())
        if not self._is_known():
            return self._unknown(left)
        if mended := self._about(self._failures):
            ids = frozenset(entry.step.id for entry in self._about(self._work.entries) if entry not in mended)
            query = Select(Steps(ids=ids, outcomes=UNFINISHED), self._scope, Records())
            return Plan(query=query, told=(*mended, *left), is_whole_work=True) if ids else None
        return self._none_failed(Records(), left)

    def _why_not(self) -> Plan | None:
        """Asked why something was not done, an attempt that worked in the end tells nothing."""
        search, sketch = self._search, self._sketch
        found = [entry for entry in self._about(self._failures) if entry.step.reason]
        if sketch.says(_NEGATED) and not sketch.says("first|once"):
            found = [entry for entry in found if not self._work.is_mended(entry)] or [
                entry for entry in found if entry in search.steps and (sketch.details or sketch.says(_COULD_NOT))
            ]
            is_its = any(entry in (*search.steps, *search.reasons, *search.of_tasks) for entry in found)
            is_other_deed = any(
                meanings.verbs().has(verb) and verb not in LIGHT for verb in map(search.matcher.base, sketch.verbs)
            )
            found = [] if is_other_deed and not (is_its or search.is_possible) else found
        elif not found and not sketch.things and not sketch.places and self._is_any_of(("stop", "quit", "give up")):
            found = [entry for entry in self._timed(self._failures) or () if entry.step.reason]
        is_whole = not self._unshown(found) or sketch.says("correctly|properly|well|right")
        return self._of(found, Values(Field.REASON)) if found and is_whole else None

    def _trouble(self) -> Plan | None:
        is_closed = self._is_closed and not self._sketch.says(_ALL_WELL)
        measure = Exists() if is_closed else Records()
        of_the_deed = self._search.without(things=True, places=True).steps if self._sketch.verbs else []
        is_of_a_kind = all(map(meanings.things().is_a_kind, self._sketch.things)) or not self._is_known()
        found = self._about(self._failures) or [entry for entry in of_the_deed if entry.has_failed and is_of_a_kind]
        if (found and not self._unshown(found)) or (found and self._sketch.names_nothing):
            return self._of(self._timed(found) or found, measure)
        return (
            self._none_failed(measure, (entry for entry in self._about(self._work.entries) if entry.step.reason))
            if self._is_known() and not found
            else self._unknown(self._failures)
        )

    def _success(self) -> Plan | None:
        about = self._search.of_tasks if self._search.is_the_task_closer else []
        if not (about := self._about(self._work.entries) if self._sketch.names_nothing or not about else about):
            return None
        failed = [entry for entry in about if entry.has_failed]
        if not self._is_closed:
            return Plan(query=Summary(self._scope), told=tuple(self._failures), is_whole_work=True)
        is_strict = self._sketch.says("smooth\\w*|plan|planned|first|without|perfect\\w*")
        counted = [entry for entry in about if is_strict or not (entry.has_failed and self._work.is_mended(entry))]
        source = Steps(ids=frozenset(entry.step.id for entry in counted))
        query = Select(source, self._scope, Every(Steps(outcomes=DONE)))
        return Plan(query=query, told=tuple(failed), tells_all=True, is_whole_work=True)
