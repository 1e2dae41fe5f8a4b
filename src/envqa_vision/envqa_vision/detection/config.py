"""The detector's shape."""

from typing import Annotated, Literal

from msgspec import Meta

from envqa.records.validation import Settings

FEATURE_WIDTH = 300
MOST_OBJECTS = 30  # in a frame
UNTRAINED = "none"


class DetectorConfig(Settings, frozen=True):
    architecture: Literal["light", "faster_rcnn"] = "light"
    weights: str = UNTRAINED  # what faster_rcnn starts from: torchvision's name, such as COCO_V1
    size: Annotated[int, Meta(ge=64, le=2048)] = 300  # frames are scaled to this many pixels a side

    def __post_init__(self) -> None:
        if self.architecture == "light" and self.weights != UNTRAINED:
            raise ValueError("the light detector starts from no weights")
