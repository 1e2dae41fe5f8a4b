"""The runs' paths, as the JSON that `viewer/static/draw-map.js` draws."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median
from typing import Any

from envqa.query.sources import Poses
from envqa.records import Pose, Run
from envqa.records.points import Point, is_geographic, is_odometry
from envqa.records.timeline import Span, Timeline
from envqa.records.types import Map
from envqa.report.incidents import Entry
from envqa.report.pictures import grid_image
from envqa.report.runs import Row

MOST_MAPS = 6
COLOURS = 8  # as many as drawing.css has
_MOST_POINTS = 100_000  # of all paths together
_FINEST = 0.03  # metres between points
_MOST_PLACES = 60


@dataclass
class Track:
    """A run's path in one frame."""

    row: Row
    frame: str
    lines: list[list[Point]] = field(default_factory=list)
    places: dict[str, list[Point]] = field(default_factory=lambda: defaultdict(list))


@dataclass
class Sheet:
    """Paths that may be drawn together."""

    frame: str
    grid: Map | None
    tracks: list[Track] = field(default_factory=list)

    @property
    def caption(self) -> str:
        return caption_of(self.frame, self.grid)


def caption_of(frame: str, grid: Map | None) -> str:
    if is_geographic(frame):
        return f"By GPS. North is up, and the origin is at {frame.partition(':')[2].replace(',', ', ')}."
    if is_odometry(frame):
        return "By odometry, which drifts, and starts wherever the robot was switched on."
    return f'In the frame "{frame}".' + " No occupancy grid was recorded." * (grid is None)


def colours_of(runs: Sequence[Run]) -> dict[int, int]:
    """One for each run or, where they are too few for that, for each robot."""
    robots = list(dict.fromkeys(run.robot for run in runs))
    return {run.run: (at if len(runs) <= COLOURS else robots.index(run.robot)) % COLOURS for at, run in enumerate(runs)}


def grid_under(own: Timeline, lane: Timeline, frame: str, end: int) -> Map | None:
    """The run's own, or else the last that its robot had."""
    span = Span(until=end + 1)
    grid = own.map(span) or own.map(Span()) or lane.map(span)
    return grid if grid and grid.frame_id == frame else None


def sheet_key(run: Run, frame: str, grid: Map | None) -> object:
    """Each run's odometry has an origin of its own, and two grids may be of two buildings."""
    is_private = is_odometry(frame) and not is_geographic(frame)
    return frame, run.run * is_private, grid and (grid.png, grid.x, grid.y)


def sheets_of(rows: Sequence[Row]) -> list[Sheet]:
    """Those of the gravest runs come first."""
    sheets: dict[object, Sheet] = {}
    for row in rows:
        if track := _track(row, _MOST_POINTS // len(rows)):
            share, frame = row.share, track.frame
            grid = grid_under(share.own, share.lane, frame, share.end)
            sheets.setdefault(sheet_key(share.run, frame, grid), Sheet(frame, grid)).tracks.append(track)
    return sorted(
        sheets.values(), key=lambda sheet: max(track.row.gravity[:-1] for track in sheet.tracks), reverse=True
    )


def _track(row: Row, most: int) -> Track | None:
    """On the map if possible, else by GPS, else by odometry."""
    landings = {stamp for each in row.incidents for stamp in each.landings}
    tracks: dict[str, Track] = {}
    last: dict[str, Pose] = {}
    for pose in row.share.engine.selection(Poses(), row.share.scope).iterate():
        track, before = tracks.setdefault(pose.frame_id, Track(row, pose.frame_id)), last.get(pose.frame_id)
        if not before or pose.jumped or pose.stamp in landings or pose.episode != before.episode:
            track.lines.append([])
        track.lines[-1].append(point := (pose.x, pose.y))
        if pose.place:
            track.places[pose.place].append(point)
        last[pose.frame_id] = pose

    def preference(track: Track) -> tuple[object, ...]:
        points = sum(map(len, track.lines))
        return points > 1, not is_odometry(track.frame), is_geographic(track.frame), points

    if best := max(tracks.values(), key=preference, default=None):
        best.lines = _thinned(best.lines, most)
    return best


def _thinned(lines: list[list[Point]], most: int) -> list[list[Point]]:
    cell = _FINEST
    while sum(map(len, thin := list(_new_parts(lines, cell)))) > max(most, 50):
        cell *= 1.4
    return thin or [lines[0][:1]]


def _new_parts(lines: list[list[Point]], cell: float) -> Iterator[list[Point]]:
    """One point stands for each cell, and no way is drawn twice, so a route driven all month keeps its shape."""
    standing: dict[tuple[int, int], Point] = {}
    drawn: set[frozenset[Point]] = set()
    for line in lines:
        points = (standing.setdefault((math.floor(x / cell), math.floor(y / cell)), (x, y)) for x, y in line)
        part: list[Point] = []
        for here, there in pairwise(point for point, _ in groupby(points)):
            if (way := frozenset((here, there))) not in drawn:
                drawn.add(way)
                part += [there] if part else [here, there]
            elif part:
                yield part
                part = []
        if part:
            yield part


def map_json(sheet: Sheet, colours: dict[int, int], marked: Sequence[Entry]) -> dict[str, Any]:
    runs = {track.row.share.run.run for track in sheet.tracks}
    visits = ((name, point) for track in sheet.tracks for name, points in track.places.items() for point in points)
    poses = ((each, each.whereabouts()[1]) for each in marked if each.share.run.run in runs)
    return {
        "grid": sheet.grid and grid_json(sheet.grid),
        "paths": [
            {
                "name": track.row.share.run.id,
                "colour": colours[track.row.share.run.run],
                "lines": [[round(number, 2) for point in line for number in point] for line in track.lines],
            }
            for track in sheet.tracks
        ],
        "places": places_json(visits, [track.row.share.run for track in sheet.tracks], sheet.frame),
        "marks": [
            {"number": each.number, "title": each.kind, "grave": each.is_grave, "x": pose.x, "y": pose.y}
            for each, pose in poses
            if pose and pose.frame_id == sheet.frame
        ],
    }


def places_json(visits: Iterable[tuple[str, Point]], runs: Iterable[Run], frame: str) -> list[dict[str, Any]]:
    """A place stands where the robot's file puts it, or else amid the robot's visits."""
    places: dict[str, list[Point]] = defaultdict(list)
    for name, point in visits:
        places[name].append(point)
    spots = {
        name: (median(x for x, _ in points), median(y for _, y in points))
        for name, points in sorted(places.items(), key=lambda place: -len(place[1]))
    }
    named, frame = (place for run in runs for place in run.places), frame.rpartition("/")[2]
    spots |= {place.name: (place.x, place.y) for place in named if place.frame_id.rpartition("/")[2] == frame}
    return [{"name": name, "x": x, "y": y} for name, (x, y) in list(spots.items())[:_MOST_PLACES]]


def grid_json(grid: Map) -> dict[str, Any]:
    image, columns, rows = grid_image(grid.png)
    size = {"width": columns * grid.resolution, "height": rows * grid.resolution}
    return {"image": image, "x": grid.x, "y": grid.y, "yaw": grid.yaw, "resolution": grid.resolution, **size}
