"""What a query wants of the camera, and of which frames."""

import re
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from envqa.answering.base import Turn
from envqa.engine.engine import Engine
from envqa.engine.scopes import window_of
from envqa.engine.windows import as_step
from envqa.english.lexicon.noun_lexicon import bare
from envqa.english.lexicon.words import singular
from envqa.english.parse.tree import NotUnderstoodError
from envqa.english.render.phrasing import preposition
from envqa.ithor.names import with_article
from envqa.query.base import Field
from envqa.query.measures import Exists, Values
from envqa.query.queries import LOOKS, Aspect, By, Compare, Pick, Query, Select, State
from envqa.query.results import end_of
from envqa.query.scope import Scope
from envqa.query.sources import Sightings
from envqa.records.timeline import Span

FIRST, LAST = 1, -1
# In the present tense, as one asks of a picture.
_PROMPTS = {
    Aspect.COLOUR: "What color {be} the {thing}?",
    Aspect.MATERIAL: "What {be} the {thing} made of?",
    Aspect.SHAPE: "What shape {be} the {thing}?",
    Aspect.KIND: "What kind of {thing} is this?",
    Aspect.APPEARANCE: "What does the {thing} look like?",
    Aspect.WRITING: "What is written on the {thing}?",
    Aspect.ROOM: "What kind of room is this?",
    Aspect.VIEW: "What is in the image?",
}
_SIDES = {"near": "next to", "in_front": "in front of"}
_ANYONE = re.compile(r"\b(?:any|some)(?:one|body)\b", re.IGNORECASE)
_SUBJECT = re.compile(r"\bthe ((?:[a-z]+ )?[a-z]+?)(?= (?:that|which|in|on|near|made|look|is|was|\w+ing|say|have)\b|$)")


class Wanted(Enum):
    WHETHER = auto()
    WHEN = auto()
    WHERE = auto()  # the robot was
    DETAIL = auto()
    SCENE = auto()


class Sight(Struct, frozen=True):
    wanted: Wanted
    things: tuple[str, ...] = ()  # to search for, without articles; several are alternatives
    prompt: str = ""  # what a picture is then asked
    position: int | None = None  # the FIRST or LAST view; None: the clearest


def sight_in(turn: Turn) -> Sight:
    """Of a turn that has been read. Raises NotUnderstoodError."""
    if turn.request and turn.request.wanted is Aspect.VIEW and turn.request.things:
        return _of_text(turn.request.things[0].typed)
    if (sight := sight_asked(turn)) is None:
        raise NotUnderstoodError("a picture does not show that")
    return sight


def sight_asked(turn: Turn) -> Sight | None:
    """A query has no type for "anyone", just as for "anything", so that word is taken from the question."""
    match query := turn.reading and turn.reading.query:
        case Select(source=Sightings() as source) if not source.types and _ANYONE.search(turn.question.text):
            return sight_of(replace(query, source=replace(source, types=frozenset({"person"}))))
    return sight_of(query) if query else None


def sight_of(query: Query) -> Sight | None:
    """None if no picture could answer it."""
    match query:
        case Compare(by=By.HAPPENED) if query.a.scope == query.b.scope:
            a, b = sight_of(query.a), sight_of(query.b)
            return (
                Sight(Wanted.WHETHER, a.things + b.things)
                if a and b and a.wanted is b.wanted is Wanted.WHETHER
                else None
            )
        case Select(source=Sightings() as source, group_by=None) if not (query.scope.weekdays or query.scope.at):
            return _of_sightings(query, source)
        case State():
            return _of_state(query)
    return None


def _of_sightings(query: Select, source: Sightings) -> Sight | None:
    place = _noun(query.scope.place)
    if not source.types:
        is_list = query.measure == Values(Field.OBJECT) and not query.pick
        detail = Sight(Wanted.DETAIL, (place,), f"What is {preposition(place)} the {place}?", LAST) if place else None
        return (detail or Sight(Wanted.SCENE, (), _PROMPTS[Aspect.VIEW])) if is_list else None
    thing = " ".join(
        (*sorted(source.attributes or ()), _noun(source.types))
    ) + f" {preposition(place)} the {place}" * bool(place)
    if query.measure == Exists() and not query.pick:
        return Sight(Wanted.WHETHER, (thing,))
    wanted = {Values(Field.START): Wanted.WHEN, Values(Field.PLACE): Wanted.WHERE}.get(query.measure)  # type: ignore[arg-type]
    position = {Pick("first"): FIRST, Pick("last"): LAST}.get(query.pick)  # type: ignore[arg-type]
    return Sight(wanted, (thing,), position=position) if wanted and position else None


def _of_state(query: State) -> Sight | None:
    """Of what can change, the view that is nearest to the moment named."""
    thing, among, scope = _noun(query.subject), _noun(query.among), query.scope
    be, side = "are" if _is_plural(thing) else "is", _SIDES.get(query.side or "", query.side) or preposition(thing)
    edge = {"beginning": FIRST, "end": LAST}.get(query.edge or "")
    nearest = edge or (FIRST if scope.after and not scope.before else LAST)
    if query.aspect in LOOKS:
        prompt = _PROMPTS[query.aspect].format(thing=thing, be=be)
        return Sight(Wanted.DETAIL, (thing,), prompt, edge) if thing else Sight(Wanted.SCENE, (), prompt, edge)
    if not thing or query.besides:
        return None
    match query.aspect, query.measure:
        case Aspect.PLACE, "values":
            return Sight(Wanted.WHERE, (thing,), position=nearest)
        case Aspect.CONTENTS, "values" if not among:
            return Sight(Wanted.DETAIL, (thing,), f"What is {side} the {thing}?", nearest)
        case Aspect.CONTENTS, "exists":
            return Sight(
                Wanted.DETAIL,
                (thing,),
                f"Is there {indefinite(among) if among else 'anything'} {side} the {thing}?",
                nearest,
            )
        case Aspect.CONTENTS, "count" if among:
            return Sight(Wanted.DETAIL, (among,), f"How many {among} are {side} the {thing}?", edge)
        case Aspect.MEMBERS, "count":
            return Sight(Wanted.DETAIL, (thing,), f"How many {thing} are {among or 'there'}?", edge)
        case Aspect.CONDITION, _ if among:
            return Sight(Wanted.DETAIL, (thing,), f"{be.title()} the {thing} {among}?", nearest)
    return (
        Sight(Wanted.DETAIL, (thing,), f"What is in the {thing}?", nearest) if query.aspect is Aspect.LIQUID else None
    )


def _of_text(text: str) -> Sight:
    """For a question that no query can hold."""
    prompt = re.sub(r"^did\b", "does", re.sub(r"\bwere\b", "are", re.sub(r"\bwas\b", "is", text))).capitalize() + "?"
    subject = _SUBJECT.search(text)
    if subject and subject[1] not in ("image", "picture", "frame", "scene", "room"):
        return Sight(Wanted.DETAIL, (subject[1],), prompt)
    return Sight(Wanted.SCENE, (), prompt)


def frames_of(engine: Engine, scope: Scope) -> Span:
    """A step's own bounds are inside. No frame is kept while nothing moves, so the one before it shows its start."""
    window, timeline = window_of(engine.context, scope, engine.now), engine.context.timeline
    span, step = window.of_stamps(with_edge=True), as_step(window.after) or window.during
    if window.during and span.until == end_of(window.during):
        span = replace(span, until=end_of(window.during) + 1)
    frame = (
        step
        and span.since is not None
        and timeline.frame(timeline.frame_id_at(getattr(step, "episode", ""), span.since))
    )
    return replace(span, since=frame.stamp) if frame else span


def _noun(names: frozenset[str] | None) -> str:
    return " or ".join(name if " " in name else bare(name) for name in sorted(names or ()))


def indefinite(thing: str) -> str:
    return thing if _is_plural(thing) or thing[0].isdecimal() else with_article(thing)


def _is_plural(thing: str) -> bool:
    noun = re.split(r" (?:of|on|in|with|near|under|next|\w+ing) ", thing)[0].rpartition(" ")[2]
    return singular(noun) != noun
