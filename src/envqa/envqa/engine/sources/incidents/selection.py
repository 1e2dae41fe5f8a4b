"""The incidents of every kind, as one selection."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import Any

from msgspec.structs import replace
from typing_extensions import Self

from envqa.engine.context import in_pages
from envqa.engine.gaps import GRACE
from envqa.engine.selection import Selection
from envqa.engine.sources.incidents.alarms import alarms, diagnostic_errors
from envqa.engine.sources.incidents.jumps import is_localised, jumps
from envqa.engine.sources.incidents.names import is_about
from envqa.engine.sources.incidents.sensors import silent_sensors
from envqa.engine.sources.incidents.stuck import Stalls
from envqa.engine.sources.incidents.watch import watchers
from envqa.engine.sources.silences import errors_in, has_steps, hears_log, is_watched
from envqa.engine.windows import as_step, local_day, midnights
from envqa.engine.world.positions import Whereabouts, pose_then, reckoned, whereabouts
from envqa.query.base import Field
from envqa.query.results import Cause, Incident, Item, UnknownError, end_of
from envqa.query.senses import Category, Effect
from envqa.query.sources import FAILED, IncidentKind, Incidents
from envqa.records import Note, Step
from envqa.records.pddl import short_form
from envqa.records.stamps import END_OF_TIME, SECOND, has_clock, has_date
from envqa.records.timeline import Span, StepFilter

_AROUND = 6 * 3600 * SECOND  # signs are read so far beyond a period, so that an incident at its edge is whole
_AROUND_POSES = 60 * SECOND
_RECOIL = 5 * SECOND
_LONGEST_STEP = 2 * 3600 * SECOND
_DAY = 86_400 * SECOND
_FEW, _PAGE = 2, 64
_COUNTED = (Field.DAY, Field.NAME)


class IncidentSelection(Selection[Incidents, Incident]):
    """A period has those that overlap it."""

    @property
    def _kinds(self) -> list[IncidentKind]:
        return [kind for kind in IncidentKind if kind in (self.source.kinds or IncidentKind)]

    def read(self, newest_first: bool, limit: int | None) -> Iterator[Incident]:
        if newest_first and limit and limit <= _FEW and (recent := self._recent(limit)):
            return iter(recent)
        return self._merged(newest_first, limit)

    def _recent(self, count: int) -> list[Incident] | None:
        """The latest, if the last day of a long period has that many."""
        span = self.window.of_stamps(with_edge=False)
        first, last = (next(self.timeline.runs(span, newest_first=way, limit=1), None) for way in (False, True))
        if first is None or last is None or self.window.anchors or not has_date(first.start):
            return None
        if (since := min(last.end, span.until or last.end) - _DAY) < max(first.start, span.since or 0) + _DAY:
            return None
        found = list(
            islice(type(self)(self.context, self.source, self.window.narrowed(since=since))._merged(True, count), count)
        )
        # Whether lines of the log may time an emergency stop depends on the whole period.
        is_told = any(e.name == IncidentKind.EMERGENCY_STOP and isinstance(e.shown_by[0], Note) for e in found)
        return found if len(found) == count and all(each.start > since for each in found) and not is_told else None

    def _merged(self, newest_first: bool, limit: int | None) -> Iterator[Incident]:
        kinds = self._kinds if newest_first else self._kinds[::-1]
        each_kind = (self._in_order(kind, newest_first, limit) for kind in kinds)
        wanted: Iterator[Incident] = heapq.merge(*each_kind, key=attrgetter("start"), reverse=newest_first)
        if self.source.about:
            wanted = (each for each in wanted if is_about(f"{each.about} {each.reason}", self.source.about))
        if self.source.about and IncidentKind.SILENT_SENSOR in self._kinds:
            # A sensor whose diagnostic reports its silence has failed once.
            holes = self._of_kind(IncidentKind.SILENT_SENSOR)
            reports = {record for hole in holes for record in hole.shown_by}
            wanted = (e for e in wanted if e.name != IncidentKind.DIAGNOSTIC_ERROR or e.shown_by[0] not in reports)
        return wanted

    def count(self) -> int:
        if not self._counts_failures:
            return super().count()
        return len(self._besides_failures()) + sum(self._failures_between([-END_OF_TIME, END_OF_TIME]))

    def tally(self, field: Field) -> dict[Any, int]:
        first = next(self._failures(False, 1), None) if field in _COUNTED and self._counts_failures else None
        if first is None or not has_date(first.start):
            return super().tally(field)
        others = self._besides_failures()
        counts = Counter(self.value(each, field) for each in sorted([*others, first], key=attrgetter("start")))
        counts[self.value(first, field)] -= 1
        if field is Field.NAME:
            counts[IncidentKind.FAILURE] += self.count() - len(others)
            return counts
        last = next(self._failures(True, 1))
        edges = midnights(first.start, last.start)
        found = self._failures_between([-END_OF_TIME, *edges, END_OF_TIME])
        if found[0] or found[-1]:  # one ended before an earlier one did, and on another day
            return super().tally(field)
        counts.update({local_day(day).isoformat(): n for day, n in zip(edges, found[1:-1], strict=False) if n})
        return dict(sorted(counts.items(), key=lambda pair: pair[0] or ""))

    @property
    def _counts_failures(self) -> bool:
        """Whether the timeline can count them. They may be a thousand times as many as the rest."""
        is_plain = self.is_whole and not self.source.about and self.window.span.episode is None
        return is_plain and IncidentKind.FAILURE in self._kinds

    def _besides_failures(self) -> list[Incident]:
        kinds = (kind for kind in reversed(self._kinds) if kind is not IncidentKind.FAILURE)
        return [each for kind in kinds for each in reversed(self._of_kind(kind))]

    def _failures_between(self, edges: list[int]) -> list[int]:
        span = self.window.of_stamps(with_edge=False)
        since, until = (
            -END_OF_TIME if span.since is None else span.since,
            END_OF_TIME if span.until is None else span.until,
        )
        begun = _widened(span, _LONGEST_STEP).since
        edges = [min(max(edge, since), until) for edge in edges]
        return self.timeline.count_failures(span.part, -END_OF_TIME if begun is None else begun, edges)

    def _in_order(self, kind: IncidentKind, newest_first: bool, limit: int | None) -> Iterable[Incident]:
        if kind is IncidentKind.FAILURE:
            return self._failures(newest_first, limit)
        if kind is IncidentKind.STUCK and newest_first and limit and limit <= _FEW:  # they are found in that order
            return self._stuck()
        return self._of_kind(kind) if newest_first else reversed(self._of_kind(kind))

    def _stuck(self) -> Iterator[Incident]:
        stalls = self._stalls(self.window.of_stamps(with_edge=False), len(self._kinds) == 1)
        return (each for each in stalls if not self._backs_off(each))

    @cached_property
    def _all_stuck(self) -> list[Incident]:
        return list(self._stuck())

    def _of_kind(self, kind: IncidentKind) -> list[Incident]:
        """Newest first. Beside other kinds, a step that failed is told once, and not again for what its reason says."""
        span, by_reasons = self.window.of_stamps(with_edge=False), len(self._kinds) == 1
        if kind is IncidentKind.STUCK:
            return self._all_stuck
        if (key := (kind, span, by_reasons)) not in self.context.incidents:
            found = (each for each in self._found(kind, span, by_reasons) if _touches(each, span))
            self.context.incidents[key] = sorted(found, key=lambda incident: -incident.start)
        return self.context.incidents[key]

    def _stalls(self, span: Span, by_reasons: bool) -> Iterator[Incident]:
        """Each is whole, wherever the window cuts it."""
        window = self.window
        inside = Stalls(self.context, window, by_reasons=by_reasons).newest_first()
        if not any(has_clock(edge) for edge in (span.since, span.until) if edge):
            return inside
        around = Stalls(self.context, window.over(_widened(span, _AROUND)), by_reasons=by_reasons).newest_first()
        starts = [each.start for each in inside]  # a trip's reason is of the trip, though it is told only at its end
        is_by_time = not (as_step(window.after) or as_step(window.before))  # or else it goes by the order of steps
        return (
            each
            for each in around
            if (is_by_time and _touches(each, span)) or any(each.start <= start <= each.end for start in starts)
        )

    def _found(self, kind: IncidentKind, span: Span, by_reasons: bool) -> Iterable[Incident]:
        match kind:
            case IncidentKind.LOCALISATION_JUMP:
                return jumps(self.context, _widened(span, _AROUND_POSES))
            case IncidentKind.SILENT_SENSOR:
                return silent_sensors(self.context, _widened(span, _AROUND))
            case IncidentKind.DIAGNOSTIC_ERROR:
                return diagnostic_errors(self.context, _widened(span, _AROUND))
        return alarms(self.context, kind, _widened(span, _AROUND), by_reasons=by_reasons)

    def _backs_off(self, stall: Incident) -> bool:
        """A recovery straight after a collision is part of that."""
        if stall.reason or not isinstance(stall.shown_by[0], Step) or not has_clock(stall.start):
            return False
        before = Span(since=max(stall.start - _RECOIL, 0), until=stall.start + 1, part=self.window.span.part)
        return any(alarms(self.context, IncidentKind.COLLISION, before, by_reasons=False))

    def _failures(self, newest_first: bool, limit: int | None) -> Iterator[Incident]:
        """Each is at the moment when its step ended."""
        span = self.window.of_stamps(with_edge=False)
        where = StepFilter(
            span=replace(_widened(span, _LONGEST_STEP), until=span.until), outcomes=FAILED, top_level=True
        )
        for step in in_pages(self.timeline, where, newest_first=newest_first, size=min(limit or _PAGE, _PAGE)):
            end, about = end_of(step), short_form(step)
            failure = Incident(
                name=IncidentKind.FAILURE,
                start=end,
                end=end,
                shown_by=(step,),
                reason=step.reason,
                about=about,
                episode=step.episode,
            )
            if _touches(failure, span):
                yield failure

    def under_way(self, stamp: int) -> Self:
        whole = type(self)(self.context, self.source, self.window.over(replace(self.window.span, until=None)))
        ends = ((each, max(each.end + GRACE * each.is_open, each.start + 1)) for each in whole.iterate())
        return self.holding([each for each, end in ends if each.start <= stamp < end])

    def value(self, record: Incident, field: Field) -> Any:
        if field is Field.END and (
            record.is_open or (record.end == record.start and record.name != IncidentKind.STUCK)
        ):
            return None
        return super().value(record, field)

    def length(self, record: Incident) -> int | None:
        """One that outlasts the record counts as far as that goes."""
        return record.end - record.start or None

    def own_value(self, record: Incident, field: Field) -> Any:
        own = {Field.REASON: record.reason, Field.OBJECT: record.about, Field.VALUE: record.metres}
        return own.get(field, record.name)

    def locate(self, record: Incident) -> Whereabouts | None:
        """Without a pose, all that is known of getting stuck is where it was going."""
        if pose := pose_then(self.timeline, None, record.start):
            return whereabouts(reckoned(self.timeline, pose, record.start))
        if record.name == IncidentKind.STUCK:
            return Whereabouts(thing="", places=(goal,)) if (goal := self._goal_of(record)) else None
        return None if self._goal_of(record) else super().locate(record)

    def places_of(self, record: Incident) -> set[str]:
        goal = self._goal_of(record) if record.name in (IncidentKind.STUCK, IncidentKind.FAILURE) else ""
        return {*super().places_of(record), goal, *re.findall(r"\w+", record.reason)} - {""}

    def _goal_of(self, incident: Incident) -> str:
        trips = StepFilter(span=Span(until=incident.start + 1), actions=self.context.actions_with(Effect.GO))
        first = incident.shown_by[0]
        is_trip = isinstance(first, Step) and self.context.meaning(first).effect is Effect.GO
        trip = first if isinstance(first, Step) and is_trip else self.context.last_step(trips)
        is_on_its_way = trip and (trip.end or incident.start) >= incident.start
        return self.context.meaning(trip).destination if trip and is_on_its_way else ""

    def require_coverage(self) -> tuple[Item, ...]:
        if self.source.about and self._kinds == [IncidentKind.COLLISION]:  # a bumper does not know what it hit
            any_such = type(self)(self.context, replace(self.source, about=None), self.window).latest()
            if any_such:
                raise UnknownError(Cause.NOT_RECORDED, *any_such[::-1])
        # That the sensors went on says nothing of the robot's work, and is no ground for "nothing went wrong".
        is_of_any = not (self.source.kinds or self.source.about)
        telling = [kind for kind in self._kinds if not (is_of_any and kind is IncidentKind.SILENT_SENSOR)]
        if not any(map(self._is_watched, telling)):
            raise UnknownError(Cause.NOT_WATCHED, missing=self.source)
        return () if self.source.kinds else errors_in(self.context, self.window.span)

    def _is_watched(self, kind: IncidentKind) -> bool:
        context = self.context
        match kind:
            case IncidentKind.FAILURE:
                return has_steps(context, self.window)
            case IncidentKind.STUCK:
                by_steps = has_steps(context, self.window) and is_watched(context, Category.RECOVERY)
                return by_steps or hears_log(context)
            case IncidentKind.LOCALISATION_JUMP:
                return is_localised(context, self.window.base)
            case IncidentKind.COLLISION if has_steps(context, self.window) and is_watched(context, Category.COLLISION):
                return True
        return bool(watchers(context, kind, self.source.about))


def _widened(span: Span, by: int) -> Span:
    since = span.since and max(span.since - by, min(span.since, 0))
    return replace(span, since=since, until=span.until and min(span.until + by, END_OF_TIME))


def _touches(incident: Incident, span: Span) -> bool:
    is_late_enough = span.since is None or incident.start >= span.since or incident.end > span.since
    return is_late_enough and (span.until is None or incident.start < span.until)
