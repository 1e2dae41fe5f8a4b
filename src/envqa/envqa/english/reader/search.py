"""Which steps, tasks and reasons a question's phrases are about."""

import re
from collections.abc import Iterable
from functools import cached_property

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.words import split_name, stem
from envqa.english.reader import meanings
from envqa.english.reader.matching import DESCRIBED, Matcher
from envqa.english.reader.meanings import POSSIBLE, SURE
from envqa.english.reader.work import Entry, Work, chunks
from envqa.query.senses import Effect

_MARGIN = 0.19  # a step that is called so outdoes those that only mean the like
_BY_THE_TASK = 0.95
_NEAR, _AS_GOOD = 0.55, 0.1
_DOUBTED, _FOREIGN = 0.65, 0.05
_PUTTING = ("put", "add", "use", "go", "pack", "throw", "toss", "store")
_NEGATION = r"\b(?:not|no|never|cannot|unable to|failed to|without|\w+n't)\s+(?:\w+\s+){0,2}?"

Scores = dict[str, float]


def _best(scores: Scores | None, names: Iterable[str]) -> float:
    """One for what the question leaves open."""
    return 1.0 if scores is None else max((scores.get(name, 0.0) for name in names), default=0.0)


def _either(each: Iterable[Scores]) -> Scores | None:
    every = list(each)
    return {name: max(scores.get(name, 0.0) for scores in every) for name in set().union(*every)} if every else None


class Search:
    """Of several verbs, things or places, any will do."""

    def __init__(
        self, work: Work, lexicon: Lexicon, verbs: Iterable[str], things: Iterable[str], places: Iterable[str] = ()
    ) -> None:
        self.work, self._lexicon = work, lexicon
        self.matcher = matcher = Matcher(lexicon, (*work.nouns, *work.verbs, *work.actions))
        self._asked = tuple(verbs), tuple(things), tuple(places)
        self._actions = _either(matcher.actions(verb, work.actions) for verb in self._asked[0])
        self._verbs = _either(matcher.verbs(verb, work.verbs) for verb in self._asked[0])
        self._things, self._places = (
            _either(matcher.things(phrase, work.nouns) for phrase in phrases) for phrases in self._asked[1:]
        )

    def leniently(self) -> "Search":
        """For a list: a kind then covers whatever is not plainly something else, since the verb has chosen already."""
        is_a_kind = meanings.things().is_a_kind
        search, kinds = (
            self.without(),
            [kind for kind in self._asked[1] if any(map(is_a_kind, (kind, kind.split()[-1])))],
        )
        if kinds and self._things is not None and self._actions is not None and not self._named:
            search._things = {name: _DOUBTED if score > _FOREIGN else 0 for name, score in self._things.items()}
        return search

    def without(self, *, verbs: bool = False, things: bool = False, places: bool = False) -> "Search":
        kept = (() if is_dropped else own for own, is_dropped in zip(self._asked, (verbs, things, places), strict=True))
        return Search(self.work, self._lexicon, *kept)

    @cached_property
    def steps(self) -> list[Entry]:
        return self._chosen([self._of_step(entry) for entry in self.work.entries])

    @cached_property
    def tasks(self) -> list[list[Entry]]:
        scores = [self._of_task(entries) for entries in self.work.tasks.values()]
        least = max(SURE, max(scores, default=0) - _MARGIN)
        return [entries for entries, score in zip(self.work.tasks.values(), scores, strict=True) if score >= least]

    @property
    def of_tasks(self) -> list[Entry]:
        return [entry for entries in self.tasks for entry in entries]

    @cached_property
    def reasons(self) -> list[Entry]:
        """The steps whose reasons tell of it."""
        return self._chosen([self._of_reason(entry) for entry in self.work.entries])

    @cached_property
    def is_possible(self) -> bool:
        """Whether something may be what was meant, though that is not sure."""
        of_steps = (score(entry) for entry in self.work.entries for score in (self._of_step, self._of_reason))
        # A task that is called "clean" may have had vacuuming in it, but then its steps would say so.
        of_tasks = (self._of_task(each) - 0.01 * (len(each) > 2) for each in self.work.tasks.values())
        return max((*of_steps, *of_tasks), default=0) >= POSSIBLE

    @cached_property
    def may_be_told(self) -> bool:
        """Whether a task's name or a reason may tell of it, where no step's own words do."""
        of_tasks = (self._of_task(each) for each in self.work.tasks.values())
        return max((*of_tasks, *map(self._of_reason, self.work.entries)), default=0) >= SURE

    @cached_property
    def near(self) -> list[Entry]:
        """The steps that have most of the phrases, in any part."""

        def share(entry: Entry) -> float:
            told, task = self.work.reasons[entry.step.reason], self._task_nouns(entry)
            verb = max(_best(self._actions, [entry.step.action]), _best(self._verbs, told))
            verb = max(verb, 0.7 * _best(self._verbs, [clause.verb for clause in self.work.clauses[entry.task]]))
            thing, place = (
                max(_best(scores, (*entry.names, *told)), 0.7 * _best(scores, task))
                for scores in (self._things, self._places)
            )
            parts = ((verb, self._actions, 1), (thing, self._things, 1.5), (place, self._places, 0.7))
            total = sum(score * weight for score, asked, weight in parts if asked is not None and score >= _NEAR)
            may_be_it = max(self._of_step(entry), self._of_reason(entry)) >= POSSIBLE
            return (total + may_be_it) * (0.8 if entry.is_trip else 1)

        is_named = [not self._named or not self._named.isdisjoint(entry.names) for entry in self.work.entries]
        shares = [share(entry) * named for entry, named in zip(self.work.entries, is_named, strict=True)]
        least = max(POSSIBLE, 0.85 * max(shares, default=0))
        return [entry for entry, each in zip(self.work.entries, shares, strict=True) if each >= least]

    def is_denied_in(self, entry: Entry) -> bool:
        """Whether its reason says that this did not happen."""
        words = [word for word in self.work.reasons[entry.step.reason] if (self._verbs or {}).get(word, 0) >= SURE]
        return any(re.search(_NEGATION + re.escape(word), entry.step.reason.lower()) for word in words)

    def shows(self, detail: str, entry: Entry) -> bool:
        """Whether each of its words is in the step, its task or a reason that was given in that."""
        reasons = (each.step.reason for each in self.work.tasks.get(entry.step.episode, [entry]))
        said = " ".join((*entry.names, entry.step.action, entry.task, entry.room, *reasons))
        known = {stem(self.matcher.base(word)) for word in self.matcher.words(said) if not word.isdecimal()}
        return all(stem(self.matcher.base(word)) in known for word in " ".join(chunks(detail)).split() if word != "you")

    def is_a_rival(self, name: str) -> bool:
        """Whether a word of it rules out the asked things, as "blue" does the green shirt."""
        theirs = self.matcher.words(name)
        asked = [self.matcher.words(thing) for thing in self._asked[1]]
        return all(
            any(
                meanings.things().are_rivals(a, b) or (a != b and a.isdecimal() and b.isdecimal())
                for a in each
                for b in theirs
            )
            for each in asked
        )

    def is_plainly_not(self, name: str) -> bool:
        """Whether it is a taught name, and so known to be none of the asked things."""
        whole = " ".join(word for word in self.matcher.words(name) if word.isalpha())
        is_a_kind = any(map(meanings.things().is_a_kind, self._asked[1]))
        return _best(self._things, [name]) < POSSIBLE and (meanings.things().has(whole) or not is_a_kind)

    def is_head(self, name: str) -> bool:
        """Whether it is an asked thing itself, and not just called after one, as the cat food is."""
        asked = {stem(own[-1]) for thing in self._asked[1] if (own := self.matcher.words(thing))}
        words = [stem(word) for word in self.matcher.words(name) if not word.isdecimal()]
        is_a_part = bool(words) and not asked.isdisjoint(words[:-1]) and words[-1] not in asked
        return _best(self._things, [name]) >= SURE and not (is_a_part and _best(self._things, [name]) < 0.75)

    @cached_property
    def is_the_task_closer(self) -> bool:
        best = max(map(self._of_step, self.work.entries), default=0)
        return bool(self.tasks) and max(map(self._of_task, self.tasks)) >= best - _AS_GOOD * (best < DESCRIBED)

    def is_just(self, name: str) -> bool:
        """Whether the name says no more than the question did."""
        own = set(map(stem, self.matcher.words(name)))
        return any(own <= set(map(stem, self.matcher.words(thing))) for thing in self._asked[1])

    def taken_for(self, entries: list[Entry]) -> dict[str, list[str]]:
        """The recorded names that were reached by meaning alone, by the asker's phrase."""
        names, found = list(dict.fromkeys(name for entry in entries for name in entry.names)), {}
        for phrase in (*self._asked[1], *self._asked[2]):
            scores = self.matcher.things(phrase, self.work.nouns)
            meant = [name for name in names if scores.get(name, 0) >= SURE]
            if meant and all(scores[name] < DESCRIBED for name in meant):
                found[phrase] = meant
        return found

    def _chosen(self, scores: list[float]) -> list[Entry]:
        least = max(SURE, max(scores, default=0) - _MARGIN * (1 if max(scores, default=0) == 1 else 2))
        return [entry for entry, score in zip(self.work.entries, scores, strict=True) if score >= least]

    def _task_nouns(self, entry: Entry) -> list[str]:
        return [noun for clause in self.work.clauses[entry.task] for noun in clause.nouns]

    def _of_place(self, entry: Entry) -> float:
        """A step's own arguments tell more than its room or its task."""
        around = _best(
            self._places, (entry.room, *self._task_nouns(entry) * (not (self._is_putting and entry.meaning.target)))
        )
        is_elsewhere = self._is_a_target and (entry.meaning.target or (self._actions is None and self._things is None))
        return max(_best(self._places, entry.names), around * (not is_elsewhere))

    @cached_property
    def _is_a_target(self) -> bool:
        targets = {entry.meaning.target for entry in self.work.entries if not entry.is_trip}
        return _best(self._places or {}, targets) >= SURE

    def _of_step(self, entry: Entry) -> float:
        """In the task "mop the floors", `mop kitchen` mops a floor."""
        verb = entry.meaning.sense.verb
        own = (
            clause for clause in self.work.clauses[entry.task] if stem(clause.verb.split()[0]) == stem(verb.split()[0])
        )
        by_task = _BY_THE_TASK * _best(self._things or {}, [noun for clause in own for noun in clause.nouns])
        is_moved = entry.meaning.thing and entry.meaning.destination and self._actions is not None
        by_task *= not is_moved and len(self._named) < 2 and not (by_task and self._is_told_from(entry))
        thing = max(
            _best(
                self._things,
                [entry.meaning.thing]
                if entry.meaning.thing and entry.meaning.target and self._actions is not None and self._is_moved
                else entry.names,
            ),
            by_task,
        )
        is_put_there = self._is_putting and not entry.is_trip and _best(self._places or {}, entry.names[1:]) >= SURE
        is_put_there &= entry.meaning.effect is not Effect.TAKE
        by_a_machine = any(verb in name for verb in self._verb_stems for name in entry.names)  # the washing machine
        deed = max(_best(self._actions, [entry.step.action]), DESCRIBED * is_put_there, POSSIBLE * by_a_machine)
        return min(deed, thing, self._of_place(entry))

    def _is_told_from(self, entry: Entry) -> bool:
        """In the task "iron the shirts", the blue shirt is still not the green one."""
        is_described = any(len(self.matcher.words(thing)) > 1 for thing in self._asked[1])
        return is_described and self.is_a_rival(entry.meaning.subject)

    @cached_property
    def _verb_stems(self) -> list[str]:
        heads = (self.matcher.base(verb).partition(" ")[0].removesuffix("e") for verb in self._asked[0])
        return [head + ending for head in heads if len(head) > 2 for ending in ("ing", "er")]

    @cached_property
    def _is_putting(self) -> bool:
        """What is poured or loaded into something is put there."""
        return any(self.matcher.base(verb) in _PUTTING for verb in self._asked[0])

    @cached_property
    def _named(self) -> set[str]:
        return {name for e in self.work.entries for name in e.names if (self._things or {}).get(name, 0) >= DESCRIBED}

    @cached_property
    def _is_moved(self) -> bool:
        """Whether the asked thing is ever what a step is done to. If not, it may be where things go."""
        return any(_best(self._things, [entry.meaning.thing]) >= SURE for entry in self.work.entries)

    def _of_task(self, entries: list[Entry]) -> float:
        if self._verbs is None and self._things is None and self._places is None:
            return 1.0
        place = max(map(self._of_place, entries))
        clauses = self.work.clauses[entries[0].task]
        heads = {stem(word) for thing in self._asked[1] for word in self.matcher.words(thing)[1:][-1:]}
        alike = [
            entry for entry in entries if heads & {stem(word) for word in split_name(entry.meaning.subject)[1:][-1:]}
        ]
        if alike and all(map(self._is_told_from, alike)):
            return 0.0
        scores = (min(_best(self._verbs, [each.verb]), _best(self._things, each.nouns), place) for each in clauses)
        return max(scores, default=0.0)

    def _of_reason(self, entry: Entry) -> float:
        told = self.work.reasons[entry.step.reason]
        if not told or (self._verbs is None and self._things is None):
            return 0.0
        thing = _best(self._things, told if self._verbs is None else (*told, *entry.names))
        return min(_best(self._verbs, told), thing, max(self._of_place(entry), _best(self._places, told)))
