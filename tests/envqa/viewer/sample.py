"""Three kinds of record: a household episode with frames, a drive with only poses, and a long plain log."""

import io

from PIL import Image

from envqa.records import Box, Episode, Frame, Note, Outcome, Pose, Sighting, Step
from envqa.records.stamps import SECOND
from envqa.store import Store

T = 1_772_460_000 * SECOND + 123_456_789  # 2 March 2026, 14:00 UTC, with more digits than a double holds


def at(seconds):
    return T + round(seconds * SECOND)


def remember(path, *records):
    with Store(path) as memory:
        memory.write(record for some in records for record in some)
    return path


def frame(seconds, camera="eye"):
    """Its red level is twice its time, so a test can tell from the pixels which one is shown."""
    jpeg = io.BytesIO()
    Image.new("RGB", (400, 300), (2 * seconds % 256, 90, 160)).save(jpeg, "JPEG", quality=95)
    return Frame(id=f"{camera}@{at(seconds)}", stamp=at(seconds), camera=camera, jpeg=jpeg.getvalue())


def step(id, deed, start, end, **more):
    action, *args = deed.split()
    return Step(id=id, action=action, args=tuple(args), start=at(start), end=None if end is None else at(end), **more)


def chores():
    yield Episode(id="old", start=at(-100), end=at(-90), task="dust the shelf")
    yield step("dust", "PickupObject cloth", -100, -90, episode="old")
    yield Episode(id="mug", start=T, end=at(40), task="chill the mug", label="chill")
    yield step("go", "GotoLocation desk", 0, 10, episode="mug")
    yield step("slip", "PickupObject mug", 10, 15, episode="mug", outcome=Outcome.FAILED, reason="it slipped")
    yield step("take", "PickupObject mug", 15, 20, episode="mug")
    yield step("cool", "CoolObject mug", 20, 40, episode="mug")
    yield step("open", "OpenObject fridge", 20, 30, episode="mug", parent_id="cool")
    yield step("close", "CloseObject fridge", 30, 40, episode="mug", parent_id="cool")
    for seconds in range(0, 41, 5):
        yield frame(seconds)
        yield Pose(stamp=at(seconds), x=min(seconds, 10) / 5, y=max(seconds - 20, 0) / 10)
    for name in ("mug", "desk"):
        yield Sighting(id=name, stamp=at(20), type=name, episode="mug", image_id=frame(20).id, box=Box(40, 30, 90, 80))


def drive():
    yield step("goal", "navigate dock", 0, 30, outcome=Outcome.FAILED, reason="no path")
    yield from (Pose(stamp=at(seconds), x=seconds / 10, y=0.0, frame_id="map") for seconds in range(31))
    yield Note(stamp=at(20), text="Planner loop missed its rate", level="warn", source="planner_server")


def long_log(count):
    """A step a minute. Every hundredth fails."""
    for number in range(count):
        outcome = Outcome.FAILED if number % 100 == 50 else Outcome.SUCCEEDED
        yield step(f"s{number}", f"deliver parcel_{number}", 60 * number, 60 * number + 30, outcome=outcome)
