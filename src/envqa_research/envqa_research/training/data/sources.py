"""Episodes to learn from: collected bags, or ALFRED's own download with its Unity frames."""

import io
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from envqa.io import alfred
from envqa.io.bags import is_bag
from envqa.io.bags.bag_records import read_records
from envqa.io.skipped import Skipped
from envqa.ithor.alfred import read_trajectory
from envqa.records import Episode, Frame, InputError, Outcome, Record, Sighting, Step
from envqa_research.evaluation.recordings import read_observations
from envqa_research.suites.dechant.summary import EpisodeSummary, summarise_observation, summarise_trajectory
from envqa_research.suites.observation import Observation, is_clear


@dataclass(frozen=True, slots=True)
class FrameLabels:
    """What the simulator knew of a frame. Only auxiliary losses read it."""

    step: tuple[str, ...]  # the action and arguments of the deed under way; empty if there is none
    held: str | None = None  # "" for an empty hand; None where that is not known
    boxes: tuple[tuple[str, bool, float, float, float, float], ...] = ()  # type, is clear, edges from 0 to 1


@dataclass(frozen=True, slots=True)
class Recording:
    episode: Episode
    summary: EpisodeSummary
    frames: Sequence[Frame]
    labels: Sequence[FrameLabels]


def read_recording(path: Path, replays: Mapping[str, Path]) -> Recording:
    """`replays` maps a trajectory's task_id to a bag of it, which tells what was in view."""
    recording = _from_bag(path) if is_bag(path) else _from_alfred(path, replays)
    if not recording.frames:
        raise InputError(f"{path}: no frames; ALFRED's are in the {alfred.IMAGE_FOLDER} folders of its full download")
    return recording


def only_observation(bag: Path, records: Sequence[Record]) -> Observation:
    observation, *others = read_observations(bag, records)
    if others:
        raise InputError(f"{bag}: holds {len(others) + 1} episodes, and training takes one a bag")
    return observation


def _from_bag(bag: Path) -> Recording:
    records = list(read_records(bag))
    observation = only_observation(bag, records)
    frames, labels = _labelled(records)
    sightings: dict[str, list[Sighting]] = {}
    for sighting in observation.sightings:
        sightings.setdefault(sighting.image_id, []).append(sighting)
    labels = [_with_sightings(*pair, sightings.get(pair[1].id, ())) for pair in zip(labels, frames, strict=True)]
    return Recording(observation.episode, summarise_observation(observation), frames, labels)


def _from_alfred(path: Path, replays: Mapping[str, Path]) -> Recording:
    trajectory = read_trajectory(path)
    skipped = Skipped()
    key_frames = alfred.read_key_frames(trajectory, path.parent / alfred.IMAGE_FOLDER, skipped)
    for what, why, _ in skipped:
        raise InputError(f"{what}: {why}")
    episode, *records = alfred.trajectory_records(trajectory, key_frames, origin=0)
    assert isinstance(episode, Episode)
    summary = summarise_trajectory(trajectory)
    if replay := replays.get(trajectory.task_id):
        replayed = summarise_observation(read_observations(replay)[-1])
        summary = summarise_trajectory(trajectory, replayed.seen)
        summary = replace(summary, glimpsed=summary.glimpsed | replayed.glimpsed)
    return Recording(episode, summary, *_labelled(records))


def _labelled(records: Sequence[Record]) -> tuple[list[Frame], list[FrameLabels]]:
    """A frame belongs to the step that led up to it."""
    frames = [record for record in records if isinstance(record, Frame)]
    steps = [r for r in records if isinstance(r, Step) and not r.parent_id and r.outcome is not Outcome.RUNNING]
    ends = [step.end or step.start for step in steps]
    deeds = [(step.action, *step.args) if step.outcome is Outcome.SUCCEEDED else () for step in steps] + [()]
    return frames, [FrameLabels(deeds[bisect_left(ends, frame.stamp)]) for frame in frames]


def _with_sightings(labels: FrameLabels, frame: Frame, sightings: Iterable[Sighting]) -> FrameLabels:
    width, height = Image.open(io.BytesIO(frame.jpeg), formats=("JPEG",)).size
    held, boxes = "", []
    for sighting in sightings:
        held = sighting.type if "held" in sighting.states and not sighting.place else held
        if box := sighting.box:
            edges = (box.left / width, box.top / height, box.right / width, box.bottom / height)
            boxes.append((sighting.type, is_clear(sighting), *(round(edge, 3) for edge in edges)))
    return replace(labels, held=held, boxes=tuple(boxes))  # type: ignore[arg-type]
