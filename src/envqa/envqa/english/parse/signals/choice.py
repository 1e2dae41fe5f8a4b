"""Where a question can be read as about signals and as about steps, the better record answers."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from envqa.english.parse.signals.frames import Frame
from envqa.english.parse.signals.reader import SignalReader
from envqa.english.parse.tree import WHEN, WHEN_ENDED, Event, NotUnderstoodError, Request
from envqa.query.measures import Distance, Duration
from envqa.query.queries import Aspect
from envqa.query.sources import Sightings, Steps
from envqa.records.types import Quantity

_SETS_OFF = re.compile(r"\b(go|went|gone)\b", re.IGNORECASE)
_IS_THERE = re.compile(r"\b(?:were you|you been|you stay) (?:in|at|inside)\b", re.IGNORECASE)


def better_reading(text: str, episode: str, signals: SignalReader, of_steps: Callable[[], Request]) -> Request:
    """Raises NotUnderstoodError."""
    own = signals.request(text, episode, widely=False) if signals.may_read(text) else None
    gauge = own and own.event.gauge
    if own and gauge and (own.is_elliptic or (gauge.is_numeric and not _may_be_a_deed(gauge.frame, signals))):
        return own
    try:
        plain = of_steps()
    except NotUnderstoodError:
        if own := own or signals.anchored(text, episode) or signals.request(text, episode, widely=True):
            return own
        raise
    if not own and _is_of_a_stay(text, plain) and signals.has_poses:
        raise NotUnderstoodError("I cannot narrow or rank the time in a place like that; ask for it per day")
    if own and not gauge:
        if not plain.event.goes or is_unfounded(plain):
            own = replace(own, events=(replace(own.event, is_goal=False),))
        elif own.event.is_goal and plain.wanted == WHEN and signals.has_any and not _SETS_OFF.search(text):
            plain = replace(plain, wanted=WHEN_ENDED)
        return replace(own, otherwise=plain)
    if own and gauge:
        return own if is_unfounded(plain) or _is_of_a_state(own, plain) else plain
    if not (is_unfounded(plain) and signals.has_any):
        return plain
    return signals.anchored(text, episode) or signals.request(text, episode, widely=True) or plain


def _is_of_a_stay(text: str, plain: Request) -> bool:
    """The steps that were done in a place add up to less than the time there."""
    is_of_any_step = bool(plain.events) and plain.event.records is Steps and not plain.event.verb
    return isinstance(plain.wanted, Duration) and is_of_any_step and bool(_IS_THERE.search(text))


def _may_be_a_deed(frame: Frame, signals: SignalReader) -> bool:
    """ "What did you heat?" names a quantity only by a verb that the steps have."""
    is_measured = frame.has_bounds or frame.stat in ("min", "max") or frame.leaning or frame.change or frame.is_amount
    return frame.is_active and not is_measured and signals.is_a_deed(frame.words)


def is_unfounded(request: Request) -> bool:
    """It names a deed or a thing that no step and no sighting has."""

    def is_strange(event: Event) -> bool:
        verb = event.verb
        has_no_steps = verb is not None and not (verb.actions or verb.implying)
        is_unnamed = any(not (thing.names or thing.similar or thing.is_any) for thing in event.things)
        return event.records in (Steps, Sightings) and not event.tasks and (has_no_steps or is_unnamed)

    things = (*request.things, *filter(None, [request.place]))
    is_of_a_state = request.wanted is Aspect.CONDITION or bool(request.states)
    is_unnamed = any(not (thing.names or thing.similar or thing.is_any) for thing in things)
    return is_of_a_state or is_unnamed or any(map(is_strange, (*request.events, *request.scope.anchors)))


def _is_of_a_state(own: Request, plain: Request) -> bool:
    """A step says that something was done, and a signal for how long it then lasted."""
    gauge = own.event.gauge
    assert gauge
    if plain.event.records is not Steps:
        return gauge.is_lost_fix  # which is no silence
    if isinstance(plain.wanted, Distance) or plain.event.is_goal:
        return False
    is_lasting = gauge.frame.activity or any(signal.quantity is Quantity.CHARGING for signal in gauge.fits)
    return bool(is_lasting) or not gauge.frame.is_active
