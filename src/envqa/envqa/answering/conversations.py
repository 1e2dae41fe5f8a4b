"""What each conversation was last about, so that the next question can say "it"."""

import threading
from collections import OrderedDict

from msgspec.structs import replace

from envqa.english.lexicon.noun_lexicon import bare
from envqa.english.lexicon.terms import Thing
from envqa.english.parse.references import Context
from envqa.english.parse.tree import Request
from envqa.query.base import Field
from envqa.query.queries import Aspect, PerRobot, Query
from envqa.query.results import HAND, Result, Spell
from envqa.query.senses import Senses, meaning_of
from envqa.records import Step
from envqa.records.types import TaskRun

MOST_CONVERSATIONS = 256
_FROM = "\x1f"  # which no name of a user's has


def branch_name(name: str, earlier: str) -> str:
    """Of a new conversation that starts where an earlier one stands, and leaves that as it is.

    Several answerers can then take up one follow-up at once, even through `/ask`.
    """
    return f"{name}{_FROM}{earlier}" if earlier else name


class Conversations:
    """Forgets the one that has been silent longest. Answerers on several threads may share it."""

    def __init__(self) -> None:
        self._contexts: OrderedDict[str, Context] = OrderedDict()
        self._lock = threading.Lock()
        self.era = 0  # rises when all are cleared

    def clear(self) -> None:
        with self._lock:
            self._contexts.clear()
            self.era += 1

    def forget(self, name: str) -> None:
        with self._lock:
            self._contexts.pop(name, None)

    def context(self, name: str) -> Context:
        return self._contexts.get(name, Context())

    def restore(self, name: str, context: Context) -> None:
        with self._lock:
            self._contexts.pop(name, None)
            if name and context != Context():
                self._keep(name, context)

    def begin(self, name: str) -> str:
        """The name by which it goes from now on. A branch takes over what the earlier one was about."""
        own, is_a_branch, earlier = name.partition(_FROM)
        if is_a_branch:
            self.restore(own, self.context(earlier))
        return own

    def remember(self, name: str, request: Request, result: Result, senses: Senses, query: Query | None = None) -> None:
        if not name:
            return
        with self._lock:
            self._keep(name, _with_robots(self.context(name), request, result, senses, query))

    def _keep(self, name: str, context: Context) -> None:
        self._contexts[name] = context
        self._contexts.move_to_end(name)
        if len(self._contexts) > MOST_CONVERSATIONS:
            self._contexts.popitem(last=False)


def _with_robots(context: Context, request: Request, result: Result, senses: Senses, query: Query | None) -> Context:
    """Each robot that the answer was about goes on from its own part of it."""
    if not isinstance(query, PerRobot):
        after = _following(context, request, result, senses)
        robots = result.robots if len(result.robots) == 1 else request.robots
        return replace(after, each=((robots[0], after),)) if len(robots) == 1 else after
    each, before = [], dict(context.each)
    for robot, part in zip(query.robots, result.parts, strict=True):
        if robot in result.robots or not result.robots:
            own = next((own for own in request.own if own.robots == (robot,)), request)
            own = replace(own, robots=(robot,), among=None, denied=False, own=())
            each.append((robot, _following(before.get(robot, Context()), own, part, senses)))
    told = [own for _, own in each if not own.is_denial] or [own for _, own in each]
    things, places = {own.thing for own in told}, {own.place for own in told}
    thing, place = (next(iter(found)) if len(found) == 1 else None for found in (things, places))
    steps = tuple(step for own in told for step in own.steps)
    return Context(request, thing, place, None, steps, each=tuple(each), topic=_topic(context, request))


def _topic(context: Context, request: Request) -> Request | None:
    return context.topic if request.event.step else request


def _following(context: Context, request: Request, result: Result, senses: Senses) -> Context:
    items = [item for item in result.related if isinstance(item, Step)][:1] if result.is_denial else result.evidence
    shown = (record for item in items for record in (item.shown_by[:1] if isinstance(item, Spell) else [item]))
    is_sample = request.second or (request.group and not (request.across and len(result.rows) == len(items) == 1))
    steps = [] if is_sample else [record for record in shown if isinstance(record, Step)]
    step, thing = next(reversed(steps), request.event.step), next(iter(request.things), None) or request.event.thing
    place = request.place or next((link.thing for link in request.event.links), None)
    column = result.columns[-1].name if result.rows and not (request.group and not request.across) else ""
    is_one = len(result.rows) < 2 or len(result.evidence) == 1
    if step and is_one and not (isinstance(step, TaskRun) or request.things):
        meaning = meaning_of(senses[step.action], step.args)
        thing, place = _named(meaning.thing) or thing, _named(meaning.destination) or place
    names = [name for name in result.values if isinstance(name, str) and name != HAND]
    if names and column in (Field.PLACE, Field.TARGET, Field.OBJECT, "thing"):
        names = names[:1] if request.wanted is Aspect.PLACE else names
        found = Thing(bare(names[0]) if len(names) == 1 else "it", frozenset(names))
        thing, place = (thing, found) if column in (Field.PLACE, Field.TARGET) else (found, place)
    affirmed = () if result.is_denial or result.cause else result.steps
    thing, is_denial = thing or (None if place else context.thing), result.is_denial or bool(result.cause)
    topic = _topic(context, request)
    return Context(request, thing, place or context.place, step, affirmed, is_denial=is_denial, topic=topic)


def _named(name: str) -> Thing | None:
    return Thing(bare(name), frozenset({name})) if name else None
