import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext

import pytest
import yaml

from envqa.answering.router import Router
from envqa.cli.main import main
from envqa.io.bags import read_messages
from envqa.io.bags.bag_records import read_records
from envqa.io.export.bag_writer import BagWriter
from envqa.io.ros import topics
from envqa.ithor.room_state import RoomState
from envqa.nodes.client import Client
from envqa.nodes.supervisor import Nodes
from envqa.records import Episode, InputError, Pose
from envqa.records.stamps import SECOND
from envqa.records.timeline import SightingFilter, Span, StepFilter
from envqa.store import Store
from envqa_research.evaluation import live as live_system
from envqa_research.evaluation.evaluator import Evaluator
from envqa_research.evaluation.recordings import GeneratedQuestions
from envqa_research.evaluation.systems import InProcess, one_by_one
from envqa_research.suites.suite import SUITES
from tests.conftest import ROOT
from tests.envqa.nodes.support import InTransit, listen

pytestmark = pytest.mark.usefixtures("ros_domain")


def evaluate_live(*words):
    """In a process of its own, since Fast DDS reads its settings once."""
    subprocess.run([sys.executable, "-m", "envqa", "eval", "--live", *words], check=True)


@pytest.mark.parametrize("suite", SUITES)
def test_live_and_in_process_evaluation_agree(bags, tmp_path, suite):
    assert main(["eval", str(bags), "--suite", suite, "--out", str(tmp_path / "here")]) == 0
    evaluate_live(bags, "--suite", suite, "--out", tmp_path / "live")
    here, live = (json.loads((tmp_path / mode / "predictions.json").read_text()) for mode in ("here", "live"))
    assert live == here
    assert json.loads((tmp_path / "live" / "report.json").read_text())["statuses"] == {"answered": len(here)}


def test_a_live_replay_loses_nothing_even_beyond_the_depth_of_a_topic(bags, tmp_path):
    drive, count = tmp_path / "drive", 5 * topics.ODOMETRY.depth
    start = 1_772_460_000 * SECOND  # stamps without a date would give way to the recorder's clock
    end = start + count * SECOND
    with BagWriter(drive) as writer:
        writer.write(Episode(id="drive", start=start))
        writer.write(RoomState(stamp=start, episode="drive", kind=""))
        for second in range(count):
            writer.write(Pose(stamp=start + second * SECOND, x=second, y=0))
        writer.write(RoomState(stamp=end, episode="drive", kind="", action="Wait"))
        writer.write(Episode(id="drive", start=start, end=end))
    memory = {"memory": str(tmp_path / "live.db")}
    with Nodes({"recorder": memory, "qa": memory | {"encode_ahead": False}}):
        evaluate_live(drive, bags, "--suite", "dechant", "--per-type", "1", "--namespace", "/")
    for bag in (drive, *bags.iterdir()):
        with Store(tmp_path / "live.db", writable=False) as live, Store() as direct:
            direct.write(read_records(bag))
            span = Span(episode=direct.episode("latest").id)
            assert contents(live, span) == contents(direct, span)
            assert bag != drive or len(list(live.poses(span))) == count


def test_a_live_replay_shows_the_recorder_no_mask_and_no_depth(tmp_path):
    words = ("generated:look_at_obj_in_light", "--sim", "embedded", "--depth", "--masks", "--tf")
    assert main(["collect", *words, "--out", str(tmp_path / "bags")]) == 0
    memory = {"memory": str(tmp_path / "live.db")}
    with Nodes({"recorder": memory, "qa": memory | {"encode_ahead": False}}), Client() as client:
        raw = listen(client, topics.IMAGE)
        evaluate_live(tmp_path / "bags", "--suite", "dechant", "--per-type", "1", "--namespace", "/")
        for _ in range(10):
            client.spin_once(0.01)
    with Store(tmp_path / "live.db", writable=False) as live:
        assert raw == [] and list(live.frames(Span())) and list(live.notes(Span())) == []


def contents(memory, span):
    readers = memory.steps(StepFilter(span=span)), memory.sightings(SightingFilter(span=span))
    return [list(records) for records in (*readers, memory.frames(span), memory.poses(span))]


def test_a_replay_waits_for_the_recorder_itself_and_tells_of_a_loss(tmp_path, monkeypatch):
    bag = ROOT / "tests/samples/bag-v1"
    with Nodes({"recorder": {"memory": str(tmp_path / "live.db")}}), Client() as client, ThreadPoolExecutor(1) as link:
        system = live_system.LiveSystem(client)
        real = system._publishers
        system._publishers = {
            topic: InTransit(each, lambda send: link.submit(lambda: time.sleep(0.01) or send()))
            for topic, each in real.items()
        }
        system.replay(bag)
        with Store(tmp_path / "live.db", writable=False) as recorded, Store() as direct:
            direct.write(read_records(bag))
            span = Span(episode=direct.episode("latest").id)
            assert contents(recorded, span) == contents(direct, span)

        system._publishers = real | {topics.EPISODES: InTransit(real[topics.EPISODES], lambda send: None)}
        monkeypatch.setattr(live_system, "DELIVERY_SECONDS", 0.2)
        with pytest.raises(InputError, match=r"/episodes: .* has not had all"):
            system.replay(bag)


class BagPlay:
    """As `ros2 bag play --clock` publishes: every topic, with the bag's offered QoS, and no flush until the end."""

    def __init__(self, client):
        from rosgraph_msgs.msg import Clock

        self.client = client
        self.clock = client.node.create_publisher(Clock, "/clock", 10)

    def ask_all(self, questions):
        return one_by_one(self.client.ask, questions)

    def replay(self, bag, records):
        from rclpy.duration import Duration
        from rosgraph_msgs.msg import Clock

        metadata = yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
        offers = [entry["topic_metadata"] for entry in metadata["topics_with_message_count"]]
        publishers = {offer["name"]: self.publisher(offer) for offer in offers}
        recorded = [self.clock, *(publishers.get(f"/{topic.name}") for topic in topics.RECORDED)]
        self.client.flush_recorder()
        while not all(publisher.get_subscription_count() for publisher in recorded if publisher):
            self.client.spin_once(0.05)
        for message in read_messages(bag):
            tick = Clock()
            tick.clock.sec, tick.clock.nanosec = divmod(message.received, SECOND)
            self.clock.publish(tick)
            publishers[message.topic].publish(message.data)
        assert all(publisher.wait_for_all_acked(Duration(seconds=60)) for publisher in publishers.values())
        self.client.flush_recorder()
        for publisher in publishers.values():
            self.client.node.destroy_publisher(publisher)

    def publisher(self, offer):
        from rclpy.qos import QoSProfile

        from envqa.nodes.qos import message_class

        (offered,) = yaml.safe_load(offer["offered_qos_profiles"])
        profile = QoSProfile(**{policy: offered[policy] for policy in ("depth", "reliability", "durability")})
        kind = message_class(topics.Topic(offer["name"], offer["type"], profile.depth))
        return self.client.node.create_publisher(kind, offer["name"], profile)


def test_a_recorder_on_simulated_time_gives_the_same_answers(bags, tmp_path):
    suite = SUITES["envqa"]
    evaluator = Evaluator(suite, GeneratedQuestions(suite), "log")
    backwards = sorted(bags.iterdir(), key=lambda bag: -next(read_messages(bag)).received)  # the clock jumps back

    def answers(system):
        results = evaluator.run(backwards, nullcontext(system))
        return [(a.question, a.prediction) for result in results for a in result.attempts]

    parameters = {"memory": str(tmp_path / "memory.db"), "use_sim_time": True}
    nodes = Nodes({"recorder": parameters, "qa": parameters | {"encode_ahead": False}})
    with nodes, Client() as client, closing(InProcess(Router())) as here:
        assert answers(BagPlay(client)) == answers(here) != []


@pytest.mark.skipif(not shutil.which("ros2"), reason="launch_ros and ros2 come with a ROS distribution")
def test_the_launch_file_evaluates_and_stops_or_fails(bags, tmp_path):
    def launch(folder):
        command = ["ros2", "launch", "envqa", "replay_eval.launch.py", f"bags:={folder}", f"out:={tmp_path / 'live'}"]
        return subprocess.run(command, check=False).returncode

    assert launch(tmp_path / "nowhere") != 0
    assert launch(bags) == 0
    assert main(["eval", str(bags), "--suite", "dechant", "--out", str(tmp_path / "here")]) == 0
    assert len({(tmp_path / mode / "predictions.json").read_text() for mode in ("here", "live")}) == 1
