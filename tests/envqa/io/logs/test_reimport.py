from envqa.records import Outcome
from tests.envqa.io.logs.sample import EXAMPLE, contents, imported, steps_of

SECOND = 10**9


def spans(memory):
    return [(e.task, e.start // SECOND, e.end // SECOND) for e in memory.episodes()]


def test_episodes_span_their_steps_and_a_run_of_one_task_is_an_episode(tmp_path):
    rows = "1,9,go,a,wash\n2,3,go,b,\n4,5,go,a,\n6,,go,b,dry\n10,11,go,,rest\n12,13,go,,rest\n14,,go,,\n15,,go,,rest\n"
    memory, report = imported(tmp_path, "start,end,action,episode,task\n" + rows)
    assert spans(memory) == [("wash", 1, 9), ("dry", 2, 6), ("rest", 10, 13), ("rest", 15, 15)]
    a, b, rest, again = (episode.id for episode in memory.episodes())
    assert [step.episode for step in steps_of(memory)] == [a, b, a, b, rest, rest, "", again]
    assert (a, b, report.episodes) == ("a", "b", 4)


def test_identical_rows_stay_two_steps_and_a_third_is_the_only_new_one(tmp_path):
    memory, first = imported(tmp_path, "start,action\n" + "5,knock door\n" * 2)
    _, second = imported(tmp_path, "start,action\n" + "5.0,(Knock DOOR)\n" * 3, "copy.csv", memory)
    assert (first.steps, second.steps, len(steps_of(memory))) == (2, 1, 3)


def test_steps_of_one_second_keep_their_order_when_the_newest_row_is_first(tmp_path):
    memory, _ = imported(tmp_path, "start,action\n9,dock\n5,put\n5,pick\n1,undock\n")
    assert [step.action for step in steps_of(memory)] == ["undock", "pick", "put", "dock"]


def test_a_running_step_is_finished_by_a_later_row_and_never_taken_back(tmp_path):
    begun = "start,end,action,outcome\n5,,dock,running\n"
    memory, _ = imported(tmp_path, begun)
    for text in (begun + "5,8,dock,failed\n", begun):
        imported(tmp_path, text, memory=memory)
        assert [(step.outcome, step.end) for step in steps_of(memory)] == [(Outcome.FAILED, 8 * SECOND)]


def test_an_episode_goes_on_from_one_file_into_the_next(tmp_path):
    memory, _ = imported(tmp_path, "start,end,action,episode,task\n1,2,go,e1,patrol\n")
    imported(tmp_path, "start,end,action,episode\n7,8,go,e1\n", memory=memory)
    assert spans(memory) == [("patrol", 1, 8)]


def test_a_log_that_has_lost_its_first_rows_adds_nothing(tmp_path):
    header, *lines = EXAMPLE.read_text().splitlines(keepends=True)
    memory, _ = imported(tmp_path, header + "".join(lines))
    before = contents(memory)
    _, report = imported(tmp_path, header + "".join(lines[2:]), memory=memory)
    assert (report.steps, report.episodes, contents(memory)) == (0, 0, before)


def test_an_episodes_number_is_the_same_when_saved_as_a_decimal(tmp_path):
    memory, _ = imported(tmp_path, "start,action,episode\n1,go,17\n2,go,17.0\n")
    assert [episode.id for episode in memory.episodes()] == ["17"]
