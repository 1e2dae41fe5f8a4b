"""One training run of the step reader, from folders of bags and a detector to a scored checkpoint."""

import torch
from accelerate import Accelerator

from envqa.records import InputError
from envqa.records.validation import AmountOrZero, CountOrZero, Fraction, Settings
from envqa_research.training.data.surveys import (
    SurveyedClip,
    copy_detector,
    detector_of,
    test_surveys,
    training_surveys,
)
from envqa_research.training.perceived import scoring
from envqa_research.training.perceived.labels import acts_of, vocabulary_of
from envqa_research.training.perceived.phase import ReadingPhase, lesson_of
from envqa_research.training.run import Request, Run, halved
from envqa_research.training.schedule import Schedule
from envqa_vision.detection.loading import load_detector
from envqa_vision.models import checkpoint, tensor_files
from envqa_vision.perceived.model.network import ReaderConfig
from envqa_vision.perceived.model.story_builder import StoryBuilder


class Preset(Settings, frozen=True):
    model: ReaderConfig
    schedule: Schedule  # its batches count episodes
    shaken_tests: CountOrZero = 0  # so many episodes of each test set are scored again, with camera jitter
    held_out_share: Fraction = 0.08  # of the training rooms
    save_seconds: AmountOrZero = 300.0


def encode(request: Request, preset: Preset) -> tuple[list[SurveyedClip], dict[str, list[SurveyedClip]]]:
    clips = training_surveys(request)
    tests = {path.resolve().name: test_surveys(request, path) for path in request.tests}
    for path in request.tests if preset.shaken_tests else ():
        tests[f"{path.resolve().name} with jitter"] = test_surveys(request, path, shaken=preset.shaken_tests)
    return clips, tests


def train(request: Request, preset: Preset, accelerator: Accelerator) -> checkpoint.Card:
    clips, tests = encode(request, preset)
    run = Run(request, preset, clips, tests, accelerator)
    detector = load_detector(detector_of(request), accelerator.device)
    acts = {clip: acts_of(clip.clip, clip.survey().stillness.tolist()) for clip in clips}
    vocabulary = vocabulary_of([act for clip in run.learning for act in acts[clip]], detector.aspects.names)
    if not vocabulary.steps:
        raise InputError("no step of the training episodes shows in their frames, so there is nothing to learn")
    torch.manual_seed(request.seed)
    story_builder = StoryBuilder(preset.model, detector, vocabulary).to(accelerator.device)
    examples = ([lesson_of(clip, acts[clip], story_builder) for clip in part] for part in (run.learning, run.held_out))
    run.fit(story_builder.state_dict(), [ReadingPhase(story_builder, preset.schedule, *examples)])

    weights = halved(story_builder.state_dict())
    words = vocabulary._asdict() | {"detector": [tensor_files.checksum(detector_of(request))]}
    scores = {name: scoring.report(story_builder.eval(), members, request.per_type) for name, members in tests.items()}
    if accelerator.is_main_process:
        copy_detector(request)
    return run.save("perceived", preset.model, words, weights, scores)
