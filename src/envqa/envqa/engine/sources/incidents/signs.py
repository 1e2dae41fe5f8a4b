"""Several signs of one event are one incident."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from envqa.query.results import Incident, Sample, Spell, end_of, start_of
from envqa.query.sources import IncidentKind
from envqa.records import Note, Pose, Step
from envqa.records.stamps import has_clock

_MOST_SHOWN = 4


def sign(kind: IncidentKind, record: Step | Note | Pose | Sample, reason: str = "", about: str = "") -> Incident:
    start, end, episode = start_of(record), end_of(record), getattr(record, "episode", "")
    return Incident(name=kind, start=start, end=end, shown_by=(record,), reason=reason, about=about, episode=episode)


def lasting(kind: IncidentKind, spell: Spell, reason: str = "", about: str = "") -> Incident:
    """Of a signal's spell, which has a second reading only if that ended it."""
    first, is_open = sign(kind, spell.shown_by[0], reason, about), len(spell.shown_by) < 2
    return replace(first, start=spell.start, end=spell.end, is_open=is_open)


def joined(signs: Iterable[Incident], within: int) -> Iterator[Incident]:
    """In order of time. The first sign that gives a reason gives the incident's."""
    whole: Incident | None = None
    for each in sorted(signs, key=lambda each: each.start):
        if whole and has_clock(each.start) and each.start - whole.end <= within:
            last = max(whole, each, key=lambda incident: incident.end)
            whole = replace(
                whole,
                end=last.end,
                is_open=last.is_open,
                shown_by=(*whole.shown_by, *each.shown_by)[:_MOST_SHOWN],
                reason=whole.reason or each.reason,
                about=whole.about or each.about,
            )
        else:
            yield from filter(None, [whole])
            whole = each
    yield from filter(None, [whole])
