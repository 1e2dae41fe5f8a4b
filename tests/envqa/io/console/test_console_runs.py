"""Which files are one run, and that nothing counts twice."""

import pytest

import envqa
from envqa.io.importer import find_inputs
from envqa.io.logs.settings import LogSettings
from envqa.records.timeline import Span, StepFilter
from tests.envqa.english.worlds import local_zone
from tests.envqa.io.recordings import imported, reasons
from tests.envqa.io.ros.robot.traffic import ABORTED, EXECUTING, T, Traffic
from tests.envqa.io.runs.sources import ask, says

ERRORS = "how many errors were logged?"
BEGIN = "Begin navigating from current location (0.00, 0.00) to (8.00, 2.00)"
NO_PATH = "Planning algorithm GridBased failed to generate a valid path to (8.00, 2.00)"
DIED = "process has died [pid 7, exit code -11, cmd '/opt/lift']."


@pytest.fixture
def memory():
    with local_zone("UTC"), envqa.Memory() as opened:
        yield opened


def line(at, level, name, text):
    return f"[{level}] [{T + at:.9f}] [{name}]: {text}"


def write(file, *lines):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{each}\n" for each in lines))
    return file


def launch(root, name, at=0, *, both=False):
    navigator = line(at + 1, "INFO", "bt_navigator", BEGIN), line(at + 6, "ERROR", "bt_navigator", "Goal failed")
    planner = line(at + 5, "WARN", "planner_server", NO_PATH)
    write(root / f"bt_navigator_5_{T + at}100.log", *navigator)
    write(root / f"planner_server_6_{T + at}200.log", planner)
    write(root / f"idle_8_{T + at}200.log")
    started = [f"{T + at}.0000000 [INFO] [node-{pid}]: process started with pid [{pid}]" for pid in (5, 6)]
    output = [f"{T + at + 7}.0000000 [node-5] {each}" for each in (*navigator, planner)] * both
    write(root / name / "launch.log", *started, *output, f"{T + at + 9}.0000000 [ERROR] [lift-7]: {DIED}")
    return root / name


@pytest.mark.parametrize("both", [False, True])
@pytest.mark.parametrize("path", ["", "first", "first/launch.log", "latest"])
def test_a_launch_is_one_run_with_its_nodes_files(path, both, tmp_path):
    (tmp_path / "latest").symlink_to(launch(tmp_path, "first", both=both))
    memory, report = imported(tmp_path / path)
    assert [run.id for run in memory.runs(Span())] == ["first"] and reasons(report.skipped) == ""
    assert [(note.text, note.count) for note in memory.notes(Span()) if note.level != "info"] == [
        (NO_PATH, 1),
        ("Goal failed", 1),
        (DIED, 1),
    ]
    assert [step.reason for step in memory.steps(StepFilter())] == [f"planner_server: {NO_PATH}"]


def test_each_launch_is_a_run_and_the_time_between_is_unknown(memory, tmp_path):
    memory.import_files(launch(tmp_path, "first", -7200))
    launch(tmp_path, "second")
    assert memory.import_files(tmp_path).episodes == 1 and says(memory, ERRORS) == "4"
    assert says(memory, "were there any errors between 12:30 and 13:30?") == "unknown"


def test_nodes_that_were_run_by_hand_together_are_one_run(tmp_path):
    (launch(tmp_path, "gone") / "launch.log").unlink()
    write(tmp_path / f"lift_9_{T + 9000}000.log", line(9000, "INFO", "lift", "up"))
    memory, _ = imported(tmp_path)
    assert len(list(memory.runs(Span()))) == 2 and NO_PATH in next(iter(memory.steps(StepFilter()))).reason


def test_ros_1s_folder_counts_each_line_once(memory, tmp_path):
    write(tmp_path / "rosout.log", f"{T}.0  Node Startup", f"{T + 1}.5 ERROR /a [a.py:1(f)] [topics: /rosout] stuck")
    write(tmp_path / "a-2.log", "[rosout][ERROR] 2026-03-02 14:00:01,501: stuck")
    write(tmp_path / "master.log", "[rosmaster.master][ERROR] 2026-03-02 14:00:00,000: its own workings")
    write(tmp_path / "roslaunch-amr-12.log", f"[roslaunch][ERROR] 2026-03-02 14:00:05,000: [a-2] {DIED}", "log file: x")
    assert memory.import_files(tmp_path).episodes == 1 and says(memory, ERRORS) == "2"


def test_growth_and_copies_add_nothing_twice(memory, tmp_path):
    lines = (
        line(0, "INFO", "bt_navigator", BEGIN),
        line(1, "ERROR", "a", "hot"),
        line(5, "ERROR", "bt_navigator", "Goal failed"),
    )
    for count, name in ((1, "a.log"), (2, "a.log"), (3, "a.log"), (3, "a.log"), (3, "b.log"), (2, "c.log")):
        memory.import_files(write(tmp_path / name, *lines[:count]))
    assert (says(memory, ERRORS), says(memory, "how many times did you fail?")) == ("2", "1")


def test_a_log_without_warnings_says_none_and_a_pause_is_no_hole(memory, tmp_path):
    memory.import_files(write(tmp_path / "a.log", *(line(at, "INFO", "a", "tick") for at in (*range(20), 100))))
    answer = ask(memory, "how many warnings were logged?")
    assert (answer.answer, list(answer.gaps)) == ("0", [])


def test_what_a_bag_has_from_rosout_is_not_read_again_from_the_console(memory, tmp_path):
    said = (1, "INFO", "bt_navigator", BEGIN), (6, "ERROR", "bt_navigator", "Goal failed")
    traffic = Traffic()
    for at, level, name, text in said:
        traffic.add(
            at + 0.002, "/rosout", "rcl_interfaces/msg/Log", level=20 + 20 * (level == "ERROR"), name=name, msg=text
        )
    traffic.bag(tmp_path / "bag")
    write(
        tmp_path / "a.log",
        *(line(*each) for each in said),
        line(3, "ERROR", "map_io", "no map"),
        f"[ERROR] [a-1]: {DIED}",
    )
    memory.import_files(tmp_path)
    assert (says(memory, ERRORS), says(memory, "how many times did you fail?")) == ("3", "1")


def test_an_action_log_that_quotes_the_console_is_an_action_log(tmp_path):
    quoted = line(0, "ERROR", "lift", "belt slipped")
    steps = write(
        tmp_path / "a.log", "start,action,outcome,reason", f'{T},lift,failed,"see\n{quoted}"', f"{T + 9},dock,ok,"
    )
    write(tmp_path / "README.md", quoted)
    write(tmp_path / "server.log", "[INFO] [2026-03-02 14:00:00] listening")
    assert find_inputs([tmp_path], logs=LogSettings()) == [steps]
    assert [step.action for step in imported(tmp_path)[0].steps(StepFilter())] == ["lift", "dock"]


def test_nav2_under_compose(data, memory):
    assert not memory.import_files(data / "logs").skipped
    assert (says(memory, ERRORS), says(memory, "how many warnings were logged?")) == ("0", "2")


def test_a_line_that_was_half_written_counts_once(memory, tmp_path):
    for text in ("belt sl", "belt slipped"):
        (tmp_path / "a.log").write_text(line(0, "ERROR", "lift", text))
        memory.import_files(tmp_path)
    assert says(memory, ERRORS) == "1"


@pytest.mark.parametrize("name", [None, "amr1"])
@pytest.mark.parametrize("latency", [0, 0.002])
@pytest.mark.parametrize("order", [("a.log", "bag"), ("bag", "a.log"), ("a.log", "bag", "a.log", "bag")])
def test_a_bag_and_its_console_log_count_once_in_any_order(memory, tmp_path, order, latency, name):
    said = (1, "INFO", "bt_navigator", BEGIN), (6, "ERROR", "bt_navigator", "Goal failed")
    traffic = Traffic().status(0.99, 1, EXECUTING).status(6.01, 1, ABORTED)
    for at, level, node, text in said:
        traffic.log(at + latency, 20 + 20 * (level == "ERROR"), node, text)
    for second in range(9):
        traffic.odom(second, second / 2)
    traffic.in_order().bag(tmp_path / "bag")
    write(tmp_path / "a.log", *(line(*each) for each in said), line(3, "ERROR", "map_io", "no map"))
    for file in order:
        memory.import_files(tmp_path / file, robot_name=name if file == "bag" else None)
    questions = ERRORS, "how many times did you fail?", "how many goals were there?", "how far did you drive?"
    assert [says(memory, question) for question in questions] == ["2", "1", "1", "4"]
    assert memory.describe().robots == (name or "unnamed",)


def test_a_log_that_was_pasted_with_no_break_spaces_loses_no_line(memory, tmp_path):
    pasted = line(2, "ERROR", "lift", "belt slipped").replace(" ", "\N{NO-BREAK SPACE}")
    memory.import_files(write(tmp_path / "a.log", line(1, "ERROR", "door", "stuck"), pasted))
    assert says(memory, ERRORS) == "2"
