import os
import shutil
import signal

import psutil
import pytest
from envqa_interfaces.srv import Ask

from envqa.answering.router import Postponed, Router
from envqa.nodes.supervisor import Nodes
from envqa.records import Note, Step
from envqa.records.answers import Question, Status
from envqa.store import Store
from tests.envqa.io.sample import T
from tests.envqa.nodes.support import until

LONG = 'How often does "tray" appear in the log?'
LINES = 10_000


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "memory.db"
    with Store(path) as memory:
        memory.write([Step(id="1", action="pick_up", args=("mug",), start=T, end=T + 1)])
        memory.write(Note(stamp=T + at, text=f"tray {at}", source="arm") for at in range(LINES))
    return path


def test_another_router_gives_the_same_answer_and_hands_the_conversation_back(path):
    first, second, memory = Router(), Router(), Store(path, writable=False)
    assert first.consult_briefly(first.begin(Question("Did you pick up the mug?")), memory, 0).answered.answer == "yes"
    postponed = first.consult_briefly(first.begin(Question(LONG, now=T + 10**9, conversation="c")), memory, 0)
    assert isinstance(postponed, Postponed)
    answer = first.resume(second.consult_for_another(postponed, memory)).answered
    assert answer == Router().ask(Question(LONG, now=T + 10**9), memory) and answer.answer == str(LINES)
    assert first.ask(Question("And today?", now=T + 10**9, conversation="c"), memory).answer == str(LINES)


def test_a_long_question_holds_up_no_other_and_its_process_may_die(client, path):
    service = client.node.create_client(Ask, "ask")
    (words := path.with_name("words.yaml")).write_text("objects: {mug: [beaker]}")
    settings = {"encode_ahead": False, "memory": str(path), "long_question": 0.0, "vocabulary": str(words)}
    with Nodes({"qa": settings}) as nodes:
        assert client.ask(Question("Did you pick up the beaker?")).answer == "yes"
        words.write_text("objects: {mug: [")  # the node goes by what it read at its start
        assert client.ask(Question(LONG)).answer == str(LINES)
        (second,) = psutil.Process(nodes.processes["qa"].pid).children()
        os.kill(second.pid, signal.SIGSTOP)  # however quick the machine, the next is then still running
        service.wait_for_service()
        slow = service.call_async(Ask.Request(question=LONG))
        for _ in range(3):
            assert client.ask(Question("Did you pick up the mug?")).answer == "yes"
        assert not slow.done()
        second.kill()
        until(slow.done, client)
        assert slow.result().status == Status.ERROR and "lack of memory" in slow.result().sentence
        assert client.ask(Question(LONG)).answer == str(LINES)
        (third,) = psutil.Process(nodes.processes["qa"].pid).children()
        shutil.copy(path, path.with_name("backup.db")).replace(path)
        until(lambda: not third.is_running(), client)  # or it would keep the old file on the disk
        assert client.ask(Question(LONG)).answer == str(LINES)
        (fourth,) = psutil.Process(nodes.processes["qa"].pid).children()
    assert not fourth.is_running()
