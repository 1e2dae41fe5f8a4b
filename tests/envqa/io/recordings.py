"""Bags as other people's recorders write them."""

import io

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from envqa.io.importer import import_paths
from envqa.io.ros.encoding import serialised
from envqa.io.ros.topics import Topic
from envqa.io.ros.typestore import typestore
from envqa.store import Store
from tests.envqa.io.sample import T

STRING = "std_msgs/msg/String"
SECOND = 10**9


def message(message_type, *values, **fields):
    return typestore().types[message_type](*values, **fields)


def cdr(message_type, **fields):
    return serialised(Topic("", message_type, 1), fields)


def header(stamp, frame_id="eye"):
    return message("std_msgs/msg/Header", message("builtin_interfaces/msg/Time", *divmod(stamp, SECOND)), frame_id)


def texts(count, size=300):
    """They hardly compress, so that a share of a file is that share of its messages."""
    random = np.random.default_rng(0)
    return [f"{n:06} {random.bytes(size // 2).hex()}" for n in range(count)]


def write_ros2(path, messages, storage="MCAP", compression="NONE", types=None, silent=()):
    """Each message is a topic, a type, a time and bytes. Returns the storage file."""
    writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
    writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections, types = {}, types or typestore()
        for topic, message_type in silent:
            writer.add_connection(topic, message_type, typestore=types)
        for topic, message_type, received, data in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message_type, typestore=types)
            writer.write(connections[topic], received, data)
    return next(file for file in path.iterdir() if file.suffix != ".yaml")


def write_texts(path, said, storage="MCAP", compression="NONE"):
    if storage != "ROS1":
        messages = (("/chat", STRING, T + n, cdr(STRING, data=text)) for n, text in enumerate(said))
        return write_ros2(path, messages, storage, compression)
    store, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path.with_suffix(".bag"))
    writer.chunk_threshold = 2**16
    if compression != "NONE":
        writer.set_compression(writer.CompressionFormat[compression])
    with writer:
        connection = writer.add_connection("/chat", STRING, typestore=store)
        for n, text in enumerate(said):
            writer.write(connection, T + n, store.serialize_ros1(store.types[STRING](text), STRING))
    return writer.path


def write_mcap(path, channels, **options):
    """With the `mcap` package. Each channel is a topic, a type, a definition and its messages' bytes."""
    from mcap.writer import Writer

    buffer = io.BytesIO()
    writer = Writer(buffer, **options)
    writer.start("ros2")
    for topic, message_type, definition, messages in channels:
        channel = writer.register_channel(
            topic, "cdr", writer.register_schema(message_type, "ros2msg", definition.encode())
        )
        for n, data in enumerate(messages):
            writer.add_message(channel, T + n * SECOND, data, T)
    writer.finish()
    path.write_bytes(buffer.getvalue())
    return path


def imported(*paths, **settings):
    memory = Store()
    return memory, import_paths(paths, memory, **settings)


def reasons(skipped):
    return " | ".join(f"{skip.what}: {skip.why}" for skip in skipped)
