"""What a question takes for granted, and perception missed.

"What did you do after slicing the apple?" says that an apple was sliced. If a step was read as slicing a tomato, with
the apple a close second, the question is better evidence than the frames.
"Did you…" and "when did you…" assume nothing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

from envqa.answering.log import Finding
from envqa.engine.deeds import fit
from envqa.english.lexicon.senses import Senses, meaning_of
from envqa.english.parse.query import DONE, Ask, Event, Query
from envqa.english.parse.results import Names, Unknown, Verdict
from envqa.ithor.actions import Action
from envqa.ithor.names import english
from envqa.records import Sighting, Step
from envqa.records.pddl import Deed, short_form
from envqa_vision.perceived.model.story import PAIRED, SURE, Story

_FLOOR = 1e-3  # no action or name is less likely than this
_RUNNER_UP = 0.01  # a reading that is as likely as this
_DOUBT = 0.03  # weighs for that against a reading's own chance
_ORDERS = (Ask.WHICH_FIRST, Ask.WHICH_LATER, Ask.BEFORE_OR_AFTER)


@dataclass(frozen=True, slots=True)
class Assumption:
    story: Story
    admitted: frozenset[str]  # faint types that now count as seen
    confidence: float
    sentence: str


def assumption(story: Story, finding: Finding, admitted: frozenset[str]) -> Assumption | None:
    """Only of an anchor, of the options of a choice, or of a thing called "the"; not of a deed that is asked about."""
    query, result, senses, _ = finding
    is_denial = isinstance(result, Verdict) and not result.holds
    missing = result.missing if isinstance(result, Unknown | Verdict) else None
    anchors = [event for event in (query.scope.after, query.scope.before, query.scope.during) if event]
    if missing and (missing in anchors or query.ask in _ORDERS):
        others = [e for e in (*query.events, *anchors) if (e.things, e.verb) != (missing.things, missing.verb)]
        return _reread(story, [missing], others, senses, admitted)
    if is_denial and missing and anchors and not query.scope.adjacent and not _is_in(story, missing, senses):
        return _reread(story, [missing], anchors, senses, admitted, _RUNNER_UP)  # "did you A before B?" asks for order
    if isinstance(result, Names) and len(result.names) > 1 and query.ask is Ask.WHICH_PRESENT:
        return _dismiss(story, result, admitted)
    if is_denial and query.ask is Ask.WHICH_HAPPENED:
        return _reread(story, query.events, anchors, senses, admitted)
    if (is_denial and query.ask is Ask.WHICH_PRESENT) or (isinstance(result, Unknown) and not missing):
        return _admit(story, query, admitted)
    return None


def likeliest(story: Story, events: Iterable[Event], senses: Senses) -> Iterator[tuple[float, Step, Deed]]:
    """Each way in which a top-level step could have been one of the events, with its probability."""
    for event in events:
        if event.verb is None or (event.thing is None and not event.links) or event.outcomes != DONE:
            continue
        named = sorted({name for thing in event.things for name in thing.names})
        for step, action in product(story.steps, sorted(event.verb.actions)):
            if not step.parent_id:
                belief = story.beliefs[step.id]
                own = [max(odds, key=odds.__getitem__) for odds in belief.args][: 1 + (action in PAIRED)]
                for args in product(*([name, *named] for name in own)) if len(own) > (action in PAIRED) else ():
                    if _is(event, Deed(action, args), senses):
                        yield belief.in_step(action, args, _FLOOR), step, Deed(action, args)


def _is(event: Event, deed: Deed | Step, senses: Senses) -> bool:
    found = fit(event, meaning_of(senses[deed.action], deed.args))
    return bool(event.verb and deed.action in event.verb.actions and found and not found.unchecked)


def _is_in(story: Story, event: Event, senses: Senses) -> bool:
    return any(_is(event, step, senses) for step in story.steps)


def _resembles(story: Story, step: Step, deed: Deed) -> bool:
    """In its action or its thing, at least."""
    belief = story.beliefs[step.id]
    return max(belief.action.get(deed.action, 0), belief.args[0].get(deed.args[0], 0)) >= _RUNNER_UP


def _reread(
    story: Story,
    events: Iterable[Event],
    others: list[Event],
    senses: Senses,
    admitted: frozenset[str],
    least: float = 0,
) -> Assumption | None:
    """A step that is one of the question's other events is left alone."""
    ways = [
        way
        for way in likeliest(story, events, senses)
        if _resembles(story, *way[1:]) and not any(e.things and _is(e, way[1], senses) for e in others)
    ]
    chance, step, deed = max(ways, key=lambda way: way[0], default=(0, None, None))
    if step is None or deed is None or chance < least or deed == (step.action, step.args):
        return None
    renamed = dict(zip(step.args, deed.args, strict=False))

    def amended(other: Step) -> Step:
        if other is step:
            return replace(step, action=deed.action, args=deed.args)
        leads_there = other.action == Action.GOTO and other.end == step.start and other.args[:1] == step.args[-1:]
        is_part = other.parent_id == step.id or leads_there
        return replace(other, args=tuple(renamed.get(arg, arg) for arg in other.args)) if is_part else other

    steps = list(map(amended, story.steps))
    certain = {
        new.id: story.beliefs[new.id]._replace(happened=1, action={new.action: 1}, args=[{arg: 1} for arg in new.args])
        for new, old in zip(steps, story.steps, strict=True)
        if new != old
    }
    return Assumption(
        replace(story, steps=steps, beliefs={**story.beliefs, **certain}),
        admitted,
        chance / (sum(way[0] for way in set(ways)) + _DOUBT),
        f'Going by the question, I took what looked like "{short_form(step)}" for "{short_form(deed)}".',
    )


def _dismiss(story: Story, both: Names, admitted: frozenset[str]) -> Assumption | None:
    """A choice takes it that one option is false. The less sure one goes, unless it is very sure too."""
    seen = {record.type: story.presence.get(record.type, 1) for record in both.basis if isinstance(record, Sighting)}
    name = min(seen, key=seen.__getitem__, default="")
    if not name or seen[name] >= 1 - _RUNNER_UP or any(name in step.args for step in story.steps):
        return None
    return Assumption(
        replace(story, presence={**story.presence, name: 0.0}),
        admitted,
        (1 - seen[name]) / (sum(1 - chance for chance in seen.values()) + _DOUBT),
        f"Going by the question, I set aside a doubtful sighting of the {english(name)}.",
    )


def _admit(story: Story, query: Query, admitted: frozenset[str]) -> Assumption | None:
    named = {name for thing in (*query.things, query.place) if thing for name in thing.names}
    faint = {s.type: story.presence[s.type] for s in story.sightings if s.type in named - admitted}
    if not (faint := {name: chance for name, chance in faint.items() if chance < SURE}):
        return None
    name = max(faint, key=faint.__getitem__)
    return Assumption(
        replace(story, presence={**story.presence, name: 1.0}),
        admitted | {name},
        faint[name] / (sum(faint.values()) + 5 * _DOUBT),
        f"Going by the question, I took a faint sighting for the {english(name)}.",
    )
