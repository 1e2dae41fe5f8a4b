"""The running QA node, for a program that asks it from several threads at once."""

import socket
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from envqa_interfaces import srv
from typing_extensions import Self

from envqa.nodes import ask_messages, peers
from envqa.nodes.client import START_UP_SECONDS, Client
from envqa.query.queries import Query
from envqa.records import InputError
from envqa.records.answers import Answer, Question

_DISCOVERY_SECONDS = 5.0
_RECORDER, _QA = "recorder", "qa"


class RunningSystem:
    """The node's diagnostics say where its memory is. Its parameter may be empty, or relative to another folder."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._query = client.node.create_client(srv.Query, "query")
        self.service = str(client.node.resolve_service_name("ask"))
        self._report: dict[str, str] = {}
        self._roles: dict[str, str] = {}  # by the names under which the nodes report, which a launch file may change
        self._last: dict[str, tuple[float, Any]] = {}  # by role: when it last reported, and what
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

    def memory_path(self, remedy: str = "run `envqa view` there and forward its port with SSH") -> Path:
        """The `remedy` is for a file on another host."""
        if not self._reported.wait(START_UP_SECONDS):
            raise InputError(f"the node that serves {self.service} does not report on /diagnostics; give --memory")
        path, host = Path(self._report["memory"]), self._report["host"]
        if host != socket.gethostname():
            raise InputError(
                f"the memory behind {self.service} is {path} on {host}; {remedy}, "
                "or give --memory if that file can be reached from here"
            )
        return path

    def troubles(self) -> list[str]:
        """A sentence for each node that is not at work."""
        recorder, qa = map(self._status, (_RECORDER, _QA))
        found = []
        if recorder is None:
            state = "has stopped" if _RECORDER in self._last else "is not running"
            found.append(f"The recorder {state}, so nothing new is being recorded.")
        elif recorder.level == DiagnosticStatus.ERROR:
            found.append(f"The recorder cannot record: {recorder.message}")
        return found + ["The QA node has stopped, so questions get no answer."] * (qa is None)

    def _status(self, role: str) -> Any:
        """None if it has said goodbye, or fallen silent."""
        heard, status = self._last.get(role, (0.0, None))
        is_gone = status is None or status.level == DiagnosticStatus.STALE
        return None if is_gone or time.monotonic() - heard > peers.SILENT_ROUNDS else status

    def ask(self, question: Question) -> Answer:
        """With its rows."""
        return self.query(question, None)

    def query(self, question: Question, query: Query | None) -> Answer:
        """As `Client.query`."""
        if not self._query.wait_for_service(_DISCOVERY_SECONDS):  # a request that is sent before then is lost
            raise self._absence()
        request = ask_messages.table_request_from(question, query)
        return ask_messages.table_answer_from(self._call(self._query, request))

    def _call(self, service: Any, request: Any) -> Any:
        replied = threading.Event()
        future = service.call_async(request)
        future.add_done_callback(lambda _: replied.set())
        while not replied.wait(0.5) and not future.done():
            if self._stopping.is_set() or not service.service_is_ready():
                service.remove_pending_request(future)
                raise self._absence()
        return future.result()

    def _absence(self) -> InputError:
        return InputError(f"Nothing serves {self.service} now. Start it with `envqa up`, and ask again.")

    def _hear(self, report: Any) -> None:
        namespace = self.service.rpartition("/")[0]
        for status in report.status:
            values = {pair.key: pair.value for pair in status.values}
            if status.name.rpartition("/")[0] != f"{peers.PREFIX}{namespace}" or peers.WITNESS in values:
                continue
            if "answerers" in values:
                self._report, self._roles[status.name] = values, _QA
                self._reported.set()
            elif "memory" in values:
                self._roles[status.name] = _RECORDER
            if role := self._roles.get(status.name):
                self._last[role] = time.monotonic(), status

    def _spin(self) -> None:
        while not self._stopping.is_set():
            self._client.spin_once(0.1)
