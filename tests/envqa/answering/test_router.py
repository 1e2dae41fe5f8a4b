import pytest

from envqa.answering.conversations import branch_name
from envqa.answering.loading import ModelSettings
from envqa.answering.router import Router
from envqa.io.importer import import_paths
from envqa.records import Episode
from envqa.records.answers import Answer, Question, Status
from envqa.store import Store
from tests.conftest import NEEDS_TORCH
from tests.envqa.io.sample import write_bag


class Camera:
    def answer(self, question, timeline):
        return Answer(status=Status.ANSWERED, answer=question.episode, sentence="I saw it.")


class Broken:
    def answer(self, question, timeline):
        raise KeyError("lens cap")


@pytest.fixture
def memory(tmp_path):
    memory = Store()
    import_paths([write_bag(tmp_path / "bag")], memory)
    return memory


@pytest.mark.parametrize(
    ("text", "answerer", "status"),
    [
        ("Did you pick up the mug?", "log", Status.ANSWERED),
        ("What kind of room is this?", "vlm", Status.ANSWERED),
        ("Did you see a giraffe?", "vlm", Status.ANSWERED),
        ("Flibber the jabberwock?", "log", Status.NOT_UNDERSTOOD),
        ("Why did you flibber?", "log", Status.NOT_UNDERSTOOD),
    ],
)
def test_auto_gives_the_camera_only_what_the_log_cannot_tell_and_a_frame_could(text, answerer, status, memory):
    answer = Router(extra={"vlm": Camera()}).ask(Question(text), memory)
    assert (answer.answerer, answer.status) == (answerer, status)


@pytest.mark.parametrize("text", ["What kind of room did you see before the zeppelin?", "Is the made order late?"])
def test_auto_says_nothing_of_the_camera_where_it_could_not_help(text, memory):
    answer = Router(ModelSettings(vlm_model="absent", search_model="absent")).ask(Question(text), memory)
    assert answer == Router().ask(Question(text, answerer="log"), memory)


def test_a_camera_that_understood_and_cannot_tell_says_so_itself(memory):
    class Unsure:
        def answer(self, question, timeline):
            return Answer(status=Status.UNKNOWN, sentence="I cannot tell.", understood_as="a room's kind")

    answer = Router(extra={"vlm": Unsure()}).ask(Question("What kind of room is this?"), memory)
    assert (answer.answerer, answer.status, answer.sentence) == ("vlm", Status.UNKNOWN, "I cannot tell.")


def test_an_answer_is_of_the_public_type_however_it_was_routed():
    assert type(Router().ask(Question("Did you dock?"), Store())) is Answer


def test_answerers_are_handed_an_episodes_id(memory):
    router = Router(extra={"mine": Camera()})
    assert [router.ask(Question("?", name, answerer="mine"), memory).answer for name in ("fetch", "latest")] == [
        "e1"
    ] * 2
    missing = router.ask(Question("?", "e2", answerer="mine"), memory)
    assert missing.status is Status.UNKNOWN and "'e2'" in missing.sentence


def test_an_answerer_that_raises_gives_an_error(memory):
    answer = Router(extra={"mine": Broken()}).ask(Question("?", answerer="mine"), memory)
    assert answer.status is Status.ERROR and "lens cap" in answer.sentence


@NEEDS_TORCH
def test_without_weights_the_log_still_answers_and_the_camera_says_what_to_fetch(memory, tmp_path):
    router = Router(ModelSettings(vlm_model=str(tmp_path), search_model=str(tmp_path)))
    named = router.ask(Question("What kind of room is this?", answerer="vlm"), memory)
    automatic = router.ask(Question("Did you see a gamepad?"), memory)
    assert (named.status, automatic.status, automatic.answerer) == (Status.ERROR, Status.UNKNOWN, "log")
    assert "hf download" in named.sentence and "hf download" in automatic.sentence
    assert router.ask(Question("Did you pick up the mug?"), memory).answer == "yes"


def test_a_sighting_that_settles_a_state_says_which(memory):
    answer = Router().ask(Question("Is the mug empty?"), memory)
    assert answer.answer == "yes" and "I saw the mug empty on the desk" in answer.evidence[0].text


def test_a_branch_goes_on_from_its_conversation_and_leaves_that_alone(memory):
    router = Router(extra={"camera": Camera()})

    def ask(text, name, earlier="", answerer="log"):
        return router.ask(Question(text, conversation=branch_name(name, earlier), answerer=answerer), memory)

    ask("Did you pick up the mug?", "a")
    ask("Did you open the fridge?", "b", "a")
    assert "mug" in ask("How many times?", "c", "a").sentence
    ask("Was it warm?", "d", "a", "camera")  # which cannot say what it was about
    assert ask("How many times?", "e", "d").status is Status.NOT_UNDERSTOOD


@pytest.mark.parametrize("text", ["What are you doing right now?", "What did you do?", "Did you open the fridge?"])
def test_no_model_is_waited_for_as_an_episode_begins(text, memory):
    memory.write([Episode(id="new", start=memory.episode("latest").end + 1, renderer="embedded")])
    router = Router()
    assert router.consult(router.begin(Question(text, episode="new")), memory).due == ()
