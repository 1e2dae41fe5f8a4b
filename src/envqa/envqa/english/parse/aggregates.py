"""Questions about many records at once: per day, the most, one period against another, and "A but not B".

Each is reworded as a plainer question, such as "how many deliveries did you make", so that all of the grammar serves.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

from msgspec.structs import replace

from envqa.english.lexicon.terms import Thing
from envqa.english.lexicon.words import AUXILIARIES, QUESTION_WORDS, Words, starts_with, trimmed, word_set
from envqa.english.parse.patterns import Pattern
from envqa.english.parse.phrases import PREPOSITION_WORDS
from envqa.english.parse.slots import Slots
from envqa.english.parse.tree import RECURRING, UNSCOPED, WHAT, WHEN, WHERE_TO, Event, NotUnderstoodError, Request
from envqa.query.base import CALENDAR, Field
from envqa.query.measures import Duration, Exists, Records, Share, Values
from envqa.query.queries import By
from envqa.query.sources import Tasks

Read = Callable[[Words, Request | None], Request | None]  # a plain question, or a follow-up to a request

_EACH = word_set("per each every by")
_BEFORE_EACH = word_set("for on in at to of during broken down grouped split")
_FRONTED = word_set("on in at for per by versus during this last today yesterday")
_MOST = word_set("most highest longest furthest farthest longer more further farther higher")
_LEAST = word_set("least fewest lowest shortest less fewer shorter lower")
_COMPARATIVES = word_set("longer more further farther higher less fewer shorter lower")
_HAS = word_set("had has have see got gets received receives")
_TRAVEL = word_set("drive travel move walk fly")
_STEPS_DONE = ("how", "many", "steps", "did", "you", "do")
_UNITS = {
    **dict.fromkeys(("often", "frequently", "times"), "often"),
    **dict.fromkeys(("time", "longest", "longer", "shortest", "shorter"), "long"),
    **dict.fromkeys(("distance", "ground", "furthest", "further", "farthest", "farther"), "far"),
}
_EARLIER: dict[Words, Words] = {
    ("yesterday", "the", "day", "before"): ("2", "days", "ago"),
    ("today", "the", "day", "before"): ("yesterday",),
}
_JOINTS = {("than",): None, ("versus",): By.BOTH, ("or",): By.GREATER, ("but", "not"): "but_not"}
_TAKES_LONGEST = re.compile(r"\b(takes?|took) .*(longest|shortest)")
_HEAD = Pattern(
    "[on|in|at|during|for] (what|which) [(kind|type) of] <group> <words>|when <words>|where <words>|why <words>"
)
_BUSIEST = Pattern(
    "[(what|which|when) (was|is)] [the|your] (busiest|quietest) <group> [<words>]"
    "|[on] ((what|which) <group>|when) (was|is|were|are) [you] [the] (busiest|quietest) [<words>]"
)
_COMPARE = Pattern(
    "compare <words> (and|with|to|versus) <words:right>|how (does|did) <words> compare (to|with) <words:right>"
)
_OTHER_WORDS = word_set("busiest quietest best worst compare versus individual reliable reliably")
WORDS = _EACH | _BEFORE_EACH | _MOST | _LEAST | _OTHER_WORDS


def readings(words: Words, slots: Slots, read: Read) -> Iterator[Request]:
    """A clause before a comma is tried at the end too: "compared with Monday, did you dock more?"."""
    at = words.index(",") if "," in words and words[0] in _FRONTED else 0
    lead = ("than", *words[1:at]) if words[:1] == ("versus",) else words[:at]
    for order in (words, (*words[at + 1 :], *lead))[: 1 + bool(at)]:
        for reader in (grouped, _each, _ranked, _paired):
            yield from reader(order, slots, read)


def grouped(words: Words, slots: Slots, read: Read, *, marks: frozenset[str] = _EACH) -> Iterator[Request]:
    """ "Per day", "by action", "to each ward". A bare noun is counted: "deliveries per day"."""
    for at, word in enumerate(words[:-1]):
        is_a_day = word == "a" and "average" in words and words[at + 1] in CALENDAR
        if not (group := slots("group", words[at + 1 : at + 2]) if word in marks or is_a_day else None):
            continue
        start = at
        while start and words[start - 1] in _BEFORE_EACH:
            start -= 1
        head = (*words[: start - 1], "gone") if words[start - 1 : start + 1] == ("been", "to") else words[:start]
        tail = tuple(word for word in words[at + 2 :] if word != "there")
        rest = trimmed((*head, *tail[tail[:1] == ("of",) :]))
        is_bare = rest and rest[0] not in QUESTION_WORDS | AUXILIARIES | {"whether", "you"}
        requests = (read(question, None) for question in (("how", "many", *rest), rest)[not is_bare :])
        yield from filter(None, (request and _by_group(request, group) for request in requests))


def _each(words: Words, slots: Slots, read: Read) -> Iterator[Request]:
    """ "How long did you need for each delivery?"."""
    rest = tuple(word for word in words if word not in ("each", "every", "individual"))
    request = read(rest, None) if rest != words else None
    if request and request.wanted == Duration() and request.events and not request.states:
        yield replace(request, wanted=Duration("each"), every=True)


def _by_group(request: Request, group: Field | Thing, across: Any = None) -> Request | None:
    wanted = request.wanted
    is_measured = request.is_aggregate or (not across and wanted in (Records(), WHAT, WHERE_TO))
    is_picked = request.pick or request.event.position or request.event.is_goal  # the first of all, not of each
    if request.group or is_picked or request.joint or not is_measured:
        return None
    if group in CALENDAR and request.scope.period and request.scope.period.assumes_day:
        raise NotUnderstoodError(RECURRING)
    if group is Field.TASK and request.across == "mean" and not isinstance(wanted, Duration):
        group = Field.EPISODE  # each run counts
    if request.across and isinstance(wanted, Duration) and group in CALENDAR:  # "on average", of the days' totals
        return replace(request, group=group, wanted=Duration())
    return replace(request, group=group, across=across or (None if isinstance(wanted, Duration) else request.across))


def _ranked(words: Words, slots: Slots, read: Read) -> Iterator[Request]:
    """ "On which day did you make the most deliveries?"."""
    busiest = _BUSIEST.match(words, slots)
    if busiest is not None and (steps := read((*_STEPS_DONE, *busiest.get("words", ())), None)):
        across = "most" if "busiest" in words else "least"
        yield from filter(None, [_by_group(steps, busiest.get("group", Field.DAY), across)])
    if "success" in words:
        words = tuple({"best": "highest", "worst": "lowest"}.get(word, word) for word in words)
    if (head := _HEAD.match(words, slots)) is None:
        return
    group = head.get("group") or slots("group", words[:1])
    for request, is_most, counts_nouns in _measures(head["words"], (_MOST | _LEAST) - _COMPARATIVES, read):
        if request.wanted == Duration() and group not in CALENDAR and _TAKES_LONGEST.search(" ".join(words)):
            stat: Any = "mean" if {"takes", "does", "do"} & set(words) else "max" if is_most else "min"
            request = replace(request, wanted=Duration(stat))  # of one go, where "the most time" is of them all
        # "Which task failed most often" counts runs, and "which had the most failures" counts steps.
        if group is Field.TASK and not counts_nouns and request.event == Event(outcomes=request.event.outcomes):
            request = replace(request, events=(replace(request.event, records=Tasks), *request.events[1:]))
        yield from filter(None, [_by_group(request, group, "most" if is_most else "least")])


def _measures(words: Words, degrees: frozenset[str], read: Read) -> Iterator[tuple[Request, bool, bool]]:
    """What "more" or "the most" is a degree of; whether it is the greater; and whether a noun follows it."""
    if (at := next((at for at, word in enumerate(words) if word in degrees), None)) is None:
        return
    degree, left, right = words[at], words[: at - (words[at - 1 : at] == ("the",))], words[at + 1 :]
    left = left[:-1] if left[-2:] in (("stuck", "at"), ("stuck", "in")) else left
    left, unit = (
        () if "".join(left) in _HAS else left,
        _UNITS.get("".join(right[:1])),
    )
    rest = (*left, *right[bool(unit) :])
    if unit := unit or _UNITS.get(degree):
        is_of_steps = unit == "long" and rest[:1] in (("took",), ("takes",))  # "which action took the most time"
        questions = [("how", "long", "did", "you", "work", *rest[1:]) if is_of_steps else ("how", unit, *rest)]
    else:
        nouns = [("how", "many", *right[:end], *left, *right[end:]) for end in range(1, min(len(right), 3) + 1)]
        nouns *= not (right and right[0] in PREPOSITION_WORDS)
        questions = [right] if "rate" in right else [*nouns, ("how", "often", *rest)]
    for question in questions:
        if (request := read(question, None)) and request.is_aggregate:
            yield request, degree in _MOST, question[1:2] == ("many",)


def _paired(words: Words, slots: Slots, read: Read) -> Iterator[Request]:
    """The second half says only what differs, as a follow-up does."""
    if halves := _COMPARE.match(words, slots):
        for lead in (_STEPS_DONE, (), ("how", "many"), ("how", "often")):
            yield from _joined(read((*lead, *halves["words"]), None), halves["right"], By.BOTH, read)
    for at, (joint, by) in product(range(2, len(words) - 1), _JOINTS.items()):
        if not starts_with(words, joint, at):
            continue
        left, right = trimmed(words[:at]), words[at + len(joint) :]
        if by in (By.BOTH, "but_not"):
            first = read(left, None)
            if first and first.wanted == Records() and slots.original("steps") == "actions":
                first = replace(first, wanted=Values(Field.ACTION))
            yield from _joined(first, right, by, read)
            continue
        is_difference = left[:2] in (("how", "many"), ("how", "much")) and not _COMPARATIVES.isdisjoint(left[2:3])
        for request, is_more, _ in _measures(left[2 if is_difference else "when" in left[:1] :], _COMPARATIVES, read):
            asked = (By.SMALLER, By.GREATER) if by else (By.IS_SMALLER, By.IS_GREATER)
            for pair in _joined(request, right, By.DIFFERENCE if is_difference else asked[is_more], read):
                yield pair if is_more or not is_difference else _swapped(pair)


def ranks(words: Words, read: Read) -> Iterator[tuple[Request, bool]]:
    """Of "did you drive the furthest": the number by which robots are ranked, and whether the greatest wins."""
    if "success" in words:
        words = tuple({"best": "highest", "worst": "lowest"}.get(word, word) for word in words)
    for request, is_most, _ in _measures(_with_distance(words), _MOST | _LEAST, read):
        if request.wanted == Duration() and not request.every:
            is_usual = not _COMPARATIVES.isdisjoint(words) or "do" in words
            request = replace(request, wanted=Duration("mean" if is_usual else "max" if is_most else "min"), every=True)
        if not (request.group or request.joint):
            yield request, is_most


def contrasts(words: Words, read: Read, sides: Sequence[dict[str, Any]], *, is_choice: bool) -> Iterator[Request]:
    """Of "did you drive further", with what each side sets in the scope."""
    is_difference = words[:2] in (("how", "many"), ("how", "much")) and not _COMPARATIVES.isdisjoint(words[2:3])
    for request, is_more, _ in _measures(_with_distance(words[2 * is_difference :]), _COMPARATIVES, read):
        asked = (By.SMALLER, By.GREATER) if is_choice else (By.IS_SMALLER, By.IS_GREATER)
        if pair := side_by_side(request, sides, By.DIFFERENCE if is_difference else asked[is_more]):
            yield pair if is_more or not is_difference else _swapped(pair)


def _with_distance(words: Words) -> Words:
    """To drive the most is to drive furthest, and not most often."""
    is_of_travel = words[-1:] in (("most",), ("least",), ("more",), ("less",)) and not _TRAVEL.isdisjoint(words[-3:-1])
    return (*words, "distance") if is_of_travel else words


def side_by_side(request: Request, sides: Sequence[dict[str, Any]], by: By) -> Request | None:
    if request.group or request.joint or not request.is_aggregate or sides[0] == sides[1]:
        return None
    if request.wanted == Duration() and not request.every:
        request = replace(request, wanted=Duration("mean"), every=True)
    first, second = (replace(request, scope=replace(request.scope, **side)) for side in sides)
    return replace(first, second=second, joint=by)


def _joined(first: Request | None, right: Words, joint: Any, read: Read) -> Iterator[Request]:
    if first is None or first.group or first.joint or first.event.negated:
        return
    if not (isinstance(first.wanted, Exists | Values | Records) if joint == "but_not" else first.is_aggregate):
        return
    while right[:1] in (("you",), ("did",), ("do",), ("there",), ("were",), ("it",)):
        right = right[1:]
    said = first.scope.period.words.split() if first.scope.period else []
    right = _EARLIER.get((*said, *right), ("last", *said[1:]) if right == ("last",) and "this" in said else right)
    second = read(right, first) if right else None
    if second is None or second.wanted != first.wanted or (second.events, second.scope) == (first.events, first.scope):
        return
    if second.event.position != first.event.position:
        return
    if first.wanted in (Records(), WHEN):  # no two records are the same, but their names and their days may be
        first = replace(first, wanted=Values(Field.NAME if first.wanted == Records() else Field.DAY), every=True)
    is_share = isinstance(first.wanted, Share)
    if isinstance(first.wanted, Duration) and not first.every:  # how long one takes, on either side
        first = replace(first, wanted=Duration("mean"), every=True)
    is_shared = second.events != first.events and first.scope == UNSCOPED  # "did you dock but not charge yesterday"
    if len(first.events) < 2 or is_share:
        yield replace(first, scope=second.scope if is_shared else first.scope, second=second, joint=joint)


def _swapped(pair: Request) -> Request:
    assert pair.second
    return replace(pair, events=pair.second.events, scope=pair.second.scope, second=pair)
