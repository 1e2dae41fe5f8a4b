"""Runs of 100 seconds, and ways to read a page without a browser."""

import html
import io
import json
import re
from dataclasses import replace

from PIL import Image

from envqa.records import Coverage, Note, Pose, Run
from envqa.records.stamps import SECOND
from envqa.records.types import Map, Medium, Quantity, Readings, Shows, Signal, moved
from tests.envqa.viewer.sample import at, frame, step

SPEED = Signal(name="/odom/speed", topic="/odom", quantity=Quantity.SPEED, unit="m/s")
BUMPER = Signal(name="/bumper", topic="/bumper", kind="flag")
JOLT = Signal(name="/imu/acceleration", topic="/imu", quantity=Quantity.ACCELERATION, unit="m/s²")
WARMTH = Signal(name="/cpu/temperature", topic="/cpu", quantity=Quantity.TEMPERATURE, unit="°C")


def heard(shows, source, start=0, end=100):
    return Coverage(source=source, shows=shows, start=at(start), end=at(end), number=start)


def readings(signal, values, end=100):
    """`values` are by their seconds."""
    start = min(values)
    offsets = tuple(round((seconds - start) * SECOND) for seconds in values)
    yield heard(Shows.SIGNAL + signal.topic, signal.topic, start, end)
    yield Readings(signal=signal, start=at(start), end=at(end), offsets=offsets, values=tuple(values.values()))


def drive(frame_id="map", place="dock"):
    yield from (heard(Shows.STEPS, "/steps"), heard(Shows.POSES, "/pose"), step("go", "navigate dock", 1, 99))
    for seconds in range(101):
        yield Pose(stamp=at(seconds), x=seconds / 10, y=1.0, frame_id=frame_id, place=place * (seconds > 90))


def speed():
    return readings(SPEED, {0: 0.1, 70: -0.4, 71: 0.1})


def jolted(metres=lambda seconds: seconds / 2, speeds=None, source="/odom"):
    """It drives at 0.5 m/s, though its odometry says otherwise for a moment."""
    yield heard(Shows.POSES, "/odom")
    yield from (Pose(stamp=at(n / 4), x=metres(n / 4), y=0.0, frame_id="odom", source=source) for n in range(401))
    yield from readings(SPEED, speeds or {0: 0.5, 50.1: 1.0, 50.2: 9.0, 50.6: 1.1, 50.8: 0.5})


def crash(line="Bumper pressed"):
    yield from readings(BUMPER, {0: False, 50: True, 54: False})
    yield from readings(JOLT, {0: 9.8, 50: 30.0, 51: 9.8})
    yield from readings(WARMTH, {0: 40.0, 50: 40.5})
    yield from (heard(Shows.NOTES, "/rosout"), Note(stamp=at(52), text=line, level="error", source="base"))
    yield from map(frame, (10, 40, 47, 50, 53, 60))


def grid():
    Image.new("L", (120, 40), 254).save(png := io.BytesIO(), "PNG")
    yield Map(stamp=at(0), frame_id="map", resolution=0.1, x=-1.0, y=-1.0, yaw=0.0, png=png.getvalue())


def run(number, *parts, name="", robot=""):
    """An hour after the one before."""
    head = Run(run=0, id=name or f"shift_{number}", start=at(0), end=at(100), medium=Medium.BAG, robot=robot)
    yield moved(head, (number - 1) * 3600 * SECOND, run=number)
    for record in (record for part in parts for record in part):
        own = replace(record, id=f"{number}-{record.id}") if hasattr(record, "id") else record
        yield moved(own, (number - 1) * 3600 * SECOND, run=number)


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<(script|style).*?</\1>|<[^>]*>", " ", markup, flags=re.DOTALL)).split())


def table_of(page):
    rows = re.findall(r'<th scope="row">(.*?)</th>(.*?)</tr>', page.read_text(), re.DOTALL)
    return {
        text_of(name): {
            label: text_of(cell) for label, cell in re.findall(r'data-label="(.*?)".*?>(.*?)</td>', row, re.S)
        }
        for name, row in rows
    }


def drawings_of(page, kind):
    return list(map(json.loads, re.findall(rf'data-draw="{kind}"><script[^>]*>(.*?)</script>', page.read_text())))
