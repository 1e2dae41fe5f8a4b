"""What a question takes for granted, and perception missed.

"What did you do after slicing the apple?" says that an apple was sliced. If a step was read as slicing a tomato, with
the apple a close second, the question is better evidence than the frames.
"Did you…" and "when did you…" assume nothing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from envqa.answering.base import Turn
from envqa.engine.sources.deeds import fit
from envqa.ithor.actions import Action
from envqa.ithor.names import english
from envqa.query.queries import IN_TIME, By, Query, State, parts_of, sources_of
from envqa.query.results import Result
from envqa.query.senses import Senses, meaning_of
from envqa.query.sources import DONE, Sightings, Source, Steps
from envqa.records import Sighting, Step
from envqa.records.pddl import Deed, short_form
from envqa_vision.perceived.model.story import PAIRED, SURE, Story

ASSUMED = "Going by the question"  # begins the sentence that owns up to an assumption
_FLOOR = 1e-3  # no action or name is less likely than this
_RUNNER_UP = 0.01  # a reading that is as likely as this
_DOUBT = 0.03  # weighs for that against a reading's own chance


class Finding(NamedTuple):
    turn: Turn
    query: Query
    result: Result
    senses: Senses


@dataclass(frozen=True, slots=True)
class Assumption:
    story: Story
    admitted: frozenset[str]  # faint types that now count as seen
    confidence: float
    sentence: str


def assumption(story: Story, finding: Finding, admitted: frozenset[str]) -> Assumption | None:
    """Only of an anchor, of the options of a choice, or of a thing called "the"; not of a deed that is asked about."""
    _, query, result, senses = finding
    scope, sources, by = parts_of(query)[0].scope, sources_of(query), getattr(query, "by", None)
    anchors = [anchor.source for anchor in (scope.after, scope.before, scope.during) if anchor]
    missing = result.missing if isinstance(result.missing, Steps) else None
    is_of_things = isinstance(query, State) or any(_is_a_thing(source) for source in sources)
    if missing and (missing in anchors or by in IN_TIME):
        return _reread(story, [missing], [s for s in (*sources, *anchors) if s != missing], senses, admitted)
    if result.is_denial and missing and anchors and scope.reach != "next" and not _is_in(story, missing, senses):
        return _reread(story, [missing], anchors, senses, admitted, _RUNNER_UP)  # "did you A before B?" asks for order
    if by is By.HAPPENED and is_of_things and len(result.rows) > 1:
        return _dismiss(story, result, admitted)
    if by is By.HAPPENED and result.is_denial and not is_of_things:
        return _reread(story, sources, anchors, senses, admitted)
    is_unseen = result.cause and not missing
    return _admit(story, things_in(query), admitted) if is_unseen or (by is By.HAPPENED and result.is_denial) else None


def _is_a_thing(source: Source) -> bool:
    return isinstance(source, Sightings) or (isinstance(source, Steps) and bool(source.involving))


def things_in(query: Query) -> set[str]:
    """Those whose presence or state it asks about."""
    if isinstance(query, State):
        return {*(query.subject or ()), *(query.among or ())}
    return {name for source in sources_of(query) if isinstance(source, Sightings) for name in source.types or ()}


def _names(source: Source) -> list[str]:
    return sorted(frozenset(source.object or ()).union(*source.roles.values())) if isinstance(source, Steps) else []


def likeliest(story: Story, sources: Iterable[Source], senses: Senses) -> Iterator[tuple[float, Step, Deed]]:
    """Each way in which a top-level step could have been one of the sources', with its probability."""
    for source in sources:
        if not (isinstance(source, Steps) and source.outcomes == DONE and (named := _names(source))):
            continue
        for step, action in product(story.steps, sorted(action for action in source.actions or () if action in senses)):
            if not step.parent_id:
                belief = story.beliefs[step.id]
                own = [max(odds, key=odds.__getitem__) for odds in belief.args][: 1 + (action in PAIRED)]
                for args in product(*([name, *named] for name in own)) if len(own) > (action in PAIRED) else ():
                    if _is(source, Deed(action, args), senses):
                        yield belief.in_step(action, args, _FLOOR), step, Deed(action, args)


def _is(source: Source, deed: Deed | Step, senses: Senses) -> bool:
    is_its_action = isinstance(source, Steps) and deed.action in (source.actions or ())
    return is_its_action and isinstance(source, Steps) and fit(source, meaning_of(senses[deed.action], deed.args)) == []


def _is_in(story: Story, source: Source, senses: Senses) -> bool:
    return any(_is(source, step, senses) for step in story.steps)


def _resembles(story: Story, step: Step, deed: Deed) -> bool:
    """In its action or its thing, at least."""
    belief = story.beliefs[step.id]
    return max(belief.action.get(deed.action, 0), belief.args[0].get(deed.args[0], 0)) >= _RUNNER_UP


def _reread(
    story: Story,
    sources: Iterable[Source],
    others: list[Source],
    senses: Senses,
    admitted: frozenset[str],
    least: float = 0,
) -> Assumption | None:
    """A step that is one of the question's other sources is left alone."""
    ways = [
        way
        for way in likeliest(story, sources, senses)
        if _resembles(story, *way[1:]) and not any(_names(e) and _is(e, way[1], senses) for e in others)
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
        f'{ASSUMED}, I took what looked like "{short_form(step)}" for "{short_form(deed)}".',
    )


def _dismiss(story: Story, both: Result, admitted: frozenset[str]) -> Assumption | None:
    """A choice takes it that one option is false. The less sure one goes, unless it is very sure too."""
    seen = {record.type: story.presence.get(record.type, 1) for record in both.evidence if isinstance(record, Sighting)}
    name = min(seen, key=seen.__getitem__, default="")
    if not name or seen[name] >= 1 - _RUNNER_UP or any(name in step.args for step in story.steps):
        return None
    return Assumption(
        replace(story, presence={**story.presence, name: 0.0}),
        admitted,
        (1 - seen[name]) / (sum(1 - chance for chance in seen.values()) + _DOUBT),
        f"{ASSUMED}, I set aside a doubtful sighting of the {english(name)}.",
    )


def _admit(story: Story, named: set[str], admitted: frozenset[str]) -> Assumption | None:
    faint = {s.type: story.presence[s.type] for s in story.sightings if s.type in named - admitted}
    if not (faint := {name: chance for name, chance in faint.items() if chance < SURE}):
        return None
    name = max(faint, key=faint.__getitem__)
    return Assumption(
        replace(story, presence={**story.presence, name: 1.0}),
        admitted | {name},
        faint[name] / (sum(faint.values()) + 5 * _DOUBT),
        f"{ASSUMED}, I took a faint sighting for the {english(name)}.",
    )
