import pytest

from envqa.records import Episode, Frame, Note, Pose, Step
from tests.envqa.english import worlds
from tests.envqa.english.worlds import SECOND, Robot, episode, stamp

START = "2026-03-31T14:00:00+02:00"


def test_an_answer_cites_its_step_with_the_frame_and_pose_at_its_end():
    at = [stamp(START) + seconds * SECOND for seconds in (0, 19, 25)]
    robot = Robot(
        episode("e", "", START, "10 PickupObject mug\n10 PutObject mug fridge\n10 GotoLocation sofa")
        + [Frame(id=f"f{n}", stamp=moment, camera="c", jpeg=b"") for n, moment in enumerate(at)]
        + [Pose(stamp=moment, x=n, y=0) for n, moment in enumerate(at)]
    )
    answer = robot.ask("where did you leave the mug?")
    (evidence,) = answer.evidence
    assert answer.sentence == "I put the mug in the fridge at 14:00."
    assert (evidence.episode, evidence.end - evidence.start) == ("e", 10 * SECOND)
    assert (evidence.image_id, evidence.pose.x) == ("f1", 1)


def test_the_sentence_tells_of_attempts_and_of_choosing_the_latest(hospital):
    assert "failed (the lens is fogged)" in hospital.ask("did you inspect valve 5?").sentence
    assert "latest" in hospital.ask("when did you inspect valve 3?").sentence
    assert "latest" not in hospital.ask("when did you inspect valve 4?").sentence


@pytest.mark.parametrize(
    "question", ["when did you open the door", "how long did it take to open the door", "did you open the door today"]
)
def test_steps_without_a_clock_have_no_times(question):
    robot = Robot([Step(id="s", action="open", args=("door",), start=-(2**62), end=5 - 2**62, episode="e")])
    assert robot.says(question) == "unknown"
    assert robot.ask("did you open the door").sentence == "Yes. I opened the door."


@pytest.mark.parametrize("question", ["what did you do?", "did you open the fridge?", "how many steps failed?"])
def test_no_log_is_not_an_empty_log(question):
    assert Robot([]).says(question) == "unknown"
    robot = Robot([*worlds.kitchen(), Episode(id="camera", start=0)])
    assert robot.says(question, episode="camera") == "unknown"


def test_an_outcome_that_was_not_recorded_is_not_a_no():
    assert Robot(episode("e", "", START, "5 open door ! unknown")).says("did you open the door?") == "unknown"


def test_steps_that_share_a_stamp_keep_their_order():
    robot = Robot(episode("e", "", START, "0 pick cup\n0 place cup shelf\n0 pick cup\n0 wave\n0 place cup table"))
    assert robot.says("what did you do just before waving?") == "pick cup"
    assert robot.says("what did you do just after placing the cup on the shelf?") == "pick cup"
    assert robot.says("where was the cup after placing the cup on the shelf?") == "shelf"
    assert robot.says("which came first, waving or placing the cup on the shelf?") == "place cup shelf"


def test_a_pddl_actor_and_its_gripper_are_not_what_a_step_is_about():
    script = "1 pick robot1 ball rooma left\n1 move robot1 rooma roomb\n1 drop robot1 ball roomb left"
    robot = Robot(episode("e", "", START, script))
    answers = [robot.says(question) for question in ("where is the ball", "where are you", "what did you pick up")]
    assert answers == ["roomb", "roomb", "ball"]


def routine(days):
    script = "9 GotoLocation shelf\n9 OpenObject fridge ! failed stuck\n9 OpenObject fridge\n9 PickupObject mug\n"
    script += "9 CleanObject mug\n9 PutObject mug fridge"
    starts = (f"{2026 - day // 300}-{day // 25 % 12 + 1:02}-{day % 25 + 1:02}T08:00:00Z" for day in range(days))
    return Robot([record for start in starts for record in episode(start, "stow the mug", start, script)])


@pytest.fixture(scope="module")
def routines():
    return routine(30), routine(900)


def test_a_summary_stays_short_however_much_happened(routines):
    few, many = (robot.ask("summarize the last 5 years", now=stamp("2027-01-01T00:00Z")) for robot in routines)
    assert "I did 4,500 steps in 900 tasks" in many.sentence
    assert len(many.sentence) < len(few.sentence) + 40


def test_a_count_is_exact_however_few_steps_it_cites(routines):
    _, many = routines
    for question in ("how often did you clean the mug?", "on how many days did you open the fridge?"):
        answer = many.ask(question)
        assert answer.answer == "900" and 3 <= len(answer.evidence) <= 6
    assert len(routine(20).ask("how often did you clean the mug?").evidence) == 20


def test_signs_of_getting_stuck_that_are_far_apart_count_apart():
    script = "60 navigate_to hall ! failed the way was blocked\n" * 150
    robot = Robot(episode("e", "", START, script))
    assert robot.says("how many times did you get stuck?") == "150"
    assert robot.ask("did you get stuck?").sentence.endswith("That is the latest of several times.")


def test_a_long_spell_of_being_stuck_is_told_from_its_beginning():
    script = "10 navigate_to hall ! failed blocked by a trolley\n" + "10 navigate_to hall ! failed stuck\n" * 150
    assert Robot(episode("e", "", START, script)).says("why did you get stuck?") == "blocked by a trolley"


def test_the_errors_that_are_not_cited_are_still_told():
    texts = ["motor overheated"] * 20 + ["lidar timeout"] * 3
    notes = [Note(stamp=stamp(START) + n, text=text, level="error", source="base") for n, text in enumerate(texts)]
    answer = Robot(notes).ask("were there any errors?")
    assert '"motor overheated" from base (20 times)' in answer.sentence and len(answer.evidence) == 3


def test_what_is_held_goes_by_the_episode_that_last_took_anything():
    first = episode("a", "", "2026-03-02T08:00:00Z", "60 PickupObject mug\n9 GotoLocation desk")
    second = episode("b", "", "2026-03-02T08:00:20Z", "9 PickupObject apple")
    assert Robot([*first, *second]).says("what are you holding?") == "apple"


def test_actions_that_tie_come_in_the_order_in_which_they_were_first_done():
    robot = Robot(episode("e", "", START, "9 wave\n9 dock\n9 scan"))
    assert robot.says("what do you do most often?") == "wave, dock, scan"


def test_the_latest_of_an_action_is_found_without_going_through_its_deeds():
    def instructions(goals):
        robot = Robot(episode("e", "", START, "".join(f"9 navigate {n}.5,1.5\n" for n in range(goals))))
        executed = []
        robot.ask("where are you?")
        robot.memory.connection.set_progress_handler(lambda: executed.append(1), 10)
        assert robot.says("where are you?") == f"{goals - 1}.5,1.5"
        return len(executed)

    assert instructions(3000) <= 1.5 * instructions(300)


@pytest.mark.parametrize("question", [
    "did you put the mug in the fridge?",
    "did you put the mug in the fridge on 3 January 2026?",
    "when did you first open the fridge?",
    "where is the mug?",
    "where did you put the mug?",
    "is the fridge open?",
    "what are you holding?",
    "is the mug in the fridge?",
    "what did you do just before cleaning the mug?",
    "did you open the fridge before you cleaned the mug?",
    "how long did it take to clean the mug?",
    "why did you fail to open the fridge?",
    "how many attempts did it take to open the fridge?",
    "what did you do?",
    "what are you doing?",
    "what was your last task?",
    "when did you last do the stow the mug task?",
    "was there a mug?",
    "did you grab the cup from the fridge?",
    "how many times did you clean the mug on 3 January 2026?",
])  # fmt: skip
def test_the_work_for_one_step_or_object_does_not_grow_with_the_memory(routines, question):
    few, many = (instructions_for(question, robot) for robot in routines)
    assert many <= 1.5 * few


@pytest.fixture(scope="module")
def among_stock():
    """The same few routines, and then ever more steps that never repeat."""
    robots = routine(30), routine(30)
    for robot, count in zip(robots, (100, 3000), strict=True):
        start, actions = stamp("2026-02-20T00:00Z"), ("PickupObject", "PutObject", "OpenObject", "CleanObject")
        robot.memory.write(
            Step(id=f"stock {n}", action=actions[n % 4], args=(f"box_{n}", f"bay_{n}"), start=start + n, end=start + n)
            for n in range(count)
        )
    return robots


@pytest.mark.parametrize("question", [
    "did you put the mug on the shelf?",
    "what is in the fridge?",
    "how often did you open the fridge?",
    "how long did it take to clean the mug on average?",
    "what did you do with the mug?",
    "where is the mug?",
    "what was the longest step in January?",
    "how many steps per day?",
])  # fmt: skip
def test_the_work_for_one_name_or_for_totals_does_not_grow_with_other_names(among_stock, question):
    few, many = (instructions_for(question, robot) for robot in among_stock)
    assert many <= 1.5 * few


def instructions_for(question, robot):
    executed, now = [], stamp("2026-12-01T00:00Z")
    robot.ask(question, now=now)
    robot.memory.connection.set_progress_handler(lambda: executed.append(1), 10)
    assert robot.ask(question, now=now).status == "answered"
    return len(executed)
