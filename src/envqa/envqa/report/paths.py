"""The runs' paths, as the JSON that `viewer/static/draw-map.js` draws."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median
from typing import Any

from envqa.query.results import start_of
from envqa.query.sources import IncidentKind, Poses
from envqa.records import Pose
from envqa.records.points import Point, is_geographic, is_odometry
from envqa.records.timeline import Span
from envqa.records.types import Map
from envqa.report.incidents import Entry
from envqa.report.pictures import grid_image
from envqa.report.runs import Row

MOST_MAPS = 6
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
        if is_geographic(self.frame):
            return f"By GPS. North is up, and the origin is at {self.frame.partition(':')[2].replace(',', ', ')}."
        if is_odometry(self.frame):
            return "By odometry, which drifts, and starts wherever the robot was switched on."
        return f'In the frame "{self.frame}".' + " No occupancy grid was recorded." * (self.grid is None)


def sheets_of(rows: Sequence[Row]) -> list[Sheet]:
    """Those of the gravest runs come first."""
    sheets: dict[object, Sheet] = {}
    for row in rows:
        if track := _track(row, _MOST_POINTS // len(rows)):
            share, frame = row.share, track.frame
            span = Span(until=share.end + 1)
            grid = share.own.map(span) or share.own.map(Span()) or share.lane.map(span)
            grid = grid if grid and grid.frame_id == frame else None
            # Each run's odometry has an origin of its own, and two grids may be of two buildings.
            is_private = is_odometry(frame) and not is_geographic(frame)
            key = frame, share.run.run * is_private, grid and (grid.png, grid.x, grid.y)
            sheets.setdefault(key, Sheet(frame, grid)).tracks.append(track)
    return sorted(
        sheets.values(), key=lambda sheet: max(track.row.gravity[:-1] for track in sheet.tracks), reverse=True
    )


def _track(row: Row, most: int) -> Track | None:
    """On the map if possible, else by GPS, else by odometry."""
    jumps = [each.incident for each in row.incidents if each.incident.name == IncidentKind.LOCALISATION_JUMP]
    landings = {start_of(record) for each in jumps for record in each.shown_by}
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
    places: dict[str, list[Point]] = defaultdict(list)
    for track in sheet.tracks:
        for name, points in track.places.items():
            places[name] += points
    spots = {
        name: (median(x for x, _ in points), median(y for _, y in points))
        for name, points in sorted(places.items(), key=lambda place: -len(place[1]))
    }
    named = (place for track in sheet.tracks for place in track.row.share.run.places)
    frame = sheet.frame.rpartition("/")[2]
    spots |= {place.name: (place.x, place.y) for place in named if place.frame_id.rpartition("/")[2] == frame}
    poses = ((each, each.whereabouts()[1]) for each in marked if each.share.run.run in runs)
    return {
        "grid": sheet.grid and _grid_json(sheet.grid),
        "paths": [
            {
                "name": track.row.share.run.id,
                "colour": colours[track.row.share.run.run],
                "lines": [[round(number, 2) for point in line for number in point] for line in track.lines],
            }
            for track in sheet.tracks
        ],
        "places": [{"name": name, "x": x, "y": y} for name, (x, y) in list(spots.items())[:_MOST_PLACES]],
        "marks": [
            {"number": each.number, "title": each.kind, "grave": each.is_grave, "x": pose.x, "y": pose.y}
            for each, pose in poses
            if pose and pose.frame_id == sheet.frame
        ],
    }


def _grid_json(grid: Map) -> dict[str, Any]:
    image, columns, rows = grid_image(grid.png)
    size = {"width": columns * grid.resolution, "height": rows * grid.resolution}
    return {"image": image, "x": grid.x, "y": grid.y, "yaw": grid.yaw, **size}
