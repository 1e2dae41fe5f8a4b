"""Signals' values and conditions in English."""

import math

from envqa.english.lexicon.signal_words import DEGREES, Unit
from envqa.english.lexicon.words import split_name
from envqa.english.render.phrasing import joined, length_of_time
from envqa.query.sources import SignalSpells
from envqa.records.types import Quantity, Signal, Value

_PLACES = (Quantity.LATITUDE, Quantity.LONGITUDE)
_OF_A_PART = {
    Quantity.TEMPERATURE: "temperature",
    Quantity.VOLTAGE: "voltage",
    Quantity.CURRENT: "current",
    Quantity.EFFORT: "effort",
}
_NOUNS = _OF_A_PART | {
    Quantity.SPEED: "my speed",
    Quantity.TURN_RATE: "my turn rate",
    Quantity.COMMANDED_SPEED: "the commanded speed",
    Quantity.BATTERY: "the battery level",
    Quantity.RANGE: "the distance to the nearest obstacle",
}
_UNSAID = ("state", "status", "joint", "data", "temp")
INSTANT = 1e-3  # seconds; a spell of one reading has no length that was measured


def digits(value: float, significant: int) -> str:
    """Never with an exponent, and with all of its whole part."""
    decimals = min(max(significant - 1 - math.floor(math.log10(abs(value) or 1)), 0), 9)
    text = f"{round(value, decimals) + 0.0:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def short_value(value: Value, signal: Signal | None) -> str:
    if isinstance(value, bool | str):
        return value if isinstance(value, str) else "yes" if value else "no"
    return digits(value, 5 if signal and signal.quantity not in _PLACES else 10)


def value_of(value: Value, signal: Signal | None, unit: Unit | None = None) -> str:
    """With its unit, and also in the one that was asked for."""
    if isinstance(value, bool | str):
        return f'"{value}"' if isinstance(value, str) else str(value).lower()
    own = signal.unit if signal else ""
    text = _with_unit(digits(value, 10 if signal and signal.quantity in _PLACES else 3 + (abs(value) >= 10)), own)
    unit = unit or (DEGREES if own == "rad" else None)
    if unit and (unit.scale, unit.offset) != (1, 0):
        return f"{text} ({_with_unit(digits((value - unit.offset) / unit.scale, 3), unit.symbol)})"
    return text


def _with_unit(number: str, unit: str) -> str:
    return f"{number}{' ' * (unit not in ('', '%', '°'))}{unit}"


def called(signal: Signal) -> str:
    """As a person would, and with its source: "the battery level (/battery_state/percentage)"."""
    noun = _NOUNS.get(signal.quantity)
    if noun is None:
        return signal.name
    levels = signal.name.strip("/").split("/")
    if signal.quantity in _OF_A_PART:
        part = signal.part.rpartition(":")[2] or (levels[-2] if levels[1:] else levels[0])
        owner = [word for word in split_name(part) if word not in _UNSAID and word not in noun]
        noun = " ".join(("the", *owner, noun))
    return f"{noun} ({signal.name})"


def either(names: frozenset[str]) -> str:
    return joined(sorted(names), 6).replace(" and ", " or ")


def condition(source: SignalSpells, signal: Signal | None = None, unit: Unit | None = None) -> str:
    """ "below 20%"."""
    if source.values:
        return " or ".join(sorted(value_of(value, signal) for value in source.values))
    sides = (("above", source.above), ("below", source.below))
    bounds = " and ".join(f"{side} {value_of(round(n, 3), signal, unit)}" for side, n in sides if n is not None)
    return bounds + " either way" * source.size if bounds else "known"


def how_long(seconds: float) -> str:
    return "a moment" if 0 < seconds < INSTANT else length_of_time(seconds)
