"""The detector's shape."""

from dataclasses import dataclass

FEATURE_WIDTH = 300
MOST_OBJECTS = 30  # in a frame
UNTRAINED = "none"


@dataclass(frozen=True)
class DetectorConfig:
    architecture: str = "light"  # or faster_rcnn
    weights: str = UNTRAINED  # what faster_rcnn starts from: torchvision's name, such as COCO_V1
    size: int = 300  # frames are scaled to this many pixels a side

    def __post_init__(self) -> None:
        if self.architecture not in ("light", "faster_rcnn"):
            raise ValueError(f"architecture is {self.architecture!r}, not light or faster_rcnn")
        if self.architecture == "light" and self.weights != UNTRAINED:
            raise ValueError("the light detector starts from no weights")
        if not 64 <= self.size <= 2048:
            raise ValueError(f"size is {self.size}, and must be from 64 to 2048")
