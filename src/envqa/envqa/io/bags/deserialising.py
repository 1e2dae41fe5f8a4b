"""Bytes to messages, by the first definition that fits them."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from envqa.io.bags.definitions import has_fields_of, store_from
from envqa.io.bags.storage import BagMessage, Channel
from envqa.io.ros.robot.definitions import FALLBACK_DEFINITIONS
from envqa.io.ros.typestore import typestore
from envqa.records import InputError
from envqa.records.text_files import as_text

_MAX_FILE_CHARACTERS = 2**20
_LAYOUTS = max(map(len, FALLBACK_DEFINITIONS.values()))


class Deserialiser:
    """Tries the bag's own definition, the user's .msg files, ROS's standard types and the project's fallbacks."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        self._files = {
            f"{file.parent.parent.name}/msg/{file.stem}": file
            for folder in reversed(folders)
            for file in sorted(folder.resolve().rglob("*.msg"))
        }
        self._stores: dict[Channel, list[Typestore]] = {}

    def __call__(self, message: BagMessage) -> Any:
        channel = message.channel
        if channel.encoding not in ("cdr", "ros1"):
            raise InputError(f"its messages are encoded as {channel.encoding!r:.30}, and not as ROS's")
        if not self._stores_for(channel):
            raise InputError(no_definition(channel.type))
        for store in self._stores_for(channel):
            read = store.deserialize_ros1 if channel.encoding == "ros1" else store.deserialize_cdr
            try:
                return read(memoryview(message.body), channel.type)  # a view, so that pixels are not copied
            except Exception:  # generated code, which fails in whatever way the bytes lead it to
                continue
        raise InputError(f"a message is not a valid {channel.type}")

    def knows(self, channel: Channel) -> bool:
        return bool(channel.definition.strip() or self._stores_for(channel))

    def _stores_for(self, channel: Channel) -> list[Typestore]:
        if channel not in self._stores:
            standard = _ros1_store() if channel.encoding == "ros1" else typestore()
            stores = [store for store in self._candidates(channel, standard) if store]
            # A definition that lacks a field of the standard one is more likely wrong than old.
            stores.sort(key=lambda store: not has_fields_of(standard, store, channel.type))
            self._stores[channel] = list(dict.fromkeys(stores))
        return self._stores[channel]

    def _candidates(self, channel: Channel, standard: Typestore) -> Iterator[Typestore | None]:
        name, is_standard = channel.type, channel.type in standard.fielddefs
        if channel.definition.strip():
            yield store_from(name, channel.definition, standard, self._file_text)
        if (name in self._files or not is_standard) and (text := self._file_text(name)) is not None:
            yield store_from(name, text, standard, self._file_text)
        if is_standard:
            yield standard
        for layout in range(_LAYOUTS):
            if (text := _fallback(layout, name)) is not None:
                yield store_from(name, text, standard, partial(_fallback, layout))

    def _file_text(self, message_type: str) -> str | None:
        """From the folders that were named, or from a sourced workspace."""
        file = self._files.get(message_type)
        if file is None and all(part.isidentifier() for part in message_type.split("/")):
            prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
            file = next(filter(os.path.isfile, (Path(p, "share", f"{message_type}.msg") for p in prefixes)), None)
        if file is None:
            return None
        with as_text(file.open("rb")) as text:
            return text.read(_MAX_FILE_CHARACTERS)


def no_definition(message_type: str) -> str:
    return (
        f"the bag has no usable definition of {message_type or 'its type'}; "
        "source the robot's workspace, or name the folder of that package with --definitions"
    )


def _fallback(layout: int, message_type: str) -> str | None:
    texts = FALLBACK_DEFINITIONS.get(message_type)
    return texts[min(layout, len(texts) - 1)] if texts else None


@cache
def _ros1_store() -> Typestore:
    return get_typestore(Stores.ROS1_NOETIC)
