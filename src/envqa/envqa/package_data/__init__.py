"""Links to the workspace's data files, so that the library finds them however it was installed."""

from pathlib import Path

CONFIG = Path(__file__).parent / "config"
MESSAGE_DEFINITIONS = Path(__file__).parent / "msg"
