"""Bags as clips: each one's frames, boxes, steps and questions, in a file from which a frame is read at once."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch
from msgspec import convert, to_builtins
from PIL import Image
from safetensors import safe_open
from torch import Tensor

from envqa.io.bags import is_bag
from envqa.io.bags.bag_records import read_records
from envqa.records import Frame, InputError, Outcome, Sighting, Step
from envqa_research.suites.dechant.summary import EpisodeSummary, summarise_observation
from envqa_research.suites.questions import Draft
from envqa_research.suites.suite import ENV_QA
from envqa_research.training.data.cache import Cache, Cached, Entry
from envqa_research.training.data.sources import only_observation
from envqa_vision.models import tensor_files

POOLED_QUESTIONS = 16  # of each of Env-QA's types. The first few are those that `envqa eval` asks.
_LAYOUT = 1


class BoxLabel(NamedTuple):
    """What a sighting says of its object."""

    type: str
    place: str
    states: Sequence[str]
    attributes: Sequence[str]


class Boxes(NamedTuple):
    """All of a clip's sightings, in order of frames."""

    frames: Tensor  # indexes
    edges: Tensor  # left, top, right and bottom, in pixels
    looks: Tensor  # indexes into `Clip.looks`


@dataclass(frozen=True, slots=True, eq=False)
class Clip(Cached):
    """The little that stays in RAM. Frames are read from the file whenever they are needed."""

    size: tuple[int, int]  # width and height
    stamps: Sequence[int]
    steps: Sequence[Step]  # those that ended, children too
    looks: Sequence[BoxLabel]
    summary: EpisodeSummary
    questions: Sequence[Draft]  # Env-QA's

    def boxes(self) -> Boxes:
        with safe_open(self.file, "pt") as file:
            return Boxes(*(file.get_tensor(name).long() for name in Boxes._fields))

    def jpeg(self, index: int) -> bytes:
        with safe_open(self.file, "numpy") as file:
            start, end = file.get_slice("offsets")[index : index + 2].tolist()
            return bytes(file.get_slice("jpegs")[start:end])

    def frames(self) -> list[Frame]:
        with safe_open(self.file, "numpy") as file:
            data, offsets = file.get_tensor("jpegs").tobytes(), file.get_tensor("offsets").tolist()
        return [
            Frame(id=f"{self.label}@{stamp}", stamp=stamp, camera="camera", jpeg=data[start:end], episode=self.label)
            for stamp, start, end in zip(self.stamps, offsets, offsets[1:], strict=False)
        ]


class ClipCache(Cache[Clip]):
    def __init__(self, root: Path) -> None:
        super().__init__(root / f"films-{_LAYOUT}")

    def _extract(self, source: Path) -> Entry:
        if not is_bag(source):
            raise InputError(f"{source}: not a bag; this model learns from the boxes that `envqa collect` records")
        records = list(read_records(source))
        observation = only_observation(source, records)
        if not (frames := [record for record in records if isinstance(record, Frame)]):
            raise InputError(f"{source}: no frames")
        episode = observation.episode
        label = episode.label or episode.id
        looks, boxes = _boxes(frames, observation.sightings)
        steps = [record for record in records if isinstance(record, Step) and record.outcome is not Outcome.RUNNING]
        description = {
            "episode": [label, episode.scene, episode.renderer],
            "size": Image.open(io.BytesIO(frames[0].jpeg), formats=("JPEG",)).size,
            "stamps": [frame.stamp for frame in frames],
            "steps": [[s.id, s.parent_id, s.action, s.args, s.start, s.end, s.outcome] for s in steps],
            "looks": looks,
            "summary": to_builtins(summarise_observation(observation), order="deterministic"),
            "questions": ENV_QA.generate(observation, Random(f"0 {label}"), POOLED_QUESTIONS),
        }
        tensors = {
            "jpegs": torch.frombuffer(bytearray(b"".join(frame.jpeg for frame in frames)), dtype=torch.uint8),
            "offsets": torch.tensor([0, *accumulate(len(frame.jpeg) for frame in frames)]),
            **boxes._asdict(),
        }
        return tensors, description

    def episode(self, source: Path) -> Clip:
        file = self.file(source)
        description = tensor_files.describe(file)
        label, scene, renderer = description["episode"]
        return Clip(
            file=file,
            label=label,
            scene=scene,
            renderer=renderer,
            size=tuple(description["size"]),
            stamps=description["stamps"],
            steps=[_step(*fields) for fields in description["steps"]],
            looks=[BoxLabel(*fields) for fields in description["looks"]],
            summary=convert(description["summary"], EpisodeSummary),
            questions=[Draft(*fields) for fields in description["questions"]],
        )


def _boxes(frames: Sequence[Frame], sightings: Sequence[Sighting]) -> tuple[list[BoxLabel], Boxes]:
    indexes = {frame.id: index for index, frame in enumerate(frames)}
    looks: dict[BoxLabel, int] = {}
    rows = [
        (indexes[s.image_id], *s.box, looks.setdefault(BoxLabel(s.type, s.place, s.states, s.attributes), len(looks)))
        for s in sightings
        if s.box and s.image_id in indexes
    ]
    table = torch.tensor(sorted(rows), dtype=torch.int32).reshape(-1, 6)
    return list(looks), Boxes(table[:, 0], table[:, 1:5], table[:, 5])


def _step(step_id: str, parent_id: str, action: str, args: Any, start: int, end: int, outcome: str) -> Step:
    return Step(
        id=step_id, parent_id=parent_id, action=action, args=tuple(args), start=start, end=end, outcome=Outcome(outcome)
    )
