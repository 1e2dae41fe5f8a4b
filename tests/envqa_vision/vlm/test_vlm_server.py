"""The client for OpenAI-compatible servers, against one that the test starts."""

import base64
import io
import json
import math

import pytest
from PIL import Image

from envqa.answering.chat import RETRIES
from envqa.records import InputError
from envqa_vision.loading import Models
from envqa_vision.vlm.model.vision_server import KEY_VARIABLE, VisionServer
from tests.envqa.answering.stand_in import HANG_UP, SILENCE, completion, stand_in

RED = Image.new("RGB", (2000, 1000), "red")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *_: None)
    with stand_in() as server:
        yield server


def test_it_sends_the_picture_the_question_the_model_and_the_key(server, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "sesame\n")
    server.replies = [completion(" Red. ", Red=0.8)]
    reader = Models(vlm_server=server.address + "/", vlm_model="llava:13b").vlm()
    assert reader.reply(RED, 'What "colour" is it?') == ("Red.", pytest.approx(0.8))
    ((path, headers, body),) = server.requests
    assert (path, headers["Authorization"], body["model"]) == ("/v1/chat/completions", "Bearer sesame", "llava:13b")
    image, text = body["messages"][0]["content"]
    sent = Image.open(io.BytesIO(base64.b64decode(image["image_url"]["url"].removeprefix("data:image/jpeg;base64,"))))
    assert sent.size == (1024, 512) and sent.getpixel((9, 9))[0] > 250 and text["text"].startswith('What "colour"')


@pytest.mark.parametrize(
    ("reply", "log_odds"),
    [
        (completion("Yes", Yes=0.6, yes=0.2, No=0.1), math.log(8)),
        (completion("No, there is none."), -2),
        (completion("**Yes**"), 2),
        (completion("Nothing is clear."), 0),
        (completion(None), 0),
    ],
)
def test_a_yes_is_weighed_by_the_servers_probabilities_where_it_gives_any(reply, log_odds, server):
    server.replies = [reply]
    assert VisionServer(server.address, "m").log_odds_of_yes(RED, "Is it red?") == pytest.approx(log_odds, abs=0.01)
    assert "Authorization" not in server.requests[0][1]


@pytest.mark.parametrize(("content", "log_odds"), [("", 0), ("No", -math.log(9))])
def test_a_yes_among_the_models_thoughts_is_no_verdict(content, log_odds, server):
    def token(word, other):
        options = [{"token": word, "logprob": math.log(0.9)}, {"token": other, "logprob": math.log(0.1)}]
        return options[0] | {"top_logprobs": options}

    tokens = [token("Say", "Hm"), token(" yes", " so"), token("?", "."), *[token("No", "Yes")] * bool(content)]
    choice = {"message": {"content": content, "reasoning": "Say yes?"}, "logprobs": {"content": tokens}}
    server.replies = [(200, json.dumps({"choices": [choice]}))] * 2
    assert VisionServer(server.address, "m").log_odds_of_yes(RED, "Is it red?") == pytest.approx(log_odds, abs=0.01)
    assert server.requests[0][2]["reasoning_effort"] == "none"


def test_it_tries_again_when_the_server_is_busy_or_hangs_up(server):
    server.replies = [(503, "loading the model"), HANG_UP, completion("red")]
    assert VisionServer(server.address, "m").reply(RED, "Colour?")[0] == "red"


def test_it_gives_up_on_a_silent_server(server):
    server.replies = [SILENCE] * (1 + RETRIES)
    with pytest.raises(InputError, match="took too long"):
        VisionServer(server.address, "m", read_seconds=0.1).reply(RED, "Colour?")


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([(500, "out of memory")] * (1 + RETRIES), "500 .out of memory"),
        ([(404, '{"error": "model m not found"}')], "404 .*model m not found"),
        ([(401, "")], KEY_VARIABLE),
        ([(307, "")], "307"),
        ([(200, "<html>a router's page</html>")], "not a chat completion: <html>"),
        ([(200, '{"choices": []}')], "not a chat completion"),
    ],
)
def test_a_failure_names_the_server_and_the_cause(replies, cause, server):
    server.replies = list(replies)
    with pytest.raises(InputError, match=f"{server.address}.*{cause}"):
        VisionServer(server.address, "m").reply(RED, "Colour?")
    assert len(server.requests) == len(replies)


def test_an_address_that_cannot_be_meant_is_refused_before_anything_is_sent(server):
    for wrong in (server.address.removeprefix("http://"), server.address.replace("http", "ftp"), "http://"):
        with pytest.raises(InputError, match="not a server's address"):
            VisionServer(wrong, "m")
    with pytest.raises(InputError, match="must not hold a password") as error:
        VisionServer(server.address.replace("//", "//me:sesame@"), "m")
    assert "sesame" not in str(error.value) and not server.requests
