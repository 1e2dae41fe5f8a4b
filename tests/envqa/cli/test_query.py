import csv
import io
import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from envqa.records import Episode, Note, Step
from envqa.records.types import Readings, Signal
from envqa.store import Store

ROOT = Path(__file__).parents[3]
LOG = ROOT / "examples/ward_robot.csv"
STEPS = list(csv.DictReader(LOG.read_text().splitlines()))
COUNT = json.dumps({"type": "select", "source": {"type": "steps"}, "measure": {"type": "count"}})
T = 1_772_438_400 * 10**9


def test_it_prints_the_sentence_for_a_file_and_for_its_memory(envqa):
    status, said, _ = envqa("query", COUNT, "--from", LOG)
    assert status == 0 and said.startswith(f"{len(STEPS)} attempts")
    envqa("import", LOG, "--memory", "robot.db")
    assert envqa("query", COUNT, "--memory", "robot.db")[:2] == (0, said)


def test_the_query_of_an_answer_gives_that_answer_and_its_rows(envqa):
    asked = json.loads(envqa("ask", "When did you first undock?", "--from", LOG, "--json")[1])
    run = json.loads(envqa("query", json.dumps(asked["query"]), "--from", LOG, "--json")[1])
    assert run.keys() - asked.keys() == {"columns", "rows"} and run["query"] == asked["query"]
    assert (run["columns"], run["rows"]) == ([{"name": "start", "type": "time"}], [[asked["answer"]]])
    assert run["answer"] == asked["answer"] and run["answer"].startswith(STEPS[0]["start"])


def test_a_line_that_is_refused_does_not_stop_the_others(envqa):
    unknown = '{"type": "summary", "scope": {"episode": "none"}}'
    lines = [COUNT, "", '{"type": "count"}', "[" * 5_000_000, unknown]
    status, said, _ = envqa("query", "-", "--from", LOG, "--json", given="\n".join(lines).encode())
    answers = list(map(json.loads, said.splitlines()))
    assert status == 1 and [answer["status"] for answer in answers] == ["answered", "error", "error", "unknown"]
    assert "$.type" in answers[1]["sentence"] and "100,000 characters" in answers[2]["sentence"]
    assert envqa("query", unknown, "--from", LOG)[0] == 0


@pytest.mark.parametrize(("words", "told"), [
    (['{"type": "select"}', "--from", "absent.csv"], "`source`"),
    (["--from", LOG], "give a query"),
    ([COUNT, "--memory", "absent.db"], "absent.db"),
    ([COUNT, "--from", LOG, "--json", "--csv"], "not allowed"),
])  # fmt: skip
def test_what_cannot_be_run_ends_the_command_with_the_cause(envqa, words, told):
    status, said, complaint = envqa("query", *words)
    assert (status, said) == (2, "") and told in complaint and "Traceback" not in complaint


def test_in_csv_text_stays_text_and_numbers_stay_numbers(envqa, tmp_path):
    formulas, plain = ["=1+1", " @A1", "-2", "\t+3"], ['say "hi", twice', "two\nlines", "Tür 门 🤖", "007"]
    with Store(tmp_path / "robot.db") as memory:
        memory.write([Episode(id="e", start=T), Step(id="s", action="dock", start=T, end=T + 10**9, episode="e")])
        memory.write(Note(stamp=T + n, text=text, source="n") for n, text in enumerate(formulas + plain))
    query = {"type": "select", "source": {"type": "log_lines"}, "measure": {"type": "count"}, "group_by": "name"}
    status, table, sentence = envqa("query", json.dumps(query), "--memory", "robot.db", "--csv")
    rows = list(csv.reader(io.StringIO(table), quoting=csv.QUOTE_NONNUMERIC))
    assert rows == [["name", "count"], *([f"'{text}", 1] for text in formulas), *([text, 1] for text in plain)]
    assert status == 0 and sentence.startswith("Per name")


def test_in_csv_a_reading_is_a_number_or_stays_text(envqa, tmp_path):
    with Store(tmp_path / "robot.db") as memory:
        for name, kind, value in (("/current", "number", -2.5), ("/mode", "state", "=1+1")):
            signal = Signal(name=name, topic=name, kind=kind)
            memory.write([Readings(signal=signal, start=T, end=T + 10**9, offsets=(0,), values=(value,))])
    source = {"type": "signals", "names": ["/current", "/mode"]}
    query = {"type": "select", "source": source, "measure": {"type": "stat"}, "group_by": "name"}
    table = envqa("query", json.dumps(query), "--memory", "robot.db", "--csv")[1]
    rows = list(csv.reader(io.StringIO(table), quoting=csv.QUOTE_NONNUMERIC))
    assert rows[1:] == [["/current", -2.5], ["/mode", "'=1+1"]]


def test_the_manuals_examples_fit_the_schema_and_are_answered(envqa):
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("queries.md", "commands.md"))
    texts = re.findall(r"envqa query '(.*?)'", pages) + re.findall(r'```json\n(\{"type".*?)```', pages, re.DOTALL)
    queries, validator = list(map(json.loads, texts)), Draft202012Validator(json.loads(envqa("query", "--schema")[1]))
    assert len(queries) >= 4 and all(map(validator.is_valid, queries)) and not validator.is_valid({"type": "select"})
    said = envqa("query", "-", "--from", LOG, "--json", given="\n".join(map(json.dumps, queries)).encode())[1]
    assert [bool(json.loads(line)["rows"]) for line in said.splitlines()] == [True] * len(queries)
