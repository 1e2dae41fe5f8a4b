"""A model whose every result is kept on disk, so that a run can be stopped and resumed, and a second one is quick.

Empty the folder after changing a model's code.
"""

import hashlib
import os
from functools import cached_property
from pathlib import Path

import numpy as np

FOLDER = Path.home() / ".cache" / "envqa" / "sight"


class Cached:
    """Stands in for an image-text model, which is loaded only if a result is missing."""

    batch_size = 1

    def __init__(self, folder, name, load):
        self._folder, self._load = folder / name.replace("/", "--"), load
        self._folder.mkdir(parents=True, exist_ok=True)

    def of_pictures(self, pictures):
        return self._result("of_pictures", pictures)

    def of_windows(self, picture):
        return self._result("of_windows", picture).astype(np.float32)

    def of_text(self, text):
        return self._result("of_text", text)

    def _path(self, method, first, *others):
        given = (method, *(first if isinstance(first, list) else [first]), *others)
        parts = (part.encode() if isinstance(part, str) else part.tobytes() for part in given)
        return self._folder / f"{hashlib.sha256(b'|'.join(parts)).hexdigest()}.npy"

    @cached_property
    def _model(self):
        return self._load()

    def _result(self, method, *arguments):
        path = self._path(method, *arguments)
        if not path.exists():
            np.save(partial := path.with_suffix(f".{os.getpid()}.npy"), getattr(self._model, method)(*arguments))
            partial.rename(path)
        return np.load(path)
