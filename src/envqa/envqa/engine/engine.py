"""The way in: a query and a timeline give a result."""

from msgspec.structs import replace

from envqa.engine.claims import Leaf, bounded
from envqa.engine.composition import across_robots, combined, compared, in_order, not_since
from envqa.engine.context import Context
from envqa.engine.inventory import inventory
from envqa.engine.merged import order_of
from envqa.engine.scopes import selection_of, window_of
from envqa.engine.select import picked, selected
from envqa.engine.selection import AnySelection
from envqa.engine.state import StateReader
from envqa.engine.story import story
from envqa.engine.summary import SUMMED_UP, summarised
from envqa.engine.windows import Window
from envqa.query.base import Field
from envqa.query.measures import Exists
from envqa.query.queries import (
    Combine,
    Compare,
    InOrder,
    Inventory,
    PerRobot,
    Query,
    Select,
    State,
    Story,
    Summary,
    Verify,
)
from envqa.query.results import Cause, Column, Item, Result, UnknownError, truth
from envqa.query.scope import Scope
from envqa.query.senses import Senses
from envqa.query.sources import IncidentKind, Incidents, Source, Steps, Tasks
from envqa.records.timeline import Part, Timeline


class Engine:
    """For one unchanging view of a timeline, since it remembers what it has read."""

    def __init__(self, timeline: Timeline, senses: Senses, now: int) -> None:
        self.context, self.now = Context(timeline, senses), now
        self._selections: dict[tuple[Source, Scope], AnySelection] = {}

    def selection(self, source: Source, scope: Scope) -> AnySelection:
        """Raises UnknownError if the scope cannot be placed."""
        if (source, scope) not in self._selections:
            self._selections[source, scope] = selection_of(self.context, source, scope, self.now)
        return self._selections[source, scope]

    def latest(self, source: Source, scope: Scope) -> Item | None:
        try:
            return next(iter(self.selection(source, scope).latest()), None)
        except UnknownError:
            return None

    def run(self, query: Query) -> Result:
        try:
            match query:
                case Verify():
                    result = self.run(query.claim)
                    is_settled = result.cause or result.columns[-1].type == "truth"
                    return result if is_settled else Result(cause=Cause.NEEDS_CAMERA, evidence=result.evidence)
                case PerRobot():
                    return across_robots(query, self._per_robot(query))
                case Compare():
                    parts = tuple(map(self.run, (query.a, query.b)))
                    result = compared(self.context, query, *parts)
                case Combine():
                    parts = tuple(self.run(_uncut(part)) for part in query.parts)
                    is_timed = query.op == "not_since" and not any(part.cause or part.missing for part in parts)
                    sides = [self._picked(part) for part in query.parts if is_timed and isinstance(part, Select)]
                    result = not_since(query, parts, *sides) if sides else combined(query, parts)
                case _:
                    return self._bounded(query)
        except UnknownError as error:
            return error.result
        return replace(result, parts=parts, gaps=tuple(dict.fromkeys(gap for part in parts for gap in part.gaps)))

    def _picked(self, query: Select) -> AnySelection:
        whole = self.selection(query.source, query.scope)
        return picked(whole, query.pick) if query.pick else whole

    def _bounded(self, query: Leaf) -> Result:
        scope = query.scope
        try:
            window = (
                self.selection(query.source, scope).window
                if isinstance(query, Select)
                else window_of(self.context, scope, self.now)
            )
            result = self._run(query, window)
        except UnknownError as error:
            is_claim = isinstance(query, InOrder) or (isinstance(query, Select) and _is_claim(query))
            # Nothing was done before what never happened.
            is_false = is_claim and error.result.cause is Cause.NEVER_HAPPENED
            result = truth(False, missing=error.result.missing) if is_false else error.result
            window = self._widest(scope)
        context, is_fleet = self.context.within(window.base.part), len(self.context.robots) > 1
        result = bounded(context, query, window, result)
        robots = dict.fromkeys(map(context.robot_of, result.evidence)) if _is_shown(query, result) else context.robots
        return replace(result, robots=tuple(robots)) if is_fleet else result

    def _widest(self, scope: Scope) -> Window:
        try:
            return window_of(self.context, scope, self.now)
        except UnknownError:  # for want of an anchor
            return window_of(self.context, replace(scope, after=None, before=None, during=None, reach=None), self.now)

    def _run(self, query: Leaf, window: Window) -> Result:
        match query:
            case Select(source=Incidents(kinds=None)) if not self.latest(query.source, query.scope):
                result = selected(query, self.selection(query.source, query.scope))
                return replace(result, unwatched=tuple(k for k in IncidentKind if not self._is_watched(k, query.scope)))
            case Select():
                return selected(query, self.selection(query.source, query.scope))
            case Story():
                return story(self.context.within(window.span.part), query, window)
            case Inventory():
                return inventory(self.context.within(window.span.part), query, window)
            case Summary():
                return summarised(*(self.selection(source, query.scope) for source in SUMMED_UP))
        context = self.context.within(window.span.part)
        if len(context.lanes) > 1:
            return self._in_any_lane(context, query, window)
        return (
            StateReader(context, query, window).result()
            if isinstance(query, State)
            else in_order(context, query, window)
        )

    def _is_watched(self, kind: IncidentKind, scope: Scope) -> bool:
        try:
            self.selection(Incidents(frozenset({kind})), scope).require_coverage()
        except UnknownError:
            return False
        return True

    def _in_any_lane(self, context: Context, query: State | InOrder, window: Window) -> Result:
        """A state or a sequence holds within one lane. That with the latest evidence speaks, or any with a yes."""
        results = []
        for lane in context.lanes:
            part = Part((lane.number,))
            try:
                results.append(
                    self._run(
                        query,
                        replace(window, base=replace(window.base, part=part), span=replace(window.span, part=part)),
                    )
                )
            except UnknownError as error:
                results.append(error.result)

        def weight(result: Result) -> tuple[object, ...]:
            is_found = isinstance(query, InOrder) and result.value is True
            return not result.cause, is_found, max((order_of(context, item) for item in result.evidence), default=())

        best = max(results, key=weight)
        run = context.run(best.evidence[0].run) if best.evidence and not best.cause else None
        is_one_of_several = run and isinstance(query, State) and len(context.robots) < len(context.lanes)
        return replace(best, runs=(run.id,)) if run and is_one_of_several else best

    def _per_robot(self, query: PerRobot) -> Result:
        """A robot whose part is unknown has a row without values."""
        parts = tuple(map(self.run, query.parts))
        known = next((part for part in parts if not part.cause), None)
        evidence, gaps = (
            tuple(item for part in parts for item in part.evidence),
            tuple(g for part in parts for g in part.gaps),
        )
        if known is None:
            return Result(cause=parts[0].cause, parts=parts, evidence=evidence, gaps=gaps)
        width, rows = len(known.columns), list[tuple[object, ...]]()
        for robot, part in zip(query.robots, parts, strict=True):
            rows += ((robot, *(*[None] * width, *row)[-width:]) for row in ([()] if part.cause else part.rows))
        columns = (Column(Field.ROBOT, "text"), *known.columns)
        return Result(columns=columns, rows=tuple(rows), evidence=evidence, parts=parts, gaps=gaps, matched=len(rows))


def _is_shown(query: Leaf, result: Result) -> bool:
    """Whether it is about its evidence alone, and not about all that the robots did."""
    is_of_one = isinstance(query, State) or (isinstance(query, Select) and query.pick and not query.group_by)
    return bool(result.evidence) and bool(
        is_of_one or (result.value is True and getattr(query, "measure", None) == Exists())
    )


def _is_claim(query: Select) -> bool:
    is_of_some = isinstance(query.measure, Exists) and query.measure.at_least > 0 and query.shape == "truth"
    return is_of_some and isinstance(query.source, Steps | Tasks)


def _uncut(part: Select | State) -> Select | State:
    return replace(part, limit=100_000) if isinstance(part, Select) and part.shape == "list" else part
