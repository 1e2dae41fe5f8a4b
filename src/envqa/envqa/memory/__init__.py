"""The store: one SQLite file that several processes share."""

from envqa.memory.store import Memory, default_memory_path

__all__ = ["Memory", "default_memory_path"]
