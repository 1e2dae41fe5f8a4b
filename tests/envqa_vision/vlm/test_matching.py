"""Matching, close-ups and boxes, with a stand-in that sees a common thing wherever a picture has its colour."""

import io

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

from envqa.answering.log import LogAnswerer
from envqa.records import Frame
from envqa.records.answers import Question
from envqa.records.stamps import SECOND, from_iso
from envqa.store import Store
from envqa_vision.models.regions import REGIONS, WINDOWS, WINDOWS_A_SIDE, cropped
from envqa_vision.vlm.answerer import VlmAnswerer
from envqa_vision.vlm.calibration import OF_A_MATCH, Calibration
from envqa_vision.vlm.common_things import CAPTIONS, VECTORS, caption
from envqa_vision.vlm.looking import ObjectFinder
from envqa_vision.vlm.matching import Matcher
from envqa_vision.vlm.search import FrameSearch

T = from_iso("2026-03-02T14:00:00")
MEASURED = Calibration()
KNOWN = dict(zip(CAPTIONS, load_file(VECTORS)["vectors"].astype(np.float32), strict=True))
_DUAL = np.linalg.pinv(np.stack(list(KNOWN.values()))).T  # each has a product of 1 with its caption, and 0 with others
WALL, CUP, RED = (_DUAL[CAPTIONS.index(caption(thing))] for thing in ("wall", "cup", "red object"))


class RedCups:
    """Whatever is red is a red cup, the more clearly the more of a part it fills."""

    batch_size = 1

    def __init__(self, says=0.0):
        self.says, self.looks = says, 0

    def of_pictures(self, pictures):
        return np.stack([self._parts(picture, ((0, 0, 1, 1), *REGIONS)) for picture in pictures])

    def of_windows(self, picture):
        return self._parts(picture, WINDOWS).reshape(WINDOWS_A_SIDE, WINDOWS_A_SIDE, -1)

    def _parts(self, picture, areas):
        shares = np.array([[np.mean(np.asarray(cropped(picture, area))[..., 1] < 128)] for area in areas], np.float32)
        return 0.1 * (1 - shares) * WALL + 0.3 * shares * (CUP + RED)

    def of_text(self, text):
        return KNOWN.get(text, KNOWN[caption("cup")])

    def log_odds_of_yes(self, picture, question):
        self.looks += 1
        return self.says


def ask(text, *boxes, model=None, of_a_look=MEASURED):
    """About one frame of 280 pixels a side for each box."""
    memory, model = Store(), model or RedCups()
    for n, box in enumerate(boxes):
        picture = Image.new("RGB", (280, 280), "white")
        picture.paste("red", box)
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=95)
        memory.write([Frame(id=str(n), stamp=T + n * SECOND, camera="eye", jpeg=jpeg.getvalue())])
    finder = ObjectFinder(FrameSearch("cups", lambda: model, 9), lambda: model, of_a_look)
    return VlmAnswerer(lambda: finder, LogAnswerer()).answer(Question(text), memory)


NOTHING, LARGE = (0, 0, 0, 0), (140, 0, 260, 100)


def test_a_yes_points_at_the_thing_and_a_no_at_nothing():
    model = RedCups()
    yes, no = (ask(f"Did you see a {thing}?", NOTHING, LARGE, model=model) for thing in ("cup", "dog"))
    (evidence,) = yes.evidence
    assert (yes.answer, evidence.image_id) == ("yes", "1") and evidence.text.endswith("a cup, at the top right")
    assert evidence.box == pytest.approx(np.array(LARGE) / 280, abs=0.05)
    assert (no.answer, no.evidence[0].box, model.looks) == ("no", None, 0)


def test_a_close_up_finds_a_small_thing_and_its_box_is_in_the_whole_frame(monkeypatch):
    small = (42, 222, 58, 242)
    answer = ask("Did you see a cup?", small)
    assert answer.answer == "yes" and answer.evidence[0].box == pytest.approx(np.array(small) / 280, abs=0.04)
    monkeypatch.setattr("envqa_vision.vlm.looking.CLOSE_UP_BETWEEN", (0, 0))
    assert ask("Did you see a cup?", small).answer != "yes"


def test_a_lone_window_counts_for_less_than_several_together():
    cup = Matcher(RedCups()).description("cup")
    lone, several = np.tile(0.1 * WALL, (2, WINDOWS_A_SIDE, WINDOWS_A_SIDE, 1))
    lone[4, 4], several[4:6, 4:6] = 0.12 * CUP, 0.08 * CUP
    assert cup.match(lone).peak_score > cup.match(several).peak_score
    assert OF_A_MATCH.probability(cup.match(lone).score) < 0.5 < OF_A_MATCH.probability(cup.match(several).score)


def test_a_thing_of_another_colour_is_denied():
    assert [ask(f"Did you see a {colour} cup?", LARGE).answer for colour in ("red", "blue", "grey")] == [
        "yes",
        "no",
        "no",
    ]


@pytest.mark.parametrize(("says", "box", "short"), [(5, LARGE, "yes"), (-5, LARGE, "no"), (5, NOTHING, "no")])
def test_a_relation_needs_both_a_match_and_the_readers_word(says, box, short):
    assert ask("Did you see a cup on the table?", box, model=RedCups(says)).answer == short


@pytest.mark.parametrize(("says", "box", "short"), [(-5, LARGE, "no"), (5, NOTHING, "yes")])
def test_a_reader_that_the_user_chose_decides(says, box, short):
    assert ask("Did you see a cup?", box, model=RedCups(says), of_a_look=None).answer == short


def test_the_first_and_last_views_lead():
    boxes = NOTHING, LARGE, (0, 0, 140, 140), LARGE, NOTHING
    cited = [ask(f"When did you {end} see the cup?", *boxes).evidence[0].image_id for end in ("first", "last")]
    assert cited == ["1", "3"]


@pytest.mark.parametrize("text", ["Did you see anyone?", "Have you seen somebody?", "When did you last see anybody?"])
def test_anyone_is_a_person(text):
    assert "I did not see a person" in ask(text, NOTHING).sentence
