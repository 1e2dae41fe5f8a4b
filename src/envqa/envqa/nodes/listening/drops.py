"""Messages that the middleware dropped, as told by the numbers of those that came, or else by the middleware."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from envqa.nodes.listening.inbox import Delivery, Quality
from envqa.records.stamps import SECOND

_MOST_PUBLISHERS = 10_000
_SETTLED = 2  # surveys, by when nothing from an earlier publisher is still waiting
_LEASE = 20 * SECOND  # for which DDS waits on a silent publisher, and so may be late in telling of a loss


class Drop(NamedTuple):
    missed: int  # zero where nobody knows
    since: int
    until: int


class Drops:
    """Of one topic. Where it is in doubt whose numbers they are, only a full queue or a report counts."""

    def __init__(self, now: int) -> None:
        self._last: dict[bytes | None, tuple[int, int]] = {}  # each publisher's highest number, and its time
        self._offers: Mapping[bytes, Quality] = {}
        self._qualities: Collection[Quality] = ()
        self._surveys_alone = 0  # for which it has had one and the same publisher
        self._suspected: list[Drop] = []
        self._began = now
        self._emptied = now  # when its queue was last seen empty
        self._is_numbered = True  # its latest message had a number, and it is known whose
        self._is_counted = True  # all that was taken in this round followed a known number

    def end_round(self, now: int) -> None:
        self._emptied, self._is_counted = now, True

    def report(self, missed: int, now: int) -> Drop | None:
        """The middleware's own count, which says neither whose messages they were, nor when they were sent."""
        return None if self._is_numbered else Drop(missed, max(self._began, self._emptied - _LEASE), now)

    def survey(self, offers: Mapping[bytes, Quality], qualities: Collection[Quality]) -> list[Drop]:
        """Messages that name no publisher may have been a newcomer's, until the graph shows that there is none."""
        is_alone = len(offers) == 1 and offers.keys() == self._offers.keys()
        self._surveys_alone = self._surveys_alone + 1 if is_alone else 0
        self._offers, self._qualities = offers, qualities
        suspected, self._suspected = self._suspected, []
        if not is_alone:
            self._last.pop(None, None)
        return suspected if is_alone else []

    def hear(self, delivery: Delivery, received: int) -> Drop | None:
        publisher, number, drop = delivery.publisher, delivery.number, None
        self._is_numbered = is_numbered = bool(number and (publisher or self._surveys_alone >= _SETTLED))
        last, since = self._last.get(publisher, (0, 0)) if is_numbered else (0, 0)
        self._is_counted &= bool(last)
        if is_numbered and number > last and self._is_on_best_subscription(delivery):
            self._last.pop(publisher, None)
            self._last[publisher] = number, received
            if len(self._last) > _MOST_PUBLISHERS:
                del self._last[next(iter(self._last))]
            drop = Drop(number - last - 1, since, received) if last and number > last + 1 else None
        if drop and not publisher:
            self._suspected.append(drop)
            return None
        if not drop and delivery.ends_full_queue and not self._is_counted:
            return Drop(0, self._emptied, received)
        return drop

    def _is_on_best_subscription(self, delivery: Delivery) -> bool:
        """What a weaker one misses, the best still gets."""
        if len(self._qualities) < 2:
            return True
        offer = self._offers.get(delivery.publisher or next(iter(self._offers), b""))
        return delivery.quality == (Quality(offer.reliable, all(offer)) if offer else max(self._qualities))
