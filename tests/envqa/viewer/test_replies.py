"""What the server works out for the page, against the records that went in."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envqa.records import Episode, InputError, Note, Outcome, Pose, Step
from envqa.records.answers import Evidence
from envqa.records.timeline import Span
from envqa.store.overview import Overview
from envqa.viewer import focus, incidents, listings, log_lines, moments, paths, signals, surveys, typed_times
from envqa.viewer.parameters import Parameters
from tests.envqa.report import shifts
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
    counts = holding(steps).histogram(Span(episode=episode), [0, 10, 20, 31])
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
    bars = reply(
        surveys.timeline, holding(sample.chores()), episode="mug", since=at(22), until=at(28), film=0, buckets=9
    )["steps"]
    assert {step.id for step in bars} == {"cool", "open"}


def test_a_long_path_is_thinned_but_keeps_its_ends_and_its_gaps(monkeypatch):
    monkeypatch.setattr(paths, "MOST_POSES", 10)
    poses = [Pose(stamp=n, x=n / 10, y=0.0, frame_id="map", jumped=n == 45) for n in range(100)]
    drifting = [Pose(stamp=n, x=50.0, y=50.0, frame_id="odom") for n in range(101)]
    points = reply(paths.paths, holding(poses, drifting))["sheets"][0]["paths"][0]["points"]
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


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=12), st.sampled_from(["next", "previous"]))
def test_failures_are_visited_as_they_happened_however_the_steps_overlap(times, way):
    steps = [Step(id=f"{n}", action="a", start=a, end=a + b, outcome=Outcome.FAILED) for n, (a, b) in enumerate(times)]
    memory, visited, place = holding(steps), [], {"t": -1 if way == "next" else 99, "step": ""}
    while place := reply(moments.neighbour, memory, kind="failure", way=way, **place):
        visited.append(place["step"])
    assert visited[:: 1 if way == "next" else -1] == [step.id for step in sorted(steps, key=lambda step: step.end)]


def test_lines_of_one_stamp_are_all_within_reach():
    memory = holding(Note(stamp=at(0), text=f"line {chr(0x4E00 + n)}") for n in range(200))
    page, seen = {"more_before": True, "rows": []}, set()
    while page["more_before"]:
        page = reply(log_lines.log, memory, t=at(0), level="", line=page["rows"][0].serial if page["rows"] else "")
        seen |= {line.text for line in page["rows"]}
    assert len(seen) == 200


def test_too_much_to_read_is_read_from_its_end_and_said_to_be(monkeypatch):
    monkeypatch.setitem(focus._MOST_READ, "poses", 120)
    memory = holding(*(shifts.run(n, shifts.drive(), shifts.speed(), shifts.crash()) for n in (1, 2)))
    assert reply(surveys.scope, memory, episode="")["is_large"]
    whole, first = ({"since": at(0), "until": at(end)} for end in (4000, 100))
    latest = reply(incidents.incidents, memory, **whole)
    assert [row["start"] for row in latest["rows"]] == [at(3650)] and at(50) < latest["since"] < at(3650)
    assert [row["start"] for row in reply(incidents.incidents, memory, **first)["rows"]] == [at(50)]
    assert reply(signals.plots, memory, signals="Speed", columns=9, **whole)["figures"] is None
    assert reply(signals.plots, memory, signals="Speed", columns=9, **first)["figures"]


def test_runs_by_odometry_never_share_a_map():
    frames = {1: "odom", 2: "odom", 3: "map", 4: "map"}
    memory = holding(*(shifts.run(n, shifts.drive(frame)) for n, frame in frames.items()))
    drawn = [[(path["run"], path["colour"]) for path in each["paths"]] for each in reply(paths.paths, memory)["sheets"]]
    assert drawn == [[(1, 0)], [(2, 1)], [(3, 2), (4, 3)]]


@pytest.mark.usefixtures("in_tokyo")
@pytest.mark.parametrize(
    "text",
    [
        *(
            "23:05",
            "23:05:00",
            "at 11:05 PM",
            "11:05pm",
            "2 March 23:05",
            "2 Mar 2026, 23:05:00.0",
            "23:05 on March 2nd",
        ),
        *("2026-03-02T23:05", "2026-03-02 14:05:00Z", "2026-03-02T15:05:00+01:00", "2.3.2026 23:05"),
        *("1772460300", "[1772460300.000000000]", " 1772460300.0 s"),
    ],
)
def test_a_time_is_read_as_people_write_it(text):
    assert typed_times.stretches_of(text, [at(0)])[0][0] == 1_772_460_300 * 10**9


@pytest.mark.parametrize("text", ["", "soon", "25:00", "03/02/2026", "31 February", "14:05 or so", "1e999", "9" * 40])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(InputError, match="such as 14:05"):
        typed_times.stretches_of(text, [at(0)])


def test_a_run_that_is_one_episode_is_listed_once():
    memory = holding(shifts.run(1, [Episode(id="e", start=at(0), end=at(9))]), shifts.run(2, shifts.drive()))
    listed = reply(listings.episodes, memory, limit=9)
    assert [[row["id"] for row in listed[kind]["rows"]] for kind in ("runs", "episodes")] == [["shift_2"], ["1-e"]]


def test_only_its_own_line_stands_for_an_incident():
    memory = holding(shifts.run(1, shifts.drive(), shifts.crash(), [Note(stamp=at(50), text="Motor driver ready")]))
    (row,) = reply(incidents.incidents, memory)["rows"]
    lines = reply(incidents.circumstances, memory, key=row["key"], t=row["start"])["lines"]
    assert [("collided" in line["text"], line["is_it"]) for line in lines if line["stamp"] == at(50)] == [
        (True, True),
        (False, False),
    ]
