"""Questions about runs: bags, logs and stretches of live recording."""

import pytest

from envqa.io.importer import import_paths
from tests.envqa.english.test_robots import check, robot_with
from tests.envqa.english.worlds import SECOND, Robot, stamp
from tests.envqa.io.recordings import write_ros2
from tests.envqa.io.ros.robot.traffic import ABORTED, EXECUTING, SUCCEEDED, Traffic

DAY = "start,end,action,args,episode,task\n2026-03-{0}T08:00,2026-03-{0}T08:01,deliver,{1} ward_3,1,bring {1}\n"


def drive(start, metres, topic="/odom"):
    """At a metre a second."""
    traffic = Traffic(origin=stamp(start) // SECOND)
    for second in range(metres + 1):
        traffic.odom(second, second, topic=topic)
    return traffic


def robot_of(folder, **bags):
    robot = Robot([])
    for name, parts in bags.items():
        messages = [(topic, kind, at, data) for part in parts for topic, kind, data, at in part.messages]
        write_ros2(folder / name, sorted(messages, key=lambda message: message[2]))
    import_paths([folder / name for name in bags], robot.memory)
    return robot


@pytest.fixture
def bags(tmp_path, berlin):
    first = drive("2026-03-30T08:00:00+02:00", 10).status(1, 1, EXECUTING).status(8, 1, ABORTED)
    second = drive("2026-03-31T09:00:00+02:00", 30).status(1, 2, EXECUTING).status(20, 2, SUCCEEDED)
    return robot_of(tmp_path, warehouse=[first], sim_b=[second])


def test_runs_are_counted_listed_and_timed(bags):
    check(bags, """
    how many runs are there? => 2
    how many recordings do you have? => 2
    how many shifts did you do yesterday? => 1
    how many bags are there? => 2
    how many log files are there? => 2
    how many episodes are there? => 2
    how many tasks did you do? => not_understood
    which runs do you have? => warehouse, sim_b
    list the recordings => warehouse, sim_b
    what was the last run? => sim_b
    what was the first recording? => warehouse
    how long was the last shift? => 30
    how long did the first run take? => 10
    how long was sim_b? => 30
    how long was run warehouse? => 10
    how long was each run? => warehouse: 10, sim_b: 30
    how long is a run on average? => 20
    which run was the longest? => sim_b
    what was the shortest recording? => warehouse
    when did the last run start? => 2026-03-31T09:00:00+02:00
    when did the first run end? => 2026-03-30T08:00:10+02:00
    did the last run succeed? => yes
    did the first run fail? => yes
    did the last task succeed? => yes
    did the last task fail? => no
    how long did the last task take? => 30
    which runs failed? => warehouse
    did any run fail? => yes
    how many runs failed? => 1
    """)  # fmt: skip


def test_a_run_narrows_a_question(bags):
    check(bags, """
    how far did you drive in the first recording? => 10
    how far did you drive in the last run? => 30
    how far did you drive last shift? => 30
    how far did you drive during the second bag? => 30
    how far did you drive in the third run? => unknown
    how far did you drive in the previous run? => not_understood
    how far did you drive in run warehouse? => 10
    how far did you drive in sim_b? => 30
    how far did you drive in run B? => 30
    how far did you drive in the warehouse log? => 10
    how far did you drive in the Sim B bag? => 30
    how far did you drive in run 7? => unknown
    how far did you drive in run sim_c? => not_understood
    did anything fail in run garage? => not_understood
    did anything fail in sim_c? => not_understood
    did anything fail in the last run? => no
    did anything fail in the first run? => yes
    did anything fail before the last run? => yes
    did anything fail before sim_b? => yes
    did anything fail since run warehouse? => no
    did you navigate in the garage log? => not_understood
    did you navigate in the longest run? => not_understood
    how far did you drive in the last run yesterday? => 10
    did anything fail after the first run? => no
    did you reach the goal in the first run? => no
    where were you at the end of the first run? => 10.00,0.00
    summarize the last recording => navigate
    summarize sim_b => navigate
    summarize the first run => nothing
    how far did you drive in the last run? / and in the first run? => 10
    how far did you drive in the last run? / and in run warehouse? => 10
    how far did you drive in run warehouse? / and in the last run? => 30
    how far did you drive in run warehouse? / what about sim_b? => 30
    which run was the shortest? / how far did you drive in that run? => 10
    """)  # fmt: skip


def test_runs_are_grouped_and_compared(bags):
    check(bags, """
    in which run did you fail? => warehouse
    in how many runs did you fail? => 1
    distance per run => warehouse: 10, sim_b: 30
    how far did you drive in each recording? => warehouse: 10, sim_b: 30
    failures per run => warehouse: 1, sim_b: 0
    how far do you drive per run on average? => 20
    in which run did you drive the furthest? => sim_b
    which run had the most failures? => warehouse
    which run had the fewest failures? => sim_b
    did you drive further in run warehouse than in run sim_b? => no
    did you drive further in the last run than in the first run? => yes
    how much further did you drive in sim_b than in run warehouse? => 20
    was sim_b longer than run warehouse? => yes
    which was longer, run warehouse or sim_b? => sim_b
    did you drive further in run warehouse or in sim_b? => sim_b
    compare run warehouse and sim_b => warehouse: 0, sim_b: 1
    did you fail in run warehouse and in sim_b? => not_understood
    """)  # fmt: skip


def test_a_run_is_told_as_a_run(bags):
    assert bags.ask("how long was the last shift?").sentence.startswith('30 seconds. The run "sim_b" began at 09:00')
    assert bags.ask("how far did you drive in sim_b?").sentence == 'I travelled 30.00 m in the run "sim_b", by /odom.'


def test_two_robots_in_one_bag(tmp_path):
    start = "2026-03-31T09:00:00+02:00"
    robots = robot_of(tmp_path, both=[drive(start, 10, "/alpha/odom"), drive(start, 4, "/beta/odom")])
    check(robots, """
    how far did beta drive? => 4
    how far did you drive? => alpha: 10, beta: 4
    how far did alpha and beta drive in total? => 14
    how far did beta drive in the last run? => 4
    how far did beta drive in run both? => 4
    how far did you drive in both/alpha? => 10
    did alpha drive further than beta? => yes
    how much further did alpha drive than beta? => 6
    which drove further, alpha or beta? => alpha
    which robot drove the furthest? => alpha
    which robot drove the least? => beta
    which robot drove the shortest distance? => beta
    compare alpha and beta => alpha: 10, beta: 4
    distance per robot => alpha: 10, beta: 4
    did both robots move? => yes
    which robot failed? => unknown
    did any run fail? => unknown
    how far did gamma drive? => not_understood
    """)  # fmt: skip
    assert robots.ask("how far did we drive?").sentence.startswith("alpha and beta together travelled 14.00 m")


def test_an_episode_whose_number_came_round_again(tmp_path):
    robot = robot_with(tmp_path, day1=DAY.format(30, "towels"), day2=DAY.format(31, "sheets"))
    check(robot, """
    what did you deliver in episode 1? => sheets
    what did you deliver in episode 1 yesterday? => towels
    what did you deliver in episode 1~2? => sheets
    what did you deliver in the day1 log? => towels
    what did you deliver in day2.csv? => sheets
    what did you deliver in the day 1 log? => towels
    what did you deliver in episode 2? => unknown
    what did you deliver in the first recording? => towels
    how many runs are there? => 2
    which run was the longest? => bring towels
    which recordings do you have? => day1, day2
    deliveries per recording => day1: 1, day2: 1
    deliveries per run => 1: 1, 1~2: 1
    did you deliver the bag? => no
    """)  # fmt: skip
    assert "31 March" in robot.ask("what did you deliver in episode 1?").sentence
