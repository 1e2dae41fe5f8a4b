"""Finding recordings, from ROS 2 or ROS 1, and reading their messages as bytes."""

from envqa.io.bags.layout import find_bags, is_bag
from envqa.io.bags.reading import read_messages
from envqa.io.bags.storage import BagMessage

__all__ = ["BagMessage", "find_bags", "is_bag", "read_messages"]
