import pytest

from tests.envqa.io.logs.reading import read

HEADER = "time,robot,action,args,status\n"


@pytest.mark.parametrize("way", [1, -1])
def test_starts_and_ends_interleave_and_an_end_may_omit_the_arguments(way, tmp_path):
    rows = ["1,a,bring,tea,started", "2,b,bring,tea,started", "3,a,bring,jam,started", "4,a,bring,tea,in progress"]
    rows += ["5,a,bring,tea,completed", "6,b,bring,,failed", "7,a,bring,,cancelled", "8,a,dock,,started"]
    log = read(tmp_path, HEADER + "\n".join(rows[::way]))
    assert (log.spans, log.outcomes) == ([(1, 5), (3, 7), (8, None), (2, 6)], "succeeded cancelled running failed")
    assert log.deeds == [("bring", "tea"), ("bring", "jam"), ("dock",), ("bring", "tea")]


def test_a_step_keeps_its_id_when_its_end_is_written(tmp_path):
    begun = HEADER + "1,a,bring,tea,started\n"
    assert [s.id for s in read(tmp_path, begun + "5,a,bring,,done").steps] == [
        s.id for s in read(tmp_path, begun).steps
    ]


def test_an_event_column_marks_them_and_a_step_may_start_as_the_last_ends(tmp_path):
    log = read(tmp_path, "time,event,action,error\n1,start,go,\n5,end,go,blocked\n5,start,go,\n9,end,go,")
    assert (log.spans, log.outcomes, log.steps[0].reason) == ([(1, 5), (5, 9)], "failed succeeded", "blocked")


def test_an_id_joins_an_end_that_names_nothing_else(tmp_path):
    rows = "1,7,go,started\n2,8,go,started\n3,7,,failed\n4,8,,done\n5,9,,done"
    log = read(tmp_path, "time,job_id,action,status\n" + rows)
    assert (log.spans, log.outcomes) == ([(1, 3), (2, 4)], "failed succeeded")
    assert (log.faults, log.ignored) == (["line 6: the row has no action"], [])


def test_an_end_that_fits_two_steps_is_not_guessed(tmp_path):
    log = read(tmp_path, HEADER + "1,a,bring,tea,started\n2,a,bring,jam,started\n3,a,bring,,failed")
    assert log.outcomes == "running running" and log.faults[0].startswith("line 4: the row ends one of several")


@pytest.mark.parametrize(("heading", "cell"), [("end", 60), ("duration", 10)])
def test_a_whole_step_does_not_end_an_earlier_one(heading, cell, tmp_path):
    log = read(tmp_path, f"start,{heading},action,status\n1,,go,running\n50,{cell},go,done")
    assert (log.spans, log.outcomes) == ([(1, None), (50, 60)], "running succeeded")


def test_an_end_may_say_how_long_it_took(tmp_path):
    assert read(tmp_path, "time,duration,action,status\n1,,go,started\n50,49.2,go,done").spans == [(1, 50)]


@pytest.mark.parametrize("rows", ["5,,go,running\n5,8,go,failed", "5,,go,failed\n5,,go,running"])
def test_a_row_with_the_same_start_replaces_a_running_one(rows, tmp_path):
    assert read(tmp_path, "start,end,action,status\n" + rows).outcomes == "failed"
