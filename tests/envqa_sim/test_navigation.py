import pytest

from envqa_sim.navigation import FloorGrid, Routes, bearing, is_well_in_view
from envqa_sim.room import Extent, Point


def grid_of(*rows):
    """Dots are free. x runs along a row and z down the rows."""
    points = [Point(x / 4, 0.9, z / 4) for z, row in enumerate(rows) for x, mark in enumerate(row) if mark == "."]
    return FloorGrid(points, points[0])


def test_a_route_goes_round_a_wall_and_counts_turns():
    routes = Routes(grid_of(".#.", ".#.", "..."), ((0, 0), 0))
    assert routes.to((2, 0), 180) == [
        ((0, 1), 0), ((0, 2), 0), ((0, 2), 90), ((1, 2), 90), ((2, 2), 90), ((2, 2), 180), ((2, 1), 180), ((2, 0), 180),
    ]  # fmt: skip


def test_cells_that_are_cut_off_have_no_route():
    assert set(Routes(grid_of("..#."), ((0, 0), 0)).steps_to) == {(0, 0), (1, 0)}


def test_an_agent_at_an_odd_heading_first_squares_up():
    assert Routes(grid_of(".."), ((0, 0), 37.5)).to((1, 0), 90) == [((0, 0), 90), ((1, 0), 90)]


@pytest.mark.parametrize("height", [0.05, 0.9, 1.9])
def test_the_best_viewpoint_frames_the_thing(height):
    grid, thing = grid_of(*["." * 9] * 9), Extent(Point(2.3, height, 1.1), Point(0.1, 0.1, 0.1))
    best = Routes(grid, ((0, 0), 0)).viewpoints(thing)[0]
    assert best.heading == 90
    assert is_well_in_view(thing, grid.eye(best.cell), best.heading, best.horizon)


def test_bearings_are_clockwise_from_z_and_positive_downwards():
    assert bearing(Point(0, 1, 0), Point(-1, 0, 0)) == pytest.approx((270, 45))


def test_a_line_enters_a_box_or_misses_it():
    box = Extent(Point(0, 0, 2), Point(1, 1, 1))
    assert box.entry(Point(0, 0, 0), Point(0, 0, 3)) == pytest.approx(0.5)
    assert box.entry(Point(0, 0, 0), Point(0, 0, 1)) == box.entry(Point(1, 0, 0), Point(1, 0, 3)) == float("inf")
