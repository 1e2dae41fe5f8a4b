"""What ROS users expect: namespaces, plain topics for speech, and examples that run."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from std_msgs.msg import String

from envqa.io.importer import import_paths
from envqa.nodes.client import Client
from envqa.nodes.supervisor import Nodes
from envqa.records.answers import Question
from envqa.store import Store
from tests.envqa.nodes.support import SimClient, until

EXAMPLES = Path(__file__).parents[3] / "examples"
QA = {"encode_ahead": False}


@contextmanager
def running(*words):
    with subprocess.Popen([sys.executable, *words]) as process:
        try:
            yield
        finally:
            process.kill()


def test_spoken_questions_are_answered_in_order_as_one_conversation(client, memory_path):
    with Store(memory_path) as memory:
        import_paths([EXAMPLES / "ward_robot.csv"], memory)
    said = []
    ear = client.node.create_subscription(String, "ask/answer", lambda message: said.append(message.data), 10)
    mouth = client.node.create_publisher(String, "ask/question", 10)
    with Nodes({"qa": QA | {"memory": str(memory_path)}}):
        until(lambda: mouth.get_subscription_count() and client.node.count_publishers(ear.topic_name))
        client.ask(Question("What did you do?"))  # by now the node knows of this one's subscription too
        for text in ("what failed", "  ", "did you fail to reach ward 5", "why", "why " * 600):
            mouth.publish(String(data=text))
        mouth.publish(serialize_message(String(data="abc")).replace(b"abc", b"\xff\xfe\xfd"))
        until(lambda: len(said) == 5, client)
        assert said[0] == client.ask(Question("what failed")).sentence and said[1].startswith("Yes")
        assert "bed was blocking" in said[2] and "2000 characters" in said[3] and "not understand" in said[4]

        hasty = client.node.create_publisher(String, "ask/question", qos_profile_sensor_data)
        until(lambda: hasty.publish(String(data="what failed")) or len(said) > 5, client)
        assert said[5] == said[0]


def test_two_robots_keep_to_their_own_namespaces_and_the_examples_run(tmp_path):
    def ask(namespace, question):
        command = [sys.executable, EXAMPLES / "ask.py", question, "--ros-args", "-r", f"__ns:={namespace}"]
        return subprocess.check_output(command, text=True)

    simulator = {"sim": "embedded", "script": "none", "frame_size": 64, "frame_rate": 100.0, "wait_for_recorder": 60.0}
    with (
        running(EXAMPLES / "publish_steps.py", "--ros-args", "-r", "__ns:=/courier"),
        Nodes({"recorder": {}, "qa": QA}, namespace="courier"),
        Nodes({"sim": simulator, "recorder": {}, "qa": QA}, namespace="kitchen/helper"),
        Client("/courier") as courier,
        SimClient("/kitchen/helper") as helper,
    ):
        assert helper.perform("(OpenObject fridge)").success
        until(lambda: helper.ask(Question("Did you open the fridge?")).answer == "yes")
        until(lambda: courier.ask(Question("Did you fail to open the door?")).answer == "yes")
        assert "it was locked" in ask("/courier", "Why did you fail to open the door?")
        assert courier.ask(Question("Did you pick up the towels?")).answer == "yes"
        assert courier.ask(Question("Did you open the fridge?")).answer == "no"
        assert helper.ask(Question("Did you pick up the towels?")).answer == "no"
    home = tmp_path / "ros" / "envqa"
    assert set(home.rglob("*.db")) == {home / "courier/memory.db", home / "kitchen/helper/memory.db"}
