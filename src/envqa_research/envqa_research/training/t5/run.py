"""One training run of DeChant's model, from folders of episodes to a scored checkpoint."""

from collections.abc import Sequence

import torch
from accelerate import Accelerator
from msgspec.structs import replace

from envqa.io.bags import find_bags
from envqa_research.suites.dechant.scores import bleu, words
from envqa_research.training.data.data_set import cached_sets
from envqa_research.training.data.feature_cache import CachedEpisode, FeatureCache
from envqa_research.training.loop import Phase
from envqa_research.training.run import Request, Run, halved, judging
from envqa_research.training.t5 import scoring
from envqa_research.training.t5.answering_phase import AnsweringPhase
from envqa_research.training.t5.grounding_phase import GroundingPhase, label_vocabulary
from envqa_research.training.t5.language import TrainedLanguage
from envqa_research.training.t5.preset import Preset
from envqa_vision.models import checkpoint
from envqa_vision.models.device import fast_precision
from envqa_vision.t5.model.grounding import GroundedBridge
from envqa_vision.t5.model.network import Network


def encode(request: Request, preset: Preset) -> tuple[list[CachedEpisode], dict[str, list[CachedEpisode]]]:
    replays = {bag.name: bag for bag in find_bags(request.replays)}
    cache = FeatureCache(
        request.cache, preset.model.encoder, preset.model.selection, replays, seen_within_reach=preset.seen_within_reach
    )
    return cached_sets(request.data, request.tests, cache, request.workers)


def train(request: Request, preset: Preset, accelerator: Accelerator) -> checkpoint.Card:
    bleu([""], [""])  # a missing extra should not wait for the end of the run
    language = TrainedLanguage(preset.language_from, preset.model) if preset.language_from else None
    if language:  # the answerer reads from the card how T5 was taught
        preset = replace(preset, object_dropout=language.object_dropout)
    episodes, tests = encode(request, preset)
    run = Run(request, preset, episodes, tests, accelerator)
    vocabulary = label_vocabulary(run.learning) if preset.grounding else {}
    if language:
        language.refuse_other_names(vocabulary)
    vocabulary = language.vocabulary if language else vocabulary | {"question_words": _question_words(episodes)}
    torch.manual_seed(request.seed)
    network = Network(preset.model, run.learning[0].maps().shape[1:], vocabulary)
    if language:
        language.copy_into(network)
    network.place(accelerator.device, fast_precision(accelerator.device))

    phases: list[Phase] = [AnsweringPhase(network, preset, run.learning, run.held_out)] if preset.answering else []
    if preset.grounding and isinstance(network.bridge, GroundedBridge):
        phases.insert(0, GroundingPhase(network.bridge, preset.grounding, vocabulary, run.learning, run.held_out))
    run.fit(network.trained_weights(), phases)

    # Small checkpoints matter only where T5 itself is left out.
    weights = halved(network.trained_weights()) if preset.model.lora_rank else network.trained_weights()
    with judging(network, accelerator):
        scores = {name: scoring.report(network, members, request.per_type) for name, members in tests.items()}
    return run.save("t5", preset.model, vocabulary, weights, scores)


def _question_words(episodes: Sequence[CachedEpisode]) -> list[str]:
    """A question with any other word is one that the model has not been taught."""
    return sorted({word for e in episodes for q in scoring.questions_about(e, per_type=20) for word in words(q.text)})
