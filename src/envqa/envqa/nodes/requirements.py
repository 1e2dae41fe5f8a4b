"""Whether ROS is there, without importing it."""

import os
from importlib.util import find_spec

from envqa.records import InputError


def require_ros(purpose: str) -> None:
    for module in ("rclpy", "envqa_interfaces"):
        spec = find_spec(module)
        if spec is None or spec.origin is None:  # a folder of that name is not the package
            build = (  # the wheels would break a distribution
                "python -m colcon build && source install/setup.bash"
                if os.environ.get("ROS_DISTRO")
                else "pip install '.[ros]' ./src/envqa_interfaces"
            )
            raise InputError(
                f"{purpose} needs ROS, and {module} is missing. Source a workspace that has envqa built, "
                f"or in the checkout run: {build}"
            )
