"""What the page says."""

import math
from dataclasses import replace

from envqa.records import Outcome, Pose
from envqa.records.stamps import SECOND
from envqa.records.types import Place
from envqa.report.plots import thinned
from tests.envqa.report.shifts import SPEED, crash, drawings_of, drive, grid, readings, run, speed, table_of, text_of
from tests.envqa.viewer.sample import at, chores, step


def test_a_run_with_a_collision_is_no_success_and_what_was_not_recorded_is_not_zero(report):
    page = report(run(1, drive(), speed(), crash()), run(2, drive()), run(3, speed()))
    columns = ("Distance", "Top speed", "Steps", "Failed", "Incidents", "Outcome")
    assert {name: [row[column] for column in columns] for name, row in table_of(page).items()} == {
        "shift_1": ["10.0 m", "0.40 m/s", "1", "0", "1", "Collided"],
        "shift_2": ["10.0 m", "not recorded", "1", "0", "0", "Succeeded"],
        "shift_3": ["not recorded", "0.40 m/s", *["not recorded"] * 4],
    }
    assert "<h1>1 collision</h1>" in page.read_text()
    assert "The robot's record has a gap" in text_of(page.read_text())


def test_an_incident_has_its_timeline_its_frames_and_the_signals_that_changed(report):
    page = report(run(1, drive(), speed(), crash(), robot="amr1"))
    text = text_of(page.read_text())
    assert "Collision 2 Mar 2026, 23:00:50 Place (5.00, 1.00) Duration 4 seconds" in text
    assert "23:00:01 amr1 began to navigate to the dock. 23:00:50 amr1 collided" in text
    assert "23:00:54 /bumper became false." in text
    assert "3.0 s before eye At that moment eye 3.0 s after eye" in text
    close_up = drawings_of(page, "plots")[0]
    assert [plot["title"] for plot in close_up["plots"]] == ["Speed", "Acceleration"]
    assert [state for *_, state in close_up["bands"][0]["spells"]] == [False, True, False]
    assert [offset for _, offset in close_up["zones"]] == [9 * 3600]


def test_a_period_cuts_a_run(report):
    page = report(run(1, drive(), crash()), run(2, drive()), options=["--until", "2026-03-02T23:00:30.123"])
    ((name, row),) = table_of(page).items()
    assert (name, row["Length"], row["Incidents"]) == ("shift_1 in part", "30 s", "0")
    assert row["Outcome"] == "Failed"


def test_an_episode_leaves_out_the_others_even_where_no_run_is_described(report):
    page = report(chores(), options=["--episode", "chill"])
    assert [(row["Steps"], row["Failed"]) for row in table_of(page).values()] == [("4", "1")]
    assert "The record says it slipped" in text_of(page.read_text())


def test_only_runs_with_the_same_frame_and_grid_share_a_map(report):
    on_the_map = (run(number, drive(), grid()) for number in (1, 2))
    maps = drawings_of(report(*on_the_map, run(3, drive("odom")), run(4, drive("odom"))), "map")
    assert [[path["name"] for path in each["paths"]] for each in maps] == [
        ["shift_1", "shift_2"],
        ["shift_3"],
        ["shift_4"],
    ]
    assert [each["grid"] and each["grid"]["width"] for each in maps] == [12, None, None]
    assert [place["name"] for place in maps[0]["places"]] == ["dock"]


def test_no_line_crosses_a_jump(report):
    poses = (Pose(stamp=at(t), x=t / 10, y=5.0 * (t >= 3), frame_id="map", jumped=t == 3) for t in range(5))
    (drawn,) = drawings_of(report(run(1, poses)), "map")
    assert drawn["paths"][0]["lines"] == [[0, 0, 0.1, 0, 0.2, 0], [0.3, 5, 0.4, 5]]
    assert [(mark["title"], mark["y"]) for mark in drawn["marks"]] == [("Localisation jump", 5)]


def test_a_plot_breaks_where_nothing_was_heard(report):
    page = report(run(1, readings(SPEED, {0: 0.5}, end=20), readings(SPEED, {60: 0.25})))
    assert drawings_of(page, "plots")[-1]["plots"][0]["series"][0]["values"] == [0.5, 0.5, None, 0.25, 0.25]


def test_thinning_keeps_the_extremes_and_the_breaks():
    values = {1234: 9.0, 1235: -7.0, 5555: None}
    kept = list(thinned(((n * SECOND, values.get(n, math.sin(n))) for n in range(10_000)), 1000 * SECOND))
    assert len(kept) <= 41
    assert {(n * SECOND, value) for n, value in values.items()} <= set(kept)


def test_a_long_record_says_what_was_left_out(report):
    def failures():
        return (step(f"s{n}", "pick box", n, n + 0.5, outcome=Outcome.FAILED) for n in range(25))

    page = report(*(run(number, failures(), speed()) for number in range(1, 11)))
    text = text_of(page.read_text())
    assert "250 failed steps" in text
    assert "200 of the 250 incidents are listed" in text
    assert "The signals of 8 of 10 runs are plotted" in text
    assert page.read_text().count('<ol class="story">') == 20


def test_the_map_has_the_places_that_were_never_visited(report):
    head, *rest = run(1, drive())
    places = (Place(name="dock", x=10, y=1), Place(name="store", x=3, y=8), Place(name="far", x=0, y=0, frame_id="b"))
    (drawing,) = drawings_of(report([replace(head, places=places), *rest]), "map")
    assert drawing["places"] == [{"name": "dock", "x": 10, "y": 1}, {"name": "store", "x": 3, "y": 8}]
