"""From a question's text to its sketch."""

import re
from itertools import groupby

from envqa.english.lexicon.spelling import is_english
from envqa.english.lexicon.words import word_set
from envqa.english.reader.network import network
from envqa.english.reader.shapes import FUNCTION_WORDS, MOST_WORDS, PARTICLES, ROLES, SHAPES, Shape, Sketch, words_in

MOST_PARTS = 3
_FOREIGN = 1.7  # pieces to a word: the model knows English words whole
_ASKS = (
    r"(?:(?:what|which|where|why|how|who)\b(?! to\b)|when\b(?! (?:finish|done|it|the|you|they)\w*\b)"
    r"|(?:did|didn't|do|does|was|were|is|are|have|has|can|could|will|would)\b(?! not\b))"
)
_JOINT = re.compile(
    rf"(?:(?<=[?!])|(?<=\w\w\.))\s+|(?:,?\s+and|,\s+also)(?: also)?,?\s+(?:if (?:so|yes|not|you did),?\s+)?(?={_ASKS})"
    rf"|,?\s+(?:and )?if (?:so|yes|not|you didn't),?\s+(?={_ASKS})"
    r"|,?\s+and (?=(?:for|at|in|on) (?:how|what|which))",
    re.IGNORECASE,
)
_OF_ANY_DEED = re.compile(r"(un)?(finish|complet|perform|manag|accomplish)\w*|(un)?done|do|did|doing")
_EACH = word_set("each every per individual individually separately")
_FILLERS = word_set("yourself well actually really successfully halfway half way yet afterwards also ever")
_ANYTHING = re.compile(r"(other )?(bit|part|one|thing|item|step|job|task|chore)s?")
_ANYWHERE = re.compile(r"((right|proper|correct|usual) )?places?|house|home")
_FRAME = re.compile(
    r"^(?:(?:please|(?:hey|hi|hello|ok)(?: robot)?),? )?"
    r"(?:(?:(?:can|could|would|will) you (?:please )?(?:tell me|let me know|remind me|say)"
    r"|do you (?:know|remember)),? (?=\w+ \w+))?|,? please\W*$",
    re.IGNORECASE,
)
_OPENS = re.compile(
    rf"(?:\W*\b(?:and|also|so|please|if (?:so|yes|not)))*\W*"
    rf"(?:{_ASKS}|any|tell|list|(?:for|at|in|on) (?:how|what|which))",
    re.IGNORECASE,
)


def unframed(text: str) -> str:
    """ "Can you tell me when…" is not about what the robot can do."""
    text = " ".join(text.split())
    asked = _FRAME.sub("", text)
    return asked if text.startswith(asked) else re.sub(r"(?i)^(?:if|whether) ", "did ", asked)


def questions_in(text: str) -> list[str]:
    """Its questions. A sentence that asks nothing stays with its neighbour, which it may explain."""
    parts, is_asked = list[str](), False
    for piece in filter(None, _JOINT.split(" ".join(text.split()))):
        goes_on = is_asked and parts[-1].endswith(".")  # "Did you open it. Take the egg out?"
        asks = (piece.endswith("?") and not goes_on) or bool(_OPENS.match(piece))
        if not parts or (asks and is_asked):
            parts.append(piece)
        else:
            parts[-1] += f" {piece}"
        is_asked |= asks
    return parts


def _is_in_pieces(words: list[str]) -> bool:
    return len(words) > 3 and len(network().pieces.of(words)[0]) - 2 > _FOREIGN * len(words)


def is_foreign(text: str) -> bool:
    words = [word for word in words_in(text)[:MOST_WORDS] if word.isalpha()]
    return len(words) > 2 and sum(map(is_english, words)) <= len(words) / 2 and _is_in_pieces([*words, "?"])


def sketch_of(text: str) -> Sketch | None:
    """None if it has no words or too many, or is not English."""
    words = words_in(unframed(text).rstrip("?.! ") + "?")
    if not any(map(str.isalnum, words)) or len(words) > MOST_WORDS:
        return None
    if _is_in_pieces(words):
        return None
    shapes, roles = network().read(words)
    if len(roles) < len(words):
        return None
    # Which of these two is meant is plain from one word, so the model's doubt between them counts for nothing.
    whole, each = SHAPES.index(Shape.HOW_LONG), SHAPES.index(Shape.HOW_LONG_EACH)
    if shapes[each] < 0.9 and _EACH.isdisjoint(words):
        shapes[whole], shapes[each] = shapes[whole] + shapes[each], 0
    found: dict[str, list[str]] = {role: [] for role in ROLES}
    marked = [
        (word, ROLES[odds.argmax()] if word not in "?,.!" else "") for word, odds in zip(words, roles, strict=True)
    ]
    for role, run in groupby(marked, key=lambda pair: pair[1]):
        found[role].append(" ".join(word for word, _ in run))
    found["place"] = [phrase for phrase in found["place"] if not _ANYWHERE.fullmatch(phrase)]
    things = tuple(thing for thing in _listed(found["thing"]) if not _ANYTHING.fullmatch(thing))
    is_list = bool(re.search(rf"{re.escape(things[0])} (?:,|and|or) ", " ".join(words))) if things else False
    return Sketch(
        words=tuple(words),
        shape=SHAPES[shapes.argmax()],
        odds=dict(zip(SHAPES, shapes.tolist(), strict=True)),
        roles=tuple(role for _, role in marked),
        verbs=_verbs(found["verb"]),
        things=things if is_list else things[:1],
        places=(*_listed(found["place"]), *things[1:] * (not is_list)),
        details=tuple(phrase for phrase in found["detail"] if not set(phrase.split()) <= FUNCTION_WORDS | _FILLERS),
        time=" ".join(found["time"]),
        event=" ".join(found["event"]),
        unmarked=tuple(" ".join(found[""]).split()),
    )


def _listed(phrases: list[str]) -> tuple[str, ...]:
    return tuple(each for phrase in phrases for each in re.split(r"\s*\b(?:and|or)\b\s*", phrase) if each)


def _verbs(phrases: list[str]) -> tuple[str, ...]:
    """A particle belongs to the verb before it, as in "put the dishes away"."""
    verbs: list[str] = []
    for phrase in _listed(phrases):
        if verbs and phrase in PARTICLES:
            verbs[-1] += f" {phrase}"
        else:
            verbs.append(phrase)
    return tuple(verb for verb in dict.fromkeys(verbs) if not _OF_ANY_DEED.fullmatch(verb))
