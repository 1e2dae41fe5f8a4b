"""Whether something was done, or is so."""

import re

from msgspec.structs import replace

from envqa.english.lexicon.noun_lexicon import is_plural
from envqa.english.lexicon.words import stem, word_set
from envqa.english.reader import meanings
from envqa.english.reader.plans.base import FINISHED, LIGHT, Plan
from envqa.english.reader.plans.troubles import Troubles
from envqa.english.reader.search import Search
from envqa.english.reader.work import Entry
from envqa.query.measures import Every, Exists
from envqa.query.queries import Select
from envqa.query.senses import Effect
from envqa.query.sources import DONE, Steps
from envqa.records.stamps import SECOND

_AUXILIARY = r"(?:did|have|has|had|were|was|could|do|are|if|whether)(?:n't|nt)?"
_YOU = rf"{_AUXILIARY} (?:you|u|ya|it|they|(?:the )?robot)|^(?:you|u|robot)"
_PASSIVE = r"(?:was|were|has|have|is|are|got|get) (?:\w+ ){0,4}\w+(?:ed|en|put|fed|made|done|hung|swept)"
_SOMEONE = r"any(?:one|body)|some(?:one|body)|there"
# What no step would show, and verbs that mean little without their object.
_UNLOGGED = word_set(
    "see notice hear smell spot find ensure make_sure follow use try need know learn think remember"
) | word_set("identify recognise recognize provide create consider choose decide want like")
_OF_THE_WORK = (
    rf"{FINISHED}|manage\w*|succe\w+|accomplish\w*|perform\w*|work\w*|tasks?|jobs?|chores?"
    r"|(?:do|did|get) (?:it|that|every\w*|all)"
)
_A_SINGLE_ACT = 150 * SECOND
_PASSING = "warm|hot|cold|cool|frozen|wet|damp|dry|fresh|good"
_ARRIVALS = ("come", "visit", "arrive")


class Whether(Troubles):
    def _did(self) -> Plan | None:
        sketch, search = self._sketch, self._search
        if sketch.names_nothing:
            return self._success() if sketch.says(_OF_THE_WORK) and not sketch.details else None
        is_own = sketch.says(_YOU) or (sketch.says(_PASSIVE) and not sketch.says(_SOMEONE))
        if not is_own and sketch.things and self._is_any_of(_ARRIVALS):
            there = [entry for entry in search.without(verbs=True).steps if entry.is_done and not entry.is_trip]
            return self._of(there, Exists()) if there and not sketch.details else None
        if not (is_own or sketch.verbs):
            return self._of(search.reasons, Exists()) if search.reasons and not sketch.details else None
        if self._is_mishap() and search.reasons and not any(map(search.is_denied_in, search.reasons)):
            return None if self._unshown(search.reasons) else self._of(search.reasons, Exists())
        if len(sketch.places) > 1 and search.steps:
            own = (Search(self._work, self._lexicon, sketch.verbs, sketch.things, [place]) for place in sketch.places)
            if not set(search.steps).intersection(*(one.steps for one in own)):
                return None
        if len(sketch.things) > 1 or len(sketch.verbs) > 1:
            each = [Search(self._work, self._lexicon, [verb], sketch.things, sketch.places) for verb in sketch.verbs]
            each += [Search(self._work, self._lexicon, sketch.verbs, [thing], sketch.places) for thing in sketch.things]
            found = [any(entry.is_done for entry in (*one.steps, *one.of_tasks)) for one in each]
            if any(found) and (sketch.says("or") or not all(found)):
                return None
        is_of_task = search.tasks and (not sketch.verbs or not search.steps or sketch.says(FINISHED))
        tried = search.of_tasks if is_of_task else search.steps if sketch.verbs or not search.reasons else []
        if self._is_mishap() and not sketch.says("off|in|into|on"):  # to drop a thing is also to put it down
            tried = [entry for entry in tried if entry.meaning.effect is not Effect.PUT]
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
            (is_own or (self._is_mishap() and not (sketch.things or sketch.says("any(?:one|body)|some(?:one|body)"))))
            and not tried
            and (not search.is_possible or self._is_told_apart())
        )
        is_deniable &= not self._work.has_children or self._is_told_apart()  # a child step may have done it
        return self._never() if is_deniable else None

    def _never(self) -> Plan | None:
        """No step fits. That is a "no" only if the words are plain enough that a step would have."""
        sketch, search, matcher = self._sketch, self._search, self._search.matcher
        verbs = [matcher.base(verb) for verb in sketch.verbs]
        words = (word for phrase in (*sketch.verbs, *sketch.things) for word in matcher.words(phrase))
        is_unlogged = (sketch.says("used?|using") and not self._is_never_handled()) or any(
            verb.replace(" ", "_") in _UNLOGGED for verb in verbs if verb != "use"
        )
        if is_unlogged or any(map(matcher.may_be_misspelt, words)):
            return None
        elsewhere = search.without(places=True).steps if sketch.places and (verbs or sketch.things) else []
        is_known = all(map(self._is_taught, sketch.places)) and not sketch.says(
            "under|past|behind|near|around|with|on a"
        )
        if any(not (entry.meaning.target or entry.room) or not is_known or sketch.details for entry in elsewhere):
            return self._unknown(elsewhere, sketch.places[0])
        if elsewhere and verbs and sketch.things and all(search.is_head(entry.meaning.thing) for entry in elsewhere):
            return replace(self._denial(elsewhere), is_contradicted=True)
        others = search.without(things=True, places=True).steps if verbs and sketch.things else []
        names = [entry.meaning.subject for entry in others if entry.meaning.subject]
        is_plainly_another = all(
            search.is_a_rival(name) or all(self._is_another(name, thing) for thing in sketch.things) for name in names
        )
        if names and not (
            is_plainly_another or self._is_told_apart()
        ):  # the same deed was done to something that may be this
            return self._unknown(others)
        handled = search.without(verbs=True, places=True) if sketch.things else None
        is_handled = handled and (handled.tasks or any(not entry.is_trip for entry in handled.steps))
        is_vague = any(verb.replace(" ", "_") in LIGHT or not meanings.verbs().has(verb) for verb in verbs)
        if is_vague and (is_handled or not sketch.things):
            return None
        return replace(self._denial(search.near), is_contradicted=self._is_numbered or self._is_told_apart())

    def _is_never_handled(self) -> bool:
        """A log of single acts would have what was used. One that has "mop kitchen" would not."""
        entries = [entry for entry in self._work.entries if not entry.is_trip]
        is_fine = all(
            entry.step.end is not None and entry.step.end - entry.step.start < _A_SINGLE_ACT for entry in entries
        )
        is_taught = all(map(self._is_taught, self._sketch.things)) and bool(self._sketch.things)
        return is_fine and is_taught and not self._search.without(verbs=True, places=True).is_possible

    def _is_told_apart(self) -> bool:
        """The record has a red cup, so it would have called a blue one so."""
        words = self._search.matcher.words
        heads = {stem(word) for thing in self._sketch.things for word in words(thing)[1:][-1:]}
        alike = [name for head in heads for name in self._lexicon.nouns.ending_in(head)]
        return bool(alike) and all(map(self._search.is_a_rival, alike))

    def _is_another(self, name: str, thing: str) -> bool:
        """Both are known words, and they have none in common."""
        own, theirs = ([word for word in self._search.matcher.words(each) if word.isalpha()] for each in (name, thing))
        are_known = all(
            words and (self._is_taught(" ".join(words)) or self._is_taught(words[-1])) for words in (own, theirs)
        )
        return are_known and set(map(stem, own)).isdisjoint(map(stem, theirs))

    def _is_taught(self, phrase: str) -> bool:
        return meanings.things().has(" ".join(word for word in self._search.matcher.words(phrase) if word.isalpha()))

    def _did_so(self, done: list[Entry], tried: list[Entry], *, is_of_task: bool) -> Plan:
        if lacking := self._unshown(tried):
            return self._unknown(done, lacking)
        if (timed := self._timed(done)) is None or not timed:
            return self._unknown(done, self._sketch.event * (timed is None))
        tried = tried if is_of_task else [*tried, *self._search.leniently().steps]
        left = self._left((*tried, *self._troubles_near()))
        is_plural_thing = any(map(is_plural, self._sketch.things)) and not self._sketch.says("any|some")
        is_partial = is_plural_thing and not is_of_task and any(entry in tried for entry in left)
        if left and (is_partial or self._is_of_all or (is_of_task and tried[-1] in left)):
            source = Steps(ids=frozenset(entry.step.id for entry in (*timed, *left)))
            return Plan(
                query=Select(source, self._scope, Every(Steps(outcomes=DONE))), told=tuple(left), tells_all=True
            )
        if is_of_task:
            plan = self._of_tasks(self._search.tasks, Exists())
            return Plan(query=plan.query, told=tuple(left))
        return self._of(timed, Exists(), *left)

    @property
    def _is_of_all(self) -> bool:
        """In "when you were done", finishing is not what is asked about."""
        return bool(re.search(rf"\b(?:all|every\w*|both|{FINISHED})\b", self._asked))

    @property
    def _asked(self) -> str:
        return re.sub(r"\b(?:when|after|once)\b.*", "", " ".join(self._sketch.words[1:]))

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
        last = [e for e in search.without(verbs=True).steps if not e.is_trip][-1:] if self._sketch.things else []
        if self._sketch.verbs and last and last[0].has_failed and last[0] in search.steps:
            return self._denial(last)  # whatever else the question asks of it
        if self._sketch.details or self._sketch.says(f"all|every\\w*|still (?:{_PASSING})"):
            return None
        if not self._sketch.verbs:
            last = [entry for entry in search.without(places=True).steps if entry.is_done][-1:]
            is_there = self._sketch.things and self._sketch.places and last and last[0] in search.steps
            return self._of(last, Exists()) if is_there and last[0].meaning.target else None
        if (told := search.reasons) and self._is_mishap() and not any(map(search.is_denied_in, told)):
            return self._of(told, Exists())
        if (search.tasks and self._sketch.things and not search.steps) or any(e.has_failed for e in search.steps[:-1]):
            return self._did()
        return self._of(last, Exists()) if last and last[0].is_done and last[0] in search.steps else None

    def _troubles_near(self) -> list[Entry]:
        """Failures that were never put right, of the things that the question is about."""
        near = self._search.without(verbs=True, places=True).steps if self._sketch.things else self._search.steps
        tried = self._search.steps
        return self._left(e for e in near if e in tried or e.meaning.effect is Effect.TAKE or not self._sketch.verbs)
