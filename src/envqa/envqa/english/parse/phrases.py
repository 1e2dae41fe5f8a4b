"""Noun phrases, and the prepositions that tie them to a verb."""

from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.noun_lexicon import name_words
from envqa.english.lexicon.nouns import GENERAL, GENERAL_PLACES, PORTIONS
from envqa.english.lexicon.terms import Thing
from envqa.english.lexicon.words import (
    DETERMINERS,
    GUARDED,
    Words,
    ordinal,
    phrases,
    singular,
    starts_with,
    trimmed,
    word_set,
)
from envqa.english.parse.tree import ANYTHING, IT, THERE
from envqa.query.senses import Relation

_PREPOSITIONS = {
    Relation.TO: "on top of, in to, on to, inside of, in side, into, onto, inside, within, atop, upon, in, on, to, at",
    Relation.FROM: "out of, off of, out from, from inside of, from inside, from within, from on, from in, from, off",
    Relation.NEAR: "next to, close to, closest to, nearest to, near to, adjacent to, near, nearest, beside, by, "
    "alongside",
    Relation.WITH: "with, using, containing, holding, along with",
    Relation.HIT: "to hit",
    Relation.BREAK: "to break",
    Relation.OTHER: "in front of, in back of, in between, left of, right of, to the left of, to the right of, "
    "on the left of, on the right of, across from, away from, behind, under, underneath, beneath, below, above, over, "
    "between, against, opposite, around, across, towards, toward, facing, along, through",
}
_BY_LENGTH = sorted(
    ((phrase, relation) for relation, text in _PREPOSITIONS.items() for phrase in phrases(text)),
    key=lambda entry: -len(entry[0]),
)
_STARTS = frozenset(phrase[0] for phrase, _ in _BY_LENGTH)
PREPOSITION_WORDS = frozenset(word for phrase, _ in _BY_LENGTH for word in phrase)
_PRONOUNS = word_set("it they them that this those these")
_SILENT = DETERMINERS | word_set("object ,")
_NOT_IN_A_NAME = GUARDED | word_set("is are be been there it they them i me for to with from into step steps happen")
_NO_NOUNS = word_set(
    "well wrong right fine ok okay fast slow long longer far alone together else other same too free come for"
)
_IN_ROWS = word_set("shelf level rack tier row drawer cabinet cupboard")
_SAME_AS_A_DESCRIPTION = word_set(
    "1 left right middle center centre front back top bottom side corner edge end rear level"
)


def preposition_at(words: Words, at: int) -> tuple[Words, Relation] | None:
    if words[at] not in _STARTS:
        return None
    return next((entry for entry in _BY_LENGTH if starts_with(words, entry[0], at)), None)


def read_thing(words: Words, lexicon: Lexicon) -> Thing | None:
    """A noun with what goes before it: "the two red apples", "a slice of bread", "valve 3"."""
    words = trimmed(words)
    words = words[1:] if words[:1] == ("1",) and words[1:] else words  # "one slice", "one of the apples"
    words = words[1:] if words[:1] == ("of",) else words
    if words[:2] in (("all", "the"), ("all", "of")):
        return None
    if len(words) == 1 and words[0] in _PRONOUNS:
        return IT
    if words in (("there",), ("here",)):
        return THERE
    if "of" in words[1:-1]:
        return _portion(words, lexicon)
    bare = tuple(word for word in words[:-1] if word not in _SILENT) + words[-1:]
    if not bare or bare[-1] in DETERMINERS or not DETERMINERS.isdisjoint(words[1 + (words[0] in DETERMINERS) : -1]):
        return None
    if len(bare) == 1 and singular(bare[0]) in GENERAL | GENERAL_PLACES and not lexicon.nouns.knows(bare):
        return replace(ANYTHING, plural=singular(bare[0]) != bare[0])
    if singular(bare[-1]) in ("object", "item", "thing") and _may_describe(bare[:-1], lexicon):
        return replace(ANYTHING, literal=False, aside=" ".join(bare[:-1]))
    if not _may_describe(bare, lexicon) or (words[0] == bare[0] and _is_gerund(words, lexicon)):
        return None
    return _named(bare, lexicon)


def _may_describe(words: Words, lexicon: Lexicon) -> bool:
    """Whether the words could be a name and its description, with nothing of time, order or number among them."""
    for at, word in enumerate(words):
        if lexicon.nouns.is_recorded((word,)) or is_spatial(words, at):
            continue
        if word in _NOT_IN_A_NAME or word in ("and", "of") or ordinal(word):
            return False
        if word in _STARTS and word not in ("left", "right", "inside", "closest", "nearest"):
            return False
        if word.isdecimal() and at == 0 and len(words) > 1:
            return False
    return True


def is_spatial(words: Words, at: int) -> bool:
    """ "The second shelf" and "the left most pot" count places, not times."""
    if words[at] == "most":
        return at > 0 and words[at - 1] in _SAME_AS_A_DESCRIPTION
    return bool(ordinal(words[at])) and not _IN_ROWS.isdisjoint(words[at + 1 : at + 3])


def _is_gerund(words: Words, lexicon: Lexicon) -> bool:
    return words[0].endswith("ing") and words[0] in lexicon.verbs.forms and not lexicon.nouns.knows(words[:1])


def _named(words: Words, lexicon: Lexicon) -> Thing | None:
    nouns = lexicon.nouns
    modifiers, head = words[:-1], words[-1]
    is_portion = (
        singular(head) in PORTIONS
        and not head.isdecimal()
        and (head == "cushion" or not nouns.thing((head,), modifiers).names)
    )
    if is_portion and modifiers and nouns.knows(modifiers[-1:]):  # "the potato slice", "the fridge door"
        whole = _named(modifiers, lexicon)
        return whole and _as_described(whole, ())
    is_other_number = head.isdecimal() and bool(modifiers) and not nouns.thing((head,), modifiers).names
    if nouns.knows((head,)) and not is_other_number:  # "tote 4" is not aisle 4
        thing = nouns.thing((head,), modifiers)
        if not (thing.names or thing.similar) and (named := [word for word in modifiers if nouns.is_recorded((word,))]):
            thing = replace(thing, similar=nouns.thing((named[-1],)).names)  # "the lotion container"
        return _as_described(thing, modifiers) if modifiers else thing
    if head in _NO_NOUNS or head.endswith(("ly", "est")) or (head,) in lexicon.verbs.states:
        return None
    is_identifier = head.isdecimal() or len(head) == 1
    if modifiers and not is_identifier and any(nouns.knows((word,)) for word in modifiers):
        # "The mug handle" is about the mug, or not; "the mug quickly" is no name at all.
        return None
    return Thing(
        " ".join(words), known=is_identifier and bool(modifiers) and nouns.knows(modifiers[-1:]), literal=False
    )


def _portion(words: Words, lexicon: Lexicon) -> Thing | None:
    at = words.index("of", 1)
    part, whole = tuple(word for word in words[:at] if word not in _SILENT), read_thing(words[at + 1 :], lexicon)
    if not part or whole is None or not (part == ("1",) or _may_describe(part, lexicon)):
        return None
    compound = (*whole.words.split(), part[-1])  # a bottle of wine is a wine bottle
    if lexicon.nouns.knows(compound):
        return _as_described(lexicon.nouns.thing(compound), part[:-1])
    if whole in (IT, THERE):
        return whole
    if singular(part[-1]) in PORTIONS or not lexicon.nouns.knows(part[-1:]):
        return _as_described(whole, ())
    vessel = lexicon.nouns.thing(part[-1:])  # a cup of coffee
    return _as_described(replace(vessel, similar=vessel.similar | whole.names), (*part[:-1], "of", whole.words))


def _as_described(thing: Thing, description: Words) -> Thing:
    unchecked = (word for word in description if not any(word in name_words(name) for name in thing.names))
    return replace(thing, literal=False, aside=" ".join((*unchecked, *thing.aside.split())))


def is_direction(thing: Thing) -> bool:
    """ "The left" and "the far corner" say where on something, and name nothing."""
    return not thing.known and singular(thing.words.split()[-1]) in _SAME_AS_A_DESCRIPTION | PORTIONS | {"half"}
