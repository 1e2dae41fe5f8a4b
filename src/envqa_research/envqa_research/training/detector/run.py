"""One training run of the detector, from folders of bags to a scored checkpoint."""

import torch
from accelerate import Accelerator

from envqa_research.training.data.clips import Clip, ClipCache
from envqa_research.training.data.data_set import cached_sets
from envqa_research.training.detector.phase import DetectionPhase, names_in
from envqa_research.training.detector.preset import Preset
from envqa_research.training.detector.scoring import mean_average_precision
from envqa_research.training.run import Request, Run, halved, judging
from envqa_vision.detection.loading import new_detector
from envqa_vision.models import checkpoint


def encode(request: Request, preset: Preset) -> tuple[list[Clip], dict[str, list[Clip]]]:
    return cached_sets(request.data, request.tests, ClipCache(request.cache), request.workers)


def train(request: Request, preset: Preset, accelerator: Accelerator) -> checkpoint.Card:
    clips, tests = encode(request, preset)
    run = Run(request, preset, clips, tests, accelerator)
    names = names_in(run.learning)
    torch.manual_seed(request.seed)
    detector = new_detector(preset.model, names).to(accelerator.device)
    run.fit(detector.state_dict(), [DetectionPhase(detector, preset, run.learning, run.held_out)])
    weights = halved(detector.state_dict())
    with judging(detector, accelerator):
        scores = {
            name: mean_average_precision(detector, members, preset.test_frames) for name, members in tests.items()
        }
    return run.save("detector", preset.model, {"names": names}, weights, scores)
