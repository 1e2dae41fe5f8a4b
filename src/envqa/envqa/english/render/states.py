"""How the world stood, in English."""

from envqa.english.lexicon.noun_lexicon import is_plural
from envqa.english.render.phrasing import at_place, capital, joined, moment, position, receiver, standing_at, the
from envqa.english.render.wording import Wording, sentences, state_words
from envqa.query.queries import Aspect, State
from envqa.query.results import Result, end_of
from envqa.records import Pose, Sighting, Step
from envqa.records.stamps import SECOND, has_date

_FRESH, _STALE = 60 * SECOND, 3600 * SECOND


def state_sentence(words: Wording, query: State, result: Result) -> str:
    items, then = result.evidence, words.then + (f" at the {query.edge}" if query.edge else "")
    be = "was" if then else "is"

    def subject(name: str) -> str:
        return f"{capital(the(name))} {('were' if then else 'are') if is_plural(name) else be}"

    if result.columns[-1].type == "truth":
        return sentences("Yes." if result.value else "No.", words.facts(items))
    if query.measure == "count":
        return sentences(f"{result.value or 'None'}{then}, as far as I know.", result.value and words.latest(items))
    if query.aspect is Aspect.PLACE and query.subject:
        places = ", which is ".join(map(at_place, result.values))
        if isinstance(items[0], Step) and words.senses[items[0].action].family == "give" and len(result.values) == 1:
            places = f"with {receiver(result.values[0])}"
        return f"{subject(result.rows[0][0])} {places}{then}. {words.facts(items[:1])}"
    if query.aspect is Aspect.PLACE and isinstance(pose := items[0], Pose):
        return _position(words, query, pose)
    names, am = joined([the(name) for name in result.values]) or "nothing", "was" if then else "am"
    if query.aspect is Aspect.PLACE:
        places = joined([standing_at(name) for name in result.values])
        is_stale = (
            not then
            and isinstance(items[-1], Step)
            and has_date(end_of(items[-1]))
            and words.now - end_of(items[-1]) > _STALE
        )
        return f"I {'was last' if is_stale else am} {places}{then}. {words.facts(items)}"
    if query.aspect is Aspect.MEMBERS:
        return f"{capital(names)}, as far as I know. {words.facts(items)}"
    if result.columns[-1].name == "thing" and query.subject:
        are_many = len(result.rows) > 1 or any(map(is_plural, result.values))
        verb = ("were" if then else "are") if are_many else be
        return f"As far as I know, {names} {verb} {at_place(min(query.subject))}{then}."
    if result.columns[-1].name == "thing":
        return f"I {am} holding {names}{then}."
    states = (
        joined([f"made of {s}" if query.aspect is Aspect.MATERIAL else state_words(s) for s in result.values])
        or "empty"
    )
    shown = (
        [item.type]
        if isinstance(item := items[0], Sighting)
        else [a for a in getattr(item, "args", ()) if a in (query.subject or ())]
    )
    lead = subject(min(shown or query.subject)) if query.subject else f"I {am}"
    return f"{lead} {states}{then}. {words.facts(items[:1])}"


def _position(words: Wording, query: State, pose: Pose) -> str:
    """It says when the pose was recorded, wherever that is not the moment that was asked about."""
    when, at = moment(pose.stamp, words.now), query.scope.stamp("at")
    if query.edge == "beginning":
        return f"I started at {position(pose)} {when}."
    if not words.then:
        return (
            f"I am at {position(pose)}."
            if words.now - pose.stamp < _FRESH
            else f"I was last at {position(pose)}, {when}."
        )
    is_fresh = at is not None and abs(at - pose.stamp) < _FRESH
    return f"I was at {position(pose)}{words.then}." + f" That position was recorded {when}." * (not is_fresh)


def state_asked(words: Wording, query: State) -> str:
    subject = (
        words.thing(query.subject) if query.subject else "anything" if query.aspect is Aspect.MEMBERS else "the robot"
    )
    lead = {"values": "the", "count": "how many in the", "exists": "whether in the", "none": "whether none in the"}[
        query.measure
    ]
    among = query.among and (
        " or ".join(sorted(query.among))
        if query.aspect in (Aspect.CONDITION, Aspect.MEMBERS)
        else words.thing(query.among)
    )
    besides = f"apart from {words.thing(query.besides)}" if query.besides else ""
    head = sentences(lead, query.aspect, (query.side or "of").replace("_", " "), subject)
    return "; ".join(
        filter(None, (f"{head}: {among}" if among else head, besides, query.edge and f"at the {query.edge}"))
    )
