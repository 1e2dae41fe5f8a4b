"""Looks that depart from the plain one, so that a model cannot lean on one renderer's textures, light or shapes."""

import random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from envqa_sim.embedded.agent import HAND
from envqa_sim.embedded.render import parts
from envqa_sim.embedded.render.appearance import VARIANTS, Appearance
from envqa_sim.embedded.render.camera import Camera
from envqa_sim.embedded.render.meshes import MESH_INDEX, Floats
from envqa_sim.embedded.render.paints import TEXTURES
from envqa_sim.embedded.render.placement import Placement
from envqa_sim.interface import Metadata

_SURFACES = [TEXTURES.index(name) for name in ("plain", "wood", "sheen", "marble", "weave", "mottle", "tiles")]
_ALIKE = (("bottle", "flask", "slender", "jar"), ("beaker", "can", "barrel"), ("bowl", "basin"), ("bin", "tub"))
_NEAREST = 0.4  # metres; what is held casts its shadow as if it were this far off
_SHADOW_GRID = 4  # pixels a cell


class _Ranges(NamedTuple):
    textures: tuple[str, ...]
    variants: range
    tapers: tuple[float, float]  # how much wider a loose thing is at its top
    warmth: tuple[float, float]
    gamma: tuple[float, float]


# The two have no texture, variant of a shape, taper, colour of light or tone curve in common.
_RANGES = {
    "varied": _Ranges(
        ("speckle", "blotches", "streaks", "plaid", "label"), range(VARIANTS - 1), (-0.2, 0.2), (-0.05, 0.3), (0.8, 1.4)
    ),
    "held-out": _Ranges(
        ("waves", "cells", "zigzag"), range(VARIANTS - 1, VARIANTS), (-0.4, -0.2), (-0.25, -0.08), (1.4, 1.7)
    ),
}


class Style:
    """One room's draw from a look."""

    def __init__(self, look: str, seed: str) -> None:
        self._ranges, self._seed = _RANGES[look], f"{look}/{seed}"
        chance = random.Random(self._seed)
        self._drabness, self._tone = chance.uniform(0.2, 0.95), chance.uniform(0.2, 0.95)
        self._grip = chance.choice((None, 0.0, 0.5, 0.5, 0.5))  # of its height, by which a held thing is above the hand
        self._turn = chance.choice((0, 90, 90, 180))
        warmth, exposure = chance.uniform(*self._ranges.warmth), chance.uniform(0.75, 1.25)
        gains = exposure * np.array((1 + warmth / 3, 1, 1 - warmth))
        curve = np.linspace(0, 1, 256) ** chance.uniform(*self._ranges.gamma)
        self._curves = (255 * gains[:, None] * curve).clip(0, 255).astype(int).ravel().tolist()
        self._shadow, self._softness = chance.uniform(0.1, 0.55), chance.uniform(0.6, 2.5)
        self._fall = (chance.randint(-3, 3), chance.randint(-2, 3))  # of shadows, in cells
        self._blur = chance.uniform(0.2, 0.7)

    def appearance(self, plain: Appearance) -> Appearance:
        return plain._replace(variant=random.Random(f"{self._seed}/{plain.seed}").choice(self._ranges.variants))

    def restyled(self, sketched: Floats, thing: Metadata, seed: int) -> Floats:
        """Every draw depends on the object alone, so that a change of state changes nothing else."""
        chance, table, is_loose = random.Random(f"{self._seed}/{seed}"), sketched.copy(), thing.get("pickupable")
        drab = chance.uniform(0, 0.35) if is_loose else self._drabness * chance.uniform(0.6, 1)
        lit = (table[:, parts.ROLE] != parts.Role.EFFECT) & (table[:, parts.EMISSION] == 0)
        rgb = table[:, parts.RGBA][:, :3]
        grey = rgb[lit].mean(1, keepdims=True)
        rgb[lit] += drab * ((grey if is_loose else (grey + self._tone) / 2) - rgb[lit])
        table[lit, parts.SPECULAR] = (table[lit, parts.SPECULAR] * chance.uniform(0.3, 2)).clip(0, 1)
        for surface in _SURFACES:
            texture = TEXTURES.index(chance.choice((*self._ranges.textures, "plain")))
            period, is_swapped = chance.uniform(0.3, 1.2) * (0.3 if is_loose else 1), chance.random() < 0.5
            own = lit & (sketched[:, parts.TEXTURE] == surface) & is_swapped
            table[own, parts.TEXTURE], table[own, parts.PERIOD] = texture, period
        return self._reshaped(table, chance) if is_loose and len(table) else table

    def _reshaped(self, table: Floats, chance: random.Random) -> Floats:
        for family in _ALIKE:
            is_member = np.isin(table[:, parts.MESH], [MESH_INDEX[name] for name in family])
            table[is_member, parts.MESH] = MESH_INDEX[chance.choice(family)]
        heights = table[:, parts.CENTRE][:, 1]
        widening = 1 + chance.uniform(*self._ranges.tapers) * heights / (2 * np.abs(heights).max() + 0.02)
        scales = np.column_stack([widening, np.ones(len(table)), widening])
        scales *= (chance.uniform(0.85, 1.15), 1, chance.uniform(0.85, 1.15))
        table[:, parts.MATRIX] *= np.repeat(scales, 3, axis=1)
        table[:, parts.CENTRE] *= scales
        return table

    def in_hand(self, placement: Placement, camera: Camera) -> Placement | None:
        """Upright at the hand, however large, as Unity holds it. None in a room that holds things the plain way."""
        if self._grip is None:
            return None
        right, up = camera.axes[:, 0], np.array((0.0, 1.0, 0.0))
        axes = np.column_stack([right, up, np.cross(right, up)]) @ parts.rotation(y=self._turn)
        centre = camera.position + camera.axes @ HAND + up * self._grip * placement.size[1]
        return Placement(centre, axes, placement.size)

    def developed(self, rgb: NDArray[np.uint8], depth: NDArray[np.float32]) -> NDArray[np.uint8]:
        """With soft shadows behind whatever stands out, the room's tone curve, and smooth edges."""
        nearness = Image.fromarray((255 * _NEAREST / depth.clip(_NEAREST)).astype(np.uint8))
        around = nearness.reduce(_SHADOW_GRID).filter(ImageFilter.GaussianBlur(self._softness))
        across, down = self._fall
        fallen = np.pad(np.asarray(around), 3, mode="edge")[3 - down :, 3 - across :][: around.height, : around.width]
        cast = np.asarray(Image.fromarray(fallen).resize(nearness.size, Image.Resampling.BILINEAR), np.float32)
        light = 1 - self._shadow * ((cast - np.asarray(nearness) - 4) / 30).clip(0, 1)
        picture = Image.fromarray((rgb * light[..., None]).astype(np.uint8)).point(self._curves)
        return np.array(Image.blend(picture, picture.filter(ImageFilter.SMOOTH), self._blur))
