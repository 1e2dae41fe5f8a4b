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
from envqa_research.training.data.surveys import (
    SurveyedClip,
    copy_detector,
    detector_of,
    test_surveys,
    training_surveys,
)
from envqa_research.training.data.traces import EncodedClip, TraceCache, TracedClip, VectorCache
from envqa_research.training.loop import Phase
from envqa_research.training.perceived import scoring
from envqa_research.training.perceived.change_phase import ChangePhase
from envqa_research.training.perceived.labels import ActLabel, acts_of, acts_of_plan, vocabulary_of
from envqa_research.training.perceived.naming_phase import NamingPhase, count_into, named
from envqa_research.training.perceived.plan_phase import Plan, PlanPhase, roles_in
from envqa_research.training.perceived.reading_phase import ReadingPhase, lesson_of
from envqa_research.training.perceived.spots import spots_in
from envqa_research.training.perceived.words import word_vectors
from envqa_research.training.run import Request, Run, halved
from envqa_research.training.schedule import Schedule
from envqa_vision.detection.loading import load_detector
from envqa_vision.models import checkpoint, tensor_files
from envqa_vision.perceived.model.naming import ROOMS
from envqa_vision.perceived.model.network import ReaderConfig
from envqa_vision.perceived.model.perceiver import labels_of
from envqa_vision.perceived.model.story_builder import StoryBuilder, is_familiar

# The networks that each schedule trains.
_NETWORKS = {"schedule": ("reader", "presence"), "changes": ("changes",), "naming": ("namer",), "plans": ("plans",)}


class Preset(Settings, frozen=True):
    """A schedule's batches count episodes. A network without a schedule is taken from `start_from`."""

    model: ReaderConfig
    schedule: Schedule | None = None  # the step reader's
    start_from: str = ""  # a checkpoint over the same detector
    changes: Schedule | None = None
    naming: Schedule | None = None
    plans: Schedule | None = None
    named_episodes: Count = 300  # the most that the image-text model looks at
    shaken_tests: CountOrZero = 0  # so many episodes of each test set are scored again, with camera jitter
    held_out_share: Fraction = 0.08  # of the training rooms
    save_seconds: AmountOrZero = 300.0

    def __post_init__(self) -> None:
        needed = _NETWORKS if self.model.image_text_model else ("schedule",)
        if not self.start_from and (lacking := [name for name in needed if not getattr(self, name)]):
            raise ValueError(f"give `{lacking[0]}`, or a checkpoint to `start_from`")
        if not self.model.image_text_model and (self.changes or self.naming or self.plans):
            raise ValueError("`changes`, `naming` and `plans` need an `image_text_model`")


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
        raise InputError(
            f"{detector} knows the look of none of these bags; add some that it does, or train it on these"
        )
    surveys = training_surveys(replace(request, data=read)) if read else []
    looked_at = sorted(clips, key=lambda clip: Random(clip.source.name).random())[
        : preset.named_episodes * bool(preset.naming)
    ]
    cache = VectorCache(request.cache, detector, name)
    vectors = cached_episodes([c.source for c in looked_at], cache, request.workers, strict=True) if looked_at else []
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
    plans = _plans(request, acts) if preset.plans else []
    vocabulary = vocabulary_of([act for clip in run.learning for act in acts[clip]], detector.aspects.names)
    if not vocabulary.steps:
        raise InputError("no step of the training episodes shows in their frames, so there is nothing to learn")
    places = {act.place for each in (*acts.values(), *(plan.acts for plan in plans)) for act in each}
    vocabulary = labels_of(earlier, start) if earlier and start else vocabulary
    if preset.plans:
        vocabulary = vocabulary._replace(places=[n for n in vocabulary.names if n in places], roles=roles_in(plans))
    torch.manual_seed(request.seed)
    builder = StoryBuilder(preset.model, detector, vocabulary).to(accelerator.device)
    if start:
        kept = {network for phase, networks in _NETWORKS.items() if not getattr(preset, phase) for network in networks}
        given, own = (
            {name: weight for name, weight in weights.items() if name.partition(".")[0] in kept}
            for weights in (tensor_files.read(start), builder.state_dict())
        )
        checkpoint.assign(given, own, start)
    run.fit(builder.state_dict(), list(_phases(builder, request, preset, run, encoded, acts, plans)))

    weights = halved(builder.state_dict())
    words = {kind: list(own) for kind, own in vocabulary._asdict().items()}
    words["detector"] = [tensor_files.checksum(detector_of(request))]
    words["predecessors"] = (
        [tensor_files.checksum(start), *earlier.vocabulary.get("predecessors", ())] if earlier and start else []
    )
    scores = {
        name: scoring.report(builder.eval(), members, request.per_type) for name, members in encoded.tests.items()
    }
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
            plans[trajectory.task_id] = Plan(trajectory.floor_plan, own, list(spots_in(path, own)))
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
    if preset.changes:
        yield ChangePhase(builder, preset.changes, *([(clip, acts[clip]) for clip in part] for part in parts))
    if preset.naming:
        name, namer = preset.model.image_text_model, builder.namer
        if (vectors := word_vectors([*words.names, *ROOMS], name, request.cache)).shape != namer.words.shape:
            raise InputError(f"{name} has a vector_width of {vectors.shape[1]}; say so in the preset")
        namer.words.copy_(vectors)
        count_into(namer, {clip: acts[clip] for clip in run.learning}, words)
        shown, unshown = (
            [named(c.clip, acts[c], encoded.vectors[c].vectors(), namer, words) for c in part if c in encoded.vectors]
            for part in parts
        )
        yield NamingPhase(namer, preset.naming, shown or unshown, unshown or shown)
    rooms = {clip.scene for clip in run.held_out}
    if preset.plans and (learnt := [plan for plan in plans if plan.scene not in rooms] or plans):
        yield PlanPhase(builder.plans, words, preset.plans, learnt, [plan for plan in plans if plan.scene in rooms])
