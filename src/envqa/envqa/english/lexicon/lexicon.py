"""Everything that a question may name, built from a memory's own vocabulary and growing with it."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from envqa.english.lexicon.noun_lexicon import NounLexicon
from envqa.english.lexicon.site import Site
from envqa.english.lexicon.verb_lexicon import VerbLexicon, sense_of
from envqa.english.lexicon.words import AUXILIARIES, DETERMINERS, TIME_WORDS, Words, split_name, stem, word_set
from envqa.records.vocabulary import Vocabulary

_EMPTY_WORDS = DETERMINERS | AUXILIARIES | word_set(", you i to of in on into onto at for up")

_verb_lexicon = lru_cache(maxsize=16)(VerbLexicon)


class Lexicon:
    verbs: VerbLexicon

    def __init__(self, site: Site, nouns: NounLexicon) -> None:
        self._site, self.nouns, self.names = site, nouns, nouns.names
        self.task_words = set[str]()
        self.task_names_with_times = set[Words]()  # such as "morning round", which must not be taken apart
        self._tasks_by_stems: dict[frozenset[str], list[str]] = defaultdict(list)
        self._stems_with: dict[str, list[frozenset[str]]] = defaultdict(list)
        self._robots = set[str]()  # the site's, as they are recorded
        self._objects_read = self._tasks_read = 0
        self._verbs_of: object = None

    def catch_up(self, vocabulary: Vocabulary) -> None:
        if names := vocabulary.objects.after(self._objects_read):
            self._objects_read += len(names)
            self.nouns.add(names)
            named = {robot.lower() for robot in self._site.robots}
            self._robots.update(name for name in names if name.lower() in named)
        if (verbs_of := (vocabulary.actions, vocabulary.leaders, len(self._robots))) != self._verbs_of:
            self._verbs_of, self._tasks_read = verbs_of, 0  # a task's stems depend on the verbs
            self.verbs = _verb_lexicon(vocabulary.actions, self._site, _movers(vocabulary) | self._robots)
            self.nouns.add(sense.implied for sense in self.verbs.senses.values() if sense.implied)
            self._tasks_by_stems, self._stems_with = defaultdict(list), defaultdict(list)
        for task in vocabulary.tasks.after(self._tasks_read):
            self._tasks_read += 1
            self._add_task(task)

    def _add_task(self, task: str) -> None:
        self.task_words.update(words := split_name(task))
        if not TIME_WORDS.isdisjoint(words):
            self.task_names_with_times.add(words)
        if stems := self._stems(words):
            for each in () if stems in self._tasks_by_stems else stems:
                self._stems_with[each].append(stems)
            self._tasks_by_stems[stems].append(task)

    def tasks_called(self, words: Words) -> frozenset[str]:
        """The tasks whose names have just these words, in any tense."""
        return frozenset(self._tasks_by_stems.get(self._stems(words), ()))

    def tasks_about(self, words: Words) -> frozenset[str]:
        """Those called so or, failing that, those whose names include these words."""
        stems = self._stems(words)
        with_rarest: list[frozenset[str]] = min((self._stems_with.get(s, []) for s in stems), key=len, default=[])
        return self.tasks_called(words) or frozenset(
            task for key in with_rarest if stems <= key for task in self._tasks_by_stems[key]
        )

    def _stems(self, words: Words) -> frozenset[str]:
        parts = (part for word in words for part in word.split() if part not in _EMPTY_WORDS)
        return frozenset(stem(self.verbs.forms.get(part, part)) for part in parts)


def _movers(vocabulary: Vocabulary) -> frozenset[str]:
    """In a plan, what moves from one place to another under its own name is a robot."""
    moves = ((sense_of(action), name) for action, name in vocabulary.leaders)
    return frozenset(name for sense, name in moves if sense.family == "go" or sense.may_go)


def lexicon_of(vocabulary: Vocabulary, site: Site) -> Lexicon:
    if site not in vocabulary.indexes:
        # Nouns are the bulk of it, and do not depend on which names are robots'.
        nouns = lexicon_of(vocabulary, replace(site, robots=())).nouns if site.robots else NounLexicon(site)
        vocabulary.indexes[site] = Lexicon(site, nouns)
    lexicon: Lexicon = vocabulary.indexes[site]
    lexicon.catch_up(vocabulary)
    return lexicon
