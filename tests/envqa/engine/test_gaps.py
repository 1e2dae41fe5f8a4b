"""Questions about a memory that has lost records."""

import pytest

from envqa.engine.stretches import without
from envqa.english.render.gaps import gap_sentences
from envqa.query.results import Gap
from envqa.records import Pose, Step
from envqa.records.stamps import SECOND
from envqa.records.types import Loss
from envqa.store import Store, removal
from envqa.store.budget import Budget
from tests.envqa.english.worlds import local_zone
from tests.envqa.io.ros.robot.traffic import Recording, T
from tests.envqa.store.model import frame
from tests.envqa.store.test_forgetting import forget


def at(minute):
    """Past 14:00."""
    return (T + 60 * minute) * SECOND


@pytest.fixture
def robot(tmp_path):
    """It docks once a minute for an hour, in episodes of 20 minutes."""
    with local_zone("UTC"), Store(tmp_path / "m.db") as memory:
        for n in range(60):
            step = Step(id=str(n), action="dock", start=at(n), end=at(n) + 1, episode=f"e{n // 20}", reason="." * 3000)
            memory.write([step, Pose(stamp=at(n), x=n, y=0, frame_id="map", place="." * 3000), frame(at(n))])
        yield Recording(memory)


def told(robot, question, **request):
    """The answer, and whether its sentence tells of a gap."""
    answer = robot.ask(question, now=at(90), **request)
    return answer.answer or str(answer.status), "forgotten" in answer.sentence or "dropped" in answer.sentence


def drop(memory, kind):
    budget = Budget(memory, sum(removal.page_bytes(memory.connection)))
    while not budget.dropped[kind]:
        budget.limit -= 4096
        budget.trim()
    return budget.dropped[kind]


def test_a_forgotten_period(robot):
    forget(robot.memory, since=at(15), until=at(25))
    expected = {
        "did you dock between 14:16 and 14:22?": ("unknown", True),
        "how many times did you dock between 14:16 and 14:22?": ("unknown", True),
        "what did you do at 14:20?": ("unknown", True),
        "where were you at 14:20?": ("unknown", True),
        "how many times did you dock today?": ("50", True),
        "did you undock?": ("no", True),
        "did you undock after 14:30?": ("no", False),
        "did you dock?": ("yes", False),
        "when did you last dock?": ("2026-03-02T14:59:00+00:00", False),
    }
    assert {question: told(robot, question) for question in expected} == expected
    counts = [told(robot, "how many times did you dock?", episode=name) for name in ("e0", "e1", "e2")]
    assert counts == [("15", True), ("15", True), ("20", False)]


def test_a_forgotten_episode(robot):
    forget(robot.memory, episode="e1")
    assert told(robot, "did you dock in episode e1?")[0] == "unknown"
    assert told(robot, "did you dock at 14:30?") == ("unknown", True)
    assert told(robot, "how many times did you dock?") == ("40", True)
    assert told(robot, "how many times did you dock?", episode="e2") == ("20", False)


def test_a_forgotten_camera_leaves_the_log_complete(robot):
    forget(robot.memory, camera="head")
    assert told(robot, "did you undock?") == ("no", False)


def test_the_disk_budget_spoils_only_the_answers_that_need_what_it_dropped(robot):
    drop(robot.memory, "poses")
    assert told(robot, "how far did you drive before 14:10?") == ("unknown", True)
    assert told(robot, "how many times did you dock?") == ("60", False)
    dropped = drop(robot.memory, "steps")
    assert told(robot, "did you dock before 14:10?") == ("unknown", True)
    assert told(robot, "how many times did you dock?") == (str(60 - dropped), True)
    assert told(robot, "did you undock after 14:55?") == ("no", False)


def test_stretches_within_a_second_are_told_as_one():
    recorded = tuple((at(0) + n * SECOND // 2, at(0) + n * SECOND // 2 + 1) for n in (1, 2, 3))
    gap = Gap("steps", Loss.UNHEARD, tuple(without([(at(0), at(1))], list(recorded))), recorded)
    with local_zone("UTC"):
        assert gap_sentences([gap], at(9))[0].endswith("covers only the time from 14:00:00 to 14:00:01 today.")
