"""The QA node: serves `ask`. Each answerer has a thread of its own, so a slow one holds up no other."""

import time
from collections import Counter
from typing import Any

from envqa_interfaces.srv import Ask
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import QoSProfile
from rclpy.task import Future

from envqa.answerers.router import ModelSettings, Router, failure
from envqa.memory import Memory
from envqa.nodes import ask_messages
from envqa.nodes.base import OK, WARN, EnvqaNode, Health, run
from envqa.nodes.worker import Worker
from envqa.records import InputError
from envqa.records.answers import Answer, Question, Status

MAX_WAITING = 1000


class QaNode(EnvqaNode):
    def __init__(self) -> None:
        super().__init__("qa")
        self._path = self.memory_setting()
        self._deadline = self.setting("deadline", 60.0, "Seconds that a question may take", (0.01, 86400.0))
        defaults = ModelSettings()
        settings = ModelSettings(
            device=self.setting("device", defaults.device, "Where models run: auto, cpu, cuda or cuda:N"),
            vlm_model=self.setting("vlm_model", defaults.vlm_model, "The vlm answerer's model: a name or a folder"),
        )
        self._router = Router(settings)
        self._workers = {name: Worker(self, name) for name in self._router.names}
        self._memories: dict[str, Memory] = {}
        self._waiting: dict[Future, tuple[float, str]] = {}
        self._counts = Counter[str]()
        self._last_error = ""
        self.every(0.05, self._expire)
        self.create_service(
            Ask, "ask", self._ask, callback_group=ReentrantCallbackGroup(), qos_profile=QoSProfile(depth=MAX_WAITING)
        )
        self.get_logger().info(f"Answering on {self.resolve_service_name('ask')} from {self._path}")

    def health(self) -> Health:
        values: dict[str, object] = {"waiting": len(self._waiting), **self._counts}
        return (WARN, self._last_error, values) if self._last_error else (OK, "Serving", values)

    async def _ask(self, request: Any, response: Any) -> Any:
        try:
            answer = await self._answer(ask_messages.question_from(request, self.get_clock().now().nanoseconds))
        except InputError as error:
            answer = failure(f"now: {error}")
        self._counts[answer.status.value] += 1
        self._last_error = answer.sentence if answer.status is Status.ERROR else ""
        return ask_messages.response_from(answer)

    async def _answer(self, question: Question) -> Answer:
        due = time.monotonic() + self._deadline
        answer = self._router.refusal(question)
        while name := self._router.next_answerer(question, answer):
            answer = await self._consult(name, question, answer, due)
        assert answer is not None
        return answer

    async def _consult(self, name: str, question: Question, so_far: Answer | None, due: float) -> Answer:
        def job() -> Answer:
            if name not in self._memories:
                if not self._path.exists():  # the recorder may not have started yet
                    return self._router.consult(name, question, Memory(), so_far)
                self._memories[name] = Memory(self._path, writable=False)
            with self._memories[name].snapshot():
                return self._router.consult(name, question, self._memories[name], so_far)

        if sum(waiting == name for _, waiting in self._waiting.values()) >= MAX_WAITING:
            return failure(f"{MAX_WAITING} questions are already waiting for the {name} answerer.", name)
        future = self._workers[name].submit(job)
        self._waiting[future] = (due, name)
        result = await future
        del self._waiting[future]
        return result if isinstance(result, Answer) else failure(str(result), name)

    def _expire(self) -> None:
        now = time.monotonic()
        for future, (due, name) in self._waiting.items():
            if now > due and not future.done():
                sentence = (
                    f"The {name} answerer overran the deadline of {self._deadline:g} s. "
                    "If its model is still loading, ask again; otherwise raise the 'deadline' parameter."
                )
                future.set_result(failure(sentence, name))


def main() -> None:
    run(QaNode)


if __name__ == "__main__":
    main()
