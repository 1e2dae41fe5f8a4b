import json
import socket
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from werkzeug import Request

from envqa.records import InputError
from envqa.viewer import questions, server
from envqa.viewer.access import Access
from tests.envqa.viewer import sample
from tests.envqa.viewer.web import ask, get, post, request

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def url(serve, chores):
    return serve(chores).url


def test_it_listens_on_loopback_alone(serve, chores):
    assert serve(chores).socket.getsockname()[0] == "127.0.0.1"


def test_a_taken_port_is_refused_if_it_was_asked_for_and_else_passed_over(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        with pytest.raises(InputError, match=f"cannot listen on port {taken}"):
            server.listen(taken)
        monkeypatch.setattr(server, "DEFAULT_PORT", taken)
        with server.listen(None) as elsewhere:
            assert elsewhere.getsockname()[1] not in (0, taken)


def test_only_its_own_names_and_its_own_page_are_served(url):
    def status(address="/api/scope", **headers):
        return request(url, address, headers={name.replace("_", "-"): value for name, value in headers.items()})[0]

    assert {status(Host=host) for host in ("localhost:9000", "LOCALHOST", "127.0.0.1:1", "[::1]:8642")} == {200}
    others = ("robot.example", "localhost.example", "127.0.0.1.example:8642", "a@localhost", "")
    assert {status(address, Host=host) for host in others for address in ("/", "/api/scope")} == {403}
    assert status(Origin="http://localhost:1") == status(Origin="null") == status(Sec_Fetch_Site="cross-site") == 403
    assert status("/", Sec_Fetch_Site="cross-site") == 200  # a link from a chat or a ticket


@pytest.mark.parametrize("token", ["", "?token=", "?token=wrong", "?token=%C3%A9%ff"])
def test_nothing_is_served_without_the_token(url, token):
    bare = url.partition("?")[0] + token
    for address in ("/", "/main.js", "/absent", "/api/server", "/api/scope", "/api/frame?id=x", "/api/answer"):
        status, reply = request(bare, address, headers={"Cookie": f"envqa-{urlsplit(url).port}=wrong"})
        assert status == 403 and b"envqa view" not in reply and b"?token=" in reply
    assert request(bare, "/api/ask", "{}", JSON)[0] == 403


def test_the_token_for_a_browsers_command_line_works_once():
    access = Access()
    first = Request.from_values(query_string={"token": access.invite()}, headers={"Host": "localhost:1"})
    assert access.admits(first) and not access.admits(first)


@pytest.mark.parametrize("address", ["/", "/api/scope", "/absent"])
def test_every_reply_forbids_caching_and_foreign_content(serve, chores, address):
    connection = HTTPConnection("127.0.0.1", serve(chores).port)
    connection.request("GET", address)
    with connection.getresponse() as reply:
        assert reply.headers["Cache-Control"] == "no-store"
        assert reply.headers["Content-Security-Policy"].startswith("default-src 'none'")


@pytest.mark.parametrize(
    ("address", "body", "headers", "status", "cause"),
    [
        ("/../site.py", None, {}, 404, "no such page"),
        ("/api/frame?id=x", None, {}, 404, "no frame 'x'"),
        ("/api/answer?ticket=x", None, {}, 404, "Ask it again"),
        ("/api/scope?episode=x'--", None, {}, 404, "no episode"),
        (f"/api/moment?t={2**63}", None, {}, 400, "whole number"),
        ("/api/timeline?since=2&until=1", None, {}, 400, "earlier than"),
        ("/api/episodes?limit=1001", None, {}, 400, "from 1 to 1000"),
        (f"/api/log?t=0&level=&search={'x' * 201}", None, {}, 400, "200 characters"),
        ("/api/circumstances?key=x&t=1772460010000000000", None, {}, 404, "no such incident"),
        ("/api/scope", "{}", JSON, 405, "read-only"),
        ("/api/ask", "{}", {"Content-Type": "text/plain"}, 415, "application/json"),
        ("/api/ask", "", JSON | {"Content-Length": "64001"}, 413, "64000 bytes"),
        ("/api/ask", "[" * 5000, JSON, 400, "JSON object"),
        ("/api/ask", '{"text": 1, "episode": "", "conversation": "", "answerer": "log"}', JSON, 400, "strings"),
        ("/api/ask", '{"text": "", "episode": "", "conversation": "", "answerer": "x"}', JSON, 400, "no answerer 'x'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_the_cause(url, address, body, headers, status, cause):
    got, reply = request(url, address, body, headers)
    assert got == status and cause in json.loads(reply)["error"]


def test_looking_and_asking_leave_the_file_as_it_was(serve, chores):
    before = chores.read_bytes()
    url = serve(chores).url
    revision = get(url, "server")["revision"]
    assert get(url, "moment", episode="mug", t=sample.at(20), camera="eye")["frame"]
    assert ask(url, "Did you pick up the mug?")["answer"] == "yes"
    assert get(url, "server")["revision"] == revision and chores.read_bytes() == before


def test_a_file_that_stops_being_a_memory_is_named(url, chores):
    chores.write_text("not a database, by any means")
    status, reply = request(url, "/api/scope")
    assert status == 503 and "not an envqa memory" in json.loads(reply)["error"]


def test_questions_do_not_pile_up_behind_a_stuck_answerer(serve, chores, monkeypatch):
    freed = threading.Event()

    class Stuck:
        def answer(self, question, timeline):
            freed.wait()
            raise InputError("no model")

    monkeypatch.setattr(questions, "MOST_WAITING", 2)
    url = serve(chores, stuck=Stuck()).url
    *waiting, refused = [post(url, "Well?", "stuck") for _ in range(3)]
    assert all("answer" not in reply for reply in waiting) and "already waiting" in refused["answer"]["sentence"]
    assert ask(url, "Did you pick up the mug?", "log")["answer"] == "yes"
    freed.set()
