"""The running QA node, for a program that asks it from several threads at once."""

import socket
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from diagnostic_msgs.msg import DiagnosticArray
from envqa_interfaces.srv import Ask

from envqa.nodes import ask_messages
from envqa.nodes.client import START_UP_SECONDS, Client
from envqa.records import InputError
from envqa.records.answers import Answer, Question


class RunningSystem:
    """The node's diagnostics say where its memory is. Its parameter may be empty, or relative to another folder."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._ask = client.node.create_client(Ask, "ask")
        self.service = str(client.node.resolve_service_name("ask"))
        self._report: dict[str, str] = {}
        self._reported = threading.Event()
        self._stopping = threading.Event()
        self._spinner = threading.Thread(target=self._spin, name="ros", daemon=True)
        client.node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, 100)

    def __enter__(self) -> Self:
        self._spinner.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._spinner.join()

    @property
    def names(self) -> Sequence[str]:
        """Of its answerers."""
        return self._report.get("answerers", "").split()

    def memory_path(self) -> Path:
        if not self._reported.wait(START_UP_SECONDS):
            raise InputError(f"the node that serves {self.service} does not report on /diagnostics; give --memory")
        path, host = Path(self._report["memory"]), self._report["host"]
        if host != socket.gethostname():
            raise InputError(
                f"the memory behind {self.service} is {path} on {host}; run `envqa view` there and forward its port "
                "with SSH, or give --memory if that file can be reached from here"
            )
        return path

    def ask(self, question: Question) -> Answer:
        replied = threading.Event()
        future = self._ask.call_async(ask_messages.request_from(question))
        future.add_done_callback(lambda _: replied.set())
        while not replied.wait(0.5) and not future.done():
            if self._stopping.is_set() or not self._ask.service_is_ready():
                self._ask.remove_pending_request(future)
                raise InputError(f"Nothing serves {self.service} now. Start it with `envqa up`, and ask again.")
        return ask_messages.answer_from(future.result())

    def _hear(self, report: Any) -> None:
        namespace = self.service.rpartition("/")[0]
        for status in report.status:
            values = {pair.key: pair.value for pair in status.values}
            if status.name.rpartition("/")[0] == f"envqa: {namespace}" and "answerers" in values:
                self._report = values
                self._reported.set()

    def _spin(self) -> None:
        while not self._stopping.is_set():
            self._client.spin_once(0.1)
