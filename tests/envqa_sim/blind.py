"""The embedded simulator without its renderer."""

import numpy as np

from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.interface import View


class BlindSimulator(EmbeddedSimulator):
    """Scripts read only metadata, so drawing nothing changes no outcome."""

    def view(self) -> View:
        return View(np.zeros((1, 1, 3), np.uint8), {})
