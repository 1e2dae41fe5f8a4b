"""Where the image-text model looks. It is slow, so it gets a few crops around each act, and a view now and then."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from envqa.ithor.actions import Action
from envqa.records import Box
from envqa_vision.detection.changes import GRID, Layer
from envqa_vision.perceived.model.acts import RELEASING, TAKING, Verb

Map = NDArray[np.float32]  # GRID cells a side
Square = tuple[float, float, float]  # left, top and side, from 0 to 1

WHOLE: Square = (0.0, 0.0, 1.0)
VIEW_STRIDE = 16  # frames
# The centres of a view's regions. The whole view comes after them.
SPOTS = [(x, y) for y in (0.14, 0.38, 0.62, 0.86) for x in (0.14, 0.38, 0.62, 0.86)]
SPOT_RADIUS = 0.09
_Y, _X = (np.mgrid[:GRID, :GRID].astype(np.float32) + 0.5) / GRID
_EVERYWHERE = np.ones((GRID, GRID), np.float32)
_AROUND = np.ones((3, 3), np.uint8)
_LEAST_CHANGE = 0.04  # of a cell
_MARGIN, _LEAST_SIDE, _LARGEST_CLOSE_UP = 1.15, 0.14, 0.7
_ROUTINES = (Action.HEAT, Action.COOL)  # their appliance is known, and their thing has been seen in the hand


class Cue(IntEnum):
    """What a vector of an act shows."""

    HELD = 0  # the thing in the hand
    HELD_CROP = 1  # and all of its crop
    TOUCHED = 2  # what changed in the room, close up
    TOUCHED_CROP = 3
    CHANGE = 4  # the same in the whole view
    NEAR = 5  # what lies about that spot
    AROUND = 6
    VIEW = 7


class Glance(NamedTuple):
    frame: int
    square: Square


class Region(NamedTuple):
    glance: Glance
    weights: Map  # over the whole frame
    is_even: bool = True  # else what stands out counts for more, as a tap does beside a bare counter


def bump(x: float, y: float, radius: float) -> Map:
    return np.asarray(np.exp(-((_X - x) ** 2 + (_Y - y) ** 2) / (2 * radius**2)), np.float32)


_HAND, _AHEAD = bump(0.5, 0.84, 0.14), bump(0.5, 0.45, 0.3)


def regions_of_acts(verbs: Sequence[Verb], cells: Map) -> list[dict[Cue, Region]]:
    """`cells` are the frames' changes."""
    regions: list[dict[Cue, Region]] = [{} for _ in verbs]
    for stop in _stops(verbs):
        shown = [index for index in stop if _is_worth_a_look(verbs[index])]
        by_hand = [verbs[index] for index in shown if verbs[index].action in (*TAKING, *RELEASING)]
        view = Glance(_with_an_empty_hand(by_hand[0]) if by_hand else verbs[stop[0]].frame - 1, WHOLE)
        for index in shown:
            regions[index] = _regions(verbs[index], _other_end(verbs, index), view, cells)
    return regions


def views_of(frames: int, acts: Sequence[dict[Cue, Region]]) -> list[Glance]:
    """Those of the acts, and every so many frames another."""
    walking = (Glance(frame, WHOLE) for frame in range(min(frames // 2, 2), frames, VIEW_STRIDE))
    return sorted({*walking, *(regions[Cue.VIEW].glance for regions in acts if regions)})


def regions_of_view(view: Glance) -> list[Region]:
    return [*(Region(view, bump(x, y, SPOT_RADIUS), is_even=False) for x, y in SPOTS), _all_of(view)]


def box_of_spot(spot: int, size: tuple[int, int]) -> Box:
    edges = np.tile(SPOTS[spot], 2) + 2 * SPOT_RADIUS * np.array([-1, -1, 1, 1])
    return Box(*(edges.clip(0, 1) * (2 * size)).round().astype(int).tolist())


def _stops(verbs: Sequence[Verb]) -> Iterator[range]:
    """Runs of acts between which the camera did not move."""
    starts = [i for i, verb in enumerate(verbs) if not i or verb.frame - verbs[i - 1].frame > 1]
    return map(range, starts, [*starts[1:], len(verbs)])


def _is_worth_a_look(verb: Verb) -> bool:
    is_implied = verb.action != verb.step and (verb.step == Action.CLEAN or verb.action == Action.CLOSE)
    return verb.step not in _ROUTINES and not is_implied


def _with_an_empty_hand(verb: Verb) -> int:
    return verb.frame - (verb.action in TAKING)


def _other_end(verbs: Sequence[Verb], index: int) -> Verb | None:
    """Of the carry that this act begins or ends."""
    others = verbs[index + 1 :] if verbs[index].action in TAKING else verbs[:index][::-1]
    return next((verb for verb in others if verb.action in (*TAKING, *RELEASING)), None)


def _regions(verb: Verb, other_end: Verb | None, view: Glance, cells: Map) -> dict[Cue, Region]:
    changed, strength = cells[verb.frame, Layer.CHANGED] >= _LEAST_CHANGE, cells[verb.frame, Layer.STRENGTH]
    regions = {}
    if verb.action in (*TAKING, *RELEASING):
        # The hand changes at both ends of a carry, and the room in another spot each time.
        again = _grown(cells[other_end.frame, Layer.CHANGED] >= _LEAST_CHANGE) if other_end else changed
        held = _patch(changed & again if (changed & again).sum() > 2 else changed, _HAND)
        held = held if held.any() else _HAND > 0.5
        glance = Glance(verb.frame - (verb.action in RELEASING), _square(held))
        regions[Cue.HELD] = Region(glance, held * cells[verb.frame, Layer.CHANGED].clip(0.1))
        regions[Cue.HELD_CROP] = _all_of(glance)
        changed = changed & ~_grown(held)
    spot = _patch(changed, strength**2 * _AHEAD)  # a shadow is a faint change
    weights = spot * strength**2 if spot.any() else bump(0.5, 0.55, 0.12)
    x, y = _middle(weights)
    if spot.any() and verb.action not in RELEASING and (square := _square(spot))[2] < _LARGEST_CLOSE_UP:
        regions[Cue.TOUCHED] = Region(glance := Glance(verb.frame - 1, square), weights)
        regions[Cue.TOUCHED_CROP] = _all_of(glance)
    around = {Cue.CHANGE: weights, Cue.NEAR: bump(x, y + 0.02, 0.07), Cue.AROUND: bump(x, y + 0.04, 0.14)}
    return regions | {cue: Region(view, own) for cue, own in around.items()} | {Cue.VIEW: _all_of(view)}


def _middle(weights: Map) -> tuple[float, float]:
    return float((weights * _X).sum() / weights.sum()), float((weights * _Y).sum() / weights.sum())


def _all_of(glance: Glance) -> Region:
    return Region(glance, _EVERYWHERE, is_even=False)


def _grown(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.asarray(cv2.dilate(mask.astype(np.uint8), _AROUND) > 0)


def _patch(mask: NDArray[np.bool_], weights: Map) -> NDArray[np.bool_]:
    """The weightiest of the mask's connected parts."""
    _, labels = cv2.connectedComponents(cv2.dilate(mask.astype(np.uint8), np.ones((2, 2), np.uint8)))
    return np.asarray(mask & (labels == np.bincount(labels.ravel(), (mask * weights).ravel()).argmax()))


def _square(mask: NDArray[np.bool_]) -> Square:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    side = min(max(_MARGIN * max(width, height) / GRID, _LEAST_SIDE), 1.0)
    x, y = (min(max(middle / GRID - side / 2, 0), 1 - side) for middle in (left + width / 2, top + height / 2))
    return x, y, side
