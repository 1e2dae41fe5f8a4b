"""A point on the map that has no name, as a step's argument: `9.00,0.00`."""

import math
import re

ARRIVED_METRES = 0.5  # Nav2 stops within 0.25 m of a goal, and AMCL speaks up only every 0.25 m
POINT = r"-?\d{1,9}\.\d\d,-?\d{1,9}\.\d\d"
_GEOGRAPHIC = "gps:"
_GEOGRAPHIC_FRAME = re.compile(rf"{_GEOGRAPHIC}{POINT}")
_EQUATOR, _ECCENTRICITY = 6_378_137.0, 0.00669438  # WGS 84: the radius in metres, and the square

Point = tuple[float, float]


def point_name(x: float, y: float) -> str:
    return f"{round(x, 2) + 0.0:.2f},{round(y, 2) + 0.0:.2f}"  # adding zero turns -0.0 into 0.0


def point_of(name: str) -> Point | None:
    x, _, y = name.partition(",")
    return (float(x), float(y)) if y and re.fullmatch(POINT, name) else None


def is_odometry(frame_id: str) -> bool:
    """Such a frame starts wherever the robot was switched on, as GPS's does here. Any other is taken for a map's."""
    return "odom" in frame_id.lower() or not frame_id or is_geographic(frame_id)


def is_geographic(frame_id: str) -> bool:
    return frame_id.startswith(_GEOGRAPHIC) and bool(_GEOGRAPHIC_FRAME.fullmatch(frame_id))


def geographic_frame(latitude: float, longitude: float) -> str:
    """Metres east and north of a point nearby, which its name holds."""
    return f"{_GEOGRAPHIC}{latitude:.2f},{longitude:.2f}"


def metres_in(frame_id: str, latitude: float, longitude: float) -> Point:
    (north, east), (up, along) = _origin(frame_id)
    return math.remainder(longitude - east, 360) * along, (latitude - north) * up


def position_name(frame_id: str, x: float, y: float) -> str:
    """By GPS, its latitude and longitude."""
    if not is_geographic(frame_id):
        return point_name(x, y)
    (north, east), (up, along) = _origin(frame_id)
    return f"{north + y / up:.6f},{math.remainder(east + x / along, 360):.6f}"


def _origin(frame_id: str) -> tuple[Point, Point]:
    """Its latitude and longitude, and the metres in a degree of each."""
    north, east = map(float, frame_id.removeprefix(_GEOGRAPHIC).split(","))
    squeeze = 1 - _ECCENTRICITY * math.sin(math.radians(north)) ** 2
    degree = math.radians(_EQUATOR) / math.sqrt(squeeze)
    return (north, east), (degree * (1 - _ECCENTRICITY) / squeeze, degree * math.cos(math.radians(north)))
