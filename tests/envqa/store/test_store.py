from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envqa.records import Episode, Frame, Outcome, Pose, Step
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store
from envqa.store.backlog import Backlog
from tests.envqa.store.sample import RECORDS, everything_in


def frame(stamp):
    return Frame(id=f"f{stamp}", stamp=stamp, camera="eye", jpeg=b"")


def test_every_kind_of_record_outlives_a_restart(tmp_path):
    with Store(tmp_path / "a folder?#" / "m.db") as memory:
        assert memory.write(RECORDS) == RECORDS
    with Store(tmp_path / "a folder?#" / "m.db", writable=False) as memory:
        assert everything_in(memory) == RECORDS


def test_writing_twice_adds_nothing():
    memory = Store()
    memory.write(RECORDS)
    assert memory.write(RECORDS) == []
    assert everything_in(memory) == RECORDS


def test_a_replayed_history_does_not_undo_a_later_update():
    memory = Store()
    running = Step(id="s", action="Dock", start=1, outcome=Outcome.RUNNING, source="base", sequence=1)
    done = replace(running, end=2, outcome=Outcome.SUCCEEDED, sequence=2)
    memory.write([Episode(id="e", start=1), running, done, Episode(id="e", start=1, end=2)])
    memory.write([Episode(id="e", start=1), running])
    assert everything_in(memory) == [Episode(id="e", start=1, end=2), done]
    assert (memory.last_sequence("base"), memory.last_sequence("arm")) == (2, 0)


def test_a_write_that_fails_halfway_stores_nothing():
    def records():
        yield RECORDS[1]
        raise KeyboardInterrupt

    memory = Store()
    with pytest.raises(KeyboardInterrupt):
        memory.write(records())
    assert everything_in(memory) == []
    assert memory.write(RECORDS) == RECORDS


def test_an_episode_that_only_steps_name_spans_those_steps():
    memory = Store()
    memory.write([Step(id=str(t), action="Dock", start=t, end=t + 1, episode="e") for t in (5, 2, 9)])
    assert memory.episode("latest") == Episode(id="e", start=2, end=10)


def test_a_label_stands_for_its_latest_run():
    memory = Store()
    runs = [("b", 20, "tea"), ("a", 10, "tea"), ("c", 30, "")]
    memory.write(Episode(id=name, start=1_772_460_000 * 10**9 + start, label=label) for name, start, label in runs)
    assert [memory.episode(name).id for name in ("tea", "a", "latest")] == ["b", "a", "c"]
    assert memory.episode("coffee") is None and memory.episode("") is None


@given(st.permutations(["episodes"] * 4 + ["images"] * 5 + ["poses"] * 5))
def test_frames_and_poses_find_their_episode_however_the_topics_interleave(order):
    first, second = Episode(id="a", start=10), Episode(id="b", start=30)
    times = (5, 10, 20, 25, 35)
    queues = {
        "episodes": iter([first, replace(first, end=20), second, replace(second, end=40)]),
        "images": map(frame, times),
        "poses": (Pose(stamp=t, x=0, y=0) for t in times),
    }
    memory = Store()
    for topic in order:
        memory.write([next(queues[topic])])
    assert [f.episode for f in memory.frames(Span())] == ["", "a", "a", "", "b"]
    assert [p.episode for p in memory.poses(Span())] == ["", "a", "a", "", "b"]


STEPS = st.lists(
    st.tuples(st.sampled_from("ab"), st.lists(st.sampled_from("xyz"), max_size=2), st.integers(0, 4), st.booleans()),
    min_size=1,
    max_size=12,
)


@given(STEPS, st.sampled_from("ab"), st.sampled_from("xyz"), st.integers(0, 11))
def test_filters_agree_with_a_scan(rows, action, name, anchor):
    steps = [
        Step(id=str(i), action=a, args=tuple(args), start=start, parent_id="p" if child else "")
        for i, (a, args, start, child) in enumerate(rows)
    ]
    memory = Store()
    memory.write(steps)
    ordered = sorted(steps, key=lambda step: step.start)
    anchor %= len(ordered)
    for where, expected in [
        (StepFilter(actions={action}, top_level=True), [s for s in ordered if s.action == action and not s.parent_id]),
        (StepFilter(args=[None, {name}]), [s for s in ordered if s.args[1:] == (name,)]),
        (StepFilter(mentions=[{name}], span=Span(since=2)), [s for s in ordered if name in s.args and s.start >= 2]),
        (StepFilter(after=ordered[anchor]), ordered[anchor + 1 :]),
        (StepFilter(before=ordered[anchor]), ordered[:anchor]),
    ]:
        assert list(memory.steps(where)) == expected
        assert list(memory.steps(where, newest_first=True, limit=1)) == expected[-1:]
        assert memory.count_steps(where) == len(expected)


def test_an_unnumbered_step_is_reopened_only_by_a_later_attempt():
    memory = Store()
    running = Step(id="s", action="Dock", start=1, outcome=Outcome.RUNNING)
    done = replace(running, end=2, outcome=Outcome.FAILED)
    memory.write([running, done, running])
    assert memory.step("s") == done
    memory.write([replace(running, start=3)])
    assert memory.step("s") == replace(running, start=3)


def test_a_frame_that_overtook_its_episode_joins_it_within_one_commit():
    memory = Store()
    backlog = Backlog(memory)
    memory.write([Episode(id="a", start=10)])
    backlog.add([replace(frame(30), episode="a"), Episode(id="a", start=10, end=20), Episode(id="b", start=30)])
    backlog.commit()
    assert memory.frame("f30").episode == "b"
