"""The page, in Chromium."""

import io
import re
import threading

import pytest
from PIL import Image
from playwright.sync_api import expect

from envqa.answering.evidence import frame_evidence
from envqa.records import Episode, Note, Outcome, Pose, Sighting, Step
from envqa.records.answers import Answer, Status
from envqa.store import Store
from envqa.store.forgetting import Forgetting, Selection
from tests.envqa.viewer import sample
from tests.envqa.viewer.sample import at, remember

CURRENT_STEP = ".step[aria-current=true]"


class Ponderer:
    """Answers when it is let."""

    def __init__(self):
        self.let = threading.Event()

    def answer(self, question, timeline):
        self.let.wait()
        evidence = frame_evidence(timeline.frame(sample.frame(35).id), timeline)
        return Answer(status=Status.ANSWERED, answer="yes", sentence="I believe so.", evidence=(evidence,))


def shows_frame(page, seconds):
    expect(page.locator("#frame")).to_have_attribute("src", re.compile(f"{at(seconds)}$"))
    page.locator("#frame").evaluate("image => image.decode()")
    picture = Image.open(io.BytesIO(page.locator("#frame").screenshot())).convert("RGB")
    assert picture.getpixel((picture.width // 2, picture.height // 2))[0] == pytest.approx(2 * seconds, abs=4)


def ask(page, question):
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")


def test_an_episode_has_its_steps_frames_and_path_and_can_be_scrubbed(serve, visit, chores):
    page = visit(serve(remember(chores, [sample.frame(2, "wrist")])).url)
    expect(page.locator("#title")).to_have_text("chill the mug")
    expect(page.locator("#facts span")).to_have_text(["4 steps", "1 failed", "2 Mar 2026, 23:00", "40 s"])
    expect(page.locator(".step b")).to_have_text(["GotoLocation", "PickupObject", "PickupObject", "CoolObject"])
    shows_frame(page, 0)

    page.locator("#lanes .mark").click()
    expect(page.locator(CURRENT_STEP)).to_contain_text("it slipped")
    expect(page.locator("#plot .stop.failed")).to_have_count(1)
    shows_frame(page, 15)

    track = page.locator("#track").bounding_box()
    page.mouse.move(track["x"] + 5, track["y"] + 5)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] * 32 / 40, track["y"] + 5, steps=3)
    page.mouse.up()
    expect(page.locator(".step.nested.active")).to_contain_text("CloseObject fridge")
    expect(page.locator("#position")).to_have_text("2.00, 1.00 m in odom")
    shows_frame(page, 30)
    page.get_by_label("Which camera").select_option("wrist")
    shows_frame(page, 2)

    page.get_by_label("Find an episode").fill("SHELF dust")
    expect(page.locator("#episode-list button")).to_have_count(1)
    page.locator("#episode-list button").click()
    expect(page.locator(".step")).to_contain_text(["PickupObject cloth"])
    expect(page.locator("#camera")).to_be_hidden()
    page.go_back()
    expect(page.locator("#clock")).to_contain_text("23:00:32")


def test_evidence_is_one_click_from_its_frame_and_the_moment_has_a_link(serve, visit, chores):
    url = serve(chores).url
    page = visit(url + "#episode=", permissions=["clipboard-read", "clipboard-write"])
    ask(page, "Did you pick up the mug?")
    expect(page.locator(".sentence")).to_contain_text("Yes")
    page.locator("button.evidence").first.click()
    expect(page.locator("#title")).to_have_text("chill the mug")
    expect(page.locator(CURRENT_STEP)).to_have_attribute("data-id", "take")  # and not the one that starts as it ends
    expect(page.locator("#boxes text")).to_have_text(["mug"])
    expect(page.locator("#about")).to_have_value("all")
    shows_frame(page, 20)

    page.locator("#copy").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.endswith(f"#episode=mug&t={at(20)}&step=take")
    assert "token" not in link
    colleague = visit(url)
    colleague.goto(link)
    expect(colleague.locator(CURRENT_STEP)).to_have_attribute("data-id", "take")
    shows_frame(colleague, 20)


def test_the_log_answers_beside_a_model_that_is_still_thinking(serve, visit, chores):
    slow = Ponderer()
    page = visit(serve(chores, slow=slow).url)
    for name in ("log", "slow"):
        page.get_by_role("button", name=name, exact=True).click()
    for _ in range(7):  # more than the connections that a browser opens
        ask(page, "Did you pick up the mug?")
    expect(page.locator("[data-answerer=log] .sentence")).to_have_count(7)
    expect(page.locator("[data-answerer=slow][aria-busy=true]")).to_have_count(7)

    slow.let.set()
    log, model = page.locator(".exchange").first.locator(".answer").all()
    expect(model.locator(".sentence")).to_have_text("I believe so.")
    assert log.bounding_box()["y"] == model.bounding_box()["y"] and log.bounding_box()["x"] < model.bounding_box()["x"]
    model.locator(".evidence").click()
    shows_frame(page, 35)


@pytest.mark.parametrize("link", ["#episode=mug", "#episode="])
def test_the_suggested_questions_are_answered(serve, visit, chores, link):
    page = visit(serve(chores).url + link)
    page.get_by_role("button", name="log", exact=True).click()
    first, *others = page.locator("#examples button").all_text_contents()
    page.get_by_role("button", name=first).click()
    for question in others:
        ask(page, question)
    expect(page.locator(".answer header small", has_text="confidence")).to_have_count(len(others) + 1)


def test_it_works_by_keyboard(serve, visit, chores):
    page = visit(serve(chores).url)
    expect(page.locator(CURRENT_STEP)).to_be_visible()
    for key, step, time in [
        ("n", "slip", "15"),
        ("j", "take", "20"),
        ("ArrowRight", "cool", "25"),
        ("k", "take", "20"),
        ("p", "slip", "15"),
        ("End", "cool", "40"),
        ("Home", "go", "00"),
    ]:
        page.keyboard.press(key)
        expect(page.locator("#clock")).to_have_text(f"23:00:{time}.1")
        expect(page.locator(CURRENT_STEP)).to_have_attribute("data-id", step)
    page.locator(CURRENT_STEP).focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(CURRENT_STEP)).to_have_attribute("data-id", "slip")
    expect(page.locator(CURRENT_STEP)).to_be_focused()

    page.keyboard.type("/Did you open the fridge?\n")
    expect(page.locator(".sentence")).to_contain_text("Yes")
    page.keyboard.press("Escape")
    page.locator("#speed").select_option("64")
    page.keyboard.press(" ")
    expect(page.locator("#clock")).to_have_text("23:00:40.1")
    page.keyboard.press("]")
    expect(page.locator("#title")).to_have_text("dust the shelf")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Previous or next failure")


def test_it_fits_a_phone_in_light_and_dark(serve, visit, chores):
    phone = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
    page = visit(serve(chores).url + "#episode=old", color_scheme="dark", **phone)
    page.get_by_role("button", name="Episodes").tap()
    page.get_by_role("button", name="chill the mug").tap()
    expect(page.locator("#title")).to_have_text("chill the mug")
    ask(page, "please" * 30)
    ask(page, "Did you pick up the mug?")
    page.locator("#steps").scroll_into_view_if_needed()
    page.locator("button.evidence").first.tap()
    expect(page.locator("#camera")).to_be_in_viewport(ratio=1)
    shows_frame(page, 20)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for panel in page.locator(".panel:visible").all():
        assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")

    def brightness():
        return Image.open(io.BytesIO(page.screenshot())).convert("L").getpixel((2, 400))

    assert brightness() < 50
    page.locator("#theme").tap()
    page.reload()
    expect(page.locator("#title")).to_be_visible()
    assert brightness() > 200


def test_a_drive_without_a_camera_has_its_path_and_log_lines(serve, visit, memory_path):
    page = visit(serve(remember(memory_path, sample.drive())).url)
    expect(page.locator("#position")).to_have_text("3.00, 0.00 m in map")
    expect(page.locator("#note-list")).to_contain_text("Planner loop missed its rate")
    expect(page.locator("#camera")).to_be_hidden()
    page.locator("#plot").click()  # its middle, which is the middle of the way
    expect(page.locator("#clock")).to_have_text("23:00:15.1")
    expect(page.locator("#note-list p")).to_have_count(0)


def test_a_long_log_is_shown_as_counts_until_it_is_zoomed(serve, visit, memory_path):
    page = visit(serve(remember(memory_path, sample.long_log(2000))).url)
    expect(page.locator(".bucket.with-failures")).to_have_count(20)
    expect(page.locator(CURRENT_STEP)).to_contain_text("parcel_1999")
    assert page.locator("*").count() < 1000
    page.keyboard.press("p")
    expect(page.locator(CURRENT_STEP)).to_contain_text("parcel_1950")
    page.keyboard.type("++++")
    expect(page.locator(".bar.failed.active")).to_have_attribute("data-id", "s1950")
    page.get_by_role("button", name="Earlier").click()
    expect(page.locator(CURRENT_STEP)).to_contain_text("parcel_1910")
    expect(page.locator(".step").first).to_contain_text("parcel_1870")
    page.get_by_role("button", name="Failures only").click()
    expect(page.locator(".step")).to_have_count(20)


def test_a_year_has_its_months_and_a_step_without_an_end_reaches_the_next(serve, visit, memory_path):
    steps = [sample.step(f"s{day}", "patrol", day * 86400, None) for day in (0, 100, 400)]
    page = visit(serve(remember(memory_path, steps)).url)
    expect(page.locator("#axis span").first).to_have_text("May 2026")
    share = page.locator(".bar").first.bounding_box()["width"] / page.locator("#track").bounding_box()["width"]
    assert share == pytest.approx(1 / 4, abs=0.01)


def test_simulated_time_is_not_shown_as_1970(serve, visit, memory_path):
    page = visit(serve(remember(memory_path, [Step(id="s", action="dock", start=400 * 10**9, end=4623 * 10**8)])).url)
    expect(page.locator("#clock")).to_have_text("462.3 s")
    expect(page.locator("#axis span").first).to_have_text("400 s")
    expect(page.locator(".step time")).to_have_text("400.0 s")
    assert "1970" not in page.inner_text("body")


def test_steps_without_a_clock_are_told_apart_and_given_no_time(serve, visit, memory_path):
    origin = -(2**62)
    steps = [Step(id=f"s{n}", action=f"act{n}", start=origin + n, end=origin + n + 1, episode="e") for n in range(8)]
    page = visit(serve(remember(memory_path, steps)).url)
    page.locator(".bar[data-id=s5]").click()
    expect(page.locator(CURRENT_STEP)).to_have_text("act5")
    page.keyboard.press("j")
    expect(page.locator("#clock")).to_have_text("7 of 8")
    expect(page.locator("#facts")).to_contain_text("without a clock")


def test_it_follows_a_live_run_until_the_person_looks_back(serve, visit, memory_path):
    page = visit(serve(memory_path, live=True).url)
    expect(page.locator("#blank h1")).to_have_text("Waiting for the robot")
    running = sample.step("wave", "Wave hand", 50, None, episode="next", outcome=Outcome.RUNNING)
    remember(memory_path, sample.chores())
    shows_frame(page, 40)
    remember(memory_path, [Episode(id="next", start=at(50), task="greet"), running, sample.frame(55)])
    expect(page.locator(f"{CURRENT_STEP}.running")).to_contain_text("Wave hand")
    shows_frame(page, 55)

    page.keyboard.press("Home")
    remember(memory_path, [sample.step("wave", "Wave hand", 50, 60, episode="next"), sample.frame(60)])
    expect(page.locator(f"{CURRENT_STEP}.succeeded")).to_be_visible()
    expect(page.locator("#clock")).to_have_text("23:00:50.1")
    page.get_by_role("button", name="Follow").click()
    shows_frame(page, 60)


def test_what_is_forgotten_leaves_the_page(serve, visit, chores):
    page = visit(serve(chores).url + "#episode=chill")
    shows_frame(page, 0)
    with Store(chores) as memory:
        forgetting = Forgetting(memory)
        forgetting.forget(forgetting.rules_for(Selection(episode="mug")))
    expect(page.locator("#blank h1")).to_have_text("No such episode")
    expect(page.locator("#frame")).to_be_hidden()
    page.get_by_role("button", name="Show all of memory").click()
    expect(page.locator(".step")).to_contain_text(["PickupObject cloth"])


def test_a_lost_server_is_reported_and_found_again(serve, visit, chores):
    page = visit(serve(chores).url + "#episode=mug&t=soon&since=9&until=1")
    expect(page.locator("#clock")).to_have_text("23:00:00.1")
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("does not reply")
    page.keyboard.press("End")
    page.context.set_offline(False)
    shows_frame(page, 40)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_token_becomes_a_cookie_for_each_viewer_and_leaves_the_address(serve, browser, chores):
    urls = [serve(chores).url for _ in range(2)]
    with browser.new_context() as context:
        page = context.new_page()
        for url in urls:
            page.goto(url.partition("?")[0])
            expect(page.locator("h1")).to_have_text("A token is needed")
            page.goto(f"{url}#episode=mug")
            expect(page.locator("#title")).to_have_text("chill the mug")
            assert "token" not in page.url and not page.evaluate("document.cookie")
        for url in urls:
            page.goto(url.partition("?")[0])
            expect(page.locator("#title")).to_have_text("chill the mug")


def test_recorded_text_stays_text(serve, visit, memory_path):
    text = "<img/src=x/onerror=alert(1)>\"'&amp;#?%"
    records = [
        Episode(id=text, start=at(0), end=at(9), task=text, scene=text),
        Step(
            id=text,
            action=text,
            args=(text,),
            start=at(0),
            end=at(9),
            episode=text,
            outcome=Outcome.FAILED,
            reason=text,
        ),
        sample.frame(0, camera=text),
        Sighting(id="v", stamp=at(0), type=text, episode=text, image_id=sample.frame(0, camera=text).id),
        Pose(stamp=at(0), x=0.0, y=0.0, frame_id=text),
        Note(stamp=at(0), text=text, source=text, level="error"),
    ]
    page = visit(serve(remember(memory_path, records)).url)
    ask(page, text)
    page.locator(".step").click()
    for place in ("#title", "#facts", "#episode-list", ".reason", ".bar", "#in-view", "#position", "#note-list", "h3"):
        expect(page.locator(place)).to_contain_text(text)
    expect(page).to_have_url(re.compile("step="))
    page.reload()
    shows_frame(page, 0)
    expect(page.locator("img[onerror]")).to_have_count(0)
