"""The manual, the parameter file, the RViz layout and package.xml, held to what the code declares."""

import ast
import re
import sys
from xml.etree import ElementTree

import pytest
import yaml
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters
from rclpy.parameter import parameter_value_to_python

from envqa.nodes.client import Client
from envqa.nodes.supervisor import Nodes
from tests.conftest import PROJECT, ROOT
from tests.envqa.nodes.support import until

MANUAL = (ROOT / "docs/ros.md").read_text()
OF_EVERY_NODE = {"use_sim_time", "start_type_description_service"}


def documented(header):
    """Each (owner, name) in the table with that header, with its default. An empty first cell repeats the one above."""
    table = MANUAL[MANUAL.index(header) :].partition("\n\n")[0]
    entries, owners = {}, []
    for row in table.splitlines()[2:]:
        first, names, defaults, _ = (cell.strip() for cell in row.strip("|").split("|"))
        owners, names = re.findall(r"\w+", first) or owners, re.findall(r"\w+", names)
        defaults = defaults.replace("`", "").split(", ") if defaults else [""] * len(names)
        for name, default in zip(names, defaults, strict=True):
            entries |= {(owner, name): "" if default == "empty" else default for owner in owners}
    return entries


def launch_arguments():
    """Read from the source, since launch itself comes only with a ROS distribution."""
    for file in (ROOT / "launch").glob("*.launch.py"):
        owner = file.name.removesuffix(".launch.py").replace("robot_qa", "all")  # the others include that one
        for call in ast.walk(ast.parse(file.read_text())):
            if isinstance(call, ast.Call) and ast.unparse(call.func) == "DeclareLaunchArgument":
                yield owner, call.args[0].value, {keyword.arg: keyword.value for keyword in call.keywords}


def test_every_launch_argument_is_described_and_in_the_manual():
    manual = documented("| File | Argument |")
    assert {(owner, name) for owner, name, _ in launch_arguments()} == set(manual)
    for owner, name, keywords in launch_arguments():
        assert keywords["description"].value
        if isinstance(default := keywords.get("default_value", ast.Constant("required")), ast.Constant):
            assert default.value == manual[owner, name], name


@pytest.fixture
def system(ros_domain):
    nodes = {"sim": {"sim": "embedded", "script": "none"}, "recorder": {}, "qa": {"encode_ahead": False}}
    with Nodes(nodes), Client() as client:
        yield client, nodes


def call(client, kind, name, **fields):
    service = client.node.create_client(kind, name)
    until(service.service_is_ready)
    future = service.call_async(kind.Request(**fields))
    until(future.done, client)
    return future.result()


def test_the_running_nodes_match_the_manual_the_parameter_file_and_the_rviz_layout(system):
    client, given = system
    declared = {}
    for node in given:
        names = sorted(set(call(client, ListParameters, f"{node}/list_parameters").result.names) - OF_EVERY_NODE)
        descriptors = call(client, DescribeParameters, f"{node}/describe_parameters", names=names).descriptors
        assert all(descriptor.description and descriptor.read_only for descriptor in descriptors)
        values = call(client, GetParameters, f"{node}/get_parameters", names=names).values
        declared |= {(node, name): parameter_value_to_python(value) for name, value in zip(names, values, strict=True)}
    defaults = {(node, name): value for (node, name), value in declared.items() if name not in given[node]}

    manual = documented("| Node | Parameter |")
    assert set(manual) == set(declared)
    in_words = {"memory", "t5_checkpoint", "tsea_checkpoint", "perceived_checkpoint", "vlm_model", "search_model"}
    assert {key: manual[key] for key in defaults if key[1] not in in_words} == {
        key: str(value).lower() for key, value in defaults.items() if key[1] not in in_words
    }

    sections = yaml.safe_load((ROOT / "config/envqa.yaml").read_text()).items()
    filed = {
        (node[4:], name): value for node, section in sections for name, value in section["ros__parameters"].items()
    }
    arguments = {name for owner, name, _ in launch_arguments() if owner != "replay_eval"}
    assert set(filed) == {key for key in declared if key[1] not in arguments}
    assert all(value == defaults.get(key, value) for key, value in filed.items())

    layout = yaml.safe_load((ROOT / "config/envqa.rviz").read_text())["Visualization Manager"]
    assert layout["Global Options"]["Fixed Frame"] == defaults["sim", "odom_frame_id"]
    shown = {display["Topic"]["Value"]: display["Class"] for display in layout["Displays"] if "Topic" in display}
    assert len(shown) == 2
    for topic, display in shown.items():
        (publisher,) = until(lambda topic=topic: client.node.get_publishers_info_by_topic(topic))
        assert publisher.topic_type.rpartition("/")[2] == display.rpartition("/")[2]


def dependencies_of(package):
    return {entry.text for entry in ElementTree.parse(ROOT / "src" / package / "package.xml").iter("exec_depend")}


@pytest.mark.parametrize(
    ("package", "patterns"),
    [
        ("envqa", ["envqa/nodes/**/*.py", "launch/*.py"]),
        ("envqa_sim", ["envqa_sim/nodes/*.py"]),
    ],
)
def test_package_xml_names_what_the_nodes_import(package, patterns):
    files = [file for pattern in patterns for file in (ROOT / "src" / package).glob(pattern)]
    imported = {name for file in files for name in re.findall(r"(?m)^ *(?:from|import) (\w+)", file.read_text())}
    named = {key.removeprefix("python3-").replace("-", "_") for key in dependencies_of(package)}
    assert "rclpy" in imported and imported - sys.stdlib_module_names - {package} <= named


def test_package_xml_names_what_rosdep_can_install():
    keys = {"numpy": "numpy", "pillow": "pil", "python-dateutil": "dateutil", "pyyaml": "yaml", "tqdm": "tqdm"}
    without_a_system_package = {"chardet", "loky", "lz4", "mcap", "msgspec", "pyspellchecker", "rosbags", "zstandard"}
    without_a_system_package.add("backports-datetime-fromisoformat")
    base = PROJECT["dependencies"]
    names = {re.match(r"[\w-]+", requirement)[0] for requirement in base} - without_a_system_package
    assert {f"python3-{keys.get(name, name)}" for name in names} <= dependencies_of("envqa")
