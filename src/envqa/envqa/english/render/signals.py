"""Answers about signals and stays. Each names the signal that it took, with its unit, and times to the second."""

import re
from collections.abc import Sequence

from envqa.english.render.incidents import time_of_day, to_the_second
from envqa.english.render.measures import MEASURES
from envqa.english.render.phrasing import amount, capital, counted, joined, the, times
from envqa.english.render.readings import INSTANT, called, condition, either, how_long, value_of
from envqa.english.render.wording import MOST_FACTS, Wording, sentences
from envqa.query.base import Field
from envqa.query.measures import Count, Duration, Exists, Share, Stat, Values
from envqa.query.queries import Select
from envqa.query.results import Glitch, Result, Sample, Spell
from envqa.query.sources import Signals, SignalSpells, Visits
from envqa.records.stamps import SECOND
from envqa.records.types import Quantity, Signal

_A_SPOT = re.compile("charg|dock|station|base|home|desk|table|shelf|door|gate|point|stand|pad")
STATS = {
    "min": "lowest", "max": "highest", "mean": "mean", "first": "first value", "last": "value", "change": "change",
    "rise": "rise", "fall": "fall",
}  # fmt: skip
_CAVEATS = {
    Quantity.COMMANDED_SPEED: "That is what was commanded, and not a measurement.",
    Quantity.COMMANDED_TURN_RATE: "That is what was commanded, and not a measurement.",
}


def signal_sentence(words: Wording, query: Select, result: Result) -> str:
    """Empty where the general wording serves."""
    source = query.source
    signal = _signal(result)
    if isinstance(source, Signals):
        told = _of_readings(words, query, source, result)
    elif isinstance(source, SignalSpells | Visits):
        told = "" if query.group_by and not query.across else _of_spells(words, query, source, result)
    else:
        return ""
    has_gravity = signal and signal.quantity is Quantity.ACCELERATION and signal.part in ("", "z")
    return told and sentences(
        _opened(told), signal and _CAVEATS.get(signal.quantity), has_gravity and "Gravity is included."
    )


def glitch_sentence(glitches: Sequence[Glitch], now: int) -> str:
    if not glitches:
        return ""
    worst = max(glitches, key=lambda glitch: abs(float(glitch.peak.value)))
    peak, others = worst.peak, len({(glitch.peak.run, glitch.start) for glitch in glitches}) - 1
    return (
        f"The speed's reading leapt to {value_of(peak.value, peak.signal)} {to_the_second(peak.stamp, now)}, "
        f"but the positions show {value_of(worst.speed, peak.signal)} then, so they stand in for that glitch"
        f"{f' and {others} more' * bool(others)}."
    )


def _opened(told: str) -> str:
    """A sentence may begin with a signal's own name, whose case must stay."""
    return re.sub(r"(?:^|(?<=\. ))(?:my|the) ", lambda word: capital(word[0]), told)


def _signal(result: Result) -> Signal | None:
    items = (record for item in (*result.evidence, *result.related) for record in getattr(item, "shown_by", [item]))
    return next((item.signal for item in items if isinstance(item, Sample)), None)


def _then(words: Wording, source: Signals | SignalSpells | Visits) -> str:
    other = getattr(source, "whenever", None)
    return (f" {words.whenever(other)}" if other else "") + words.then


def _value(words: Wording, sample: Sample) -> str:
    return f"{value_of(sample.value, sample.signal, words.reading.unit)} {to_the_second(sample.stamp, words.now)}"


def _of_readings(words: Wording, query: Select, source: Signals, result: Result) -> str:
    measure, then, unit = query.measure, _then(words, source), words.reading.unit
    samples = [item for item in result.evidence if isinstance(item, Sample)]
    if words.reading.verbs.get((source, "switch")):
        return _switches(words, query, source, samples)
    if not samples:
        return ""
    sample, signal = samples[-1], samples[-1].signal
    size, among = " either way" * source.size, f" among {len(source.names)} signals" * (len(source.names) > 1)
    if isinstance(measure, Stat) and query.group_by:
        name = f"{STATS[measure.of]}{' value' * (measure.of in ('min', 'max'))}{size}" + f" of {min(source.names)}" * (
            not among
        )
        if query.across == "mean":
            return f"Per {query.group_by}, the {name}{then} averaged {value_of(result.value, signal, unit)}."
        if query.across:
            best = value_of(result.rows[0][0], signal, unit)
            return f"{joined(list(map(str, result.values)))} had the {name}{then}: {best}."
        cells = [
            f"{key} was {'unknown' if value is None else value_of(value, signal, unit)}" for key, value in result.rows
        ]
        when = f", {to_the_second(sample.stamp, words.now)}" * (measure.of == "last" and query.group_by is Field.NAME)
        lead = f"The {name}{then}: " * (not when or bool(then))
        return f"{lead}{joined(cells)}{when}."
    if query.pick and query.pick.end in ("highest", "lowest") and len(samples) == 1:
        lead = f"At {the(result.value)}. " if measure == Values(Field.PLACE) else ""
        return lead + _extreme(words, source, sample, query.pick.end)
    if measure == Values(Field.VALUE):
        return f"{either(source.names)} was {joined([value_of(value, signal) for value in result.values])}{then}."
    if not isinstance(measure, Stat):
        return ""
    value = value_of(result.value, signal, unit and unit._replace(offset=0) if samples[1:] else unit)
    if measure.of in ("min", "max"):
        return _extreme(words, source, sample, STATS[measure.of])
    if measure.of == "mean":
        return f"{called(signal)} averaged {value}{size}{then}."
    if measure.of in ("first", "last"):
        is_timed = query.scope.at and any(map(str.isdigit, then))
        lead = "" if query.scope.at else f"By its {measure.of} reading{then}, "
        tail = f",{then}" * bool(then and not lead and not is_timed)
        return f"{lead}{called(signal)} was {_value(words, sample)}{tail}."
    pairs = zip(samples[::2], samples[1::2], strict=False)
    legs = joined([f"from {_value(words, a)} to {_value(words, b)}" for a, b in pairs], MOST_FACTS)
    verb = {"change": "changed by", "rise": "rose by", "fall": "fell by"}[measure.of]
    value = value.replace("%", " percentage points")
    return f"{called(signal)} {verb} {value}{' in all' * (result.matched > 1)}{then}{f': {legs}' * bool(legs)}."


def _extreme(words: Wording, source: Signals, sample: Sample, end: str) -> str:
    verb = "peaked at" if end == "highest" else "was lowest at"
    then, count = _then(words, source), len(source.names)
    return sentences(
        f"{called(sample.signal)} {verb} {_value(words, sample)}{f',{then}' * bool(then)}.",
        count > 1 and f"That is the {end} of {count} signals.",
        source.size and "Either direction counts.",
    )


def _switches(words: Wording, query: Select, source: Signals, samples: list[Sample]) -> str:
    lead = ("Yes." if samples else "No.") * isinstance(query.measure, Exists)
    changes = joined([f"to {_value(words, sample)}" for sample in samples], MOST_FACTS)
    told = f"changed {changes}" if changes else f"did not change{words.then}"
    return sentences(lead, f"{min(source.names)} {told}.")


def _was(words: Wording, source: SignalSpells | Visits, result: Result, spell: Spell | None, *, no: str = "") -> str:
    """ "/odom/speed was above 1 m/s", "I was not in aisle 3"."""
    if isinstance(source, Visits):
        place = the(spell.name) if spell else words.thing(source.places) if source.places else "any named place"
        return f"I was {no}{'at' if _A_SPOT.search(place) else 'in'} {place}"
    if activity := words.reading.verbs.get(source):
        return f"By {joined(sorted(source.names), 3)}, I was {no}{activity}"
    name, signal = spell.name if spell else either(source.names), _signal(result)
    if signal and signal.name == name:
        if signal.quantity is Quantity.CHARGING and source.values == frozenset({True}):
            return f"By {name}, I was {no}charging"
        name = called(signal)
    return f"{name} was {no}{condition(source, _signal(result), words.reading.unit)}"


def _stretch(words: Wording, spell: Spell) -> str:
    if (spell.end - spell.start) / SECOND < INSTANT:
        return to_the_second(spell.start, words.now)
    start = to_the_second(spell.start, words.now).replace("at ", "from ", 1)
    is_open = isinstance(spell.shown_by[0], Sample) and len(spell.shown_by) < 2
    return f"{start} to {'at least ' * is_open}{time_of_day(spell.end, words.now)}"


def _of_spells(words: Wording, query: Select, source: SignalSpells | Visits, result: Result) -> str:
    measure, then = query.measure, _then(words, source)
    spells = [item for item in result.evidence if isinstance(item, Spell)]
    if isinstance(measure, Share) and isinstance(measure.matching, SignalSpells) and measure.weight == "duration":
        share = amount(result.value, "percent")
        return f"{_was(words, measure.matching, result, None)} for {share} of the time that was recorded{then}."
    if query.group_by:
        if query.group_by is not Field.PLACE or query.across == "mean" or not result.rows:
            return ""
        number = amount(result.rows[0][0], result.columns[0].type)
        what = "time" if isinstance(measure, Duration) else "visits"
        return f"{capital(joined(list(map(the, result.values))))} had the {query.across} {what}{then}: {number}."
    lead = ("Yes." if result.value else "No.") if isinstance(measure, Exists) else ""
    if not spells:
        nearest = [item for item in result.related if isinstance(item, Sample)][:1]
        is_never = not (query.scope.at or isinstance(source, Visits))
        told = f"{_was(words, source, result, None, no='never ' if is_never else 'not ')}{then}."
        is_extreme = is_never and isinstance(source, SignalSpells) and (source.above is None) != (source.below is None)
        nearest = [] if words.reading.verbs.get(source) else nearest
        how = "The nearest that it came was" if is_extreme else "It was"
        return sentences(lead, told, *(f"{how} {_value(words, s)}." for s in nearest if is_extreme or not is_never))
    if measure in (Values(Field.PLACE), Count(Values(Field.PLACE))) and isinstance(source, Visits):
        places = (
            counted(result.value, "place") if isinstance(measure, Count) else joined(list(map(the, result.values)), 40)
        )
        return f"By my positions, I was in {places}{then}."
    if measure == Values(Field.NAME) and isinstance(source, SignalSpells):
        verb = "were" if result.rows[1:] else "was"
        return f"{joined(result.values)} {verb} {condition(source, _signal(result), words.reading.unit)}{then}."
    was, last = _was(words, source, result, spells[-1]), _stretch(words, spells[-1])
    if isinstance(measure, Count) and not measure.distinct:
        last = "the last time " * (result.value > 1) + last
        return f"{_was(words, source, result, None)} {times(result.value)}{then}, {last}."
    if isinstance(measure, Duration) and measure.stat in ("sum", "mean") and result.matched > 1:
        how = "in all" if measure.stat == "sum" else "on average"
        stretches = f"{result.matched:,} stretches"
        return f"{_was(words, source, result, None)} for {how_long(result.value)} {how}{then}, over {stretches}."
    if len(spells) > 1 or not (isinstance(measure, Exists | Duration | Values) and len(result.rows) == 1):
        return MEASURES[type(measure)][1](words, query, result)
    lead = f"At {the(result.value)}." if measure == Values(Field.PLACE) else lead
    length = how_long((spells[0].end - spells[0].start) / SECOND)
    others = "That is the latest of several times." * (measure == Exists() and result.matched > 1)
    if isinstance(measure, Exists) and not result.value and result.matched == 1:
        others = "That was the only time."
    return sentences(lead, f"{was} for {length}, {last}.", others)
