"""Which, where, when, how long, how many, how and why."""

import re

from msgspec.structs import replace

from envqa.english.lexicon.noun_lexicon import is_plural
from envqa.english.lexicon.nouns import ROOMS
from envqa.english.lexicon.words import singular, stem
from envqa.english.reader import meanings
from envqa.english.reader.plans.base import FINISHED, Plan, Planning
from envqa.english.reader.shapes import Shape
from envqa.english.reader.work import Entry, chunks
from envqa.query.base import Field
from envqa.query.measures import Count, Duration, Measure, Records, Values
from envqa.query.queries import Pick, Select, Summary
from envqa.query.senses import Effect
from envqa.query.sources import Steps

_ANY_GOODS = re.compile(r"(product|object|article|good|stuff)s?")
_MAKING = ("make", "prepare")  # a whole task, though each covers many of its steps
_LASTING = r"hold\w*|held|keep|kept|stay\w*|ago|since|open|closed"  # outlast the step that begins them


class Deeds(Planning):
    def _deeds(self) -> list[Entry]:
        """The steps that are asked about or, where only a task is called so, those of its steps that are no trips."""
        search = self._search.leniently() if self._sketch.shape in (Shape.WHICH, Shape.WHERE) else self._search
        found = search.steps or [entry for entry in search.of_tasks if not entry.is_trip]
        if not found:
            found = [entry for entries in self._tasks_with_it() for entry in entries]
            found = [entry for entry in search.without(verbs=True).steps if entry in found] if found else []
        timed = self._timed(found)
        return found if timed is None or not timed else timed

    def _tasks_with_it(self) -> list[list[Entry]]:
        """Those that have the verb in their name, and the thing in a step."""
        if not (self._sketch.verbs and self._sketch.things):
            return []
        steps = set(self._search.without(verbs=True).steps)
        return [entries for entries in self._search.without(things=True).tasks if not steps.isdisjoint(entries)]

    def _which(self) -> Plan | None:
        sketch, search = self._sketch, self._search
        if sketch.names_nothing:
            return None if sketch.says("ones?") else self._story()
        found = self._deeds()
        if not search.steps and search.tasks:  # what went into it, and not what it was done with
            found = [entry for entry in found if entry.meaning.target and not entry.is_of_equipment]
        if not found and sketch.places and self._is_any_of(("find",)):
            found = [entry for entry in search.without(verbs=True).steps if entry.meaning.effect is Effect.TAKE]
        if sketch.things and "use" in map(search.matcher.base, sketch.verbs):
            found = [entry for entry in search.without(verbs=True).steps if search.is_head(entry.meaning.subject)]
        if search.reasons and sketch.verbs and (not found or self._is_mishap()):
            return self._of(search.reasons, Values(Field.REASON))
        if self._is_mishap() and not sketch.says("off|in|into|on"):  # to drop a thing is also to put it down
            found = [entry for entry in found if entry.meaning.effect is not Effect.PUT]
        of_the_deed = search.without(things=True).steps if sketch.verbs and sketch.things else []
        if not found and all(map(_ANY_GOODS.fullmatch, sketch.things)) and not self._is_any_of(("use",)):
            found = of_the_deed
        if not found:
            return self._unknown(of_the_deed)
        done = [e for e in found if e.is_done and e.names and not search.is_just(e.meaning.subject or e.names[-1])]
        if not done or self._unshown(done):
            return None
        # These may be of that kind too, so the sentence tells of them.
        names, actions = {entry.meaning.subject for entry in done}, {entry.step.action for entry in done}
        others = [e for e in of_the_deed if e.is_done and e.step.action in actions and e.meaning.subject not in names]
        others = [entry for entry in others if not search.is_plainly_not(entry.meaning.subject)]
        return self._of(done, Values(Field.OBJECT), *self._left(found), *others, tells_all=False)

    def _where(self) -> Plan | None:
        found = self._deeds()
        if self._sketch.things and not any(entry.meaning.target and entry.is_done for entry in found):
            found = self._search.without(verbs=True, places=self._sketch.says("or")).steps or found
        if self._sketch.names_nothing and not self._sketch.says("them|items|things|everything|it"):
            return None
        if self._sketch.says("from|get|got|find|found") and self._is_any_of(("get", "find", "take")):
            taken = [e for e in self._search.without(verbs=True).steps if e.is_done and e.meaning.effect is Effect.TAKE]
            taken = [entry for entry in taken if entry.meaning.source] * bool(self._sketch.things)
            return self._of(taken, Records()) if taken else None
        put = [entry for entry in found if entry.is_done and entry.meaning.target]
        put = [entry for entry in put if self._sketch.verbs or entry.is_a_move]
        put = [e for e in put if not e.is_trip and self._search.is_head(e.meaning.thing)] or [
            e for e in put if e.is_trip and self._sketch.verbs
        ]
        if put:
            return self._of(put, Values(Field.TARGET), *self._left(found))
        done = [entry for entry in self._search.steps if entry.is_done and not entry.is_trip]
        if done and self._sketch.verbs and all(ROOMS.search(e.meaning.thing.lower()) for e in done):
            return self._of(done, Values(Field.OBJECT), tells_all=False)  # `mop kitchen`
        there = [entry for entry in self._search.steps if entry.room and not entry.is_trip]
        return self._of(there, Values(Field.PLACE), tells_all=False) if there and self._sketch.verbs else None

    def _when(self) -> Plan | None:
        sketch, search = self._sketch, self._search
        is_end, is_start = sketch.says(FINISHED), sketch.says("start\\w*|beg[ai]n")
        if (is_end or is_start) and ((search.tasks and not (sketch.verbs and search.steps)) or sketch.names_nothing):
            found = [entry for entry in search.of_tasks or self._work.entries if entry.step.end or not is_end]
        elif sketch.event and self._timed([]) is None:
            return None
        elif search.tasks and not (search.steps or search.reasons or sketch.names_nothing):
            return self._of_tasks(search.tasks[-1:] if sketch.says("last") else search.tasks, Values(Field.START))
        else:
            found = search.reasons * self._is_mishap() or self._deeds() or search.reasons
        if not found or (sketch.names_nothing and not (is_end or is_start)):
            return None
        if is_end and not is_start:
            return self._of(found[-1:], Values(Field.END), tells_all=False)
        found = found[:1] if is_start or sketch.says("first") else found[-1:] if sketch.says("last") else found
        return self._of(found, Values(Field.START))

    def _how_long(self) -> Plan | None:
        search = self._search
        if (
            (self._sketch.event and (len(search.steps) != 1 or not self._sketch.verbs))
            or self._unshown(self._work.entries)
            or self._sketch.says(_LASTING)
        ):
            return None
        if self._sketch.names_nothing and not all(entry.task for entry in self._work.entries):
            return Plan(query=Select(Steps(level="top"), self._scope, Duration()), is_whole_work=True)
        if search.is_the_task_closer and (
            len(self._work.tasks) > 1 or not self._sketch.verbs or len(search.steps) != 1
        ):
            return self._of_tasks(search.tasks, Duration())
        is_making = any(search.matcher.base(verb) in _MAKING for verb in self._sketch.verbs)
        named = search.without(verbs=True).tasks if self._sketch.things and is_making else []
        if tasks := (named if search.steps else self._tasks_with_it()):
            return self._of_tasks(tasks, Duration())
        return self._of(found, Duration(), tells_all=False) if (found := self._deeds()) else None

    def _each(self, measure: Measure, pick: Pick | None) -> Plan | None:
        tasks = self._search.tasks
        if len(tasks) > 1 and not self._sketch.says("steps?|actions?"):
            return self._of_tasks(tasks, measure, pick)
        if not (found := self._deeds()):
            return None
        source = Steps(ids=frozenset(entry.step.id for entry in found))
        return Plan(query=Select(source, self._scope, measure, pick), is_whole_work=self._sketch.names_nothing)

    def _end(self, at: int) -> Plan | None:
        if self._sketch.event:
            return self._story()
        if self._sketch.names_nothing and len(self._work.tasks) > 1 and not self._sketch.says("steps?|actions?"):
            entries = list(self._work.tasks.values())[at]
            return Plan(query=self._of_tasks([entries], Records()).query, told=(entries[at],))
        found = self._search.of_tasks if self._search.tasks and not self._sketch.verbs else self._deeds()
        found = [entry for entry in found if entry.is_done and not entry.is_trip]
        return self._of([found[at]], Records()) if found else None

    def _how_many(self) -> Plan | None:
        sketch, search = self._sketch, self._search
        if sketch.details or sketch.event:
            return None
        if sketch.says("fail\\w*|problems?|errors?|wrong|issues?|mistakes?|unsuccessful"):
            failed = self._about(self._failures)
            return self._of(failed, Count(), *failed, tells_all=False) if failed else None
        if sketch.names_nothing:
            tasks = [each for each in self._work.tasks.values() if each[-1].is_done or not sketch.says(FINISHED)]
            return self._of_tasks(tasks, Count()) if tasks and sketch.says("tasks|chores|jobs") else None
        found = search.steps if sketch.verbs or sketch.places else []
        if found and sketch.things and sketch.verbs:
            others = {e.meaning.subject for e in search.without(things=True).steps if e.is_done and e not in found}
            is_a_kind = all(map(meanings.things().is_a_kind, sketch.things))
            if is_a_kind and not all(map(search.is_plainly_not, others)):
                return self._unknown(search.without(things=True).steps)  # it is not sure which are of that kind
        if sketch.says("attempts?|tries|try|goes"):
            return self._of(found, Count(), *found, tells_all=False) if found else None
        done = [entry for entry in found if entry.is_done and not (entry.is_trip and sketch.things)]
        if not sketch.says("times|often|trips"):
            if any(is_plural(entry.meaning.subject) or not entry.meaning.subject for entry in done):
                return None
            names = [singular(entry.meaning.subject) for entry in done]
            if len(set(names)) < len(names) and len({entry.step.action for entry in done}) > 1:
                return None
            if not all(search.is_head(entry.meaning.subject) for entry in done if sketch.things):
                return None
        return self._of(done, Count(), *done, tells_all=False) if done else None

    def _story(self) -> Plan | None:
        sketch = self._sketch
        if sketch.names_nothing and not sketch.event:
            if len(self._work.tasks) > 1 or len(self._work.entries) > 12:
                return Plan(query=Summary(self._scope), told=tuple(self._failures), is_whole_work=True)
            return self._of(self._work.entries, Records())
        if sketch.names_nothing and self._is_after_the_work:
            return Plan(told=tuple(self._work.entries[-1:]), lacking="anything after that")
        found = self._timed(self._work.entries if sketch.names_nothing else self._deeds())
        return self._of(found, Records()) if found else None

    def _doing(self) -> Plan | None:
        tasks = self._search.tasks or list(self._work.tasks.values())
        if self._sketch.event or not tasks or not self._is_known():
            return self._story()
        if not self._search.tasks:
            tasks = [each for each in tasks if not set(each).isdisjoint(self._about(self._work.entries))] or tasks
        return self._of_tasks(
            tasks if self._sketch.says("tasks|chores|jobs") or self._sketch.places else tasks[-1:], Records()
        )

    def _how(self) -> Plan | None:
        search = self._search
        episodes = {entry.step.episode for entry in search.steps}
        tasks = search.tasks or [entries for name, entries in self._work.tasks.items() if name in episodes]
        found = [entry for entries in tasks for entry in entries if not entry.is_trip]
        if not search.tasks and self._sketch.things:
            found = search.without(verbs=True).steps if search.steps else []
        if len(found) < 2 or self._sketch.details:
            return None
        return replace(self._of(found, Records()), is_a_narrative=True)

    def _why(self) -> Plan | None:
        found = [] if self._sketch.names_nothing else self._search.steps
        if self._search.reasons and self._is_mishap():
            return self._of(self._search.reasons, Values(Field.REASON))
        if explained := [entry for entry in found if entry.step.reason and entry.is_done]:
            return self._of(explained, Values(Field.REASON))
        remedies = {entry: setback for entry in found if (setback := self._work.setback(entry))}
        is_of_one = len({entry.meaning.thing for entry in found}) == 1 and len(self._sketch.things) == 1
        if remedies and (len(found) == 1 or is_of_one) and not (self._sketch.details and len(found) > 1):
            return self._of(remedies.values(), Values(Field.REASON), *remedies)
        found = [entry for entry in found or self._search.of_tasks * (not self._sketch.names_nothing) if entry.task]
        asked = {stem(word) for word in self._search.matcher.words(" ".join(self._sketch.words))}
        asked |= {stem(word) for entry in self._search.steps for word in self._search.matcher.words(entry.step.action)}
        tells_more = all({stem(word) for word in " ".join(chunks(entry.task)).split()} - asked for entry in found)
        is_of_a_choice = self._sketch.details or self._sketch.event or len(self._sketch.places) > 1
        tells_more |= not self._search.tasks or bool(self._sketch.places and self._sketch.things and self._search.steps)
        if not found or not tells_more or is_of_a_choice or self._sketch.says("instead|first|last|so"):
            return self._unknown(found)
        return self._of(found, Values(Field.TASK), *found[-1:], tells_all=False)
