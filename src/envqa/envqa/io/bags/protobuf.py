"""Protobuf messages as dictionaries, by the descriptors that their file carries."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from google.protobuf import any_pb2, duration_pb2, empty_pb2, struct_pb2, timestamp_pb2, wrappers_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from envqa.io.limits import MAX_FIELDS_BYTES
from envqa.records import InputError

_WELL_KNOWN = {  # some writers leave these out
    module.DESCRIPTOR.name: module.DESCRIPTOR.serialized_pb
    for module in (any_pb2, duration_pb2, empty_pb2, struct_pb2, timestamp_pb2, wrappers_pb2)
}


def reader_of(name: str, descriptors: bytes, most_values: int) -> Callable[[bytes], Any] | None:
    """None if the descriptors do not define that message."""
    if len(descriptors) <= MAX_FIELDS_BYTES:
        with suppress(DecodeError, KeyError, TypeError, ValueError, RecursionError):
            kind = GetMessageClass(_pool(descriptors).FindMessageTypeByName(name))
            return lambda data: _read(kind, data, most_values)
    return None


def _pool(descriptors: bytes) -> Any:
    """Each file after those that it imports, in whatever order they were written."""
    pool, waiting = DescriptorPool(), {file.name: file for file in FileDescriptorSet.FromString(descriptors).file}
    own = set(waiting)

    def add(name: str) -> None:
        if file := waiting.pop(name, None):
            for dependency in file.dependency:
                add(dependency)
            pool.AddSerializedFile(file.SerializeToString())
        elif name not in own:
            pool.AddSerializedFile(_WELL_KNOWN[name])

    while waiting:
        add(next(iter(waiting)))
    return pool


def _read(kind: Any, data: bytes, most_values: int) -> Any:
    """The library's own conversion would make text of 64-bit numbers and of bytes."""
    left = most_values

    def plain(value: Any) -> Any:
        nonlocal left
        if (left := left - 1) < 0:
            raise InputError(f"a message has more than {most_values:,} values")
        if isinstance(value, int | float | str | bytes):
            return value
        if isinstance(value, Message):
            return {
                field.name: plain(getattr(value, field.name))
                for field in value.DESCRIPTOR.fields
                if not field.has_presence or value.HasField(field.name)
            }
        if hasattr(value, "items"):
            return {str(key): plain(value[key]) for key in sorted(value)}
        return [plain(each) for each in value]

    try:
        return plain(kind.FromString(data))
    except DecodeError as error:
        raise ValueError(error) from None
