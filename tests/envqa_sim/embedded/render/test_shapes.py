import itertools

import numpy as np
import pytest

from envqa.ithor.names import OBJECT_TYPES
from envqa_sim.embedded.catalogue import CATALOGUE
from envqa_sim.embedded.render.appearance import VARIANTS, look_of
from envqa_sim.embedded.render.meshes import MESH_INDEX, build_meshes
from envqa_sim.embedded.render.shapes import SHAPES, draw
from envqa_sim.embedded.render.sketch import Sketch
from envqa_sim.embedded.things import new_thing
from tests.envqa_sim.embedded.render.showroom import portrait, states_of

PIECES = ("AppleSliced", "BreadSliced", "EggCracked", "LettuceSliced", "PotatoSliced", "TomatoSliced")
KINDS = (*OBJECT_TYPES, *PIECES)


def sketched(kind, variant, size=None, **state):
    look = look_of("kitchen-0", 0, kind)._replace(variant=variant)
    sketch = Sketch(new_thing(kind, kind, (0, 0, 0)) | state, look, size or CATALOGUE[kind].size)
    draw(sketch)
    return sketch.finished()


def test_every_type_has_a_shape_of_its_own():
    assert set(KINDS) <= set(SHAPES)


@pytest.mark.parametrize("kind", KINDS)
def test_every_variant_differs_from_the_others(kind):
    for first, second in itertools.combinations([sketched(kind, variant) for variant in range(VARIANTS)], 2):
        assert not np.array_equal(first, second)


@pytest.mark.parametrize("kind", KINDS)
def test_every_variant_and_every_state_shows_in_the_pixels(renderer, kind):
    for variant in range(VARIANTS):
        views = [portrait(renderer, kind, variant, state) for state in ({}, *states_of(kind))]
        assert all(any(object_id.startswith(f"{kind}|") for object_id in view.boxes) for view in views)
        for first, second in itertools.combinations(views, 2):
            assert (np.abs(first.rgb.astype(int) - second.rgb).max(axis=2) > 20).sum() >= 4


@pytest.mark.parametrize("size", [(0.006, 0.006, 0.006), (3.0, 0.006, 0.1), (0.006, 3.0, 3.0)])
def test_a_box_of_any_proportions_can_be_filled(size):
    for kind, variant, state in itertools.product(KINDS, range(VARIANTS), (False, True)):
        assert np.isfinite(sketched(kind, variant, size, isOpen=state, isToggled=state, isDirty=state)).all()


def test_meshes_fill_the_unit_cube_and_face_outwards():
    for name, mesh in zip(MESH_INDEX, build_meshes(), strict=True):
        first, second, third = mesh.vertices[mesh.faces].transpose(1, 0, 2)
        winding = np.cross(second - first, third - first)
        assert ((winding * mesh.normals[mesh.faces].sum(axis=1)).sum(axis=1) > 0).all(), name
        assert np.abs(mesh.vertices).max() == pytest.approx(0.5), name
        assert (winding * first).sum() >= 0, name  # six times the volume
