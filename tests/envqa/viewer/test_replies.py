"""What the server works out for the page, against the records that went in."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from envqa.records import Outcome, Pose, Step
from envqa.records.answers import Evidence
from envqa.store.overview import Overview
from envqa.viewer import moments, surveys
from envqa.viewer.parameters import Parameters
from tests.envqa.viewer import sample
from tests.envqa.viewer.sample import at


def holding(*records):
    memory = Overview(None)
    memory.write(record for some in records for record in some)
    return memory


def reply(read, memory, **parameters):
    return read(memory, Parameters({name: str(value) for name, value in parameters.items()}))


random_steps = st.lists(
    st.tuples(st.integers(0, 30), st.sampled_from(Outcome), st.sampled_from(["a", "b"]), st.booleans()), max_size=25
).map(
    lambda rows: [
        Step(
            id=f"s{n}", action="act", start=start, end=start + 1, outcome=outcome, episode=episode, parent_id="p" * sub
        )
        for n, (start, outcome, episode, sub) in enumerate(rows)
    ]
)


@settings(max_examples=25)
@given(random_steps, st.sampled_from([None, "a"]))
def test_the_histogram_counts_each_top_level_step_once(steps, episode):
    counts = holding(steps).histogram(episode, [0, 10, 20, 31])
    for count, starts in zip(counts, (range(10), range(10, 20), range(20, 31)), strict=True):
        among = [s for s in steps if s.start in starts and not s.parent_id and episode in (None, s.episode)]
        assert (count.steps, count.failed) == (len(among), sum(s.outcome is Outcome.FAILED for s in among))


@settings(max_examples=25)
@given(random_steps, st.sampled_from(["step", "failure"]))
def test_next_visits_every_step_once_even_where_they_share_a_time(steps, kind):
    memory, visited, place = holding(steps), [], {"t": -1, "step": ""}
    while place := reply(moments.neighbour, memory, kind=kind, way="next", **place):
        visited.append(place["step"])
    wanted = [s for s in steps if not s.parent_id and (kind == "step" or s.outcome is Outcome.FAILED)]
    assert visited == [step.id for step in sorted(wanted, key=lambda step: step.start)]


def test_a_step_that_began_before_the_view_is_in_it():
    bars = reply(surveys.timeline, holding(sample.chores()), episode="mug", since=at(22), until=at(28), film=0)["steps"]
    assert {step.id for step in bars} == {"cool", "open"}


def test_a_long_path_is_thinned_but_keeps_its_ends_and_its_gaps(monkeypatch):
    monkeypatch.setattr(surveys, "MOST_POSES", 10)
    poses = [Pose(stamp=n, x=n / 10, y=0.0, frame_id="map", jumped=n == 45) for n in range(100)]
    drifting = [Pose(stamp=n, x=50.0, y=50.0, frame_id="odom") for n in range(101)]
    points = reply(surveys.path, holding(poses, drifting), since=0, until=100)["points"]
    assert [point["stamp"] for point in points] == [*range(0, 100, 10), 99]
    assert [point["stamp"] for point in points if not point["joined"]] == [0, 50]
    assert {point["y"] for point in points} == {0}


def test_an_episode_that_only_steps_name_has_the_frames_of_its_time():
    memory = holding([sample.step("s", "wave", 10, 20, episode="e"), *map(sample.frame, (5, 15, 25))])
    assert reply(moments.moment, memory, episode="e", t=at(20), camera="eye")["frame"].stamp == at(15)


def test_each_camera_has_its_own_frames():
    memory = holding(sample.chores(), [sample.frame(2, "wrist")])
    assert reply(surveys.scope, memory)["cameras"] == ["eye", "wrist"]
    assert reply(moments.moment, memory, episode="mug", t=at(20), camera="wrist")["frame"].stamp == at(2)


def test_all_of_memory_leaves_episodes_without_a_clock_off_its_timeline():
    memory = holding(sample.chores(), [Step(id="u", action="act", start=-(2**62), episode="alfred")])
    scope = reply(surveys.scope, memory, episode="")
    assert (scope["since"], scope["until"], scope["omits_unclocked"]) == (at(-100), at(40), True)


def test_evidence_finds_its_step_among_those_of_the_same_time():
    steps = [sample.step(name, f"pick_up {name}", 0, 0) for name in ("towels", "blood_samples", "tray")]
    evidence = Evidence(text="I picked up the blood samples", start=at(0), end=at(0))
    assert moments.place_of(evidence, holding(steps))["step"] == "blood_samples"
    assert moments.place_of(replace(evidence, start=None, end=None), holding(steps)) is None
