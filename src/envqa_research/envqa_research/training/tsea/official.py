"""Env-QA's own feature and question files, which its authors give out on request."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import torch

from envqa.ithor.names import english
from envqa.records import InputError
from envqa.records.json_files import read_json
from envqa_research.suites.files import read_questions
from envqa_research.suites.questions import GoldQuestion
from envqa_research.suites.suite import ENV_QA
from envqa_research.training.tsea.items import Item
from envqa_vision.detection.config import FEATURE_WIDTH
from envqa_vision.tsea.model.config import MOST_EVENTS
from envqa_vision.tsea.model.video import EMPTY, WHOLE, Video, distance_from_centre, evenly, segment

FEATURES = "env_qa_objects.h5"
SPLITS = ("train", "val", "test")
_NAMES, _ROWS = "dict_object_name.json", "img_id2pos.json"
_VIDEOS, _SEGMENTS = "env_qa_video_annotations_v1.json", "env_qa_full_predicted_segment.json"
_SIDE = 400  # pixels
_MAX_BYTES = 2**30


def is_official(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and (paths[0] / FEATURES).is_file()


class OfficialFiles:
    def __init__(self, folder: Path, slots: int) -> None:
        self._folder, self._slots = folder, slots
        self._store = _opened(folder / FEATURES)
        self.names = _names(self._json(_NAMES), folder / _NAMES)
        self._rows, self._videos = self._map(_ROWS), self._map(_VIDEOS)
        self._segments = self._map(_SEGMENTS) if (folder / _SEGMENTS).exists() else {}

    def items(self, split: str) -> list[Item]:
        """Every video is looked up now, so that a fault does not wait for the middle of a run.

        The files have gaps. As in the authors' loader, a missing frame is skipped, and so is a missing video.
        """
        path = self._folder / f"{split}_full_question.json"
        by_video: dict[str, list[GoldQuestion]] = defaultdict(list)
        for question in read_questions(path, ENV_QA):
            by_video[question.episode].append(question)
        gaps = {video: gap for video in by_video if (gap := self._gap(video))}
        if len(gaps) == len(by_video):
            raise InputError(f"{next(iter(gaps.values()))}, or for any other of {path.name}")
        if gaps:
            lost, every = (sum(len(by_video[video]) for video in videos) for videos in (gaps, by_video))
            print(f"Skipped {lost} of {every} {split} questions, as in {next(iter(gaps.values()))}", file=sys.stderr)
        return [
            Item(path / video, video, split, "unity", partial(self._video, *self._located(video)), questions)
            for video, questions in by_video.items()
            if video not in gaps
        ]

    def _gap(self, video: str) -> str:
        """What the files lack of the video; empty if it can be used."""
        if video not in self._videos:
            return f"{self._folder / _VIDEOS}: no frame_ids for the video {video!r:.80}"
        if not self._rows_of(video):
            return f"{self._folder / _ROWS}: no row for a frame of {video!r:.80}"
        if self._segments and video not in self._segments:
            return f"{self._folder / _SEGMENTS}: no segments for the video {video!r:.80}"
        return ""

    def _json(self, name: str) -> Any:
        return read_json(self._folder / name, _MAX_BYTES)

    def _map(self, name: str) -> dict[str, Any]:
        if not isinstance(document := self._json(name), dict):
            raise InputError(f"{self._folder / name}: should be a JSON object, with an entry for each id")
        return document

    def _rows_of(self, video: str) -> list[int]:
        try:
            rows = [self._rows.get(str(frame_id)) for frame_id in self._videos[video]["frame_ids"]]
        except (KeyError, TypeError):
            raise InputError(f"{self._folder / _VIDEOS}: no frame_ids for the video {video!r:.80}") from None
        try:
            return [int(row) for row in rows if row is not None]
        except (TypeError, ValueError) as error:
            raise InputError(f"{self._folder / _ROWS}: a row of {video!r:.80} is no number: {error}") from None

    def _located(self, video: str) -> tuple[list[int], list[int]]:
        """The rows of its frames, and the frames at which its events start."""
        rows = self._rows_of(video)
        if min(rows) < 0 or max(rows) >= len(self._store["features"]):
            raise InputError(f"{self._folder / FEATURES}: lacks the frames of the video {video!r:.80}")
        try:
            events = self._segments[video]["annotations"] if self._segments else []
            return rows, sorted(int(event["segment_frame"][0]) for event in events)[:MOST_EVENTS]
        except (KeyError, TypeError, ValueError, IndexError):
            raise InputError(
                f"{self._folder / _SEGMENTS}: the video {video!r:.80} has no usable segment_frame"
            ) from None

    def _video(self, rows: list[int], starts: list[int]) -> Video:
        frames = evenly(torch.arange(len(rows)))
        distinct, order = np.unique(np.array(rows)[frames.numpy()], return_inverse=True)  # h5py reads rising rows only
        features, boxes, labels = (
            torch.from_numpy(self._store[name][distinct][order].astype(np.float32))
            for name in ("features", "bboxes", "labels")
        )
        if labels.min() < WHOLE or labels.max() >= len(self.names):
            raise InputError(
                f"{self._folder / FEATURES}: has a label that {_NAMES} lacks, in rows {rows[0]} to {rows[-1]}"
            )
        boxes = boxes / _SIDE
        labels = labels.long().masked_fill((boxes[..., 2:] <= boxes[..., :2]).any(-1), EMPTY)
        slots = (distance_from_centre(boxes) + 9 * (labels == EMPTY)).argsort(dim=1, stable=True)[:, : self._slots]
        features, boxes, labels = (
            column[torch.arange(len(frames))[:, None], slots] for column in (features, boxes, labels)
        )
        numbers = torch.bucketize(frames, torch.tensor(starts[1:], dtype=torch.long), right=True)
        events = numbers.unique(return_inverse=True)[1] if starts else segment(boxes, labels)
        return Video(features.half(), boxes, labels, events, frames)


def _opened(path: Path) -> Any:
    try:
        store = h5py.File(path, "r")
    except OSError as error:
        raise InputError(f"{path}: cut short, damaged or not an HDF5 file ({error})") from None
    shapes = {name: getattr(store.get(name), "shape", None) for name in ("features", "bboxes", "labels")}
    slots = shapes["labels"] or ()
    if len(slots) != 2 or shapes["features"] != (*slots, FEATURE_WIDTH) or shapes["bboxes"] != (*slots, 4):
        raise InputError(
            f"{path}: should hold features (frames, 30, 300), bboxes (frames, 30, 4) and labels, not {shapes}"
        )
    return store


def _names(document: Any, path: Path) -> list[str]:
    """A list, or a map between names and their numbers in either direction."""
    try:
        pairs = enumerate(document) if isinstance(document, list) else document.items()
        by_number = dict((int(a), b) if isinstance(b, str) else (int(b), a) for a, b in pairs)
        if not 0 <= max(by_number) < 10_000:
            raise ValueError
        return [english(str(by_number.get(number, ""))) for number in range(max(by_number) + 1)]
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{path}: should be a list of object names, or a map between names and numbers") from None
