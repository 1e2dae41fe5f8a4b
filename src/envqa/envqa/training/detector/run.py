"""One training run of the detector, from folders of bags to a scored checkpoint."""

from dataclasses import asdict

import torch
from accelerate import Accelerator

from envqa.models import checkpoint
from envqa.models.detection.loading import new_detector
from envqa.training.data_set import cached_sets
from envqa.training.detector.phase import DetectionPhase, names_in
from envqa.training.detector.preset import Preset
from envqa.training.detector.scoring import mean_average_precision
from envqa.training.films import Film, FilmCache
from envqa.training.presets import read_preset
from envqa.training.run import Request, Run, halved, judging


def encode(request: Request) -> tuple[list[Film], dict[str, list[Film]]]:
    read_preset(Preset, "detector", request.preset)
    return cached_sets(request.data, request.tests, FilmCache(request.cache), request.workers)


def train(request: Request, accelerator: Accelerator) -> checkpoint.Card:
    preset = read_preset(Preset, "detector", request.preset)
    films, tests = encode(request)
    run = Run(request, preset, films, tests, accelerator)
    names = names_in(run.learning)
    torch.manual_seed(request.seed)
    detector = new_detector(preset.model, names).to(accelerator.device)
    run.fit(detector.state_dict(), [DetectionPhase(detector, preset, run.learning, run.held_out)])
    weights = halved(detector.state_dict())
    with judging(detector, accelerator):
        scores = {
            name: mean_average_precision(detector, members, preset.test_frames) for name, members in tests.items()
        }
    return run.save("detector", asdict(preset.model), {"names": names}, weights, scores)
