"""Loading pretrained weights by name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from envqa.records import InputError


def expanded(name: str) -> str:
    """No shell has seen a folder that comes from a ROS parameter, or that follows `local-dir:`."""
    return re.sub(r"(?<![^:])~(?=/)", lambda _: str(Path.home()), name)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Weights that cannot be had are an error that says what to fetch, and never a silent fallback."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the model {name!r} ({cause}); fetch it with: hf download {name}") from None
