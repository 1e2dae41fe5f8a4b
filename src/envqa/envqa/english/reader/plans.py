"""From a sketch, and the steps that its phrases are about, to a query and what to say beside its result."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from envqa.english.lexicon.lexicon import Lexicon, stem
from envqa.english.lexicon.words import singular, word_set
from envqa.english.reader import meanings
from envqa.english.reader.search import Search
from envqa.english.reader.shapes import Shape, Sketch
from envqa.english.reader.work import Entry, Work, chunks
from envqa.english.render.phrasing import is_plural
from envqa.query.base import Field
from envqa.query.measures import Count, Duration, Every, Exists, Measure, Records, Values
from envqa.query.queries import Pick, Query, Select, Summary
from envqa.query.scope import Scope
from envqa.query.senses import Effect
from envqa.query.sources import DONE, UNFINISHED, Steps, Tasks

_YOU = r"(?:did|have|has|had|were|was|could|do|are|if|whether)(?:n't|nt)? (?:you|u|ya|it|they|(?:the )?robot)|^(?:you|u|robot)"
_PASSIVE = r"(?:was|were|has|have|is|are|got|get) (?:\w+ ){0,4}\w+(?:ed|en|put|fed|made|done|hung|swept)"
_SOMEONE = r"any(?:one|body)|some(?:one|body)|there"
_NEGATED = r"not|\w+n't|didnt|couldnt|wasnt|havent|unable|unfinished"
# What no step would show, and verbs that mean little without their object.
_UNLOGGED = word_set("see notice hear smell spot find ensure make_sure follow use try need know learn think remember")
_LIGHT = word_set("take get have make do run give go draw come take_care")
_ARRIVALS = ("come", "visit", "arrive")
_CLOSED = ("did", "didn't", "didnt", "do", "does", "was", "were", "is", "are", "have", "has", "had", "any", "anything")
_OPEN = r"what|what's|whats|which|how|why|where|who|list|rate|describe"
_ALL_WELL = r"easy|easily|well|smooth\w*|ok|okay|alright|fine|without|or"
_FINISHED = r"finish\w*|complet\w+|done|end\w*|stop\w*"
_MISHAPS = ("damage", "break", "drop", "spill", "bump", "get stuck", "stuck", "fall", "slip", "block", "interrupt")


class Plan(Struct, frozen=True, kw_only=True):
    """Without a query the answer is unknown. `told` are the steps that its sentence tells of."""

    query: Query | None = None
    told: tuple[Entry, ...] = ()
    tells_all: bool = False  # those steps are the whole sentence, and not just an addition to the result's
    lacking: str = ""  # the words that the record can neither show nor deny
    taken: dict[str, list[str]] = {}
    is_whole_work: bool = False


class Planner:
    def __init__(self, sketch: Sketch, work: Work, lexicon: Lexicon, scope: Scope) -> None:
        self._sketch, self._work, self._lexicon, self._scope = sketch, work, lexicon, scope
        self._search = Search(work, lexicon, sketch.verbs, sketch.things, sketch.places)
        self._failures = [entry for entry in work.entries if entry.has_failed]
        self._is_closed = not sketch.says(_OPEN) or sketch.words[0] in _CLOSED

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
        return found or self._unknown()

    def _unknown(self, entries: Iterable[Entry] = (), lacking: str = "") -> Plan:
        search = self._search
        near = () if self._sketch.names_nothing else search.steps or search.reasons or search.near
        return Plan(told=tuple(entries) or tuple(near), lacking=lacking)

    def _of(self, entries: Iterable[Entry], measure: Measure, *others: Entry, tells_all: bool = True) -> Plan:
        found = list(entries)
        query = Select(Steps(ids=frozenset(entry.step.id for entry in found)), self._scope, measure)
        told = sorted({*found * tells_all, *others}, key=self._work.entries.index)
        return Plan(query=query, told=tuple(told), tells_all=tells_all, taken=self._search.taken_for(found))

    def _of_tasks(self, tasks: Iterable[list[Entry]], measure: Measure, pick: Pick | None = None) -> Plan:
        source = Tasks(ids=frozenset(entries[0].step.episode for entries in tasks))
        return Plan(query=Select(source, self._scope, measure, pick), is_whole_work=self._sketch.names_nothing)

    def _timed(self, entries: list[Entry]) -> list[Entry] | None:
        """Those before or after the question's event. None if the record does not have that."""
        word, _, event = self._sketch.event.partition(" ")
        if not event:
            return entries
        *verbs, thing = " ".join(each for each in chunks(event) if each != "you").split() or ("",)
        verbs = [verb for verb in verbs if verb not in ("you", "finished", "finishing", "started", "done")]
        readings = ([(verbs[:1], [" ".join((*verbs[1:], thing))])] if verbs else []) + [([thing], []), ([], [thing])]
        searches = [Search(self._work, self._lexicon, *reading) for reading in readings]
        searches += [Search(self._work, self._lexicon, [thing], verbs[-1:])] if verbs else []  # "the line snapped"
        anchor = next((found for e in searches if (found := e.steps or e.of_tasks or e.reasons)), None)
        if not anchor or not thing:
            return None
        start, end, episodes = anchor[0].step.start, anchor[-1].step.start, {each.step.episode for each in anchor}
        if word in ("before", "until", "prior"):
            return [entry for entry in entries if entry.step.start < start]
        if word in ("after", "once", "since", "following"):
            return [entry for entry in entries if entry.step.start > end]
        return [entry for entry in entries if entry.step.episode in episodes]

    def _unshown(self, entries: list[Entry]) -> str:
        details = self._sketch.details
        return next((each for each in details if not any(self._search.shows(each, e) for e in entries)), "")

    def _is_mishap(self) -> bool:
        return self._is_any_of(_MISHAPS)

    def _is_any_of(self, kinds: Iterable[str]) -> bool:
        verbs = list(map(self._search.matcher.base, self._sketch.verbs))
        return any(verb == kind or meanings.verbs().covers(kind, verb) for kind in kinds for verb in verbs)

    def _troubles_near(self) -> list[Entry]:
        """Failures that were never put right, of the things that the question is about."""
        near = self._search.without(verbs=True, places=True).steps if self._sketch.things else self._search.steps
        return [entry for entry in near if entry.has_failed and not self._work.is_mended(entry)]

    def _did(self) -> Plan | None:
        sketch, search = self._sketch, self._search
        if sketch.names_nothing:
            return None if sketch.details else self._success()
        is_own = sketch.says(_YOU) or (sketch.says(_PASSIVE) and not sketch.says(_SOMEONE))
        if not is_own and sketch.things and self._is_any_of(_ARRIVALS):
            there = [entry for entry in search.without(verbs=True).steps if entry.is_done and not entry.is_trip]
            return self._of(there, Exists()) if there and not sketch.details else None
        if not (is_own or sketch.verbs or sketch.says(_FINISHED)):
            return self._of(search.reasons, Exists()) if search.reasons and not sketch.details else None
        if self._is_mishap() and search.reasons and not any(map(search.is_denied_in, search.reasons)):
            return None if self._unshown(search.reasons) else self._of(search.reasons, Exists())
        if len(sketch.things) > 1 or len(sketch.verbs) > 1:
            each = [Search(self._work, self._lexicon, [verb], sketch.things, sketch.places) for verb in sketch.verbs]
            each += [Search(self._work, self._lexicon, sketch.verbs, [thing], sketch.places) for thing in sketch.things]
            found = [any(entry.is_done for entry in (*one.steps, *one.of_tasks)) for one in each]
            if any(found) and (sketch.says("or") or not all(found)):
                return None
        is_of_task = search.tasks and (not sketch.verbs or not search.steps or sketch.says(_FINISHED))
        tried = search.of_tasks if is_of_task else search.steps if sketch.verbs or not search.reasons else []
        if self._is_mishap() and not sketch.says("off|in|into|on"):  # to drop a thing is also to put it down
            tried = [entry for entry in tried if entry.meaning.sense.family != "put"]
        if done := [entry for entry in tried if entry.is_done]:
            return self._did_so(done, tried, is_of_task=bool(is_of_task))
        if tried and all(entry.has_failed for entry in tried):
            return self._denial(tried)
        if told := search.reasons:
            if all(map(search.is_denied_in, told)):
                return self._denial(told)
            is_so = sketch.verbs and not sketch.says(_YOU)
            return self._of(told, Exists()) if is_so and not self._unshown(told) else None
        is_deniable = (
            (is_own or (self._is_mishap() and not sketch.says("any(?:one|body)|some(?:one|body)")))
            and not tried
            and not search.is_possible
        )
        return self._never() if is_deniable else None

    def _never(self) -> Plan | None:
        """No step fits. That is a "no" only if the words are plain enough that a step would have."""
        sketch, search, matcher = self._sketch, self._search, self._search.matcher
        verbs = [matcher.base(verb) for verb in sketch.verbs]
        words = (word for phrase in (*sketch.verbs, *sketch.things) for word in matcher.words(phrase))
        if any(verb.replace(" ", "_") in _UNLOGGED for verb in verbs) or any(map(matcher.may_be_misspelt, words)):
            return None
        elsewhere = search.without(places=True).steps if sketch.places and (verbs or sketch.things) else []
        is_known = all(map(self._is_taught, sketch.places)) and not sketch.says(
            "under|past|behind|near|around|with|on a"
        )
        if any(not (entry.meaning.target or entry.room) or not is_known or sketch.details for entry in elsewhere):
            return self._unknown(elsewhere, sketch.places[0])
        others = search.without(things=True, places=True).steps if verbs and sketch.things else []
        names = [entry.meaning.subject for entry in others if entry.meaning.subject]
        is_plainly_another = all(self._is_taught(name) for name in (*names, *sketch.things)) or all(
            map(search.is_a_rival, names)
        )
        if names and not is_plainly_another:  # the same deed was done to something that may be this
            return self._unknown(others)
        handled = search.without(verbs=True, places=True) if sketch.things else None
        is_handled = handled and (handled.tasks or any(not entry.is_trip for entry in handled.steps))
        is_vague = any(verb.replace(" ", "_") in _LIGHT or not meanings.verbs().has(verb) for verb in verbs)
        return None if is_vague and (is_handled or not sketch.things) else self._denial(search.near)

    def _is_taught(self, phrase: str) -> bool:
        return meanings.things().has(" ".join(word for word in self._search.matcher.words(phrase) if word.isalpha()))

    def _did_so(self, done: list[Entry], tried: list[Entry], *, is_of_task: bool) -> Plan:
        if lacking := self._unshown(tried):
            return self._unknown(done, lacking)
        if (timed := self._timed(done)) is None or not timed:
            return self._unknown(done, self._sketch.event * (timed is None))
        left = [e for e in (*tried, *self._troubles_near()) if e.has_failed and not self._work.is_mended(e)]
        if left and (self._sketch.says(f"all|every\\w*|both|{_FINISHED}") or (is_of_task and tried[-1] in left)):
            source = Steps(ids=frozenset(entry.step.id for entry in (*timed, *left)))
            return Plan(
                query=Select(source, self._scope, Every(Steps(outcomes=DONE))), told=tuple(left), tells_all=True
            )
        if is_of_task:
            plan = self._of_tasks(self._search.tasks, Exists())
            return Plan(query=plan.query, told=tuple(left))
        return self._of(timed, Exists(), *left)

    def _denial(self, near: list[Entry]) -> Plan:
        """A query for the asker's own words, which no step has. The engine tells how far its silence counts."""
        sketch, matcher = self._sketch, self._search.matcher
        failed = [entry for entry in near if entry.has_failed and entry in (*self._search.steps, *self._search.reasons)]
        if failed:
            source = Steps(ids=frozenset(entry.step.id for entry in failed), outcomes=DONE)
        else:
            actions = frozenset(matcher.base(verb).replace(" ", "_") for verb in sketch.verbs)
            things, places = (
                frozenset("_".join(matcher.words(p)) or p for p in each) for each in (sketch.things, sketch.places)
            )
            source = Steps(actions=actions or None, object=things or None, involving=places or None, outcomes=DONE)
        return Plan(query=Select(source, self._scope, Exists()), told=tuple(near), tells_all=True)

    def _state(self) -> Plan | None:
        search = self._search
        if self._sketch.details or self._sketch.says("all|every\\w*"):
            return None
        if not self._sketch.verbs:
            last = [entry for entry in search.without(places=True).steps if entry.is_done][-1:]
            is_there = self._sketch.things and self._sketch.places and last and last[0] in search.steps
            return self._of(last, Exists()) if is_there and last[0].meaning.target else None
        if (told := search.reasons) and self._is_mishap() and not any(map(search.is_denied_in, told)):
            return self._of(told, Exists())
        if search.tasks and self._sketch.things and not search.steps:
            return self._did()
        last = [e for e in search.without(verbs=True).steps if not e.is_trip][-1:] if self._sketch.things else []
        if last and last[0].has_failed and last[0] in search.steps:
            return self._denial(last)
        return self._of(last, Exists()) if last and last[0].is_done and last[0] in search.steps else None

    def _deeds(self) -> list[Entry]:
        """The steps that are asked about or, where only a task is called so, those of its steps that are no trips."""
        search = self._search.leniently() if self._sketch.shape in (Shape.WHICH, Shape.WHERE) else self._search
        found = search.steps or [entry for entries in search.tasks for entry in entries if not entry.is_trip]
        if not found and self._sketch.verbs and self._sketch.things:  # the task's verb, and a step's thing
            episodes = {entries[0].step.episode for entries in search.without(things=True).tasks}
            found = [entry for entry in search.without(verbs=True).steps if entry.step.episode in episodes]
        timed = self._timed(found)
        return found if timed is None or not timed else timed

    def _which(self) -> Plan | None:
        search = self._search
        if self._sketch.names_nothing:
            return self._story()
        found = self._deeds()
        if search.reasons and self._sketch.verbs and (not found or self._is_mishap()):
            return self._of(search.reasons, Values(Field.REASON))
        if not found and self._sketch.verbs and self._sketch.things and not search.without(verbs=True).is_possible:
            found = search.without(things=True).steps  # a kind that the model does not know
            return self._unknown(found)
        done = [e for e in found if e.is_done and e.names and not search.is_just(e.meaning.subject or e.names[-1])]
        if not done or self._unshown(done):
            return None
        left = [entry for entry in found if entry.has_failed and not self._work.is_mended(entry)]
        return self._of(done, Values(Field.OBJECT), *left, tells_all=False)

    def _about(self, entries: list[Entry]) -> list[Entry]:
        """Those that have the question's things or, without any, its verbs or places, in any part."""
        sketch, search = self._sketch, self._search
        searches = (
            search,
            search.without(
                verbs=bool(sketch.things),
                places=(not sketch.names_nothing and not sketch.places) or bool(sketch.things or sketch.verbs),
            ),
        )
        for each in () if sketch.names_nothing else searches:
            for found in ((*each.steps, *each.reasons), each.of_tasks):
                if kept := [entry for entry in entries if entry in found]:
                    return kept
        return entries if sketch.names_nothing else []

    def _is_known(self) -> bool:
        search = self._search
        return self._sketch.names_nothing or bool(search.steps or search.tasks or self._about(self._work.entries))

    def _none_failed(self, measure: Measure, told: Iterable[Entry] = ()) -> Plan:
        about = [] if self._sketch.names_nothing else self._about(self._work.entries)
        ids = frozenset(entry.step.id for entry in about) or None
        return Plan(
            query=Select(Steps(ids=ids, outcomes=UNFINISHED), self._scope, measure),
            told=tuple(told),
            is_whole_work=True,
        )

    def _which_not(self) -> Plan | None:
        left = [entry for entry in self._failures if not self._work.is_mended(entry)]
        if found := self._about(left):
            return self._of(found, Records())
        if not self._is_known():
            return self._unknown(left)
        mended = self._about(self._failures)
        return self._success() if mended else self._none_failed(Records(), left)

    def _where(self) -> Plan | None:
        found = self._deeds()
        if self._sketch.things and not any(entry.meaning.target and entry.is_done for entry in found):
            found = self._search.without(verbs=True).steps or found
        if self._sketch.names_nothing and not self._sketch.says("them|items|things|everything|it"):
            return None
        if self._sketch.says("from|get|got|find|found") and self._sketch.verbs and not self._sketch.says("put"):
            taken = [e for e in self._search.without(verbs=True).steps if e.is_done and e.meaning.effect is Effect.TAKE]
            taken = [entry for entry in taken if entry.meaning.source] * bool(self._sketch.things)
            return self._of(taken, Records()) if taken else None
        put = [entry for entry in found if entry.is_done and entry.meaning.target]
        put = [e for e in put if not e.is_trip and self._search.is_head(e.meaning.thing)] or [
            e for e in put if e.is_trip and self._sketch.verbs
        ]
        if put:
            left = [entry for entry in found if entry.has_failed and not self._work.is_mended(entry)]
            return self._of(put, Values(Field.TARGET), *left)
        there = [entry for entry in self._search.steps if entry.room and not entry.is_trip]
        return self._of(there, Values(Field.PLACE), tells_all=False) if there and self._sketch.verbs else None

    def _when(self) -> Plan | None:
        sketch, search = self._sketch, self._search
        is_end, is_start = sketch.says(_FINISHED), sketch.says("start\\w*|beg[ai]n")
        if (is_end or is_start) and (search.tasks or sketch.names_nothing):
            found = [entry for entry in search.of_tasks or self._work.entries if entry.step.end or not is_end]
        else:
            found = search.reasons * self._is_mishap() or self._deeds() or search.reasons
        if not found or (sketch.names_nothing and not (is_end or is_start)):
            return None
        if is_end and not is_start:
            return self._of(found[-1:], Values(Field.END), tells_all=False)
        return self._of(found[:1] if is_start else found, Values(Field.START))

    def _how_long(self) -> Plan | None:
        search = self._search
        if self._sketch.event or self._unshown(self._work.entries):
            return None
        if self._sketch.names_nothing and not all(entry.task for entry in self._work.entries):
            return Plan(query=Select(Steps(level="top"), self._scope, Duration()), is_whole_work=True)
        if search.is_the_task_closer and (
            len(self._work.tasks) > 1 or not self._sketch.verbs or len(search.steps) != 1
        ):
            return self._of_tasks(search.tasks, Duration())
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
            tasks = [each for each in self._work.tasks.values() if each[-1].is_done or not sketch.says(_FINISHED)]
            return self._of_tasks(tasks, Count()) if tasks and sketch.says("tasks|chores|jobs") else None
        found = search.steps if sketch.verbs or sketch.places else []
        if sketch.says("attempts?|tries|try|goes"):
            return self._of(found, Count(), *found, tells_all=False) if found else None
        done = [entry for entry in found if entry.is_done and not (entry.is_trip and sketch.things)]
        if (
            sketch.things
            and search.leniently().steps != search.steps
            and not set(search.leniently().steps) <= set(search.steps)
        ):
            return self._unknown(search.leniently().steps)  # it is not sure which of them are of that kind
        if not sketch.says("times|often|trips"):
            if any(is_plural(entry.meaning.subject) or not entry.meaning.subject for entry in done):
                return None
            names = [singular(entry.meaning.subject) for entry in done]
            if len(set(names)) < len(names) and len({entry.step.action for entry in done}) > 1:
                return None
        return self._of(done, Count(), *done, tells_all=False) if done else None

    def _story(self) -> Plan | None:
        sketch = self._sketch
        if sketch.names_nothing and not sketch.event:
            if len(self._work.tasks) > 1 or len(self._work.entries) > 12:
                return Plan(query=Summary(self._scope), told=tuple(self._failures), is_whole_work=True)
            return self._of(self._work.entries, Records())
        found = self._timed(self._work.entries if sketch.names_nothing else self._deeds())
        return self._of(found, Records()) if found else None

    def _doing(self) -> Plan | None:
        tasks = self._search.tasks or list(self._work.tasks.values())
        if self._sketch.event or not tasks or not self._is_known():
            return self._story()
        if not self._search.tasks:
            tasks = [each for each in tasks if not set(each).isdisjoint(self._about(self._work.entries))] or tasks
        return self._of_tasks(tasks if self._sketch.says("tasks|chores|jobs") else tasks[-1:], Records())

    def _how(self) -> Plan | None:
        search = self._search
        episodes = {entry.step.episode for entry in search.steps}
        tasks = search.tasks or [entries for name, entries in self._work.tasks.items() if name in episodes]
        found = [entry for entries in tasks for entry in entries if not entry.is_trip]
        if not search.tasks and self._sketch.things:
            found = search.without(verbs=True).steps if search.steps else []
        return self._of(found, Records()) if len(found) > 1 and not self._sketch.details else None

    def _why(self) -> Plan | None:
        found = [] if self._sketch.names_nothing else self._search.steps
        if self._search.reasons and self._is_mishap():
            return self._of(self._search.reasons, Values(Field.REASON))
        if explained := [entry for entry in found if entry.step.reason and entry.is_done]:
            return self._of(explained, Values(Field.REASON), tells_all=False)
        found = [entry for entry in found or self._search.of_tasks * (not self._sketch.names_nothing) if entry.task]
        asked = {stem(word) for word in self._search.matcher.words(" ".join(self._sketch.words))}
        asked |= {stem(word) for entry in self._search.steps for word in self._search.matcher.words(entry.step.action)}
        tells_more = all({stem(word) for word in " ".join(chunks(entry.task)).split()} - asked for entry in found)
        is_of_a_choice = self._sketch.details or self._sketch.event or len(self._sketch.places) > 1
        if not found or not tells_more or is_of_a_choice or self._sketch.says("decide\\w*|cho+se|instead|first|so"):
            return None
        return self._of(found, Values(Field.TASK), *found[-1:], tells_all=False)

    def _why_not(self) -> Plan | None:
        """Asked why something was not done, an attempt that worked in the end tells nothing."""
        search, sketch = self._search, self._sketch
        found = [entry for entry in self._about(self._failures) if entry.step.reason]
        if sketch.says(_NEGATED) and not sketch.says("first|once"):
            found = [entry for entry in found if not self._work.is_mended(entry)] or [
                entry for entry in found if entry in search.steps and sketch.says("couldn't|couldnt|unable|able")
            ]
            is_its = any(entry in (*search.steps, *search.reasons, *search.of_tasks) for entry in found)
            is_other_deed = any(
                meanings.verbs().has(verb) and verb not in _LIGHT for verb in map(search.matcher.base, sketch.verbs)
            )
            found = [] if is_other_deed and not (is_its or search.is_possible) else found
        elif not found and not sketch.things and not sketch.places and self._is_any_of(("stop", "quit", "give up")):
            found = [entry for entry in self._timed(self._failures) or () if entry.step.reason]
        is_whole = not self._unshown(found) or sketch.says("correctly|properly|well|right")
        return self._of(found, Values(Field.REASON)) if found and is_whole else None

    def _trouble(self) -> Plan | None:
        is_closed = self._is_closed and not self._sketch.says(_ALL_WELL)
        measure = Exists() if is_closed else Records()
        found = self._about(self._failures)
        if (found and not self._unshown(found)) or (found and self._sketch.names_nothing):
            return self._of(self._timed(found) or found, measure)
        return (
            self._none_failed(measure, self._failures)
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
