"""What an answer may claim of a time that was recorded in part, or not at all; and of a clock that was put right."""

import pytest

from envqa.io.ros import topics
from envqa.records.timeline import Span
from envqa.store import Store, removal
from envqa.store.budget import REPEATS, Budget
from tests.conftest import ROOT
from tests.envqa.io.ros.robot.traffic import ERROR, EXECUTING, SUCCEEDED, WARN, T, Traffic, time
from tests.envqa.io.runs.sources import DOCK, ask, driving, forget, log, says
from tests.envqa.store.model import frame

SECOND = 10**9


def told(memory, text, **request):
    answer = ask(memory, text, **request)
    return answer.answer or str(answer.status), sorted({str(gap.cause) for gap in answer.gaps})


def step(traffic, at, action, **fields):
    return traffic.add(at, "/steps", topics.STEPS.type, action=action, start=time(T + at), **fields)


@pytest.fixture
def own():
    """Traffic that can carry the project's own messages."""
    from envqa.io.ros.typestore import typestore

    traffic = Traffic()
    traffic.store = typestore()
    return traffic


def test_a_log_covers_the_time_from_its_first_row_to_its_last(memory, tmp_path):
    memory.import_files(log(tmp_path / "a.csv", "start,action", "08:00,navigate lab", "10:00,dock"))
    memory.import_files(log(tmp_path / "b.csv", "start,action", "14:00,undock", "16:00,pick_up cup"))
    expected = {
        "did you deliver anything on 1 March?": ("unknown", ["unheard"]),
        "how many times did you dock yesterday?": ("unknown", ["unheard"]),
        "did anything fail between 11:00 and 12:00?": ("unknown", ["unheard"]),
        "where were you at 12:00?": ("unknown", ["unheard"]),
        "what are you doing?": ("unknown", ["unheard"]),
        "did anything fail between 8:30 and 9:30?": ("no", []),
        "where were you at 9:00?": ("lab", []),
        "did anything fail today?": ("no", ["unheard"]),
        "did you dock today?": ("yes", []),
        "when did you last pick up the cup?": ("2026-03-02T16:00:00+00:00", []),
    }
    assert {text: told(memory, text) for text in expected} == expected
    assert (
        "only the time from 08:00 to 10:00 today and from 14:00 to 16:00 today"
        in ask(memory, "did anything fail?").sentence
    )


def test_rows_and_messages_that_could_not_be_read_are_told_of(memory, tmp_path):
    memory.import_files(log(tmp_path / "a.csv", "start,action", "08:00,dock", "someday,deliver", "09:00,undock"))
    assert told(memory, "did you deliver anything?") == ("no", ["skipped"])
    traffic = driving().log(1, WARN, "a", "b")
    traffic.messages.append(("/rosout", traffic.messages[-1][1], b"\0\1\0\0junk", (T + 5) * SECOND))
    memory.import_files(traffic.in_order().bag(tmp_path / "bag"))
    assert told(memory, "how many warnings were there?", episode="bag") == ("1", ["skipped"])


def test_a_robot_that_is_known_by_its_topics_is_covered_for_those_alone(memory, tmp_path):
    traffic, robot = (
        driving().status(1, 1, EXECUTING, DOCK).status(2, 1, SUCCEEDED, DOCK).in_order(),
        ROOT / "config" / "robot.example.yaml",
    )
    silent = [("/undock_robot/_action/status", traffic.messages[11][1]), ("/collision_event", "std_msgs/msg/String")]
    memory.import_files(traffic.bag(tmp_path / "bag", silent), robot=robot)
    asked = (
        "did you undock?",
        "did you collide?",
        "did you deliver anything?",
        "did you go anywhere near the lab?",
        "did you grasp anything?",
    )
    assert [says(memory, text) for text in asked[:3] + asked[4:]] == ["no", "no", "unknown", "unknown"]
    assert "My topics tell only of colliding, docking and undocking" in ask(memory, "did anything fail?").sentence


def test_a_hole_in_a_bag_and_a_sensor_that_falls_silent(memory, tmp_path):
    traffic = driving(metres=60).log(1, WARN, "a", "b")
    for second in range(61):
        traffic.add(second, "/chatter", "std_msgs/msg/String")
    whole = traffic.in_order().messages
    for name, is_kept in (("hole", lambda topic: False), ("sensor", lambda topic: topic != "/odom")):
        traffic.messages = [each for each in whole if is_kept(each[0]) or not 20 < each[3] / SECOND - T < 40]
        memory.import_files(traffic.bag(tmp_path / name), robot_name=name)
    assert told(memory, "were there any errors?", episode="hole") == ("no", ["unheard"])
    assert told(memory, "were there any errors?", episode="sensor") == ("no", [])
    assert told(memory, "how far did you drive?", episode="sensor")[1] == ["unheard"]


def test_numbered_steps_that_never_arrived_and_one_that_never_ended(memory, tmp_path, own):
    step(own, 1, "undock", source="s", sequence=1)
    step(own, 9, "deliver", id="d", source="s", sequence=4, outcome="running")
    memory.import_files(own.bag(tmp_path / "bag"))
    assert told(memory, "did you dock?") == ("no", ["lost"])
    assert [each.outcome for each in memory.history().steps()] == ["succeeded", "unknown"]


def test_a_task_whose_failing_step_was_forgotten_did_not_succeed(memory, tmp_path):
    rows = "08:00,pick_up insulin,succeeded,bring insulin", "08:05,deliver insulin,failed,bring insulin"
    path = log(tmp_path / "a.csv", "start,action,outcome,task", *rows)
    memory.import_files(path)
    forget(tmp_path, "--since", "2026-03-02T08:04", "--until", "2026-03-02T08:10")
    for _ in range(2):
        asked = ("did the last task succeed?", "how long did the last task take?", "how many tasks succeeded?")
        assert [says(memory, text) for text in asked] == ["unknown", "unknown", "0"]
        memory.import_files(path)


@pytest.mark.parametrize("wrong_by", [40 - T, 3600, 5], ids=["1970", "an hour fast", "five seconds fast"])
def test_a_clock_that_is_put_right_takes_the_whole_run_to_true_time(memory, tmp_path, wrong_by):
    traffic = Traffic(T + wrong_by)
    for tick in range(201):
        traffic.origin = T + wrong_by * (tick < 100)
        traffic.odom(tick / 10, tick / 10)
        if tick in (50, 160):
            traffic.status(tick / 10, 1, EXECUTING if tick == 50 else SUCCEEDED, DOCK)
        if tick == 150:
            traffic.log(15, ERROR, "motor", "Overheated")
    bag = traffic.bag(tmp_path / "bag")
    assert [memory.import_files(bag).steps for _ in range(2)] == [1, 0]
    (dock,) = memory.history().steps()
    assert (round(dock.start / SECOND - T), dock.end / SECOND - T) == (5, 16)
    assert ask(memory, "were there any errors?").evidence[0].start == (T + 15) * SECOND
    forget(tmp_path, "--until", "2026-03-01")
    assert [told(memory, text) for text in ("did you dock today?", "how far did you drive?")] == [
        ("yes", []),
        ("20", []),
    ]


def flood(seconds):
    traffic = Traffic()
    for tick in range(seconds * 10):
        traffic.log(tick / 10, WARN, "controller", f"Missed its rate: the loop took {tick / 997:.4f} s" + " ." * 300)
    return traffic.log(3, WARN, "motors", "Motor 1 is hot").log(3.1, WARN, "motors", "Motor 2 is hot").in_order()


def test_lines_that_differ_in_a_number_are_thinned_as_one_and_still_counted():
    recording = flood(10).record()
    texts = [note.text for note in recording.memory.notes(Span())]
    assert len(texts) == 12 + 2 and {"Motor 1 is hot", "Motor 2 is hot"} < set(texts)
    assert recording.says("how many warnings were there?") == "102"


def test_the_budget_drops_repeated_lines_before_frames_and_keeps_their_count(tmp_path):
    with Store(tmp_path / "m.db") as store:
        store.write(frame(T * SECOND + n) for n in range(5))
        recording = flood(200).record(memory=store)
        budget = Budget(store, sum(removal.page_bytes(store.connection)) - 100_000)
        while budget.trim():
            pass
        assert list(+budget.dropped) == [REPEATS] and len(store.frame_ids(Span())) == 5
        assert recording.says("how many warnings were there?") == "2002"
