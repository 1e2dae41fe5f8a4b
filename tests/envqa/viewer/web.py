"""Requests as the page makes them."""

import json
import time
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit


def request(url, address, body=None, headers=(), method=None):
    """With the token of `url`, if it has one."""
    connection = HTTPConnection(urlsplit(url).netloc)
    if token := urlsplit(url).query:
        address += f"{'&' if '?' in address else '?'}{token}"
    try:
        connection.request(method or ("GET" if body is None else "POST"), address, body, dict(headers))
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def get(url, name, **parameters):
    status, body = request(url, f"/api/{name}?{urlencode(parameters)}")
    assert status == 200, body
    return json.loads(body)


def post(url, text, answerer="auto"):
    question = json.dumps({"text": text, "episode": "", "conversation": "", "answerer": answerer})
    status, body = request(url, "/api/ask", question, {"Content-Type": "application/json"})
    assert status == 200, body
    return json.loads(body)


def ask(url, text, answerer="auto"):
    reply = post(url, text, answerer)
    while "answer" not in reply:
        time.sleep(0.02)
        reply = get(url, "answer", ticket=reply["ticket"])
    return reply["answer"]
