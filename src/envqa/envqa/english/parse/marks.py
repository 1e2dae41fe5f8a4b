"""The small words around a verb, which say whether it worked, which time is meant, or how often."""

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon.words import AUXILIARIES, Words, ordinal, word_set
from envqa.english.parse.tree import Event
from envqa.query.sources import ATTEMPTED, CANCELLED, DONE, FAILED
from envqa.records import Outcome

_SILENT = AUXILIARIES | word_set("""
    you i ever already yet just also directly gently carefully finally eventually even still now , to that doing done
    happen happening perform
    performed execute executed complete completed finish finished accomplish accomplished step steps recently earlier
    previously anything something everything any a an the your of for by
""")
_OUTCOME_WORDS = {
    FAILED: word_set(
        "fail fails failed failing failure failures unsuccessful unsuccessfully error errors problem problems trouble"
    ),
    CANCELLED: word_set(
        "cancel cancels cancelled canceled cancelling cancellation cancellations abort aborted abandoned interrupted"
    ),
    ATTEMPTED: word_set("try tried trying attempt attempts attempted attempting"),
    DONE: word_set("succeed succeeded succeeds successful successfully success manage managed able work worked"),
}
_OUTCOME_OF = {word: outcomes for outcomes, words in _OUTCOME_WORDS.items() for word in words}
_TIMES = {"once": 1, "twice": 2, "thrice": 3}
_BOUNDS = ("more than", "at least", "less than", "fewer than", "at most", "only")
_VAGUE_TIMES = word_set("several multiple many")
MARK_WORDS = _SILENT | frozenset(_OUTCOME_OF) | frozenset(_TIMES) | _VAGUE_TIMES


class Marks(Struct, frozen=True):
    outcomes: frozenset[Outcome] | None = None
    position: int | None = None
    times: tuple[int, int | None] | None = None
    negated: bool = False
    could: bool = False

    def on(self, event: Event) -> Event:
        if self.negated and self.could:  # "could not open" is a failure, not an absence
            return replace(self, negated=False, outcomes=FAILED).on(event)
        return replace(
            event,
            outcomes=self.outcomes or DONE,
            ended_well=self.outcomes == DONE and bool(event.is_task or event.tasks or event.verb),
            position=self.position,
            times=self.times or event.times,
            negated=self.negated,
        )


NO_MARKS = Marks()


def read_marks(words: Words, marks: Marks) -> Marks | None:
    """None unless every word is a mark."""
    at = 0
    while at < len(words):
        if (found := _mark(words[at : at + 4], marks)) is None:
            return None
        marks, at = found[0], at + found[1]
    return marks


def leading_marks(words: Words) -> list[tuple[Marks, int]]:
    """After each of the marks that the words begin with, all those read so far, and how many words they took."""
    states = [(NO_MARKS, 0)]
    while (at := states[-1][1]) < len(words) and (found := _mark(words[at : at + 4], states[-1][0])):
        states.append((found[0], at + found[1]))
    return states


@lru_cache(maxsize=4096)
def _mark(words: Words, marks: Marks) -> tuple[Marks, int] | None:
    word = words[0]
    if times := _times(words):
        return (replace(marks, times=times[0]), times[1]) if marks.times is None else None
    if position := ordinal(word):
        length = 2 if words[1:2] == ("time",) else 1
        return (replace(marks, position=position), length) if marks.position in (None, position) else None
    if word in ("not", "never"):
        return None if marks.negated else (replace(marks, negated=True), 1)
    if word in _OUTCOME_OF:
        outcomes = _OUTCOME_OF[word]
        if marks.outcomes in (None, ATTEMPTED, outcomes):
            takes_a_preposition = words[1:2] in (("in",), ("at",)) and len(words) > 2 and words[2].endswith("ing")
            return replace(marks, outcomes=outcomes), 1 + takes_a_preposition
        return (marks, 1) if outcomes == ATTEMPTED else None
    if word == "could":
        return replace(marks, could=True), 1
    if words[:2] == ("and", "fail"):
        return replace(marks, outcomes=FAILED), 2
    return (marks, 1) if word in _SILENT else None


def _times(words: Words) -> tuple[tuple[int, int | None], int] | None:
    if words[0] == "again":
        return (2, None), 1
    if words[0] in _VAGUE_TIMES and words[1:2] == ("times",):
        return (2, None), 2
    bound = next((bound for bound in (" ".join(words[:2]), words[0]) if bound in _BOUNDS), "")
    rest = words[len(bound.split()) :]
    if rest and rest[0] in _TIMES:
        number, length = _TIMES[rest[0]], 1
    elif rest[1:2] in (("times",), ("time",)) and rest[0].isdecimal():
        number, length = int(rest[0]), 2
    else:
        return None
    limits = {"more than": (number + 1, None), "at least": (number, None), "at most": (0, number)}
    limits |= dict.fromkeys(("less than", "fewer than"), (0, number - 1))
    return limits.get(bound, (number, number)), len(bound.split()) + length
