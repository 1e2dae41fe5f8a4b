"""Between the server's threads and the session's: commands go one way, and screens the other."""

import json
import queue
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import msgspec
from werkzeug import Request, Response
from werkzeug.exceptions import MethodNotAllowed, NotFound, UnsupportedMediaType

from envqa import viewer
from envqa.records import InputError
from envqa.viewer.endpoints import json_reply
from envqa_sim.drive.commands import Command
from envqa_sim.drive.screen import screen
from envqa_sim.drive.session import Session

ABSENCE_SECONDS = 30.0  # without any page, after which a recording is saved
MOST_BODY_BYTES = 8_000

_PULSE_SECONDS = 1.0  # only a write shows that a page has gone
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = (
    *(Path(viewer.__file__).parent / "static" / name for name in ("theme.css", "dom.js", "icon.svg")),
    *(Path(__file__).parent / "static").iterdir(),
)


class DriveEndpoints:
    """It is made and run on the thread that owns the simulator."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._static = {f"/{path.name}".removesuffix("index.html"): path for path in _FILES}
        self._commands: queue.Queue[tuple[Command, Future[None]]] = queue.Queue()
        self._changed = threading.Condition()
        self._last_watched = time.monotonic()
        self._show()
        session.on_image = self._show

    def run(self, stopping: threading.Event) -> None:
        """However it ends, what has been recorded is saved."""
        try:
            while not stopping.is_set():
                try:
                    self._obey(*self._commands.get(timeout=0.1))
                except queue.Empty:
                    if self._session.is_recording and time.monotonic() - self._last_watched > ABSENCE_SECONDS:
                        self._session.save("the page was closed")
                        self._show()
        finally:
            self._session.save()

    def respond(self, request: Request) -> Response:
        if (request.method, request.path) == ("POST", "/api/command"):
            self._commands.put((_decoded(request, Command), done := Future[None]()))
            done.result()
            return json_reply({})
        if (request.method, request.path) == ("POST", "/api/ask"):
            return json_reply({"sentence": self._ask(_decoded(request, str))})
        if request.method != "GET":
            raise MethodNotAllowed()
        if request.path == "/api/screens":
            return Response(self._screens(), mimetype="text/event-stream")
        if path := self._static.get(request.path):
            return Response(path.read_bytes(), mimetype=_MEDIA_TYPES[path.suffix])
        raise NotFound("There is no such page.")

    def _obey(self, command: Command, done: Future[None]) -> None:
        """A fault in one command must not end the recording."""
        try:
            try:
                self._session.obey(command)
            finally:
                self._last_watched = time.monotonic()
                self._show()
        except Exception as error:
            done.set_exception(error)
        else:
            done.set_result(None)

    def _show(self) -> None:
        shown = f"data: {json.dumps(screen(self._session), separators=(',', ':'))}\n\n"
        with self._changed:
            self._screen = shown
            self._changed.notify_all()

    def _screens(self) -> Iterator[str]:
        sent = ""
        while True:
            with self._changed:
                if self._screen == sent:
                    self._changed.wait(_PULSE_SECONDS)
                latest = self._screen
            self._last_watched = time.monotonic()
            yield ":\n\n" if latest == sent else latest
            sent = latest

    def _ask(self, question: str) -> str:
        take = stage.take if (stage := self._session.stage) else None
        if not (take and take.audience):
            raise InputError("no running node has heard this recording")
        return take.audience.ask(question, take.episode.id)


def _decoded(request: Request, kind: Any) -> Any:
    if not request.is_json:
        raise UnsupportedMediaType("Send JSON.")
    request.max_content_length = MOST_BODY_BYTES
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"the request makes no sense: {error}") from None
