"""Each episode's encoded frames and labels, computed once and kept on disk, a file an episode."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from envqa.benchmark.dechant.summary import EpisodeSummary
from envqa.models import tensor_files
from envqa.models.encoder import FrameEncoder
from envqa.models.encoder_config import EncoderConfig
from envqa.models.frame_selection import SelectionConfig, outline, select
from envqa.training import cache_files
from envqa.training.sources import FrameLabels, read_recording

_LAYOUT = 1  # part of every key: a change makes the cache rebuild itself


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
        version = cache_files.key(_LAYOUT, asdict(encoder), asdict(selection))
        self._folder = folder / f"{encoder.architecture}-{version}"
        self._config, self._selection, self._device, self._replays = encoder, selection, device, replays

    @cached_property
    def encoder(self) -> FrameEncoder:
        return FrameEncoder(self._config, self._device)

    def prepare(self) -> None:
        _ = self.encoder

    def holds(self, source: Path) -> bool:
        return cache_files.is_whole(self._file(source))

    def add(self, source: Path) -> None:
        encoder = self.encoder
        recording = read_recording(source, self._replays)
        chosen = select([outline(frame.jpeg) for frame in recording.frames], self._selection)
        episode = recording.episode
        description = {
            "episode": [episode.label or episode.id, episode.scene, episode.renderer],
            **recording.summary.as_data(),
            "labels": [asdict(recording.labels[index]) for index in chosen],
        }
        maps = encoder.encode([recording.frames[index].jpeg for index in chosen])
        tensor_files.write(self._file(source), {"maps": maps}, description)

    def episode(self, source: Path) -> CachedEpisode:
        file = self._file(source)
        description = tensor_files.describe(file)
        label, scene, renderer = description["episode"]
        return CachedEpisode(file, label, scene, renderer, EpisodeSummary.from_data(description))

    def _file(self, source: Path) -> Path:
        return cache_files.file_for(self._folder, source, filter(None, [self._replays.get(source.parent.name)]))
