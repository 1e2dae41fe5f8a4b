"""The project's topics. Names are relative, so that a namespace moves them all."""

from typing import NamedTuple

STEPS_KEPT = 10_000


class Topic(NamedTuple):
    name: str
    type: str
    depth: int
    latched: bool = False  # kept for subscribers that join late


IMAGE = Topic("camera/image_raw", "sensor_msgs/msg/Image", 30)
COMPRESSED_IMAGE = Topic("camera/image_raw/compressed", "sensor_msgs/msg/CompressedImage", 300)
CAMERA_INFO = Topic("camera/camera_info", "sensor_msgs/msg/CameraInfo", 30)
ODOMETRY = Topic("odom", "nav_msgs/msg/Odometry", 300)
STEPS = Topic("steps", "envqa_interfaces/msg/Step", 2 * STEPS_KEPT, latched=True)  # a step starts, and ends
SIGHTINGS = Topic("sightings", "envqa_interfaces/msg/Sighting", STEPS_KEPT, latched=True)
EPISODES = Topic("episodes", "envqa_interfaces/msg/Episode", 2 * STEPS_KEPT, latched=True)
TRUTH = Topic("truth", "envqa_interfaces/msg/RoomState", 100, latched=True)

DEPTH = Topic("camera/depth/image_raw", IMAGE.type, 30)
COMPRESSED_DEPTH = Topic("camera/depth/image_raw/compressedDepth", COMPRESSED_IMAGE.type, 300)
DEPTH_INFO = Topic("camera/depth/camera_info", CAMERA_INFO.type, 30)
MASK = Topic("truth/instances/image_raw", IMAGE.type, 30)
MASK_INFO = Topic("truth/instances/camera_info", CAMERA_INFO.type, 30)
LEGEND = Topic("truth/instances/legend", "std_msgs/msg/String", 100, latched=True)
TF = Topic("tf", "tf2_msgs/msg/TFMessage", 100)
STATIC_TF = Topic("tf_static", TF.type, 1, latched=True)

FOXGLOVE_VIDEO = "foxglove_msgs/msg/CompressedVideo"
FFMPEG_PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
H264_PACKET = "h264_msgs/msg/Packet"
VIDEO_TYPES = (FOXGLOVE_VIDEO, FFMPEG_PACKET, H264_PACKET)
STANDARD_IMAGE_TYPES = (IMAGE.type, COMPRESSED_IMAGE.type)
IMAGE_TYPES = (*STANDARD_IMAGE_TYPES, *VIDEO_TYPES)
RECORDED = (EPISODES, STEPS, SIGHTINGS, ODOMETRY, IMAGE, COMPRESSED_IMAGE)


def tells_the_truth(name: str) -> bool:
    """Whether the topic is one of a simulator's masks, in any namespace or transport. No answerer may see those."""
    return "/truth/instances/" in f"/{name}"
