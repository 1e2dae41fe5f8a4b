"""HTTP on loopback, for this page and no other site."""

import errno
import logging
import os
import re
import socket
from typing import Protocol

from werkzeug import Request, Response
from werkzeug.exceptions import Forbidden, HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from envqa.records.errors import InputError, StorageError
from envqa.viewer.access import Access
from envqa.viewer.endpoints import json_reply

DEFAULT_PORT = 8642

# Any port, since SSH may forward another. Any other name could be one that a site has pointed at this machine.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    # Trusted types make the browser refuse to parse any string as HTML.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # what the robot forgets must not live on in a browser's cache
}
_NO_TOKEN = "This page needs its token. Open the whole address that envqa printed, which ends in ?token=..."
_NO_TOKEN_PAGE = """<!doctype html>
<html lang="en"><meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>envqa: a token is needed</title>
<h1>A token is needed</h1>
<p>Open the whole address that envqa printed in the terminal, which ends in <code>?token=</code> and a code.
It prints a new one each time that it starts. After that, this address works too.</p>
"""


class Responder(Protocol):
    def respond(self, request: Request) -> Response:
        """Raises HTTPException or InputError for a request that cannot be met."""


def listen(port: int | None) -> socket.socket:
    """Without a port, it takes the usual one or else any."""
    wanted = DEFAULT_PORT if port is None else port
    try:
        return socket.create_server(("127.0.0.1", wanted))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return listen(0)
        raise InputError(f"cannot listen on port {wanted}: {os.strerror(error.errno or 0)}") from None


def server_on(listener: socket.socket, endpoints: Responder, access: Access) -> BaseWSGIServer:
    @Request.application
    def application(request: Request) -> Response:
        try:
            _check_sender(request)
            if access.admits(request):
                response = endpoints.respond(request)
                access.remember(request, response)
            elif request.path.startswith("/api/"):
                raise Forbidden(_NO_TOKEN)
            else:
                response = Response(_NO_TOKEN_PAGE, Forbidden.code, mimetype="text/html")
        except HTTPException as error:
            response = json_reply({"error": error.description}, error.code)
        except InputError as error:
            response = json_reply({"error": str(error)}, 503 if isinstance(error, StorageError) else 400)
        except Exception as error:
            logging.getLogger(__name__).exception("Replying to %r failed", request.path[:200])
            response = json_reply({"error": str(error) or type(error).__name__}, 500)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or it logs each request, and the page asks every second
    host, port = listener.getsockname()
    return make_server(host, port, application, threaded=True, fd=listener.fileno())


def _check_sender(request: Request) -> None:
    host = request.headers.get("Host", "")
    if not _OWN_HOST.fullmatch(host):
        raise Forbidden("Open this page as 127.0.0.1 or localhost.")
    # A link from elsewhere may open the page, but only the page may read the memory.
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and request.path.startswith("/api/")
    if foreign or request.origin not in (None, f"http://{host}"):
        raise Forbidden("This server answers only its own page.")
