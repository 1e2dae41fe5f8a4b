"""Whether ROS is there, without importing it."""

from importlib.util import find_spec

from envqa.records import InputError


def require_ros(purpose: str) -> None:
    for module in ("rclpy", "envqa_interfaces"):
        spec = find_spec(module)
        if spec is None or spec.origin is None:  # a folder of that name is not the package
            raise InputError(
                f"{purpose} needs ROS, and {module} is missing. Source a workspace that has envqa built, "
                "or in the checkout run: pip install '.[ros]' ./src/envqa_interfaces"
            )
