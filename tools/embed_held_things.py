"""Brings the shipped vectors of the things that an arm may hold up to date, after a change to their list."""

import numpy as np
import torch

from envqa_vision.loading import Models
from envqa_vision.models import tensor_files
from envqa_vision.vlm.grasps.naming import PROMPTS, SHIPPED, shipped_vectors

if __name__ == "__main__":
    models = Models()
    known, embedder = shipped_vectors(models.search_model) if SHIPPED.exists() else {}, models.embedder()
    vectors = np.array([known[each] if each in known else embedder.of_text(each) for each in PROMPTS], np.float16)
    tensor_files.write(
        SHIPPED, {"vectors": torch.from_numpy(vectors)}, {"model": models.search_model, "prompts": PROMPTS}
    )
