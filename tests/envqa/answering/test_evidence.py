"""Where in its frame a piece of evidence points."""

import numpy as np
import pytest

from envqa.answering.log import LogAnswerer
from envqa.io.video import jpeg
from envqa.records import Box, Frame, Sighting
from envqa.records.answer_json import as_json
from envqa.records.answers import Question
from envqa.records.stamps import SECOND, from_iso
from envqa.store import Store

T = from_iso("2026-03-02T14:00:00")
GREY = jpeg.encode(np.full((100, 200, 3), 128, np.uint8))


def answer_about(box, image_id="left", image=GREY):
    memory = Store()
    memory.write([Frame(id="left", stamp=T, camera="left", jpeg=image)])
    memory.write([Frame(id="right", stamp=T + SECOND, camera="right", jpeg=GREY)])
    memory.write([Sighting(id="s", stamp=T + SECOND, type="mug", image_id=image_id, box=box)])
    return LogAnswerer().answer(Question("Did you see a mug?"), memory)


@pytest.mark.parametrize(
    ("given", "cited"),
    [
        ((Box(20, 30, 100, 55),), ("left", (0.1, 0.3, 0.5, 0.55))),
        ((Box(150, 0, 400, 120),), ("left", (0.75, 0, 1, 1))),
        ((Box(300, 0, 400, 50),), ("left", None)),
        ((Box(20, 30, 100, 55), "left", b"damaged"), ("left", None)),
        ((Box(20, 30, 100, 55), "not kept"), ("right", None)),
        ((None,), ("right", None)),
    ],
)
def test_a_sightings_box_is_given_in_fractions_of_its_own_frame(given, cited):
    (evidence,) = as_json(answer_about(*given), with_rows=False)["evidence"]
    assert (evidence["image_id"], evidence["box"]) == cited


def test_a_box_crosses_the_service():
    messages = pytest.importorskip("envqa.nodes.ask_messages")
    answer = answer_about(Box(20, 30, 100, 55))
    response = messages.response_from(answer)
    assert response.evidence[0].text.endswith(" [box 0.100 0.300 0.500 0.550]")
    assert messages.answer_from(response).evidence == answer.evidence
