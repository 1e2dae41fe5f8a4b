import os

import pytest
from envqa_interfaces.srv import Ask

from envqa.answering.router import Router
from envqa.io.importer import import_paths
from envqa.nodes.supervisor import Nodes
from envqa.records.answers import Question, Status
from envqa.store import Store
from tests.conftest import NEEDS_TORCH
from tests.envqa.answering.stand_in import SILENCE, choosing, stand_in
from tests.envqa.io.sample import T, write_bag
from tests.envqa.nodes.support import until

QA = {"encode_ahead": False}


@pytest.fixture
def memory(memory_path, tmp_path):
    with Store(memory_path) as filled:
        import_paths([write_bag(tmp_path / "bag")], filled)
        yield filled


def test_the_service_gives_the_librarys_answer_with_its_evidence(client, memory):
    question = Question("Did you pick up the mug?", episode="fetch", now=T + 10**10)
    with Nodes({"qa": QA | {"memory": str(memory.path)}}):
        answer = client.ask(question)
    expected = Router().ask(question, memory)
    assert (answer.answer, answer.answerer, answer.sentence) == ("yes", "log", expected.sentence)
    (evidence,), (wanted,) = answer.evidence, expected.evidence
    assert (evidence.start, evidence.end, evidence.image_id) == (wanted.start, wanted.end, wanted.image_id)
    assert evidence.image_id and (evidence.pose.x, evidence.pose.y) == (wanted.pose.x, -1)


def test_it_serves_before_there_is_a_memory_and_after(client, memory_path, tmp_path):
    with Nodes({"qa": QA | {"memory": str(memory_path)}}):
        assert client.ask(Question("What did you do?")).status is Status.UNKNOWN
        import_paths([write_bag(tmp_path / "bag")], Store(memory_path))
        assert client.ask(Question("What did you do?")).answer == "pickupobject mug"


def test_bad_requests_get_an_error_that_says_why(client, memory):
    service = client.node.create_client(Ask, "ask")
    with Nodes({"qa": QA | {"memory": str(memory.path)}}):
        service.wait_for_service()
        for fields, cause in [
            ({"now": "teatime"}, "'teatime' is not an ISO 8601 time"),
            ({"answerer": "oracle"}, "no answerer 'oracle'"),
            ({"question": "why " * 600}, "2000 characters"),
        ]:
            future = service.call_async(Ask.Request(**{"question": "What did you do?"} | fields))
            until(future.done, client)
            assert future.result().status == Ask.Response.ERROR and cause in future.result().sentence


@NEEDS_TORCH
def test_a_model_that_never_loads_overruns_its_deadline_while_the_log_answers(client, memory, tmp_path):
    model = tmp_path / "model"
    model.mkdir()
    os.mkfifo(model / "processor_config.json")  # however quick the machine, reading this never ends
    service = client.node.create_client(Ask, "ask")
    with Nodes({"qa": QA | {"memory": str(memory.path), "deadline": 1.0, "vlm_model": str(model)}}) as nodes:
        client.ask(Question("Did you pick up the mug?"))
        service.wait_for_service()
        slow = service.call_async(Ask.Request(question="What do you see?", answerer="vlm"))
        assert client.ask(Question("Did you pick up the mug?")).answer == "yes"
        assert not slow.done()
        until(slow.done, client)
        assert slow.result().status == Ask.Response.ERROR and "deadline of 1 s" in slow.result().sentence
        overrun = client.ask(Question("What kind of room is this?"))
        assert overrun.answerer == "log" and overrun.status != "error" and "deadline of 1 s" in overrun.sentence
    assert nodes.processes["qa"].returncode == 0


def test_a_silent_language_model_holds_up_no_question_that_the_log_reads(client, memory):
    service = client.node.create_client(Ask, "ask")
    settings = QA | {"memory": str(memory.path), "deadline": 5.0}
    with stand_in() as server, Nodes({"qa": settings | {"lm_server": server.address, "lm_model": "m"}}):
        server.replies = [choosing({"type": "summary"}), SILENCE]
        assert client.ask(Question("Was hast du gemacht?")).answerer == "lm"
        service.wait_for_service()
        slow = service.call_async(Ask.Request(question="Was hast du gemacht?"))
        until(lambda: len(server.requests) == 2, client)
        assert client.ask(Question("Did you pick up the mug?")).answer == "yes" and not slow.done()
        until(slow.done, client)
    assert slow.result().status == Ask.Response.NOT_UNDERSTOOD and "deadline of 5 s" in slow.result().sentence
