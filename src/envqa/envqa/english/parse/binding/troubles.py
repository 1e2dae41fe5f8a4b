"""What "went wrong", "errors" and "what happened" mean depends on what the memory holds."""

from msgspec.structs import replace

from envqa.english.lexicon.words import split_name
from envqa.english.parse.binding.leaves import Leaves
from envqa.english.parse.log_search import COMPLAINTS
from envqa.english.parse.tree import ANY_EVENT, WHAT, WHERE, WHY, Event, NotUnderstoodError, Request
from envqa.query.measures import Exists, Records
from envqa.query.queries import Inventory, Query, Select, Story, Summary
from envqa.query.scope import Anchor, Scope
from envqa.query.sources import (
    FAILED,
    RUNNING,
    IncidentKind,
    Incidents,
    LogLines,
    Runs,
    SignalSpells,
    Source,
    Steps,
)
from envqa.records.stamps import SECOND, to_iso
from envqa.records.timeline import NoteFilter, Span, Timeline
from envqa.records.types import RECORDER, Quantity

_ERRORS = LogLines(frozenset({"error", "fatal"}))
_DIAGNOSTICS = Incidents(frozenset({IncidentKind.DIAGNOSTIC_ERROR}))
_BEYOND_STEPS = Incidents(frozenset(IncidentKind) - {IncidentKind.FAILURE, IncidentKind.STUCK})
_BUT_FAILURES = Incidents(frozenset(IncidentKind) - {IncidentKind.FAILURE})
_ITS_OWN_CAUSE = ({IncidentKind.STUCK}, {IncidentKind.DIAGNOSTIC_ERROR}, None)
_A_MOMENT = 3600 * SECOND
_AROUND = 120 * SECOND


class Troubles:
    def __init__(self, leaves: Leaves, timeline: Timeline, now: int) -> None:
        self._leaves, self._latest, self._timeline, self._now = leaves, leaves.latest, timeline, now

    def settled(self, request: Request) -> Request:
        """With the source that its one event stands for, where that is not the steps."""
        if len(request.events) != 1 or request.second or request.event.step:
            return request
        event = request.event
        if event.records is LogLines:
            source = self._errors(event, request)
        elif isinstance(event.source, Incidents):
            source = self._complaints(event.source, request)
        elif event.is_mishap and event.records is Steps and not (event.verb or event.things):
            source = self._mishaps(request)
        else:
            source = self._leaves.knocks(event, self._leaves.base(request.scope))
            request = replace(request, wanted=WHY) if source and request.wanted == WHAT else request
        if source is None:
            return request
        links = tuple(link for link in event.links if link.words in ("at", "in", "near"))
        event = Event(records=type(source), source=source, links=links, position=event.position, times=event.times)
        return replace(request, events=(event,))

    def query(self, request: Request) -> Story | Inventory | Select | None:
        """Those that the rest of the binding does not make."""
        leaves, event, source = self._leaves, request.event, request.event.source
        if isinstance(request.wanted, Story):
            return replace(request.wanted, scope=self._around(request))
        if request.wanted == Summary() and self._timeline.signals() and not self._latest(Steps(), Scope()):
            scope = leaves.scope(request.scope)  # of a recording without steps or trouble, tell what it holds
            return None if scope.weekdays or self._latest(_BUT_FAILURES, scope) else Inventory(scope)
        if request.story and self._is_a_story(request):
            return replace(request.story, scope=self._around(request))
        if not isinstance(source, Incidents) or len(request.events) > 1 or request.second or request.group:
            return None
        says_why = source.kinds in _ITS_OWN_CAUSE and not event.called.endswith("overheating")
        if request.wanted == WHY and not (says_why or request.scope.during):
            anchor = Anchor(source, event.position or -1, leaves.placed(event, Scope()).place)
            return Story(replace(leaves.scope(request.scope), during=anchor), of="cause")
        period = request.scope.period
        if request.wanted == Exists() and event.outcomes == RUNNING and not (period or request.scope.anchors):
            return Select(source, replace(leaves.base(request.scope), at=to_iso(self._now)), Exists())
        return None

    def untold(self, request: Request, query: Query) -> Select | None:
        """The incidents that an account of all its steps would leave out."""
        is_an_account = request.wanted == Records() and request.event == ANY_EVENT
        if not (is_an_account and isinstance(query, Select) and isinstance(query.source, Steps)) or query.pick:
            return None
        is_sensed = self._timeline.signals() and not (query.scope.reach or query.scope.at)
        return Select(_BUT_FAILURES, query.scope) if is_sensed and self._latest(_BEYOND_STEPS, query.scope) else None

    def _is_a_story(self, request: Request) -> bool:
        timeline, phrase = self._timeline, request.scope
        is_sensed = timeline.signals() or any(timeline.notes(Span(), NoteFilter(not_from=[RECORDER]), limit=1))
        if not is_sensed or request.story == Story(of="stop"):
            return bool(is_sensed)
        if anchors := [anchor for anchor in phrase.anchors if anchor.records is not Runs]:
            return all(isinstance(self._leaves.source(anchor, Scope()), Incidents) for anchor in anchors)
        if (period := phrase.period) and period.since and period.until and period.until - period.since <= _A_MOMENT:
            return True
        is_now = request.event.outcomes == RUNNING and not period
        return not is_now and self._latest(_BEYOND_STEPS, self._leaves.scope(phrase)) is not None

    def _around(self, request: Request) -> Scope:
        scope = self._leaves.scope(request.scope)
        period = request.scope.period
        if period and period.point and period.since and period.until and ":" in period.words and not scope.at:
            # "Around 14:05" is a matter of minutes, where there is so much to tell.
            since, until = max(period.since, period.point - _AROUND), min(period.until, period.point + _AROUND)
            scope = replace(scope, since=to_iso(since), until=to_iso(until))
        is_next = request.scope.adjacent and (scope.after or scope.before)
        return replace(scope, reach="episode") if is_next else scope

    def _mishaps(self, request: Request) -> Source | None:
        """The failed steps say it all, unless there is more."""
        scope = self._leaves.scope(request.scope)
        if self._latest(Steps(outcomes=FAILED), scope):
            return Incidents() if request.wanted not in (WHY, WHERE) and self._latest(_BEYOND_STEPS, scope) else None
        if self._latest(_BUT_FAILURES, scope):
            return Incidents()
        if self._latest(Steps(), Scope(episode=scope.episode)):
            return None
        return _ERRORS if self._latest(_ERRORS, scope) else Incidents() if self._timeline.signals() else None

    def _complaints(self, source: Incidents, request: Request) -> Source | None:
        """A part that had no incident may still have had a warning, in the log or from its diagnostic."""
        scope, is_any_problem = self._leaves.scope(request.scope), source.about and len(source.kinds or ()) > 1
        if not is_any_problem or request.wanted not in (Exists(), Records()) or self._latest(source, scope):
            return None
        parts = [frozenset(phrase.split()) for phrase in sorted(source.about or ())]
        health = (signal.name for signal in self._timeline.signals() if signal.quantity is Quantity.HEALTH)
        names = frozenset(name for name in health if any(all(word in name for word in part) for part in parts))
        others: list[Source] = [LogLines(COMPLAINTS, words=part) for part in parts]
        others += [SignalSpells(names, values=frozenset({"warn", "stale"}))] if names else []
        return next((other for other in others if self._latest(other, scope)), None)

    def _errors(self, event: Event, request: Request) -> Source | None:
        """Where none was logged, a diagnostic may have had one."""
        lines, scope = event.source or LogLines(event.levels), self._leaves.scope(request.scope)
        assert isinstance(lines, LogLines)
        if self._latest(lines, scope):
            return None
        if len(lines.words or ()) > 1 and self._latest(LogLines(), Scope()):
            raise NotUnderstoodError("no log line has all of those words; put the text to look for in quotes")
        if "error" not in (lines.levels or ()) or lines.containing:
            return None
        about = lines.words or frozenset(split_name(node)[0] for node in lines.nodes or ()) or None
        if self._latest(replace(_DIAGNOSTICS, about=about), scope):
            return replace(_DIAGNOSTICS, about=about)
        is_all_there_is = not (about or self._latest(LogLines(), Scope()) or self._latest(Steps(), Scope()))
        has_any = is_all_there_is and any(signal.quantity is Quantity.HEALTH for signal in self._timeline.signals())
        return _DIAGNOSTICS if has_any else None
