"""What "it", "there" and "that" stand for: something else in the question, or in the last answer."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.terms import Thing, Verb
from envqa.english.parse.clauses import THAT
from envqa.english.parse.complements import ASKED
from envqa.english.parse.slots import SAME_VERB
from envqa.english.parse.tree import IT, THERE, WHY, Event, Link, NotUnderstoodError, Request, ScopePhrase
from envqa.query.base import Field
from envqa.query.measures import Count, Exists
from envqa.query.queries import By
from envqa.query.results import WholeRun
from envqa.query.senses import Relation
from envqa.query.sources import DONE, Incidents, Runs, Tasks
from envqa.records import Step
from envqa.records.types import TaskRun


def _nowhere(_: Thing) -> bool:
    return False


class Context(Struct, frozen=True):
    """What a conversation was last about."""

    request: Request | None = None
    thing: Thing | None = None
    place: Thing | None = None
    step: Step | None = None
    steps: tuple[Step, ...] = ()  # all that the last answer said were done
    is_a_stop: Callable[[Thing], bool] = _nowhere  # whether the robot goes there, which only its record tells
    each: tuple[tuple[str, "Context"], ...] = ()  # for the robots that the last answer was about
    is_denial: bool = False
    topic: Request | None = None  # the last question that was not about "that" very step


def resolved(request: Request, context: Context) -> Request:
    scope = request.scope
    events = (*request.events, *scope.anchors)
    named = [thing for thing in (*request.things, *(e.thing for e in events)) if thing and _is_named(thing)]
    places = [link.thing for event in events for link in event.links if _is_named(link.thing)]
    resolver = _Resolver(request, context, named, places)
    is_sequence = request.wanted == Exists() and request.joint in (None, "then")
    return replace(
        request,
        events=tuple(
            resolver.event(event, request.events[:at] if is_sequence else ()) for at, event in enumerate(request.events)
        ),
        things=tuple(map(resolver.thing, request.things)),
        place=request.place and resolver.thing(THERE if request.place == IT else request.place),
        scope=replace(
            scope,
            after=scope.after and resolver.event(scope.after),
            before=scope.before and resolver.event(scope.before),
            during=scope.during and resolver.event(scope.during),
        ),
    )


def _is_named(thing: Thing) -> bool:
    return thing not in (IT, THERE, ASKED)


class _Resolver(Struct, frozen=True):
    request: Request
    context: Context
    named: list[Thing]
    places: list[Thing]

    def thing(self, thing: Thing) -> Thing:
        if thing not in (IT, THERE):
            return thing
        if thing == IT:
            candidates = [*self.named, self.context.thing, *self.places, self.context.place]
        else:
            candidates = [*self.places, self.context.place, *self.named[1:], self.context.thing]
        if found := next(filter(None, candidates), None):
            return found
        raise NotUnderstoodError(f'I do not know what "{thing.words}" refers to')

    def event(self, event: Event, earlier: tuple[Event, ...] = ()) -> Event:
        if event.aside == THAT.aside:
            return self._that(event)
        if event.verb == SAME_VERB:
            event = self._with_main_verb(event)
        if earlier:
            return _within_sequence(event, earlier)
        links = tuple(replace(link, thing=self.thing(link.thing)) for link in event.links)
        return replace(event, thing=event.thing and self.thing(event.thing), links=links)

    def _that(self, event: Event) -> Event:
        if not event.literal and self.request.event.verb:  # "how often did you fail to open it before it worked"
            return replace(self.request.event, outcomes=event.outcomes, position=event.position)
        step, last = self.context.step, self.context.request
        if last and last.second:
            raise NotUnderstoodError('I do not know which of the two "that" refers to')
        if last and last.event.gauge and event not in self.request.events:
            return last.event
        repeats = self.request.wanted in (Count(), WHY) or event.position or event.times or self.request.every
        is_of_a_kind = last and (last.event.verb or last.event.records is Incidents)
        if last and last.group and (repeats or not step):
            raise NotUnderstoodError('I do not know which of them "that" refers to')
        if last and last.event.records is Incidents and not step and event not in self.request.events:
            return last.event
        if last and is_of_a_kind and (repeats or not step) and event in self.request.events:
            outcomes = last.event.outcomes if event.outcomes == DONE else event.outcomes
            if not (self.request.wanted == WHY and step):
                return replace(last.event, outcomes=outcomes, position=event.position, times=event.times)
        if step is None or (event.records is Runs and not isinstance(step, WholeRun)):
            raise NotUnderstoodError('I do not know what "that" refers to')
        records = Runs if isinstance(step, WholeRun) else Tasks if isinstance(step, TaskRun) else event.records
        return replace(event, step=step, aside=(), records=records)

    def _with_main_verb(self, event: Event) -> Event:
        main = self.request.event
        if self.request.field in (Field.TASK, Field.EPISODE, Field.RUN) and main.verb == SAME_VERB:
            return replace(event, verb=None)  # "which tasks involved the mug"
        if main.goes and event.thing:
            return Event(verb=main.verb, links=(Link(Relation.TO, event.thing, "to"),))
        if main.verb in (None, SAME_VERB) or event.thing is None:
            raise NotUnderstoodError(f'it does not say what was done with "{event.thing.words if event.thing else ""}"')
        if main.links and (main.thing is None or self.request.joint is By.HAPPENED):
            return replace(main, links=(replace(main.links[-1], thing=event.thing),))
        return replace(main, thing=event.thing, position=None, times=None)


def _within_sequence(event: Event, earlier: tuple[Event, ...]) -> Event:
    """In "put the egg in the microwave and turn it on", "it" may be anything named so far."""
    things = [thing for other in earlier for thing in other.things if _is_named(thing)]
    if not things and not all(map(_is_named, event.things)):
        raise NotUnderstoodError('I do not know what "it" refers to')
    names = frozenset(name for thing in things for name in thing.names | thing.similar)
    any_of_them = Thing("it", names, literal=False)
    links = tuple(link if _is_named(link.thing) else replace(link, thing=any_of_them) for link in event.links)
    return replace(event, thing=any_of_them if event.thing == IT else event.thing, links=links)


def in_words_of(request: Request, lexicon: Lexicon) -> Request:
    """The same reading, with its nouns and verbs looked up in another memory's vocabulary."""

    def again(node: Any) -> Any:
        if isinstance(node, Thing) and lexicon.nouns.knows((node.words,)):
            found = lexicon.nouns.thing((node.words,), tuple(node.aside.split()))
            return replace(node, names=found.names, similar=found.similar)
        if isinstance(node, Verb):
            return replace(lexicon.verbs.verb("go" if node.family == "go" else node.words), words=node.words)
        if isinstance(node, Request | ScopePhrase | Event | Link):
            return replace(node, **{name: again(getattr(node, name)) for name in node.__struct_fields__})
        return tuple(map(again, node)) if isinstance(node, tuple) else node

    same: Request = again(request)
    return same
