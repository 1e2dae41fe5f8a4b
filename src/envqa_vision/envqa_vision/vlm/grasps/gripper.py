"""Which signals are a gripper's, and when they show it closed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, Timeline
from envqa.records.types import Signal, Value

SHORTEST_HOLD = 5 * SECOND // 4  # a signal keeps only each second's extremes, so a shorter one may be a mere twitch
_GRIPPER = re.compile(r"grip|finger|knuckle|jaw|claw|grasp")
_CLOSING = re.compile(r"clos(e|ed|ure|edness)|grasp(ed|ing)|holding|grip(ped|ping)")
_OPENING = re.compile(r"open(ed|ing|ness)?|width|aperture|gap|released")
_NEUTRAL = re.compile(
    r"position|q?pos|state|status|angle|value|data|joint|cmd|command|action|target|left|right|mm?|rad"
)
_COMMAND = re.compile(r"cmd|command|action|target|desired|goal")
_WIDEST = 0.15  # metres; a number that stays below is the distance of a finger, and not an angle or a share
_LEAST_METRES, _LEAST_OTHERWISE = 0.004, 0.08  # of travel, below which it has only trembled
_TURN = 0.1  # of its travel: it has begun to close, or to open
_GRIPPING = 0.75  # of the way from open to its tightest


class Grasp(NamedTuple):
    signal: str
    closing: int  # when the gripper was last open
    start: int
    end: int
    is_released: bool


class _Point(NamedTuple):
    stamp: int
    closure: float


def gripper_signals(timeline: Timeline) -> list[Signal]:
    """What was measured, or else what was commanded."""
    found = [signal for signal in timeline.signals() if _is_grippers(signal)]
    return [signal for signal in found if not _COMMAND.search(signal.name.lower())] or found


def grasps(run: Timeline) -> list[Grasp]:
    """Of one run, in order. The fingers of one gripper close together, and that counts once."""
    found: list[Grasp] = []
    each = (grasp for signal in gripper_signals(run) for grasp in _holds(signal.name, _closures(signal, run)))
    for grasp in sorted(each, key=lambda grasp: grasp.start):
        if not any(abs(grasp.start - other.start) < SECOND > abs(grasp.end - other.end) for other in found[-2:]):
            found.append(grasp)
    return found


def words_of(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def _is_grippers(signal: Signal) -> bool:
    """Its name ends in what a gripper's state is called, unlike `gripper/current` or `gripper_camera/exposure`."""
    words = words_of(signal.name)
    last = max((at for at, word in enumerate(words) if _GRIPPER.search(word)), default=None)
    return last is not None and all(
        _CLOSING.fullmatch(word) or _OPENING.fullmatch(word) or _NEUTRAL.fullmatch(word) for word in words[last + 1 :]
    )


def _closures(signal: Signal, run: Timeline) -> list[_Point]:
    """From 0, the widest that it opened, to 1."""
    points = [
        _Point(stamp, abs(number) if signal.part else number)  # a mirrored finger's joint counts the other way
        for block in run.readings(signal, Span())
        for stamp, value in (
            *((block.start + offset, value) for offset, value in zip(block.offsets, block.values, strict=True)),
            (block.end, block.values[-1]),
        )
        if (number := _as_number(value)) is not None
    ]
    if not points:
        return []
    low, high = min(point.closure for point in points), max(point.closure for point in points)
    words = words_of(signal.name)
    is_closing = signal.kind == "state" or any(map(_CLOSING.fullmatch, words)) or "knuckle" in words
    is_opening = not is_closing and any(map(_OPENING.fullmatch, words))
    is_distance = not is_closing and high <= _WIDEST and (is_opening or "finger" in words or low > _LEAST_METRES)
    if high - low < (_LEAST_METRES if is_distance else max(_LEAST_OTHERWISE, 0.02 * high)):
        return []
    begins_high = not is_closing and points[0].closure > (low + high) / 2  # and a gripper mostly begins open
    opened, closed = (high, low) if is_opening or is_distance or begins_high else (low, high)
    return [_Point(stamp, (value - opened) / (closed - opened)) for stamp, value in points]


def _as_number(value: Value) -> float | None:
    if not isinstance(value, str):
        return float(value)
    words = words_of(value)
    if {"not", "no"}.isdisjoint(words) and any(map(_CLOSING.fullmatch, words)):
        return 1.0
    return 0.0 if any(map(_OPENING.fullmatch, words)) else None


def _holds(name: str, points: list[_Point]) -> Iterator[Grasp]:
    """Each time that it closed and stayed so. A gripper need not open fully in between."""
    at = 0
    while at < len(points):
        widest = at
        while at < len(points) and points[at].closure < points[widest].closure + _TURN:
            widest, at = (at if points[at].closure <= points[widest].closure else widest), at + 1
        if at == len(points):
            return
        turned = tightest = at
        while at < len(points) and points[at].closure > points[tightest].closure - _TURN:
            tightest, at = (at if points[at].closure > points[tightest].closure else tightest), at + 1
        level = (1 - _GRIPPING) * points[widest].closure + _GRIPPING * points[tightest].closure
        start = next(point.stamp for point in points[widest : tightest + 1] if point.closure >= level)
        end = points[min(at, len(points) - 1)].stamp
        if end - start > SHORTEST_HOLD:
            # A value holds until the next, so the fingers were at rest until just before the one that shows them turn.
            yield Grasp(name, points[turned].stamp - SECOND // 4, start, end, at < len(points))
