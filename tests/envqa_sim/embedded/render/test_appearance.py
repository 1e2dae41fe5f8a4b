import subprocess
import sys
from collections import defaultdict

import numpy as np

from envqa.ithor.names import OBJECT_TYPES
from envqa.ithor.room_state import COLOURS, MATERIALS
from envqa_sim.embedded.render.appearance import VARIANTS, appearance, look_of
from envqa_sim.embedded.render.paints import RGB, finish

LOOKS = {kind: [look_of(f"kitchen-{room}", 0, kind, kind) for room in range(80)] for kind in OBJECT_TYPES}


def test_colour_never_gives_the_type_away():
    types_of_colour = defaultdict(set)
    for kind, looks in LOOKS.items():
        assert len({look.colour for look in looks}) >= 2, kind
        for look in looks:
            types_of_colour[look.colour].add(kind)
    assert set(types_of_colour) == set(COLOURS)
    assert min(map(len, types_of_colour.values())) >= 10


def test_the_paint_is_nearer_to_its_colour_than_to_any_other():
    opaque = {name: np.array(rgb) for name, rgb in RGB.items() if name not in ("silver", "gold", "transparent")}
    for kind in set(LOOKS) - {"Bread", "Potato"}:  # theirs are muted
        for look in LOOKS[kind]:
            if look.colour in opaque:
                assert min(opaque, key=lambda name: np.linalg.norm(opaque[name] - look.paint[:3])) == look.colour


def test_each_of_env_qas_materials_occurs_and_has_its_own_finish():
    assert set(MATERIALS) <= {look.material.lower() for looks in LOOKS.values() for look in looks}
    assert len({finish(material.capitalize(), (1, 1, 1)) for material in MATERIALS}) == len(MATERIALS)


def test_the_last_variant_is_kept_for_unseen_rooms():
    assert {look.variant for looks in LOOKS.values() for look in looks} == set(range(VARIANTS - 1))
    for scene in ("FloorPlan10_physics", "bedroom-1000"):
        assert {look_of(scene, 0, kind).variant for kind in OBJECT_TYPES} == set(range(VARIANTS))


def test_instances_differ_but_pieces_match_the_whole():
    assert len({appearance("kitchen-0", 0, {"objectType": "Mug", "name": f"Mug_{n}"}) for n in range(9)}) > 3
    for seed in range(20):
        whole, piece = ({"objectType": kind, "name": kind} for kind in ("Tomato", "TomatoSliced"))
        assert appearance("kitchen-0", seed, whole) == appearance("kitchen-0", seed, piece)


def test_a_thing_of_many_colours_is_given_none():
    assert appearance("bedroom-0", 0, {"objectType": "Painting", "name": "Painting"})[0] is None


def test_appearance_does_not_load_mujoco():
    code = "import sys, envqa_sim.embedded.render.appearance; print('mujoco' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
