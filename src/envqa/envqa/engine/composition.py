"""Queries that are made of others: comparisons, combinations and sequences."""

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.merged import order_of
from envqa.engine.scopes import scoped
from envqa.engine.selection import AnySelection
from envqa.engine.windows import Window, as_step
from envqa.query.base import Field
from envqa.query.queries import IN_TIME, OF_TRUTHS, By, Combine, Compare, InOrder, PerRobot, Select
from envqa.query.results import Cause, Column, Item, Result, UnknownError, listing, single, start_of, truth
from envqa.query.sources import Runs, Sightings, Steps
from envqa.records import Sighting, Step
from envqa.records.pddl import short_form
from envqa.records.stamps import SECOND, has_date
from envqa.records.timeline import Span, StepFilter
from envqa.records.types import TaskRun

_SIDES = (Column("side", "text"), Column("name", "text"))


def compared(context: Context, query: Compare, a: Result, b: Result) -> Result:
    evidence, by, sides = (*a.evidence[-1:], *b.evidence[-1:]), query.by, {"a": (query.a, a), "b": (query.b, b)}
    if by is By.HAPPENED:
        found = [side for side, (_, result) in sides.items() if result.value]
        own = [side for side in found if not any(step.parent_id for step in sides[side][1].steps)]
        winners = own or found  # a step's children count only where neither is a step of its own
        if not winners and not (a.cause or b.cause):
            return truth(False, evidence=a.evidence)
    if (a.cause or b.cause) and not (by is By.HAPPENED and winners):
        return a if a.cause else b
    if by in IN_TIME:
        if not (a.evidence and b.evidence):
            raise UnknownError(Cause.NEVER_HAPPENED, missing=query.b.source if a.evidence else query.a.source)
        is_earlier = _is_earlier(context, a.evidence[0], b.evidence[0])
        if not (is_earlier or _is_earlier(context, b.evidence[0], a.evidence[0])):
            raise UnknownError(Cause.SAME_TIME, *dict.fromkeys(evidence))
        if by is By.ORDER:
            return listing(
                "order", ["before" if is_earlier else "after"], evidence=evidence[:: 1 if is_earlier else -1]
            )
        winners = ["a" if is_earlier == (by is By.EARLIER) else "b"]
    elif by in (By.IS_GREATER, By.IS_SMALLER):
        return truth(a.value > b.value if by is By.IS_GREATER else a.value < b.value, evidence=evidence)
    elif by is By.DIFFERENCE:
        kind = a.columns[-1].type
        size = (a.value - b.value) / SECOND if kind == "time" else a.value - b.value
        return single("difference", "seconds" if kind == "time" else kind, size, evidence=evidence[::-1])
    elif by is By.BOTH:
        rows = tuple((_name(context, query, *side), side[1].value) for side in sides.values())
        return Result(columns=(_SIDES[1], a.columns[-1]), rows=rows, evidence=evidence)
    elif by is not By.HAPPENED:
        best = (max if by is By.GREATER else min)(a.value, b.value)
        winners = [side for side, (_, result) in sides.items() if result.value == best]
    return Result(
        columns=_SIDES,
        rows=tuple((side, _name(context, query, *sides[side])) for side in winners),
        evidence=tuple(item for side in winners for item in sides[side][1].evidence[-1:]),
        related=tuple(r.evidence[-1] for side, (_, r) in sides.items() if side not in winners and by in IN_TIME),
    )


def _is_earlier(context: Context, a: Item, b: Item) -> bool:
    if context.of(a) is not context.of(b):
        return order_of(context, a) < order_of(context, b)
    if start_of(a) != start_of(b) or not (step := as_step(a)):
        return start_of(a) < start_of(b)
    return b in list(context.timeline.steps(StepFilter(span=Span(since=step.start, until=step.start + 1), after=step)))


def _nth_run(position: int) -> str:
    return {1: "first run", -1: "last run"}.get(position, f"run {position}")


def _name(context: Context, query: Compare, part: Select, result: Result) -> str:
    """What tells one side from the other: its time or its place if that is all that differs, or else its record."""
    scope, source = part.scope, part.source
    if query.a.source == query.b.source and query.a.scope != query.b.scope:
        other = (query.b if part is query.a else query.a).scope
        since, until = (text.partition("T00:00:00")[0] if text else ".." for text in (scope.since, scope.until))
        names = [
            scope.robots != other.robots and scope.robots,
            scope.weekdays != other.weekdays and scope.weekdays,
            scope.place != other.place and scope.place,
        ]
        days = round(((scope.stamp("until") or 0) - (scope.stamp("since") or 0)) / SECOND / 86400)
        is_month = 28 <= days <= 31 and since[7:] == until[7:] == "-01"
        period = since[:7] if is_month else since if days == 1 and "T" not in since + until else f"{since}/{until}"
        episode = scope.episode if scope.episode != other.episode else None
        if not episode and scope.during != other.during and scope.during and isinstance(scope.during.source, Runs):
            episode = next((run.id for item in result.evidence if (run := context.run(item.run))), None)
            episode = episode or _nth_run(scope.during.position)
        return episode or next((" ".join(sorted(each)) for each in names if each), period)
    item = next((item for item in result.evidence[::-1] if isinstance(item, Step | Sighting)), None)
    kinds = source.types if isinstance(source, Sightings) else source.involving if isinstance(source, Steps) else None
    if kinds and item:
        name = item.type if isinstance(item, Sighting) else next((arg for arg in item.args if arg in kinds), min(kinds))
        return name.removesuffix("basin") if name.removesuffix("basin") in kinds else name
    if isinstance(item, Step) and (part.pick or query.by is By.HAPPENED):  # one record cannot stand for a number
        return item.action if isinstance(item, TaskRun) else short_form(item)
    used = {item.action, *item.args} if isinstance(item, Step) else set()
    is_alike = getattr(query.a.source, "outcomes", None) == getattr(query.b.source, "outcomes", None)
    filters = (getattr(source, name) for name in source.__struct_fields__ if name != "outcomes" or not is_alike)
    return (
        " ".join(min(names & used or names) for names in filters if isinstance(names, frozenset)).lower()
        or type(source).__name__.lower()
    )


def combined(query: Combine, parts: tuple[Result, ...]) -> Result:
    """One part that settles it is enough, even if another is unknown."""
    wanted = [True, *[query.op == "and"] * (len(parts) - 1)]
    if query.parts[0].shape == "truth":
        against = next((p for p, want in zip(parts, wanted, strict=True) if not p.cause and p.value != want), None)
        if against:
            return replace(against, rows=((False,),))
    if unknown := next((part for part in parts if part.cause), None):
        return unknown
    first, unchecked = parts[0], frozenset().union(*(part.unchecked for part in parts))
    if query.parts[0].shape == "truth":
        evidence = dict.fromkeys(item for part in parts if part.value for item in part.evidence)
        return truth(True, evidence=tuple(evidence), unchecked=unchecked)
    lists = [set(part.values) for part in parts]
    rows = tuple(row for row in first.rows if [row[-1] in each for each in lists] == wanted)
    return replace(first, rows=rows, matched=len(rows), related=(), unchecked=unchecked)


def not_since(query: Combine, parts: tuple[Result, ...], first: AnySelection, second: AnySelection) -> Result:
    """What was done again after it was last undone."""
    if not all(part.values and part.value is not False for part in parts):
        return combined(query, parts)
    fields = [getattr(part.measure, "field", None) for part in query.parts]
    left, undone = (
        {field and each.value(step, field): step for step in (each.iterate() if field else each.latest()[:1])}
        for each, field in zip((first, second), fields, strict=True)
    )
    left = {key: step for key, step in left.items() if key not in undone or undone[key].start < step.start}
    if query.parts[0].shape == "truth":
        return truth(left, evidence=tuple((left or undone).values()))
    rows = tuple(row for row in parts[0].rows if row[-1] in left)
    return replace(parts[0], rows=rows, matched=len(rows), evidence=tuple(left.values()), related=())


def in_order(context: Context, query: InOrder, window: Window) -> Result:
    found: list[Step] = []
    later = window
    for source in query.sources:
        last = as_step(later.after) if found else None
        parent = context.timeline.step(last.parent_id) if last and last.parent_id else None
        # The heating began with putting the thing in the microwave, and still comes after that.
        if parent and parent not in found:
            around = window.narrowed(since=parent.start, until=parent.start + 1)
            if parent in scoped(context, source, query.scope, around).iterate():
                found.append(parent)
                continue
        selection = scoped(context, source, query.scope, later)
        if (step := next(selection.iterate(False, 1), None)) is None:
            selection.require_coverage()
            return truth(False, missing=source, evidence=tuple(found))
        found.append(step)
        later = replace(window.narrowed(since=step.start + (not as_step(step))), after=step)
    return truth(True, evidence=tuple(found))


def across_robots(query: PerRobot, each: Result) -> Result:
    """A robot whose part is unknown is passed over where another is found. It forbids a count, and finding none."""
    across, parts = query.across, dict(zip(query.robots, each.parts, strict=True))
    if not across or each.cause:
        return each
    known = {robot: part.value for robot, part in parts.items() if not part.cause and part.rows}
    causes = [part.cause for part in each.parts if part.cause]
    doubts: list[Cause] = [cause for cause in causes if cause is not Cause.NEVER_HAPPENED]
    if across in OF_TRUTHS:
        sought = query.negated == (across == "all")  # "all" looks for an exception
        found = [robot for robot, value in known.items() if value == sought]
        doubts = causes
    elif across in ("earliest", "latest") and len(known) > 1 and not all(map(has_date, known.values())):
        found, doubts = [], [Cause.NO_CLOCK]  # each may be on a clock of its own
    else:
        best = (max if across in ("most", "latest") else min)(known.values(), default=None)
        found = [robot for robot, value in known.items() if value == best and (best or across != "most")]
    if doubts and (across == "count" or not found):
        return Result(cause=doubts[0], parts=each.parts, gaps=each.gaps)
    evidence = tuple(item for robot in found or parts for item in parts[robot].evidence)
    rest = {"evidence": evidence, "parts": each.parts, "gaps": each.gaps, "robots": tuple(found)}
    if across in ("any", "all"):
        return truth(bool(found) == (across == "any"), **rest)
    if across == "count":
        return single("count", "count", len(found), **rest)
    return listing(Field.ROBOT, found, "text", matched=len(found), **rest)
