"""Questions and answers as plain strings, for speech front ends."""

from collections.abc import Awaitable, Callable
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks
from std_msgs.msg import String

from envqa.records.answers import Answer, Question

QUESTIONS, ANSWERS = "ask/question", "ask/answer"
_DEPTH = 100
_CONVERSATION = "ask/question"


class Speech:
    """A string has no id to pair it by, so questions are answered one at a time, in order."""

    def __init__(self, node: Node, answer: Callable[[Question], Awaitable[Answer]]) -> None:
        self._node, self._answer = node, answer
        self._in_turn = MutuallyExclusiveCallbackGroup()
        self._answers = node.create_publisher(String, ANSWERS, _DEPTH)
        self._questions = self._subscribe(ReliabilityPolicy.RELIABLE)

    def _subscribe(self, reliability: ReliabilityPolicy) -> Any:
        is_strict = reliability == ReliabilityPolicy.RELIABLE
        return self._node.create_subscription(
            String,
            QUESTIONS,
            self._hear,
            QoSProfile(depth=_DEPTH, reliability=reliability),
            callback_group=self._in_turn,
            event_callbacks=SubscriptionEventCallbacks(incompatible_qos=self._relax if is_strict else None),
        )

    def _relax(self, _: object) -> None:
        """A best-effort publisher has appeared, which a reliable subscription would never hear."""
        self._node.destroy_subscription(self._questions)
        self._questions = self._subscribe(ReliabilityPolicy.BEST_EFFORT)

    async def _hear(self, message: Any) -> None:
        if text := message.data.strip():  # recognisers publish silence too
            now = self._node.get_clock().now().nanoseconds
            answer = await self._answer(Question(text, now=now, conversation=_CONVERSATION))
            self._answers.publish(String(data=answer.sentence))
