"""Depth, masks and TF in collected bags."""

import io
import json
from collections import defaultdict

import numpy as np
import pytest
from PIL import Image

from envqa.cli.main import main
from envqa.io.bags import read_messages
from envqa.io.bags.bag_records import read_truth
from envqa.io.bags.deserialising import Deserialiser
from envqa.io.importer import import_paths
from envqa.records.timeline import Span
from envqa.store import Store
from tests.envqa_research.datasets.test_collect import content

ALL = ("--depth", "--masks", "--tf")


def collect(folder, name, *more):
    (folder / "list.json").write_text(json.dumps({"kitchen-1_04": ["slice tomato", "open fridge"]}))
    return main(["collect", str(folder / "list.json"), "--sim", "embedded", "--out", str(folder / name), *more])


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extras")
    assert collect(folder, "plain") == collect(folder, "full", *ALL) == 0
    return [folder / name / "kitchen-1_04" for name in ("plain", "full")]


def topics_of(bag):
    deserialise, found = Deserialiser(), defaultdict(list)
    for message in read_messages(bag):
        found[message.topic].append(deserialise(message))
    return found


@pytest.fixture(scope="module")
def full(bags):
    return topics_of(bags[1])


def mask_of(message):
    assert (message.encoding, message.step) == ("16UC1", 2 * message.width)
    return message.data.view("<u2").reshape(message.height, message.width)


def metres_of(message):
    return np.asarray(Image.open(io.BytesIO(bytes(message.data[12:])))) / 1000


def moved(points, stamped):
    turn, shift = stamped.transform.rotation, stamped.transform.translation
    axis = np.array([turn.x, turn.y, turn.z])
    return points + 2 * np.cross(axis, np.cross(axis, points) + turn.w * points) + (shift.x, shift.y, shift.z)


def test_depth_the_mask_and_tf_put_each_thing_where_it_truly_is(bags, full):
    ((fixed,),) = (message.transforms for message in full["/tf_static"])
    legend = json.loads(full["/truth/instances/legend"][0].data)["objects"]
    truth = {thing.id: thing for thing in read_truth(bags[1])[0].objects}
    names = "/camera/depth/image_raw/compressedDepth", "/camera/depth/camera_info", "/truth/instances/image_raw", "/tf"
    floor, errors = [], []
    for depth, info, mask, tf in zip(*(full[name] for name in names), strict=True):
        base, link = tf.transforms
        assert [(each.header.frame_id, each.child_frame_id) for each in (base, link, fixed)] == [
            ("odom", "base_link"), ("base_link", "camera_link"), ("camera_link", depth.header.frame_id)
        ]  # fmt: skip
        assert depth.header == info.header == mask.header and base.header.stamp == depth.header.stamp
        rows, columns = np.mgrid[0:300:3, 0:300:3].reshape(2, -1)
        rays = np.column_stack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(info.k.reshape(3, 3)).T
        points = moved(moved(moved(rays * metres_of(depth)[rows, columns, None], fixed), link), base)
        numbers = mask_of(mask)[rows, columns]
        for thing, number in ((truth[entry["id"]], int(number)) for number, entry in legend.items()):
            if thing.type == "floor":
                floor += points[numbers == number, 2].tolist()
            elif thing.portable and number in numbers:
                errors.append(np.linalg.norm(points[numbers == number].mean(0) - thing.position))
    assert len(floor) > 1000 and np.abs(floor).max() < 0.02
    assert len(errors) > 50 and np.median(errors) < 0.06 and max(errors) < 0.25


def test_an_object_keeps_its_number_and_pieces_get_new_ones(full):
    first, second = (json.loads(message.data) for message in full["/truth/instances/legend"])
    assert first.keys() == {"version", "episode", "stamp", "objects"} and first["version"] == 1
    assert first["objects"]["1"].keys() == {"id", "type"} and first["objects"].items() < second["objects"].items()
    assert {entry["type"] for key, entry in second["objects"].items() if key not in first["objects"]} == {"tomato"}
    numbers = {entry["id"]: int(key) for key, entry in second["objects"].items()}
    masks = {(m.header.stamp.sec, m.header.stamp.nanosec): mask_of(m) for m in full["/truth/instances/image_raw"]}
    for seen in full["/sightings"][::7]:
        rows, columns = np.nonzero(masks[seen.stamp.sec, seen.stamp.nanosec] == numbers[seen.object_id])
        assert (columns.min(), rows.max() + 1) == (seen.box.x_offset, seen.box.y_offset + seen.box.height)


def test_depth_is_packed_as_a_real_robots_is(full, data):
    (real, *_), *_ = topics_of(next((data / "bags" / "spot_compressed_depth_ros1").glob("*.bag"))).values()
    ours = full["/camera/depth/image_raw/compressedDepth"][0]
    assert ours.format.startswith(real.format) and bytes(ours.data[12:16]) == bytes(real.data[12:16])


def test_the_memory_is_the_same_without_them(bags):
    def remembered(bag):
        with Store() as memory:
            import_paths([bag], memory)
            tables = [name for (name,) in memory._db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            counts = {name: memory._db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}
            sources = {source for (source,) in memory._db.execute("SELECT source FROM coverage")}
            counts["coverage"] = sources - {"/tf"}
            poses = [(pose.x, pose.y, pose.yaw, pose.frame_id) for pose in memory.poses(Span())]
            return counts, poses, [(frame.camera, frame.jpeg) for frame in memory.frames(Span())]

    assert content(bags[0]) == content(bags[1])
    assert remembered(bags[0]) == remembered(bags[1])


def test_a_bag_that_lacks_what_is_asked_for_does_not_pass_for_done(bags, capsys):
    folder = bags[0].parents[1]
    assert collect(folder, "full", *ALL) == 0
    assert collect(folder, "plain", "--masks") == 2 and "already there, without masks" in capsys.readouterr().err
