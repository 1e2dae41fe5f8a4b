"""Bags whose message definitions are missing, wrong or their own."""

import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from envqa.io.bags import read_messages
from envqa.io.bags.bag_records import BagSettings
from envqa.io.bags.deserialising import Deserialiser
from envqa.io.ros.robot.definitions import FALLBACK_DEFINITIONS, TREE_LOG
from envqa.io.ros.robot.robot_map import RobotMap, TopicRule
from envqa.records.timeline import StepFilter
from tests.envqa.io.recordings import STRING, cdr, imported, message, reasons, write_mcap

GRIP, GRIP_FIELDS = "arm_msgs/msg/Grip", "int32 force\nThing thing\n"
ROBOT = RobotMap(rules=(TopicRule(topic="/grip", step="grasp {thing.name}"),))
A_GRIP = b"\0\1\0\0" + b"\7\0\0\0" + b"\4\0\0\0mug\0"
RULE = "=" * 80
IDL = (
    f"{RULE}\nIDL: {GRIP}\nmodule arm_msgs {{ module msg {{ struct Grip {{ int32 force; "
    "arm_msgs::msg::Thing thing; }; }; };\n"
    f"{RULE}\nIDL: arm_msgs/msg/Thing\nmodule arm_msgs {{ module msg {{ struct Thing {{ string name; }}; }}; }};\n"
)


def grasped(tmp_path, definition, folders=()):
    bag = write_mcap(tmp_path / "a.mcap", [("/grip", GRIP, definition, [A_GRIP])])
    memory, report = imported(bag, bag_settings=BagSettings(ROBOT, folders))
    return [step.args for step in memory.steps(StepFilter())], reasons(report.skipped)


@pytest.mark.parametrize("definition", [f"{GRIP_FIELDS}{RULE}\nMSG: arm_msgs/Thing\nstring name", IDL])
def test_a_robots_own_type_is_read_by_the_definition_in_the_bag(definition, tmp_path):
    assert grasped(tmp_path, definition) == ([("mug",)], "")


@pytest.mark.parametrize("definition", ["", "not a (definition", "Grip again", "string[99999999] words"])
def test_without_a_usable_definition_the_type_and_the_cure_are_named(definition, tmp_path):
    steps, why = grasped(tmp_path, definition)
    assert not steps and GRIP in why and "--definitions" in why


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("sourced", [False, True])
def test_the_users_msg_files_stand_in_however_they_were_saved(encoding, sourced, tmp_path, monkeypatch):
    (folder := tmp_path / "install/share/arm_msgs/msg").mkdir(parents=True)
    (folder / "Grip.msg").write_text(f"# größe\n{GRIP_FIELDS}", encoding, newline="\r\n")
    (folder / "Thing.msg").write_text("string name", encoding)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install") * sourced)
    assert grasped(tmp_path, "", () if sourced else (tmp_path,)) == ([("mug",)], "")


def test_a_wrong_definition_gives_way_to_the_standard_one(data, tmp_path):
    deserialise = Deserialiser()
    logs = [deserialise(m) for m in read_messages(data / "bags" / "rosbag2_talker_sqlite3") if m.topic == "/rosout"]
    assert len(logs) == 10 and logs[0].msg.startswith("Publishing")
    (misnamed,) = read_messages(
        write_mcap(tmp_path / "a.mcap", [("/a", STRING, "string text", [cdr(STRING, data="x")])])
    )
    assert deserialise(misnamed).data == "x"


@pytest.mark.parametrize("layout", [0, 1])
def test_both_layouts_of_nav2s_tree_log_are_read_without_a_definition(layout, tmp_path):
    change, store = "nav2_msgs/msg/BehaviorTreeStatusChange", get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(FALLBACK_DEFINITIONS[change][layout], change))
    store.register(get_types_from_msg(FALLBACK_DEFINITIONS[TREE_LOG][0], TREE_LOG))
    time = message("builtin_interfaces/msg/Time", 1, 2)
    log = store.types[TREE_LOG](time, [store.types[change](time, "Spi", *[7][layout:], "IDLE", "RUNNING")])
    bag = write_mcap(tmp_path / "a.mcap", [("/log", TREE_LOG, "", [bytes(store.serialize_cdr(log, TREE_LOG))])])
    assert Deserialiser()(next(read_messages(bag))).event_log[0].current_status == "RUNNING"


def test_a_bad_schema_or_message_costs_only_itself(tmp_path):
    feedback = ("/dock/_action/feedback", "dock_msgs/action/Dock_FeedbackMessage", "", [A_GRIP] * 3)
    bell = ("/bell", STRING, "", [b"\0\1\0\0\xff\xff", cdr(STRING, data="")])
    bag = write_mcap(tmp_path / "a.mcap", [feedback, bell, ("/chat", STRING, "", [cdr(STRING, data="long " * 1000)])])
    _, report = imported(bag, bag_settings=BagSettings(RobotMap(rules=(TopicRule(topic="bell", step="ring"),))))
    counts = {skip.what.rpartition(" ")[2]: skip.total for skip in report.skipped}
    assert (report.steps, report.messages, report.unused) == (1, 6, {"/chat": 1})
    assert counts == {"/bell": 1, "/dock/_action/feedback": 3}
