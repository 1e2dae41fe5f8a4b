"""Bytes to messages, by the first definition that fits them."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from envqa.io.bags.definitions import has_fields_of, store_from
from envqa.io.bags.foxglove import COUNTERPARTS
from envqa.io.bags.shaping import as_object, as_ros
from envqa.io.bags.storage import BagMessage, Channel
from envqa.io.bags.templates import Template
from envqa.io.ros.robot.definitions import FALLBACK_DEFINITIONS
from envqa.io.ros.typestore import typestore
from envqa.records import InputError
from envqa.records.text_files import as_text

_MAX_FILE_CHARACTERS = 2**20
_MAX_VALUES = 2**22  # in one JSON or protobuf message, since each becomes a Python object
_ROS_ENCODINGS = ("cdr", "ros1")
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
        self._readers: dict[Channel, Callable[[bytes], Any] | None] = {}

    def __call__(self, message: BagMessage) -> Any:
        channel = message.channel
        if channel.encoding not in _ROS_ENCODINGS:
            return self._from_fields(message)
        if not self._stores_for(channel):
            raise InputError(no_definition(channel.type))
        for store in self._stores_for(channel):
            read = store.deserialize_ros1 if channel.encoding == "ros1" else store.deserialize_cdr
            try:
                return read(memoryview(message.body), channel.type)  # a view, so that pixels are not copied
            except Exception:  # generated code, which fails in whatever way the bytes lead it to
                continue
        raise InputError(f"a message is not a valid {channel.type}")

    def template(self, message: BagMessage, content: Any) -> Template:
        """Of a message that was read as `content`. Raises ValueError where there can be none."""
        channel = message.channel
        for store in self._stores_for(channel) if channel.encoding in _ROS_ENCODINGS else ():
            standard = _ros1_store() if channel.encoding == "ros1" else typestore()
            # One that lacks a field may fail only for some values, and each such message must be told of.
            if store.types[channel.type] is type(content) and has_fields_of(standard, store, channel.type):
                return Template(store, channel.type, channel.encoding, message.body)
        raise ValueError(channel.encoding)

    def obstacle(self, channel: Channel) -> str | None:
        """Why none of its messages can be read, where that is plain without trying one."""
        if channel.encoding in _ROS_ENCODINGS:
            return None if channel.definition.strip() or self._stores_for(channel) else no_definition(channel.type)
        if self._reader_for(channel):
            return None
        if channel.encoding == "protobuf":
            return f"the file has no usable protobuf descriptor of {channel.schema or 'its type'}"
        return f"its messages are encoded as {channel.encoding!r:.30}; only ROS's encodings, JSON and protobuf are read"

    def _from_fields(self, message: BagMessage) -> Any:
        """As a standard ROS type where it is one, or is Foxglove's for one. Otherwise as a plain object."""
        channel = message.channel
        if (read := self._reader_for(channel)) is None:
            raise InputError(self.obstacle(channel))
        try:
            fields = read(message.data)
            if counterpart := COUNTERPARTS.get(channel.schema):
                fields = counterpart.fields(fields)
            for store in (typestore, _ros1_store) if "/msg/" in channel.type else ():
                if channel.type in store().fielddefs:
                    return as_ros(store(), channel.type, fields)
            return as_object(fields)
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError):
            raise InputError(f"a message is not a valid {channel.schema or 'value'} in {channel.encoding}") from None

    def _reader_for(self, channel: Channel) -> Callable[[bytes], Any] | None:
        if channel.encoding != "protobuf":
            return _read_json if channel.encoding == "json" else None
        if channel not in self._readers:
            from envqa.io.bags.protobuf import reader_of  # here, because few bags need the library

            self._readers[channel] = reader_of(channel.schema, channel.descriptors, _MAX_VALUES)
        return self._readers[channel]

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


def _read_json(data: bytes) -> Any:
    if data.count(b",") + data.count(b"[") >= _MAX_VALUES:
        raise InputError(f"a message has more than {_MAX_VALUES:,} values")
    return json.loads(data)  # not msgspec, which refuses the NaN that Python's writers put there


def _fallback(layout: int, message_type: str) -> str | None:
    texts = FALLBACK_DEFINITIONS.get(message_type)
    return texts[min(layout, len(texts) - 1)] if texts else None


@cache
def _ros1_store() -> Typestore:
    return get_typestore(Stores.ROS1_NOETIC)
