"""What the model tells of a question. `corpus/README.md` defines each shape and role."""

import re
from enum import auto

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon.terms import Thing
from envqa.english.lexicon.words import AUXILIARIES, DETERMINERS, word_set
from envqa.records.enums import StrEnum


class Shape(StrEnum):
    DID = auto()
    STATE = auto()
    WHICH = auto()
    WHICH_NOT = auto()
    WHERE = auto()
    WHEN = auto()
    HOW_LONG = auto()
    HOW_LONG_EACH = auto()
    LONGEST = auto()
    SHORTEST = auto()
    HOW_MANY = auto()
    STORY = auto()
    DOING = auto()
    FIRST = auto()
    LAST = auto()
    HOW = auto()
    WHY = auto()
    WHY_NOT = auto()
    TROUBLE = auto()
    SUCCESS = auto()
    DISTANCE = auto()
    VALUE = auto()
    HIGHEST = auto()
    LOWEST = auto()
    HELP = auto()
    CAN = auto()
    FUTURE = auto()
    IF = auto()
    MIND = auto()
    FEELING = auto()
    ADVICE = auto()
    DESIGN = auto()
    PARTICULAR = auto()
    OTHER = auto()


SHAPES = tuple(Shape)
UNRECORDED = frozenset(SHAPES[SHAPES.index(Shape.CAN) :])
ROLES = ("", "verb", "thing", "place", "detail", "time", "event")
MOST_WORDS = 60
_SURE = 0.9
PARTICLES = frozenset({"up", "down", "in", "out", "on", "off", "away", "back", "over", "together", "around"})
FUNCTION_WORDS = (
    DETERMINERS
    | AUXILIARIES
    | PARTICLES
    | word_set(""", and or but then so because while when before after to of into onto at for from with without by
    under behind near not no too very it i me them they there would will all than as still already again whether""")
)
_WORD = re.compile(r"\d+(?:[:.-]\d+)+|[^\W_]+(?:['-][^\W_]+)*|[?,.!]")


class Sketch(Struct, frozen=True, kw_only=True):
    """A question's shape and phrases, in its own words."""

    words: tuple[str, ...]
    shape: Shape
    odds: dict[Shape, float]
    roles: tuple[str, ...]  # of each word
    verbs: tuple[str, ...] = ()
    things: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    time: str = ""
    event: str = ""
    unmarked: tuple[str, ...] = ()

    @property
    def names_nothing(self) -> bool:
        return not (self.verbs or self.things or self.places)

    @property
    def is_sure(self) -> bool:
        """Enough to answer. Less sure than this, two answers in five were wrong on new questions."""
        return self.odds[self.shape] >= _SURE or self.shape in UNRECORDED

    @property
    def is_in_progress(self) -> bool:
        return self.says(r"(?:are (?:you|we|u)|you are|you're|is (?:it|the robot)) \w+ing")

    def after(self, earlier: "Sketch", told_of: Thing | None) -> "Sketch":
        """ "…and where did you put them?" is about the things of the question before, or of its answer."""
        things = tuple(sorted(told_of.names))[:10] if told_of and earlier.shape is Shape.WHICH else earlier.things
        own = (earlier.verbs, earlier.places) if self.names_nothing else (self.verbs, self.places)
        is_of_failures = self.shape is Shape.WHY and earlier.shape in (Shape.TROUBLE, Shape.WHICH_NOT)
        return replace(
            self,
            shape=Shape.WHY_NOT if is_of_failures else self.shape,
            things=things or earlier.things,
            verbs=own[0],
            places=own[1],
            time=earlier.time,
        )

    def says(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", " ".join(self.words)) is not None


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
