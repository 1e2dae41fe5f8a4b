import pytest

from envqa.records import InputError
from tests.envqa.io.logs.reading import read


def table(headings, cells):
    return "\n".join([f"start,action,{headings}", *(f"{n},dock,{c}" for n, c in enumerate(cells.split("|"), 1))])


@pytest.mark.parametrize(
    ("headings", "cells", "outcomes"),
    [
        ("error", "door locked||0|false|none|No error|OK", "failed" + " succeeded" * 6),
        ("error_code", "0|8|-1|0.0", "succeeded failed failed succeeded"),
        ("is_error", "true|false", "failed succeeded"),
        ("failed", "1|0|", "failed succeeded succeeded"),
        ("cancelled", "yes|no", "cancelled succeeded"),
        ("ok", "1|0|", "succeeded failed unknown"),
        ("exitCode", "0|137", "succeeded failed"),
        ("State", "Done|Aborted", "succeeded failed"),
        ("job_status", "JOB_STATE_SUCCEEDED|CANCELED", "succeeded cancelled"),
        ("complete,error", "1,0|0,0|0,8|1,8", "succeeded failed failed unknown"),
        ("finished", "true|false", "succeeded failed"),
        ("finished", "1|0", "succeeded failed"),
        ("status,conclusion", "completed,failure|completed,success", "failed succeeded"),
        ("status,exit_code", "completed,1|success,1|failed,0", "failed unknown failed"),
        ("status,success", "ok,false|cancelled,false|running,false", "unknown cancelled running"),
        ("status,success", "3,true|4,false", "succeeded failed"),
        ("outcome,error", "succeeded,slipped once|,jammed", "succeeded failed"),
        ("outcome,status", "succeeded,active|failed,active", "succeeded failed"),
        ("outcome,level", "succeeded,ERROR|failed,INFO", "succeeded failed"),
        ("outcome", "ok|", "succeeded unknown"),
        ("outcome", "failed|", "failed succeeded"),
        ("reason", "low battery|", "unknown succeeded"),
    ],
)
def test_the_usual_columns_tell_the_outcome(headings, cells, outcomes, tmp_path):
    log = read(tmp_path, table(headings, cells))
    assert (log.outcomes, log.faults) == (outcomes, [])


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("state", "CA|OK|TX"),
        ("state", "idle|charging|docked"),
        ("battery_status", "OK|OK"),
        ("position_error", "0.03|0.1"),
        ("charging", "true|false"),
        ("reward,done", "0,false|1,true"),
    ],
)
def test_a_column_that_holds_no_outcome_is_named_as_ignored(headings, cells, tmp_path):
    log = read(tmp_path, table(headings, cells))
    assert (set(log.outcomes.split()), log.ignored) == ({"succeeded"}, headings.split(","))


@pytest.mark.parametrize(
    ("headings", "cells", "option"),
    [
        ("Ergebnis", "SUCCESS|FAILED", "outcome=Ergebnis"),
        ("How it went", "|timeout", "outcome='How it went'"),
        ("", "ok|failed", "outcome='column 3'"),
        ("state", "idle|error|charging", "outcome=state"),
        ("state", "3|4", "error=state"),
        ("error", "0.03|0.2", "error=error"),
        ("error_code", "1|-4", "ignore=error_code"),
        ("completed", "100|40", "ignore=completed"),
        ("delivered", "true|false", "success=delivered"),
        ("note", "|".join(map(str, range(200))) + "|Failed to dock", "error=note"),
        ("status,qa", "completed,PASS|completed,FAIL", "outcome=qa"),
    ],
    ids=range(11),
)
def test_a_column_that_may_hold_an_outcome_stops_the_file_until_it_is_settled(headings, cells, option, tmp_path):
    with pytest.raises(InputError, match=f"--column {option}"):
        read(tmp_path, table(headings, cells))
    doubtful = headings.split(",")[-1] or "column 3"
    for cure in ({"ignore": doubtful}, {"outcome": ""}):
        assert set(read(tmp_path, table(headings, cells), **cure).outcomes.split()) == {"succeeded"}


@pytest.mark.parametrize(
    ("name", "cells"), [("outcome", "ok|FAILED"), ("success", "1|0"), ("failed", "0|1"), ("error", "0|4")]
)
def test_any_column_can_be_named_as_the_outcome(name, cells, tmp_path):
    log = read(tmp_path, table("Ergebnis", cells), **{name: "ergebnis"})
    assert (log.outcomes, log.ignored) == ("succeeded failed", [])


def test_an_error_is_the_reason_and_so_is_a_disagreement(tmp_path):
    log = read(tmp_path, table("error,error_code,status,ok", "jam,8,,|,8,,|0,0,ok,|,,success,0"))
    assert [s.reason for s in log.steps] == [
        "jam",
        "error code 8",
        "",
        "the log disagrees: status is success and ok is 0",
    ]


def test_a_row_with_an_unknown_word_is_skipped_and_never_a_success(tmp_path):
    log = read(tmp_path, table("state", "Done|Done|Aborted|Wobbly"))
    assert log.outcomes == "succeeded succeeded failed" and "line 5: the outcome 'Wobbly'" in log.faults[0]


def test_finished_is_an_end_where_it_holds_times(tmp_path):
    log = read(tmp_path, table("finished", "1|7|0"))
    assert (log.spans, log.outcomes) == ([(1, 1), (2, 7), (3, None)], "succeeded succeeded succeeded")


def test_an_outcome_may_be_nested_or_appear_only_in_a_late_object(tmp_path):
    rows = [{"result": {"status": "ok", "metres": 3}}, {"result": {"status": "ABORTED"}}, {"error": {"message": "jam"}}]
    log = read(tmp_path, [{"start": n, "action": "dock"} | row for n, row in enumerate(rows, 1)])
    assert (log.outcomes, log.steps[2].reason, log.ignored) == ("succeeded failed failed", "jam", ["result.metres"])
