"""Clips as a detector sees them, computed once and kept on disk."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

from envqa.io.importer import find_inputs
from envqa_research.training.data.cache import Cache, Cached, Entry, key
from envqa_research.training.data.clips import Clip, ClipCache
from envqa_research.training.data.data_set import cached_episodes
from envqa_research.training.data.jitter import jittered
from envqa_research.training.run import Request
from envqa_vision.detection.loading import load_detector
from envqa_vision.detection.survey import Survey, Surveyor
from envqa_vision.models import WEIGHTS, checkpoint, tensor_files
from envqa_vision.models.device import choose_device

_LAYOUT = 2
_SHAKEN_SHARE = 0.15  # of the training clips


@dataclass(frozen=True, slots=True, eq=False)
class SurveyedClip(Cached):
    clip: Clip

    def survey(self) -> Survey:
        return Survey(**tensor_files.read(self.file, verify=False))


class SurveyCache(Cache[SurveyedClip]):
    """It lies over the cache of clips, and fills that too."""

    uses_gpu = True

    def __init__(self, root: Path, detector: Path, *, every_frame: bool, shaken_share: float) -> None:
        super().__init__(root / f"surveys-{key(_LAYOUT, tensor_files.checksum(detector), every_frame)}", [detector])
        self._clips, self._detector = ClipCache(root), detector
        self._every_frame, self._shaken_share = every_frame, shaken_share

    @cached_property
    def _surveyor(self) -> Surveyor:
        return Surveyor(load_detector(self._detector, choose_device()), every_frame=self._every_frame)

    def load_model(self) -> Surveyor:
        return self._surveyor

    def file(self, source: Path) -> Path:
        return self.episode(source).file

    def add(self, source: Path, drafts: Path) -> None:
        if not self._clips.holds(source):
            self._clips.add(source, drafts)
        super().add(source, drafts)

    def _extract(self, source: Path) -> Entry:
        clip = self._clips.episode(source)
        shown = jittered(clip.frames(), clip.label) if self._is_shaken(clip) else clip.frames()
        return self._surveyor.survey(shown)._asdict(), {}

    def episode(self, source: Path) -> SurveyedClip:
        clip = self._clips.episode(source)
        file = self._folder / f"{'shaken-' * self._is_shaken(clip)}{clip.file.name}"
        return SurveyedClip(file, clip.label, clip.scene, clip.renderer, clip)

    def _is_shaken(self, clip: Clip) -> bool:
        return Random(clip.label).random() < self._shaken_share


def detector_of(request: Request) -> Path:
    path = request.detector or WEIGHTS / checkpoint.DETECTOR
    checkpoint.read_card(path, "detector")
    return path


def training_surveys(request: Request) -> list[SurveyedClip]:
    cache = SurveyCache(request.cache, detector_of(request), every_frame=False, shaken_share=_SHAKEN_SHARE)
    return cached_episodes(request.data, cache, request.workers)


def test_surveys(request: Request, path: Path, *, shaken: int = 0) -> list[SurveyedClip]:
    """With `shaken`, a fixed sample of so many episodes, with camera jitter."""
    bags = find_inputs([path])
    sample = Random(0).sample(bags, min(shaken, len(bags))) if shaken else bags
    cache = SurveyCache(request.cache, detector_of(request), every_frame=True, shaken_share=float(shaken > 0))
    return cached_episodes(sample, cache, request.workers, strict=True)


def copy_detector(request: Request) -> None:
    """A model is served with the detector that lies beside it."""
    source, copy = detector_of(request), request.out / checkpoint.DETECTOR
    if not (copy.exists() and copy.samefile(source)):
        shutil.copyfile(source, copy)
