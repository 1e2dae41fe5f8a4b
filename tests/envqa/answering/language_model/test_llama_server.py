"""Against llama.cpp's own server. It tests the exchange, and not how well the model reads."""

import json
import os
import re
import shutil
import subprocess
import time
from functools import partial

import jsonschema
import pytest

from envqa import Memory
from envqa.answering import chat
from envqa.answering.language_model import answerer
from envqa.records.answers import Status
from tests.conftest import ROOT


@pytest.fixture
def address(tmp_path):
    program, model = shutil.which("llama-server"), os.environ.get("ENVQA_TEST_GGUF")
    if not (program and model):
        pytest.skip("needs llama-server on the PATH, and a chat model's GGUF file in ENVQA_TEST_GGUF")
    log = tmp_path / "server.log"
    options = ["--host", "127.0.0.1", "--port", "0", "--threads", "1", "--ctx-size", "8192", "--parallel", "1"]
    command = [program, "--model", model, "--api-key", "sesame", *options]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while not (found := re.search(r"listening on (http://127\.0\.0\.1:[1-9]\d*)\s", log.read_text())):
                assert server.poll() is None, log.read_text()
                time.sleep(0.2)
            yield f"{found[1]}/v1"
        finally:
            server.kill()


def test_a_real_server_holds_its_model_to_the_schema(address, monkeypatch):
    replies = []

    class Watched(chat.ChatServer):
        def _post(self, request):
            status, body = super()._post(request)
            replies.append((request, status, json.loads(body)))
            return status, body

    monkeypatch.setattr(answerer, "ChatServer", partial(Watched, read_seconds=300))  # for a single thread
    monkeypatch.setattr(answerer, "MAX_QUERY_TOKENS", 128)
    monkeypatch.setenv(answerer.KEY_VARIABLE, "sesame")
    with Memory(lm_server=address) as memory:
        memory.import_files(ROOT / "examples/ward_robot.csv")
        for question in ("Tally the botched navigate attempts", "Whither went the towels?", "Sing me a shanty"):
            answer = memory.ask(question, answerer="lm")
            reply = replies[-1][2]
            print(
                question, reply["choices"][0]["message"], reply["usage"], reply["timings"], answer.sentence, sep="\n  "
            )
            assert answer.status is not Status.ERROR and answer.confidence <= 0.7
            if answer.query:
                assert answer.answer == memory.query(answer.query, answerer="log").answer
    assert all(status == 200 and "response_format" in request for request, status, _ in replies)
    finished = [reply["choices"][0] for *_, reply in replies if reply["choices"][0]["finish_reason"] == "stop"]
    assert finished
    for choice in finished:
        schema = replies[0][0]["response_format"]["json_schema"]["schema"]
        jsonschema.validate(json.loads(choice["message"]["content"]), schema)
