"""The parts of a frame that have vectors of their own, since a small thing is lost in that of the whole."""

from PIL import Image

from envqa.records.answers import Area

PATCHES_A_SIDE = 14  # in SigLIP's view of a frame
WINDOWS_A_SIDE = PATCHES_A_SIDE - 1


def _squares(starts: tuple[int, ...], side: int) -> tuple[Area, ...]:
    spans = [(start / PATCHES_A_SIDE, (start + side) / PATCHES_A_SIDE) for start in starts]
    return tuple((left, top, right, bottom) for top, bottom in spans for left, right in spans)


REGIONS = _squares((0, 3, 7, 10), 4)  # stored vectors are in this order, so it never changes
WINDOWS = _squares(tuple(range(WINDOWS_A_SIDE)), 2)  # too many to store


def around(box: Area) -> Area:
    """Half of each side of the frame, with the box near its middle. There are 25 of these, so some come again."""
    left, top = (min(max(round(4 * (box[n] + box[n + 2]) - 2), 0), 4) / 8 for n in (0, 1))
    return left, top, left + 0.5, top + 0.5


def cropped(picture: Image.Image, area: Area) -> Image.Image:
    left, top, right, bottom = (round(edge * side) for edge, side in zip(area, picture.size * 2, strict=True))
    return picture.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
