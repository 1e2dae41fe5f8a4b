"""Whether the record answers a question at all, and which steps do, judged from how its words meet each step's."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from envqa.english.lexicon.words import split_name, stem
from envqa.english.reader import meanings
from envqa.english.reader.matching import Matcher
from envqa.english.reader.network import Array, network
from envqa.english.reader.shapes import FUNCTION_WORDS, ROLES, SHAPES, Sketch
from envqa.english.reader.work import Entry, Work
from envqa.query.senses import Effect

VERDICTS = ("silent", "denied", "told")
MOST_STEPS = 24  # each costs a pass through the model, so only those nearest by their words are judged
_FIELDS = 5  # a step's verb, names, task, reason and room
_LIKENESSES = 4


class Features(NamedTuple):
    entries: list[Entry]
    meanings: Array  # of each word of the question
    words: Array  # for each step and word
    steps: Array


class Relevance(NamedTuple):
    """The odds that no record tells, that the answer is a no, and that some steps tell it; and each step's odds."""

    silent: float = 0.0
    denied: float = 0.0
    told: float = 0.0
    steps: dict[Entry, float] = {}  # noqa: RUF012


def _fields(entry: Entry) -> tuple[tuple[str, ...], ...]:
    texts = (entry.meaning.sense.verb, " ".join(entry.names), entry.task, entry.step.reason, entry.room)
    return tuple(tuple(word for word in split_name(text[:200]) if word not in FUNCTION_WORDS) for text in texts)


@lru_cache(maxsize=1 << 16)
def _taught(asked: str, recorded: str) -> tuple[bool, bool, bool]:
    """The same word, one that covers it, or one that rules it out."""
    things, verbs = meanings.things(), meanings.verbs()
    is_same = stem(asked) == stem(recorded) or verbs.base(asked) == verbs.base(recorded)
    return is_same, things.covers(asked, recorded) or verbs.covers(asked, recorded), things.are_rivals(asked, recorded)


def _meetings(asked: list[str], entries: Sequence[Entry]) -> Array:
    """By step, word, field and likeness. A word also counts with the one before it, as in "living room"."""
    fields = [_fields(entry) for entry in entries]
    names = [[" ".join(split_name(name)) for name in entry.names] for entry in entries]
    recorded = sorted({word for own in fields for field in own for word in field}.union(*names))
    index, pairs = {word: at for at, word in enumerate(recorded)}, ["", *map(" ".join, pairwise(asked))]
    table = np.zeros((len(asked), len(recorded) + 1, _LIKENESSES), np.float32)
    meanings.vectors_of([*asked, *recorded])  # in one pass
    for at, (word, pair) in enumerate(zip(asked, pairs, strict=True)):
        if word.isalnum() and word not in FUNCTION_WORDS and recorded:
            table[at, :-1, :3] = [_taught(word, each) for each in recorded]
            table[at, :-1, 3] = meanings.likeness(word, recorded)
            if meanings.things().has(pair):
                covered = [meanings.things().covers(pair, each) for each in recorded]
                table[at - 1 : at + 1, :-1, 1] = np.maximum(table[at - 1 : at + 1, :-1, 1], covered)
    found = np.zeros((len(entries), len(asked), _FIELDS, _LIKENESSES), np.float32)
    for row, (own, whole) in enumerate(zip(fields, names, strict=True)):
        for column, field in enumerate((own[0], (*own[1], *whole), *own[2:])):
            found[row, :, column] = table[:, [-1, *map(index.__getitem__, field)]].max(1)
    return found


def features(sketch: Sketch, work: Work, matcher: Matcher) -> Features:
    asked = [(matcher.words(word) or (word,))[-1] if word not in FUNCTION_WORDS else word for word in sketch.words]
    entries = list(
        {(each.step.action, each.step.args, each.step.outcome, each.task): each for each in work.entries}.values()
    )
    meetings = _meetings(asked, entries)
    kept = np.sort(np.argsort(-meetings[..., 3].max(2).sum(1), kind="stable")[:MOST_STEPS])
    anywhere, entries, meetings = meetings.max((0, 2)), [entries[at] for at in kept], meetings[kept]
    roles = [
        [*(role == each for each in ROLES), word in FUNCTION_WORDS]
        for word, role in zip(asked, sketch.roles, strict=True)
    ]
    of_words = np.concatenate([np.array(roles, np.float32), anywhere], axis=1)
    words = np.concatenate(
        [
            np.broadcast_to(of_words, (len(entries), *of_words.shape)),
            meetings.reshape(*meetings.shape[:2], -1),
            meetings.max(2) - anywhere,
        ],
        axis=2,
    )
    question = " ".join(sketch.words)
    deeds = [" ".join(split_name(" ".join((e.step.action, *e.step.args, e.step.reason))[:200])) for e in entries]
    cosines = np.array(
        [meanings.likeness(question, texts) for texts in (deeds, [e.task[:200] or "." for e in entries])]
    ).T
    facts = [
        [
            entry.is_done, entry.has_failed, entry.has_failed and work.is_mended(entry), bool(entry.step.reason),
            entry.is_trip, entry.meaning.effect is Effect.TAKE, bool(entry.meaning.target), entry is work.entries[0],
            entry is work.entries[-1], *(sketch.odds[shape] for shape in SHAPES),
        ]
        for entry in entries
    ]  # fmt: skip
    steps = np.concatenate([np.array(facts), cosines, cosines - cosines.max(0)], axis=1).astype(np.float32)
    return Features(entries, meanings.vectors_of(asked), words, steps)


def relevance(sketch: Sketch, work: Work, matcher: Matcher) -> Relevance:
    if not work.entries:
        return Relevance()
    found = features(sketch, work, matcher)
    verdicts, steps = network().judge(found.meanings, found.words, found.steps)
    silent, denied, told = verdicts.tolist()
    return Relevance(silent, denied, told, dict(zip(found.entries, steps.tolist(), strict=True)))
