"""Message types for use without ROS."""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from envqa.package_data import MESSAGE_DEFINITIONS


@cache
def typestore() -> Typestore:
    """ROS's common messages and the project's own, the latter from the same files that colcon builds."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for path in MESSAGE_DEFINITIONS.glob("*.msg"):
        store.register(get_types_from_msg(path.read_text(), f"envqa_interfaces/msg/{path.stem}"))
    return store
