"""Who may see the memory. Every user of the machine can reach the port, so it takes a token, and then a cookie."""

import secrets
import threading

from werkzeug import Request, Response


class Access:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self._invitation: str | None = None
        self._lock = threading.Lock()

    def invite(self) -> str:
        """A token that works once. It is for a browser's command line, which other users can read."""
        self._invitation = secrets.token_urlsafe(24)
        return self._invitation

    def admits(self, request: Request) -> bool:
        given = request.args.get("token", "")
        with self._lock:
            if self._invitation and _is_same(given, self._invitation):
                self._invitation = None
                return True
        return _is_same(given, self.token) or _is_same(request.cookies.get(_cookie_name(request), ""), self.token)

    def remember(self, request: Request, response: Response) -> None:
        """For a request that was admitted. Lax, so that a link to a moment works from another site."""
        if "token" in request.args:
            response.set_cookie(_cookie_name(request), self.token, httponly=True, samesite="Lax")


def _cookie_name(request: Request) -> str:
    """A browser keeps one set of cookies for all of a host's ports. SSH may have changed the port, so Host gives it."""
    port = request.headers["Host"].rpartition(":")[2]
    return f"envqa-{port if port.isdecimal() else 80}"


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
