"""A stand-in for an OpenAI-compatible server, on a port of its own."""

import json
import math
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SILENCE, HANG_UP = "silence", "hang up"


def completion(text, **chances):
    options = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    logprobs = {"content": [options[0] | {"top_logprobs": options}]} if options else None
    return 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": text}, "logprobs": logprobs}]})


def choosing(query):
    return completion(json.dumps({"query": query}))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        reply = self.server.replies.pop(0)
        if reply == SILENCE:
            self.server.ended.wait()
        elif reply != HANG_UP:
            status, text, *headers = reply
            self.send_response(status)
            for header in (("Location", "/elsewhere"), *headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    """Set its `replies`, each a status, a text and any headers. Its `requests` are a path, headers and a body each."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies, server.ended = [], [], threading.Event()
        server.address = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()
