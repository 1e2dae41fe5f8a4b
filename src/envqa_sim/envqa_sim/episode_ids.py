"""Names for runs."""

import hashlib
import re
import secrets

_MAX_NAME = 100


def new_episode_id(label: str) -> str:
    return f"{label}-{secrets.token_hex(4)}"


def bag_name(label: str) -> str:
    """A folder name of its own for a label, which comes from a file and may hold anything."""
    name = re.sub(r"[^\w-]", "_", label, flags=re.ASCII)[:_MAX_NAME]
    return name if name == label and name else f"{name}-{hashlib.sha256(label.encode()).hexdigest()[:8]}"
