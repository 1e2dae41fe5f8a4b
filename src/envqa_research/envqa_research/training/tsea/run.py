"""One training run of TSEA, from bags and a detector or from Env-QA's own files, to a scored checkpoint."""

from typing import NamedTuple

import torch
from accelerate import Accelerator

from envqa.ithor.wording import name_of
from envqa.records import InputError
from envqa.records.answers import ROLES
from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.env_qa.roles import VOCABULARY
from envqa_research.suites.files import write_predictions
from envqa_research.suites.suite import ENV_QA
from envqa_research.training.data.clips import POOLED_QUESTIONS
from envqa_research.training.data.splits import exchanged
from envqa_research.training.data.surveys import copy_detector, detector_of, test_surveys, training_surveys
from envqa_research.training.reports import described, with_controls
from envqa_research.training.run import Request, Run, halved, judging
from envqa_research.training.tsea import scoring
from envqa_research.training.tsea.items import Item, item_of
from envqa_research.training.tsea.official import SPLITS, OfficialFiles, is_official
from envqa_research.training.tsea.phase import AnsweringPhase
from envqa_research.training.tsea.preset import Preset
from envqa_research.training.tsea.word_vectors import word_vectors
from envqa_vision.models import checkpoint, tensor_files
from envqa_vision.tsea.model.network import Tsea, words_of


class Data(NamedTuple):
    items: list[Item]
    tests: dict[str, list[Item]]
    names: list[str]  # of the detector's labels, in English
    detector: list[str]  # its checksum; none for the official features
    split: tuple[list[Item], list[Item]] | None = None


def encode(request: Request, preset: Preset) -> tuple[list[Item], dict[str, list[Item]]]:
    return _data(request, preset)[:2]


def train(request: Request, preset: Preset, accelerator: Accelerator) -> checkpoint.Card:
    word_vectors(preset.word_vectors, ["the", "mug", "open"])  # a missing file should not wait for the frames
    data = _data(request, preset)
    run = Run(request, preset, data.items, data.tests, accelerator, data.split)
    if not (taught := [question for item in run.learning for question in item.questions]):
        raise InputError("the training episodes give no question of Env-QA's kinds")
    words = sorted({word for text in (*(q.text for q in taught), *data.names) for word in words_of(text)})
    vocabulary = {"words": words, "names": data.names, "question_words": words, "detector": data.detector}
    vocabulary |= {role: ["", *values] for role, values in zip(ROLES, VOCABULARY.values(), strict=True)}
    vectors = word_vectors(preset.word_vectors, words)
    torch.manual_seed(request.seed)
    network = Tsea(preset.model, vocabulary, vectors.shape[1])
    network.word_vectors[1:] = vectors
    phase = AnsweringPhase(network, preset, run.learning, run.held_out).to(accelerator.device)
    run.fit(phase.state_dict(), [phase])

    weights, scores = halved(network.state_dict()), {}
    baseline = QuestionOnlyBaseline.fit(ENV_QA, taught, "the training questions")
    for name, items in data.tests.items():
        with judging(network, accelerator):
            answered, control = (scoring.answers(network, items, shown) for shown in (items, exchanged(items)))
        scores[name] = described(with_controls(answered, control, baseline), items)
        if accelerator.is_main_process and data.split:
            write_predictions(request.out / f"{name}_predictions.json", {q.id: said for q, said in answered})
    if accelerator.is_main_process and data.detector:
        copy_detector(request)
    return run.save("tsea", preset.model, vocabulary, weights, scores)


def _data(request: Request, preset: Preset) -> Data:
    config = preset.model
    if is_official(request.data):
        if request.tests or request.detector:
            raise InputError(
                f"{request.data[0]}: Env-QA's files have their own features and test set; drop --test and --detector"
            )
        files = OfficialFiles(request.data[0], config.objects)
        learning, held_out, test = map(files.items, SPLITS)
        return Data(learning + held_out, {"test": test}, files.names, [], (learning, held_out))
    detector = detector_of(request)
    return Data(
        [item_of(clip, config, POOLED_QUESTIONS) for clip in training_surveys(request)],
        {
            path.resolve().name: [item_of(clip, config, request.per_type) for clip in test_surveys(request, path)]
            for path in request.tests
        },
        [name_of(name) for name in checkpoint.read_card(detector, "detector").words("names", detector)],
        [tensor_files.checksum(detector)],
    )
