"""Searching and deciding, over plain colours, with stand-ins for the models. test_vlm.py has the real ones."""

import io

import numpy as np
import pytest
from PIL import Image, ImageColor

from envqa.answering.log import LogAnswerer
from envqa.answering.router import Router
from envqa.records import Frame, Pose, Sighting, Step
from envqa.records.answers import Question, Status
from envqa.records.stamps import SECOND, from_iso
from envqa.records.timeline import Span
from envqa.store import Store
from envqa.store.forgetting import Forgetting, Selection
from envqa_vision.models.regions import REGIONS
from envqa_vision.vlm import search
from envqa_vision.vlm.answerer import VlmAnswerer
from envqa_vision.vlm.indexing import index_frames, packed, unpacked
from envqa_vision.vlm.looking import ObjectFinder
from envqa_vision.vlm.search import FrameSearch

T = from_iso("2026-03-02T14:00:00")


def unit(rgb):
    return np.float32(rgb) / np.linalg.norm(np.float32(rgb))


def colour_in(text):
    return unit(ImageColor.getrgb(next((word for word in text.split() if word in ImageColor.colormap), "white")))


class Colours:
    embedded = 0
    batch_size = 1

    def of_pictures(self, pictures):
        return np.stack([self.of_picture(picture) for picture in pictures])

    def of_picture(self, picture):
        self.embedded += 1
        return unit(picture.getpixel((0, 0)))[None]

    def of_text(self, text):
        return colour_in(text)

    def log_odds_of_yes(self, picture, question):
        """Sure of the very colour, unsure at 45 degrees from it."""
        return 10 * float(unit(picture.getpixel((0, 0))) @ colour_in(question) - 0.73)

    def reply(self, picture, question):
        return "A Vase.", 0.5


def frames(*colours, first=0):
    for second, colour in enumerate(colours, first):
        Image.new("RGB", (8, 8), colour).save(jpeg := io.BytesIO(), "JPEG")
        yield Frame(id=str(second), stamp=T + second * SECOND, camera="eye", jpeg=jpeg.getvalue())


def remembered(*colours, indexed=True):
    memory = Store()
    memory.write(frames(*colours))
    list(index_frames(memory, "colours", Colours) if indexed else ())
    return memory


def camera(most_embedded=0, model=None, most_if_temporary=0):
    model = model or Colours()
    search = FrameSearch("colours", lambda: model, most_embedded, most_if_temporary)
    object_finder = ObjectFinder(search, lambda: model, None)
    return VlmAnswerer(lambda: object_finder, LogAnswerer())


def ask(text, memory, answerer=None):
    return (answerer or camera()).answer(Question(text, now=T + 3600 * SECOND), memory)


def test_a_byte_a_value_keeps_a_cosine():
    vectors = np.random.default_rng(0).normal(size=(17, 768)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert np.abs(unpacked(packed(vectors), 768) @ vectors[0] - vectors @ vectors[0]).max() < 0.002


def test_yes_no_and_cannot_tell_each_cite_a_frame():
    memory = remembered("lime", "red", "lime")
    yes, no, unsure = (ask(f"Did you see a {colour} box?", memory) for colour in ("red", "blue", "magenta"))
    assert [(a.status, a.answer) for a in (yes, no, unsure)] == [
        ("answered", "yes"),
        ("answered", "no"),
        ("unknown", ""),
    ]
    assert (
        yes.evidence[0].image_id == unsure.evidence[0].image_id == "1"
        and no.evidence
        and "can't tell" in unsure.sentence
    )
    assert ask("Did you see a blue box or a red box?", memory).answer == "red box"


def test_it_tells_when_and_from_where():
    memory = remembered("lime", "red", "lime", "red", "lime")
    memory.write([Pose(stamp=T, x=1, y=2, frame_id="map"), Pose(stamp=T + 2 * SECOND, x=5, y=6, place="dock")])
    last = ask("When did you last see the red bin, and where were you?", memory)
    assert from_iso(last.answer) == T + 3 * SECOND and "dock" in last.sentence and last.evidence[0].pose.x == 5
    assert ask("Where did you first see the red bin?", memory).answer == "1.00,2.00"
    assert ask("When did you last see the blue bin?", memory).status is Status.UNKNOWN


def test_the_last_view_is_found_among_more_views_than_the_short_list_holds(monkeypatch):
    monkeypatch.setattr(search, "SHORT_LIST", 3)
    memory = remembered(*["red"] * 10, "#ff1800", "lime")
    assert ask("When did you last see the red bin?", memory).evidence[0].image_id == "10"


def test_only_frames_of_the_named_time_are_searched():
    memory = remembered("red", "lime", "blue")
    memory.write([Step(id="s", action="OpenObject", args=("fridge",), start=T + SECOND, end=T + SECOND)])
    answerer = camera()
    answers = [
        ask(f"Did you see a {colour} box {side} you opened the fridge?", memory, answerer).answer
        for side in ("before", "after")
        for colour in ("red", "blue")
    ]
    assert answers == ["yes", "no", "no", "yes"]


def test_two_things_are_denied_only_if_each_was_searched_for_in_every_frame():
    memory, answerer = remembered("red", "lime", indexed=False), camera(most_embedded=1)
    first, again = (ask("Did you see a red box or a royalblue box?", memory, answerer) for _ in range(2))
    assert (first.status, again.answer) == (Status.UNKNOWN, "red box") and "searched 1 of 2" in first.sentence


def test_unindexed_frames_get_bounded_work_and_no_denial_until_all_are_searched():
    memory, model = remembered(*["lime"] * 10, indexed=False), Colours()
    answerer = camera(4, model)
    for searched in (4, 8):
        answer = ask("Did you see a red box?", memory, answerer)
        assert answer.status is Status.UNKNOWN and f"searched {searched} of 10 frames" in answer.sentence
        assert model.embedded == searched
    assert ask("Did you see a red box?", memory, answerer).answer == "no"
    assert memory.vectors("colours").counts() == (0, 10)


def test_a_memory_that_nobody_can_index_is_searched_until_the_answer_is_known(tmp_path):
    def asked(colour, memory, most=10):
        model = Colours()
        return ask(f"Did you see a {colour} box?", memory, camera(4, model, most)).answer, model.embedded

    temporary = remembered(*["lime"] * 10, indexed=False)
    assert (asked("red", temporary), asked("lime", temporary)) == (("no", 10), ("yes", 4))
    assert asked("red", temporary, most=9) == ("", 4)
    with Store(tmp_path / "m.db") as stored:
        stored.write(frames(*["lime"] * 10))
        assert asked("red", stored) == ("", 4)


def test_frames_that_are_indexed_later_are_found_and_forgotten_ones_are_not():
    memory, answerer = remembered("lime"), camera()
    memory.write(frames("red", first=1))
    assert "Indexing is behind" in ask("Did you see a red box?", memory, answerer).sentence
    list(index_frames(memory, "colours", Colours))
    assert ask("Did you see a red box?", memory, answerer).answer == "yes"
    Forgetting(memory).forget(Forgetting(memory).rules_for(Selection(since=T + SECOND)))
    answer = ask("Did you see a red box?", memory, answerer)
    assert answer.answer == "no" and "not in my memory" in answer.sentence
    assert ask("Did you see a lime box?", remembered("blue"), answerer).answer == "no"


def test_a_close_up_settles_what_the_whole_frame_leaves_open():
    class Regions(Colours):
        def of_picture(self, picture):
            corners = ((round(left * picture.width), round(top * picture.height)) for left, top, _, _ in REGIONS)
            return np.stack([unit(picture.getpixel(point)) for point in ((0, 0), *corners)])

    picture, memory = Image.new("RGB", (140, 140), "yellow"), Store()
    picture.paste("#ff3000", (64, 64, 140, 140))
    picture.paste("red", (96, 96, 140, 140))
    picture.save(jpeg := io.BytesIO(), "JPEG")
    memory.write([Frame(id="f", stamp=T, camera="eye", jpeg=jpeg.getvalue())])
    assert ask("Did you see a red box?", memory, camera(1, Colours())).status is Status.UNKNOWN
    assert ask("Did you see a red box?", memory, camera(1, Regions())).answer == "yes"


def test_a_damaged_frame_stops_neither_indexing_nor_an_answer():
    memory = remembered("red", indexed=False)
    memory.write([Frame(id="bad", stamp=T + SECOND, camera="eye", jpeg=b"\xff\xd8 cut short")])
    assert len(list(index_frames(memory, "colours", Colours))) == 2
    assert ask("Did you see a red box?", memory).answer == "yes"
    assert ask("What do you see?", memory).status is Status.UNKNOWN


def test_in_batches_each_frame_still_gets_its_own_vectors():
    class Batching(Colours):
        batch_size = 3

    def stored(model):
        memory = remembered("red", "lime", indexed=False)
        memory.write([Frame(id="bad", stamp=T + 2 * SECOND, camera="eye", jpeg=b""), *frames("blue", "cyan", first=3)])
        list(index_frames(memory, "colours", model))
        return dict(memory.vectors("colours").stored(list(range(1, 6))))

    assert stored(Batching) == stored(Colours) and len(set(stored(Batching).values())) == 5


def test_the_model_works_with_no_lock_held_and_on_the_newest_frame_first(tmp_path):
    memory, recorder = Store(tmp_path / "m.db"), Store(tmp_path / "m.db")
    memory.write(frames("red", "lime"))

    class Interrupted(Colours):
        def of_picture(self, picture):
            with recorder.transaction(max_wait=0):
                assert not memory.connection.in_transaction
            return super().of_picture(picture)

    next(index_frames(memory, "colours", Interrupted))
    assert memory.vectors("colours").lacking(9) == memory.vectors("colours").numbers(Span())[:1]


@pytest.mark.parametrize(("has_sightings", "expected"), [(False, ("vlm", "a vase")), (True, ("log", "nothing"))])
def test_auto_asks_the_camera_when_the_logs_nothing_rests_on_no_sighting(has_sightings, expected):
    memory = remembered("red")
    memory.write([Step(id="s", action="GotoLocation", args=("table",), start=T, end=T)])
    memory.write([Sighting(id="v", stamp=T, type="table")] * has_sightings)
    answer = Router(extra={"vlm": camera()}).ask(Question("What was on the red table?"), memory)
    assert (answer.answerer, answer.answer) == expected


def test_a_replaced_memory_is_indexed_and_searched_by_its_own_frames(tmp_path):
    def best():
        with memory.snapshot():
            return finder.find(unit((255, 0, 0)), memory, Span())[0][0]

    with Store(tmp_path / "backup.db") as backup:
        backup.write(frames("blue", "green", "red"))
    with Store(tmp_path / "m.db") as memory:
        memory.write(frames("red", "green", "blue"))
        finder, indexing = FrameSearch("colours", Colours, 3), index_frames(memory, "colours", Colours)
        assert best().number == 1
        next(indexing)
        backup.path.replace(memory.path)
        list(indexing)
        assert best().number == 3 and best().score > 0.99
