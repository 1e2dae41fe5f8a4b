"""The recorder beside a robot that knows nothing of it."""

import os
import subprocess
import sys
import time
from itertools import cycle
from types import SimpleNamespace
from unittest.mock import Mock
from xml.etree import ElementTree

import numpy as np
import pytest
import rclpy
from action_msgs.msg import GoalStatus, GoalStatusArray
from envqa_interfaces.msg import Episode
from rcl_interfaces.msg import Log
from rclpy.qos import QoSProfile, qos_profile_action_status_default, qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Empty, String

from envqa.io.ros import topics
from envqa.io.ros.stream import RecordStream
from envqa.io.video import jpeg
from envqa.nodes import qos, transport
from envqa.nodes.base import EnvqaNode
from envqa.nodes.listening import inbox
from envqa.nodes.listening.robot_graph import RobotGraph
from envqa.nodes.listening.silences import SilenceWatch
from envqa.nodes.listening.subscriptions import Subscriptions
from envqa.nodes.listening.timekeeping import SimulatedTime
from envqa.nodes.supervisor import Nodes
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store
from envqa.store.receipts import Receipts
from tests.envqa.io.sample import picture
from tests.envqa.io.video.clips import number_of, packets
from tests.envqa.nodes.support import health, until

RAW = Image(height=48, width=64, encoding="bgr8", step=192, data=picture(0).tobytes())
COMPRESSED = CompressedImage(format="jpeg", data=jpeg.encode(picture(0)))
CAMERA = """
import array, time, rclpy
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("driver")
publisher = node.create_publisher(Image, "hd/image", qos_profile_sensor_data)
image = Image(height=1080, width=1920, encoding="rgb8", step=5760, data=array.array("B", bytes(1080 * 5760)))
while True:
    publisher.publish(image)
    time.sleep(0.2)
"""


def recorder(memory_path, namespace="", **parameters):
    return Nodes({"recorder": {"memory": str(memory_path), **parameters}}, namespace=namespace)


def stored(memory_path, read):
    if not memory_path.exists() or not memory_path.stat().st_size:
        return set()
    with Store(memory_path) as memory:
        return set(read(memory))


def cameras(memory_path):
    return stored(memory_path, lambda memory: (frame.camera for frame in memory.frames(Span())))


def keep_publishing(client, *pairs):
    client.node.create_timer(0.1, lambda: [publisher.publish(message) for publisher, message in pairs])


def test_cameras_are_found_by_type_whatever_they_offer(client, memory_path):
    create = client.node.create_publisher
    twin, depth = create(Image, "rear/image", 5), create(Image, "head/depth/image_rect_raw", 5)
    wrist = create(Image, "arm/wrist", 1)  # its compressed twin cannot be decoded
    statuses = health(client, "recorder")
    elsewhere = create(Image, "robot2/camera/image_raw", 5)
    create(Episode, "robot2/episodes", 5)
    keep_publishing(
        client,
        (create(Image, "camera/image_raw", qos_profile_sensor_data), RAW),
        (wrist, RAW),
        (create(CompressedImage, "rear/image/compressed", qos_profile_sensor_data), COMPRESSED),
        (twin, RAW),
        (create(CompressedImage, "arm/wrist/compressed", 5), CompressedImage(format="avif", data=b"\0\0\0 ftyp")),
        (elsewhere, RAW),
    )
    with recorder(memory_path):
        until(lambda: len(cameras(memory_path)) >= 3 and not twin.get_subscription_count(), client)
        until(lambda: sum("neither a JPEG" in status.message for status in statuses) > 1, client)
        assert [publisher.get_subscription_count() for publisher in (depth, elsewhere, wrist)] == [0, 0, 1]
    assert cameras(memory_path) == {"camera/image_raw", "arm/wrist", "rear/image"}


def test_a_video_stream_is_recorded_from_its_next_key_frame(client, memory_path):
    publisher, sent = client.node.create_publisher(CompressedImage, "mast/compressed", 30), cycle(packets()[3:])
    client.node.create_timer(0.1, lambda: publisher.publish(CompressedImage(format="h264", data=next(sent)[1])))

    def numbers():
        return stored(memory_path, lambda memory: map(number_of, memory.frames(Span())))

    with recorder(memory_path):
        until(lambda: len(numbers()) >= 4, client)
    assert numbers() <= set(range(10, 20)) and cameras(memory_path) == {"mast"}


def test_a_robot_in_a_namespace_hears_its_own_topics_and_those_that_its_file_names(client, memory_path, tmp_path):
    (tmp_path / "robot.yaml").write_text("topics:\n  bump: collide\n  /door/opened: open door\n")
    create = client.node.create_publisher
    bump, door, other_bump = (create(Empty, name, 5) for name in ("/r1/bump", "/door/opened", "/r2/bump"))
    status = create(GoalStatusArray, "/r1/dock/_action/status", qos_profile_action_status_default)
    goal = GoalStatus(status=GoalStatus.STATUS_SUCCEEDED)
    goal.goal_info.goal_id.uuid, goal.goal_info.stamp = (
        np.arange(16, dtype=np.uint8),
        client.node.get_clock().now().to_msg(),
    )
    status.publish(GoalStatusArray(status_list=[goal]))
    rosout = create(Log, "/rosout", QoSProfile(depth=10))
    keep_publishing(client, *((rosout, Log(level=Log.ERROR, name=f"{n}.base", msg=n)) for n in ("r2", "r10", "r1")))

    def notes():
        return stored(memory_path, lambda memory: (note.text for note in memory.notes(Span()) if "." in note.source))

    with recorder(memory_path, "r1", robot=str(tmp_path / "robot.yaml")):
        until(lambda: bump.get_subscription_count() and door.get_subscription_count() and notes(), client)
        bump.publish(Empty())
        door.publish(Empty())
        until(lambda: len(stored(memory_path, lambda memory: memory.steps(StepFilter()))) == 3, client)
        assert other_bump.get_subscription_count() == 0
    actions = stored(memory_path, lambda memory: (step.action.lower() for step in memory.steps(StepFilter())))
    assert actions == {"collide", "open", "dock"} and notes() == {"r1"}


def test_each_warning_names_its_cure_and_ends_with_its_cause(client, memory_path, tmp_path):
    (tmp_path / "robot.yaml").write_text("topics:\n  /bumper: collide\n")
    statuses, create = health(client, "recorder"), client.node.create_publisher

    def warned(*words):
        return statuses and all(word in statuses[-1].message for word in words)

    with recorder(memory_path, silence_warning=0.5, robot=str(tmp_path / "robot.yaml")):
        until(lambda: warned("No camera", "ROS_DOMAIN_ID", "Nothing has published /bumper"), client)
        lossy, _ = create(Image, "lossy", qos_profile_sensor_data), create(String, "steps", 5)
        broken = create(CompressedImage, "broken", 5)
        until(lambda: warned(f"={transport.PROFILE}", "ros2 topic hz /broken", "as std_msgs/msg/String"), client)
        assert not warned("No camera")
        keep_publishing(client, (lossy, RAW), (broken, b"\0\1\0\0" + b"\xff" * 20))
        until(lambda: warned("not a valid sensor_msgs/msg/CompressedImage") and not warned("/lossy"), client)
        until(lambda: cameras(memory_path) == {"lossy"}, client)


def test_a_type_that_is_not_installed_is_named_with_its_package(ros_domain, monkeypatch):
    rclpy.init()
    try:
        node = EnvqaNode("recorder")
        subscriptions = Subscriptions(node, Mock(reads=RecordStream().reads))
        node.create_publisher(GoalStatusArray, "dock/_action/status", 1)
        monkeypatch.setitem(sys.modules, "action_msgs.msg", None)
        until(lambda: subscriptions.survey() or subscriptions.warnings)
        assert "Install the package action_msgs" in subscriptions.warnings[0]
    finally:
        rclpy.shutdown()


@pytest.mark.parametrize(
    "restamp",
    [lambda real: real, lambda _: time.time_ns(), lambda _: 0, lambda real: (real << 32) // 10**9],
    ids=["Fast DDS", "Cyclone DDS", "Cyclone DDS on Humble", "early Zenoh"],
)
def test_messages_are_heard_in_the_order_of_arrival_and_a_long_queue_in_parts(ros_domain, monkeypatch, restamp):
    def restamped(subscription, most, taken=inbox._taken):
        for data, info in taken(subscription, most):
            yield data, info | {"received_timestamp": restamp(info["received_timestamp"])}

    def hear(delivery, message):
        heard.append(message.id)
        arrivals.append(delivery.arrival)

    monkeypatch.setattr(inbox, "_taken", restamped)
    rclpy.init()
    try:
        node, heard, arrivals = EnvqaNode("recorder"), [], []
        subscriptions = Subscriptions(node, Mock(hear=hear))
        publishers = [
            node.create_publisher(qos.message_class(topic), topic.name, qos.profile(topic))
            for topic in (topics.STEPS, topics.EPISODES)
        ]
        until(lambda: all(publisher.get_subscription_count() for publisher in publishers))
        for number in range(8):
            publisher = publishers[number % 2]
            publisher.publish(publisher.msg_type(id=str(number)))
        assert all(publisher.wait_for_all_acked() for publisher in publishers)
        before_taking = time.time_ns()
        subscriptions.take_delivered(most=1)
        assert heard == ["0", "1"] and 0 < arrivals[0] < arrivals[1] < before_taking
        subscriptions.take_delivered()
        assert heard == list("01234567")
        node.destroy_node()  # or a later test in the same domain would hear its history
    finally:
        rclpy.shutdown()


def test_with_the_profile_a_full_hd_best_effort_camera_is_recorded(memory_path):
    profiled = os.environ | {transport.profile_variable(): str(transport.PROFILE)}
    with recorder(memory_path), subprocess.Popen([sys.executable, "-c", CAMERA], env=profiled) as camera:
        try:
            until(lambda: cameras(memory_path) == {"hd/image"})
        finally:
            camera.terminate()


def test_the_profile_keeps_udp_open_to_every_interface():
    texts = {element.tag.rpartition("}")[2]: element for element in ElementTree.parse(transport.PROFILE).iter()}
    kinds = {entry.findtext("{*}transport_id"): entry.findtext("{*}type") for entry in texts["transport_descriptors"]}
    assert {kinds[entry.text] for entry in texts["userTransports"]} == {"SHM", "UDPv4"}
    assert not {"interfaceWhiteList", "interfaces"} & set(texts)


@pytest.mark.parametrize(
    ("given", "added"),
    [
        ({}, "FASTDDS_DEFAULT_PROFILES_FILE"),
        ({"ROS_DISTRO": "jazzy"}, "FASTRTPS_DEFAULT_PROFILES_FILE"),
        ({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}, None),
        ({"FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA"}, None),
        ({"ROS_LOCALHOST_ONLY": "1"}, None),
        ({"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}, None),
    ],
)
def test_the_profile_yields_to_the_users_own_set_up(given, added, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(given))
    transport.prefer_large_images()
    assert os.environ == given | ({added: str(transport.PROFILE)} if added else {})


@pytest.mark.parametrize("given", [{"ROS_LOCALHOST_ONLY": "1"}, {"RMW_IMPLEMENTATION": "rmw_zenoh_cpp"}])
def test_the_profile_is_not_advised_where_it_would_open_the_network_or_do_nothing(given, monkeypatch):
    monkeypatch.setattr(os, "environ", given)
    warning = SilenceWatch(max_wait=0).warning("/image", topics.IMAGE.type, best_effort=True)
    assert "publish it reliably" in warning and transport.PROFILE.name not in warning


def test_a_namespace_with_its_own_recorder_is_another_robots():
    scope = RobotGraph("/", ["/episodes"])
    scope.survey([(name, [topics.EPISODES.type]) for name in ("/episodes", "/envqa_eval/episodes")])
    assert [scope.has_topic(name) for name in ("/arm/steps", "/envqa_eval/steps")] == [True, False]
    loggers = ("planner", "arm.driver", "envqa_eval.qa", "recorder")
    assert [scope.has_logger("/rosout", name) for name in loggers] == [True, True, False, False]


def test_a_namespace_without_a_tf_of_its_own_has_its_frames_from_the_global_one():
    def own():
        frames = ("odom", "map", "base_link", "alpha/base_link", "beta/base_link")
        return [frame for frame in frames if scope.has_topic("/tf") and scope.has_frame("/tf", frame)]

    scope = RobotGraph("/alpha", [])
    scope.survey([("/alpha/odom", ["nav_msgs/msg/Odometry"])])
    assert own() == ["odom", "map", "base_link", "alpha/base_link"]
    scope.survey([("/odom", ["nav_msgs/msg/Odometry"])])
    assert own() == ["map", "alpha/base_link"]
    scope.survey([("/alpha/tf", ["tf2_msgs/msg/TFMessage"])])
    assert own() == []


def test_like_messages_of_one_tick_are_heard_at_times_of_their_own():
    clock, heard = SimulatedTime(Receipts(Store())), []
    for published, now in ((1, 50), (2, 50), (1, 60), (3, 60)):
        clock.set(now)
        heard.append(clock.of(SimpleNamespace(topic=topics.STEPS, published=published))[0])
    assert heard == [50, 51, 50, 60]
