"""A clause about a signal, tied to the signals that it may mean."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon.signal_lexicon import SignalLexicon, entry_of, unit_for
from envqa.english.lexicon.signal_words import DEGREES, MEASURABLE, OPPOSITES, PLAIN, terms_of
from envqa.english.lexicon.words import GUARDED, split_name
from envqa.english.parse.signals.frames import Frame
from envqa.records.types import Quantity, Signal, Value

if TYPE_CHECKING:
    from envqa.english.parse.tree import Event

States = Callable[[Signal], frozenset[str]]  # those that a signal has been in

_OF_MOTION = (Quantity.SPEED, Quantity.TURN_RATE, Quantity.VELOCITY, Quantity.COMMANDED_SPEED)
_FIXES: frozenset[Value] = frozenset({"fix", "sbas", "gbas"})
_RTK: frozenset[Value] = frozenset({"gbas"})
_LINKS = frozenset({"for", "to", "in", "on", "at", "of", "the"})
_BY_UNIT = {"%": "battery", "°": "temperature"}


class Gauge(Struct, frozen=True, kw_only=True):
    """Without `fits`, the memory has no such signal."""

    frame: Frame
    fits: tuple[Signal, ...] = ()
    values: frozenset[Value] | None = None  # of a flag or a state
    anchor: "Event | None" = None
    relation: str = ""  # to the anchor: "throughout", at its "start" or "end", or just "before" or "after"
    anchor_words: str = ""
    charging: tuple[Signal, ...] = ()  # tells which way a current flows

    @property
    def is_condition(self) -> bool:
        return self.frame.has_bounds or bool(self.frame.activity or self.values)

    @property
    def is_lost_fix(self) -> bool:
        return "none" in (self.values or ()) and all(signal.quantity is Quantity.FIX for signal in self.fits)

    @property
    def is_numeric(self) -> bool:
        """Then no step could be meant."""
        frame = self.frame
        is_measured = frame.has_bounds or frame.stat or frame.leaning or frame.change or frame.terms & MEASURABLE
        return not (frame.activity or self.values) and bool(is_measured or frame.is_spelled)


def gauge_of(frame: Frame, lexicon: SignalLexicon, states: States, *, widely: bool) -> Gauge | None:
    """`widely` also tries the words as any signal's states, which is slow, and as a signal that is not there."""
    frame = _settled(frame)
    if frame.activity:
        parts = [s for s in lexicon.of(*_OF_MOTION) if frame.terms <= entry_of(s).terms]
        fits = [s for s in parts if not frame.terms or s.quantity is Quantity.VELOCITY or "command" in frame.terms]
        if fits and frame.polarity is None:
            activity = {"moving": "still", "still": "moving"}[frame.activity] if frame.negated else frame.activity
            return Gauge(frame=replace(frame, activity=activity, negated=False), fits=tuple(fits))
        word = "idle" if frame.activity == "still" else "moving"
        harmless = frozenset(terms_of(("moving",)) if frame.terms & {"manual", "auto"} else ())
        frame = replace(frame, activity="", terms=frame.terms | (frozenset(terms_of((word,))) - harmless))
    if not frame.terms and not frame.hints & {"state", "status"}:
        return None
    gauge = (
        _of_gps(frame, lexicon, states) or _by_name(frame, lexicon) or _by_state(frame, lexicon, states, widely=widely)
    )
    gauge = gauge or _by_number(frame, lexicon, states)
    is_measurable = frame.terms & MEASURABLE or (frame.is_spelled and frame.has_bounds)
    return gauge or (Gauge(frame=frame) if widely and is_measurable and _is_missing(frame, lexicon) else None)


def _is_missing(frame: Frame, lexicon: SignalLexicon) -> bool:
    """Whether the words name a signal that is not there, and not one that is, among words that were not understood."""
    if len(frame.terms) > 4 or frame.negated or not GUARDED.isdisjoint(frame.words.split()):
        return False
    if frame.unit and lexicon.fitting(frame.terms - {frame.unit.term}):
        return False  # it is there, though not in that unit
    is_unmeasured = not frame.terms & MEASURABLE <= lexicon.terms or frame.terms.isdisjoint(lexicon.terms)
    is_elsewhere = frame.terms - {"ambient"} <= lexicon.terms and not lexicon.fitting(frame.terms, unit=frame.unit)
    return is_unmeasured or is_elsewhere


def _settled(frame: Frame) -> Frame:
    """What its words mean together."""
    terms, is_amount = set(frame.terms), not frame.ask or frame.stat in ("min", "max") or frame.has_bounds
    if "charge" in terms and is_amount and frame.stat not in ("longest", "shortest"):
        terms = terms - {"charge"} | {"battery"}
    if "load" in frame.hints and terms <= {"weight"}:
        terms.add("weight" if terms else "load")
    if frame.unit and (not terms or (frame.unit.term and frame.unit.symbol != "%")):
        terms |= {_BY_UNIT.get(frame.unit.symbol, frame.unit.term)} - {""}
    if frame.activity and (terms & {"speed", "range", "weight", "height", "turn"} or frame.has_bounds or frame.leaning):
        frame = replace(frame, activity="") if frame.activity == "moving" else frame
        terms |= {"speed"} if not terms and frame.has_bounds else set()
    if "tilt" in terms and frame.is_amount and not (frame.stat or frame.change):
        frame = replace(frame, leaning="max")
    if not terms and "height" in frame.hints:
        terms.add("altitude")
    if terms == {"turn"} or (terms >= {"turn"} and frame.leaning):
        terms.add("speed")
    if frame.flow and "battery" not in terms and not terms & {"current", "voltage"}:
        terms.add("discharge")
    return replace(frame, terms=frozenset(terms), hints=frame.hints - terms)


def _of_gps(frame: Frame, lexicon: SignalLexicon, states: States) -> Gauge | None:
    fixes, terms = lexicon.of(Quantity.FIX), frame.terms - {"and"}
    if not (fixes and terms <= {"gps", "fix", "position", "lock", "rtk", "latitude", "longitude"}) or frame.has_bounds:
        return None
    if frame.ask and terms & {"gps", "fix", "rtk"} and not terms & {"position", "latitude", "longitude"}:
        seen, good = frozenset().union(*map(states, fixes)), _RTK if "rtk" in terms else _FIXES
        if ("rtk" in terms and not seen & _RTK) or (terms == {"gps"} and frame.negated and "none" not in seen):
            return None  # not every driver tells of RTK, and GPS is also lost when its topic falls silent
        return Gauge(frame=frame, fits=tuple(fixes), values=(_FIXES | {"none"}) - good if frame.negated else good)
    is_place = terms >= {"latitude", "longitude"} or terms in ({"gps", "position"}, {"gps", "fix"}, {"gps"}, {"fix"})
    if is_place and not (frame.ask or frame.stat or frame.change or frame.hints & {"status", "state"}):
        both = lexicon.of(Quantity.LATITUDE, Quantity.LONGITUDE)
        return Gauge(frame=replace(frame, is_plural=True, leaning="last"), fits=tuple(both or fixes))
    return None


def _by_name(frame: Frame, lexicon: SignalLexicon) -> Gauge | None:
    hints = frame.hints | {word for word in ("max", "min") if frame.is_spelled and word in frame.terms}
    fits = lexicon.fitting(frame.terms, hints, frame.unit)
    if frame.terms == {"position"} and all("wheel" in entry_of(signal).own for signal in fits):
        return None  # it is the robot's that is meant
    if frame.unit == DEGREES and not fits:
        fits = lexicon.fitting(frame.terms | {"temperature"}, hints, frame.unit)
    if frame.change == "switch":
        switches = tuple(signal for signal in fits if signal.kind != "number")
        return Gauge(frame=frame, fits=switches) if switches and frame.polarity is None else None
    if frame.has_bounds or frame.stat in ("min", "max") or frame.change or frame.leaning or frame.ask == "many":
        numbers = [signal for signal in fits if signal.kind == "number"]
        named = [signal for signal in numbers if hints & entry_of(signal).heads & entry_of(signal).own]
        is_sound = numbers and not frame.negated and (frame.polarity is None or "on" in hints)
        if is_sound and frame.shown_in:
            numbers = [signal for signal in numbers if unit_for(signal, frame.shown_in)] or numbers
        flags = tuple(lexicon.of(Quantity.CHARGING)) if frame.flow else ()
        return Gauge(frame=frame, fits=tuple(named or numbers), charging=flags) if is_sound else None
    is_of_a_value = frame.ask in ("", "which") and frame.stat not in ("longest", "shortest")
    if frame.is_amount and not frame.ask and all(signal.kind != "number" for signal in fits):
        return None
    if is_of_a_value and not (frame.edge or frame.polarity is not None or frame.negated):
        named = [signal for signal in fits if hints & entry_of(signal).heads & entry_of(signal).own]
        is_of_health = hints & {"status", "state"} and [s for s in fits if s.kind != "number"]
        flags = tuple(lexicon.of(Quantity.CHARGING)) if frame.flow else ()
        if fits and not (frame.ask and all(signal.kind == "flag" for signal in fits)):
            return Gauge(frame=frame, fits=tuple(named or is_of_health or fits), charging=flags)
    holds = (frame.polarity is not False) != frame.negated
    opposite = frozenset(OPPOSITES.get(term, term) for term in frame.terms)
    upright = frozenset({"up": "raise", "down": "lower"}.get(term, term) for term in frame.terms)
    for terms, value in ((upright, holds), (opposite, not holds)):
        if flags := tuple(signal for signal in lexicon.fitting(terms, hints) if signal.kind == "flag"):
            return Gauge(frame=replace(frame, terms=terms), fits=flags, values=frozenset({value}))
    return None


def _by_number(frame: Frame, lexicon: SignalLexicon, states: States) -> Gauge | None:
    """A whole number as a label, "on floor 3", or as a count of which there was some, "any people"."""
    if frame.has_bounds or frame.stat or frame.change or frame.leaning or frame.negated or frame.polarity is False:
        return None
    numbers = {term for term in frame.terms if term.isdecimal()}
    fits = [s for s in lexicon.fitting(frame.terms - numbers, frame.hints) if s.kind == "number"]
    if (
        len(fits) != 1
        or fits[0].quantity is not Quantity.OTHER
        or frame.ask not in ("whether", "when", "long", "count")
    ):
        return None
    own = entry_of(fits[0]).own
    is_a_count = (
        not numbers
        and "count" in own
        and (frame.is_ever or "person" in own)
        and frame.polarity is None
        and not frame.edge
    )
    is_a_tally = "count" in own or any(word.endswith("ed") for word in split_name(fits[0].name.rpartition("/")[2]))
    is_a_label = len(numbers) == 1 and not is_a_tally and re.search(r"[a-z] \d+$", frame.words) and not frame.is_plural
    if not (is_a_count or is_a_label) or not all(float(value).is_integer() for value in states(fits[0])):
        return None
    if is_a_count:
        return Gauge(frame=replace(frame, above=0.0), fits=tuple(fits))
    return Gauge(frame=frame, fits=tuple(fits), values=frozenset({float(min(numbers))}))


def _by_state(frame: Frame, lexicon: SignalLexicon, states: States, *, widely: bool) -> Gauge | None:
    """ "In manual mode", "was the gripper closed"."""
    if frame.has_bounds or frame.stat in ("min", "max") or frame.change or frame.leaning:
        return None
    said = frozenset({"up": "raise", "down": "lower"}.get(term, term) for term in frame.terms)
    said |= frame.hints & {"on", "off", "run", "active", "engage", "enable", "disable"}
    found: dict[Signal, frozenset[Value]] = {}
    for entry in (entry for entry in lexicon.entries if entry.signal.kind == "state"):
        signal, is_health = entry.signal, entry.signal.quantity is Quantity.HEALTH
        is_named = bool(said & entry.terms - PLAIN) or (is_health and "diagnostic" in said)
        if not said and signal.quantity is Quantity.OTHER and not frame.ask and frame.hints & entry.own & entry.heads:
            found[signal] = frozenset()
        if not (is_named or (widely and signal.quantity is Quantity.OTHER)) or not 0 < len(said - entry.terms) < 4:
            continue
        known = {state: frozenset(terms_of(split_name(state))) for state in _levels(states, signal)}
        rest = said - entry.terms
        alike = [
            state for state, terms in known.items() if terms - entry.terms - PLAIN - _LINKS <= said and rest <= terms
        ]
        opposed = is_named and len(rest) == 1 and any(OPPOSITES.get(min(rest)) in terms for terms in known.values())
        if is_health and not (alike or frame.negated):
            alike = [state for state in states(signal) if _complains_of(state, rest)]
        if alike or opposed or (is_health and rest in ({"ok"}, {"warn"}, {"error"})):
            found[signal] = frozenset(alike or rest)
    if not found:
        return None
    values = frozenset[Value]().union(*found.values())
    if frame.negated and values:
        others = frozenset(state for signal in found for state in _levels(states, signal))
        values = others - values or frozenset({f"not {min(map(str, values))}"})
    return Gauge(frame=frame, fits=tuple(found), values=values or None)


def _levels(states: States, signal: Signal) -> set[str]:
    """Without what follows a colon."""
    return {state.partition(":")[0] for state in states(signal)}


def _complains_of(state: str, terms: frozenset[str]) -> bool:
    """As "warn: Weak signal" does of "weak"."""
    level, _, message = state.partition(":")
    words = split_name(message)
    return level != "ok" and terms <= {*terms_of(words)} and {"no", "not"}.isdisjoint(words)
