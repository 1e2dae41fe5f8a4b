"""Where to stand to see a thing, and how to get there on the grid. Pure geometry: nothing here moves the agent."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from envqa_sim.interface import CAMERA_HEIGHT, GRID, HIGHEST_LOOK, LOWEST_LOOK, REACH
from envqa_sim.room import Extent, Point

Cell = tuple[int, int]
Stance = tuple[Cell, float]  # with a heading

LOOK_STEP = 15.0  # degrees, as in ALFRED
WELL_IN_VIEW = 23.0  # degrees from the camera's axis; the frame ends at 30

_AHEAD: dict[float, Cell] = {0: (0, 1), 90: (1, 0), 180: (0, -1), 270: (-1, 0)}
# What a viewpoint costs, in metres away from the best distance.
_COST_OF_A_STEP, _COST_OF_A_DEGREE, _COST_OF_LEAVING, _COST_OF_AN_ODD_HEADING = 0.03, 0.012, 0.25, 0.7


class Viewpoint(NamedTuple):
    cell: Cell
    heading: float
    horizon: float


def turn_between(heading: float, other: float) -> float:
    """Degrees clockwise, from -180 up to 180."""
    return (other - heading + 180) % 360 - 180


def bearing(eye: Point, target: Point) -> tuple[float, float]:
    """The heading and the horizon that centre the target."""
    heading = math.degrees(math.atan2(target.x - eye.x, target.z - eye.z)) % 360
    return heading, math.degrees(math.atan2(eye.y - target.y, eye.ground_distance(target)))


def within_limits(horizon: float) -> float:
    return min(max(horizon, HIGHEST_LOOK), LOWEST_LOOK)


def focus(extent: Extent, eye: Point) -> Point:
    """The point to look at: the centre of a small thing, and the nearer part of a large one."""
    spans = (max(0.0, size / 2 - 0.25) * 0.8 for size in extent.size)
    x, _, z = (min(max(at, mid - span), mid + span) for at, mid, span in zip(eye, extent.centre, spans, strict=True))
    return Point(x, extent.centre.y, z)


def is_well_in_view(extent: Extent, eye: Point, heading: float, horizon: float) -> bool:
    best_heading, best_horizon = bearing(eye, focus(extent, eye))
    return max(abs(turn_between(heading, best_heading)), abs(horizon - best_horizon)) <= WELL_IN_VIEW


class FloorGrid:
    """The points where the agent can stand."""

    def __init__(self, points: Iterable[Point], origin: Point) -> None:
        self._origin = origin
        self.points = {self.cell_at(point): point for point in sorted([origin, *points])}

    def cell_at(self, point: Point) -> Cell:
        return round((point.x - self._origin.x) / GRID), round((point.z - self._origin.z) / GRID)

    def eye(self, cell: Cell) -> Point:
        point = self.points[cell]
        return point._replace(y=point.y + CAMERA_HEIGHT)


class Routes:
    """The ways with the fewest moves and quarter turns from one stance to every other."""

    def __init__(self, grid: FloorGrid, start: Stance) -> None:
        self._grid, self.start = grid, start
        self._previous: dict[Stance, Stance] = {start: start}
        self.steps_to: dict[Cell, int] = {}
        frontier, steps = [start], 0
        while frontier:
            reached, frontier = frontier, []
            for stance in reached:
                self.steps_to.setdefault(stance[0], steps)
                for following in self._following(stance):
                    if following not in self._previous:
                        self._previous[following] = stance
                        frontier.append(following)
            steps += 1

    def to(self, cell: Cell, heading: float) -> list[Stance]:
        """The way to another cell from which the fewest turns then lead to the heading."""
        routes = (self._trace((cell, quarter)) for quarter in _AHEAD)
        return min(routes, key=lambda route: len(route) + abs(turn_between(route[-1][1], heading)) / 90)

    def viewpoints(self, extent: Extent, reach: float = REACH) -> list[Viewpoint]:
        """Poses that would frame the box if nothing stood in the way, the best first."""
        costs = (
            pair for cell in self.steps_to if cell in self._grid.points for pair in self._costs(cell, extent, reach)
        )
        return [viewpoint for _, viewpoint in sorted(costs)]

    def _costs(self, cell: Cell, extent: Extent, reach: float) -> Iterator[tuple[float, Viewpoint]]:
        eye = self._grid.eye(cell)
        if extent.ground_gap(Extent(eye)) > reach:
            return
        target = focus(extent, eye)
        heading, horizon = bearing(eye, target)
        look = within_limits(round(horizon / LOOK_STEP) * LOOK_STEP)
        best_distance = min(1.25, max(0.7, 0.65 * abs(eye.y - target.y), 0.5 + 0.5 * max(extent.size)))
        steps = self.steps_to[cell]
        cost = abs(eye.ground_distance(target) - best_distance) + _COST_OF_A_DEGREE * abs(horizon - look)
        cost += _COST_OF_A_STEP * steps + _COST_OF_LEAVING * (steps > 0) + (abs(horizon - look) > WELL_IN_VIEW)
        quarter = round(heading / 90) * 90 % 360
        if (off_centre := abs(turn_between(quarter, heading))) <= WELL_IN_VIEW:
            yield cost + _COST_OF_A_DEGREE * off_centre, Viewpoint(cell, quarter, look)
        if (odd := round(heading / LOOK_STEP) * LOOK_STEP % 360) != quarter:
            yield cost + _COST_OF_AN_ODD_HEADING, Viewpoint(cell, odd, look)

    def _following(self, stance: Stance) -> list[Stance]:
        cell, heading = stance
        if heading not in _AHEAD:
            return [(cell, heading // 90 * 90), (cell, (heading // 90 + 1) * 90 % 360)]
        dx, dz = _AHEAD[heading]
        ahead = cell[0] + dx, cell[1] + dz
        turns = [(cell, (heading + 90) % 360), (cell, (heading - 90) % 360)]
        return [(ahead, heading), *turns] if ahead in self._grid.points else turns

    def _trace(self, stance: Stance) -> list[Stance]:
        route = []
        while stance != self.start:
            route.append(stance)
            stance = self._previous[stance]
        return route[::-1]
