"""Which sources would have shown an incident. Only with one of those does finding none mean that there was none."""

from envqa.engine.context import Context
from envqa.engine.sources.incidents.alarms import actions_for, diagnostic_errors, signals_for, topics_for
from envqa.engine.sources.incidents.names import ALARMS, is_about
from envqa.engine.sources.incidents.sensors import sensor_coverage
from envqa.query.sources import IncidentKind, Incidents
from envqa.records.timeline import Span
from envqa.records.types import Quantity, Shows, Signal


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
        health = signals_for(context, kind)
        own = [s for s in health if is_about(f"{s.name} {s.part}", about) or _stayed_cool(context, s, about)]
        if about and not own:  # a symptom is in no diagnostic's name, but one may have reported it at another time
            told = {e.about for e in diagnostic_errors(context, Span()) if is_about(f"{e.about} {e.reason}", about)}
            own = [each for each in health if each.part in told]
        return {Shows.SIGNAL + each.topic for each in own}
    return topics_for(context, kind) | {Shows.ACTION + action for action in actions_for(context, kind)}


def _stayed_cool(context: Context, health: Signal, about: frozenset[str] | None) -> bool:
    """A diagnostic that has a thermometer, and never complained of anything, rules out overheating."""
    parts = [phrase.removesuffix("overheat") for phrase in about or () if phrase.endswith("overheat")]
    thermometers = (s for s in context.signals if s.quantity is Quantity.TEMPERATURE)
    if not (is_about(health.part, parts) and any(s.name.startswith(f"{health.name}/") for s in thermometers)):
        return False
    alike = [s for s in signals_for(context, IncidentKind.DIAGNOSTIC_ERROR) if is_about(s.part, parts)]
    readings = (held.sample for each in alike for held in context.trace(each, Span()).changes())
    return all(str(sample.value).startswith("ok") for sample in readings)
