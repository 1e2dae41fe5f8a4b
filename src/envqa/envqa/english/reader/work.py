"""The steps that a free question is about, each with the words of its task, its room and its reason."""

import re
from functools import cached_property
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon.words import DETERMINERS, split_name, split_words
from envqa.english.reader import meanings
from envqa.english.reader.shapes import FUNCTION_WORDS, PARTICLES
from envqa.query.senses import Effect, Meaning, Senses, meaning_of
from envqa.query.sources import UNFINISHED
from envqa.records import Outcome, Step
from envqa.records.timeline import Span, StepFilter, Timeline

_PHRASAL = re.compile(r"\b[a-z]+(?:ed|ell) (?:from|out|off|over|down)\b")  # "slipped out"
_EQUIPMENT = ("tool", "utensil", "cutlery", "cookware", "appliance", "furniture", "container", "equipment")
MOST_STEPS, MOST_NAMES = 1000, 300  # each new name costs a pass through the model


def chunks(text: str) -> tuple[str, ...]:
    """Its runs of content words: "a bed was blocking the corridor" has "bed", "blocking" and "corridor"."""
    runs = groupby(split_words(text[:300].replace("_", " ")), key=lambda word: word in FUNCTION_WORDS)
    return tuple(" ".join(words) for is_between, words in runs if not is_between)


class Clause(Struct, frozen=True):
    verb: str
    nouns: tuple[str, ...]


def clauses(task: str) -> tuple[Clause, ...]:
    """A task may be called by a noun, so its first word counts as both."""
    found = []
    for part in re.split(r"\b(?:and|then)\b|[,;.]", " ".join(split_name(task[:300]))):
        if words := part.split():
            particles = [word for word in (*words[1:2], words[-1]) if word in PARTICLES - {"in", "on"}]
            is_noun = DETERMINERS.isdisjoint(words[1:2])
            nouns = (*chunks(" ".join(words[1:])), *chunks(part)[:1] * is_noun)
            found.append(Clause(" ".join((words[0], *particles[:1])), nouns))
    return tuple(replace(each, nouns=found[-1].nouns) if each.nouns == (each.verb,) else each for each in found)


class Entry(Struct, frozen=True):
    step: Step
    meaning: Meaning
    task: str
    room: str  # where the last trip had led

    @property
    def is_trip(self) -> bool:
        return self.meaning.effect is Effect.GO

    @property
    def is_a_move(self) -> bool:
        verb = self.meaning.sense.verb
        return bool(self.meaning.destination) or any(meanings.verbs().covers(kind, verb) for kind in ("put", "move"))

    @property
    def is_of_equipment(self) -> bool:
        """Whether it handles what the work is done with, and not what it is done to."""
        words = [word for word in split_name(self.meaning.thing) if word.isalpha()]
        name = " ".join(words) if meanings.things().has(" ".join(words)) else "".join(words[-1:])
        return any(meanings.things().covers(kind, name) for kind in _EQUIPMENT)

    @property
    def is_done(self) -> bool:
        return self.step.outcome is Outcome.SUCCEEDED

    @property
    def has_failed(self) -> bool:
        return self.step.outcome in UNFINISHED

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(filter(None, (*self.meaning.names, self.meaning.sense.implied)))


class Work:
    def __init__(self, timeline: Timeline, span: Span, senses: Senses) -> None:
        steps = list(timeline.steps(StepFilter(span=span, top_level=True), newest_first=True, limit=MOST_STEPS + 1))
        episodes = {name: timeline.episode(name) for name in {step.episode for step in steps} if name}
        self.has_children = timeline.has_steps(StepFilter(span=span, top_level=False))
        self.entries: list[Entry] = []
        rooms: dict[int, str] = {}
        for step in reversed(steps):
            meaning, episode = meaning_of(senses[step.action], step.args), episodes.get(step.episode)
            if meaning.effect is Effect.GO:
                rooms[step.run] = meaning.destination if step.outcome is Outcome.SUCCEEDED else ""
            self.entries.append(Entry(step, meaning, episode.task if episode else "", rooms.get(step.run, "")))

    @property
    def is_too_much(self) -> bool:
        return len(self.entries) > MOST_STEPS or len(self.nouns) > MOST_NAMES

    @cached_property
    def tasks(self) -> dict[str, list[Entry]]:
        """By their episodes."""
        found: dict[str, list[Entry]] = {}
        for entry in (entry for entry in self.entries if entry.task):
            found.setdefault(entry.step.episode, []).append(entry)
        return found

    @cached_property
    def clauses(self) -> dict[str, tuple[Clause, ...]]:
        return {task: clauses(task) for task in {entry.task for entry in self.entries}}

    @cached_property
    def reasons(self) -> dict[str, tuple[str, ...]]:
        """Each one's phrases, and their single words."""
        phrases = {reason: chunks(reason) for reason in {entry.step.reason for entry in self.entries}}
        return {
            reason: tuple(dict.fromkeys((*each, *" ".join(each).split(), *_PHRASAL.findall(reason[:300].lower()))))
            for reason, each in phrases.items()
        }

    @cached_property
    def nouns(self) -> list[str]:
        of_tasks = (noun for each in self.clauses.values() for clause in each for noun in clause.nouns)
        of_steps = (name for entry in self.entries for name in entry.names)
        return sorted({*of_steps, *of_tasks, *(phrase for each in self.reasons.values() for phrase in each)})

    @cached_property
    def verbs(self) -> list[str]:
        of_reasons = (
            word for each in self.reasons.values() for word in each if word.isalpha() or _PHRASAL.fullmatch(word)
        )
        return sorted({*(clause.verb for each in self.clauses.values() for clause in each), *of_reasons})

    @cached_property
    def actions(self) -> list[str]:
        return sorted({entry.step.action for entry in self.entries})

    def setback(self, entry: Entry) -> Entry | None:
        """The failure with the same thing that came just before it, if this is no mere second attempt."""
        before = self.entries[: self.entries.index(entry)][-1:]
        is_its = before and before[0].has_failed and entry.meaning.thing in before[0].names and before[0].step.reason
        return before[0] if is_its and before[0].step.action != entry.step.action else None

    def is_mended(self, entry: Entry) -> bool:
        """Whether a later attempt at the same thing succeeded."""
        own = entry.step.action, entry.meaning.thing or entry.meaning.target
        later = (each for each in self.entries if each.step.start > entry.step.start and each.is_done)
        is_wanted = entry.meaning.effect is Effect.TAKE  # it may have come to hand some other way
        return any(
            (each.step.action, each.meaning.thing or each.meaning.target) == own
            or (is_wanted and each.meaning.thing == own[1] and each.step.episode == entry.step.episode)
            for each in later
        )
