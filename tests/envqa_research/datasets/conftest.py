"""A web server on loopback that can be told to misbehave."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {}
        self.faults = []  # one a request: a status, "cut", "stall", "no length", "wrong range" or None
        self.requests = []  # (path, first byte asked for)
        self.honours_ranges = True
        self.closing = threading.Event()

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}/{path}"

    def serve(self, path, body):
        self.files[f"/{path}"] = body
        return self.url(path)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server
        first = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").removesuffix("-"))
        mirror.requests.append((self.path, first))
        fault = mirror.faults.pop(0) if mirror.faults else None
        body = mirror.files.get(self.path)
        if isinstance(fault, int) or body is None:
            return self.send_error(fault or 404)
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        if not (first and mirror.honours_ranges and self.headers.get("If-Range") == tag):
            return self.answer(200, {"ETag": tag}, body, fault)
        if first >= len(body):
            return self.answer(416, {"Content-Range": f"bytes */{len(body)}"}, b"", None)
        first -= fault == "wrong range"
        return self.answer(206, {"Content-Range": f"bytes {first}-{len(body) - 1}/{len(body)}"}, body[first:], fault)

    def answer(self, status, headers, body, fault):
        self.send_response(status)
        for name, value in (headers | ({} if fault == "no length" else {"Content-Length": len(body)})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault in ("cut", "stall") else body)
        if fault == "stall":
            self.server.closing.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
