import json
import os
import re
import signal
import subprocess
import sys
import time
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import safetensors.numpy
import yaml
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import Log
from sensor_msgs.msg import Image

from envqa.answering.loading import ModelSettings
from envqa.doctor import questions
from envqa.doctor.findings import apart, finding
from envqa.io.ros import topics
from envqa.nodes.client import Client
from envqa.nodes.supervisor import Nodes
from envqa.package_data import CONFIG
from envqa.records import InputError
from envqa.records.errors import MissingExtraError
from envqa_vision.doctor import libraries, weights
from tests.conftest import PROJECT
from tests.envqa.nodes.support import publisher

CHROMIUMS_VULKAN = Path("/usr/lib/chromium")


def test_it_reports_on_the_machine_and_on_a_robot_with_a_dead_camera(ros_domain, tmp_path, install_plugin):
    install_plugin("unready", "import no_such_library", "unready = unready:Mine")
    bare = {"HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "ENVQA_THOR_EXECUTABLE": ""}
    command = [sys.executable, "-m", "envqa", "doctor", "--json", "--namespace", "r1", "--listen", "6"]
    with Client("/r1") as robot, Nodes({"recorder": {}}, namespace="r1"):
        odometer = robot.node.create_publisher(Odometry, "wheels/odom", 10)
        robot.node.create_publisher(Image, "head/image", 10)
        robot.node.create_publisher(Image, "/r2/image", 10)
        publisher(robot, topics.STEPS)
        logged = []
        robot.node.create_subscription(Log, "/rosout", lambda line: logged.append(line.name), 100)
        robot.flush_recorder()
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | bare) as doctor:
            while doctor.poll() is None:
                odometer.publish(Odometry())
                robot.spin_once(0)
                time.sleep(0.05)
            found = {line["name"]: (line["ok"], line["detail"]) for line in map(json.loads, doctor.stdout)}
    expected = {
        "ROS": (True, "rmw_"),
        "EGL": (True, "MuJoCo"),
        "torch": (True, "transformers"),
        "AI2-THOR": (False, "envqa data thor"),
        "answerer unready": (False, "No module named 'no_such_library'"),
        "vlm": (False, f"hf download {ModelSettings().vlm_model}"),
        "qa node": (False, "envqa up"),
        "/r1/steps": (True, "quiet"),
        "/r1/wheels/odom": (True, "messages"),
        "/r1/head/image": (False, "nothing arrives"),
        "What did you do?": (True, "deeds"),
        "How far did you travel?": (True, "distances"),
        "Where did you see the mug?": (False, "No sightings are heard. Publish"),
        "What colour was the door?": (False, "No frames are heard"),
    }
    for name, (ok, words) in expected.items():
        assert found[name][0] == ok and words in found[name][1], (name, found[name])
    assert "not running" not in found["recorder node"][1] and {"GPU", "Vulkan"} <= set(found)
    assert doctor.returncode == 0 and "/r2/image" not in found and not any("doctor" in name for name in logged)
    assert not (tmp_path / ".ai2thor" / "releases").exists()


def test_listening_does_not_mark_a_namespace_as_another_robots(ros_domain):
    """A recorder stops hearing any namespace below its own in which `episodes` is awaited."""
    code = "from envqa.nodes.listening.survey import survey; survey('arm', None, 600)"
    with Client() as client, subprocess.Popen([sys.executable, "-c", code]) as listener:
        try:
            while not client.node.count_subscribers("/arm/odom"):  # which is awaited later
                assert listener.poll() is None
                time.sleep(0.05)
            assert "/arm/episodes" not in dict(client.node.get_topic_names_and_types())
        finally:
            listener.kill()


def test_a_check_that_crashes_or_hangs_is_a_finding():
    assert finding("EGL", lambda: os.kill(os.getpid(), signal.SIGKILL)) == ("EGL", False, "the check crashed: Killed")
    assert finding("x", lambda: 1 / 0).detail == "ZeroDivisionError: division by zero"
    with pytest.raises(InputError, match="hung"):
        apart(signal.pause, seconds=0.1)


def test_weights_are_looked_for_and_never_fetched(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    for name in ("models--a--whole/snapshots/1/model.safetensors", "models--a--half/snapshots/1/config.json"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()

    def examine(**settings):
        return {found.name: found for found in weights.examine(ModelSettings(t5_checkpoint="nowhere", **settings))}

    found = examine(vlm_model="a/whole", search_model="a/half")
    assert found["vlm"].ok and "hf download a/half" in found["search"].detail and "nowhere" in found["t5"].detail
    found = examine(vlm_model=str(tmp_path), search_model=str(tmp_path / "models--a--whole/snapshots/1"))
    assert "not a folder with .safetensors" in found["vlm"].detail and found["search"].ok


def test_a_system_scipy_that_pips_numpy_breaks_is_found_and_gets_the_real_cure(tmp_path, monkeypatch):
    """As on Ubuntu 24.04, whose packages come after the virtual environment's."""
    for folder, version in (("own", "2.4.6"), ("system", "1.26.4")):
        (info := tmp_path / folder / f"numpy-{version}.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: numpy\nVersion: {version}\n")
    broken, absent = ImportError("cannot import name 'Inf'"), ModuleNotFoundError("No module", name="timm")
    assert "[models]" in str(MissingExtraError("This", "models", broken))

    def import_module(name):
        if name == "transformers.modeling_utils":
            raise broken

    monkeypatch.setattr(sys, "path", [str(tmp_path / "own"), *sys.path, str(tmp_path / "system")])
    monkeypatch.setattr(libraries, "import_module", import_module)
    monkeypatch.setattr(libraries, "find_spec", bool)
    torch = next(libraries.examine(ModelSettings()))
    cure = "numpy 2.4.6 hides the system's 1.26.4"
    assert not torch.ok and cure in torch.detail and cure in str(MissingExtraError("This", "models", broken))
    assert "[models]" in str(MissingExtraError("This", "models", absent))


def test_each_package_of_the_models_extra_is_looked_for():
    extra = PROJECT["optional-dependencies"]["models"]
    owners = packages_distributions()
    looked_for = {name.replace("_", "-") for module in libraries.MODELS_EXTRA for name in owners[module]}
    assert {re.match(r"[\w-]+", requirement)[0] for requirement in extra} <= looked_for


def test_a_checkpoint_needs_the_pretrained_models_that_it_names(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    config = yaml.safe_load((CONFIG / "t5_cpu.yaml").read_text())["model"]
    card = {"model": "t5", "config": config, "frames": ["embedded"], "vocabulary": {"question_words": []}}
    safetensors.numpy.save_file({}, tmp_path / "t5.safetensors", {"envqa": json.dumps(card)})
    found = next(weights.examine(ModelSettings(t5_checkpoint=str(tmp_path / "t5.safetensors"))))
    assert found.detail.endswith("hf download google-t5/t5-small; hf download timm/resnet18.a1_in1k")


def test_without_listening_only_what_is_installed_counts():
    unanswerable = [found for found in questions.examine(None, ["ROS", "t5"]) if not found.ok]
    assert [found.name for found in unanswerable] == ["What did you do? (t5)"]


@pytest.mark.skipif(not (CHROMIUMS_VULKAN / "vk_swiftshader_icd.json").exists(), reason="needs Chromium's SwiftShader")
def test_a_software_vulkan_device_is_named_and_is_no_gpu():
    code = "from envqa_sim.thor.vulkan import vulkan; vulkan()"
    driver = {
        "LD_LIBRARY_PATH": str(CHROMIUMS_VULKAN),
        "VK_DRIVER_FILES": str(CHROMIUMS_VULKAN / "vk_swiftshader_icd.json"),
    }
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | driver, capture_output=True, text=True)
    assert "it finds no GPU, only SwiftShader Device" in done.stderr


@pytest.mark.parametrize(
    ("topic", "kind", "names"),
    [
        ("/robot_pose", "geometry_msgs/msg/PoseStamped", ["poses"]),
        ("/goal_pose", "geometry_msgs/msg/PoseStamped", ["steps"]),
        ("/odom", "nav_msgs/msg/Odometry", ["poses", "signals"]),
        ("/battery", "sensor_msgs/msg/BatteryState", ["signals"]),
        ("/rosout", "rcl_interfaces/msg/Log", ["log lines"]),
        ("/map", "nav_msgs/msg/OccupancyGrid", []),
    ],
)
def test_a_topic_is_named_for_what_it_becomes(topic, kind, names):
    assert [source.name for source in questions.sources_of(topic, kind, None)] == names
