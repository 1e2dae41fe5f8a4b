"""Whether a time, count, distance or change was more than some amount: "did you stand still for over two minutes?".

The amount is taken out, and what is left is asked as "how long", "how many", "how far" or "how much".
"""

import re
from typing import NamedTuple

from msgspec.structs import replace

from envqa.english.lexicon.signal_words import UNITS
from envqa.english.lexicon.words import split_words
from envqa.english.parse.signals.frames import HAIR
from envqa.english.parse.tree import NotUnderstoodError, Request
from envqa.query.measures import Count, Distance, Duration, Stat
from envqa.query.sources import Steps

_SIZES = {"sec": 1, "min": 60, "hou": 3600, "tim": 1, "m": 1, "met": 1, "km": 1000, "kil": 1000}
_SPELLED = {"once": "1 times", "twice": "2 times", "half an hour": "30 minutes", "half a minute": "30 seconds"}
_AMOUNT = re.compile(
    r" (?:for )?(?P<how>(?:more|longer|further|farther) than|over|at least) (?P<number>\d+(?:\.\d+)?|an?) "
    r"(?P<unit>sec(?:ond)?s?|min(?:ute)?s?|hours?|times|k?m|(?:kilo)?met(?:er|re)s?)\b"
    r"(?! (?:ago|per|an?|s|h|of|from|away|before|after|into|late|early|apart|high|up)\b)"
)
_NUMBER_OF = re.compile(
    r"(?P<lead>(?:was|were) there|did you [a-z]+|did) (?P<how>more than|over|at least) (?P<number>\d+) (?P<noun>[a-z]+)"
    r"(?P<rest> .+|)"
)
# Not "drop" or "go down", which a connection does too. With a time, the amount would have a sign.
_CHANGE = re.compile(
    r"(did the [a-z ]+?)(?: ever)? (rise|increase|go up|climb|decrease|drain)(?: at (?:all|any point))?"
)
_IN_ALL = re.compile(r" (?:in total|in all|altogether|overall)\b")
_AT_ONCE = re.compile(r" (?:ever|at a (?:time|stretch)|in a row|in 1 go|continuously|straight|at any (?:point|time))\b")
_UNCLEAR = re.compile(r"\b(?:not|never|no|every|each|all|always|both|average|usually|and|or)\b")


class Amount(NamedTuple):
    question: str
    measure: type[Count | Distance | Duration | Stat]
    above: float
    is_total: bool
    is_of_any: bool  # one go that was so long is enough

    def applied(self, request: Request) -> Request:
        if not isinstance(request.wanted, self.measure) or request.group or request.joint or request.robots:
            raise NotUnderstoodError("I cannot tell what that amount is of")
        request = replace(request, above=self.above)
        if self.measure is not Duration or self.is_total:
            return replace(request, every=request.every or self.is_total)
        if self.is_of_any and not request.event.position:
            return replace(request, pick="longest", every=False)
        return replace(request, is_sum_unsaid=request.event.records is not Steps or request.every)


def read_amount(text: str) -> Amount | None:
    if "/" in text:  # a speed, or the name of a signal
        return None
    text = re.sub(
        rf"(?:(?<=than )|(?<=least )|(?<=over ))(?:{'|'.join(_SPELLED)})",
        lambda found: _SPELLED[found[0]],
        text.lower(),
    )
    text = " ".join(split_words(text.strip(" ?.!")))
    if found := _CHANGE.fullmatch(text):
        return Amount(f"how much {found[1]} {found[2]}", Stat, 0, False, False)
    return _of_a_measure(text) or _of_a_number(text)


def _of_a_number(text: str) -> Amount | None:
    found = _NUMBER_OF.fullmatch(text)
    if not found or _UNCLEAR.search(text) or _AMOUNT.search(text) or (found["noun"],) in UNITS:
        return None
    noun, lead = found["noun"].removesuffix("s") + "s", found["lead"].replace("was", "were")
    above = int(found["number"]) - HAIR * (found["how"] == "at least")
    return Amount(f"how many {noun} {lead * (lead != 'did')}{found['rest']}", Count, above, True, False)


def _of_a_measure(text: str) -> Amount | None:
    found = _AMOUNT.search(text)
    if not (found and re.match("(?:did|was|were|has|have) ", text)):
        return None
    rest, unit = text[: found.start()] + text[found.end() :], found["unit"][:3]
    is_total, is_of_any = bool(_IN_ALL.search(rest)), bool(_AT_ONCE.search(rest) or re.match(r"\w+ any ", rest))
    rest = re.sub(r"^(\w+) any ", r"\1 the ", _AT_ONCE.sub("", _IN_ALL.sub("", rest)))
    is_far = unit not in ("sec", "min", "hou", "tim")
    is_of_travel = re.search(r"you (?:drive|travel|cover|move|go(?! over))\b", text)  # to go over 3 m may be to fly
    if _UNCLEAR.search(rest) or (is_far and (is_of_any or not is_of_travel)):
        return None
    size = (1 if found["number"].isalpha() else float(found["number"])) * _SIZES[unit]
    above = size - HAIR * (found["how"] == "at least")
    if is_far:
        return Amount(f"how far {rest}", Distance, above, is_total, is_of_any)
    if unit == "tim":
        return Amount(f"how many times {rest}", Count, above, is_total, is_of_any)
    return Amount(f"how long {rest}", Duration, above, is_total, is_of_any)
