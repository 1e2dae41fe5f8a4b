"""The page, in Chromium."""

import io
import re
from dataclasses import replace
from itertools import combinations

import pytest
from PIL import Image
from playwright.sync_api import expect

from envqa.records import Episode, Note, Outcome, Pose, Sighting, Step
from envqa.records.types import Quantity, Signal
from envqa.store import Store
from envqa.store.forgetting import Forgetting, Selection
from tests.envqa.report import shifts
from tests.envqa.viewer import sample
from tests.envqa.viewer.browsing import CURRENT_STEP, PHONE, ask, go_to, is_uncovered, show_tab, shows_frame
from tests.envqa.viewer.sample import at, remember


def test_an_episode_has_its_steps_frames_and_path_and_can_be_scrubbed(serve, visit, chores):
    page = visit(serve(remember(chores, [sample.frame(2, "wrist")])).url)
    expect(page.locator("#title")).to_have_text("chill the mug")
    expect(page.locator("#facts span")).to_have_text(["4 steps", "1 failed", "2 Mar 2026, 23:00", "40 s"])
    show_tab(page, "Steps")
    expect(page.locator(".step b")).to_have_text(["GotoLocation", "PickupObject", "PickupObject", "CoolObject"])
    shows_frame(page, 0)

    page.locator("#pins .pin").click()
    expect(page.locator(".incident[aria-expanded=true]")).to_contain_text("it slipped")
    show_tab(page, "Steps")
    expect(page.locator(CURRENT_STEP)).to_contain_text("it slipped")
    expect(page.locator("#plot .mark")).to_have_count(1)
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

    page.get_by_label("Find a run or an episode").fill("SHELF dust")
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


def test_it_works_by_keyboard(serve, visit, chores):
    page = visit(serve(chores).url)
    expect(page.locator(".incident")).to_be_visible()
    page.keyboard.press("s")
    expect(page.locator(CURRENT_STEP)).to_be_focused()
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
    expect(page.get_by_role("dialog")).to_contain_text("Previous or next incident")


def test_it_fits_a_phone_in_light_and_dark(serve, visit, chores):
    page = visit(serve(chores).url + "#episode=old", color_scheme="dark", **PHONE)
    page.get_by_role("button", name="Runs and episodes").tap()
    page.get_by_role("button", name="chill the mug").tap()
    expect(page.locator("#title")).to_have_text("chill the mug")
    ask(page, "please" * 30)
    ask(page, "Did you pick up the mug?")
    expect(page.locator(".sentence").first).to_contain_text("Yes")
    expect(page.locator(".sentence").first).to_be_in_viewport(ratio=1)
    page.locator("button.evidence").first.tap()
    expect(page.locator(CURRENT_STEP)).to_have_attribute("data-id", "take")
    assert is_uncovered(page.locator(CURRENT_STEP))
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
    command = Signal(name="/cmd_vel/speed", topic="/cmd_vel", quantity=Quantity.COMMANDED_SPEED, unit="m/s")
    page = visit(serve(remember(memory_path, sample.drive(), shifts.readings(command, {0: 0.1}, end=30))).url)
    expect(page.locator("[data-signal=Speed] b")).to_have_text("Commanded speed")
    expect(page.locator("#position")).to_have_text("3.00, 0.00 m in map")
    show_tab(page, "Log")
    expect(page.locator(".line[aria-current=true]")).to_contain_text("Planner loop missed its rate")
    expect(page.locator("#camera")).to_be_hidden()
    page.locator("#plot").click()  # its middle, which is the middle of the way
    expect(page.locator("#clock")).to_have_text("23:00:15.1")
    expect(page.locator(".line[aria-current=true]")).to_have_count(0)


def test_a_long_log_is_shown_as_counts_until_it_is_zoomed(serve, visit, memory_path):
    page = visit(serve(remember(memory_path, sample.long_log(2000))).url)
    expect(page.locator(".bucket.with-failures")).to_have_count(20)
    show_tab(page, "Steps")
    expect(page.locator(CURRENT_STEP)).to_contain_text("parcel_1999")
    assert page.locator("*").count() < 1200
    page.keyboard.press("p")
    expect(page.locator(CURRENT_STEP)).to_contain_text("parcel_1950")
    page.keyboard.type("++++")
    expect(page.locator(".bar.failed.active")).to_have_attribute("data-id", "s1950")
    page.get_by_role("button", name="Earlier").click()
    expect(page.locator(CURRENT_STEP)).to_contain_text("parcel_1910")
    expect(page.locator(".step").first).to_contain_text("parcel_1870")
    page.get_by_role("button", name="Failures and incidents").click()
    expect(page.locator(".step")).to_have_count(20)

    page.set_viewport_size({"width": 1280, "height": 500})
    page.keyboard.press("0")
    for share, nearest in ((0.06, "s50"), (0.99, "s1950")):
        page.locator("#axis").click(position={"x": share * page.locator("#axis").bounding_box()["width"], "y": 5})
        expect(page.locator(f".step[data-id={nearest}]")).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".step[data-id=s50]")).not_to_be_in_viewport()


@pytest.mark.parametrize("outcome", [Outcome.FAILED, Outcome.SUCCEEDED])
def test_the_filter_of_failures_keeps_the_steps_in_which_an_incident_fell(serve, visit, memory_path, outcome):
    steps = [
        sample.step("calm", "navigate dock", 0, 10),
        sample.step("bumped", "navigate shelf", 15, 25),
        sample.step("lift", "lift pallet", 30, 35, outcome=outcome),
        sample.step("halted", "navigate bay", 40, 60),
        sample.step("stop", "emergency_stop", 50, None),
    ]
    bumps = shifts.readings(shifts.BUMPER, {0: False, 20: True, 21: False, 80: True, 81: False})
    page = visit(serve(remember(memory_path, shifts.run(1, steps, bumps))).url)
    show_tab(page, "Steps")
    expect(page.locator(".step")).to_have_count(5)
    page.get_by_role("button", name="Failures and incidents").click()
    failed = ["lift pallet"] * (outcome is Outcome.FAILED)
    expect(page.locator(".step")).to_have_count(3 + len(failed))
    expect(page.locator(".step")).to_contain_text(["navigate shelf", *failed, "navigate bay", "emergency_stop"])
    expect(page.locator(".step").first.get_by_role("img", name="Collision")).to_be_visible()
    expect(page.locator("#step-note")).to_have_text("1 incident fell outside any step: see Incidents.")


def test_a_year_has_its_months_and_a_step_without_an_end_reaches_the_next(serve, visit, memory_path):
    steps = [sample.step(f"s{day}", "patrol", day * 86400, None) for day in (0, 100, 400)]
    page = visit(serve(remember(memory_path, steps)).url)
    expect(page.locator("#axis span").first).to_have_text(re.compile("(Apr|May|Jul) 2026"))
    share = page.locator(".bar").first.bounding_box()["width"] / page.locator("#track").bounding_box()["width"]
    assert share == pytest.approx(1 / 4, abs=0.01)


def test_simulated_time_is_not_shown_as_1970(serve, visit, memory_path):
    page = visit(serve(remember(memory_path, [Step(id="s", action="dock", start=400 * 10**9, end=4623 * 10**8)])).url)
    expect(page.locator("#clock")).to_have_text("462.3 s")
    expect(page.locator("#axis span").first).to_have_text("400 s")
    expect(page.locator(".step time")).to_have_text("400.0 s")
    expect(page.locator("#zone")).to_have_text("by the recording's clock")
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
    ask(page, "Did you pick up the mug?")
    expect(page.locator(".sentence")).to_contain_text("Yes")
    with Store(chores) as memory:
        forgetting = Forgetting(memory)
        forgetting.forget(forgetting.rules_for(Selection(episode="mug")))
    expect(page.locator("#blank h1")).to_have_text("No such episode")
    expect(page.locator("#frame")).to_be_hidden()
    expect(page.locator(".exchange")).to_have_count(0)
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
    page.locator(".incident").click()
    expect(page.locator(".circumstances")).to_contain_text(text)
    show_tab(page, "Log")
    expect(page.locator("#note-list")).to_contain_text(text)
    show_tab(page, "Steps")
    page.locator(".step").click()
    for place in ("#title", "#facts", "#episode-list", ".reason", ".bar", "#in-view", "#position", "#map-key", "h3"):
        expect(page.locator(place)).to_contain_text(text)
    expect(page).to_have_url(re.compile("step="))
    page.reload()
    shows_frame(page, 0)
    expect(page.locator("img[onerror]")).to_have_count(0)


def test_a_camera_that_ran_only_in_the_middle_is_offered(serve, visit, memory_path):
    frames = [*map(sample.frame, range(230)), sample.frame(115, "wrist")]
    page = visit(serve(remember(memory_path, frames)).url)
    page.get_by_label("Which camera").select_option("wrist")
    shows_frame(page, 115)


def test_a_line_after_all_else_is_within_reach(serve, visit, chores):
    page = visit(serve(remember(chores, [Note(stamp=at(70), text="Base lost power", level="fatal")])).url)
    expect(page.locator("#clock")).to_have_text("23:01:10.1")
    page.keyboard.press("Home")
    page.locator("#line-marks [data-level=fatal]").click()
    expect(page.locator(".line[aria-current=true]")).to_contain_text("Base lost power")


def test_a_log_alone_is_shown_searched_and_filtered(serve, visit, memory_path):
    lines = [("info", "pump", "Öl ist warm"), ("warn", "pump", "100% load"), ("error", "arm", "Öl\nverloren")]
    notes = [Note(stamp=at(n), level=level, source=node, text=text) for n, (level, node, text) in enumerate(lines)]
    page = visit(serve(remember(memory_path, notes)).url)
    shown = page.locator(".line span")
    expect(shown).to_have_count(3)
    assert shown.last.inner_text() == "Öl\nverloren"
    for search, level, node, found in [
        ("öl", "", "", [0, 2]),
        ("öl", "warn", "", [2]),
        ("", "warn", "pump", [1]),
        ("%", "", "", [1]),
        ("pump WARM", "", "", [0]),
    ]:
        page.get_by_label("Search the log").fill(search)
        page.get_by_label("Level").select_option(level)
        page.get_by_label("Node").select_option(node)
        expect(shown).to_have_text([lines[n][2] for n in found])
    shown.click()
    expect(page.locator("#clock")).to_have_text("23:00:00.1")


def test_the_line_of_the_moment_stays_in_view_as_its_list_shrinks(serve, visit, memory_path):
    page = visit(serve(remember(memory_path, (Note(stamp=at(n), text=f"line {n}") for n in range(40)))).url)
    expect(page.locator(".line[aria-current=true]")).to_be_in_viewport(ratio=0.9)
    page.set_viewport_size({"width": 1280, "height": 720})
    expect(page.locator(".line[aria-current=true]")).to_be_in_viewport(ratio=0.9)


def test_a_glitch_is_left_out_of_the_speed_with_a_word_and_no_plot_slopes(serve, visit, memory_path):
    page = visit(serve(remember(memory_path, shifts.run(1, shifts.jolted(), shifts.crash()))).url)
    expect(page.locator("#plot-note")).to_contain_text("leapt to 9 m/s")
    page.get_by_label("Plot another signal").select_option("/odom/speed")
    go_to(page, "23:00:50.5")
    expect(page.locator("[data-signal=Speed] output")).to_have_text("0.5 m/s")
    expect(page.locator("[data-signal='/odom/speed'] output")).to_have_text("9 m/s")

    page.add_init_script("""
        const { lineTo } = Path2D.prototype;
        window.strokes = [];
        Path2D.prototype.lineTo = function (x, y) {
            if (this.last) strokes.push(this.last[0] === x || this.last[1] === y ? "square" : "sloping");
            lineTo.call(this, ...(this.last = [x, y]));
        };""")
    page.goto(page.locator("#report").evaluate("it => it.href"))
    expect(page.locator("#gaps")).to_contain_text("leapt to 9 m/s")
    expect(page.locator("[data-label='Top speed']")).to_have_text("0.50 m/s without glitches")
    page.wait_for_function("() => strokes.length > 10")
    assert set(page.evaluate("strokes")) == {"square"}


def test_of_episodes_that_overlap_a_step_has_its_own_frame(serve, visit, memory_path):
    records = [
        *(Episode(id="a", start=at(0), end=at(60)), Episode(id="b", start=at(5), end=at(45))),
        *(sample.step("a1", "wash cup", 0, 15, episode="a"), sample.step("a2", "dry cup", 30, 48, episode="a")),
        *(sample.step("b1", "cut bread", 18, 28, episode="b"), sample.step("b2", "drop it", 40, 45, episode="b")),
        *(replace(sample.frame(seconds), episode="a") for seconds in (0, 22, 31, 59)),
        *(replace(sample.frame(seconds), episode="b") for seconds in (8, 19, 44)),
    ]
    page = visit(serve(remember(memory_path, records)).url + "#episode=")
    for time, step, seconds in [("11", "a1", 0), ("25", "b1", 19), ("46", "a2", 31), ("55", "a2", 31)]:
        go_to(page, f"23:00:{time}")
        expect(page.locator("#clock")).to_have_text(f"23:00:{time}.0")
        expect(page.locator(CURRENT_STEP)).to_have_attribute("data-id", step)
        shows_frame(page, seconds)


def test_failures_inside_a_long_step_come_in_order_and_what_runs_is_marked(serve, visit, memory_path):
    failed = {"outcome": Outcome.FAILED, "reason": "first line\nsecond line"}
    times = {"long": (1, 50), "short": (10, 15), "other": (20, 25)}
    steps = [sample.step(name, f"try {name}", *ends, **failed) for name, ends in times.items()]
    page = visit(serve(remember(memory_path, steps, [sample.step("last", "rest", 55, 58)])).url + "#episode=&t=0")
    expect(page.locator(".incident time")).to_have_text(["23:00:15", "23:00:25", "23:00:50"])
    show_tab(page, "Steps")
    for key, step in zip("nnnpp", ("short", "other", "long", "other", "short"), strict=True):
        page.keyboard.press(key)
        expect(page.locator("#clock")).to_have_text(f"23:00:{times[step][1]}.1")
        expect(page.locator(CURRENT_STEP)).to_have_attribute("data-id", step)
    go_to(page, "23:00:30")
    expect(page.locator(CURRENT_STEP)).to_have_attribute("data-id", "long")
    assert page.locator(".reason").first.inner_text() == "first line\nsecond line"

    page.locator(".step[data-id=short]").click()
    page.keyboard.press(" ")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Pause")
    expect(page.locator("#clock")).not_to_have_text("23:00:15.1")


def test_episodes_are_found_in_any_script_and_the_keys_reach_past_the_list(serve, visit, memory_path):
    tasks = ["Öl holen", "Доставить чай", *(f"round {n}" for n in range(2, 60))]
    episodes = [Episode(id=f"e{n}", start=at(n), end=at(n + 1), task=task) for n, task in enumerate(tasks)]
    page = visit(serve(remember(memory_path, episodes)).url + "#episode=e10")
    expect(page.locator("#episode-list button")).to_have_count(50)
    for keys, number in (("]]", 8), ("[", 9)):
        page.keyboard.type(keys)
        expect(page.locator("#title")).to_have_text(f"round {number}")
        expect(page.locator(f".episode[data-id=e{number}][aria-current=true]")).to_be_in_viewport()
    for words, task in (("öl", tasks[0]), ("доставить", tasks[1]), ("O\u0308L", tasks[0])):
        page.get_by_label("Find a run or an episode").fill(words)
        expect(page.locator("#episode-list b")).to_have_text([task])


def test_robots_and_runs_have_colours_and_can_be_chosen(serve, visit, memory_path):
    parts = {"alpha": (shifts.drive, shifts.speed, shifts.grid), "beta": (shifts.drive, shifts.crash, shifts.grid)}
    runs = (shifts.run(n, *(part() for part in parts[name]), robot=name) for n, name in enumerate(parts, 1))
    page = visit(serve(remember(memory_path, *runs)).url + "#episode=")
    expect(page.locator("#plot .path")).to_have_count(2)
    expect(page.locator("#plot image")).to_be_visible()
    lines = page.locator("#plot .path").evaluate_all("all => all.map((each) => getComputedStyle(each).stroke)")
    keys = page.locator("#run-list .swatch").evaluate_all("all => all.map((e) => getComputedStyle(e).backgroundColor)")
    assert lines == keys[::-1] and lines[0] != lines[1]
    expect(page.locator(".incident")).to_contain_text(["beta collided"])

    page.get_by_label("Robot", exact=True).select_option("alpha")
    expect(page.locator("#title")).to_have_text("All of alpha")
    expect(page.locator("#incident-note")).to_contain_text("would not show")
    expect(page.locator("#plot .path")).to_have_count(1)
    expect(page.locator("#run-list b")).to_have_text(["shift_1"])
    expect(page.locator("#examples")).to_contain_text("How far did you travel?")
    ask(page, "What was your top speed?")
    page.locator("button.evidence").first.click()
    expect(page.locator("#title")).to_have_text("shift_1")
    ask(page, "Did anyone collide?")
    expect(page.locator(".about")).to_have_text(["About all of alpha"] * 2)
    expect(page.locator(".sentence")).to_have_count(2)
    assert not re.search("beta|Yes", page.inner_text("#exchanges"))
    page.locator("#run-list button").click()
    expect(page.locator("#title")).to_have_text("shift_1")

    go_to(page, "3 March 00:00:51")  # which is in the other robot's run
    expect(page.locator("#title")).to_have_text("All of memory")
    expect(page.locator("#position")).to_contain_text("beta · 5.00, 1.00")
    go_to(page, "1 March")
    expect(page.locator("#go-problem")).to_contain_text("The record is from 2 Mar 2026, 23:00:00")


def tells_of_the_collision(page):
    """What, where, how fast and what it saw, all without scrolling. The truth is in `tests/shifts/warehouse.md`."""
    expect(page.locator(".incident[aria-expanded=true]")).to_contain_text("Front bumper pressed")
    expect(page.locator(".circumstances dd")).to_have_text(["(20.97, 9.99)5.0 m from crossing", "0.605 m/s"])
    expect(page.locator("#frame")).to_have_attribute("src", re.compile("177246031[01]"))
    expect(page.locator("#frame-time")).to_be_empty()
    for part in (".circumstances dl", "#frame", "#plot .mark[aria-current=true]"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.locator("#frame").evaluate("image => image.decode()")
    picture = Image.open(io.BytesIO(page.locator("#frame").screenshot())).convert("RGB")
    column = (picture.getpixel((picture.width // 2, y)) for y in range(picture.height))
    assert any(red > blue + 60 for red, _, blue in column)  # the pallet


def test_the_shift_by_mouse(serve, visit, warehouse):
    page = visit(serve(warehouse).url)
    expect(page.locator(".incident b")).to_have_count(9)
    expect(page.locator("#plot .place")).to_have_count(9)
    expect(page.locator("#zone")).to_have_text("UTC+9")
    page.locator("#plot .mark[data-number='1']").click()
    tells_of_the_collision(page)
    expect(page.locator("[data-signal=Speed] output")).to_have_text("0.605 m/s · commanded 0.6 m/s")
    expect(page.locator("[data-signal='/bumper'] output")).to_have_text("true")
    go_to(page, "23:05:18")  # which is near enough for the incident to stay open
    expect(page.locator("[data-signal='/bumper'] output")).to_have_text("false")

    page.get_by_label("Plot another signal").select_option("/lift/status/payload_kg")
    plot = page.locator("[data-signal='/lift/status/payload_kg'] .u-over")
    expect(plot).to_be_visible()
    box, track = plot.bounding_box(), page.locator("#track").bounding_box()
    assert (box["x"], box["width"]) == pytest.approx((track["x"], track["width"]), abs=1)
    plot.click()
    expect(page.locator("#clock")).to_contain_text(re.compile("23:1(1:5|2:0)"))  # its middle is the timeline's

    show_tab(page, "Steps")
    expect(page.locator(".step.succeeded", has=page.get_by_label("Collision"))).to_contain_text("23:04:45")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Report", exact=True).click()
    expect(opened.value.locator(".drawn-map .mark")).to_have_count(9)


def test_the_shift_by_keyboard(serve, visit, warehouse):
    page = visit(serve(warehouse).url)
    expect(page.locator(".incident")).to_have_count(9)
    page.keyboard.press("i")
    expect(page.locator(".incident").first).to_be_focused()
    page.keyboard.press("Enter")
    tells_of_the_collision(page)
    for key, numbers in (("n", range(2, 10)), ("p", range(8, 0, -1))):
        for number in numbers:
            page.keyboard.press(key)
            expect(page.locator(".incident[aria-expanded=true] .pin")).to_have_text(str(number))
    expect(page).to_have_url(re.compile("incident=collision"))
    page.reload()
    tells_of_the_collision(page)


def test_the_shift_on_a_phone(serve, visit, warehouse):
    page = visit(serve(warehouse).url, **PHONE)
    page.get_by_role("button", name="Collision").first.tap()
    tells_of_the_collision(page)
    page.get_by_role("button", name="How fast were you going").tap()
    expect(page.locator(".sentence")).to_contain_text("0.605 m/s")
    expect(page.locator(".sentence")).to_be_in_viewport(ratio=1)
    assert is_uncovered(page.locator(".sentence")) and is_uncovered(page.locator("#boxes"))
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_nothing_overlaps_in_a_small_window(serve, visit, warehouse):
    page = visit(serve(warehouse).url, viewport={"width": 1024, "height": 560})
    page.locator(".incident").first.click()
    page.get_by_role("button", name="in each place").click()
    expect(page.locator("tbody tr").first).to_be_in_viewport(ratio=1)
    expect(page.locator("#plots figure")).to_have_count(3)
    for parts in (".panel:visible, #heading", "#timeline > header > :visible", "#ask > :visible"):
        for one, other in combinations([part.bounding_box() for part in page.locator(parts).all()], 2):
            shared = [
                min(one[at] + one[size], other[at] + other[size]) - max(one[at], other[at])
                for at, size in (("x", "width"), ("y", "height"))
            ]
            assert min(shared) < 1
    for panel in page.locator(".panel:visible").all():
        assert panel.evaluate("it => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight")
