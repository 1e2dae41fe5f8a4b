"""From a source and a scope to a selection: anchors are found, and the window narrowed around them."""

from itertools import islice

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.merged import MergedSelection
from envqa.engine.selection import AnySelection
from envqa.engine.sources.incidents.selection import IncidentSelection
from envqa.engine.sources.runs import RunSelection
from envqa.engine.sources.sightings import SightingSelection
from envqa.engine.sources.signals import SignalSelection, SignalSpellSelection
from envqa.engine.sources.spells import SpellSelection
from envqa.engine.sources.steps import StepSelection
from envqa.engine.sources.tasks import TaskSelection
from envqa.engine.sources.telemetry import LogSelection, PoseSelection
from envqa.engine.sources.visits import VisitSelection
from envqa.engine.windows import Instant, Window, as_step
from envqa.query.base import Field
from envqa.query.results import Cause, Item, Spell, UnknownError, end_of, start_of
from envqa.query.scope import Anchor, Scope
from envqa.query.sources import (
    DONE,
    Incidents,
    LogLines,
    Poses,
    Runs,
    Sightings,
    Signals,
    SignalSpells,
    Source,
    Spells,
    Steps,
    Tasks,
    Visits,
)
from envqa.records import Outcome, Step
from envqa.records.stamps import has_date
from envqa.records.timeline import WHOLE, Part, Span, StepFilter
from envqa.records.types import TaskRun

SELECTIONS: dict[type[Source], type[AnySelection]] = {
    Steps: StepSelection,
    Tasks: TaskSelection,
    Runs: RunSelection,
    Sightings: SightingSelection,
    Poses: PoseSelection,
    Visits: VisitSelection,
    LogLines: LogSelection,
    Signals: SignalSelection,
    SignalSpells: SignalSpellSelection,
    Incidents: IncidentSelection,
    Spells: SpellSelection,
}


def within(context: Context, source: Source, window: Window) -> AnySelection:
    context, kind = context.within(window.span.part), SELECTIONS[type(source)]
    if len(context.lanes) < 2:
        return kind(context, source, window)
    lanes = {lane.number: kind(context.within(Part((lane.number,))), source, window) for lane in context.lanes}
    return MergedSelection(context, source, window, lanes)


def selection_of(context: Context, source: Source, scope: Scope, now: int) -> AnySelection:
    window = window_of(context, scope, now, only_done=isinstance(source, Steps) and source.outcomes == DONE)
    return scoped(context, source, scope, window)


def scoped(context: Context, source: Source, scope: Scope, window: Window) -> AnySelection:
    """With those parts of the scope that a window cannot hold."""
    if (at := scope.stamp("at")) is not None:
        window = window.narrowed(until=at + 1)
    selection = within(context, source, window)
    if window.nearest and isinstance(source, Steps) and source == Steps(outcomes=source.outcomes):
        is_wanted = window.nearest.outcome in (source.outcomes or Outcome)
        selection = selection.holding([window.nearest] * is_wanted)  # which may be a child
    if at is not None:
        selection = selection.under_way(at)
    if scope.place:
        selection = selection.at_place(scope.place)
    if weekdays := scope.weekdays:
        value = selection.value
        selection = selection.passing(lambda record: value(record, Field.WEEKDAY) in weekdays)
    return selection


def base_of(context: Context, scope: Scope) -> Span:
    """What the robots, the episode and the period leave."""
    part = _part_of(context, scope.robots) if scope.robots else WHOLE
    context = context.within(part)
    episode = context.timeline.episode(scope.episode) if scope.episode else None
    if scope.episode and episode is None:
        raise UnknownError(Cause.NO_EPISODE, unchecked=frozenset({scope.episode}))
    base = context.span_of(episode.id, episode.run) if episode else Span()
    base = replace(
        base, since=scope.stamp("since"), until=scope.stamp("until"), part=part if base.part == WHOLE else base.part
    )
    if scope.since or scope.until or scope.at or scope.weekdays:
        if not context.within(base.part).has_clock(base.episode):
            raise UnknownError(Cause.NO_CLOCK)
        return replace(base, since=base.since or 0)
    return base


def _part_of(context: Context, robots: frozenset[str]) -> Part:
    if strangers := robots - context.robots.keys():
        raise UnknownError(Cause.NO_ROBOT, unchecked=strangers, robots=tuple(context.robots))
    return Part(tuple(sorted(lane for robot in robots for lane in context.robots[robot])))


def window_of(context: Context, scope: Scope, now: int, *, only_done: bool = False) -> Window:
    """`before` is found within `during`, and `after` before `before`."""
    base, given = base_of(context, scope), scope.stamp("now")
    window = Window(base, base, now if given is None else given)
    if scope.during:
        during = _found(context, scope.during, window)
        window = replace(
            _during(context, _beside(context, window, during, is_a_time=not getattr(during, "episode", "")), during),
            during=during,
        )
    if scope.before:
        before = _found(context, scope.before, window)
        window = _until(_beside(context, window, before, is_a_time=not scope.reach), before)
    if scope.after:
        after = _found(context, scope.after, window)
        window = _since(_beside(context, window, after, is_a_time=not scope.reach), after)
    anchor, context = window.after or window.before, context.within(window.span.part)
    if scope.reach and anchor and not (scope.reach == "next" and isinstance(anchor, TaskRun)):
        window = window.narrowed(episode=context.episode_of(anchor))
    return _next_to(context, anchor, window, only_done) if anchor and scope.reach == "next" else window


def _found(context: Context, anchor: Anchor, window: Window) -> Item:
    selection, position = within(context, anchor.source, replace(window, during=None)), anchor.position
    selection = selection.at_place(anchor.place) if anchor.place else selection
    found: Item | None = next(islice(selection.iterate(position < 0, abs(position)), abs(position) - 1, None), None)
    if found is None:
        selection.require_coverage()
        raise UnknownError(Cause.NEVER_HAPPENED, missing=anchor.source)
    return found


def _beside(context: Context, window: Window, anchor: Item, *, is_a_time: bool) -> Window:
    """A moment with a date holds for other robots too, but not for another account of the same one."""
    lanes, own = context.within(window.span.part).lanes, context.lane_of(anchor.run)
    if len(lanes) < 2:
        return window
    robot = next(lane.robot for lane in lanes if lane.number == own)
    is_shared = is_a_time and has_date(start_of(anchor))
    part = Part(tuple(n for n, name, line, *_ in lanes if n == own or (is_shared and name != robot and not line)))
    return replace(window, base=replace(window.base, part=part), span=replace(window.span, part=part))


def _during(context: Context, window: Window, item: Item) -> Window:
    if isinstance(item, TaskRun):
        span = context.span_of(item.episode, item.run)
        return window.over(replace(span, part=window.span.part) if span.part == WHOLE else span)
    is_open = isinstance(item, Step) and item.end is None
    until = None if is_open else max(end_of(item), start_of(item) + 1)
    return window.narrowed(since=start_of(item), until=until, episode=getattr(item, "episode", ""))


def _until(window: Window, item: Item | None) -> Window:
    if item is None:
        return window
    return replace(window if as_step(item) else window.narrowed(until=start_of(item)), before=item)


def _since(window: Window, item: Item | None) -> Window:
    if item is None:
        return window
    step = as_step(item.shown_by[0] if isinstance(item, Spell) else item)
    since = end_of(item) if step and end_of(step) == end_of(item) else max(end_of(item), start_of(item) + 1)
    return replace(window.narrowed(since=since), after=item)


def _next_to(context: Context, anchor: Item, window: Window, only_done: bool) -> Window:
    """The window around the one step that is next to the anchor. A child's is its sibling, or its parent's."""
    backwards, outcomes, step = window.after is None, DONE if only_done else None, as_step(anchor)

    def nearest(where: StepFilter) -> Step | None:
        return next(context.timeline.steps(where, newest_first=backwards, limit=1), None)

    neighbour, outer = None, window
    if step and step.parent_id:
        neighbour = nearest(window.holding(StepFilter(parent_id=step.parent_id, outcomes=outcomes)))
        outer = _until(window, context.timeline.step(step.parent_id)) if backwards else window
    if (neighbour := neighbour or nearest(outer.holding(StepFilter(top_level=True, outcomes=outcomes)))) is None:
        return window.narrowed(since=start_of(anchor), until=start_of(anchor))
    window = replace(window.narrowed(episode=neighbour.episode), nearest=neighbour)
    siblings = StepFilter(parent_id=neighbour.parent_id) if neighbour.parent_id else StepFilter(top_level=True)
    side = replace(siblings, before=neighbour) if backwards else replace(siblings, after=neighbour)
    return (_since if backwards else _until)(window, nearest(replace(side, span=window.span)))


def instant_of(context: Context, scope: Scope, window: Window, edge: str | None) -> Instant:
    """The moment that a query about the world means: the end of whatever its scope names."""
    span, timeline = window.span, context.timeline
    if edge == "beginning":
        if span == Span(part=span.part) and (latest := timeline.episode("latest")):
            span = Span(episode=latest.id)
        first = next(timeline.steps(StepFilter(span=span), limit=1), None)
        return Instant(span.episode, first.start, first) if first else Instant(span.episode, span.since or 0)
    if (at := scope.stamp("at")) is not None:
        return Instant(span.episode, at)
    if window.before:
        return Instant(span.episode, start_of(window.before), as_step(window.before))
    during = None if isinstance(window.during, TaskRun) else window.during
    if ended := window.after or (during if edge else None):
        end, step = end_of(ended), as_step(ended)
        following = timeline.steps(StepFilter(span=Span(episode=span.episode, since=end), after=step), limit=1)
        return Instant(span.episode, end, next(following, None) if step else None)
    if during:
        return Instant(span.episode, start_of(during), as_step(during))
    until = scope.stamp("until")
    return Instant(span.episode, None if until is None else until - 1)
