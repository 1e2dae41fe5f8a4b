"""Unity's axes (left-handed, y up, degrees clockwise) as ROS's (right-handed, z up, radians anticlockwise)."""

import math

from envqa.records import Pose


def ros_pose(x: float, z: float, heading: float, *, stamp: int, episode: str = "") -> Pose:
    """The pose of an agent that stands at Unity's (x, z), turned `heading` degrees from the z axis."""
    return Pose(stamp=stamp, x=z, y=0.0 - x, yaw=math.radians((180 - heading) % 360 - 180), episode=episode)
