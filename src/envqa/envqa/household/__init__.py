"""The world that both papers share: iTHOR's objects, ALFRED's files and a room's true state."""
