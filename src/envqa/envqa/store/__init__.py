"""The store: one SQLite file that several processes share."""

from envqa.store.store import Store, default_memory_path, edition_of

__all__ = ["Store", "default_memory_path", "edition_of"]
