"""Questions that name a robot, compare two, or ask which. Every answer can be worked out from `LOG`."""

import pytest

from envqa.io.importer import import_paths
from envqa.query.base import QueryError
from envqa.query.queries import PerRobot, Summary
from envqa.query.scope import Scope
from tests.envqa.english.worlds import Robot, cases

LOG = """start,end,robot,action,args,outcome,reason,episode,task
2026-03-30T08:00:00,2026-03-30T08:01:00,amr1,undock,charger,succeeded,,1,bring insulin
2026-03-30T08:01:00,2026-03-30T08:02:00,amr1,pick,insulin,succeeded,,1,bring insulin
2026-03-30T08:02:00,2026-03-30T08:05:00,amr1,deliver,insulin ward_3,succeeded,,1,bring insulin
2026-03-31T09:00:00,2026-03-31T09:01:00,amr1,deliver,towels ward_5,succeeded,,2,bring towels
2026-03-31T09:01:00,2026-03-31T09:03:00,amr1,tow,amr2,succeeded,,2,bring towels
2026-03-31T09:03:00,2026-03-31T09:04:00,amr1,navigate,charger,succeeded,,2,bring towels
2026-03-31T09:04:00,2026-03-31T09:05:00,amr1,dock,charger,succeeded,,2,bring towels
2026-03-30T10:00:00,2026-03-30T10:00:30,amr2,deliver,sheets ward_3,succeeded,,7,bring sheets
2026-03-30T10:01:00,2026-03-30T10:02:00,amr2,dock,charger,succeeded,,7,bring sheets
2026-03-31T08:00:00,2026-03-31T08:01:00,amr2,navigate,lab,succeeded,,8,open up
2026-03-31T08:01:00,2026-03-31T08:02:00,amr2,open,door,failed,wheel jammed,8,open up
2026-03-30T11:00:00,2026-03-30T11:01:00,cart_a,navigate,kitchen,succeeded,,1,fetch a cup
2026-03-31T11:01:00,2026-03-31T11:02:00,cart_a,pick,cup,succeeded,,4,hold a cup
"""


def robot_with(folder, **logs):
    robot = Robot([])
    for name, text in logs.items():
        (folder / f"{name}.csv").write_text(text)
    import_paths([folder / f"{name}.csv" for name in logs], robot.memory)
    return robot


@pytest.fixture
def fleet(tmp_path, berlin):
    return robot_with(tmp_path, fleet=LOG)


def check(robot, table):
    """A line may be a conversation, whose questions are joined by `/`."""
    said = {}
    for line, _ in cases(table):
        said[line] = [robot.says(question, conversation=line) for question in line.split(" / ")][-1]
    assert said == dict(cases(table))


def test_a_robot_by_its_name(fleet):
    check(fleet, """
    did amr1 fail? => no
    Did AMR 2 fail? => yes
    did robot 2 fail? => yes
    did amr-02 fail => yes
    did robot two fail? => yes
    didn't amr2 dock? => yes
    what is cart A holding? => cup
    what's cart_a holding? => cup
    where's amr2? => lab
    where is the cart a => kitchen
    where has amr2 been? => lab
    has amr1 docked => yes
    has cart_a ever docked? => no
    is amr1 docked? => yes
    amr2's last task => open up
    what was amr1's first task? => bring insulin
    did amr2's last task succeed? => no
    did anything fail in amr1's last task? => no
    was the insulin delivered by amr2? => no
    was the insulin delivered by amr1? => yes
    what was delivered by amr2? => sheets
    amr1, what did you deliver? => insulin, towels
    hey amr2 what did you deliver => sheets
    what did you deliver, amr2? => sheets
    tell me what amr2 delivered => sheets
    can you tell me when amr2 docked? => 2026-03-30T10:01:00+02:00
    do you know if cart_a docked? => no
    amr2 docked? => yes
    how many deliveries did amr1 make yesterday? => 1
    how many deliveries by amr1? => 2
    how many failures for amr1? => 0
    how long did it take amr1 to deliver the insulin? => 180
    why did amr2 fail? => wheel jammed
    why couldn't amr2 open the door? => wheel jammed
    what went wrong with amr2? => open door
    what happened to amr2? => navigate lab
    summarize amr2 yesterday => bring sheets
    what is amr2's success rate? => 75
    what is the success rate of amr2? => 75
    amr1's deliveries per day => 2026-03-30: 1, 2026-03-31: 1
    did amr1 dock after it delivered the towels? => yes
    what did amr1 do just after amr1 picked up the insulin? => deliver insulin ward_3
    did amr1 finish its last task? => yes
    what did cart_a do in episode 1? => navigate kitchen
    did amr1 and amr2 fail? => amr1: no, amr2: yes
    where are amr2 and cart_a? => amr2: lab, cart_a: kitchen
    how many deliveries did amr1 and amr2 make? => amr1: 2, amr2: 1
    how many steps did amr2 and cart_a do together? => 5
    """)  # fmt: skip


def test_a_robot_that_is_acted_on_or_unknown(fleet):
    check(fleet, """
    did amr1 tow amr2? => yes
    did amr2 tow amr1? => no
    was amr2 towed? => yes
    was amr1 towed? => no
    was amr2 towed by amr1? => yes
    was amr2 towed by cart_a? => no
    who towed amr2? => amr1
    what did amr1 tow? => amr2
    which robot did amr1 tow? => amr2
    did you tow amr2? => amr1: yes, amr2: no, cart_a: no
    did gamma dock? => not_understood
    has gamma docked? => not_understood
    did amr3 fail? => not_understood
    did robot 7 dock? => not_understood
    did cart B dock? => not_understood
    gamma, did you dock? => not_understood
    did you dock, gamma? => not_understood
    was the insulin delivered by gamma? => not_understood
    was the insulin delivered by the other robot? => not_understood
    what was gamma's last task? => not_understood
    how many failures for gamma? => not_understood
    tell me whether gamma docked => not_understood
    did amr1 and gamma dock? => not_understood
    did the other robot fail? => not_understood
    did amr1 dock before amr2? => not_understood
    what did amr1 do after amr2 failed? => not_understood
    did anything fail after amr1 undocked? => not_understood
    did you dock after amr2 failed? => not_understood
    did amr1 deliver the towels with cart_a? => not_understood
    which robot was towed? => not_understood
    did both robots dock? => not_understood
    did no robot fail? => not_understood
    did every robot except cart_a dock? => not_understood
    which robot other than amr1 docked? => not_understood
    tell me what gamma delivered => not_understood
    how many deliveries has Gamma made? => not_understood
    did the forklift dock? => not_understood
    was the insulin delivered by the forklift? => not_understood
    was the cake delivered? => no
    did amr1 dock but not amr2? => not_understood
    which robot docked but did not fail? => not_understood
    did only amr1 dock? => not_understood
    """)  # fmt: skip


def test_two_compared(fleet):
    check(fleet, """
    did amr1 make more deliveries than amr2? => yes
    did amr2 make more deliveries than amr1 did? => no
    did amr1 make more deliveries than amr2 yesterday? => no
    did amr1 fail less often than amr2? => yes
    was amr1 busier than cart_a? => yes
    how many more deliveries did amr1 make than cart_a? => 2
    how many fewer steps did cart_a do than amr1? => 5
    which made more deliveries, amr1 or amr2? => amr1
    who failed more often, amr1 or amr2? => amr2
    who docked first, amr1 or amr2? => amr2
    which of amr2 and cart_a docked? => amr2
    did amr2 or cart_a do more steps? => amr2
    compare amr1 and amr2 => amr1: 7, amr2: 3
    compare amr1 with amr2 yesterday => amr1: 3, amr2: 2
    compare the deliveries of amr1 and amr2 => amr1: 2, amr2: 1
    compare amr1's deliveries with amr2's => amr1: 2, amr2: 1
    compare the robots => amr1: 7, amr2: 3, cart_a: 2
    did amr1 do more steps today than yesterday? => yes
    did amr1 do more steps today than amr2 yesterday? => not_understood
    """)  # fmt: skip


def test_which_robot(fleet):
    check(fleet, """
    which robot failed? => amr2
    which robots docked? => amr1, amr2
    which robot failed yesterday? => nothing
    who delivered the insulin? => amr1
    which robot was the insulin delivered by? => amr1
    who has the insulin? => ward_3
    which robot made the most deliveries? => amr1
    which robot made the fewest deliveries? => cart_a
    which robot had the most failures? => amr2
    which robot has the lowest success rate? => amr2
    which robot was the busiest? => amr1
    which robot took the longest to deliver? => amr1
    which robot is at the charger? => amr1
    who's in the kitchen? => cart_a
    which robot is holding the cup? => cart_a
    which robot has the cup? => cart_a
    which robot did not dock? => cart_a
    which robots have never failed? => amr1, cart_a
    which robot couldn't open the door? => amr2
    which robot failed to open the door? => amr2
    which robot docked last? => amr1
    which robot was the first to dock? => amr2
    which robot made the last delivery? => amr1
    which robot delivered to ward 3 most often? => amr1, amr2
    which robots are not docked? => amr2, cart_a
    who are you? => amr1, amr2, cart_a
    which robot went to the lab? => amr2
    how many robots are there? => 3
    which robots do you have? => amr1, amr2, cart_a
    how many robots failed? => 1
    how many robots docked today? => 1
    how many robots did not dock? => 1
    deliveries per robot => amr1: 2, amr2: 1, cart_a: 0
    how many deliveries did each robot make? => amr1: 2, amr2: 1, cart_a: 0
    where is each robot? => amr1: charger, amr2: lab, cart_a: kitchen
    did any robot fail? => yes
    did anyone deliver the cup? => no
    did all robots dock? => no
    did all the robots navigate? => yes
    did both amr1 and amr2 dock? => yes
    did amr1 and cart_a both dock? => no
    is any robot at the lab? => yes
    """)  # fmt: skip


def test_you_is_each_and_no_subject_is_all(fleet):
    check(fleet, """
    how many deliveries did you make? => amr1: 2, amr2: 1, cart_a: 0
    did the robot dock? => amr1: yes, amr2: yes, cart_a: no
    what is your last task? => amr1: bring towels, amr2: open up, cart_a: hold a cup
    where are you? => amr1: charger, amr2: lab, cart_a: kitchen
    what are you holding? => amr1: nothing, amr2: nothing, cart_a: cup
    summarize yesterday => amr1: bring insulin, amr2: bring sheets, cart_a: fetch a cup
    did anything fail? => yes
    can you tell me whether anything failed? => yes
    how many deliveries were made? => 3
    how many deliveries did we make? => 3
    how many deliveries did the fleet make? => 3
    how many deliveries did the robots make in total? => 3
    was the insulin delivered? => yes
    where is the insulin? => ward_3
    """)  # fmt: skip


def test_follow_ups_keep_or_change_the_robot(fleet):
    check(fleet, """
    did amr1 fail? / and amr2? => yes
    did amr1 fail? / what about amr2 yesterday? => no
    did amr1 fail? / and amr2? / why? => wheel jammed
    did amr1 fail? / and gamma? => not_understood
    how many deliveries did amr1 make? / and yesterday? => 1
    did amr2 dock? / when? => 2026-03-30T10:01:00+02:00
    did amr2 dock? / when? / and amr1? => 2026-03-31T09:04:00+02:00
    did amr2 dock? / how many deliveries did it make? => 1
    did amr2 dock? / where is it? => lab
    did amr2 dock? / did anything fail? => yes
    did amr1 deliver the insulin? / where is it? => ward_3
    did amr1 deliver the insulin? / did amr2 deliver it? => no
    did amr1 dock? / did cart_a do that? => no
    did amr1 tow amr2? / and cart_a? => not_understood
    did anything fail? / why? => wheel jammed
    did anything fail? / which robot? => amr2
    did anything fail? / what did you do just before that? => navigate lab
    which robot failed? / why? => wheel jammed
    which robot failed? / how many deliveries did it make? => 1
    which robot failed? / what was its last task? => open up
    which robot docked today? / and yesterday? => amr2
    did amr1 make more deliveries than amr2? / and yesterday? => no
    what did amr1 deliver? / when? => 2026-03-31T09:00:00+02:00
    did amr1 deliver the insulin? / who picked it up? => amr1
    how many deliveries were made? / and per robot? => amr1: 2, amr2: 1, cart_a: 0
    did you fail? / why? => wheel jammed
    did you fail? / and amr1? => no
    did you dock today? / and yesterday? => amr1: no, amr2: yes, cart_a: no
    did you dock? / when? => amr1: 2026-03-31T09:04:00+02:00, amr2: 2026-03-30T10:01:00+02:00
    """)  # fmt: skip


def test_one_robot_with_a_name(tmp_path):
    plan = "start,robot,action,args\n2026-03-31T08:00,spot,move,spot hall lab\n2026-03-31T08:01,spot,pick,spot cup\n"
    check(robot_with(tmp_path, plan=plan), """
    did spot pick up the cup? => yes
    where is Spot? => lab
    where are you? => lab
    did we pick up the cup? => yes
    which robot picked up the cup? => spot
    how many robots are there? => 1
    did gamma dock? => unknown
    """)  # fmt: skip


def test_a_robot_that_was_not_recorded_then_is_neither_counted_nor_denied(tmp_path):
    old = "start,robot,action\n2026-03-01T08:00,amr9,dock\n"
    robots = robot_with(tmp_path, fleet=LOG, old=old)
    check(robots, """
    which robot docked today? => amr1
    how many robots docked today? => unknown
    did any robot mop today? => unknown
    did all robots dock today? => no
    """)  # fmt: skip
    assert "as far as I can tell" in robots.ask("which robot docked today?").sentence


def test_sentences_say_whose_deeds_they_are(fleet):
    assert fleet.ask("did anything fail?").sentence.startswith("amr2: Yes. At 08:01 I tried to open the door")
    assert fleet.ask("how many deliveries did we make?").sentence.startswith("amr1, amr2 and cart_a together deliver")
    assert "amr1 delivered the towels" in fleet.ask("what was delivered?").sentence
    assert fleet.ask("did amr2 dock?").understood_as == "whether: dock; by amr2"


@pytest.mark.parametrize("across", ["which", "most", "latest"])
def test_answers_are_joined_only_if_they_are_of_the_kind_that_it_takes(across):
    with pytest.raises(QueryError, match="`parts` must each"):
        PerRobot((Summary(Scope(robots=frozenset({"amr1"}))),), across)
