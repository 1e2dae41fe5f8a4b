"""Sensors that fall silent while the rest of the recording goes on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.sources.incidents.alarms import message_of
from envqa.engine.sources.incidents.names import sensor_in, spaced
from envqa.engine.sources.incidents.signs import lasting, sign
from envqa.engine.stretches import union, without
from envqa.query.results import Incident, Sample, Stretch
from envqa.query.sources import IncidentKind
from envqa.records import Coverage, Run
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span
from envqa.records.types import Medium, Quantity, Shows, Signal

_KIND = IncidentKind.SILENT_SENSOR
_SENSED = (Quantity.RANGE, Quantity.LATITUDE, Quantity.ACCELERATION, Quantity.POSITION, Quantity.SPEED)
_ON_DEMAND = re.compile(r"amcl|initial|goal|cmd|command|plan|diagnostic|info$")
_NO_DATA = re.compile(r"^(error|stale)\b.*\b(no (data|events|messages?|scans?|images?)|timeout|timed out|disconnected)")
_HOLE = 2 * SECOND
_EARLY = 10 * SECOND  # nodes are not all shut down at once
_EARLY_CAMERA = 60 * SECOND  # some send only a snapshot now and then


def sensor_coverage(context: Context, span: Span) -> list[Coverage]:
    """With the losses of the recording as a whole."""
    sensed = {Shows.SIGNAL + each.topic for each in context.signals if each.quantity in _SENSED}
    shows = [
        each
        for each in context.shown or ()
        if each in (Shows.POSES, Shows.FRAMES, *sensed) or (each.startswith(Shows.SIGNAL) and sensor_in(each))
    ]
    found = context.timeline.coverage(span, shows) if shows else []
    return [each for each in found if each.loss or _is_steady(each.source, each.shows)]


@lru_cache(maxsize=1 << 12)
def _is_steady(topic: str, shows: str) -> bool:
    """Localisation may publish only while the robot moves."""
    is_localisation = shows == Shows.POSES and not sensor_in(topic)
    return bool(topic) and not (is_localisation or _ON_DEMAND.search(topic))


def silent_sensors(context: Context, span: Span) -> list[Incident]:
    found = sensor_coverage(context, replace(span, since=None, until=None))
    topics, holes = defaultdict[tuple[int, str], list[Coverage]](list), list[Incident]()
    losses = defaultdict[str, list[Stretch]](list)
    for each in found:
        topics[each.run, each.source] += [each] * (each.loss is None)
        losses[each.source] += [(each.start, each.end + 1)] * (each.loss is not None)
    runs = context.runs({key for key, _ in topics}, Span())
    for (key, topic), heard in topics.items():
        if heard and (run := runs[key]):
            lost = union(stretch for source in {"", topic} for stretch in losses[source])
            holes += _holes(context, run, topic, heard, lost)
    for report in _reported(context, span):
        same = (at for at, hole in enumerate(holes) if _is_same(hole, report))
        if (at := next(same, None)) is None:
            holes.append(report)
        else:
            holes[at] = replace(holes[at], reason=report.reason, shown_by=(*holes[at].shown_by, *report.shown_by))
    return [*holes, *(lost for lost in _lost_fixes(context, span) if not any(_is_same(each, lost) for each in holes))]


def _lost_fixes(context: Context, span: Span) -> Iterator[Incident]:
    """A receiver that has yet to find its first fix has lost nothing."""
    for signal in (each for each in context.signals if each.quantity is Quantity.FIX):
        trace = context.trace(signal, span)
        found: dict[int, int] = {}
        for sample, _, _ in trace.changes():
            if sample.value != "none":
                found.setdefault(sample.run, sample.stamp)
        for spell in trace.spells(lambda value: value == "none"):
            if found.get(spell.shown_by[0].run, spell.start) < spell.start:
                yield lasting(_KIND, spell, "", signal.topic)


def _is_of_a_robot(context: Context, run: Run) -> bool:
    """A simulator sends nothing between its steps."""
    episode = next(context.timeline.episodes_in(Span(part=context.timeline.part_of(run.run))), None)
    return run.medium in (Medium.BAG, Medium.LIVE) and not (episode and episode.renderer)


def _holes(context: Context, run: Run, topic: str, heard: list[Coverage], lost: list[Stretch]) -> Iterator[Incident]:
    if len(heard) == 1 and run.end - heard[0].end <= _EARLY:
        return
    stretches = union((each.start, each.end) for each in heard)
    early = _EARLY_CAMERA if heard[0].shows == Shows.FRAMES else _EARLY
    for (start, since), until in zip(stretches, [*(s for s, _ in stretches[1:]), None], strict=True):
        left = without([(since, until or run.end)], lost)
        is_long = any(end - begin > (_HOLE if until else early) for begin, end in left)
        if since > start and is_long and _is_of_a_robot(context, run):
            silence = Sample(signal=Signal(name=topic, topic=topic, kind="state"), stamp=since, value="silent")
            hole = sign(_KIND, replace(silence, run=run.run), about=topic)
            yield replace(hole, end=until or run.end, is_open=until is None)


def _reported(context: Context, span: Span) -> Iterator[Incident]:
    for signal in context.signals:
        if signal.quantity is Quantity.HEALTH and sensor_in(signal.name):
            for spell in context.trace(signal, span).spells(lambda v: bool(_NO_DATA.search(spaced(str(v))))):
                yield lasting(_KIND, spell, message_of(spell), signal.part or signal.name)


def _is_same(hole: Incident, report: Incident) -> bool:
    return sensor_in(hole.about) == sensor_in(report.about) and hole.start <= report.end and report.start <= hole.end
