import json
import subprocess
import sys

import pytest

from envqa.cli.main import COMMANDS, main
from envqa.records import Episode
from envqa.store import Store


def test_a_recording_is_imported_asked_and_exported(envqa, bag):
    counts = json.loads(envqa("import", bag, "--memory", "m.db", "--json")[1])
    assert counts.items() >= {"episodes": 1, "steps": 1, "frames": 2, "messages": 17, "skipped": []}.items()
    assert json.loads(envqa("import", bag, "--memory", "m.db", "--json")[1])["steps"] == 0

    status, output, _ = envqa("ask", "Did you pick up the mug?", "--memory", "m.db", "--json")
    answer = json.loads(output)
    assert (status, answer["status"], answer["answer"], answer["answerer"]) == (0, "answered", "yes", "log")
    assert answer["evidence"][0]["start"].startswith("2026-03-0") and answer["elapsed_ms"] > 0

    plan = "; episode e1\n; task: fetch the mug\n(pickupobject mug)\n"
    assert envqa("export", "--memory", "m.db", "--format", "pddl") == (0, plan, "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_questions_come_a_line_at_a_time_and_a_bad_line_spoils_no_other(envqa, bag, encoding):
    lines = [
        "Did you pick up the mug?",
        "",
        '{"question": "What did you do?", "episode": "fetch"}',
        "{oops",
        "x" * 10**6,
        "Hm",
    ]
    status, output, _ = envqa("ask", "-", "--from", bag, "--json", given="\r\n".join(lines).encode(encoding))
    assert [(answer["status"], answer["answer"]) for answer in map(json.loads, output.splitlines())] == [
        ("answered", "yes"),
        ("answered", "pickupobject mug"),
        ("error", ""),
        ("error", ""),
        ("not_understood", ""),
    ]
    assert status == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("import nowhere --memory m.db", "nowhere: no such file or folder"),
        ("import empty --memory m.db", "empty: the folder holds no bag"),
        ("ask hello --memory m.db", "m.db: no such memory file"),
        ("ask hello --from bag --now noon", "'noon' is not an ISO 8601 time"),
        ("export --memory bag", "bag: this is a folder"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_nothing_behind(words, cause, envqa, bag, tmp_path):
    (tmp_path / "empty").mkdir()
    status, output, errors = envqa(*words.split())
    assert (status, output, len(errors.splitlines())) == (2, "", 1) and cause in errors
    assert not (tmp_path / "m.db").exists()


def test_export_never_overwrites(envqa, bag, tmp_path):
    envqa("import", bag, "--memory", "m.db")
    before = (tmp_path / "m.db").read_bytes()
    assert envqa("export", "--memory", "m.db", "--out", "m.db")[0] == 2
    assert (tmp_path / "m.db").read_bytes() == before


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: envqa {command}" in capsys.readouterr().out


def test_a_bag_is_asked_without_ros_opencv_or_torch(bag):
    program = (
        "import sys; from envqa.cli.main import main;"
        f"main(['ask', 'What did you do?', '--from', {str(bag)!r}]);"
        "print(sorted({'rclpy', 'cv2', 'torch', 'mujoco'} & set(sys.modules)))"
    )
    *answer, heavy = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert "mug" in answer[0] and heavy == "[]"


@pytest.mark.parametrize("out", ["same.pddl", "nowhere/plan.pddl", "bag"])
def test_an_export_that_cannot_write_every_file_writes_none(envqa, bag, tmp_path, out):
    envqa("import", bag, "--memory", "m.db")
    status, _, errors = envqa("export", "--memory", "m.db", "--domain", "same.pddl", "--out", out)
    assert (status, list(tmp_path.glob("*.pddl"))) == (2, []) and out in errors


def test_text_that_the_terminal_cannot_show_is_replaced(envqa, tmp_path, monkeypatch):
    with Store(tmp_path / "m.db") as memory:
        memory.write([Episode(id="e", start=1, task="fetch the crème")])
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert envqa("export", "--memory", "m.db") == (0, "; episode e\n; task: fetch the cr?me\n", "")


def test_questions_never_overwrite_another_kind_of_file(envqa, bag, tmp_path):
    envqa("import", bag, "--memory", "m.db")
    before = (tmp_path / "m.db").read_bytes()
    status, _, errors = envqa("questions", bag, "--suite", "dechant", "--out", "m.db")
    assert (status, (tmp_path / "m.db").read_bytes()) == (2, before) and "so it is kept" in errors
