"""What follows a verb: its object, the places, and descriptions that no record can check."""

import re

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.terms import Thing, Verb
from envqa.english.lexicon.words import DETERMINERS, GUARDED, Words, ordinal, singular, trimmed, word_set
from envqa.english.parse.phrases import is_direction, is_spatial, preposition_at, read_thing
from envqa.english.parse.tree import IT, THERE, Event, Link
from envqa.query.senses import Relation

ASKED = Thing("what")  # stands after a preposition that ends the clause: "what did you put the mug in"

_FILLERS = word_set("""
    , up down back away out that which is are located sitting lying laying resting standing placed slightly directly
    vertically horizontally leaning immediately gently carefully just right together
""")
_PIECES = word_set("slice piece half chunk part wedge 2")
_WITH_A_GOAL = word_set("go put move deliver give throw fill")
_HOLDING = re.compile(r" (?:that|which) (?:has|have|contains|holds) ")
_ASIDES = (
    re.compile(
        r" for (?:a while|a moment|a bit|a short time|(?:(?:a )?few|a couple(?: of)?|several) (?:seconds|moments))(?= )"
    ),
    re.compile(r" (?:where|that) the \w+ (?:is|are)(?: on| in)?(?= )"),
    re.compile(r" (?:all the way|upright|straight up|(?:that is )?(?:closer|closest|nearest) to (?:you|the \w+))(?= )"),
)
COMPLEMENT_WORDS = _FILLERS | _PIECES


class _Segment(Struct, frozen=True):
    preposition: Words
    relation: Relation | None  # None for the object
    words: Words

    @property
    def text(self) -> str:
        return " ".join((*self.preposition, *self.words))


def read_complements(verb: Verb, words: Words, lexicon: Lexicon, subject: Thing | None) -> Event | None:
    words, aside = _without_asides(words)
    first, *others = _segments(words, verb)
    if subject and verb.family == "go":  # "was the kitchen visited"
        return None if words else Event(verb=verb, links=(Link(Relation.TO, subject, "to"),), literal=subject.literal)
    event = _with_object(Event(verb=verb, thing=subject, aside=aside), first.words, lexicon)
    for at, segment in enumerate(others):
        if event is None:
            return None
        describes_contents = at > 0 and others[at - 1].relation is Relation.WITH and segment.words in ((), ("it",))
        if not describes_contents:  # "with the knife in it"
            event = _with_link(event, segment, lexicon, is_last=at == len(others) - 1)
    if event is None:
        return None
    plain_links = len(event.links) <= (verb.family in _WITH_A_GOAL)
    plain_links &= all(link.relation is not Relation.OTHER for link in event.links)
    is_of_a_kind = first.words[:1] in (("a",), ("an",))  # a butter knife is "a knife"
    literal = (
        verb.literal
        and not is_of_a_kind
        and plain_links
        and not event.aside
        and all(thing.literal for thing in event.things)
    )
    return replace(event, literal=literal)


def _without_asides(words: Words) -> tuple[Words, tuple[str, ...]]:
    """Takes out relative clauses about where a thing stands or what it holds, and "for a while"."""
    text = f" {' '.join(word.replace(' ', '_') for word in words)} "
    text = _HOLDING.sub(" with ", text)
    aside = [match[0].strip() for pattern in _ASIDES for match in pattern.finditer(text)]
    for pattern in _ASIDES:
        text = pattern.sub(" ", text)
    return tuple(word.replace("_", " ") for word in text.split()), tuple(words.replace("_", " ") for words in aside)


def _segments(words: Words, verb: Verb) -> list[_Segment]:
    starts: list[tuple[int, Words, Relation | None]] = [(0, (), None)]
    at = 0
    while at < len(words):
        found = preposition_at(words, at)
        is_noun = at > 0 and words[at - 1] in DETERMINERS - {"that"}  # "the inside of", "the left of"
        if found and not is_noun:
            relation = found[1]
            if verb.family == "throw" and found[0] == ("at",):
                relation = Relation.HIT
            elif verb.family == "go" and found[0][0] in ("toward", "towards"):
                relation = Relation.TO
            starts.append((at, found[0], relation))
        at += len(found[0]) if found and not is_noun else 1
    ends = [start for start, _, _ in starts[1:]] + [len(words)]
    return [
        _Segment(preposition, relation, _without_fillers(words[start + len(preposition) : end]))
        for (start, preposition, relation), end in zip(starts, ends, strict=True)
    ]


def _without_fillers(words: Words) -> Words:
    if words == ("that",):
        return words
    while words and words[-1] in _FILLERS and not (len(words) > 1 and words[-2] in ("the", "far", "your")):
        words = words[:-1]
    while words and words[0] in ("up", "down", "back", "out", ","):
        words = words[1:]
    return trimmed(words)


def _with_object(event: Event, words: Words, lexicon: Lexicon) -> Event | None:
    family = event.verb.family if event.verb else ""
    if len(words) > 1 and words[-1] == "there":
        event, words = replace(event, links=(Link(Relation.TO, THERE, "at"),)), words[:-1]
    if words[:1] == ("me",):
        return None
    if not words:
        return event
    if (
        words[0] == "the"
        and words[2:]
        and (position := ordinal(words[1]))
        and position > 1
        and not is_spatial(words, 1)
    ):
        event, words = replace(event, times=(position, None)), words[2:]  # a second key was moved if two were
    thing = read_thing(words, lexicon)
    if thing is None and family in ("give", "deliver") and len(words) > 1:  # "hand Alice the cup"
        receiver, thing = read_thing(words[:1], lexicon), read_thing(words[1:], lexicon)
        if receiver is None or not receiver.names or words[0].isdecimal():
            return None
        event = replace(event, links=(Link(Relation.TO, receiver, "to"),))
    if thing is None or event.thing:
        return None
    if family == "go" or thing == THERE:
        return replace(event, links=(Link(Relation.TO, thing, "to"),)) if not thing.is_any else event
    if thing.is_any:
        return replace(event, aside=(*event.aside, *filter(None, [thing.aside])))
    if family in ("turn on", "turn off") and thing.words == "water":  # which stands for the faucet
        thing = replace(thing, literal=False)
    return replace(event, thing=thing)


def _with_link(event: Event, segment: _Segment, lexicon: Lexicon, *, is_last: bool) -> Event | None:
    relation, words = segment.relation or Relation.TO, segment.words
    if not words:
        if is_last and relation is Relation.FROM and event.verb and event.verb.family == "go" and not event.links:
            return None  # "where did you come from" does not ask where it went
        if not is_last or relation not in (Relation.TO, Relation.WITH) or event.links:
            return event
        return replace(event, links=(Link(relation, ASKED, segment.text),))
    if segment.text in ("at the end", "at the start"):  # of the time, for a place would have "of"
        return None
    if words == ("you",) and segment.preposition == ("by",):
        return event
    thing = read_thing(words[:-1] if words[1:] and words[-1] == "there" else words, lexicon)
    if thing and thing.is_any:
        return event
    is_manner = event.verb and event.verb.family == "slice" and singular(words[-1]) in _PIECES
    if is_manner and GUARDED.isdisjoint(words):
        return replace(event, aside=(*event.aside, segment.text))
    if thing is None or is_direction(thing):
        return replace(event, aside=(*event.aside, segment.text)) if _may_set_aside(segment, lexicon) else None
    if not thing.known and words[0] not in DETERMINERS and relation is Relation.TO and segment.preposition[-1] != "to":
        return None  # "at dinner" and "on purpose" are not places
    if thing.words == "sink" and segment.preposition == ("on",):  # its surround, unlike "in the sink"
        thing = replace(thing, names=thing.names | lexicon.nouns.thing(("counter top",)).names)
    if thing == IT and relation is Relation.TO:
        thing = THERE
    return replace(event, links=(*event.links, Link(relation, thing, " ".join(segment.preposition))))


def _may_set_aside(segment: _Segment, lexicon: Lexicon) -> bool:
    """Only a description of where or with what, and never the place that a step is about."""
    words = segment.words
    is_landmark = segment.relation in (Relation.OTHER, Relation.NEAR)  # "behind the first book", "near you"
    for at, word in enumerate(words):
        names_a_landmark = is_landmark and (
            word == "you"
            or (word in ("first", "second") and words[at + 1 :] != ("time",) and at > 0 and words[at - 1] == "the")
        )
        if (word in GUARDED or ordinal(word)) and not (names_a_landmark or is_spatial(words, at)):
            return False
        is_verb = word in lexicon.verbs.forms and not lexicon.nouns.knows((word,))
        if is_verb and (word.endswith("ing") if at == 0 else words[at - 1] in ("and", ",") and word != "left"):
            return False
    if any(lexicon.nouns.knows((word,)) for word in words):
        return segment.relation is not Relation.TO
    return not any(word[:1].isdigit() for word in words)  # a number of no thing is an amount, which decides the answer
