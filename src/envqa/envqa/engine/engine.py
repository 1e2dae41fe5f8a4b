"""The way in: a query and a timeline give a result."""

from msgspec.structs import replace

from envqa.engine.composition import combined, compared, in_order, not_since
from envqa.engine.context import Context
from envqa.engine.gaps import with_gaps
from envqa.engine.scopes import SELECTIONS, base_of, selection_of, window_of
from envqa.engine.select import picked, selected
from envqa.engine.selection import AnySelection
from envqa.engine.state import StateReader
from envqa.engine.summary import summarised
from envqa.query.measures import Exists
from envqa.query.queries import Aspect, Combine, Compare, InOrder, Query, Select, State, Summary, Verify
from envqa.query.results import Cause, Item, Result, UnknownError, truth
from envqa.query.scope import Scope
from envqa.query.senses import Senses
from envqa.query.sources import Source, Steps, Tasks
from envqa.records.timeline import Timeline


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
                case Compare():
                    parts = tuple(map(self.run, (query.a, query.b)))
                    result = compared(self.context, query, *parts)
                case Combine():
                    parts = tuple(self.run(_uncut(part)) for part in query.parts)
                    is_timed = query.op == "not_since" and not any(part.cause or part.missing for part in parts)
                    sides = [self._picked(part) for part in query.parts if is_timed and isinstance(part, Select)]
                    result = not_since(query, parts, *sides) if sides else combined(query, parts)
                case _:
                    return self._with_gaps(query, self._run(query))
        except UnknownError as error:
            return error.result
        return replace(result, parts=parts, gaps=tuple(dict.fromkeys(gap for part in parts for gap in part.gaps)))

    def _picked(self, query: Select) -> AnySelection:
        whole = self.selection(query.source, query.scope)
        return picked(whole, query.pick) if query.pick else whole

    def _run(self, query: Select | State | InOrder | Summary) -> Result:
        context, scope = self.context, query.scope
        try:
            match query:
                case Select():
                    return selected(query, self.selection(query.source, scope))
                case State():
                    return StateReader(context, query, window_of(context, scope, self.now)).result()
                case InOrder():
                    return in_order(context, query, window_of(context, scope, self.now))
            return summarised(self.selection(Steps(level="top"), scope), self.selection(Tasks(), scope))
        except UnknownError as error:
            is_claim = isinstance(query, InOrder) or (isinstance(query, Select) and _is_claim(query))
            # Nothing was done before what never happened.
            is_false = is_claim and error.result.cause is Cause.NEVER_HAPPENED
            return truth(False, missing=error.result.missing) if is_false else error.result

    def _with_gaps(self, query: Select | State | InOrder | Summary, result: Result) -> Result:
        """A denial, a count, a list or a first time needs every record. The latest of a kind, or a state, does not."""
        kind, needs_all = "steps", not isinstance(query, State)
        if isinstance(query, Select):
            kind = SELECTIONS[type(query.source)].STORED_AS
            needs_all = not (result.evidence and query.pick and query.pick.end in ("last", "attempts"))
        elif isinstance(query, State) and (query.aspect, query.subject, result.steps) == (Aspect.PLACE, None, ()):
            kind = "poses"
        if result.value is True and (isinstance(query, InOrder) or getattr(query, "measure", None) == Exists()):
            return result
        span = base_of(self.context, query.scope)
        if (at := query.scope.stamp("at")) is not None and not query.scope.since:
            span = replace(span, since=at, until=at + 1)
            if result.evidence:
                return result
        needs_all = needs_all and result.cause in (None, Cause.NEVER_HAPPENED)
        return with_gaps(self.context.timeline, span, kind, result, needs_all=needs_all)


def _is_claim(query: Select) -> bool:
    is_of_some = isinstance(query.measure, Exists) and query.measure.at_least > 0 and query.shape == "truth"
    return is_of_some and isinstance(query.source, Steps | Tasks)


def _uncut(part: Select | State) -> Select | State:
    return replace(part, limit=100_000) if isinstance(part, Select) and part.shape == "list" else part
