"""The camera on the arm, and its close-ups of what is between the fingers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from envqa.records import Frame
from envqa.records.answers import Area
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, Timeline
from envqa_vision.vlm.grasps.gripper import Grasp, words_of
from envqa_vision.vlm.indexing import picture_of

_ON_THE_ARM = re.compile(r"wrist|hand|gripper|palm|tool|ee|eef|effector|arm")
_SAMPLES = 9
_APPROACH, _RETREAT = 15 * SECOND, 5 * SECOND
_FRAMES_BACK = 40  # of all cameras together, among which each one's latest is sought
_GRID = 80, 48
_CHANGED_LEVELS = 24
# The share of the view that changes when an arm carries its camera along. A fixed one sees only the arm move.
_CARRIED, _CARRIED_IF_UNNAMED = 0.3, 0.4
_NOISE_LEVELS, _CLEAR_LEVELS = 8, 60
_NEAR, _FAR = 0.55, 0.85  # the sides of a close-up, as shares of the frame's shorter one

Pixels = NDArray[np.float32]


class View(NamedTuple):
    frame: Frame
    area: Area
    picture: Image.Image


class Views(NamedTuple):
    near: list[View]  # the last is from the middle of the hold
    far: list[View]


def views_of(grasp: Grasp, run: Timeline) -> Views | None:
    """None unless a camera was carried along, which tells that it is on the arm and that the arm went somewhere."""
    held = _filmed(run, _spread(grasp.start, grasp.end))
    if (camera := _carried(held, grasp.signal)) is None:
        return None
    before = _spread(grasp.closing - _APPROACH, grasp.closing)
    after = _spread(grasp.end + SECOND, grasp.end + _RETREAT)[::2] * grasp.is_released
    holding, opened = held[camera], _filmed(run, [*before, *after])[camera]
    centre = _fingertips(_small(holding), _small(opened)) if opened else (0.5, 0.5)
    # Open fingers hide less of the thing than closed ones, but only a hold shows that it came along.
    approach = _filmed(run, [grasp.closing - SECOND, grasp.closing])[camera]
    early, middle, late = (holding[len(holding) * quarter // 4] for quarter in (1, 2, 3))
    near = _close_ups([*approach, early, late, middle], centre, _NEAR)
    return Views(near, _close_ups([*approach, middle], centre, _FAR)) if near else None


def views_ahead(run: Timeline, since: int, until: int) -> Views | None:
    """Of the middle of the view, for a time without a grasp. The arm is taken to be at work in its later half."""
    filmed = _filmed(run, _spread(since, until))
    if (camera := _carried(filmed, "")) is None:
        return None
    frames = filmed[camera][len(filmed[camera]) // 2 :]
    near = _close_ups(frames[::-1], (0.5, 0.5), _FAR)
    return Views(near, []) if near else None


def _spread(since: int, until: int) -> list[int]:
    return [since + (until - since) * at // _SAMPLES for at in range(_SAMPLES)]


def _filmed(run: Timeline, stamps: Iterable[int]) -> dict[str, list[Frame]]:
    """What each camera showed at those moments. No frame is kept while nothing changes, so it may be an older one."""
    found = defaultdict[str, list[Frame]](list)
    for stamp in stamps:
        latest: dict[str, Frame] = {}
        for frame in run.frames(Span(until=stamp + 1), newest_first=True, limit=_FRAMES_BACK):
            latest.setdefault(frame.camera, frame)
        for camera, frame in latest.items():
            found[camera] += [frame] * (frame not in found[camera])
    return found


def _carried(filmed: dict[str, list[Frame]], signal: str) -> str | None:
    """Of several that are called like a wrist's, the one on the signal's side."""
    named = [camera for camera in filmed if any(map(_ON_THE_ARM.fullmatch, words_of(camera)))]
    side = next((word for word in words_of(signal) if word in ("left", "right")), "")
    cameras = [camera for camera in named if side in words_of(camera)] or named or list(filmed)
    changes = {camera: _change(_small(filmed[camera])) for camera in cameras}
    moving = [camera for camera in cameras if changes[camera] >= (_CARRIED if named else _CARRIED_IF_UNNAMED)]
    return max(moving, key=lambda camera: changes[camera], default=None)


def _small(frames: list[Frame]) -> Pixels:
    pictures = filter(None, map(picture_of, frames))
    small = [np.asarray(picture.resize(_GRID, Image.Resampling.BOX)) for picture in pictures]
    return np.array(small, np.float32).reshape(-1, _GRID[1], _GRID[0], 3)


def _change(pictures: Pixels) -> float:
    changed = np.abs(pictures - pictures[:1]).max(axis=-1) > _CHANGED_LEVELS
    return float(changed.mean(axis=(1, 2)).max(initial=0))


def _fingertips(holding: Pixels, opened: Pixels) -> tuple[float, float]:
    """Closed fingers and what they hold stay still while the room goes by, and were not there while they were open."""
    usual = np.median(holding, axis=0)
    unrest, novelty = (np.abs(each - usual).max(axis=-1).mean(axis=0) for each in (holding, opened))
    weights = np.maximum(np.minimum(novelty, _CLEAR_LEVELS) / (unrest + _NOISE_LEVELS) - 1, 0)
    x, y = ((np.arange(size) + 0.5) / size for size in _GRID)
    weights = _bell(y[:, None] - y, 0.125) @ weights @ _bell(x[:, None] - x, 0.075)
    weights *= _bell(y - 0.5, 0.4)[:, None] * _bell(x - 0.5, 0.25)  # such a camera is aimed at the fingers
    if not (peak := np.maximum(weights - 0.7 * weights.max(), 0)).any():
        return 0.5, 0.5
    across, down = float(peak.sum(axis=0) @ x / peak.sum()), float(peak.sum(axis=1) @ y / peak.sum())
    return across, 0.5 + (down - 0.5) / 3  # fingers reach in from above or below, and the thing goes on beyond them


def _bell(distances: NDArray[np.floating], width: float) -> NDArray[np.floating]:
    return np.asarray(np.exp(-0.5 * (distances / width) ** 2))


def _close_ups(frames: list[Frame], centre: tuple[float, float], share: float) -> list[View]:
    views = []
    for frame in frames:
        if picture := picture_of(frame):
            width, height = picture.size
            side = share * min(width, height)
            left, top = (
                min(max(at * size - side / 2, 0), size - side) for at, size in zip(centre, picture.size, strict=True)
            )
            area = left / width, top / height, (left + side) / width, (top + side) / height
            views.append(View(frame, area, picture.crop((left, top, left + side, top + side))))
    return views
