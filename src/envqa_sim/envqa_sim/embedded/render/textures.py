"""Textures, computed rather than shipped. Most are grey, to be multiplied by a colour, and all of those tile."""

import numpy as np
from numpy.typing import NDArray

from envqa_sim.embedded.render.meshes import Floats
from envqa_sim.embedded.render.paints import TEXTURES

SIZE = 128
_V, _U = (np.mgrid[:SIZE, :SIZE] + 0.5) / SIZE  # down and across


def build_textures() -> list[NDArray[np.uint8]]:
    """RGB images in the order of TEXTURES."""
    greys = _surfaces() | _patterns() | _of_other_looks()
    images = {name: np.dstack([grey] * 3) for name, grey in greys.items()} | _pictures()
    return [(np.clip(images[name], 0, 1) * 255).astype(np.uint8) for name in TEXTURES]


def _noise(seed: int, across: float, down: float) -> Floats:
    """Periodic noise of unit deviation, with about that many features each way."""
    frequencies = np.fft.fftfreq(SIZE, 1 / SIZE)
    keep = np.exp(-((frequencies[None, :] / across) ** 2) - (frequencies[:, None] / down) ** 2)
    keep[0, 0] = 0
    field = np.fft.ifft2(np.fft.fft2(np.random.default_rng(seed).normal(size=(SIZE, SIZE))) * keep).real
    return np.asarray(field / field.std())


def _joints(position: Floats, count: int, width: float) -> Floats:
    return np.asarray((position * count) % 1 < width, dtype=float)


def _surfaces() -> dict[str, Floats]:
    grain = 0.87 + 0.06 * _noise(1, 2, 30) + 0.05 * np.sin(2 * np.pi * 7 * _V + 1.6 * _noise(2, 2, 3))
    board = np.floor(_V * 6)
    board_ends = _joints(_U + board * 0.37, 1, 0.012)
    veins = np.exp(-((_noise(3, 3, 4) + 0.3 * _noise(4, 14, 14)) ** 2) * 30)
    return {
        "plain": np.ones((SIZE, SIZE)),
        "wood": grain,
        "sheen": 0.8 + 0.2 * np.sin(2 * np.pi * (2 * _U + 0.15)) + 0.02 * _noise(5, 40, 1),
        "marble": 0.95 - 0.3 * veins + 0.035 * _noise(6, 8, 8),
        "weave": 0.9 + 0.05 * np.sin(24 * np.pi * _U) * np.sin(24 * np.pi * _V) + 0.04 * _noise(7, 30, 30),
        "rings": 0.85 + 0.1 * np.sin(12 * np.pi * _V) + 0.05 * _noise(8, 25, 25),
        "mottle": 0.92 + 0.04 * _noise(9, 5, 5) + 0.03 * _noise(10, 22, 22),
        "planks": grain * (1 - 0.05 * (board * 7 % 4)) * (1 - 0.4 * np.maximum(_joints(_V, 6, 0.06), board_ends)),
    }


def _patterns() -> dict[str, Floats]:
    words = _joints(_V, 14, 0.45) * (_noise(11, 20, 40) > -0.8) * (1 - _joints(_U + 0.03, 3, 0.18)) * (_V > 0.26)
    headline = (abs(_V - 0.14) < 0.06) * (abs(_U - 0.5) < 0.44) * _joints(_U, 11, 0.75)
    photograph = (abs(_V - 0.52) < 0.17) * (abs(_U - 0.2) < 0.16)
    angle, reach = np.arctan2(_V - 0.45, _U - 0.55), np.hypot(_V - 0.45, _U - 0.55)
    rays = abs(np.sin(4.5 * angle + 0.25 * _noise(12, 6, 6))) * reach < 0.045
    return {
        "tiles": 0.97 - 0.3 * np.maximum(_joints(_U, 2, 0.035), _joints(_V, 2, 0.035)) + 0.015 * _noise(13, 6, 6),
        "checks": 1 - 0.35 * abs(_joints(_U, 1, 0.5) - _joints(_V, 1, 0.5)),
        "stripes": 1 - 0.14 * _joints(_U, 4, 0.45),
        "bricks": 0.97 - 0.22 * np.maximum(_joints(_V, 4, 0.08), _joints(_U + np.floor(_V * 4) / 4, 2, 0.04)),
        "print": 1 - np.maximum(0.6 * np.maximum(words, photograph), 0.9 * headline),
        "keys": 0.12 + 0.6 * _joints(_U - 0.012, 9, 0.76) * _joints(_V - 0.03, 4, 0.76),
        "cracks": 1 - 0.9 * (rays | (abs(reach + 0.02 * _noise(14, 6, 6) - 0.22) < 0.01)),
    }


def _of_other_looks() -> dict[str, Floats]:
    return {
        "speckle": 0.8 + 0.13 * _noise(21, 45, 45) + 0.06 * _noise(22, 6, 6),
        "blotches": 0.8 + 0.1 * np.tanh(2 * _noise(23, 4, 4)) + 0.07 * _noise(24, 14, 14),
        "streaks": 0.8 + 0.12 * _noise(25, 30, 2) + 0.06 * _noise(26, 5, 3),
        "plaid": 1 - 0.2 * _joints(_U, 5, 0.3) - 0.2 * _joints(_V, 5, 0.3),
        "label": 0.95 - 0.5 * (abs(_V - 0.5) < 0.14) * (_noise(27, 24, 10) > 0) + 0.03 * _noise(28, 3, 3),
        "waves": 0.8 + 0.17 * np.sin(2 * np.pi * (5 * _V + 2 * _U) + 2 * _noise(29, 3, 3)),
        "cells": 0.55 + 0.42 * np.tanh(2 * abs(_noise(30, 7, 7))),
        "zigzag": 0.95 - 0.3 * _joints(_V + abs(_U * 4 % 1 - 0.5) / 4, 6, 0.4),
    }


def _pictures() -> dict[str, Floats]:
    sky = np.dstack([0.4 + 0.6 * _V, 0.65 + 0.4 * _V, np.ones_like(_V)])
    outdoors = np.where((0.72 + 0.05 * _noise(15, 6, 0.1) < _V)[..., None], (0.4, 0.66, 0.36), sky)
    landscape = np.dstack([np.ones_like(_V), 0.5 + 0.6 * _V, 0.3 + 0.4 * _V])
    landscape[np.hypot(_U - 0.7, _V - 0.28) < 0.1] = (1, 0.97, 0.75)
    landscape[0.52 + 0.08 * _noise(16, 4, 0.1) < _V] = (0.3, 0.3, 0.5)
    landscape[0.78 + 0.03 * _noise(17, 3, 0.1) < _V] = (0.15, 0.42, 0.28)
    screen = np.dstack([0.1 + 0.3 * _U, 0.45 + 0.4 * _V, np.ones_like(_V)])
    screen[(abs(_U - 0.58) < 0.28) & (abs(_V - 0.45) < 0.26)] = (1, 1, 1)
    screen[(abs(_U - 0.12) < 0.05) & (_joints(_V - 0.1, 4, 0.5) > 0)] = (1, 0.8, 0.2)
    abstract = np.dstack([0.25 + 0.7 * (_noise(seed, 2, 2) > 0) for seed in (18, 19, 20)])
    return {"screen": screen, "outdoors": outdoors, "landscape": landscape, "abstract": abstract}
