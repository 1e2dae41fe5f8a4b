"""What a question wants of the camera, once its time and its step have been taken out.

The log's grammar knows the log's things. The camera can be asked about anything, so things stay as they were typed.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from enum import Enum

from envqa.english.lexicon.words import singular
from envqa.english.parse.query import NotUnderstoodError
from envqa.ithor import names
from envqa.ithor.room_state import COLOURS

MAX_WORDS = 40
FIRST, LAST = 1, -1


class Wanted(Enum):
    """The value is how a reading names it."""

    WHETHER = "whether it was in view"
    WHEN = "when it was in view"
    WHERE = "where I was when it was in view"
    DETAIL = "a look at"
    SCENE = "a look around"


@dataclass(frozen=True, slots=True)
class Sight:
    wanted: Wanted
    things: tuple[str, ...] = ()  # to search for, without articles; several are alternatives
    prompt: str = ""  # what a picture is then asked
    position: int | None = None  # the FIRST or LAST view; None: the clearest
    is_visual: bool = True  # False where only naming the `vlm` answerer shows that a picture is meant


_PARTS = {
    "BE": "(?:is|are|was|were)",
    "SEE": "(?:see|seen|saw|spot|spotted|notice|noticed|observe|observed|find|found|come across|came across)",
    "NTH": r"(?:(?:for )?the )?(?:first|last|most recently)(?: time)?",
    "IN": "(?:on top of|next to|in front of|inside|on|in|near|beside|under|behind|above)",
    "THING": "(?P<thing>.+?)",
    "THE": "(?P<thing>(?:the|my|your|our|that|this|those|these) .+?|it|they)",
    "STATE": f"(?:open|closed|shut|on|off|lit|empty|full|clean|dirty|broken|wet|blocked|{'|'.join(COLOURS)})",
}


def _shape(text: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\b[A-Z]+\b(?!<)", lambda part: _PARTS[part[0]], text))


# The first that fits is taken. A prompt is in the present tense, as one asks of a picture.
_SHAPES = tuple(
    (wanted, _shape(shape), prompt)
    for wanted, shape, prompt in (
        (Wanted.WHEN, "when(?: and where)? (?:did |have )?you (?:NTH )?SEE THING(?: NTH)?", ""),
        (Wanted.WHEN, "when BE NTH (?:that )?you SEE THING", ""),
        (Wanted.WHEN, "when BE THING (?:NTH )?(?:seen|visible|in view)(?: NTH)?", ""),
        (Wanted.WHERE, "where(?: and when| were you when)? (?:did |have )?you (?:NTH )?SEE THING(?: NTH)?", ""),
        (Wanted.WHERE, "where BE THE(?: (?:NTH )?seen)?", ""),
        (Wanted.SCENE, "what (?:things |objects )?(?:did|do|can|could|have) you SEE", "What is in the image?"),
        (Wanted.SCENE, "describe (?:what you SEE|(?:the|your) (?:scene|view|room|surroundings))",
         "What is in the image?"),
        (Wanted.SCENE, "(?:what|which) (?:(?:kind|sort|type) of )?(?P<ask>room|place) BE (?:this|that|it|you in)",
         "What kind of {ask} is this?"),
        (Wanted.DETAIL, "what colou?rs? BE THING", "What color {be} the {thing}?"),
        (Wanted.DETAIL, "what BE the colou?rs? of THING", "What color {be} the {thing}?"),
        (Wanted.DETAIL, "what (?:material )?BE THING made (?:of|from|out of)", "What {be} the {thing} made of?"),
        (Wanted.DETAIL, "what (?P<ask>material|shape) BE THING", "What {ask} {be} the {thing}?"),
        (Wanted.DETAIL, "what (?:kind|sort|type) of THING (?:BE (?:it|that|this|there)|did you SEE)",
         "What kind of {thing} is this?"),
        (Wanted.DETAIL, "(?:what (?:did|does|do) (?=.+ look like$)|describe )THE(?: look like)?",
         "What does the {thing} look like?"),
        (Wanted.DETAIL, "what (?:BE(?: there)?|did you SEE) (?P<ask>(?:written )?IN) THING",
         "What is {ask} the {thing}?"),
        (Wanted.DETAIL, "BE there (?:anything|something) (?P<ask>IN) THING", "Is there anything {ask} the {thing}?"),
        (Wanted.DETAIL, "how many THING (?:BE there|(?:did|do|can|could|have) you SEE)(?P<ask> IN .+|)",
         "How many {thing} are there{ask}?"),
        (Wanted.DETAIL, "how many THING BE (?P<ask>IN .+)", "How many {thing} are {ask}?"),
        (Wanted.WHETHER, "(?:(?:did|do|have|can|could|whether|if) you (?:have )?(?:ever )?SEE|BE there) THING", ""),
        (Wanted.WHETHER, "(?:(?:has|have) there been|(?:whether|if) there BE) THING", ""),
        (Wanted.WHETHER, "BE THING (?:visible|in view|in sight)", ""),
        (Wanted.DETAIL, "BE THE (?:still )?(?P<ask>STATE(?: or STATE)?)", "{be} the {thing} {ask}?"),
    )
)  # fmt: skip
_LASTING = re.compile(r"color|made of|material|shape|kind of|look like|how many", re.IGNORECASE)
_POLITE = re.compile(
    r"^(?:(?:hey|hi|hello|ok|okay|so|and|robot|(?:can|could|would) you(?! see| spot)|tell me|do you (?:know|remember"
    r"|recall))\b[ ,]*)+|,? ?\b(?:please|thanks|thank you|by any chance|at all|anywhere)\b"
    r"|,? and (?:where (?:were you|was (?:it|that))(?: then)?|where|when(?: was (?:it|that))?)$| around$"
)
_ARTICLE = re.compile(r"^(?:the|an?|any|some|my|your|our|that|this|those|these) ")
_SUBJECT = re.compile(
    r"\bthe ((?:[a-z]+ )?[a-z]+?)(?= (?:that|which|you|in|on|near|made|look|is|was|\w+ing|say|have)\b|$)"
)
# A model replies to anything, and would pass over these without a word.
_BEYOND_A_PICTURE = re.compile(
    r"\b(when|before|after|between|first(?! aid)|last|second|ago|until|since|while|during|yesterday|today"
    r"|tonight|morning|afternoon|evening|night(?! ?stand)|noon|week|month|year|earlier|again|twice|o'clock"
    r"|tomorrow|episode|(mon|tues|wednes|thurs|fri|satur|sun)day|how (often|long|many times)|why"
    r"|not|never|no|without|except|other than)\b|n't\b|\bat \d[\d:]*|\b\d[\d:]* ?[ap]m\b"
)
_ABOUT_THE_ROBOT = re.compile(r"\byou\b")
_MAY_BE_ABOUT_SIGHT = _shape(
    r"\b(SEE|visible|in (view|sight)|look like|colou?rs?|made|material|shape|describe|there|where BE|how many"
    r"|(kind|sort|type) of|room|place|what BE (written )?IN|BE THE STATE)\b"
)


def plain(text: str) -> str:
    """In lower case, without politeness or a closing stop."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'").split())
    text = re.sub(r"\b(what|where)'s\b", r"\1 is", text).replace("what time ", "when ").strip(" ?.!")
    return _POLITE.sub("", text).strip(" ,")


def may_be_about_sight(text: str) -> bool:
    return bool(_MAY_BE_ABOUT_SIGHT.search(plain(text)))


def read_sight(text: str, it: str = "") -> Sight:
    """`text` is `plain`, and `it` is what that word stands for. Raises NotUnderstoodError."""
    for wanted, shape, prompt in _SHAPES:
        if match := shape.fullmatch(text):
            return _filled(wanted, match, prompt, it)
    if not text:
        raise NotUnderstoodError("it asks nothing")
    _check(text)
    subject = _SUBJECT.search(text)
    prompt = re.sub(r"^did\b", "does", re.sub(r"\bwere\b", "are", re.sub(r"\bwas\b", "is", text))).capitalize() + "?"
    if subject and subject[1] not in ("image", "picture", "frame", "scene", "room"):
        return Sight(Wanted.DETAIL, (subject[1],), prompt, is_visual=False)
    return Sight(Wanted.SCENE, (), prompt, is_visual=False)


def with_article(thing: str) -> str:
    return thing if is_plural(thing) or thing[0].isdecimal() else names.with_article(thing)


def is_plural(thing: str) -> bool:
    noun = re.split(r" (?:of|on|in|with|near|under|next|\w+ing) ", thing)[0].split()[-1]
    return singular(noun) != noun


def _filled(wanted: Wanted, match: re.Match[str], prompt: str, it: str) -> Sight:
    named, asked = (match.groupdict().get(name) or "" for name in ("thing", "ask"))
    _check(f"{named} {asked}")
    options = re.split(r",? or (?:was there )?", named) if wanted is Wanted.WHETHER else [named] if named else []
    if len(options) > 2:
        raise NotUnderstoodError("I can look for two things at a time")
    things = tuple(_thing(option, it) for option in options)
    if things:
        prompt = prompt.format(thing=things[0], ask=asked, be="are" if is_plural(things[0]) else "is")
    sight = Sight(wanted, things, prompt.format(ask=asked) if not things else prompt.capitalize())
    if wanted in (Wanted.WHEN, Wanted.WHERE):
        return replace(sight, position=FIRST if re.search(r"\bfirst\b(?! aid)", match[0]) else LAST)
    is_about_now = re.search(r"\b(do|can) you\b", match[0]) and wanted is Wanted.SCENE
    can_change = wanted is Wanted.DETAIL and not _LASTING.search(prompt)
    return replace(sight, position=LAST) if is_about_now or can_change else sight


def _thing(words: str, it: str) -> str:
    words = _ARTICLE.sub("", words.strip(" ,"))
    if words in ("it", "they", "them", "that", "this", "one"):
        if not it:
            raise NotUnderstoodError(f'I do not know what "{words}" refers to')
        return it
    if not re.search(r"\w", words) or re.match(r"(any|some|every)thing\b", words):
        raise NotUnderstoodError("I need to be told what to look for")
    return re.sub(r"^(any|some)(one|body)\b", "person", words)


def _check(words: str) -> None:
    if beyond := _BEYOND_A_PICTURE.search(words):
        raise NotUnderstoodError(f'I cannot place "{beyond[0]}" in the log, and a picture does not show it')
    if _ABOUT_THE_ROBOT.search(words):
        raise NotUnderstoodError("a picture does not show what I did")
