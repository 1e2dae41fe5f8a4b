"""A file that was cut, filtered, mended or read otherwise is the run that the memory has, and another file is not."""

import pytest

import envqa
from envqa.cli.main import main
from tests.envqa.io.ros.robot.traffic import ABORTED, ERROR, EXECUTING, SUCCEEDED, T
from tests.envqa.io.runs.sources import ask, driving, forget, log, says

HEADER = "start,end,action,args,outcome"
ROWS = [
    f"08:{n}0,2026-03-02T08:{n}1,deliver,{thing},{outcome}"
    for n, (thing, outcome) in enumerate(
        [("insulin", "ok"), ("linen", "failed"), ("towels", "ok"), ("soap", "ok"), ("lunch", "ok")]
    )
]
TRIES = "how many times did you try to deliver something?"


def drive(path, since=0, until=61, origin=T):
    traffic = driving(origin, metres=60).status(5, 1, EXECUTING).begins(5.01, 4, 0).status(40, 1, SUCCEEDED)
    traffic.log(45, ERROR, "x", "Secret boom").status(50, 2, EXECUTING).begins(50.01, 9, 0).status(55, 2, ABORTED)
    traffic.messages = [each for each in traffic.messages if since <= each[3] / 10**9 - origin < until]
    return traffic.in_order().bag(path)


def imported(folder, *arguments):
    assert main(["import", *map(str, arguments), "--memory", str(folder / "m.db")]) == 0


def holds(folder, text):
    return any(text.encode() in path.read_bytes() for path in folder.glob("m.db*"))


@pytest.mark.parametrize("origin", [T, 100], ids=["dated", "simulated"])
@pytest.mark.parametrize("order", ["head tail whole", "tail head whole", "tail whole", "whole tail"])
def test_the_parts_of_a_bag_and_the_whole_count_once(memory, tmp_path, origin, order):
    spans = {"head": (0, 30), "tail": (30, 61), "whole": (0, 61)}
    memory.import_files(*(drive(tmp_path / name, *spans[name], origin) for name in order.split()))
    assert [says(memory, text) for text in ("how far did you drive?", "how many errors were logged?")] == ["60", "1"]
    assert [step.args for step in memory.history().steps()] == [("4.00,0.00",), ("9.00,0.00",)]


def test_a_part_of_a_forgotten_bag_stays_forgotten(memory, tmp_path):
    memory.import_files(drive(tmp_path / "whole"))
    forget(tmp_path, "--episode", "whole")
    memory.import_files(drive(tmp_path / "tail", 30))
    assert not holds(tmp_path, "Secret") and not list(memory.history().poses())


def test_a_forgotten_episode_stays_so_under_a_robots_name_and_in_a_grown_copy(memory, tmp_path):
    rows, header = [f"{row},1,secret round" for row in ROWS[:3]], f"{HEADER},episode,task"
    first = log(tmp_path / "a.csv", header, *rows)
    memory.import_files(first)
    forget(tmp_path, "--episode", "1")
    imported(tmp_path, first, "--robot-name", "amr1")
    imported(tmp_path, log(tmp_path / "b.csv", header, *rows, f"{ROWS[4]},2,lunch round"))
    assert not holds(tmp_path, "secret")
    assert [step.args for step in memory.history().steps()] == [("lunch",)]


def test_one_path_may_hold_the_logs_of_two_robots_in_turn(memory, tmp_path):
    for robot, rows in (("amr1", ROWS[:3]), ("amr2", [row.replace("deliver", "fetch") for row in ROWS[:2]])):
        imported(tmp_path, log(tmp_path / "export.csv", HEADER, *rows), "--robot-name", robot)
    counts = {"type": "select", "source": {"type": "steps"}, "measure": {"type": "count"}, "group_by": "robot"}
    assert memory.query(counts).answer == "amr1: 3, amr2: 2"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "other", [[*ROWS[:1], *ROWS[2:]], [ROWS[0], "08:10,when,deliver,linen,failed", ROWS[2]]], ids=["filtered", "torn"]
)
def test_a_filtered_or_mended_log_is_the_same_run(memory, tmp_path, other, order):
    memory.import_files(
        *[log(tmp_path / "all.csv", HEADER, *ROWS), log(tmp_path / "some.csv", HEADER, *other)][::order]
    )
    assert (says(memory, TRIES), len(memory.describe().runs)) == ("5", 1)


@pytest.mark.parametrize("option", [("--timezone", "Europe/Berlin"), ("--column", "args=ward")])
def test_a_log_that_is_read_again_with_other_options_replaces_the_first_reading(memory, tmp_path, option):
    path = log(tmp_path / "a.csv", f"{HEADER},ward", *(f"{row},east" for row in ROWS))
    imported(tmp_path, path)
    before = list(memory.history().steps())
    imported(tmp_path, path, *option)
    after = list(memory.history().steps())
    assert len(after) == 5 and {(each.start, each.args) for each in after}.isdisjoint(
        (each.start, each.args) for each in before
    )


def test_logs_that_overlap_by_a_second_tell_one_story(memory, tmp_path):
    first = log(tmp_path / "a.csv", HEADER, ROWS[0], "08:10,2026-03-02T08:11:00,pick,cup,ok")
    second = log(tmp_path / "b.csv", HEADER, "08:10:59,2026-03-02T08:12,dock,,ok", ROWS[2])
    memory.import_files(first, second)
    assert says(memory, "did you deliver the towels after you picked up the cup?") == "yes"


def test_a_step_that_still_runs_where_the_log_ends_is_not_denied(memory, tmp_path):
    memory.import_files(log(tmp_path / "a.csv", HEADER, ROWS[0], "08:10,,deliver,linen,running"))
    assert ask(memory, "did you deliver the linen?").answer != "no"


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("status,nav_result", ("ok,SUCCEEDED", "ok,ABORTED")),
        ("Ergebnis", ("gut", "fehlgeschlagen")),
        ("結果", ("成功", "失敗")),
        ("ret", ("0", "-3")),
    ],
)
def test_a_success_is_not_assumed_beside_a_column_that_may_say_otherwise(memory, tmp_path, headings, cells):
    path = log(
        tmp_path / "a.csv", f"start,action,{headings}", *(f"08:0{n},dock,{each}" for n, each in enumerate(cells))
    )
    with pytest.raises(envqa.InputError, match=f"{headings.split(',')[-1]}.*may tell how a step went"):
        memory.import_files(path)


@pytest.mark.parametrize("origin", [T, 100], ids=["dated", "simulated"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_goal_that_the_next_bag_repeats_counts_once_in_either_order(memory, tmp_path, origin, order):
    memory.import_files(*[drive(tmp_path / "head", 0, 30, origin), drive(tmp_path / "tail", 30, 61, origin)][::order])
    found = [(step.args, str(step.outcome)) for step in memory.history().steps()]
    assert found == [(("4.00,0.00",), "succeeded"), (("9.00,0.00",), "failed")]
