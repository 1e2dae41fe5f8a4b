"""Finding recordings, from ROS 2 or ROS 1, and reading their messages as bytes."""

from envqa.ingest.bags.layout import find_bags, is_bag
from envqa.ingest.bags.reading import read_messages
from envqa.ingest.bags.storage import BagMessage

__all__ = ["BagMessage", "find_bags", "is_bag", "read_messages"]
