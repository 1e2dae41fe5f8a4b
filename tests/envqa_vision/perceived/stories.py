"""A story that is written by hand. Run as a module, this writes the stored sample of its format."""

from pathlib import Path

from envqa.records import Box, Sighting, Step
from envqa_vision.perceived.model.story import Belief, Story

SAMPLE = Path(__file__).parents[2] / "samples" / "story-v1.zlib"
START = 1_800_000_000 * 10**9


def step(number, action, *args):
    start = START + number * 10**9
    return Step(
        id=f"s{number}", action=action, args=args, start=start, end=start + 10**9, episode="e", source="perceived"
    )


def sighting(name, colour):
    where = {"stamp": START, "episode": "e", "image_id": "f0", "box": Box(1, 2, 30, 40)}
    return Sighting(id=name, type=name, object_id=name, place="countertop", attributes=(f"colour:{colour}",), **where)


STORY = Story(
    last_frame="f9",
    frames=10,
    start=START,
    end=START + 3 * 10**9,
    steps=[step(0, "OpenObject", "fridge"), step(1, "SliceObject", "tomato"), step(2, "BreakObject", "mug")],
    beliefs={
        "s0": Belief(1.0, {"OpenObject": 1.0}, [{"fridge": 1.0}]),
        "s1": Belief(1.0, {"SliceObject": 1.0}, [{"tomato": 0.6, "apple": 0.4}]),
        "s2": Belief(0.9, {"BreakObject": 1.0}, [{"mug": 1.0}]),
    },
    sightings=[sighting("pot", "red"), sighting("ladle", "blue")],
    confidence={"pot": {"place": 0.9, "colour": 0.8}, "ladle": {"place": 0.9, "colour": 1.0}},
    presence={"pot": 1.0, "ladle": 0.3},
)

if __name__ == "__main__":
    SAMPLE.write_bytes(STORY.packed())
