"""The looks that depart from the plain one."""

import numpy as np
import pytest

from envqa_sim.embedded.render.camera import Camera
from envqa_sim.embedded.render.parts import TEXTURE
from envqa_sim.embedded.render.stage import Stage
from envqa_sim.embedded.render.styles import Style
from envqa_sim.embedded.simulator import EmbeddedSimulator
from tests.envqa_sim.embedded.render.showroom import showroom, tour

LOOKS = ("varied", "held-out")


def drawn(renderer, metadata, look, seed=0):
    renderer.load(metadata, seed, look)
    return renderer.render(metadata)


def test_each_look_is_repeatable_and_shows_the_same_thing_otherwise(renderer):
    metadata = showroom("Microwave", {})
    views = [drawn(renderer, metadata, look) for look in ("plain", *LOOKS)]
    assert (views[1].rgb == drawn(renderer, metadata, "varied").rgb).all() and views[1].depth is None
    for one, other in zip(views, views[1:] + views[:1], strict=True):
        assert np.abs(one.rgb.astype(int) - other.rgb).mean() > 5 and one.boxes.keys() == other.boxes.keys()


@pytest.mark.parametrize("look", LOOKS)
def test_a_change_of_state_changes_nothing_else(look, renderer):
    off, on = (drawn(renderer, showroom("Microwave", {"isToggled": state}), look).rgb for state in (False, True))
    assert 0 < (off != on).any(axis=2).mean() < 0.25


def test_the_held_out_look_has_textures_that_no_other_has():
    simulator = EmbeddedSimulator()
    next(tour(simulator, "kitchen-1", 1))
    metadata = simulator.step("Pass")

    def textures(look):
        stages = (Stage(metadata, seed, look and Style(look, str(seed))) for seed in range(3))
        return {t for stage in stages for t in stage.in_view(metadata, Camera.of(metadata))[0][:, TEXTURE]}

    plain, (varied, held_out) = textures(None), map(textures, LOOKS)
    assert len(varied - plain) >= 3 and len(held_out - varied - plain) == 3


def test_a_large_thing_in_the_hand_fills_much_of_the_view_as_in_unity(renderer):
    metadata = showroom("Pillow", {"isPickedUp": True})
    boxes = [drawn(renderer, metadata, "varied", seed).boxes[metadata["objects"][0]["objectId"]] for seed in range(6)]
    assert any(box.bottom == 96 and box.right - box.left > 80 for box in boxes)
