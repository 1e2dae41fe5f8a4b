"""The ways in which OpenAI-compatible servers differ. The vlm answerer's tests have the plain failures."""

import json
from types import SimpleNamespace

import pytest

from envqa.answering.chat import LONGEST_PAUSE, THINKING_TOKENS, ChatServer
from envqa.records import InputError
from tests.envqa.answering.stand_in import completion, stand_in

HELLO = [{"role": "user", "content": "Hello"}]
KEY = "ENVQA_TEST_KEY"


@pytest.fixture
def server():
    with stand_in() as server:
        yield server


def refusal(parameter, message, status=400):
    return status, json.dumps({"error": {"message": message, "type": "invalid_request_error", "param": parameter}})


def test_what_a_reasoning_model_refuses_is_left_out_from_then_on(server):
    server.replies = [
        refusal("max_tokens", "Unsupported parameter: 'max_tokens' is not supported with this model."),
        refusal("temperature", "Unsupported value: 'temperature' does not support 0 with this model."),
        refusal("reasoning_effort", "Unsupported value: 'reasoning_effort' does not support 'none'."),
        refusal(None, "You are not allowed to request logprobs from this model", 403),
        *[completion("Hi")] * 2,
    ]
    chat = ChatServer(server.address, "m", KEY)
    assert [chat.complete(HELLO, 8, logprobs=True, top_logprobs=5).text for _ in range(2)] == ["Hi", "Hi"]
    wanted = {"model": "m", "messages": HELLO, "max_completion_tokens": 8 + THINKING_TOKENS}
    assert [body for *_, body in server.requests[4:]] == [wanted] * 2


def test_nothing_is_learnt_from_a_request_that_failed_anyway(server):
    server.replies = [refusal(None, "temperature sensor: GPU too hot"), (400, "too hot"), completion("Hi")]
    chat = ChatServer(server.address, "m", KEY)
    with pytest.raises(InputError, match="too hot"):
        chat.complete(HELLO, 8)
    chat.complete(HELLO, 8)
    assert server.requests[-1][2]["temperature"] == 0


def test_a_model_that_thinks_anyway_gets_room_for_it(server):
    server.replies = [completion("<think>Well,"), *[completion("<think>Well, yes.</think>\nNo")] * 2]
    chat = ChatServer(server.address, "m", KEY)
    assert [chat.complete(HELLO, 8).text for _ in range(2)] == ["No", "No"]
    assert [body["max_tokens"] for *_, body in server.requests] == [8, *[8 + THINKING_TOKENS] * 2]


@pytest.mark.parametrize(("header", "pauses"), [("7", [7]), ("86400", [LONGEST_PAUSE]), ("soon", [])])
def test_it_waits_as_long_as_a_busy_server_asks_within_reason(header, pauses, server, monkeypatch):
    slept = []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=slept.append))
    server.replies = [(503, "loading", ("Retry-After", header)), completion("Hi")]
    assert ChatServer(server.address, "m", KEY).complete(HELLO, 8).text == "Hi"
    assert slept == pauses


@pytest.mark.parametrize(
    "reply", [(401, "Incorrect key: sesa**me"), (400, "x" * 189 + "Bearer sesame"), (200, "sesame")]
)
def test_a_key_that_the_server_quotes_is_in_no_error_or_log(reply, server, monkeypatch, caplog):
    monkeypatch.setenv(KEY, "sesame")
    caplog.set_level("DEBUG")
    server.replies = [reply]
    with pytest.raises(InputError) as error:
        ChatServer(server.address, "m", KEY).complete(HELLO, 8)
    assert "sesa" not in f"{error.value} {caplog.text}"


def test_a_key_in_the_address_is_not_repeated(server):
    for address in (f"{server.address}?key=sesame", server.address.replace("http://", "me:sesame@")):
        with pytest.raises(InputError) as error:
            ChatServer(address, "m", KEY)
        assert "sesame" not in str(error.value)
