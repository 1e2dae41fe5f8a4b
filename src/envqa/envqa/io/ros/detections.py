"""`vision_msgs` detections as sightings."""

import re
from typing import Any

from envqa.records import InputError, Sighting
from envqa.records.stamps import SECOND

LABELS = "vision_msgs/msg/LabelInfo"
DETECTIONS = tuple(f"vision_msgs/msg/Detection{kind}" for kind in ("2DArray", "3DArray", "2D", "3D"))
_SURE = 0.5
_GONE = 5 * SECOND  # a detector misses a frame now and then
_AGAIN = 60 * SECOND
_MOST_IN_VIEW = 1000


class Detections:
    """A thing is sighted when it comes into view, and once a minute while it stays."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._seen: dict[tuple[str, str], tuple[int, int]] = {}  # when it was last detected, and last sighted

    def name_classes(self, message: Any) -> None:
        self._labels |= {str(each.class_id): each.class_name for each in message.class_map}

    def sightings(self, message: Any, stamp: int) -> list[Sighting]:
        things = dict.fromkeys(filter(None, map(self._thing, getattr(message, "detections", [message]))))
        if len(self._seen) > _MOST_IN_VIEW:
            self._seen = {thing: times for thing, times in self._seen.items() if stamp - times[0] <= _GONE}
        found = []
        for kind, identity in things:
            detected, sighted = self._seen.get((kind, identity), (None, 0))
            if detected is None or abs(stamp - detected) > _GONE or stamp - sighted >= _AGAIN:
                name, sighted = identity and f"{kind}|{identity}", stamp
                found.append(Sighting(id=f"{name or kind}@{stamp}", stamp=stamp, type=kind, object_id=name))
            self._seen[kind, identity] = stamp, sighted
        return found

    def _thing(self, detection: Any) -> tuple[str, str] | None:
        """Its class, and its tracker's id. Before Galactic a result was its own hypothesis."""
        guesses = (getattr(result, "hypothesis", result) for result in detection.results)
        best = max(guesses, key=lambda guess: guess.score, default=None)
        if best is None or 0 < best.score < _SURE:  # some leave the score at zero
            return None
        label = str(best.class_id if hasattr(best, "class_id") else best.id)
        if (label := self._labels.get(label, label)).isdigit():
            raise InputError("its classes are numbers, and no vision_msgs/LabelInfo names them")
        kind, identity = re.sub(r"\W+", "_", label.lower()).strip("_"), str(getattr(detection, "id", ""))
        return (kind, "" if identity == label else identity or getattr(detection, "tracking_id", "")) if kind else None
