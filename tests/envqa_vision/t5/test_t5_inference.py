"""The serving path of the shipped t5 gives what transformers' own `generate` gives, on every device."""

import pytest
import torch

from envqa.answering.router import Router
from envqa.io.bags.bag_records import read_records
from envqa.records import Frame
from envqa.records.answers import Question, Status
from envqa.store import Store
from envqa_vision.loading import Models
from envqa_vision.models import device
from envqa_vision.t5.model import reader
from envqa_vision.t5.model.config import EncoderConfig
from envqa_vision.t5.model.encoder import FrameEncoder
from envqa_vision.t5.model.inference import GreedyDecoder

CPU = torch.device("cpu")
GPU = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"))
QUESTIONS = [
    "was there a fridge?",
    "what did you do?",
    "did you slice the bread?",
    "what did you do just after going to the fridge?",
]


@pytest.fixture(scope="module")
def records(cooling_bag):
    return list(read_records(cooling_bag))


@pytest.fixture(scope="module")
def frames(records):
    return [record for record in records if isinstance(record, Frame)]


@pytest.fixture(scope="module")
def reference(frames):
    """The inputs, what `generate` writes for each alone with its log probability, and the same model made ready."""
    cache, network, _ = reader.load_network(Models().path_of("t5"), CPU, torch.float32)
    with torch.no_grad():
        rows, starts = network.inputs(QUESTIONS, network.tokens([cache.maps(frames)[1]]) * len(QUESTIONS))
    expected = []
    for row in rows:
        output = network.t5.generate(
            inputs_embeds=row[None], max_new_tokens=256, output_scores=True, return_dict_in_generate=True
        )
        chances = torch.cat(output.scores).log_softmax(-1).amax(-1)
        expected.append((output.sequences[0, 1:].tolist(), pytest.approx(chances.sum().item(), abs=1e-3)))
    return rows, starts, expected, network


@pytest.mark.parametrize("hint", ["none", "right", "wrong"])
def test_a_batch_is_decoded_as_each_question_alone_whatever_the_hint(reference, hint):
    rows, starts, expected, network = reference
    story = expected[1][0]
    given = {"none": [], "right": story, "wrong": story[:12] + story[:4:-1]}[hint]
    written = GreedyDecoder(network.t5, 256, torch.float32).write(rows, starts, given)
    assert len(story) > 20 and [(answer.tokens, answer.log_probability) for answer in written] == expected
    assert [answer.attention.sum().item() for answer in written] == pytest.approx([2] * len(rows), abs=1e-3)


def test_an_answer_stops_at_the_limit_even_within_a_guess(reference):
    rows, starts, expected, network = reference
    story = expected[1][0]
    (written,) = GreedyDecoder(network.t5, 9, torch.float32).write(rows[1:2], starts[1:2], story)
    assert written.tokens == story[:9]


@pytest.mark.parametrize("name", ["cpu", GPU])
def test_half_precision_gives_the_same_answers(frames, name, monkeypatch):
    with monkeypatch.context() as patch:
        for module in (device, reader):
            patch.setattr(module, "fast_precision", lambda _: torch.float32)
        exact = Models(device="cpu").t5().replies(frames, QUESTIONS)
    if name == "cpu":  # but for the encoder, which takes half a minute where bfloat16 is emulated
        monkeypatch.setattr(reader, "FrameEncoder", lambda config, *_: FrameEncoder(config, CPU, torch.float32))
        for module in (device, reader):
            monkeypatch.setattr(module, "fast_precision", lambda _: torch.bfloat16)
    replies = Models(device=name).t5().replies(frames, QUESTIONS)
    assert [text for text, *_ in replies] == [text for text, *_ in exact]
    assert (exact[0][0], exact[2][0]) == ("yes", "no")


def test_questions_put_together_get_the_answers_that_they_get_alone(records):
    memory, router = Store(), Router()
    memory.write(records)
    texts = [*QUESTIONS[:2], "why?", *QUESTIONS[2:]]
    questions = [Question(text, episode=memory.episode("latest").id, answerer="t5") for text in texts]
    together, alone = router.ask_together(questions, memory), [router.ask(question, memory) for question in questions]
    assert [answer.status for answer in together].index(Status.NOT_UNDERSTOOD) == 2
    assert [(a.sentence, a.evidence, a.answerer) for a in together] == [(a.sentence, a.evidence, "t5") for a in alone]
    assert router.ask_together([questions[0], Question(texts[0], answerer="log")], memory) is None


def test_folding_batch_norms_leaves_the_maps_as_they_were(frames, monkeypatch):
    config, jpegs = EncoderConfig("timm", "resnet18", "a1_in1k", stages=2), [frames[0].jpeg]
    folded = FrameEncoder(config, CPU, torch.float32).encode(jpegs)
    monkeypatch.setattr("envqa_vision.t5.model.encoder.fold_batch_norms", lambda _: None)
    torch.testing.assert_close(folded, FrameEncoder(config, CPU, torch.float32).encode(jpegs), atol=0.01, rtol=0.01)
