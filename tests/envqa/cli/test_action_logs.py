import json

import pytest

from envqa.cli.main import main
from tests.envqa.io.logs.sample import EXAMPLE


def test_the_example_is_asked_directly(envqa):
    questions = b"Where is the insulin?\nHow many times did you deliver towels?\n"
    status, output, errors = envqa("ask", "-", "--from", EXAMPLE, "--json", given=questions)
    assert (status, errors, [json.loads(line)["answer"] for line in output.splitlines()]) == (0, "", ["ward_5", "2"])


def test_an_ambiguous_log_is_refused_until_the_option_is_given(envqa, tmp_path):
    (tmp_path / "log.csv").write_text("start;action\n03/04/2026 10:00;dock\nsoon;dock\n")
    status, output, errors = envqa("import", "log.csv", "--memory", "m.db")
    assert (status, output, len(errors.splitlines())) == (2, "", 1)
    assert "log.csv, line 2: '03/04/2026 10:00'" in errors and "--date-order dmy" in errors
    status, output, _ = envqa("import", "log.csv", "--memory", "m.db", "--date-order", "dmy", "--json")
    report = json.loads(output)
    assert (status, report["steps"], report["skipped"][0]["why"][:7]) == (0, 1, "line 3:")


@pytest.mark.parametrize(
    "option", ["--timezone=Mars/Olympus", "--timezone=+25", "--encoding=rot13", "--column=Job", "--column=a=b"]
)
def test_a_bad_option_is_refused_before_a_memory_is_made(option, envqa, tmp_path):
    status, _, errors = envqa("import", EXAMPLE, "--memory", "m.db", option)
    assert (status, len(errors.splitlines()), (tmp_path / "m.db").exists()) == (2, 1, False)


def test_an_export_is_read_with_the_option_that_its_refusal_shows(envqa, tmp_path):
    (tmp_path / "log.csv").write_text("Job Type,Item,Start Time\ndeliver,insulin,2026-03-02T08:00\n")
    question = ("ask", "Did you deliver the insulin?", "--from", "log.csv", "--json")
    status, _, errors = envqa(*question)
    assert status == 2 and "--column action='Job Type'" in errors
    _, output, _ = envqa(*question, "--column", "action=Job Type")
    assert json.loads(output)["answer"] == "yes"


def test_every_recording_that_is_named_is_asked(envqa, tmp_path):
    (tmp_path / "a.csv").write_text("start,action\n2026-03-02T08:00,dock\n")
    (tmp_path / "b.csv").write_text("start,action\n2026-03-03T08:00,dock\n")
    _, output, _ = envqa("ask", "--from", "a.csv", "--from", "b.csv", "--json", "How many times did you dock?")
    assert json.loads(output)["answer"] == "2"


@pytest.mark.parametrize("command", ["ask Why?", "view", "mcp", "report --out page.html"])
@pytest.mark.parametrize("option", ["--timezone=UTC", "--robot-name=r1", "--one-run"])
def test_an_option_for_reading_is_not_passed_over_where_nothing_is_read(command, option, capsys):
    assert main([*command.split(), "--memory", "absent.db", option]) == 2
    assert f"{option.partition('=')[0]} tells how to read a recording" in capsys.readouterr().err
