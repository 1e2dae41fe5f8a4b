import random
import re
import time
from dataclasses import replace

import pytest

from envqa.records import Episode, InputError, Note, Outcome, Pose, Sighting, Step
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store, forgetting, removal
from envqa.store.budget import Budget
from envqa.store.forgetting import Forgetting, Selection
from envqa.store.schema import PAGE_SIZE
from tests.envqa.store.model import frame
from tests.envqa.store.sample import everything_in


@pytest.fixture
def memory(tmp_path):
    with Store(tmp_path / "m.db") as opened:
        yield opened


def forget(memory, **selection):
    task = Forgetting(memory)
    return task.forget(task.rules_for(Selection(**selection)))


def traces(memory, pattern):
    """Closing any descriptor of the file drops this process's locks on it, so no other process may be using it."""
    return {found for path in memory.path.parent.iterdir() for found in re.findall(pattern, path.read_bytes())}


def interleaved(count):
    """Three episodes at once, with sizes and ids at random, so that SQLite moves rows between pages."""
    chance = random.Random(0)
    for n in range(count):
        episode, mark = f"<{n % 3}>", f"{chance.random()}<{n % 3}>"
        if n < 3:
            yield Episode(id=episode, start=n, end=count, task=mark, label=mark)
        yield Step(id=mark, action=mark, args=(mark,), start=n, reason=mark, episode=episode, source=episode)
        yield Sighting(id=mark, stamp=n, type=mark, place=mark, states=(mark,), episode=episode)
        yield Pose(stamp=n, x=0, y=0, place=mark, episode=episode)
        yield frame(n, episode=episode, jpeg=episode.encode() * chance.randrange(1400, 3000))


def test_no_byte_of_a_forgotten_episode_is_left_in_the_file_or_its_log(memory):
    memory.write(interleaved(1500))
    memory.keep_derived("model", "<0>", b"<0>" * 5000, forgettings=0)
    size = sum(removal.page_bytes(memory.connection))
    with Store(memory.path, writable=False) as reader:  # it keeps the log from being deleted
        assert traces(memory, rb"<\d>") == {b"<0>", b"<1>", b"<2>"}
        assert forget(memory, episode="<0>")["frames"] == 500
        assert traces(memory, rb"<\d>") == {b"<1>", b"<2>"}
        forget(memory, episode="<1>")
        assert traces(memory, rb"<\d>") == {b"<2>"}
        assert everything_in(reader) == everything_in(only("<2>", interleaved(1500)))
    assert memory.path.stat().st_size < size / 2
    assert memory.connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"


def test_no_pixel_lies_in_a_page_that_sqlite_rearranges(tmp_path):
    """Those are the leaves of tables, which begin with the byte 13. Stale copies in them are too rare to wait for."""
    with Store(tmp_path / "m.db") as memory:
        sizes = [*range(1, 9000, 97), *range(4085, 4100)]
        memory.write(frame(n, jpeg=b"\xee" * size) for n, size in enumerate(sizes))
    data = memory.path.read_bytes()
    pages = [data[start : start + PAGE_SIZE] for start in range(0, len(data), PAGE_SIZE)]
    assert {page[0] for page in pages if b"\xee" * 8 in page} == {0}


def only(episode, records):
    memory = Store()
    memory.write(
        record for record in records if (record.id if isinstance(record, Episode) else record.episode) == episode
    )
    return memory


def test_derived_data_goes_with_any_frame_of_its_episode_even_one_that_the_budget_dropped(memory):
    memory.write([Episode(id="a", start=10, end=20), Episode(id="b", start=30, end=40), frame(15, jpeg=bytes(10**6))])
    for episode in ("a", "b", ""):
        memory.keep_derived("model", episode, b"old", forgettings=0)
        memory.keep_derived("model", episode, b"new", forgettings=0)
    Budget(memory, 500_000).trim()
    assert (memory.frame_ids(Span()), memory.derived("model", "a"), memory.derived("other", "a")) == ([], b"new", None)
    forget(memory, since=15, until=16)
    assert [memory.derived("model", episode) for episode in ("a", "b", "")] == [None, b"new", None]


def test_a_model_that_began_before_or_during_the_forgetting_cannot_put_its_work_back(memory, monkeypatch):
    memory.write([Episode(id="a", start=10, end=20), frame(15)])
    began = [memory.forgettings()]
    delete_rows = removal.delete_rows
    monkeypatch.setattr(
        removal, "delete_rows", lambda *given: (began.append(memory.forgettings()), delete_rows(*given))
    )
    forget(memory, camera="/head/compressed")
    assert len(set(began)) == 2
    for forgettings in began:
        memory.keep_derived("model", "a", b"stale", forgettings=forgettings)
    assert memory.derived("model", "a") is None
    memory.keep_derived("model", "a", b"fresh", forgettings=memory.forgettings())
    assert memory.derived("model", "a") == b"fresh"


def test_the_rest_of_a_forgotten_step_stays_out_but_its_id_can_be_used_again(memory):
    running = Step(id="s", action="Dock", start=10, outcome=Outcome.RUNNING, source="base", sequence=1)
    memory.write([running])
    forget(memory, since=5, until=15)
    end_without_a_start = replace(running, start=20, end=20, outcome=Outcome.FAILED, sequence=2)
    assert memory.write([end_without_a_start, running, end_without_a_start]) == []
    assert (memory.kept_out, memory.last_sequence("base")) == (3, 2)  # so that no gap is reported
    assert memory.write([replace(running, start=30, sequence=3)])


def test_a_frame_that_overtook_a_forgotten_episode_is_not_brought_back(memory):
    first, second = Episode(id="a", start=10), Episode(id="b", start=30, end=40)
    history = [first, frame(30, episode="a"), replace(first, end=20), second]
    memory.write(history)
    forget(memory, episode="b")
    memory.write(history)
    assert everything_in(memory) == [replace(first, end=20)]


def test_nor_is_a_cameras_frame_that_an_episode_claims_only_later(memory):
    history = [Episode(id="left open", start=0), frame(1, episode="left open"), Episode(id="b", start=1)]
    memory.write(history)
    assert forget(memory, episode="b", camera="head")["frames"] == 1
    memory.write(history)
    assert memory.frame_ids(Span()) == []


def test_an_open_ended_period_takes_records_stamped_ahead_but_does_not_stop_the_recording(memory):
    ahead = Note(stamp=time.time_ns() + 10**18, text="from a wrong clock")
    memory.write([Note(stamp=5, text="early"), Note(stamp=15, text="late"), ahead])
    assert forget(memory, since=10)["notes"] == 2
    new = Note(stamp=time.time_ns(), text="new")
    assert memory.write([ahead, new]) == [new]


def test_a_reader_that_does_not_let_go_is_reported_and_the_next_forgetting_finishes(memory, monkeypatch):
    monkeypatch.setattr(forgetting, "READER_WAIT_SECONDS", 0.1)
    memory.write([Step(id="s", action="Secret", start=10)])
    with Store(memory.path, writable=False) as reader:
        with reader.snapshot():
            assert reader.count_steps(StepFilter()) == 1
            with pytest.raises(InputError, match=r"still reading.*`envqa forget` alone finishes it"):
                forget(memory, until=20)
        assert Forgetting(memory).unfinished() and traces(memory, b"Secret")
        Forgetting(memory).forget([])
        assert not Forgetting(memory).unfinished() and not traces(memory, b"Secret")


def test_forgetting_more_each_night_leaves_one_rule(memory):
    for night in (10, 20, 30):
        forget(memory, until=night)
    assert [tuple(row) for row in memory.connection.execute("SELECT since, until FROM forgotten")] == [(0, 30)]
