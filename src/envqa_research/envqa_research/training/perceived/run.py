"""One training run of `perceived`, from folders of bags and plans, and a detector, to a scored checkpoint."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
from accelerate import Accelerator

from envqa.io.importer import find_inputs
from envqa.ithor.alfred import FILE_NAME, read_trajectory
from envqa.records import InputError
from envqa.records.validation import AmountOrZero, Count, CountOrZero, Fraction, Settings
from envqa_research.training.data.data_set import cached_episodes
from envqa_research.training.data.splits import refuse_overlap, refuse_reserved, split_by_room
from envqa_research.training.data.surveys import SurveyedClip, copy_detector, detector_of, test_surveys, training_surveys
from envqa_research.training.data.traces import EncodedClip, TraceCache, TracedClip, VectorCache
from envqa_research.training.loop import Phase
from envqa_research.training.perceived import scoring
from envqa_research.training.perceived.change_phase import ChangePhase
from envqa_research.training.perceived.labels import ActLabel, acts_of, acts_of_plan, vocabulary_of
from envqa_research.training.perceived.naming_phase import NamingPhase, named
from envqa_research.training.perceived.plan_phase import Plan, PlanPhase, roles_in
from envqa_research.training.perceived.reading_phase import ReadingPhase, lesson_of
from envqa_research.training.perceived.words import word_vectors
from envqa_research.training.run import Request, Run, halved
from envqa_research.training.schedule import Schedule
from envqa_vision.detection.loading import load_detector
from envqa_vision.models import checkpoint, tensor_files
from envqa_vision.perceived.model.naming import ROOMS
from envqa_vision.perceived.model.network import ReaderConfig
from envqa_vision.perceived.model.perceiver import labels_of
from envqa_vision.perceived.model.story_builder import StoryBuilder, is_familiar

_OVER_DETECTIONS = ("reader.", "presence.")  # the weights that `start_from` gives


class Preset(Settings, frozen=True):
    """A schedule's batches count episodes."""

    model: ReaderConfig
    schedule: Schedule | None = None  # the step reader's. With none, it stays as `start_from` has it.
    start_from: str = ""  # a checkpoint over the same detector
    changes: Schedule | None = None
    naming: Schedule | None = None
    plans: Schedule | None = None
    named_episodes: Count = 300  # the most that the image-text model looks at
    shaken_tests: CountOrZero = 0  # so many episodes of each test set are scored again, with camera jitter
    held_out_share: Fraction = 0.08  # of the training rooms
    save_seconds: AmountOrZero = 300.0

    def __post_init__(self) -> None:
        if not (self.schedule or self.start_from):
            raise ValueError("the step reader needs a schedule, or a checkpoint to start_from")
        if self.model.image_text_model and not (self.changes and self.naming and self.plans):
            raise ValueError("with an image_text_model, changes, naming and plans each need a schedule")


class Encoded(NamedTuple):
    surveys: dict[str, SurveyedClip]  # by the file of their clips
    vectors: dict[TracedClip, EncodedClip]
    tests: dict[str, list[SurveyedClip]]


def encode(request: Request, preset: Preset) -> tuple[list[TracedClip], dict[str, list[SurveyedClip]]]:
    clips, encoded = _encode(request, preset)
    return clips, encoded.tests


def _encode(request: Request, preset: Preset) -> tuple[list[TracedClip], Encoded]:
    detector, name = detector_of(request), preset.model.image_text_model
    if not (bags := [path for path in find_inputs(request.data) if path.name != FILE_NAME]):
        raise InputError("perceived needs bags from `envqa collect`; ALFRED's own files teach it plans alone")
    clips = cached_episodes(bags, TraceCache(request.cache, detector), request.workers)
    read = [c.source for c in clips if preset.schedule and (not name or is_familiar(c.trace().scores))]
    if preset.schedule and not read:
        raise InputError(f"{detector} knows the look of none of these bags; add some that it does, or train it on these")
    surveys = training_surveys(replace(request, data=read)) if read else []
    looked_at = sorted(clips, key=lambda clip: Random(clip.source.name).random())[: preset.named_episodes * bool(name)]
    cache = VectorCache(request.cache, detector, name)
    vectors = cached_episodes([c.source for c in looked_at], cache, request.workers, strict=True) if name else []
    tests = {path.resolve().name: test_surveys(request, path) for path in request.tests}
    for path in request.tests if preset.shaken_tests else ():
        tests[f"{path.resolve().name} with jitter"] = test_surveys(request, path, shaken=preset.shaken_tests)
    return clips, Encoded({s.clip.file.name: s for s in surveys}, dict(zip(looked_at, vectors, strict=True)), tests)


def train(request: Request, preset: Preset, accelerator: Accelerator) -> checkpoint.Card:
    clips, encoded = _encode(request, preset)
    start = Path(preset.start_from).expanduser() if preset.start_from else None
    earlier = _earlier(start, request) if start else None
    run = Run(request, preset, clips, {}, accelerator, _split(clips, earlier, preset, request.seed))
    refuse_overlap(clips, encoded.tests)
    detector = load_detector(detector_of(request), accelerator.device)
    acts = {clip: acts_of(clip.clip, clip.trace().stillness.tolist()) for clip in clips}
    plans = _plans(request, acts) if preset.model.image_text_model else []
    vocabulary = vocabulary_of([act for clip in run.learning for act in acts[clip]], detector.aspects.names)
    if not vocabulary.steps:
        raise InputError("no step of the training episodes shows in their frames, so there is nothing to learn")
    places = {act.place for each in (*acts.values(), *(plan.acts for plan in plans)) for act in each}
    vocabulary = labels_of(earlier, start) if earlier and start else vocabulary
    vocabulary = vocabulary._replace(places=[name for name in vocabulary.names if name in places], roles=roles_in(plans))
    torch.manual_seed(request.seed)
    builder = StoryBuilder(preset.model, detector, vocabulary).to(accelerator.device)
    if start:
        given, own = (
            {name: weight for name, weight in weights.items() if name.startswith(_OVER_DETECTIONS)}
            for weights in (tensor_files.read(start), builder.state_dict())
        )
        checkpoint.assign(given, own, start)
    run.fit(builder.state_dict(), list(_phases(builder, request, preset, run, encoded, acts, plans)))

    weights = halved(builder.state_dict())
    words = {kind: list(own) for kind, own in vocabulary._asdict().items()}
    words["detector"] = [tensor_files.checksum(detector_of(request))]
    words["predecessors"] = [tensor_files.checksum(start), *earlier.vocabulary.get("predecessors", ())] if earlier and start else []
    scores = {name: scoring.report(builder.eval(), members, request.per_type) for name, members in encoded.tests.items()}
    if accelerator.is_main_process:
        copy_detector(request)
    return run.save("perceived", preset.model, words, weights, scores)


def _earlier(start: Path, request: Request) -> checkpoint.Card:
    card = checkpoint.read_card(start, "perceived")
    if tensor_files.checksum(detector_of(request)) not in card.words("detector", start):
        raise InputError(f"{start}: was not trained over {detector_of(request)}; name its own with --detector")
    return card


def _split(
    clips: list[TracedClip], earlier: checkpoint.Card | None, preset: Preset, seed: int
) -> tuple[list[TracedClip], list[TracedClip]]:
    """Rooms that the earlier checkpoint learnt from are held out only if the bags have none of its held-out ones."""
    learning, held_out = split_by_room(clips, preset.held_out_share, seed)
    rooms = earlier.training.get("held_out_rooms", ()) if earlier else ()
    parts = [c for c in clips if c.scene not in rooms], [c for c in clips if c.scene in rooms]
    return parts if all(parts) else (learning, held_out)


def _plans(request: Request, acts: dict[TracedClip, list[ActLabel]]) -> list[Plan]:
    """Those of ALFRED's files, and of the other episodes in which walks are steps."""
    plans = {clip.label: Plan(clip.scene, own) for clip, own in acts.items() if own and own[0].follows_a_walk}
    for path in find_inputs(request.data):
        if path.name == FILE_NAME and (own := acts_of_plan(trajectory := read_trajectory(path))):
            plans[trajectory.task_id] = Plan(trajectory.floor_plan, own)
    refuse_reserved({plan.scene for plan in plans.values()})
    return list(plans.values())


def _phases(
    builder: StoryBuilder,
    request: Request,
    preset: Preset,
    run: Run[TracedClip],
    encoded: Encoded,
    acts: dict[TracedClip, list[ActLabel]],
    plans: Sequence[Plan],
) -> Iterator[Phase]:
    parts, words = (run.learning, run.held_out), builder.vocabulary
    if preset.schedule:
        surveys = ([(s, acts[c]) for c in part if (s := encoded.surveys.get(c.clip.file.name))] for part in parts)
        lessons, checks = ([lesson_of(*pair, builder) for pair in part] for part in surveys)
        yield ReadingPhase(builder, preset.schedule, lessons, checks or lessons)
    if not (preset.model.image_text_model and preset.changes and preset.naming and preset.plans):
        return
    yield ChangePhase(builder, preset.changes, *([(clip, acts[clip]) for clip in part] for part in parts))
    vectors = word_vectors([*words.names, *ROOMS], preset.model.image_text_model, request.cache)
    if vectors.shape != builder.namer.words.shape:
        raise InputError(f"{preset.model.image_text_model} has a vector_width of {vectors.shape[1]}; say so in the preset")
    builder.namer.words.copy_(vectors)
    shown, unshown = (
        [named(c.clip, acts[c], encoded.vectors[c].vectors(), builder.namer, words) for c in part if c in encoded.vectors]
        for part in parts
    )
    yield NamingPhase(builder.namer, preset.naming, shown or unshown, unshown or shown)
    rooms = {clip.scene for clip in run.held_out}
    if learnt := [plan for plan in plans if plan.scene not in rooms] or plans:
        yield PlanPhase(builder.plans, words, preset.plans, learnt, [plan for plan in plans if plan.scene in rooms])
