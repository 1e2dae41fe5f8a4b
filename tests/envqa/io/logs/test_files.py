import json
import re

import pytest

from envqa.io.importer import find_inputs, import_paths
from envqa.io.logs.settings import LogSettings
from envqa.io.logs.text import MAX_ROW_CHARACTERS
from envqa.records import InputError, Outcome
from envqa.store import Store
from tests.envqa.io.logs.sample import causes, contents, imported, stamp, steps_of
from tests.envqa.io.sample import write_bag

HEADER = "start,end,action,args,outcome,reason,episode,task"
LINES = [
    "2026-03-02T14:02:11,2026-03-02T14:02:19,PickupObject,mug,succeeded,,e17,chill the mug",
    "2026-03-02T14:03:00,2026-03-02T14:03:09,PutObject,mug fridge,failed,café door shut,e17,chill the mug",
    "2026-03-02T14:04:00,2026-03-02T14:04:30,PutObject,mug fridge,succeeded,,e17,chill the mug",
    "2026-03-02T15:00:00,,dock,,unknown,,,",
]
CSV = "\n".join([HEADER, *LINES]) + "\n"
OBJECTS = [dict(zip(HEADER.split(","), line.split(","), strict=True)) for line in LINES]
OBJECTS = [item | {"args": item["args"].split()} for item in OBJECTS]
JSONL = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in OBJECTS)

SAVED_AS = {
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "sep line": "sep=~\n" + CSV.replace(",", "~"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": CSV.encode("utf-16-be"),
    "utf-32": CSV.encode("utf-32"),
    "windows-1252": CSV.encode("cp1252"),
    "decomposed accents": CSV.replace("é", "e\u0301"),
    "carriage returns": CSV.replace("\n", "\r"),
    "other headings": CSV.replace(HEADER, " Start Time ,END,Action,Arguments,Status,Error,episode_id,Task"),
    "title and empty rows": "Robot 7, week 10\n\n,,,\n" + CSV.replace("\n", "\n\n,,,,,,,\n"),
    "comments and fences": "```csv\n# " + CSV + "# rotated\n```\n",
    "extra columns": "\n".join([f",status,{HEADER},", *(f"{n},idle,{line}," for n, line in enumerate(LINES))]),
    "everything quoted": re.sub(r"(?m)^(.+)$", r'"\1"', CSV).replace(",", '" , "'),
    "a cell of two lines": CSV.replace("café door shut", '"café door\nshut"'),
    "rows out of order": "\n".join([HEADER, LINES[2], LINES[0], LINES[3], LINES[1]]),
    "files joined": "\n".join([HEADER, *LINES[:2], "\ufeff" + HEADER, *LINES[2:]]),
    "zeros from a power loss": CSV + "\0" * 4096,
    "terminal colours": CSV.replace("failed", "\x1b[31mFAILED\x1b[0m"),
    "full-width letters": CSV.replace("dock", "\uff44ock.").replace("T15", "T\uff115"),
    "whole steps": CSV.replace("PutObject,mug fridge", "(PutObject mug fridge),"),
    "whole steps and arguments": CSV.replace("PutObject,", "(PutObject mug fridge),"),
    "calls": CSV.replace("PutObject,mug fridge", '"PutObject(mug, fridge)",'),
    "pandas": CSV.replace("mug fridge", "\"['mug', 'fridge']\"").replace(",,dock,,", ",NaT,dock,[],"),
    "outcomes": CSV.replace("succeeded", "OK", 1).replace("succeeded", "").replace("failed", "STATUS_ABORTED"),
    "json lines": JSONL,
    "json lines from windows": JSONL.replace("\n", "\r\n\r\n").encode("utf-16"),
    "json with nulls and other keys": JSONL.replace('""', "null").replace('"start"', '"battery": 0.5, "Start"'),
    "json with last commas": JSONL.replace("}", ", },"),
    "json array": json.dumps(OBJECTS),
    "indented json array": json.dumps(OBJECTS, indent=2),
    "indented json objects": "\n".join(json.dumps(item, indent=2) for item in OBJECTS),
}


def test_a_row_is_a_step(tmp_path):
    memory, report = imported(tmp_path, CSV)
    _, failed, _, last = steps_of(memory)
    assert (failed.action, failed.args, failed.episode) == ("PutObject", ("mug", "fridge"), "e17")
    assert (failed.outcome, failed.reason) == (Outcome.FAILED, "café door shut")
    assert (failed.start, failed.end) == (stamp("2026-03-02T13:03:00Z"), stamp("2026-03-02T13:03:09Z"))
    assert (last.args, last.end, last.episode, report.steps, report.episodes) == ((), None, "", 4, 1)


@pytest.mark.parametrize("way", SAVED_AS)
def test_however_it_was_saved_it_gives_the_same_memory(way, tmp_path):
    memory, report = imported(tmp_path, SAVED_AS[way], "log.json" if "json" in way else "log.csv")
    assert (contents(memory), causes(report)) == (contents(imported(tmp_path, CSV)[0]), [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("padding", [0, 40])
@pytest.mark.parametrize("reason", ["café", "Küche", "5 €", "40°"])
def test_one_accent_is_enough_however_short_or_long_the_file(reason, padding, encoding, tmp_path):
    plain = f"1,dock,{'x' * 9000}\n" * padding
    memory, _ = imported(tmp_path, f"start,action,reason\n{plain}2,dock,{reason}\n".encode(encoding))
    assert steps_of(memory)[-1].reason == reason


@pytest.mark.parametrize("text", [CSV, CSV.replace("é", "e")], ids=["utf-8", "ascii"])
@pytest.mark.parametrize("tail", [b"\0" * 4096, "2026-03-02T16:00,,é".encode()[:-1]], ids=["zeros", "half a letter"])
def test_a_power_loss_spoils_no_earlier_row(text, tail, tmp_path):
    memory, _ = imported(tmp_path, text.encode() + tail)
    assert steps_of(memory)[:4] == steps_of(imported(tmp_path, text)[0])


def test_another_encoding_can_be_named(tmp_path):
    memory, _ = imported(tmp_path, "start,action\n1772460131,搬送\n".encode("shift_jis"), encoding="shift_jis")
    assert steps_of(memory)[0].action == "搬送"


def test_an_action_of_several_words_is_one_name_if_its_arguments_stand_apart(tmp_path):
    memory, _ = imported(tmp_path, "start,action,args\n1,pick up,towels\n2,deliver towels ward_3,\n")
    assert [(s.action, *s.args) for s in steps_of(memory)] == [("pick_up", "towels"), ("deliver", "towels", "ward_3")]


def test_zero_is_a_failure_only_under_success(tmp_path):
    memory, _ = imported(tmp_path, "start,action,success\n1,dock,0\n2,dock,TRUE\n")
    assert [step.outcome for step in steps_of(memory)] == [Outcome.FAILED, Outcome.SUCCEEDED]
    _, report = imported(tmp_path, "start,action,status\n1,dock,0\n2,dock,ok\n")
    assert causes(report)[0].startswith("line 2: the outcome '0'")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("soon,,dock", "'SOON' is not a date and time"),
        (",,dock", "the row has no start"),
        ("0,,dock", "the time is zero"),
        ("2026-03-02T16:00,,", "the row has no action"),
        ("2026-03-02T16:00,,7", "'7' is not the name of an action"),
        ("2026-03-02T16:00,2026-03-02T15:00,dock", "is before the start"),
        ("2026-03-02T16:00,,dock,,so-so", "the outcome 'so-so'"),
        ("2026-03-02T16:00,,dock,,failed,one, two,e17,task", "9 cells under 8 headings"),
        ('2026-03-02T16:00,,dock,,failed,"never closed', "a quotation mark is not closed"),
        ("2026-03-02T16:00,,dock," + "x" * 2000, "a step may have 2000 characters"),
        ('{"start": 1772460131, "action": "dock", "args":', "not valid JSON"),
        ('{"start": 1772460131, "action": "do', "not valid JSON"),
        ('{"start": 1772460131, "action": ["dock"]}', "the action should be text"),
        ('{"start": true, "action": "dock"}', "True is not a date"),
        ('{"a":' * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_row_is_skipped_with_its_line_and_spoils_no_other(row, cause, tmp_path):
    lines = (JSONL if row.startswith("{") else CSV.replace("café door shut", '"café door shut"')).splitlines()
    memory, report = imported(tmp_path, "\n".join([*lines[:2], row, *lines[2:]]))
    (why,) = causes(report)
    assert why.startswith("line 3: ") and cause in why
    assert contents(memory) == contents(imported(tmp_path, CSV)[0])


@pytest.mark.parametrize("text", [CSV, JSONL, json.dumps(OBJECTS), json.dumps(OBJECTS, indent=1)], ids=range(4))
def test_a_log_that_is_cut_short_keeps_its_whole_rows(text, tmp_path):
    _, report = imported(tmp_path, text[: text.index("dock") + 2])
    (why,) = causes(report)
    assert report.steps == 3 and "cut short" in why


def test_every_bad_row_is_counted_though_few_are_listed(tmp_path):
    _, report = imported(tmp_path, CSV + "soon,,dock\n" * 500)
    assert (len(causes(report)), sum(skip.total for skip in report.skipped)) == (11, 500)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", ": the file is empty"),
        (HEADER, ": the log has no rows"),
        ("x,y\n1,2\n", ": not an action log: no header names both 'start' and 'action'"),
        ("start,action\nsoon,dock\n", ": no row is usable; line 2: 'SOON'"),
        ('{"start": 1772460131, "verb": "dock"}', ": no row is usable; line 1: the row has no action"),
        ("start,action,Action\n1,dock,undock\n", ", line 1: two columns are called 'Action'"),
        (b"PK\x03\x04", ": the file is a workbook"),
        (CSV + "x" * (MAX_ROW_CHARACTERS + 1), ", line 6: longer than the limit"),
        (JSONL + json.dumps({"reason": "x" * MAX_ROW_CHARACTERS}), ", line 5: longer than the limit"),
        (JSONL + "x" * 3 * MAX_ROW_CHARACTERS, ", line 5: longer than the limit"),
    ],
    ids=range(10),
)
def test_a_refused_file_adds_nothing(content, cause, tmp_path):
    memory = Store()
    with pytest.raises(InputError, match=re.escape(f"log.csv{cause}")):
        imported(tmp_path, content, memory=memory)
    assert contents(memory) == ([], [])


def test_an_array_on_one_line_may_be_longer_than_a_row(tmp_path):
    items = [{"start": 1772460131 + n, "action": "dock", "note": "x" * 9000} for n in range(400)]
    _, report = imported(tmp_path, json.dumps(items), "log.json")
    assert (report.steps, causes(report)) == (400, [])


def test_in_a_folder_only_action_logs_are_taken_for_one(tmp_path):
    bag = write_bag(tmp_path / "bag")
    others = {
        "odometry.csv": "time,x,y\n1772460131,0.5,1.5\n",
        "policy.csv": "timestamp,action,reward\n1772460131,3,0.5\n",
        "rollout.jsonl": '{"timestamp": 1772460131, "action": [0.1, 0.2]}\n',
        "settings.json": '{"start": "auto", "steps": [{"action": "dock"}]}',
        "broken.json": "{",
        "notes.txt": "Start the robot, then watch the action.\n",
        "log.csv.bak": CSV,
    }
    for name, text in (others | {"log.CSV": CSV, "more.json": json.dumps(OBJECTS)}).items():
        (tmp_path / name).write_text(text)
    assert find_inputs([tmp_path], logs=LogSettings()) == [bag, tmp_path / "log.CSV", tmp_path / "more.json"]
    assert find_inputs([tmp_path]) == [bag]
    report = import_paths([tmp_path], Store())
    assert (report.inputs, causes(report)) == (3, [])


def test_an_ambiguous_log_in_a_folder_is_skipped_with_the_cure(tmp_path):
    (tmp_path / "a.csv").write_text("start,action\n03/04/2026 10:00,dock\n")
    (tmp_path / "b.csv").write_text(CSV)
    report = import_paths([tmp_path], Store())
    (why,) = causes(report)
    assert report.steps == 4 and why.startswith("line 2: ") and "--date-order" in why
