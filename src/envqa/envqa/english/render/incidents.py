"""Incidents in English. Their times are told to the second."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from envqa.english.render.phrasing import capital, counted, joined, length_of_time, moment, told
from envqa.ithor.names import with_article
from envqa.query.results import Incident, Item, Sample, gravest
from envqa.query.senses import Senses
from envqa.query.sources import IncidentKind, Incidents
from envqa.records import Pose, Step
from envqa.records.stamps import SECOND, has_date
from envqa.records.types import Quantity

MOST_TOLD = 10


class _Words(NamedTuple):
    noun: str
    doing: str
    unwatched: str  # what it would take to tell


_WORDS: dict[str, _Words] = {
    IncidentKind.FAILURE: _Words("failed step", "fail", "no steps were recorded"),
    IncidentKind.COLLISION: _Words(
        "collision",
        "collide",
        "no topic that I read tells of collisions. Name one in a robot file (--robot), "
        "as in 'topics: {/collision_event: collide}'",
    ),
    IncidentKind.EMERGENCY_STOP: _Words(
        "emergency stop", "have an emergency stop", "no topic that I read tells of emergency stops"
    ),
    IncidentKind.STUCK: _Words("stall", "get stuck", "neither /rosout nor any recovery was recorded"),
    IncidentKind.DIAGNOSTIC_ERROR: _Words(
        "diagnostic error", "have a diagnostic error", "no such diagnostic was recorded"
    ),
    IncidentKind.LOW_BATTERY: _Words("low battery warning", "run low on battery", "its level was not recorded"),
    IncidentKind.LOCALISATION_JUMP: _Words(
        "localisation jump", "have a localisation jump", "no position on a map was recorded"
    ),
    IncidentKind.SILENT_SENSOR: _Words("sensor dropout", "have a sensor dropout", "I read no such sensor's topic"),
}
_ANY = _Words("incident", "have an incident", "nothing that would show one was recorded")


def _words(source: Incidents) -> _Words:
    return _WORDS[min(source.kinds)] if source.kinds and len(source.kinds) == 1 else _ANY


def _about(source: Incidents) -> str:
    return f" to do with {' or '.join(sorted(source.about)[:3])}" if source.about else ""


def having(source: Incidents) -> str:
    return _words(source).doing + _about(source)


def none_shown(source: Incidents) -> str:
    if source.kinds == frozenset({IncidentKind.STUCK}):
        return "nothing shows that I got stuck"
    return f"nothing shows {with_article(_words(source).noun)}{_about(source)}"


def unwatched(source: Incidents) -> str:
    return f"{capital(none_shown(source))}, but {_words(source).unwatched}."


def blind_to(kinds: Sequence[IncidentKind]) -> str:
    nouns = joined([f"{_WORDS[kind].noun}s" for kind in kinds], len(_WORDS))
    return nouns and f"My record would not show {nouns.replace(' and ', ' or ')}."


def how_many(source: Incidents, number: int) -> str:
    return f"There {'was' if number == 1 else 'were'} {counted(number, _words(source).noun)}{_about(source)}"


def by_kind(counts: Iterable[tuple[str, int]]) -> str:
    return joined([counted(count, _WORDS[kind].noun) for kind, count in counts])


def to_the_second(stamp: int, now: int) -> str:
    return moment(stamp, now) + f":{stamp // SECOND % 60:02}" * has_date(stamp)


def time_of_day(stamp: int, now: int) -> str:
    return to_the_second(stamp, now).rpartition("at ")[2].removesuffix(" on my clock")


def clause(incident: Incident, senses: Senses) -> str:
    """Without its time: "the emergency stop was on for 45 seconds"."""
    first, seconds = incident.shown_by[0], (incident.end - incident.start) / SECOND
    lasted = f" for {'at least ' * incident.is_open}{length_of_time(seconds)}" * (seconds >= 1)
    about, said = incident.about, f'"{incident.reason}"' * bool(incident.reason)
    match incident.name:
        case IncidentKind.FAILURE if isinstance(first, Step):
            return f"I {told(first, senses)}"
        case IncidentKind.COLLISION:
            is_named = isinstance(first, Step) and first.args and not incident.reason
            main = f"I {told(first, senses)}" if isinstance(first, Step) and is_named else "I collided"
            said = said or f"by {about}" * isinstance(first, Sample)
        case IncidentKind.EMERGENCY_STOP:
            main = f"the emergency stop was on{lasted}" if lasted else "there was an emergency stop"
        case IncidentKind.STUCK:
            main = "I got stuck" + f", and hardly moved{lasted} on the way to a goal" * isinstance(first, Pose)
            if isinstance(first, Step):
                return f"{main}: I {told(first, senses)}"
        case IncidentKind.DIAGNOSTIC_ERROR:
            main = f'the diagnostic "{about}" reported an error{lasted}'
        case IncidentKind.LOW_BATTERY:
            is_measured = isinstance(first, Sample) and first.signal.quantity is Quantity.BATTERY
            main = f"the battery was {'under 20%' if is_measured else 'low'}{lasted}"
        case IncidentKind.LOCALISATION_JUMP:
            main = f"my localisation jumped by {incident.metres} m"
        case _ if isinstance(first, Sample) and first.signal.quantity is Quantity.FIX:
            main = f"the GPS {about} had no fix{lasted}"
        case _:
            main = f"the sensor {about} was silent{lasted}"
    return f"{main} ({said})" if said else main


def fact(incident: Incident, senses: Senses, now: int) -> str:
    return capital(f"{to_the_second(incident.start, now)} {clause(incident, senses)}".strip())


def in_turn(entries: Sequence[tuple[int, str]], now: int) -> str:
    """Each day is named once."""
    lines, last_day = [], None
    for stamp, text in entries:
        when = to_the_second(stamp, now)
        day = when.rpartition("at ")[0]
        when = f"at {time_of_day(stamp, now)}" if day == last_day and when else when
        lines.append(capital(f"{when} {text}.".strip()))
        last_day = day
    return " ".join(lines)


def listed(items: Sequence[Item], senses: Senses, now: int) -> str:
    incidents = gravest([item for item in items if isinstance(item, Incident)], MOST_TOLD)
    return in_turn([(each.start, clause(each, senses)) for each in incidents], now)


def kinds_in(items: Sequence[Item]) -> str:
    return by_kind(Counter(item.name for item in items if isinstance(item, Incident)).items())


def incidents_too(items: Sequence[Item]) -> str:
    return f"Meanwhile I had {kinds_in(items)}."
