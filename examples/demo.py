"""Run `envqa up`, have the robot do a household task, and ask it about that over /ask."""

import os
import random
import subprocess
import sys
import tempfile
import textwrap
import time
from itertools import zip_longest

import rclpy
from envqa_interfaces.srv import Ask, Play
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

SCRIPT = "generated:pick_cool_then_place_in_recep"
WIDTH = 46  # of a column
DEADLINE = 60  # seconds: the QA node's default
PATIENCE = 3600  # seconds, for a model to be downloaded


class Robot:
    def __init__(self):
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node("demo")
        self._play = self._node.create_client(Play, "sim/play")
        self._flush = self._node.create_client(Trigger, "recorder/flush")
        self._ask = self._node.create_client(Ask, "ask")

    def play(self, script):
        give_up = time.monotonic() + 60
        while not self._node.count_subscribers("camera/image_raw") and time.monotonic() < give_up:
            time.sleep(0.1)  # images are not kept for a recorder that comes late
        played = self._call(self._play, Play.Request(script=script))
        if not played.success:
            sys.exit(f"demo: {played.reason}")
        self._call(self._flush, Trigger.Request())

    def ask(self, question, answerer=""):
        """A model that is still loading at the deadline goes on loading, so the question is worth asking again."""
        for _ in range(PATIENCE // DEADLINE):
            asked = time.monotonic()
            answer = self._call(self._ask, Ask.Request(question=question, answerer=answerer))
            if answer.status != "error" or time.monotonic() - asked < DEADLINE:
                break
        return answer

    def _call(self, service, request):
        service.wait_for_service(timeout_sec=60)
        future = service.call_async(request)
        while not future.done():
            if not service.service_is_ready():
                sys.exit(f"demo: nothing serves {service.srv_name}")
            rclpy.spin_until_future_complete(self._node, future, timeout_sec=0.5)
        return future.result()


def ask(robot, text, answerer=""):
    print(f"\nQ: {text}", flush=True)
    answer = robot.ask(text, answerer)
    print(textwrap.fill(answer.sentence, 100, initial_indent="A: ", subsequent_indent="   "))
    frame = next((evidence.image_id for evidence in answer.evidence if evidence.image_id), "none")
    print(f"   [{answer.status} by {answer.answerer}; frame {frame}]", flush=True)
    return answer


def side_by_side(robot, text):
    answers = [robot.ask(text, answerer) for answerer in ("log", "perceived")]
    columns = [textwrap.wrap(answer.answer or answer.sentence, WIDTH) for answer in answers]
    columns[1].append(f"({answers[1].confidence:.0%} sure)")
    print(f"\nQ: {text}")
    for left, right in zip_longest(*columns, fillvalue=""):
        print(f"   {left:{WIDTH}} | {right}", flush=True)
    return answers


def interview(robot):
    story = ask(robot, "What did you do?")
    cooled = next((step.split()[1] for step in story.answer.split(", ") if step.startswith("coolobject")), "apple")
    answers = [story]
    print(f"\n   {'FROM THE LOG':{WIDTH}} | FROM THE CAMERA ALONE")
    for text in (
        "What did you do?",
        "Did you open the fridge?",
        "Did you slice the bread?",
        f"What did you do just before you cooled the {cooled}?",
        f"Where is the {cooled}?",
        f"What colour is the {cooled}?",
    ):
        answers += side_by_side(robot, text)
    answers.append(ask(robot, "Did all that really happen?"))
    print("\nThe papers' models and a vision-language model are next. The first time, 3 GB are downloaded.")
    return [
        *answers,
        ask(robot, "What material is the counter top?", "tsea"),
        ask(robot, "What did you do?", "t5"),
        ask(robot, "What kind of room is this?", "vlm"),
    ]


def main():
    # A domain of its own keeps the demo away from any robot on the network.
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":  # which knows no range
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_DOMAIN_ID"] = os.environ.get("ENVQA_DEMO_DOMAIN_ID", str(random.randint(20, 100)))
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "[{name}] {message}")
    up = [sys.executable, "-m", "envqa", "up", "--sim", "embedded", "--script", "none"]
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen([*up, "--memory", f"{folder}/memory.db"]) as nodes:
        try:
            robot = Robot()
            robot.play(SCRIPT)
            return int(any(answer.status != "answered" for answer in interview(robot)))
        except KeyboardInterrupt:
            return 130
        finally:
            nodes.terminate()


if __name__ == "__main__":
    sys.exit(main())
