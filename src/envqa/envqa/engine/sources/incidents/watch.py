"""Which sources would have shown an incident. Only with one of those does finding none mean that there was none."""

from envqa.engine.context import Context
from envqa.engine.sources.incidents.alarms import actions_for, signals_for, topics_for
from envqa.engine.sources.incidents.names import ALARMS, is_about
from envqa.engine.sources.incidents.sensors import sensor_coverage
from envqa.query.sources import IncidentKind, Incidents
from envqa.records.timeline import Span
from envqa.records.types import Shows


def showing(context: Context, source: Incidents, of_steps: list[str]) -> list[str]:
    """As `Coverage.shows` has them. `of_steps` are those that tell of any step."""
    found: list[str] = []
    for kind in sorted(source.kinds or IncidentKind, key=list(IncidentKind).index):
        if kind in (IncidentKind.FAILURE, IncidentKind.STUCK):
            found += [*of_steps, *[Shows.NOTES] * (kind is IncidentKind.STUCK)]
        elif kind is IncidentKind.LOCALISATION_JUMP:
            found.append(Shows.POSES)
        else:
            own = sorted(watchers(context, kind, None))
            found += [Shows.STEPS, *own] if own else [Shows.STEPS, Shows.NOTES]
    return list(dict.fromkeys(found))


def watchers(context: Context, kind: IncidentKind, about: frozenset[str] | None) -> set[str]:
    """The topics that are there for that very purpose."""
    if kind is IncidentKind.SILENT_SENSOR:
        heard = sensor_coverage(context, Span())
        return {each.shows for each in heard if each.loss is None and is_about(each.source, about)}
    if kind not in ALARMS:
        return {Shows.SIGNAL + s.topic for s in signals_for(context, kind) if is_about(f"{s.name} {s.part}", about)}
    return topics_for(context, kind) | {Shows.ACTION + action for action in actions_for(context, kind)}
