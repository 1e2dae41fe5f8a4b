"""Stores the vectors of the common things that `vlm` compares a match with, after a change to their list."""

import numpy as np
from safetensors.numpy import save_file

from envqa_vision.loading import Models
from envqa_vision.vlm.common_things import CAPTIONS, VECTORS

if __name__ == "__main__":
    embedder = Models().embedder()
    save_file({"vectors": np.array([embedder.of_text(each) for each in CAPTIONS], np.float16)}, VECTORS)
