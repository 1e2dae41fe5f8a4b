import json

import pytest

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
