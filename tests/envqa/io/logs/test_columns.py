import re

import pytest

from envqa.io.logs.ordering import content_id
from envqa.io.logs.rows import is_log
from envqa.io.logs.settings import LogSettings
from envqa.records import InputError
from tests.envqa.io.logs.reading import SECOND, read

FLEET = "Week 10\nJob,Destination,Robot,Start Time,Battery\nhaul,bay_2,b,5,80\nhaul,bay_2,a,5,70\nhaul,bay_2,a,5,70"
POINT = "-3.50,12.25"


@pytest.mark.parametrize(
    ("headings", "cells", "deed"),
    [
        ("target,object", "deliver,ward_5,blood samples", ("deliver", "blood samples", "ward_5")),
        ("item", "pick up,mug", ("pick_up", "mug")),
        ("destination", "go to,lab", ("go_to", "lab")),
        ("destination", "deliver insulin,lab", ("deliver", "insulin", "lab")),
        ("args,target", "deliver,insulin lab,lab", ("deliver", "insulin", "lab")),
        ("args", "navigate,-3.5 12.25", ("navigate", POINT)),
        ("args", 'navigate,"(-3.5, 12.25)"', ("navigate", POINT)),
        ("args", 'NavigateToPose,"-3.5,12.25,1.57"', ("NavigateToPose", POINT)),
        ("args", 'goto,"-3,5 12,25"', ("goto", POINT)),
        ("args", "goto,x=-3.5 y=12.25", ("goto", POINT)),
        ("args", 'place,"mug (-3.5, 12.25)"', ("place", "mug", POINT)),
        ("target", 'inspect,"(-3.5, 12.25)"', ("inspect", POINT)),
        ("x,y", "navigate,-3.5,12.25", ("navigate", POINT)),
        ("object,goal_x,goal_y", "deliver,mug,-3.5,12.25", ("deliver", "mug", POINT)),
        ("args,x,y", "navigate,lab,-3.5,12.25", ("navigate", "lab")),
        ("x,y", "navigate,-3.5E+00,1.225E+01", ("navigate", POINT)),
        ("x,y", "beep,-3.5,12.25", ("beep",)),
        ("args", "set_speed,0.5 -0.2", ("set_speed", "0.5", "-0.2")),
        ("args", "move,1 2", ("move", "1", "2")),
    ],
)
def test_a_step_is_put_together_from_its_columns(headings, cells, deed, tmp_path):
    assert read(tmp_path, f"start,action,{headings}\n1,{cells}").deeds == [deed]


@pytest.mark.parametrize(
    "more", [{"args": {"y": 12.25, "x": -3.5, "yaw": 1}}, {"target": [-3.5, 12.25]}, {"goal": {"x": -3.5, "y": 12.25}}]
)
def test_a_point_in_json(more, tmp_path):
    assert read(tmp_path, [{"start": 1, "action": "go"} | more]).deeds == [("go", POINT)]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("duration", "90"),
        ("durationMs", "90000"),
        ("Duration (min)", "1.5"),
        ("elapsed", "0:01:30"),
        ("duration", "1m 30s"),
    ],
)
def test_a_duration_gives_the_end(heading, cell, tmp_path):
    assert read(tmp_path, f"start,action,{heading}\n10,dock,{cell}").spans == [(10, 100)]


def test_a_duration_in_a_doubtful_unit_is_ignored_until_the_unit_is_named(tmp_path):
    text = "start,action,duration\n1772445600000,dock,9000"
    log = read(tmp_path, text)
    assert (log.spans, log.ignored) == ([(1772445600, None)], ["duration"])
    assert read(tmp_path, text, duration_ms="duration").spans == [(1772445600, 1772445609)]


@pytest.mark.parametrize("cell", ["5:30", "1,200", "long"])
def test_a_duration_that_cannot_be_read_is_not_lost_in_silence(cell, tmp_path):
    log = read(tmp_path, f"start;action;duration\n10;dock;5\n20;dock;{cell}")
    assert (log.spans, log.ignored) == ([(10, 15), (20, None)], ["duration"])


def test_a_refusal_shows_the_option_that_makes_the_file_a_log(tmp_path):
    with pytest.raises(InputError, match=r"'Job', 'Destination', .* as in --column action=Job$"):
        read(tmp_path, FLEET)
    log = read(tmp_path, FLEET, action="Job")
    assert (list(log.by_robot), log.deeds[0], log.ignored) == (["b", "a"], ("haul", "bay_2"), ["Battery"])
    assert not is_log(tmp_path / "log.txt")
    assert is_log(tmp_path / "log.txt", LogSettings(columns=(("action", "Job"),)))


def test_identical_rows_are_numbered_for_each_robot(tmp_path):
    key = content_id(5 * SECOND, "haul bay_2", "")
    assert [step.id for step in read(tmp_path, FLEET, action="Job").steps] == [f"{key}-1", f"{key}-1", f"{key}-2"]


def test_an_id_is_made_of_the_action_and_args_as_written(tmp_path):
    log = read(tmp_path, "start,action,args,target\n1,go,-3.5 12.25,\n2,pick,mug,\n3,put,shelf,\n4,bring,tea,lab")
    written = ["go -3.5 12.25", "pick mug", "put shelf", "bring tea"]
    assert [s.id for s in log.steps] == [f"{content_id(n * SECOND, text, '')}-1" for n, text in enumerate(written, 1)]


def test_dotted_paths_reach_into_objects_and_lists(tmp_path):
    rows = [{"meta": {"ts": 5, "host": "a"}, "cmd": {"verb": "bring", "what": ["tea", "hot"]}}]
    with pytest.raises(InputError, match=re.escape("--column start=meta.ts --column action=cmd.verb")):
        read(tmp_path, rows)
    log = read(tmp_path, rows, start="meta.ts", action="cmd.verb", object="cmd.what.0")
    assert (log.deeds, log.ignored) == ([("bring", "tea")], ["meta.host", "cmd.what.1"])


def test_a_heading_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(InputError, match="--column outcome=Reslt names no column; the headings are 'start', 'action'"):
        read(tmp_path, "start,action\n1,dock", outcome="Reslt")


@pytest.mark.parametrize("columns", [[("verb", "Job")], [("action", "")], [("task", "A"), ("task", "B")], [("x", 1)]])
def test_a_bad_mapping_is_refused(columns):
    with pytest.raises(InputError, match="--column"):
        LogSettings(columns=tuple(columns))


@pytest.mark.parametrize(
    ("steps", "last"),
    [
        ("Pickup Spoon|Place Shelf", "Place Spoon Shelf"),
        ("pick mug|put CounterTop_2,failed|put CounterTop_2", "put mug CounterTop_2"),
        ("pick mug|goto p7|place p7", "place mug p7"),
        ("pick mug|place cup", "place cup"),
        ("pick mug|place Mug", "place Mug"),
        ("pick mug|place table_lamp", "place table_lamp"),
        ("pick shelf_7|place shelf", "place shelf"),
        ("pick mug,failed|place shelf", "place shelf"),
        ("pick mug|deliver mug lab|place shelf", "place shelf"),
        ("pick mug|pick fork|place shelf", "place shelf"),
        ("pick mug,,a|place shelf,,b", "place shelf"),
    ],
)
def test_a_put_that_names_only_the_surface_gains_what_is_in_the_hand(steps, last, tmp_path):
    rows = (f"{n},{step}" for n, step in enumerate(steps.split("|"), 1))
    assert read(tmp_path, "\n".join(["start,action,outcome,robot", *rows])).deeds[-1] == tuple(last.split())
