"""Runs, coverage and clock steps that wait for the file."""

from envqa.records import Coverage, Run, Step
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, StepFilter
from envqa.records.types import ClockStep, Loss, Medium, Shows
from envqa.store import Store, backlog
from envqa.store.backlog import Backlog

T, HOUR = 1_772_460_000 * SECOND, 3600 * SECOND


def beat(second, start=T):
    end = start + second * SECOND
    return [
        Run(run=1, id="live", start=start, end=end, medium=Medium.LIVE),
        Step(id=str(second), action="Wave", start=end, run=1),
        Coverage(source="/steps", shows=Shows.STEPS, start=start, end=end, run=1),
    ]


def stretches(memory):
    found = memory.coverage(Span(), [Shows.STEPS])
    return [((each.start - T) // SECOND, (each.end - T) // SECOND, each.loss, each.count) for each in found]


def test_a_clock_step_moves_what_is_stored_and_what_waits_once_each():
    waiting = Backlog(memory := Store())
    waiting.add(beat(0, T + HOUR))
    waiting.commit()
    waiting.add([*beat(1, T + HOUR), ClockStep(run=1, stamp=T + SECOND, by=-HOUR), *beat(2)])
    waiting.commit()
    assert [step.start for step in memory.steps(StepFilter())] == [T, T + SECOND, T + 2 * SECOND]
    assert stretches(memory) == [(0, 2, None, 0)]


def test_what_overflows_is_a_gap(monkeypatch):
    monkeypatch.setattr(backlog, "MAX_EVENTS", 3)
    waiting = Backlog(memory := Store())
    waiting.add(record for second in range(10) for record in beat(second))
    assert len(waiting) == 3
    waiting.commit()
    assert set(stretches(memory)) == {(0, 9, None, 0), (0, 6, Loss.LOST, 7)}


def test_a_restored_backup_does_not_cover_the_time_since_it_was_made(tmp_path):
    with Store(tmp_path / "backup.db") as backup:
        backup.write(beat(1))
    with Store(tmp_path / "memory.db") as memory:
        (waiting := Backlog(memory)).add(beat(50))
        waiting.flush()
        (tmp_path / "backup.db").replace(tmp_path / "memory.db")
        waiting.add(beat(60))
        waiting.flush()
        assert stretches(memory) == [(0, 1, None, 0), (50, 60, None, 0)]
