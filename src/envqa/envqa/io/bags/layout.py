"""Which files make a bag."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import yaml

from envqa.io.logs.rows import is_log
from envqa.io.search import search
from envqa.io.skipped import Skipped
from envqa.ithor.alfred import FILE_NAME as TRAJECTORY
from envqa.records import InputError

METADATA = "metadata.yaml"
_METADATA_KEY = "rosbag2_bagfile_information"
_MAX_METADATA_BYTES = 16 * 2**20
_STORAGE = re.compile(r"(?P<name>[^.].*?)(_(?P<split>\d+))?\.(?P<kind>mcap|db3|bag)(?P<end>\.active|\.zstd?)?", re.I)


class Layout(NamedTuple):
    files: list[Path]  # in the order of recording
    declared: int | None  # the metadata's count of messages


def is_bag(path: Path) -> bool:
    """A storage file on its own, or a folder: one with a bag's metadata, or with the splits of one recording."""
    if not path.is_dir():
        return bool(_STORAGE.fullmatch(path.name))
    splits = _splits(path)
    if (path / METADATA).is_file():
        with (path / METADATA).open("rb") as file:
            if _METADATA_KEY.encode() in file.read(4096):
                return True
    if len({(split["name"], split["kind"]) for split in splits}) != 1:
        return False
    if not all(split["split"] for split in splits) and not (path / METADATA).is_file():
        return False
    return not any(_may_be_other_input(entry) for entry in path.iterdir())


def find_bags(paths: Iterable[Path]) -> list[Path]:
    bags = []
    for path in paths:
        found = list(search(path, is_bag))
        if not found:
            raise InputError(f"{path}: no bag there (a folder with {METADATA}, or an .mcap, .db3 or .bag file)")
        bags += found
    return bags


def layout_of(bag: Path, skipped: Skipped) -> Layout:
    """Notes the splits that are missing."""
    if not bag.is_dir():
        return Layout([bag], None)
    splits = _splits(bag)
    listed, declared = _metadata(bag / METADATA, skipped)
    if kinds := {split["kind"] for split in listed}:  # a converted copy may lie beside them
        splits = [split for split in splits if split["kind"] in kinds] or splits
    # Compression removes its source only when it has finished, so where both are there the plain one is whole.
    present = {_identity(split): bag / split.string for split in sorted(splits, key=lambda split: not split["end"])}
    if len(present) < len(listed):  # otherwise they were only renamed
        for split in listed:
            if _identity(split) not in present:
                skipped.add(str(bag / split.string), f"this split is missing, though {METADATA} lists it")
    elif not listed and len(present) > 1:
        numbers = sorted(number for _, number, _ in present)
        for before, number in zip([-1, *numbers], numbers, strict=False):
            if number > before + 1:
                which = f"split {number - 1} is" if number == before + 2 else f"splits {before + 1} to {number - 1} are"
                skipped.add(str(bag), f"{which} missing")
    return Layout([present[identity] for identity in sorted(present)], declared)


def _splits(folder: Path) -> list[re.Match[str]]:
    return [split for entry in folder.iterdir() if (split := _STORAGE.fullmatch(entry.name)) and entry.is_file()]


def _identity(split: re.Match[str]) -> tuple[str, int, str]:
    return split["name"], int(split["split"] or 0), split["kind"]


def _may_be_other_input(entry: Path) -> bool:
    return not entry.name.startswith(".") and (entry.is_dir() or entry.name == TRAJECTORY or is_log(entry))


def _metadata(path: Path, skipped: Skipped) -> tuple[list[re.Match[str]], int | None]:
    if not path.exists():
        return [], None
    try:
        with path.open("rb") as file:
            content = yaml.load(file.read(_MAX_METADATA_BYTES), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        names = [Path(name).name for name in content[_METADATA_KEY].get("relative_file_paths") or ()]
        count = int(content[_METADATA_KEY]["message_count"])
    except (OSError, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError, OverflowError):
        skipped.add(str(path), "it is damaged, so the count of messages could not be checked")
        return [], None
    return [split for name in names if (split := _STORAGE.fullmatch(name))], count
