"""Console output in its many forms."""

import pytest

from envqa.io.logs.settings import LogSettings
from envqa.io.logs.zones import named_zone
from envqa.records import InputError
from envqa.records.timeline import Span, StepFilter
from tests.envqa.io.recordings import imported, reasons

T = 1_772_460_000  # 2026-03-02 at 14:00 UTC
LINE = f"[ERROR] [{T}.500000000] [lift]: belt slipped"
DIED = "process has died [pid 7, exit code -11, cmd '/opt/lift']."
UTC = LogSettings(timezone=named_zone("UTC"))


def read(tmp_path, *lines, **options):
    (file := tmp_path / "console.txt").write_text("\n".join(lines) + "\n", **options)
    return imported(file, log_settings=UTC)


def notes(tmp_path, *lines, origin=T, **options):
    memory, report = read(tmp_path, *lines, **options)
    assert reasons(report.skipped) == ""
    return [
        ((n.stamp - origin * 10**9) / 1e9, n.level, n.source, n.text) for n in memory.notes(Span()) if n.level != "info"
    ]


@pytest.mark.parametrize(
    "line",
    [
        LINE,
        f"[lift_node-5] {LINE}",
        f"[lift_node-5] \x1b[31m{LINE}\x1b[0m",
        f"[lift_node-5] [31m{LINE}[0m",
        f"^C{LINE}",
        f"{T + 1}.1234567 [lift_node-5] {LINE}",
        f"\x1b[36mnav-1  | \x1b[0m[lift_node-5] {LINE}",
        f"nav-1  | 2026-03-02T14:00:01.000000001Z [lift_node-5] {LINE}",
        f"Mar 02 15:00:01 amr ros2[812]: [lift_node-5] #033[31m{LINE}#033[0m",
        f"2026-03-02T15:00:01+0100 amr ros2[812]: {LINE}",
        f"[pod/nav/main] {LINE}",
        f"output with no line feed{LINE}",
        f"[ERROR {T}.500000000] [lift]: belt slipped",
        f"[{T}500000000] [lift] [ERROR]: belt slipped",
        f"[ERROR] [{T}.5] [lift] belt slipped",
        f"[ERROR] [{T}.500000, 12.250000] [/lift]: belt slipped",
        f"{T}.500000000 ERROR /lift [/src/lift.cpp:12(Lift::operator[])] [topics: /rosout, /tf] belt slipped",
    ],
)
def test_each_form_of_a_line_says_the_same(line, tmp_path):
    assert notes(tmp_path, "user@amr:~$ ros2 launch lift up.py", line) == [(0.5, "error", "lift", "belt slipped")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_it_is_read_however_it_was_saved(encoding, tmp_path):
    found = notes(tmp_path, f"{LINE} in the Küche, größer", encoding=encoding, newline="\r\n")
    assert found == [(0.5, "error", "lift", "belt slipped in the Küche, größer")]


def test_ros_1_names_no_node_on_the_console(tmp_path):
    lines = (
        f"[ WARN] [{T}.5]: [lift] hot",
        f"[lift-2] {DIED}",
        "log file: /root/.ros/log/x/lift-2*.log",
        f"[ERROR] [WallTime: {T + 2}.000000] [3.250000] stuck",
    )
    expected = [(0.5, "warn", "", "[lift] hot"), (0.5, "error", "lift", DIED), (2, "error", "", "stuck")]
    assert sorted(notes(tmp_path, *lines)) == sorted(expected)


@pytest.mark.parametrize(
    ("before", "after", "at"),
    [
        ("", "", 0.5),
        (f"{T}.6000000 ", f"{T + 90}.0000000 ", 90),
        ("a | 2026-03-02T14:00:00.6Z ", "a | 2026-03-02T14:01:30Z ", 90),
        ("Mar  2 23:00:00 amr sh[1]: ", "Mar  2 23:01:30 amr sh[1]: ", 90.5),
    ],
)
def test_a_line_of_launchs_takes_the_best_time_that_there_is(before, after, at, tmp_path):
    found = notes(tmp_path, f"{before}[INFO] [{T}.5] [lift]: up", f"{after}[ERROR] [lift-5]: {DIED}")
    assert found == [(at, "error", "lift", DIED)]


def test_lines_of_one_message_are_joined_and_other_output_is_not(tmp_path):
    lines = (
        f"[a-1] [WARN] [{T + 2}.0] [a]: these are missing:",
        f"[b-2] [ERROR] [{T + 1}.0] [b]: late",
        "[a-1] map",
        "[b-2] Registering sensor",
        "[a-1] \todom",
    )
    assert notes(tmp_path, *lines) == [(1, "error", "b", "late"), (2, "warn", "a", "these are missing: map odom")]


def test_a_traceback_is_one_error_and_an_interrupt_is_none(tmp_path):
    def traceback(process, last):
        lines = ("Traceback (most recent call last):", '  File "a.py", line 3, in f', "    g()", last)
        return [f"[{process}] {line}" for line in lines]

    chained = ["[a-1] ", "[a-1] During handling of the above exception, another exception occurred:", "[a-1] "]
    lines = (
        f"[a-1] [INFO] [{T}.0] [a]: up",
        *(*traceback("a-1", "KeyError: 1"), *chained, *traceback("a-1", "OSError: no port")),
        *traceback("b-2", "KeyboardInterrupt"),
        "[c-3] terminate called after throwing an instance of 'std::bad_alloc'",
        "[c-3]   what():  no room",
    )
    assert sorted(note[1:] for note in notes(tmp_path, *lines)) == [
        ("error", "a", 'OSError: no port (File "a.py", line 3, in f)'),
        ("error", "c", "terminate called after throwing an instance of 'std::bad_alloc' what(): no room"),
    ]


def test_simulated_time_has_no_date_and_goes_on_after_a_reset(tmp_path):
    stamps = (("0.0", "a", "one"), ("50.0", "a", "two"), (f"{T}.0", "b", "three"), ("60.0", "a", "four"))
    lines = [f"{t} WARN /{n} [a.cpp:1(f)] [topics: /rosout] {s}" for t, n, s in (*stamps, ("5.0", "a", "five"))]
    found = {text: at for at, _, _, text in notes(tmp_path, f"{T}.0  Node Startup", *lines, origin=0)}
    assert found == {"one": 50, "two": 50, "three": 50, "four": 60, "five": 65}


def test_a_launch_that_failed_at_once_has_the_time_of_its_folder(tmp_path):
    banner = "[INFO] [launch]: All log files can be found below /root/.ros/log/2026-03-02-14-00-01-000000-amr-7"
    assert notes(tmp_path, banner, f"[ERROR] [lift-1]: {DIED}") == [(1, "error", "lift", DIED)]


def test_lines_without_any_time_are_refused_with_the_cure(tmp_path):
    with pytest.raises(InputError, match="no times"):
        read(tmp_path, "[INFO] [lift]: up", "[ERROR] [lift]: down")


@pytest.mark.parametrize(("line", "why"), [("lift <ERROR> down", "no format"), ("[91B blob data]", "--all")])
def test_what_may_hide_an_error_is_told_of(line, why, tmp_path):
    memory, report = read(tmp_path, LINE, line)
    assert why in reasons(report.skipped) and any(each.loss for each in memory.coverage(Span(), ["notes"]))


@pytest.mark.parametrize("form", ["[INFO] [{}.0] [{}.bt_navigator]: {}", "{1} | [INFO] [{0}.0] [bt_navigator]: {2}"])
def test_two_navigators_are_two_robots(form, tmp_path):
    begin = "Begin navigating from current location (0.00, 0.00) to ({}.00, 2.00)"
    said = ("amr1", begin.format(1)), ("amr2", begin.format(2)), ("amr1", "Goal succeeded"), ("amr2", "Goal failed")
    memory, _ = read(tmp_path, *(form.format(T + at, *each) for at, each in enumerate(said)))
    outcomes = [(memory.run(step.run).robot, str(step.outcome)) for step in memory.steps(StepFilter())]
    assert outcomes == [("amr1", "succeeded"), ("amr2", "failed")]


def test_a_node_named_recorder_is_not_taken_for_a_note_about_the_recording(tmp_path):
    assert notes(tmp_path, LINE.replace("lift", "recorder")) == [(0.5, "error", "/recorder", "belt slipped")]
