"""What each address of the viewer replies. It is for the page alone, and no public interface."""

import io
import json
import math
import os
import secrets
from collections.abc import Callable
from dataclasses import is_dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from PIL import Image
from werkzeug import Request, Response
from werkzeug.exceptions import MethodNotAllowed, NotFound, RequestEntityTooLarge, UnsupportedMediaType

from envqa.answering.conversations import branch_name
from envqa.records import InputError, Step
from envqa.records.answers import Question
from envqa.store.overview import Overview
from envqa.viewer import cards, examples, incidents, listings, log_lines, moments, paths, signals, surveys, typed_times
from envqa.viewer.memory_file import MemoryFile
from envqa.viewer.parameters import Parameters
from envqa.viewer.questions import Asker, Tickets

MOST_BODY_BYTES = 64_000

Read = Callable[[Overview, Parameters], Any]

_STATIC = Path(__file__).parent / "static"
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_READS: tuple[Read, ...] = (
    *(listings.episodes, listings.beside, surveys.scope, surveys.timeline, paths.paths, signals.plots),
    *(moments.moment, moments.steps, moments.neighbour, signals.readings, log_lines.log, log_lines.nodes),
    typed_times.typed,
)
_READS_IN_WORDS = (incidents.incidents, incidents.circumstances, examples.examples)  # which a site's vocabulary changes
_LONG_KEYS = frozenset(("start", "end", "stamp", "since", "until", "t", "run"))
_QUICK_ANSWER_SECONDS = 0.15
_THUMBNAIL = (240, 128)


class _Asked(msgspec.Struct):
    text: str
    episode: str
    conversation: str
    answerer: str
    follows: str = ""  # the conversation that it goes on from
    robot: str = ""


class Endpoints:
    def __init__(
        self,
        file: MemoryFile,
        asker: Asker,
        *,
        title: str,
        troubles: Callable[[], list[str]] | None = None,
        vocabulary: Path | None = None,
    ) -> None:
        """`troubles` is for a running system, and says what of it is not at work."""
        self._file, self._asker, self._title, self._troubles = file, asker, title, troubles
        self._vocabulary = vocabulary
        self.tickets = Tickets(asker)
        self._reads = {f"/api/{read.__name__}": read for read in _READS}
        self._reads |= {f"/api/{read.__name__}": partial(read, vocabulary=vocabulary) for read in _READS_IN_WORDS}
        self._run = secrets.token_hex(4)  # so that an open page notices a new server on its port
        self._static = {f"/{path.name}": path for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES}
        self._static["/"] = self._static.pop("/index.html")

    def respond(self, request: Request) -> Response:
        """Raises HTTPException or InputError for a request that cannot be met."""
        address, given = request.path, Parameters(request.args.items())
        if (request.method, address) == ("POST", "/api/ask"):
            return self._ask(request)
        if request.method != "GET":
            raise MethodNotAllowed(description="The viewer is read-only.")
        if path := self._static.get(address):
            return Response(path.read_bytes(), mimetype=_MEDIA_TYPES[path.suffix])
        if read := self._reads.get(address):
            with self._file.reading() as memory:
                return json_reply(read(memory, given))
        match address:
            case "/api/server":
                return json_reply(self._about())
            case "/api/report":
                return self._report(given)
            case "/api/frame":
                return self._frame(given.text("id"), small="small" in given)
            case "/api/answer":
                return self._answer(given.text("ticket"))
        raise NotFound("The viewer has no such page.")

    def _about(self) -> dict[str, Any]:
        path, replacements, forgettings, version = self._file.revision()
        edition = f"{self._run}.{replacements}.{forgettings}"
        return {
            "title": f"{self._title} · {path.name}" if self._troubles else self._title,
            "live": self._troubles is not None,
            "troubles": self._troubles() if self._troubles else [],
            "zones": _zone_names(),
            "answerers": cards.offered(self._asker.names),
            "path": str(path),
            "replacements": replacements,
            "edition": edition,  # whatever the page kept of another is void
            "revision": f"{edition}.{version}",
        }

    def _report(self, given: Parameters) -> Response:
        with self._file.reading() as memory:
            page = incidents.report(memory, given, self._title, self._vocabulary)
        policy = {"Content-Security-Policy": "frame-ancestors 'none'"}  # the page has the rest, which admits its script
        return Response(page.encode(errors="replace"), headers=policy, mimetype="text/html")

    def _ask(self, request: Request) -> Response:
        if not request.is_json:  # which no other site's form can send
            raise UnsupportedMediaType("A question is sent as application/json.")
        if request.content_length is None or request.content_length > MOST_BODY_BYTES:
            raise RequestEntityTooLarge(f"A question may have {MOST_BODY_BYTES} bytes.")
        try:
            asked = msgspec.json.decode(request.get_data(), type=_Asked)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"a question is a JSON object of strings: {error}") from None
        if asked.answerer not in ("auto", *self._asker.names):
            raise InputError(f"There is no answerer {asked.answerer!r:.60}.")
        conversation = branch_name(asked.conversation, asked.follows)
        question = Question(asked.text, asked.episode, None, conversation, asked.answerer, asked.robot)
        return self._answer(self.tickets.issue(question), _QUICK_ANSWER_SECONDS)

    def _answer(self, ticket: str, seconds: float = 0.0) -> Response:
        if (answer := self.tickets.redeem(ticket, seconds)) is None:
            return json_reply({"ticket": ticket})
        with self._file.reading() as memory:
            return json_reply({"ticket": ticket, "answer": cards.card_of(answer, memory)})

    def _frame(self, frame_id: str, *, small: bool) -> Response:
        with self._file.reading() as memory:
            frame = memory.frame(frame_id)
        if frame is None:
            raise NotFound(f"This memory has no frame {frame_id!r:.100}.")
        return Response(_thumbnail(frame.jpeg) if small else frame.jpeg, mimetype="image/jpeg")


def json_reply(value: Any, status: int | None = None) -> Response:
    return Response(json.dumps(_plain(value), separators=(",", ":")), status, mimetype="application/json")


def _plain(value: Any, key: str = "") -> Any:
    """Stamps and runs' keys travel as text, because JavaScript's numbers have only 53 bits."""
    if isinstance(value, Step):
        value = moments.as_shown(value)
    if is_dataclass(value):
        value = {name: getattr(value, name) for name in value.__dataclass_fields__}
    match value:
        case dict():
            return {name: _plain(item, name) for name, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case int() if key in _LONG_KEYS:
            return str(value)
        case float() if not math.isfinite(value):
            return None
    return value


def _thumbnail(jpeg: bytes) -> bytes:
    small = io.BytesIO()
    try:
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
            image.thumbnail(_THUMBNAIL)
            image.save(small, "JPEG", quality=80)
    except (OSError, Image.DecompressionBombError):
        raise InputError("The frame is damaged.") from None
    return small.getvalue()


def _zone_names() -> list[str]:
    """For the browser to try in turn. Answers give times in this machine's zone, so the page does too."""
    name = os.environ.get("TZ", "").removeprefix(":") or os.path.realpath("/etc/localtime")
    return [name.rpartition("zoneinfo/")[2], datetime.now().astimezone().isoformat(timespec="seconds")[19:]]
