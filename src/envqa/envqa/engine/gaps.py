"""What the record lacks of the time that a result is about, and whether enough is left for the result to stand."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.stretches import clipped, union, without
from envqa.query.results import Gap, Stretch
from envqa.records import Coverage, Run
from envqa.records.stamps import END_OF_TIME, SECOND, has_clock, has_date
from envqa.records.timeline import Part, SightingFilter, Span, StepFilter, Timeline
from envqa.records.types import Loss, Medium, Shows

GRACE = 5 * SECOND  # a recorder says that it is listening once a second, and may be held up
_SLIVER = 2 * SECOND  # topics do not all begin and end at the same instant
_TOTAL = (Loss.UNHEARD, Loss.FORGOTTEN, Loss.DROPPED)  # nothing at all is left of such a stretch


class Hearing(NamedTuple):
    gaps: tuple[Gap, ...]
    is_blank: bool  # nothing of that time was recorded


class _Heard(NamedTuple):
    """What one lane's coverage says of a span, whenever that is asked."""

    extent: Stretch | None
    last: Run | None
    asked: Stretch
    heard: list[Stretch]  # without its slivers
    recorded: list[Stretch]  # what is left of that, within what was asked
    losses: list[Coverage]


def hearing(context: Context, span: Span, shows: Sequence[str], now: int) -> Hearing:
    """Of all the context's robots. Each is named if there are several."""
    robots = context.robots
    forgotten = {lane.robot: (lane.number,) for lane in context.lanes if lane.is_forgotten}
    found = [
        _Robot(context, span, shows, now, robot * (len(robots) > 1)).hearing(lanes) for robot, lanes in robots.items()
    ]
    # Of a robot or a lane that is wholly forgotten, only that is told.
    others = [
        _Robot(context, span, shows, now, "").hearing(lanes)
        for lanes in forgotten.values()
        if lanes not in robots.values()
    ]
    gaps = [gap for each in found for gap in each.gaps]
    gaps += (gap for each in others for gap in each.gaps if gap.cause is Loss.FORGOTTEN)
    is_blank = all(each.is_blank for each in found) and bool(gaps)
    return Hearing(tuple(gaps), is_blank and not _has_any(context.timeline, span, shows))


def unreadable(context: Context, span: Span, shows: Sequence[str]) -> Gap | None:
    """If the only sources that would have told were there, and could not be read."""
    found = context.timeline.coverage(span, shows)
    skipped = [each for each in found if each.loss is Loss.SKIPPED and each.source and each.shows == shows[0]]
    if not skipped or _has_any(context.timeline, span, shows[:1]):
        return None
    missing, topics = union((each.start, each.end + 1) for each in skipped), sorted({each.source for each in skipped})
    return Gap(shows[0], Loss.SKIPPED, tuple(missing), messages=sum(e.count for e in skipped), topics=tuple(topics))


class _Robot:
    def __init__(self, context: Context, span: Span, shows: Sequence[str], now: int, name: str) -> None:
        self._context, self._span, self._shows, self._now, self._name = context, span, shows, now, name
        self._recorded: list[Stretch] = []
        self._missing = defaultdict[Loss, list[Stretch]](list)
        self._counts = defaultdict[Loss, int](int)
        self._is_known = self._goes_on = False

    def hearing(self, lanes: tuple[int, ...]) -> Hearing:
        timeline, span = self._context.timeline, self._span
        for lane in lanes:
            self._hear(timeline.within(Part((lane,))))
        recorded = union(self._recorded) if lanes[1:] else self._recorded
        if self._is_known and (span.since or span.until) and not span.episode:
            since = span.since or (recorded[0][0] if recorded else 0)
            until = END_OF_TIME if span.until is None else span.until
            asked = (since, min(until, self._now) if recorded or since < self._now else until)
            self._unheard(asked, recorded, is_all=not recorded)
        if not self._missing:
            return Hearing((), False)
        if not recorded:
            recorded = self._nearest(timeline.within(Part(lanes)))
        unheard = without(union(self._missing.pop(Loss.UNHEARD, [])), union(self._missing.get(Loss.FORGOTTEN, [])))
        missing = {cause: union(stretches) for cause, stretches in (self._missing | {Loss.UNHEARD: unheard}).items()}
        gaps = (
            Gap(self._shows[0], cause, tuple(each), tuple(recorded), self._name, self._counts[cause], self._goes_on)
            for cause, each in missing.items()
            if each
        )
        is_blank = not self._recorded and any(missing.get(cause) for cause in _TOTAL)
        return Hearing(tuple(gaps), is_blank)

    def _hear(self, lane: Timeline) -> None:
        span, shows = self._span, tuple(self._shows)
        known = lane.remembered(("heard", span, shows), lambda: _heard(lane, span, shows))
        extent, last, (since, until), heard, recorded, losses = known
        is_live = last is not None and last.medium is Medium.LIVE and has_date(last.end)
        if is_live and last and 0 <= self._now - last.end < GRACE:
            beats = lane.coverage(replace(span, since=last.end - GRACE, until=None), shows)
            if any(not beat.loss and last.end - beat.end < _SLIVER for beat in beats):
                heard = union([*_listening(lane.coverage(span, shows)), (last.end, self._now + 1)])
                recorded = clipped(without(heard, _wiped(losses)), since, until)
        for each in losses:
            assert each.loss
            stretch = (each.start, each.end + 1)
            self._missing[each.loss] += [stretch] if span.episode else clipped([stretch], since, until)
            self._counts[each.loss] += each.count
        self._recorded += recorded
        if extent:
            self._is_known = True
            end = max(extent[1], self._now) if is_live and not span.episode and span.part.run is None else extent[1]
            self._goes_on |= end - extent[1] > GRACE and until > extent[1] + GRACE
            for stretch in clipped([(extent[0], end + 1)], since, until):
                self._unheard(stretch, heard, is_all=not heard)

    def _unheard(self, asked: Stretch, heard: list[Stretch], *, is_all: bool) -> None:
        for since, until in without([asked], heard):
            if is_all or until - since > (_SLIVER if since == asked[0] or until == asked[1] else _SLIVER // 2):
                self._missing[Loss.UNHEARD].append((since, until))

    def _nearest(self, timeline: Timeline) -> list[Stretch]:
        found = timeline.coverage(Span(part=self._span.part), self._shows)
        heard = without(_listening(found), _wiped(found))
        before = [stretch for stretch in heard if stretch[0] < (self._span.since or 0)]
        return [*before[-1:], *heard[len(before) :][:1]]


def _heard(lane: Timeline, span: Span, shows: Sequence[str]) -> _Heard:
    found, (extent, last) = lane.coverage(span, shows), _extent(lane, span)
    since, until = -END_OF_TIME if span.since is None else span.since, END_OF_TIME if span.until is None else span.until
    if extent and span.episode:
        since, until = max(since, extent[0]), min(until, extent[1] + 1)
    heard, losses = _listening(found), [each for each in found if each.loss]
    recorded = clipped(without(heard, _wiped(losses)), since, until)
    return _Heard(extent, last, (since, until), union(heard, _SLIVER // 2), recorded, losses)


def _extent(lane: Timeline, span: Span) -> tuple[Stretch | None, Run | None]:
    """Of the lane's runs, or of the episode. None for what is of no run, which is taken as complete."""
    first, last = lane.remembered(
        ("ends", span.part),
        lambda: [next(lane.runs(Span(part=span.part), newest_first=way, limit=1), None) for way in (False, True)],
    )
    if not span.episode:
        return (first.start, max(first.end, last.end)) if first and last else None, last
    episode = lane.episode(span.episode)
    if not (episode and has_clock(episode.start) and (run := lane.run(episode.run))):
        return None, last
    return (episode.start, max(run.end, episode.start) if episode.end is None else episode.end), last


def _listening(found: list[Coverage]) -> list[Stretch]:
    return union((each.start, each.end + 1) for each in found if each.loss is None)


def _wiped(found: list[Coverage]) -> list[Stretch]:
    return union((each.start, each.end + 1) for each in found if each.loss in _TOTAL)


def _has_any(timeline: Timeline, span: Span, shows: Sequence[str]) -> bool:
    """One episode may be forgotten while another of the same time is left."""
    return (
        (Shows.STEPS in shows and timeline.has_steps(StepFilter(span=span)))
        or (Shows.SIGHTINGS in shows and any(timeline.sightings(SightingFilter(span=span), limit=1)))
        or (Shows.POSES in shows and any(timeline.poses(span, limit=1)))
        or (Shows.NOTES in shows and any(timeline.notes(span, limit=1)))
    )
