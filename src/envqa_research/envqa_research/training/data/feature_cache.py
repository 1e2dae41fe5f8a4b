"""Each episode's encoded frames and labels, computed once and kept on disk, a file an episode."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from msgspec import convert, to_builtins
from torch import Tensor

from envqa.io.bags import is_bag
from envqa_research.evaluation.recordings import read_observations
from envqa_research.suites.dechant.summary import EpisodeSummary, within_reach
from envqa_research.training.data.cache import Cache, Cached, Entry, key
from envqa_research.training.data.sources import FrameLabels, read_recording
from envqa_vision.models import tensor_files
from envqa_vision.models.device import choose_device
from envqa_vision.t5.model.config import EncoderConfig
from envqa_vision.t5.model.encoder import FrameEncoder, encoder_precision
from envqa_vision.t5.model.frame_selection import SelectionConfig, outline, select

_LAYOUT = 2  # part of every key: a change makes the cache rebuild itself


@dataclass(frozen=True, slots=True)
class CachedEpisode(Cached):
    """The little that stays in RAM. Frames are read from the file whenever they are needed."""

    summary: EpisodeSummary

    def maps(self) -> Tensor:
        return tensor_files.read(self.file, verify=False)["maps"]

    def labels(self) -> list[FrameLabels]:
        return [FrameLabels(**fields) for fields in tensor_files.describe(self.file)["labels"]]


class FeatureCache(Cache[CachedEpisode]):
    uses_gpu = True

    def __init__(
        self,
        root: Path,
        encoder: EncoderConfig,
        selection: SelectionConfig,
        replays: Mapping[str, Path],
        *,
        seen_within_reach: bool = False,
    ) -> None:
        # Settled here, so that workers with other hardware fill the cache alike.
        self._precision = encoder_precision(encoder, choose_device())
        version = key(_LAYOUT, to_builtins(encoder), to_builtins(selection), str(self._precision), seen_within_reach)
        super().__init__(root / f"{encoder.architecture}-{version}", needs=replays.values())
        self._config, self._selection, self._replays = encoder, selection, replays
        self._seen_within_reach = seen_within_reach

    @cached_property
    def _encoder(self) -> FrameEncoder:
        return FrameEncoder(self._config, choose_device(), self._precision)

    def load_model(self) -> FrameEncoder:
        return self._encoder

    def _files_of(self, source: Path) -> list[Path]:
        return [*super()._files_of(source), *filter(None, [self._replays.get(source.parent.name)])]

    def _extract(self, source: Path) -> Entry:
        recording = read_recording(source, self._replays)
        chosen = select([outline(frame.jpeg) for frame in recording.frames], self._selection)
        episode, summary = recording.episode, recording.summary
        if self._seen_within_reach and (bag := source if is_bag(source) else self._replays.get(episode.label)):
            summary = within_reach(summary, read_observations(bag)[-1])
        description = {
            "episode": [episode.label or episode.id, episode.scene, episode.renderer],
            **to_builtins(summary, order="deterministic"),
            "labels": [asdict(recording.labels[index]) for index in chosen],
        }
        return {"maps": self._encoder.encode([recording.frames[index].jpeg for index in chosen])}, description

    def episode(self, source: Path) -> CachedEpisode:
        file = self.file(source)
        description = tensor_files.describe(file)
        label, scene, renderer = description["episode"]
        return CachedEpisode(file, label, scene, renderer, convert(description, EpisodeSummary))
