"""Which of a memory's signals some words mean."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from envqa.english.lexicon.signal_words import (
    CELSIUS,
    DEGREES,
    MEASURABLE,
    PLAIN,
    QUALIFIERS,
    SIDES,
    UNITS,
    Unit,
    implied_by,
    of_quantity,
    terms_of,
)
from envqa.english.lexicon.words import split_name
from envqa.records.types import Quantity, Signal

Terms = frozenset[str]

# Where the same words fit several, the robot's own speed comes before a joint's, and a measurement before a command.
_ORDER = {Quantity.OTHER: 1, Quantity.ANGULAR_VELOCITY: 2, Quantity.VELOCITY: 2, Quantity.HEALTH: 5}
_COMMANDS = (Quantity.COMMANDED_SPEED, Quantity.COMMANDED_TURN_RATE)
_OF_THE_BODY = (Quantity.SPEED, Quantity.TURN_RATE, *_COMMANDS)
_OF_MACHINES = frozenset({"button", "switch", "safety", "contact", "hit"})
_NOT_THE_ROBOT = frozenset(terms_of(("fan", "wind", "motor", "pump", "link", "rpm", "blade", "clock", "cpu", "brush")))
# What the robot's speed is multiplied by, as a UR arm's `speed_scaling`.
_FACTORS = frozenset(terms_of(("scaling", "scale", "factor", "fraction", "override", "slider", "ratio", "multiplier")))
_ABOVE_GROUND = frozenset({"rel", "relative", "agl"})
_TELLING = frozenset({"rate", "angle", "distance", "count", "load", "strength", "direction"})  # of the hints
_ONE_EACH = (*_OF_THE_BODY, Quantity.LATITUDE, Quantity.LONGITUDE, Quantity.ALTITUDE, Quantity.FIX)


class Entry(NamedTuple):
    signal: Signal
    own: Terms  # in its name
    heads: Terms  # say what it measures, so one must be said
    terms: Terms  # may be said of it


@lru_cache(maxsize=4096)
def entry_of(signal: Signal) -> Entry:
    levels = [frozenset(terms_of(split_name(part))) for part in signal.name.split("/") if part]
    names, others = of_quantity(signal.quantity)
    heads = set(names)
    for level in reversed(levels) if not names or signal.name[0] != "/" or signal.kind == "state" else ():
        heads |= level - SIDES
        if any(term.isalpha() for term in level - PLAIN - SIDES):  # "/tank/level" is of the tank
            break
    if signal.quantity is Quantity.RANGE:
        heads |= frozenset().union(*levels) & {"lidar", "sonar"}
    own = frozenset(terms_of(split_name(signal.part))).union(*levels)
    topic = frozenset(terms_of(split_name(signal.topic)))
    heads |= implied_by(frozenset(heads)) - {"turn"}
    if "altitude" in own and own & _ABOVE_GROUND:
        heads |= {"altitude", "height"}
    return Entry(signal, own, frozenset(heads), own | topic | heads | others | implied_by(own))


class SignalLexicon:
    def __init__(self, signals: tuple[Signal, ...]) -> None:
        self.entries = [entry_of(signal) for signal in signals]
        self.terms: Terms = frozenset().union(*(entry.terms for entry in self.entries))
        self.words = frozenset(word for signal in signals for word in split_name(f"{signal.name} {signal.part}"))

    def fitting(self, said: Terms, hints: Terms = frozenset(), unit: Unit | None = None) -> list[Signal]:
        """Each term is accounted for. `hints` may be part of a name, or only of the sentence."""
        if not said <= self.terms:
            return []
        fits = (entry for entry in self.entries if said <= entry.terms and _is_named(entry, said, hints, unit))
        return [entry.signal for entry in fits if not unit or unit_for(entry.signal, unit)]

    def of(self, *quantities: Quantity) -> list[Signal]:
        return [entry.signal for entry in self.entries if entry.signal.quantity in quantities]


@lru_cache(maxsize=8)
def signal_lexicon(signals: tuple[Signal, ...]) -> SignalLexicon:
    return SignalLexicon(signals)


def _is_named(entry: Entry, said: Terms, hints: Terms, unit: Unit | None) -> bool:
    signal, all_said = entry.signal, said | hints
    leaf = frozenset(terms_of(split_name(signal.name.rpartition("/")[2])))
    is_guessed = signal.quantity in (Quantity.OTHER, Quantity.TEMPERATURE, Quantity.VOLTAGE, Quantity.CURRENT)
    qualifiers = QUALIFIERS & (leaf if is_guessed else entry.own if signal.quantity is Quantity.RANGE else frozenset())
    if (qualifiers | (entry.heads & {"turn"})) - all_said:
        return False
    if (hints & _TELLING) - entry.terms - ({"rate"} if "speed" in said else set()):
        return False
    if signal.quantity is Quantity.OTHER and said <= {"speed", "turn"} and entry.own & (_NOT_THE_ROBOT | _FACTORS):
        return False
    if signal.kind == "flag":  # `/estop/released` is not the emergency stop
        meant = {term for term in leaf - PLAIN - SIDES if term.isalpha()}
        if signal.quantity is not Quantity.CHARGING and meant - all_said - _OF_MACHINES:
            return False
    has_the_unit = bool(unit and signal.unit and said & entry.own)
    is_by_unit = bool(unit and unit.term in entry.heads)
    is_by_hint = bool(hints & entry.heads - (PLAIN - entry.own) and said & entry.own)
    is_health = signal.quantity is Quantity.HEALTH and bool(hints & {"status", "state"} and said & entry.own)
    is_generic = not said & entry.heads - PLAIN and not said & entry.own - PLAIN and not said & MEASURABLE
    return (bool(said & entry.heads) and not is_generic) or has_the_unit or is_by_unit or is_by_hint or is_health


def unit_for(signal: Signal, said: Unit) -> Unit | None:
    """What turns a number in the unit that was said into the signal's own. None if they do not go together."""
    entry = entry_of(signal)
    if signal.kind != "number":
        return None
    if said == DEGREES and "temperature" in entry.heads:
        said = CELSIUS
    last = split_name(signal.name)[-1:]
    own = UNITS.get(split_name(signal.unit.replace("°", "degrees "))) if signal.unit else UNITS.get(last)
    if signal.unit in (said.si, said.symbol) and said.symbol != "g":
        return said if signal.unit == said.si else Unit(said.symbol, said.symbol)
    if own and own.si == said.si:
        return said._replace(scale=said.scale / own.scale, offset=(said.offset - own.offset) / own.scale)
    is_plausible = not said.term or said.term in entry.terms or said.symbol == "%"
    return said if not (own or signal.unit) and is_plausible and said != DEGREES else None


def chosen(fits: Sequence[Signal], said: Terms, *, of_all: bool = False) -> list[Signal]:
    """By convention. Several are left where the choice is open, or where `of_all` asks about every one that fits."""
    if not fits:
        return []
    best = min(_order(signal, said) for signal in fits)
    fits = sorted((signal for signal in fits if _order(signal, said) == best), key=_preference)
    if fits[0].quantity in _ONE_EACH:
        return [fits[0]]
    distinct: dict[Terms, Signal] = {}  # a driver may report the same on a topic and in its diagnostics
    for signal in fits:
        distinct.setdefault(_unsaid(signal, said), signal)
    is_whole = fits[0].quantity in (Quantity.ACCELERATION, Quantity.BATTERY) or fits[0].kind != "number"
    if frozenset() in distinct and (is_whole or not of_all):
        return [distinct[frozenset()]]
    nearest = [signal for rest, signal in distinct.items() if not any(other < rest for other in distinct)]
    return list(distinct.values()) if of_all and len({signal.unit for signal in fits}) == 1 else nearest


def _order(signal: Signal, said: Terms) -> int:
    if signal.quantity in _COMMANDS:
        return 0 if "command" in said else 3
    entry = entry_of(signal)
    if signal.quantity is Quantity.EFFORT and "force" in said:
        return 2 if signal.unit == "N" else 3  # a force sensor, then a sliding joint's force, then a joint's torque
    if "altitude" in entry.heads and entry.own & _ABOVE_GROUND:
        return -1  # how high it flew is from the ground, and GPS counts from the sea
    if signal.quantity is Quantity.VELOCITY and "wheel" in entry.own - said:
        return 4
    if signal.quantity in (Quantity.POSITION, Quantity.ALTITUDE) and not said & entry.own & entry.heads:
        return 2  # a lift's own `height` before a joint's
    return _ORDER.get(signal.quantity, 0)


def _preference(signal: Signal) -> tuple[bool, bool, bool, int, str]:
    is_fused = bool(re.search("filtered|ekf|fused", signal.topic))
    is_main = signal.topic.rpartition("/")[2] in ("odom", "odometry", "cmd_vel")
    return signal.topic.endswith("diagnostics"), not is_fused, not is_main, len(signal.name), signal.name


def _unsaid(signal: Signal, said: Iterable[str]) -> Terms:
    names, others = of_quantity(signal.quantity)
    return entry_of(signal).own.difference(PLAIN, said, names - {"roll", "pitch"}, others)
