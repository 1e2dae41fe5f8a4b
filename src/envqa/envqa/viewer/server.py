"""HTTP on loopback, for this page and no other site."""

import errno
import logging
import re
import socketserver
import sys
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from envqa.records.errors import InputError, StorageError
from envqa.viewer.endpoints import Endpoints, Reply, json_reply
from envqa.viewer.focus import NotFoundError
from envqa.viewer.parameters import Parameters

DEFAULT_PORT = 8642
MOST_BODY_BYTES = 64_000

# Any port, since SSH may forward another. Any other name could be one that a site has pointed at this machine.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    # Trusted types make the browser refuse to parse any string as HTML.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # what the robot forgets must not live on in a browser's cache
}


class _RefusalError(Exception):
    def __init__(self, status: HTTPStatus, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64
    site: Endpoints

    def __init__(self, port: int | None) -> None:
        """Without a port, it takes the usual one or else any. Set `site` before serving."""
        super().__init__(("127.0.0.1", DEFAULT_PORT if port is None else port), _Handler, bind_and_activate=False)
        try:
            self.server_bind()
        except OSError as error:
            if port is not None or error.errno != errno.EADDRINUSE:
                self.server_close()
                raise InputError(f"cannot listen on port {self.server_address[1]}: {error.strerror}") from None
            self.server_address = ("127.0.0.1", 0)
            self.server_bind()
        self.server_activate()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a browser drops requests that it no longer needs
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120

    def do_GET(self) -> None:
        address, _, query = self.path.partition("?")
        self._reply(lambda: self.server.site.get(address, Parameters(query)))

    def do_POST(self) -> None:
        self._reply(lambda: self.server.site.ask(self._question()))

    def log_message(self, *_: Any) -> None:
        """The page asks every second, which would bury anything worth reading."""

    def _question(self) -> bytes:
        if self.path != "/api/ask":
            raise _RefusalError(HTTPStatus.METHOD_NOT_ALLOWED, "The viewer is read-only.")
        if self.headers.get_content_type() != "application/json":  # which no other site's form can send
            raise _RefusalError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "A question is sent as application/json.")
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch(r"[0-9]{1,9}", length) or int(length) > MOST_BODY_BYTES:
            raise _RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A question may have {MOST_BODY_BYTES} bytes.")
        return self.rfile.read(int(length))

    def _check_sender(self) -> None:
        host = self.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(host):
            raise _RefusalError(HTTPStatus.FORBIDDEN, "Open the viewer as 127.0.0.1 or localhost.")
        # A link from elsewhere may open the page, but only the page may read the memory.
        foreign = self.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and self.path.startswith("/api/")
        if foreign or self.headers.get("Origin") not in (None, f"http://{host}"):
            raise _RefusalError(HTTPStatus.FORBIDDEN, "The viewer answers only its own page.")

    def _reply(self, make: Callable[[], Reply]) -> None:
        status = HTTPStatus.OK
        try:
            self._check_sender()
            reply = make()
        except Exception as error:
            status = _status_of(error)
            if status is HTTPStatus.INTERNAL_SERVER_ERROR:
                logging.getLogger(__name__).exception("Replying to %r failed", self.path[:200])
            reply = json_reply({"error": str(error) or type(error).__name__})
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": reply.media_type, "Content-Length": len(reply.body)}.items():
            self.send_header(name, str(value))
        if status is not HTTPStatus.OK:  # its body may be unread
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(reply.body)


def _status_of(error: Exception) -> HTTPStatus:
    match error:
        case _RefusalError():
            return error.status
        case NotFoundError():
            return HTTPStatus.NOT_FOUND
        case StorageError():
            return HTTPStatus.SERVICE_UNAVAILABLE
        case InputError():
            return HTTPStatus.BAD_REQUEST
    return HTTPStatus.INTERNAL_SERVER_ERROR
