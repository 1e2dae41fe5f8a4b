"""What the record lacks, in English."""

from collections.abc import Sequence

from envqa.english.render.phrasing import capital, counted, joined, moment
from envqa.query.results import Gap, Stretch
from envqa.records.stamps import SECOND, has_date, to_datetime
from envqa.records.types import Loss

_MOST_TOLD = 3
_GONE = {Loss.FORGOTTEN: "was forgotten", Loss.DROPPED: "was dropped to keep within the disk budget"}
_RECORDS = {
    "steps": "record",
    "signal:": "record of that signal",
    "poses": "record of positions",
    "notes": "record of the log",
    "sightings": "record of sightings",
}


def gap_sentences(gaps: Sequence[Gap], now: int) -> list[str]:
    """For an answer that stands for the rest of the time."""
    return list(dict.fromkeys(_partly(gap, now) for gap in gaps))[: 2 * _MOST_TOLD]


def blank_sentence(gaps: Sequence[Gap], now: int) -> str:
    """For a time of which nothing is recorded."""
    gap = next((gap for gap in gaps if gap.cause in _GONE), gaps[0])
    if gap.cause in _GONE:
        return f"My record of that time {_GONE[gap.cause]}, so I cannot tell."
    if gap.topics:
        topics = joined(gap.topics[:_MOST_TOLD])
        return f"The recording has {topics}, but its messages could not be read, so I cannot tell."
    if gap.goes_on and gap.recorded and not gap.robot:
        return f"I have not been recording since {_since(gap, now)}, so I cannot tell."
    near = sorted({stretch for each in gaps for stretch in each.recorded})[:_MOST_TOLD]
    nearest = f" The nearest that I recorded is {_stretches(near, now)}." if near else ""
    return f"I have no {_RECORDS.get(gap.records, 'record')} for that time, so I cannot tell.{nearest}"


def _partly(gap: Gap, now: int) -> str:
    whose = f"{gap.robot}'s" if gap.robot else "my"
    record = f"{whose} {_RECORDS.get(gap.records, 'record')}"
    lead = record if gap.robot else capital(record)
    if gap.cause in _GONE:
        return f"Part of {whose} record {_GONE[gap.cause]}, and this leaves it out."
    if gap.cause is not Loss.UNHEARD:
        how = "could not be read" if gap.cause is Loss.SKIPPED else "never reached it"
        many = counted(gap.messages, "entry").replace("entrys", "entries") if gap.messages else "some entries"
        return f"{lead} has a gap: {many} {how}, and this leaves {'it' if gap.messages == 1 else 'them'} out."
    inside = [(s, u) for s, u in gap.recorded if not any(since < u and s < until for since, until in gap.missing)]
    is_of_that_time = bool(inside) and any(gap.missing[0][0] <= u and s <= gap.missing[-1][1] for s, u in inside)
    stopped = (
        f" I have not been recording since {_since(gap, now)}."
        if gap.goes_on and gap.recorded and not gap.robot
        else ""
    )
    if is_of_that_time and len(inside) == len(gap.recorded) <= _MOST_TOLD:
        return f"{lead} has a gap: it covers only the time {_stretches(inside, now)}.{stopped}"
    if len(gap.missing) <= _MOST_TOLD:
        return f"{lead} has a gap: nothing was recorded {_stretches(gap.missing, now)}.{stopped}"
    extent = gap.recorded or gap.missing
    whole = _stretches([(extent[0][0], extent[-1][1])], now)
    return f"{lead} {whole} has {len(gap.missing):,} gaps, which this leaves out.{stopped}"


def _since(gap: Gap, now: int) -> str:
    return moment(max(until for _, until in gap.recorded), now).replace("at ", "", 1).removeprefix("on ")


def _stretches(stretches: Sequence[Stretch], now: int) -> str:
    """Times of day are told to the second, so stretches that are closer than that are told as one."""
    told: list[Stretch] = []
    for since, until in stretches:
        if told and has_date(since) and since - told[-1][1] < SECOND:
            told[-1] = told[-1][0], max(until, told[-1][1])
        else:
            told.append((since, until))
    return joined([_stretch(since, until - 1, now) for since, until in told])


def _stretch(since: int, until: int, now: int) -> str:
    if not has_date(until):
        return f"from {since / SECOND:.1f} s to {until / SECOND:.1f} s on my clock, which had no date"
    (day, _, start), (last_day, _, end) = (moment(stamp, now).rpartition("at ") for stamp in (since, until))
    if not has_date(since):
        return f"before {end} {last_day}".strip()
    if until - since < 180 * SECOND:
        start, end = (f"{to_datetime(stamp):%H:%M:%S}" for stamp in (since, until))
    if day == last_day:
        return f"{f'at {start}' if start == end else f'from {start} to {end}'} {day or 'today'}".strip()
    return f"from {start} {day.strip() or 'today'} to {end} {last_day.strip() or 'today'}"
