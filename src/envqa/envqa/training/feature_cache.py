"""Each episode's encoded frames and labels, computed once and kept on disk, a file an episode."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from envqa.benchmark.dechant.summary import EpisodeSummary
from envqa.models import tensor_files
from envqa.models.encoder import FrameEncoder
from envqa.models.encoder_config import EncoderConfig
from envqa.models.frame_selection import SelectionConfig, outline, select
from envqa.records import InputError
from envqa.records.pddl import Deed
from envqa.training.sources import FrameLabels, read_recording

_LAYOUT = 1  # part of every key: a change makes the cache rebuild itself


def default_cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "envqa" / "features"


@dataclass(frozen=True, slots=True)
class CachedEpisode:
    """The little that stays in RAM. Frames are read from the file whenever they are needed."""

    file: Path
    label: str
    scene: str
    renderer: str
    summary: EpisodeSummary

    def maps(self) -> Tensor:
        return tensor_files.read(self.file, verify=False)["maps"]

    def labels(self) -> list[FrameLabels]:
        return [FrameLabels(**fields) for fields in tensor_files.describe(self.file)["labels"]]


class FeatureCache:
    def __init__(
        self,
        folder: Path,
        encoder: EncoderConfig,
        selection: SelectionConfig,
        device: torch.device,
        replays: Mapping[str, Path],
    ) -> None:
        self._folder = folder / f"{encoder.architecture}-{_key(_LAYOUT, asdict(encoder), asdict(selection))}"
        self._config, self._selection, self._device, self._replays = encoder, selection, device, replays

    @cached_property
    def encoder(self) -> FrameEncoder:
        return FrameEncoder(self._config, self._device)

    def holds(self, source: Path) -> bool:
        try:
            tensor_files.describe(self._file(source))
        except InputError:
            return False
        return True

    def add(self, source: Path) -> None:
        encoder = self.encoder
        recording = read_recording(source, self._replays)
        chosen = select([outline(frame.jpeg) for frame in recording.frames], self._selection)
        episode, summary = recording.episode, recording.summary
        description = {
            "episode": [episode.label or episode.id, episode.scene, episode.renderer],
            "deeds": summary.deeds,
            "child_deeds": sorted(summary.child_deeds),
            "seen": None if summary.seen is None else sorted(summary.seen),
            "glimpsed": sorted(summary.glimpsed),
            "labels": [asdict(recording.labels[index]) for index in chosen],
        }
        maps = encoder.encode([recording.frames[index].jpeg for index in chosen])
        tensor_files.write(self._file(source), {"maps": maps}, description)

    def episode(self, source: Path) -> CachedEpisode:
        file = self._file(source)
        description = tensor_files.describe(file)
        summary = EpisodeSummary(
            deeds=tuple(Deed(action, tuple(args)) for action, args in description["deeds"]),
            child_deeds=frozenset(Deed(action, tuple(args)) for action, args in description["child_deeds"]),
            seen=None if description["seen"] is None else frozenset(description["seen"]),
            glimpsed=frozenset(description["glimpsed"]),
        )
        label, scene, renderer = description["episode"]
        return CachedEpisode(file, label, scene, renderer, summary)

    def _file(self, source: Path) -> Path:
        """Named after the source's files and their times, so that an episode collected afresh is encoded afresh."""
        files = sorted(source.iterdir() if source.is_dir() else [source, *source.parent.glob("raw_images")])
        files += filter(None, [self._replays.get(source.parent.name)])
        versions = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return self._folder / f"{_key(versions)}.safetensors"


def _key(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:20]
