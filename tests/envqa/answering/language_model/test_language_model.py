"""The language model's part in an answer, with a stand-in for its server."""

import json
import socket
from dataclasses import replace

import jsonschema
import pytest

from envqa import Memory
from envqa.answering.base import QueryAnswerer
from envqa.answering.language_model.answerer import KEY_VARIABLE
from envqa.answering.loading import ModelSettings
from envqa.answering.log import LogAnswerer
from envqa.answering.router import Router
from envqa.cli.main import main
from envqa.io.importer import import_paths
from envqa.records import InputError, Note, Sighting, Step
from envqa.records.answers import Answer, Question, Status
from envqa.store import Store
from tests.conftest import ROOT
from tests.envqa.answering.stand_in import choosing, completion, stand_in

WARD = ROOT / "examples/ward_robot.csv"
ODD = "Wie oft hast du geliefert?"
T = 1_772_438_405 * 10**9


def select(measure="count", scope=None, **source):
    query = {"type": "select", "source": {"type": "steps"} | source, "measure": {"type": measure}}
    return query | ({"scope": scope} if scope else {})


DELIVERIES = select(actions=["deliver"])


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *_: None)
    with stand_in() as server:
        yield server


@pytest.fixture
def memory(server):
    with Memory(lm_server=server.address, lm_model="m") as memory:
        memory.import_files(WARD)
        yield memory


@pytest.fixture
def unsure(monkeypatch):
    take = LogAnswerer.take
    monkeypatch.setattr(LogAnswerer, "take", lambda *given: take(*given).but(is_unsure=not given[1].reading))


def asked(server, records, text=ODD, **extra):
    with Store() as store:
        store.write(records)
        return Router(ModelSettings(lm_server=server.address), extra=extra).ask(Question(text), store)


def test_it_is_off_by_default():
    with Memory() as memory:
        memory.import_files(WARD)
        assert memory.ask(ODD).status is Status.NOT_UNDERSTOOD and "language model" not in memory.ask(ODD).sentence
        assert "--lm-server" in memory.ask(ODD, answerer="lm").sentence


def test_the_engine_answers_the_models_query_and_says_so(memory, server):
    server.replies = [choosing(DELIVERIES)]
    answer, exact = memory.ask(ODD), memory.query(DELIVERIES)
    sentence = f'A language model read this as "{exact.understood_as}". {exact.sentence}'
    assert answer == replace(exact, answerer="lm", confidence=0.7, sentence=sentence) and answer.answer == "4"


def test_what_is_sent(server, monkeypatch, capsys):
    monkeypatch.setenv(KEY_VARIABLE, "sesame")
    server.replies = [choosing(DELIVERIES)]
    options = ["--lm-server", server.address, "--lm-model", "m", "--now", "2026-03-04T09:00"]
    assert main(["ask", ODD, "--from", str(WARD), *options]) == 0
    assert capsys.readouterr().out.startswith("A language model read this")
    ((_, headers, body),) = server.requests
    system, user = (message["content"] for message in body["messages"])
    assert (headers["Authorization"], body["model"]) == ("Bearer sesame", "m")
    assert 'Steps = {type: "steps", actions?: string[]' in system
    assert all(part in user for part in (ODD, '"pick_up"', '"linen_room"', "Wednesday, 2026-03-04T09:00"))
    reply = jsonschema.Draft202012Validator(body["response_format"]["json_schema"]["schema"])
    examples = [json.loads(line) for line in system.splitlines() if line.startswith('{"query"')]
    assert len(examples) == 4 and all(map(reply.is_valid, examples)) and not reply.is_valid({"query": "four"})


def test_nothing_is_sent_of_what_the_log_reads_or_is_asked_by_name(memory, server):
    assert memory.ask("Did you dock?").answerer == memory.ask(ODD, answerer="log").answerer == "log"
    assert "only English" in memory.query(DELIVERIES, answerer="lm").sentence
    assert not server.requests


def test_an_unsure_reading_gives_way_to_the_models(memory, server, unsure):
    server.replies = [choosing(DELIVERIES), choosing(select("records", type="poses"))]
    assert memory.ask("Did you dock?").answer == "4"
    unknown = memory.ask("Did you dock?")
    assert (unknown.status, unknown.answerer) == (Status.UNKNOWN, "lm") and "A language model" in unknown.sentence


@pytest.mark.parametrize("question", [ODD, "Did you dock?"])
def test_where_no_query_fits_the_earlier_answer_stands(question, memory, server, unsure):
    server.replies = [choosing(None)] * 2
    assert memory.ask(question) == memory.ask(question, answerer="log") and len(server.requests) == 1
    assert memory.ask(question, answerer="lm").status is Status.NOT_UNDERSTOOD


def test_a_query_is_repaired_once_with_the_validation_error(memory, server):
    server.replies = [choosing(select("tally")), completion(f"```json\n{json.dumps(DELIVERIES)}\n```")]
    assert memory.ask(ODD).answer == "4"
    wrong, error = server.requests[1][2]["messages"][2:]
    assert "tally" in wrong["content"] and "the choices are records, exists" in error["content"]


@pytest.mark.parametrize("reply", ["I delivered 99 times.", '{"answer": 99}', "99", '"99"', "", "[" * 5000])
def test_nothing_but_a_query_is_taken_from_a_reply(reply, memory, server):
    server.replies = [completion(reply)] * 2
    answer = memory.ask(ODD)
    assert answer.status is Status.NOT_UNDERSTOOD and len(server.requests) == 2
    assert answer.sentence.endswith("no valid query in two attempts.") and "99" not in answer.sentence


def test_a_server_that_takes_no_schema_is_asked_without(memory, server):
    server.replies = [(400, "response_format is unavailable"), choosing(DELIVERIES)]
    assert memory.ask(ODD).answer == "4" and "response_format" not in server.requests[1][2]


@pytest.mark.parametrize(
    "query",
    [
        select("exists", actions=["deliver", "zork"]),
        *(select("exists", **{field: ["zork"]}) for field in ("object", "involving", "to", "from", "with", "ids")),
        *(select(type=kind, names=["zork"]) for kind in ("tasks", "runs", "signals", "signal_spells")),
        *(select(type="log_lines", **{field: ["zork"]}) for field in ("nodes", "containing", "words")),
        *(select(type="sightings", **{field: ["zork"]}) for field in ("types", "attributes")),
        select(type="visits", places=["zork"]),
        select(type="incidents", about=["zork"]),
        select(type="spells", state="zork"),
        *(select(scope=scope) for scope in ({"place": ["zork"]}, {"robots": ["zork"]}, {"episode": "zork"})),
        select("exists", {"after": {"source": {"type": "steps", "actions": ["zork"]}}}),
        select() | {"measure": {"type": "share", "matching": {"type": "steps", "object": ["zork"]}}},
        {"type": "compare", "a": DELIVERIES, "b": select(actions=["zork"]), "by": "greater"},
        {"type": "state", "aspect": "place", "subject": ["zork"]},
        *({"type": "state", "aspect": a, "among": ["zork"], "measure": "count"} for a in ("contents", "members")),
    ],
)
def test_a_name_that_the_memory_lacks_is_refused(query, memory, server):
    server.replies = [choosing(query)]
    answer = memory.ask(ODD)
    assert answer.status is Status.NOT_UNDERSTOOD and answer.sentence.endswith("my memory has no 'zork'.")


@pytest.mark.parametrize(("text", "count"), [("costmap", "1"), ("geliefert", "0")])
def test_text_is_searched_for_if_the_record_or_the_question_has_it(text, count, server):
    server.replies = [choosing(select(type="log_lines", containing=[text]))]
    assert asked(server, [Note(stamp=T, text="Clearing the Costmap", source="nav")]).answer == count


def test_the_query_keeps_to_the_questions_episode_and_present(memory, server):
    first, *_, last = (episode.id for episode in memory.history().episodes())
    both = {
        "type": "compare",
        "a": select(),
        "b": select(scope={"episode": "latest", "now": "2001-01-01"}),
        "by": "both",
    }
    server.replies = [choosing(both), *[choosing(select(scope={"episode": last}))] * 2]
    query = memory.ask(ODD, episode=first).query
    assert query["a"]["scope"] == query["b"]["scope"] == {"episode": first}
    assert memory.ask(ODD, episode=first).sentence.endswith("about another episode.")
    assert memory.ask(ODD, episode="ward_robot").query["scope"] == {"episode": last}


def test_it_does_not_go_on_to_mean_what_an_older_answer_was_about(memory, server):
    server.replies = [choosing(DELIVERIES)]
    memory.ask("Where are the towels?", conversation="c")
    memory.ask(ODD, conversation="c")
    assert "towels" not in memory.ask("Did you pick it up?", conversation="c", answerer="log").understood_as


def test_a_camera_that_answers_the_models_query_says_so_too(server, monkeypatch):
    class Camera(QueryAnswerer):
        def take(self, turn, timeline):
            return turn.but(answer=Answer(status=Status.ANSWERED, sentence="Red.", confidence=0.99))

    monkeypatch.setattr("envqa.answering.router.installed_camera_answerers", list)
    server.replies = [choosing({"type": "state", "aspect": "colour", "subject": ["mug"]})]
    answer = asked(server, [Sighting(id="s", stamp=T, type="mug")], vlm=Camera())
    assert (answer.answerer, answer.sentence, answer.confidence) == ("vlm", "A language model read this. Red.", 0.7)


def test_of_50000_names_those_like_the_question_are_sent(server):
    steps = [Step(id=str(n), action="scan", args=(f"shelf_{n}",), start=T + n, end=T + n) for n in range(50_000)]
    server.replies = [choosing(select(object=["shelf_7777"]))]
    with Store() as store:
        store.write(steps)
        question = Question("Wie oft shelf 49999?", answerer="lm")
        assert Router(ModelSettings(lm_server=server.address)).ask(question, store).answer == "1"
    sent = server.requests[0][2]["messages"][1]["content"]
    assert len(sent) < 2500 and '["shelf_49999", ' in sent and "and 49900 more" in sent


def test_a_server_that_is_down_leaves_the_earlier_answer(monkeypatch, unsure):
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *_: None)
    with socket.socket() as deaf, Store() as store:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        import_paths([WARD], store)
        why = f"{address}/chat/completions: the server gave no answer (cannot connect: Connection refused)."
        for question in map(Question, (ODD, "Did you dock?")):
            earlier = Router().ask(question, store)
            wanted = replace(earlier, sentence=f"{earlier.sentence} As for the language model: {why}")
            assert Router(ModelSettings(lm_server=address)).ask(question, store) == wanted


def test_a_mistyped_address_is_refused_at_once(server):
    with pytest.raises(InputError, match="not a server's address"):
        Memory(lm_server=server.address.removeprefix("http://"))
