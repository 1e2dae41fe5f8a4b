"""Publishers that were heard, and have gone."""

import time
from collections.abc import Collection, Iterator, Mapping

from envqa.io.ros.topics import Topic

GRACE_SECONDS = 1.0  # for last messages, and for the graph to catch up with a newcomer


class Departures:
    def __init__(self) -> None:
        # Since when each has been missing from the graph. None stands for all of a topic's publishers.
        self._missing: dict[tuple[Topic, bytes | None], float | None] = {}
        self._gids_agree = False  # some middlewares name a publisher in one way in the graph, and another in a message

    def hear(self, topic: Topic, publisher: bytes | None) -> None:
        self._missing[topic, None] = self._missing[topic, publisher] = None

    def gone(self, publishers: Mapping[str, Collection[bytes]]) -> Iterator[tuple[Topic, bytes | None]]:
        """Each once, given those that each topic has now."""
        now = time.monotonic()
        for (topic, publisher), since in list(self._missing.items()):
            present = publishers.get(topic.name, ())
            self._gids_agree |= publisher in present
            if publisher in present or (present and not (publisher and self._gids_agree)):
                self._missing[topic, publisher] = None
            elif since is None:
                self._missing[topic, publisher] = now
            elif now - since > GRACE_SECONDS:
                del self._missing[topic, publisher]
                yield topic, publisher
