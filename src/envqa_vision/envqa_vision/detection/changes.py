"""What changed between two frames, once the camera's shake and exposure are allowed for."""

from enum import IntEnum
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]

GRID = 30  # cells a side
MOST_REGIONS = 3
STILL = 0.5  # of the view's edges stayed put

_LEVELS = 9  # of 255, by which a pixel must lie outside the range of its counterpart's neighbours
_NOISE_MEDIANS = 4
_EDGE_LEVELS = 16
_MOST_SHAKE = 0.05  # of the frame's side
_LARGE_GAIN = 0.15
_SAMPLE = np.s_[4::8, 4::8]
_LEAST_PIXELS = 6  # of a region
_NEIGHBOURS, _GAP = np.ones((3, 3), np.uint8), np.ones((9, 9), np.uint8)


class Layer(IntEnum):
    """What a change tells of each cell."""

    CHANGED = 0  # the share of its pixels
    STRENGTH = 1  # its largest difference, however faint
    EDGES_BEFORE = 2
    EDGES_AFTER = 3
    EDGES_KEPT = 4
    COLOUR = 5  # and the next two: how much redder, greener and bluer it became


class FrameChange(NamedTuple):
    grid: Picture  # the share of each cell that changed, from 0 to 255
    stillness: float  # the share of the edges that stayed put, apart from those that may be in the hand
    gain: float  # the logarithm of how much brighter the view became
    regions: list[list[float]]  # the boxes of the largest changes, under a still camera
    cells: NDArray[np.float16]  # layers x GRID x GRID, in shares of the full range


NO_CHANGE = FrameChange(
    np.zeros((GRID, GRID), np.uint8), 0.0, 0.0, [], np.zeros((Layer.COLOUR + 3, GRID, GRID), np.float16)
)


def change_between(before: Picture, after: Picture) -> FrameChange:
    """The pictures are square, and of one size."""
    before, shown = _aligned(before, after)
    gain = float(np.median((after[_SAMPLE].sum(2) + 3.0) / (before[_SAMPLE].sum(2) + 3.0)))
    mask, stillness = _difference(np.asarray(cv2.convertScaleAbs(before, alpha=gain)), after, shown)
    if stillness < STILL and abs(gain - 1) > _LARGE_GAIN:  # not the light, perhaps, but a door that fills the view
        mask, stillness = max((mask, stillness), _difference(before, after, shown), key=lambda pair: pair[1])
    grid = np.asarray(cv2.resize(mask * 255, (GRID, GRID), interpolation=cv2.INTER_AREA), np.uint8)
    regions = _regions(mask) if stillness >= STILL else []
    return FrameChange(grid, stillness, float(np.log(gain)), regions, _cells(before, after, mask, shown))


def _cells(before: Picture, after: Picture, mask: Picture, shown: NDArray[np.bool_]) -> NDArray[np.float16]:
    def coarse(layer: Any) -> Any:
        return cv2.resize(layer, (GRID, GRID), interpolation=cv2.INTER_AREA) / np.float32(255)

    greys = (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (before, after))
    contrasts = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _NEIGHBOURS) for grey in greys)
    was, now = (cv2.convertScaleAbs(contrast, alpha=255 / (2 * _EDGE_LEVELS)) for contrast in contrasts)
    difference = cv2.blur(_strongest(cv2.absdiff(before, after)) * shown, (3, 3))
    strength = cv2.resize(cv2.dilate(difference, _GAP), (GRID, GRID), interpolation=cv2.INTER_LINEAR) / np.float32(255)
    kept = cv2.subtract(cv2.min(was, now), cv2.convertScaleAbs(difference, alpha=255 / (2 * _EDGE_LEVELS)))
    colours = (coarse(after) - coarse(before)).transpose(2, 0, 1)
    return np.stack([coarse(mask * 255), strength, coarse(was), coarse(now), coarse(kept), *colours]).astype(np.float16)


def _difference(before: Picture, after: Picture, shown: NDArray[np.bool_]) -> tuple[Picture, float]:
    """A mask of the changed pixels, and the stillness."""
    noise = min(float(np.median(cv2.absdiff(before[_SAMPLE], after[_SAMPLE]))), 3)
    (beyond_before, contrast), (beyond_after, _) = _beyond(after, before), _beyond(before, after)
    changed = (_strongest(np.maximum(beyond_before, beyond_after)) > _LEVELS + _NOISE_MEDIANS * noise) & shown
    mask = changed.view(np.uint8)
    edges = (_strongest(contrast) > _EDGE_LEVELS) & shown & _outside_the_hand(len(after))
    return mask, float(
        1 - np.count_nonzero(edges & (cv2.dilate(mask, _NEIGHBOURS) > 0)) / (np.count_nonzero(edges) + 1)
    )


def _aligned(before: Picture, after: Picture) -> tuple[Picture, NDArray[np.bool_]]:
    """`before` as the shaken camera would have seen it, and the pixels that both pictures show."""
    side = len(after)
    shown = np.ones((side, side), np.bool_)
    if (shake := _shake(before, after)) is None:
        return before, shown
    corners = np.array([[0, 0, 1], [side, 0, 1], [0, side, 1], [side, side, 1]])
    if not 0.4 < (furthest := np.abs(corners @ shake.T - corners[:, :2]).max()) < _MOST_SHAKE * side:
        return before, shown
    margin = int(furthest) + 4
    shown[:margin] = shown[-margin:] = shown[:, :margin] = shown[:, -margin:] = False
    return np.asarray(cv2.warpAffine(before, shake, (side, side), borderMode=cv2.BORDER_REPLICATE)), shown


def _shake(before: Picture, after: Picture) -> Any:
    """The shift, turn and zoom that most of the corners agree on, if there is one."""
    first, second = (cv2.pyrDown(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)) for picture in (before, after))
    corners = cv2.goodFeaturesToTrack(first, 50, 0.01, 7, mask=_outside_the_hand(len(first)).view(np.uint8))
    if corners is None:
        return None
    moved, found, _ = cv2.calcOpticalFlowPyrLK(first, second, corners, corners.copy(), winSize=(11, 11), maxLevel=1)
    near = (found[:, 0] > 0) & (np.abs(moved - corners).max(axis=(1, 2)) < _MOST_SHAKE * len(first))
    if near.sum() < 4:
        return None
    shake, agreed = cv2.estimateAffinePartial2D(
        2 * corners[near], 2 * moved[near], ransacReprojThreshold=0.8, maxIters=60
    )
    return shake if shake is not None and agreed.sum() >= max(4, 0.3 * len(corners)) else None


def _beyond(picture: Picture, other: Picture) -> tuple[Any, Any]:
    """How far each pixel lies outside the range of the other's pixels around it, and the width of that range."""
    lowest, highest = cv2.erode(other, _NEIGHBOURS), cv2.dilate(other, _NEIGHBOURS)
    return cv2.add(cv2.subtract(picture, highest), cv2.subtract(lowest, picture)), cv2.subtract(highest, lowest)


def _strongest(channels: Any) -> Picture:
    red, green, blue = cv2.split(channels)
    return np.asarray(cv2.max(cv2.max(red, green), blue))


def _outside_the_hand(side: int) -> NDArray[np.bool_]:
    """What is carried stays put however the camera moves."""
    outside = np.ones((side, side), np.bool_)
    outside[side // 2 :, side // 4 : -side // 4] = False
    return outside


def _regions(mask: Picture) -> list[list[float]]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(mask, _GAP))
    regions = []
    for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:MOST_REGIONS]:
        own = mask * (labels == label)
        if np.count_nonzero(own) >= _LEAST_PIXELS:
            left, top, width, height = cv2.boundingRect(own)
            regions.append([edge / len(mask) for edge in (left, top, left + width, top + height)])
    return regions
