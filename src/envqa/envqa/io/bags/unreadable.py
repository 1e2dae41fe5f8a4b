"""Topics that would have told something, had they been in a form that can be read."""

import re

from envqa.io.bags.storage import Channel
from envqa.io.ros import topics
from envqa.io.ros.robot.definitions import LOG

VIDEO = "it is a video stream of a type that is not read; record CompressedVideo, FFMPEGPacket, JPEG or raw images"
_VIDEO_TYPE = re.compile(r"CompressedVideo$|FFMPEGPacket$|^theora_image_transport/|H26[45]Packet$")
_BY_NAME = {"rosout": LOG, "odom": topics.ODOMETRY.type}
_BY_TYPE = {
    "foxglove_msgs/msg/Log": LOG,
    "foxglove_msgs/msg/CompressedImage": topics.COMPRESSED_IMAGE.type,
    "foxglove_msgs/msg/RawImage": topics.IMAGE.type,
    "foxglove.Odometry": topics.ODOMETRY.type,
}


def is_video(channel: Channel) -> bool:
    return channel.type not in topics.VIDEO_TYPES and bool(_VIDEO_TYPE.search(channel.type))


def stands_for(channel: Channel) -> str | None:
    """For a topic that nothing reads: the type that is read, and that its own type or its name says it is like."""
    if is_video(channel):
        return topics.COMPRESSED_IMAGE.type
    return _BY_TYPE.get(channel.type) or _BY_NAME.get(channel.topic.rpartition("/")[2])
