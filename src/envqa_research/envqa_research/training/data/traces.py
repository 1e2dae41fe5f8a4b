"""What `perceived` learns from besides detections: how a clip's frames change, and the vectors of its regions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from envqa.records import Frame
from envqa_research.training.data.cache import Cache, Cached, Entry, key
from envqa_research.training.data.clips import Clip, ClipCache
from envqa_research.training.data.jitter import jittered
from envqa_research.training.perceived.labels import acts_of, verbs_of
from envqa_vision.detection.base import Detector, decode_or_black
from envqa_vision.detection.changes import NO_CHANGE, change_between
from envqa_vision.detection.loading import load_detector
from envqa_vision.models import tensor_files
from envqa_vision.models.device import choose_device
from envqa_vision.perceived.model.encoder import RegionEncoder, Vectors
from envqa_vision.perceived.model.glances import regions_of_acts, views_of

_LAYOUT = 1
_SHAKEN_SHARE = 0.1
_SAMPLED_FRAMES = 6  # by which the detector tells whether it knows a clip's look


class Trace(NamedTuple):
    cells: Tensor
    stillness: Tensor
    gains: Tensor
    scores: Tensor  # of the detections in a few frames


@dataclass(frozen=True, slots=True, eq=False)
class TracedClip(Cached):
    source: Path
    clip: Clip

    def trace(self) -> Trace:
        return Trace(**tensor_files.read(self.file, verify=False))


@dataclass(frozen=True, slots=True, eq=False)
class EncodedClip(Cached):
    def vectors(self) -> Vectors:
        """Of its true acts."""
        return Vectors(**{name: half.float() for name, half in tensor_files.read(self.file, verify=False).items()})


class TraceCache(Cache[TracedClip]):
    """It lies over the cache of clips, and fills that too."""

    uses_gpu = True

    def __init__(self, root: Path, detector: Path) -> None:
        super().__init__(root / f"traces-{key(_LAYOUT, tensor_files.checksum(detector))}", [detector])
        self._clips, self._path = ClipCache(root), detector

    @cached_property
    def _detector(self) -> Detector:
        return load_detector(self._path, choose_device())

    def load_model(self) -> Detector:
        return self._detector

    def add(self, source: Path, drafts: Path) -> None:
        if not self._clips.holds(source):
            self._clips.add(source, drafts)
        super().add(source, drafts)

    def _extract(self, source: Path) -> Entry:
        frames, detector = _shown(self._clips.episode(source)), self._detector
        pictures = [decode_or_black(frame.jpeg, detector.config.size) for frame in frames]
        changes = [NO_CHANGE, *(change_between(*pair) for pair in pairwise(pictures))]
        sample = [pictures[(2 * n + 1) * len(pictures) // (2 * _SAMPLED_FRAMES)] for n in range(_SAMPLED_FRAMES)]
        with torch.inference_mode():
            scores = torch.cat([found.scores for found in detector.detect(detector.view(detector.batch(sample)))])
        cells = torch.from_numpy(np.stack([change.cells for change in changes]))
        stillness, gains = torch.tensor([(change.stillness, change.gain) for change in changes]).T
        return Trace(cells, stillness, gains, scores)._asdict(), {}

    def episode(self, source: Path) -> TracedClip:
        clip = self._clips.episode(source)
        return TracedClip(self.file(source), clip.label, clip.scene, clip.renderer, source, clip)


class VectorCache(Cache[EncodedClip]):
    """The clips must be in the cache of traces."""

    uses_gpu = True

    def __init__(self, root: Path, detector: Path, image_text_model: str) -> None:
        super().__init__(
            root / f"regions-{key(_LAYOUT, tensor_files.checksum(detector), image_text_model)}", [detector]
        )
        self._traces, self._name = TraceCache(root, detector), image_text_model

    @cached_property
    def _encoder(self) -> RegionEncoder:
        return RegionEncoder(self._name, choose_device())

    def load_model(self) -> object:
        return self._encoder.network

    def _extract(self, source: Path) -> Entry:
        traced = self._traces.episode(source)
        trace, frames = traced.trace(), _shown(traced.clip)
        verbs = verbs_of(acts_of(traced.clip, trace.stillness.tolist()))
        regions = regions_of_acts(verbs, trace.cells.float().numpy())
        vectors = self._encoder.vectors(frames, regions, views_of(len(frames), regions))
        return {name: column.half() for name, column in vectors._asdict().items()}, {}

    def episode(self, source: Path) -> EncodedClip:
        traced = self._traces.episode(source)
        return EncodedClip(self.file(source), traced.label, traced.scene, traced.renderer)


def _shown(clip: Clip) -> Sequence[Frame]:
    return (
        jittered(clip.frames(), clip.label)
        if Random(f"shaken {clip.label}").random() < _SHAKEN_SHARE
        else clip.frames()
    )
