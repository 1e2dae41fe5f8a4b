"""The public query and its result. They hold recorded names and absolute times, and no English."""
