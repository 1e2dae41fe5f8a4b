"""Questions that ask which robot. Each is put to all as "did you…?", "how far did you…?" or "when did you…?"."""

import re

from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.parse.mentions import ROBOT, is_passive
from envqa.english.parse.parser import Reader
from envqa.english.parse.references import Context
from envqa.english.parse.tree import WHEN, NotUnderstoodError, Request
from envqa.query.base import Field
from envqa.query.measures import Count, Exists, Values

ASKS_WHICH = re.compile(
    r"(?:(?:and|so|please|tell me|(?:can|could) you tell me|do you know),? )*(?P<by>by )?"
    rf"(?:(?P<count>how many)(?: of (?:the|your|our))? {ROBOT}s|how many of (?P<you>you|them)"
    rf"|(?:which|what|list|name)(?: (?:one )?of| all)?(?: (?:the|your|our))? {ROBOT}s?(?: that| which)?"
    r"|which (?:one )?of you|(?P<who>who)|(?P<bare>which(?: one)?))\b(?P<rest>.*)"
)
_ARE_THERE = re.compile(
    r"|(?:are|were) there|do (?:you|we|i) (?:have|know(?: of| about)?)|exist|are (?:in (?:the|your) \w+|recorded)"
)
_AUXILIARIES = {"is": "are", "are": "are", "was": "were", "were": "were", "has": "have", "have": "have"}
_AUXILIARIES |= {"did": "did", "does": "do", "do": "do"}
_BASES = {"failed": "fail", "fails": "fail", "had": "have", "got": "get", "saw": "see", "spent": "spend"}
_BASES |= {"worked": "work", "took": "take", "made": "make", "covered": "cover", "logged": "log", "needed": "need"}
_BASES |= {"reached": "reach", "tried": "try", "finished": "finish", "completed": "complete", "started": "start"}
_ORDER = r"(first|earliest|earlier|sooner|last|latest|later|most recently|more recently)"
_IN_ORDER = (
    re.compile(rf"(?:was|is) (?:the )?{_ORDER}(?: one| {ROBOT})? to (.+)"),
    re.compile(rf"{_ORDER} (.+)"),
)
_WHILE = r"today|yesterday|this \w+|on \w+day"


def chosen(asked: re.Match[str], robots: tuple[str, ...], reader: Reader, context: Context) -> Request:
    """Raises NotUnderstoodError."""
    rest, is_count = re.sub("^'s ", "is ", asked["rest"]).strip(" ,?.!"), bool(asked["count"] or asked["you"])
    if not rest and (last := context.request) and not asked[0].startswith(("list", "name")):  # "which robot?"
        return replace(last, robots=robots, among="count" if is_count else "which", own=())
    if rest == "are you" or (_ARE_THERE.fullmatch(rest) and not (asked["who"] or asked["bare"])):
        runs, listed = reader.request("which recordings are there", context), Values(Field.ROBOT)
        scope = replace(runs.scope, robots=frozenset(robots))
        return replace(runs, wanted=Count(listed) if is_count else listed, scope=scope)
    if asked["by"] or rest.endswith(" by"):
        request = reader.request(rest.removesuffix(" by"), context)
        return replace(request, robots=robots, among="which")
    rest = re.sub(r"^(?:is|was) (?:the )?busiest\b", "did the most steps", rest)
    rest = re.sub(r"^made (?=the (?:first|last|latest) )", "did ", rest)
    if not is_count and (ordered := _in_order(rest, reader, context)):
        return replace(ordered, robots=robots)
    question, is_denied = _to_each(rest, reader.lexicon)
    if not (is_count or is_denied) and (rank := _ranked(question, reader, context)):
        return replace(rank[0], robots=robots, among="most" if rank[1] else "least")
    request = reader.request(question, context)
    event, second = request.event, request.second
    if event.position and event.verb and not event.is_goal:  # "made the last delivery": of all, and not of its own
        if is_count or is_denied or abs(event.position) > 1 or request.wanted != Exists() or request.events[1:]:
            raise NotUnderstoodError("I can tell which robot did a thing first or last, and no other order")
        return replace(request, wanted=WHEN, robots=robots, among="earliest" if event.position > 0 else "latest")
    if second and request.joint == "but_not" and second.event.outcomes != event.outcomes:
        raise NotUnderstoodError("I cannot tell what the negation covers")
    return replace(request, robots=robots, among="count" if is_count else "which", denied=is_denied)


def _ranked(question: str, reader: Reader, context: Context) -> tuple[Request, bool] | None:
    if re.search(r"\b(than|at least|at most)\b", question):
        return None
    return reader.ranked(re.sub(r"^d(?:o|id) you have (?=.* rate\b)", "", question), context)


def _in_order(rest: str, reader: Reader, context: Context) -> Request | None:
    """ "Docked last", "was the first to dock"."""
    if match := re.fullmatch(rf"(.+?)(?<! the) {_ORDER}( (?:{_WHILE}))?", rest):
        order, deed = match[2], match[1] + (match[3] or "")
    elif match := next(filter(None, (pattern.fullmatch(rest) for pattern in _IN_ORDER)), None):
        order, deed = match[1], match[2]
    else:
        return None
    is_first, (question, is_denied) = (
        order in ("first", "earliest", "earlier", "sooner"),
        _to_each(deed, reader.lexicon),
    )
    request = reader.request(f"when {question}", context)
    if is_denied or len(request.events) != 1 or not isinstance(request.wanted, Values):
        raise NotUnderstoodError("I cannot tell what they are to be ordered by")
    is_fixed = (
        request.event.position and request.wanted == WHEN
    )  # "started": its first step, whichever robot is asked for
    event = request.event if is_fixed else replace(request.event, position=1 if is_first else -1)
    return replace(request, events=(event,), among="earliest" if is_first else "latest")


def _to_each(rest: str, lexicon: Lexicon) -> tuple[str, bool]:
    """ "Has not docked" as "have you docked", and that it is denied."""
    rest = re.sub(r"^(could|can)(?:n'?t| ?not)\b", "failed to", rest)
    plain = re.sub(r"^(?:(did|do|does|has|have|is|are|was|were)(?:n'?t| not| never)|never)\b", r"\1", rest).strip()
    plain = re.sub(r"^(had|has|have|made|did) no\b", r"\1 any", plain)
    verb, _, tail = plain.partition(" ")
    following = re.sub(r"^(?:ever|already|just) ", "", tail).partition(" ")[0]
    is_verb = following in lexicon.verbs.forms or following in (*_BASES, *_BASES.values(), "been", "done", "do")
    if verb in ("is", "are", "was", "were", "got") and is_passive(tail, lexicon):
        raise NotUnderstoodError("I can tell which robot did a thing, but not to which it was done")
    if verb in ("has", "have", "did") and not is_verb:
        question = f"did you do {tail}" if verb == "did" else f"do you have {tail}"
    elif verb in _AUXILIARIES:
        question = f"{_AUXILIARIES[verb]} you {tail}"
    else:
        question = f"did you {_BASES.get(verb) or lexicon.verbs.forms.get(verb, verb)} {tail}"
    return question, plain != rest
