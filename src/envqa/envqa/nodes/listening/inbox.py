"""One topic's messages, which wait in DDS's own queue until they are taken."""

import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription, SubscriptionEventCallbacks
from typing_extensions import Self

from envqa.io.limits import check_message_size
from envqa.io.ros.signals.meanings import BY_COLUMN
from envqa.io.ros.topics import STANDARD_IMAGE_TYPES, TF, Topic
from envqa.io.ros.typestore import typestore
from envqa.nodes import qos
from envqa.records import InputError

_GID_BYTES = 16
# The same in every distribution. rclpy would take several times as long, and copy pixels that are never looked at.
_FREQUENT_TYPES = {*STANDARD_IMAGE_TYPES, TF.type, *BY_COLUMN}


def gid_of(data: Iterable[int]) -> bytes | None:
    gid = bytes(data)[:_GID_BYTES]
    return gid if any(gid) else None


class Quality(NamedTuple):
    reliable: bool
    latched: bool

    @classmethod
    def of(cls, profile: QoSProfile) -> Self:
        reliable = profile.reliability != ReliabilityPolicy.BEST_EFFORT
        return cls(reliable, profile.durability == DurabilityPolicy.TRANSIENT_LOCAL)


class Delivery(NamedTuple):
    """As bytes, since DDS would drop a malformed message without a word."""

    topic: Topic
    message_class: Any
    data: bytes
    info: dict[str, Any]  # rclpy's account of it, of which each middleware leaves out something
    quality: Quality  # of the subscription
    ends_full_queue: bool = False

    @property
    def arrival(self) -> int:
        """By this host's clock. Zero where nobody knows."""
        return int(self.info.get("received_timestamp") or 0)

    @property
    def published(self) -> int:
        """By its publisher's clock."""
        return int(self.info.get("source_timestamp") or 0)

    @property
    def number(self) -> int:
        """Among its publisher's messages, from 1."""
        return int(self.info.get("publication_sequence_number") or 0)

    @property
    def publisher(self) -> bytes | None:
        gid = self.info.get("publisher_gid")
        return gid_of(gid["data"]) if gid else None

    def message(self) -> Any:
        check_message_size(self.topic.type, len(self.data))
        try:
            if self.topic.type in _FREQUENT_TYPES:
                return typestore().deserialize_cdr(memoryview(self.data), self.topic.type)
            return deserialize_message(self.data, self.message_class)
        except Exception:  # each library's own errors, and those of decoding text
            raise InputError(f"a message is not a valid {self.topic.type}") from None


class _Unwatched(CallbackGroup):
    """Keeps subscriptions from the executor, whose waking for a message costs more than recording it."""

    def can_execute(self, entity: object) -> bool:
        return False


class Inbox:
    def __init__(self, node: Node, topic: Topic) -> None:
        """`topic` has its full name."""
        self.topic = topic
        self.refusal = ""  # why it cannot be subscribed to
        self.is_behind = False  # more was waiting than was last taken
        self.count = 0  # of the messages taken
        self.offers: dict[bytes, Quality] = {}  # of the publishers that it has now
        self._node = node
        self._taken_at = time.time_ns()
        self._subscriptions: dict[Quality, Subscription] = {}
        typestore()  # is slow to load, and the first image should not hold up other messages

    @property
    def qualities(self) -> set[Quality]:
        return set(self._subscriptions)

    def subscribe(self, quality: Quality) -> None:
        if self.refusal or quality in self._subscriptions:
            return
        try:
            self._subscriptions[quality] = self._node.create_subscription(
                qos.message_class(self.topic),
                self.topic.name,
                lambda data: None,
                qos.profile(self.topic._replace(latched=quality.latched), reliable=quality.reliable),
                callback_group=_Unwatched(),
                # By default, rclpy warns of each publisher that only another of the subscriptions can hear.
                event_callbacks=SubscriptionEventCallbacks(message_lost=lambda _: None, use_default_callbacks=False),
                raw=True,
            )
        except Exception as error:  # a missing package, type or type support library, each in its own way
            self.refusal = (
                f"{self.topic.name} is not recorded: its type {self.topic.type} cannot be loaded ({error}). "
                f"Install the package {self.topic.type.partition('/')[0]}, or source the workspace that has it."
            )

    def unsubscribe(self) -> None:
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.popitem()[1])

    def take_losses(self) -> int:
        """As the middleware counts them, since the last call. What a weaker subscription misses, the best gets."""
        if not self._subscriptions:
            return 0
        (event,) = self._subscriptions[max(self._subscriptions)].event_handlers
        # Polled: while a message waits, an executor that waited for this event would spin on Fast DDS.
        event._ready_to_take_data = True
        status = event.take_data()
        return int(status.total_count_change) if status else 0

    def take(self, most: int | None = None) -> list[Delivery]:
        """A queue's length at most, so that a flood cannot hold the node here. `most` is for the long histories."""
        depth, deliveries = self.topic.depth, list[Delivery]()
        most = min(most or depth, depth) if self.topic.latched else depth
        self.is_behind = False
        since, self._taken_at = self._taken_at, time.time_ns()
        for quality, subscription in self._subscriptions.items():
            taken = [Delivery(self.topic, subscription.msg_type, *each, quality) for each in _taken(subscription, most)]
            if len(taken) == depth and not self.topic.latched:
                taken[-1] = taken[-1]._replace(ends_full_queue=True)
            self.is_behind |= len(taken) == most and self.topic.latched
            deliveries += taken
        for delivery in deliveries:
            delivery.info["received_timestamp"] = _arrival(delivery, since, self._taken_at)
        self.count += len(deliveries)
        return deliveries


def _arrival(delivery: Delivery, last_take: int, this_take: int) -> int:
    """Cyclone DDS gives the time of taking instead, or on Humble none. Early Zenoh gives it in other units."""
    if 0 < delivery.arrival < this_take:
        return delivery.arrival
    return delivery.published if last_take <= delivery.published <= this_take else 0


def _taken(subscription: Subscription, most: int) -> Iterator[tuple[bytes, dict[str, Any]]]:
    with subscription.handle:
        for _ in range(most):
            if (taken := subscription.handle.take_message(subscription.msg_type, True)) is None:
                return
            yield taken
