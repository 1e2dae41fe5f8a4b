"""Everything that a question may name, built from a memory's own vocabulary."""

from collections import defaultdict
from functools import cached_property, lru_cache

from envqa.english.lexicon.noun_lexicon import NounLexicon
from envqa.english.lexicon.site import Site
from envqa.english.lexicon.verb_lexicon import VerbLexicon, sense_of
from envqa.english.lexicon.words import AUXILIARIES, DETERMINERS, TIME_WORDS, Words, singular, split_name, word_set
from envqa.records.timeline import Vocabulary

_EMPTY_WORDS = DETERMINERS | AUXILIARIES | word_set(", you i to of in on into onto at for up")


class Lexicon:
    def __init__(self, vocabulary: Vocabulary, site: Site) -> None:
        self.verbs = VerbLexicon(vocabulary.actions, site, _actors(vocabulary, site))
        implied = {sense.implied for sense in self.verbs.senses.values() if sense.implied}
        self.names = vocabulary.objects | implied
        self.nouns = NounLexicon(self.names, site)
        self._tasks = vocabulary.tasks

    @cached_property
    def task_words(self) -> frozenset[str]:
        return frozenset(word for task in self._tasks for word in split_name(task))

    @cached_property
    def task_names_with_times(self) -> frozenset[Words]:
        """Such as "morning round", which must not be taken apart."""
        names = map(split_name, self._tasks)
        return frozenset(words for words in names if not TIME_WORDS.isdisjoint(words))

    def tasks_called(self, words: Words) -> frozenset[str]:
        """The tasks whose names have just these words, in any tense."""
        return frozenset(self._tasks_by_stems.get(self._stems(words), ()))

    def tasks_about(self, words: Words) -> frozenset[str]:
        """Those called so or, failing that, those whose names include these words."""
        stems = self._stems(words)
        return self.tasks_called(words) or frozenset(
            task for key, tasks in self._tasks_by_stems.items() if stems and stems <= key for task in tasks
        )

    @cached_property
    def _tasks_by_stems(self) -> dict[frozenset[str], list[str]]:
        tasks = defaultdict(list)
        for task in self._tasks:
            if stems := self._stems(split_name(task)):
                tasks[stems].append(task)
        return tasks

    def _stems(self, words: Words) -> frozenset[str]:
        parts = (part for word in words for part in word.split() if part not in _EMPTY_WORDS)
        return frozenset(stem(self.verbs.forms.get(part, part)) for part in parts)


def _actors(vocabulary: Vocabulary, site: Site) -> frozenset[str]:
    """In a plan, what moves from one place to another under its own name is a robot."""
    moves = ((sense_of(action), name) for action, name in vocabulary.leaders)
    movers = (name for sense, name in moves if sense.family == "go" or sense.may_go)
    named = {robot.lower() for robot in site.robots}
    return frozenset(movers).union(name for name in vocabulary.objects if name.lower() in named)


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    root = singular(word).removesuffix("ing").removesuffix("ed").removesuffix("e") or word
    return root[:-1] if root[-2:-1] == root[-1] else root


@lru_cache(maxsize=8)
def lexicon_of(vocabulary: Vocabulary, site: Site) -> Lexicon:
    return Lexicon(vocabulary, site)
