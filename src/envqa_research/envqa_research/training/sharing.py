"""Work that the processes of a run divide among themselves."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

import msgspec
import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import gather, pad_across_processes
from tqdm import tqdm

from envqa_vision.models.device import has_usable_gpu

T = TypeVar("T")


def join_processes() -> Accelerator:
    """Precision is left to `mixed_precision`, which serving shares."""
    # Accelerate joins processes on the CPU only when it is told that there is no GPU.
    return Accelerator(cpu=not has_usable_gpu(int(os.environ.get("LOCAL_RANK", 0))), mixed_precision="no")


def own_share(items: Sequence[T], title: str = "") -> Iterable[T]:
    state = PartialState()
    return with_progress(items[state.process_index :: state.num_processes], title)


def with_progress(items: Sequence[T], title: str) -> Iterable[T]:
    """With a title, the first process shows its progress."""
    return tqdm(items, title, leave=False, delay=1, disable=None if title and PartialState().is_main_process else True)


def pooled(items: list[T], kind: Any = Any) -> list[T]:
    """Every process's items: JSON data, or of `kind`. They travel as JSON, since torch's own gathering would pickle."""
    state = PartialState()
    if state.num_processes == 1:
        return items
    data = torch.frombuffer(bytearray(json.dumps(items, default=asdict).encode()), dtype=torch.uint8).to(state.device)
    parts = gather(pad_across_processes(data, pad_index=ord(" "))).cpu().chunk(state.num_processes)
    return [msgspec.convert(item, kind) for part in parts for item in json.loads(part.numpy().tobytes())]
