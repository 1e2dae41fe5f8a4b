import pytest

from envqa.records import Episode, Pose, Sighting, Step
from envqa.records.timeline import SightingFilter, Span, StepFilter
from envqa.store import Store, backlog
from envqa.store.backlog import Backlog
from envqa.store.budget import Budget
from tests.envqa.store.model import frame


@pytest.fixture
def path(tmp_path):
    with Store(tmp_path / "m.db") as memory:
        for n in range(20):
            times = range(100 * n, 100 * n + 100)
            memory.write(Step(id=str(t), action=f"Do{n}", start=t, reason="." * 200, episode=str(n)) for t in times)
            memory.write(Sighting(id=str(t), stamp=t, type="mug") for t in times)
            memory.write(Pose(stamp=t, x=0, y=0) for t in times)
            memory.write([Episode(id=str(n), start=times[0], end=times[-1]), frame(times[0], jpeg=bytes(100_000))])
    return tmp_path / "m.db"


def stamps_left(memory):
    observations = (memory.frames(Span()), memory.poses(Span()), memory.sightings(SightingFilter()))
    return [*([row.stamp for row in rows] for rows in observations), [s.start for s in memory.steps(StepFilter())]]


@pytest.mark.parametrize("turn_seconds", [0.002, 60])
def test_the_oldest_go_first_frames_before_all_else_and_steps_last(path, turn_seconds, monkeypatch):
    monkeypatch.setattr("envqa.store.budget._TURN_SECONDS", turn_seconds)
    with Store(path) as memory:
        whole = stamps_left(memory)
    partly_dropped = set()
    for limit in range(path.stat().st_size - 1, 400_000, -100_000):
        with Store(path) as memory:
            while Budget(memory, limit).trim():
                pass
            left = stamps_left(memory)
        assert limit - 150_000 < path.stat().st_size <= limit
        kind = next(index for index, stamps in enumerate(left) if stamps)
        assert left[kind] == whole[kind][-len(left[kind]) :] and left[kind + 1 :] == whole[kind + 1 :]
        partly_dropped.add(kind)
    assert partly_dropped == {0, 1, 2, 3}
    with Store(path) as memory:
        kept = {step.episode for step in memory.steps(StepFilter())}
        assert {episode.id for episode in memory.episodes()} == kept and "0" not in kept
        assert memory.vocabulary().actions == {f"Do{name}" for name in kept}


def test_a_new_frame_is_kept_even_if_its_clock_is_behind_the_files(path):
    with Store(path) as memory:
        budget = Budget(memory, path.stat().st_size)
        assert not budget.trim()
        memory.write([frame(-1, jpeg=bytes(100_000))])
        assert budget.trim() and memory.frame("head@-1") and not memory.frame("head@0")


def test_a_backlog_that_overflows_loses_old_frames_counts_them_and_keeps_the_steps(monkeypatch):
    monkeypatch.setattr(backlog, "MAX_FRAME_BYTES", 250)
    memory = Store()
    waiting = Backlog(memory)
    waiting.add([Step(id="s", action="Dock", start=0), *(frame(t, jpeg=bytes(100)) for t in range(5))])
    waiting.commit()
    assert (stamps_left(memory), waiting.lost) == ([[3, 4], [], [], [0]], 3)


def test_steps_are_written_where_there_is_no_room_for_frames(tmp_path):
    with Store(tmp_path / "m.db") as memory:
        memory.connection.execute("PRAGMA max_page_count = 100")
        waiting = Backlog(memory)
        waiting.add([Step(id="s", action="Dock", start=0), frame(1, jpeg=bytes(10**6))])
        waiting.commit()
        assert stamps_left(memory) == [[], [], [], [0]] and "the disk is full" in waiting.error
        memory.connection.execute("PRAGMA max_page_count = 1000")
        waiting.flush()
        assert stamps_left(memory) == [[1], [], [], [0]] and not waiting.error
