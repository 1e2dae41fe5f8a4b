import io

import numpy as np
import pytest
from PIL import Image

from envqa.io.ros.robot import definitions as types
from envqa.records.timeline import Span
from tests.envqa.io.ros.position.drives import DISTANCE, PLACES, Drive, ticks
from tests.envqa.io.ros.robot.traffic import time


def visits(memory, measure, *places, **scope):
    source = {"type": "visits"} | ({"places": list(places)} if places else {})
    measure = measure if isinstance(measure, dict) else {"type": measure}
    answer = memory.query({"type": "select", "source": source, "measure": measure, "scope": scope})
    return answer.answer or str(answer.status)


def there_and_back(by="amcl", heard=lambda t: True):
    """Through the kitchen from 5 s to 11 s, and in it again from 17 s until the end at 30 s."""
    drive = Drive()
    for t in filter(heard, ticks(30)):
        x = t / 2 if t <= 14 else max(14 - t / 2, 4)
        drive.odom(t, x + 100).tf(t, ("map", "odom", -100), ("odom", "base_link", x + 100))
        if by == "amcl" and t % 2 == 0 and t <= 20:
            drive.amcl(t + 0.01, x, 0.001)
    return drive


@pytest.mark.parametrize("by", ["amcl", "tf"])
def test_whether_when_and_how_long_it_was_in_a_place(tmp_path, by):
    memory = there_and_back(by).memory(tmp_path, PLACES)
    assert visits(memory, {"type": "values", "field": "name"}) == "charger, kitchen"
    assert (visits(memory, "exists", "kitchen"), visits(memory, "count", "kitchen")) == ("yes", "2")
    assert float(visits(memory, "duration", "kitchen")) == pytest.approx(19, abs=0.5)
    assert visits(memory, "duration", "kitchen", since="2026-03-02T14:00:25", until="2026-03-02T14:00:28") == "3"
    assert visits(memory, "exists", "kitchen", at="2026-03-02T14:00:14") == "no"
    assert visits(memory, "exists", "charger", since="2026-03-02T14:00:10") == "no"


def test_a_hole_in_the_recording_is_no_part_of_a_stay(tmp_path):
    memory = there_and_back("tf", lambda t: not 22 < t < 27).memory(tmp_path, PLACES)
    assert float(visits(memory, "duration", "kitchen")) == pytest.approx(14, abs=0.5)


def test_never_there_needs_a_place_on_the_map_and_poses_on_it(tmp_path):
    memory = there_and_back().goal(1, 9, 0).memory(tmp_path, PLACES)
    assert (visits(memory, "exists", "loading_bay"), visits(memory, "exists", "attic")) == ("no", "unknown")


@pytest.mark.parametrize("localised_until", [-1, 1])
def test_where_it_drove_without_localisation_is_unknown(tmp_path, localised_until):
    drive = Drive().goal(0, 4, 0)
    for t in ticks(20):
        drive.odom(t, t / 2)
        if t <= localised_until:
            drive.amcl(t, t / 2, 0.1)
    assert visits(drive.memory(tmp_path, PLACES), "exists", "kitchen") == "unknown"


def test_the_distance_in_a_period_reaches_its_edges(tmp_path):
    scope = {"since": "2026-03-02T14:00:02.05", "until": "2026-03-02T14:00:06.05"}
    assert there_and_back().memory(tmp_path).query(DISTANCE | {"scope": scope}).answer == "2"


def test_a_thing_is_where_the_robot_put_it_down(tmp_path):
    robot = tmp_path / "robot.yaml"
    robot.write_text("places: {kitchen: [4, 0]}\ntopics: {/took: pick cup, /left: put_down cup}")
    drive = there_and_back().add(1, "/took", "std_msgs/msg/Empty").add(8, "/left", "std_msgs/msg/Empty")
    query = {"type": "state", "aspect": "place", "subject": ["cup"]}
    assert drive.memory(tmp_path, robot).query(query).answer == "kitchen"


def test_a_map_is_kept_when_it_first_comes_and_at_the_end():
    drive = Drive()
    for t, topic in ((0, "/global_costmap/costmap"), (1, "/map"), (2, "/map"), (3, "/map")):
        info = {"resolution": 0.05, "width": 2, "height": 2, "origin": {"position": {"x": -t}}}
        drive.add(t, topic, types.GRID, header={"frame_id": "map"}, info=info, data=[0, 100, -1, 0])
    memory = drive.record().memory
    first, last = (memory.map(Span(until=until)) for until in ((drive.origin + 3) * 10**9, None))
    assert (first.x, last.x, last.resolution) == (-1, -3, 0.05)
    assert np.asarray(Image.open(io.BytesIO(last.png))).tolist() == [[205, 254], [254, 0]]


def detect(drive, at, *guesses):
    found = [{"results": [{"hypothesis": {"class_id": name, "score": score}}]} for name, score in guesses]
    header = {"stamp": time(drive.origin + at)}
    drive.add(at, "/detections", "vision_msgs/msg/Detection2DArray", header=header, detections=found)


def test_a_detection_is_one_sighting_while_it_stays_in_view_and_is_where_the_robot_was(tmp_path):
    drive = there_and_back()
    for t in ticks(30, rate=2):
        detect(drive, t, ("dog", 0.2), *[("Wet Floor", 0.9)] * (7 <= t <= 9 or t > 25))
    memory = drive.memory(tmp_path, PLACES)
    assert [each.type for each in memory.history().sightings()] == ["wet_floor"] * 2
    query = {"type": "select", "source": {"type": "sightings", "types": ["wet_floor"]}, "measure": {"type": "exists"}}
    answers = [memory.query(query | {"scope": {"place": [name]}}) for name in ("kitchen", "charger", "attic")]
    assert [answer.answer or answer.status for answer in answers] == ["yes", "no", "unknown"]


@pytest.mark.parametrize("is_named", [True, False])
def test_numbered_classes_need_their_names(tmp_path, is_named):
    drive = Drive().odom(0, 1)
    if is_named:
        drive.add(0, "/labels", "vision_msgs/msg/LabelInfo", class_map=[{"class_id": 3, "class_name": "person"}])
    detect(drive, 1, ("3", 0.9))
    assert [each.type for each in drive.memory(tmp_path).history().sightings()] == ["person"] * is_named
