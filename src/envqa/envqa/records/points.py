"""A point on the map that has no name, as a step's argument: `9.00,0.00`."""

import re

ARRIVED_METRES = 0.5  # Nav2 stops within 0.25 m of a goal, and AMCL speaks up only every 0.25 m
POINT = r"-?\d{1,9}\.\d\d,-?\d{1,9}\.\d\d"

Point = tuple[float, float]


def point_name(x: float, y: float) -> str:
    return f"{round(x, 2) + 0.0:.2f},{round(y, 2) + 0.0:.2f}"  # adding zero turns -0.0 into 0.0


def point_of(name: str) -> Point | None:
    x, _, y = name.partition(",")
    return (float(x), float(y)) if y and re.fullmatch(POINT, name) else None


def is_odometry(frame_id: str) -> bool:
    """Such a frame is smooth, but starts wherever the robot was switched on. Any other is taken for a map's."""
    return "odom" in frame_id.lower() or not frame_id
