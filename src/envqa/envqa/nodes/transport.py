"""Fast DDS's transport for large images."""

import os
from pathlib import Path

from envqa.package_data import CONFIG

PROFILE = CONFIG / "fastdds_large_images.xml"
_OWN_SETTINGS = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")
_OWN_FILES = ("DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml")  # found in the working directory


def profile_variable() -> str:
    """Fast DDS 3, which came with Kilted, renamed it."""
    older = os.environ.get("ROS_DISTRO") in ("humble", "iron", "jazzy")
    return "FASTRTPS_DEFAULT_PROFILES_FILE" if older else "FASTDDS_DEFAULT_PROFILES_FILE"


def is_profile_of_use() -> bool:
    """Not to another middleware. Nor with ROS_LOCALHOST_ONLY, which the profile's UDP would undo."""
    is_fast_dds = "fastrtps" in (os.environ.get("RMW_IMPLEMENTATION") or "fastrtps")
    return is_fast_dds and os.environ.get("ROS_LOCALHOST_ONLY") != "1"


def prefer_large_images() -> None:
    """Call it before this process makes its first node. The user's own set-up of Fast DDS is left alone."""
    own = any(map(os.environ.get, _OWN_SETTINGS)) or any(Path(name).exists() for name in _OWN_FILES)
    if not own and is_profile_of_use():
        os.environ[profile_variable()] = str(PROFILE)
