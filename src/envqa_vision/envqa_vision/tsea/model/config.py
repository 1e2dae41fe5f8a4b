"""TSEA's shape. The limits are the paper's."""

from typing import Annotated

from msgspec import Meta

from envqa.records.validation import Count, Fraction, Settings

MOST_FRAMES, MOST_EVENTS, MOST_WORDS = 400, 30, 24


class TseaConfig(Settings, frozen=True):
    width: Annotated[int, Meta(gt=0, multiple_of=2)] = 300
    objects: Count = 30  # of a frame, the nearest to its centre first
    least_score: Fraction = 0.0  # of a detection that counts as an object
    dropout: Fraction = 0.1
    # The paper's three ablations
    segmentation: bool = True
    focus: bool = True
    multi_step: bool = True
    event_context: bool = False  # a GRU across the events, which the paper does not have
