import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import sampled_from

from envqa.records import Box
from envqa_sim.embedded.catalogue import CATALOGUE
from envqa_sim.embedded.geometry import Bounds, xyz
from envqa_sim.embedded.interiors import HANGERS, support_levels
from envqa_sim.embedded.render.renderer import RoomRenderer, label_boxes
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.embedded.things import new_thing
from envqa_sim.interface import SimulatorError
from tests.envqa_sim.embedded.render.showroom import showroom, tour
from tests.envqa_sim.embedded.render.unity_boxes import TargetWatcher, iou, is_item, replay

OPEN_TO_THE_SKY = sorted(
    kind
    for kind, entry in CATALOGUE.items()
    if "receptacle" in entry.abilities
    and "openable" not in entry.abilities
    and kind not in {*HANGERS, "CoffeeMachine", "Cup", "Floor", "Toaster"}
)
OPEN = {"isOpen": True, "openness": 1.0}


def room_with(*things, eye=(0.0, 1.0, -1.5), horizon=0):
    """The camera looks along z."""
    empty = showroom("Floor", {})
    agent = {"position": xyz(eye), "rotation": xyz((0, 0, 0)), "cameraHorizon": horizon}
    return empty | {"agent": agent, "cameraPosition": xyz(eye), "objects": [*things, *empty["objects"]]}


def view_of(renderer, metadata, seed=0):
    renderer.load(metadata, seed)
    return renderer.render(metadata)


def apple_in(holder):
    apple = new_thing("Apple", "Apple", (0.0, support_levels(holder)[-1], 0.0))
    return apple | {"parentReceptacles": [holder["objectId"]]}


def test_a_box_is_where_the_pinhole_camera_puts_it(renderer):
    crate = new_thing("Box", "Crate", (0.4, 1.2, 0.0), size=(0.4, 0.4, 0.01)) | {"objectType": "Crate"}
    view = view_of(renderer, room_with(crate))
    pixels_a_metre = 48 / np.tan(np.radians(30)) / 1.5
    expected = 48 + pixels_a_metre * np.array([0.2, -0.6, 0.6, -0.2])  # right of and above the middle
    box = view.boxes[crate["objectId"]]
    assert box == pytest.approx(tuple(expected), abs=0.6)
    rows, columns = np.nonzero((view.rgb != view_of(renderer, room_with()).rgb).any(axis=2)[:48])
    assert (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) == box


def test_only_what_has_pixels_is_sighted(renderer):
    fridge = new_thing("Fridge", "Fridge", (0.0, 0.0, 0.0), 180)
    in_front, behind, out_of_frame = (new_thing("Apple", "Apple", (0.0, 1.0, z)) for z in (-0.8, 1.0, -2.0))
    boxes = view_of(renderer, room_with(fridge, in_front, behind, out_of_frame)).boxes
    assert {key for key in boxes if not key.startswith("Floor")} == {fridge["objectId"], in_front["objectId"]}


@pytest.mark.parametrize("kind", ["Box", "Cabinet", "Drawer", "Fridge", "Microwave", "Safe"])
def test_contents_show_only_while_the_container_is_open(renderer, kind):
    shut = new_thing(kind, kind, (0.0, 0.5, 0.0), 180)
    apple, from_above = apple_in(shut), kind in ("Box", "Drawer")
    eye = (0.0, apple["position"]["y"] + (1.0 if from_above else 0.1), -0.5 if from_above else -1.3)
    before, after = (room_with(holder, apple, eye=eye, horizon=60 * from_above) for holder in (shut, shut | OPEN))
    assert apple["objectId"] not in view_of(renderer, before).boxes
    assert apple["objectId"] in renderer.render(after).boxes
    assert apple["objectId"] not in renderer.render(before).boxes


@pytest.mark.parametrize("kind", OPEN_TO_THE_SKY)
def test_things_are_not_buried_in_what_holds_them(renderer, kind):
    holder = new_thing(kind, kind, (0.0, 0.1, 0.0), 180)
    card = new_thing("CreditCard", "Card", (0.0, support_levels(holder)[-1], 0.0))
    metadata = room_with(holder, card, eye=(0.0, card["position"]["y"] + 0.8, -0.1), horizon=80)
    assert all(card["objectId"] in view_of(renderer, metadata, seed).boxes for seed in range(12))


def test_a_thin_thing_that_has_sunk_into_its_table_is_lifted(renderer):
    table = new_thing("DiningTable", "Table", (0.0, 0.0, 0.0))
    knife = new_thing("ButterKnife", "Knife", (0.0, support_levels(table)[0] - 0.015, 0.0))
    knife["parentReceptacles"] = [table["objectId"]]
    assert knife["objectId"] in view_of(renderer, room_with(table, knife, eye=(0, 1.4, -0.4), horizon=60)).boxes


def test_a_table_gives_way_to_what_starts_inside_it_and_later_things_come_down_too(renderer):
    table = new_thing("DiningTable", "Table", (0.0, 0.0, 0.0))
    top, on_it = support_levels(table)[0], {"parentReceptacles": [table["objectId"]]}
    sunk = new_thing("Plate", "Plate", (-0.2, top - 0.12, 0.0)) | on_it
    put = new_thing("Plate", "Plate", (0.2, top, 0.0)) | on_it
    view_of(renderer, room_with(table, sunk, eye=(0, 1.4, -0.8), horizon=40))
    boxes = renderer.render(room_with(table, sunk, put, eye=(0, 1.4, -0.8), horizon=40)).boxes
    assert boxes[sunk["objectId"]][1::2] == boxes[put["objectId"]][1::2]


def test_an_l_shaped_counter_leaves_the_floor_in_its_corner_clear(renderer):
    counter = new_thing("CounterTop", "Counter", (0.0, 0.9, 0.0), size=(3.0, 0.03, 3.0))
    counter["slabs"] = [[-1.5, 0.9, 1.5, 1.5], [0.9, -1.5, 1.5, 1.5]]
    ball = new_thing("BasketBall", "Ball", (0.0, 0.0, 0.0))
    boxes = view_of(renderer, room_with(counter, ball, eye=(0.0, 1.6, -1.4), horizon=35)).boxes
    assert {counter["objectId"], ball["objectId"]} <= boxes.keys()


def test_a_held_knife_is_seen_side_on_even_against_a_wall(renderer):
    knife = new_thing("Knife", "Knife", (0.0, 0.88, 6.2)) | {"isPickedUp": True}  # the wall is at 6
    box = view_of(renderer, room_with(knife, eye=(0.0, 1.0, 5.75))).boxes[knife["objectId"]]
    assert box.right - box.left > 40


def test_pieces_take_the_place_of_what_was_sliced(renderer):
    apple, piece = (new_thing(kind, kind, (0.0, 1.0, -1.0)) for kind in ("Apple", "AppleSliced"))
    assert apple["objectId"] in view_of(renderer, room_with(apple)).boxes
    boxes = renderer.render(room_with(apple | {"isSliced": True}, piece)).boxes
    assert piece["objectId"] in boxes
    assert apple["objectId"] not in boxes


@pytest.mark.parametrize("kind", ["FloorLamp", "LightSwitch"])
def test_a_light_that_is_out_of_the_frame_still_brightens_the_room(renderer, kind):
    light = new_thing(kind, kind, (0.0, 0.0, 3.9))
    off, on = (view_of(renderer, room_with(light | {"isToggled": lit}, eye=(0, 1, 4.5))) for lit in (False, True))
    assert on.rgb.mean() > off.rgb.mean() + 3


def test_a_room_without_a_lit_lamp_has_no_bright_spot_at_its_origin(renderer):
    metadata = room_with(eye=(0.0, 1.0, -0.1), horizon=85) | {"sceneBounds": Bounds(-2, 0, -2, 2, 3, 2).as_metadata()}
    for seed in range(4):
        rgb = view_of(renderer, metadata, seed).rgb
        assert rgb[36:60, 36:60].mean() < 1.25 * rgb.mean()


def test_the_same_seed_gives_the_same_pixels_whatever_came_before():
    def frames(simulator, scene):
        return np.array([simulator.view().rgb for _ in tour(simulator, scene, 3)])

    fresh, used = EmbeddedSimulator(frame_size=64), EmbeddedSimulator(frame_size=64)
    other = frames(used, "kitchen-2")
    assert np.array_equal(frames(fresh, "kitchen-1"), frames(used, "kitchen-1"))
    assert not np.array_equal(other, frames(used, "kitchen-1"))


def test_another_seed_gives_the_room_other_looks(renderer):
    assert len({view_of(renderer, room_with(), seed).rgb.tobytes() for seed in range(5)}) == 5


def test_any_thread_may_draw(renderer):
    here = view_of(renderer, room_with())
    with ThreadPoolExecutor(1) as pool:
        assert np.array_equal(pool.submit(renderer.render, room_with()).result().rgb, here.rgb)


def test_drawing_needs_a_room_and_an_open_renderer():
    renderer = RoomRenderer(16)
    with pytest.raises(SimulatorError, match="No room"):
        renderer.render(room_with())
    renderer.close()
    renderer.close()
    with pytest.raises(SimulatorError, match="closed"):
        view_of(renderer, room_with())


def test_a_missing_egl_names_the_packages_to_install(tmp_path):
    code = "from envqa_sim.embedded.render.renderer import RoomRenderer; RoomRenderer()"
    no_driver = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    errors = subprocess.run([sys.executable, "-c", code], env=no_driver, capture_output=True, text=True).stderr
    message = next(line for line in errors.splitlines() if "SimulatorError: " in line)
    assert all(package in message for package in ("libegl1", "libegl-mesa0", "libgl1-mesa-dri"))


@given(arrays(np.uint16, (7, 5), elements=sampled_from([0, 1, 2, 300])))
def test_boxes_are_tight_about_each_labels_pixels(labels):
    places = {int(label): np.nonzero(labels == label) for label in np.unique(labels)}
    assert label_boxes(labels) == {n: Box(x.min(), y.min(), x.max() + 1, y.max() + 1) for n, (y, x) in places.items()}


def test_an_event_that_unity_recorded_is_drawn_as_it_is(renderer, data):
    event = json.loads((data / "scenes" / "FloorPlan10-event.json").read_text())
    seen_by_unity = {t["objectId"] for t in event["objects"] if t["visible"] and t["objectType"] != "Floor"}
    assert seen_by_unity & view_of(renderer, event).boxes.keys()


def test_real_rooms_of_every_kind_can_be_drawn(scenes):
    simulator = EmbeddedSimulator(scenes, 48)
    for path in sorted(scenes.glob("*.json"))[::4]:
        assert len({key for _ in tour(simulator, path.stem, 4) for key in simulator.view().boxes}) > 5, path.stem


def test_boxes_fall_on_those_that_unity_recorded(valid_seen, scenes):
    watcher = TargetWatcher(scenes)
    pairs = [pair for path in sorted(valid_seen.rglob("traj_data.json"))[::25] for pair in replay(path, watcher)]
    for portable, least in ((True, 0.4), (False, 0.7)):
        scores = [iou(a, b) if b else 0 for low, a, b in pairs if is_item(low.deed.args[-1]) == portable]
        assert np.median(scores) > least
