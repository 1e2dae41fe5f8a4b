"""Which frames are worth storing. The choice never depends on the steps."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from envqa.io.video import jpeg
from envqa.records.stamps import SECOND

THUMBNAIL_WIDTH = 64
CHANGED_LEVELS = 16  # of 255, in one pixel of a thumbnail, where a sensor's noise has averaged out
NOISE_MEDIANS = 9  # six standard deviations, which the loudest of a thumbnail's pixels stays under
MAX_NOISE_LEVELS = 48
EXPOSURE_DRIFT = 1.15
SHAKE = 0.5  # of the contrast at an edge
MAX_SHAKE_LEVELS = 24
RESTLESS_FRAMES = 3
_CLEAR_LEVELS = 112  # more than all of these explain together
_COMPRESSION_LEVELS = 16  # more than JPEG alters a change in a thumbnail's brightness
BREAK = 2 * SECOND

Thumbnail = NDArray[np.int16]


class Pace:
    """Passes a stream's stamps at no more than one an interval."""

    def __init__(self, interval: int) -> None:
        self._interval = interval * 0.95  # so that jitter does not halve a stream of just that rate
        self._last_heard: int | None = None
        self._last_passed = 0
        self.resumed = False  # whether the latest stamp followed a silence or a jump back in time

    def admits(self, stamp: int) -> bool:
        self.resumed = self._last_heard is None or not -self._interval <= stamp - self._last_heard <= BREAK
        self._last_heard = stamp
        if self.resumed or stamp - self._last_passed >= self._interval:
            self._last_passed = stamp
            return True
        return False


class _View:
    """An image is judged as a JPEG, so that a raw topic and its compressed twin keep the same frames."""

    def __init__(self, image: bytes, picture: Image.Image | None) -> None:
        self._image = image
        self._middle: Thumbnail | None = None  # the brightness of the thumbnail's middle rows, from the raw pixels
        if picture is None:
            _ = self.thumbnail  # a damaged image must fail now, and not when the next one is compared with it
        elif third := picture.height // (side := jpeg.thumbnail_scale(picture.width, THUMBNAIL_WIDTH)) // 3 * side:
            middle = picture.reduce(side, (0, third, picture.width, 2 * third)).convert("L")
            self._middle = np.asarray(middle, np.int16)[:, : picture.width // side]

    @cached_property
    def thumbnail(self) -> Thumbnail:
        return jpeg.thumbnail(self._image, THUMBNAIL_WIDTH).astype(np.int16)

    def is_plainly_unlike(self, other: "_View") -> bool:
        """What the thumbnails would say too, for a tenth of the work of decoding them."""
        if self._middle is None or other._middle is None or self._middle.shape != other._middle.shape:
            return False
        return bool(np.abs(self._middle - other._middle).max() >= _CLEAR_LEVELS + _COMPRESSION_LEVELS)


class KeyFrames:
    """Keeps a camera's frame when any part of it differs from the last one kept.

    A real sensor at rest never gives the same frame twice. Once a camera has shown that, its noise, flicker and
    shake are allowed for. A rendered one gets no allowance, so that its faintest change counts.
    """

    def __init__(self) -> None:
        self._kept: _View | None = None
        self._previous: _View | None = None
        self._restless = 0  # frames in a row that showed the same view in other pixels

    def keeps(self, image: bytes, picture: Image.Image | None = None, *, afresh: bool = False) -> bool:
        """`picture` is what the JPEG was made from, if that is at hand. It only saves time."""
        view = _View(image, picture)
        previous, self._previous = self._previous, view
        if not afresh and self._kept and previous:
            if view.is_plainly_unlike(self._kept):
                self._restless = 0
            elif self._repeats(view.thumbnail, previous.thumbnail, self._kept.thumbnail):
                return False
        self._kept = view
        return True

    def _repeats(self, small: Thumbnail, previous: Thumbnail, kept: Thumbnail) -> bool:
        if small.shape != kept.shape:
            return False
        change = int(np.abs(small - kept).max())
        grainy = np.count_nonzero(small != previous) > small.size / 8
        same_view = change < CHANGED_LEVELS or (grainy and change < _CLEAR_LEVELS and _is_same_view(small, kept))
        self._restless = self._restless + 1 if grainy and same_view else 0
        return change < CHANGED_LEVELS or self._restless >= RESTLESS_FRAMES


def _is_same_view(now: Thumbnail, before: Thumbnail) -> bool:
    gains = (now.sum(axis=(0, 1)) + 1) / (before.sum(axis=(0, 1)) + 1)
    exposed = np.minimum(before * gains.clip(1 / EXPOSURE_DRIFT, EXPOSURE_DRIFT).astype(np.float32), 255)
    difference = now - exposed
    grain = np.diff(np.diff(difference[::3, ::3], axis=0), axis=1) / 2  # a smooth change cancels out, and noise stays
    noise = min(NOISE_MEDIANS * float(np.median(np.abs(grain))), MAX_NOISE_LEVELS) if grain.size else 0
    unexplained = np.minimum(np.abs(difference), np.abs(now - before))  # what is overexposed stays white
    shake = np.minimum(SHAKE * np.maximum(_contrast(now), _contrast(before)), MAX_SHAKE_LEVELS)
    return bool((unexplained < max(CHANGED_LEVELS, noise) + shake).all())


def _contrast(small: Thumbnail) -> Thumbnail:
    """Each pixel's greatest difference from its four neighbours."""
    around = np.pad(small, ((1, 1), (1, 1), (0, 0)), mode="edge")
    neighbours = np.stack([around[1:-1, 2:], around[1:-1, :-2], around[2:, 1:-1], around[:-2, 1:-1]])
    return np.asarray(np.abs(neighbours - small).max(axis=0))
