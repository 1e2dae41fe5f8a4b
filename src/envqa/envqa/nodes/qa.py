"""The QA node: serves `ask` and `query`. Each answerer has a thread of its own, so a slow one holds up no other."""

import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from socket import gethostname
from typing import Any

from envqa_interfaces import srv
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import QoSProfile
from rclpy.task import Future

from envqa.answering.base import Turn
from envqa.answering.loading import ModelSettings
from envqa.answering.router import Postponed, Router, failure, in_spite_of
from envqa.english.lexicon.site import Site, read_site
from envqa.nodes import ask_messages
from envqa.nodes.base import ERROR, OK, WARN, EnvqaNode, Health, run
from envqa.nodes.indexer import Indexer
from envqa.nodes.long_questions import LongQuestions
from envqa.nodes.replacements import Replacements
from envqa.nodes.speech import Speech
from envqa.nodes.worker import Worker
from envqa.query.codec import read_query
from envqa.query.queries import Query
from envqa.records import InputError
from envqa.records.answers import Answer, Question, Status
from envqa.records.errors import StorageError
from envqa.store import Store
from envqa.store.files import state_of

MAX_WAITING = 1000
_QUICK_SECONDS = 0.01
_WATCH_SECONDS = 0.5
_CLOSING_SECONDS = 0.1
_WATCHER, _LONG = "memory watcher", "long questions"
_KEEPING_UP = ("perceived", "t5")


class QaNode(EnvqaNode):
    def __init__(self) -> None:
        super().__init__("qa")
        self._path = self.memory_setting()
        self._deadline = self.setting("deadline", 60.0, "Seconds that a question may take", (0.01, 86400.0))
        self._long_after = self.setting(
            "long_question", 0.05, "Seconds of reading after which a question moves to a second process", (0.0, 86400.0)
        )
        defaults = ModelSettings()
        models = ModelSettings(
            device=self.setting("device", defaults.device, "Where models run: auto, cpu, cuda or cuda:N"),
            vlm_model=self.setting("vlm_model", defaults.vlm_model, "The vlm answerer's model: a name or a folder"),
            vlm_server=self.setting("vlm_server", "", "An OpenAI-compatible server that has vlm_model; empty: none"),
            lm_server=self.setting("lm_server", "", "An OpenAI-compatible server for doubtful questions; empty: none"),
            lm_model=self.setting("lm_model", "", "The language model on lm_server; empty: whichever it has"),
            search_model=self.setting("search_model", defaults.search_model, "The image-text model that finds frames"),
            t5_checkpoint=self._checkpoint("t5"),
            tsea_checkpoint=self._checkpoint("tsea"),
            perceived_checkpoint=self._checkpoint("perceived"),
        )
        vocabulary = self.setting("vocabulary", "", "A YAML file of the site's own synonyms and effects")
        ahead = self.setting("encode_ahead", True, "Load the camera's models, and encode frames as they arrive")
        site = read_site(Path(vocabulary).expanduser()) if vocabulary else Site()
        self._router = Router(models, site, beside_an_indexer=ahead)
        self._long_questions, self._long_worker = LongQuestions(self._path, models, site), Worker(self, _LONG)
        is_indexing = ahead and "vlm" in self._router.names
        self._indexer = Indexer(self._path, models, self.get_logger().warning) if is_indexing else None
        self._workers = {name: Worker(self, name) for name in self._router.names}
        self._memories: dict[tuple[str, bool], Store] = {}
        self._waiting: dict[Future, tuple[float, str]] = {}
        self._counts = Counter[str]()
        self._last_error = ""
        self.every(0.05, self._expire)
        self._replacements = Replacements(self._path, self.get_logger().warning)
        self._watcher = Worker(self, _WATCHER)
        self._watching = self._watcher.submit(partial(self._follow, _WATCHER))
        self.every(_WATCH_SECONDS, self._watch)
        self._encoding: dict[str, Future] = {}
        if self._indexer:
            self.every(0.5, self._encode_ahead)
            self.every(1.0, self._indexer.watch)
        for kind, name, serve in ((srv.Ask, "ask", self._ask), (srv.Query, "query", self._query)):
            group, qos = ReentrantCallbackGroup(), QoSProfile(depth=MAX_WAITING)
            self.create_service(kind, name, serve, callback_group=group, qos_profile=qos)
        self._speech = Speech(self, self._serve)
        self.get_logger().info(f"Answering on {self.resolve_service_name('ask')} from {self._path}")

    def _checkpoint(self, model: str) -> str:
        return self.setting(f"{model}_checkpoint", "", f"The {model} answerer's checkpoint; empty: the shipped one")

    def stop(self) -> None:
        if self._indexer:
            self._indexer.stop()
        self._long_questions.stop()
        for name, worker in {**self._workers, _WATCHER: self._watcher}.items():  # the last to close clears the log away
            worker.submit(partial(self._close, name))
            worker.finish(_CLOSING_SECONDS)

    def health(self) -> Health:
        values: dict[str, object] = {"waiting": len(self._waiting), **self._counts, **self._replacements.values}
        # `envqa view` finds the memory and the answerers here.
        values |= {"memory": self._path.absolute(), "host": gethostname(), "answerers": " ".join(self._router.names)}
        if self._indexer:
            values["indexer"] = self._indexer.failure or "running"
        if shortages := list(self._router.out_of_memory.values()):
            return ERROR, " ".join(shortages), values
        warning = " ".join(filter(None, (self._last_error, self._replacements.warning)))
        return (WARN, warning, values) if warning else (OK, "Serving", values)

    async def _ask(self, request: Any, response: Any) -> Any:
        try:
            answer = await self._serve(ask_messages.question_from(request, self.get_clock().now().nanoseconds))
        except InputError as error:
            answer = self._counted(failure(f"now: {error}"))
        return ask_messages.response_from(answer)

    async def _query(self, request: Any, response: Any) -> Any:
        try:
            if request.query and (request.question or request.episode or request.now):
                raise InputError("give either a query, whose scope has its episode and its now, or a question")
            question = ask_messages.question_from(request, self.get_clock().now().nanoseconds)
            answer = await self._serve(question, read_query(request.query) if request.query else None)
        except InputError as error:
            answer = self._counted(failure(str(error)))
        return ask_messages.table_response_from(answer)

    async def _serve(self, question: Question, query: Query | None = None) -> Answer:
        due, turn = time.monotonic() + self._deadline, self._router.begin(question, query)
        while turn.due:
            turn = await self._consult(turn, due)
        return self._counted(turn.answered)

    def _counted(self, answer: Answer) -> Answer:
        self._counts[answer.status.value] += 1
        self._last_error = answer.sentence if answer.status is Status.ERROR else ""
        return answer

    async def _consult(self, turn: Turn, due: float) -> Turn:
        name = turn.due[0]

        def job() -> Turn | Postponed:
            memory = self._memory_of(name)
            with memory.snapshot():
                if name == "log":
                    return self._router.consult_briefly(turn, memory, self._long_after)
                return self._router.consult(turn, memory)

        if sum(waiting == name for _, waiting in self._waiting.values()) >= MAX_WAITING:
            return in_spite_of(
                failure(f"{MAX_WAITING} questions are already waiting for the {name} answerer.", name), turn
            )
        result = await self._by(due, name, self._workers[name].hurry(job, min(_QUICK_SECONDS, self._deadline)))
        if isinstance(result, Postponed):
            self._counts[_LONG] += 1
            result = await self._by(due, name, self._long_worker.submit(partial(self._at_length, result, due)))
        return result if isinstance(result, Turn) else in_spite_of(failure(str(result), name), turn)

    async def _by(self, due: float, name: str, future: Future) -> Any:
        self._waiting[future] = (due, name)
        result = await future
        del self._waiting[future]
        return result

    def _at_length(self, postponed: Postponed, due: float) -> Turn:
        try:
            return self._router.resume(self._long_questions.consult(postponed, due))
        except TimeoutError:
            raise self._overrun("log") from None

    def _memory_of(self, worker: str, *, writable: bool = False) -> Store:
        """On that worker's thread."""
        if not state_of(self._path).size:  # the recorder has yet to create it
            return Store()
        if (worker, writable) not in self._memories:
            self._memories[worker, writable] = Store(self._path, writable=writable)
        return self._memories[worker, writable]

    def _stores_of(self, worker: str) -> list[Store]:
        return [memory for (name, _), memory in list(self._memories.items()) if name == worker]

    def _watch(self) -> None:
        """A question finds the current file by itself. This is for the report, and lets go of a deleted file."""
        if not self._watching.done():
            return
        if any(self._replacements.see(memory.generation) for memory in self._stores_of(_WATCHER)):
            for name, worker in self._workers.items():
                worker.submit(partial(self._follow, name))
            self._long_worker.submit(self._long_questions.stop)
        self._watching = self._watcher.submit(partial(self._follow, _WATCHER))

    def _follow(self, worker: str) -> None:
        if worker == _WATCHER and not self._stores_of(worker):
            with suppress(StorageError):  # a question is told
                self._memory_of(worker)
        for memory in self._stores_of(worker):
            with suppress(StorageError), memory.following():
                pass

    def _close(self, worker: str) -> None:
        for memory in self._stores_of(worker):
            memory.close()

    def _encode_ahead(self) -> None:
        """Stops for good for a model that cannot be loaded; a question to it then gets the cause."""
        for name in _KEEPING_UP:
            last = self._encoding.get(name)
            if last is None or (last.done() and last.result() is None):
                self._encoding[name] = self._workers[name].submit(partial(self._keep_up, name))

    def _keep_up(self, name: str) -> None:
        try:
            memory = self._memory_of(name, writable=name == "perceived")
            with memory.following():
                self._router.keep_up(name, memory)
        except StorageError:
            pass  # it may be readable next time
        except Exception as error:
            self.get_logger().info(f"Not encoding frames for the {name} answerer: {self._router.explain(name, error)}")
            raise

    def _expire(self) -> None:
        now = time.monotonic()
        for future, (due, name) in self._waiting.items():
            if now > due and not future.done():
                future.set_result(self._overrun(name))

    def _overrun(self, name: str) -> TimeoutError:
        return TimeoutError(
            f"The {name} answerer overran the deadline of {self._deadline:g} s. "
            "If its model is still loading, ask again; otherwise raise the 'deadline' parameter."
        )


def main() -> None:
    # If the machine runs out of memory, the kernel should end this node, and not the recorder or the robot's own.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    run(QaNode)


if __name__ == "__main__":
    main()
