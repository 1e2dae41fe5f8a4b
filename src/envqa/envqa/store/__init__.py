"""The store: one SQLite file that several processes share."""

from envqa.store.store import Store, default_memory_path

__all__ = ["Store", "default_memory_path"]
