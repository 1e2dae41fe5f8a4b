"""The README's bag. Its truth is in `measurements/shifts/warehouse.py`."""

import pytest

import envqa
from envqa.cli.main import main
from tests.conftest import ROOT
from tests.envqa.english.worlds import cases

BAG = ROOT / "examples" / "warehouse"


@pytest.fixture(scope="module")
def memory():
    with envqa.Memory() as opened:
        assert not opened.import_files(BAG).skipped
        yield opened


@pytest.mark.parametrize(
    ("question", "expected"),
    [("How much battery did you use?", 14.9), ("How fast were you going when you collided?", 0.6)],
)
def test_its_figures(memory, question, expected):
    assert float(memory.ask(question).answer) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("question", ["What went wrong?", "What did you do?", "Summarize the shift"])
def test_no_account_leaves_out_the_collision(memory, question):
    assert "colli" in memory.ask(question).sentence


def test_a_distance_from_something_is_not_the_distance_driven(memory):
    memory.ask("Did you reach the goal?", conversation="goal")
    assert memory.ask("How far were you from it?", conversation="goal").status != "answered"


def test_a_lone_robot_is_each_robot(memory):
    assert memory.ask("How far did each robot drive?").answer == memory.ask("How far did you drive?").answer != ""


def test_the_last_thing_that_was_logged(memory):
    assert "Charger connected" in memory.ask("What was the last thing that was logged?").sentence


@pytest.fixture(scope="module")
def with_places():
    with envqa.Memory() as opened:
        opened.import_files(BAG, robot=BAG.with_suffix(".yaml"))
        yield opened


@pytest.mark.parametrize(
    ("question", "expected"),
    cases("""
    how many goals did it reach? => 7
    how many navigate_to_pose goals succeeded => 7
    how many goals were aborted? => 1
    how many goals got cancelled? => 1
    how many goals were completed successfully? => 7
    did all the goals succeed? => no
    why did the aisle 3 goal fail => controller_server: Failed to make progress
    what was the error message when the goal failed? => controller_server: Failed to make progress
    where was it heading when it got stuck? => aisle_3
    where did it end up? => charger
    were you plugged in at 14:20? => yes
    what was its heading at 14:03? => not_understood
    did it end at the charger? => yes
    did it return to the charger? => yes
    did it return to receiving? => yes
    did it return to aisle 2? => no
    did it go back to the crossing? => yes
    were you in the cold store? => no
    did nav2 run any recovery behaviours? => yes
    how many times did it run the backup recovery? => 1
    did it do a spin recovery? => no
    did the robot ever reverse? => yes
    did the lidar work the whole time? => no
    was the IMU ok? => yes
    how many times did the lidar fail? => 1
    was the left motor ok? => no
    did the right motor overheat? => no
    did the motor overheat before it got stuck? => no
    were there any issues with the battery? => yes
    was there a problem with localization? => yes
    were there any diagnostics warnings? => yes
    did the battery die? => no
    battery at start? => 33.5
    how much time was lost to the e-stop? => 45
    was it carrying anything when it crashed? => yes
    what were you holding at the end? => unknown
    how many times did the control loop miss its rate? => 3
    how many pallets did it lift? => 3
    did it drop a pallet? => unknown
    Hey, I just got in. Did it crash? => yes
    """),
)
def test_the_morning_after(with_places, question, expected):
    answer = with_places.ask(question, conversation=question, answerer="log")
    assert (answer.answer or answer.status) == expected


@pytest.mark.parametrize(
    ("question", "told"),
    cases("""
    when did it leave the charger? => for 25 seconds
    what did the robot do after the collision? => back up
    what did you do after hitting the pallet? => What I hit was not recorded
    what happened between 14:11:15 and 14:12 => 14:11:07 I got stuck
    what happened between 14:11:30 and 14:12 => 14:11:07 I got stuck
    timeline of the incidents => I collided
    how hot did the motors get? => The left motor temperature (/diagnostics/motor_driver_left_motor/temperature) peaked
    what was the longest trip? => navigated to receiving
    why did you stop? => navigating to shipping was cancelled
    """),
)
def test_what_the_sentence_tells(with_places, question, told):
    assert told in with_places.ask(question, conversation=question, answerer="log").sentence


@pytest.mark.parametrize("question", ["did you go to the kitchen?", "how much weight did it carry in total?"])
def test_what_the_bag_cannot_tell(memory, question):
    assert not memory.ask(question, conversation=question, answerer="log").answer


@pytest.mark.parametrize(("source", "measure"), [("incidents", "count"), ("poses", "distance")])
def test_a_period_may_last_to_the_end_of_time(memory, source, measure):
    query = {"type": "select", "source": {"type": source}, "measure": {"type": measure}}
    assert memory.query(query | {"scope": {"until": "2262-04-11T23:47:16Z"}}).answer == memory.query(query).answer


def test_a_forgotten_period_adds_no_distance_and_no_battery_use(tmp_path):
    since, until, questions = "14:03:00", "14:09:00", ("How far did you drive", "How much battery did you use")
    with envqa.Memory(tmp_path / "m.db") as memory:
        memory.import_files(BAG)
        period = {"since": f"2026-03-02T{since}Z", "until": f"2026-03-02T{until}Z"}
        queries = [memory.ask(question).query for question in questions]
        sides = [{"until": period["since"]}, {"since": period["until"]}]
        left = [sum(float(memory.query(query | {"scope": side}).answer) for side in sides) for query in queries]
        options = [f"--{name}={stamp}" for name, stamp in period.items()]
        assert main(["forget", *options, "--yes", "--memory", str(tmp_path / "m.db")]) == 0
        for question, expected in zip(questions, left, strict=True):
            answer = memory.ask(question)
            assert float(answer.answer) == pytest.approx(expected, rel=0.02) and "leaves it out" in answer.sentence


def test_a_question_that_it_cannot_read_gets_no_answer(memory):
    assert not memory.ask("did it recover from being stuck?").answer
