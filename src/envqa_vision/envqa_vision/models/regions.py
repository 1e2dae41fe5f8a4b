"""The parts of a frame that have vectors of their own, since a small thing is lost in that of the whole."""

from PIL import Image

_STARTS, _SIDE = (0, 3 / 14, 7 / 14, 10 / 14), 4 / 14  # SigLIP's patches lie 14 to a side
# Left, top, right and bottom, as shares of the frame. Stored vectors are in this order, so it never changes.
REGIONS = tuple((left, top, left + _SIDE, top + _SIDE) for top in _STARTS for left in _STARTS)


def around(picture: Image.Image, region: int, share: float = 0.5) -> Image.Image:
    """A crop that has the region as near its middle as the picture allows, and that share of the picture's sides."""
    left, top = (min(max(start + _SIDE / 2 - share / 2, 0), 1 - share) for start in REGIONS[region][:2])
    width, height = picture.size
    box = (left * width, top * height, (left + share) * width, (top + share) * height)
    return picture.crop((round(box[0]), round(box[1]), max(round(box[2]), 1), max(round(box[3]), 1)))
