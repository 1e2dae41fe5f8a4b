"""Questions on the page, in Chromium."""

import contextlib
import re
import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import envqa
from envqa.answering.base import QueryAnswerer
from envqa.answering.evidence import frame_evidence
from envqa.answering.router import Router
from envqa.nodes.client import Client
from envqa.nodes.supervisor import Nodes
from envqa.records import Box, Episode, Outcome, Sighting
from envqa.records.answers import Answer, Status
from tests.conftest import ROOT
from tests.envqa.report import shifts
from tests.envqa.viewer import sample
from tests.envqa.viewer.browsing import CURRENT_STEP, ask, shows_frame
from tests.envqa.viewer.sample import at, remember
from tests.envqa.viewer.test_command import viewing

LATEST = ".exchange:first-child"


class Ponderer:
    """Answers when it is let."""

    def __init__(self):
        self.let = threading.Event()

    def answer(self, question, timeline):
        self.let.wait()
        evidence = replace(frame_evidence(timeline.frame(sample.frame(35).id), timeline), box=(0.1, 0.1, 0.3, 0.4))
        return Answer(status=Status.ANSWERED, answer="yes", sentence="I believe so.", evidence=(evidence,))


class Looker(QueryAnswerer):
    """In place of a model that takes long to load."""

    def take(self, turn, timeline):
        return turn.but(answer=Answer(status=Status.ANSWERED, answer="room", sentence="A room."))


def choose(page, *answerers):
    page.get_by_role("button", name="Answered by").click()
    for name in answerers:
        page.locator(f"#answerers [name={name}]").click()
    expect(page.locator("#choose-answerers")).to_have_text(f"Answered by {', '.join(answerers)}")


def sentences(page, question):
    before = page.locator(".exchange").count()
    ask(page, question)
    expect(page.locator(".exchange")).to_have_count(before + 1)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    return page.locator(f"{LATEST} .sentence").all_text_contents()


def press_each(page, buttons):
    for button in buttons.all():
        text = button.text_content()
        button.click()
        expect(page.locator(f"{LATEST} h3")).to_have_text(text)
        expect(page.locator(f"{LATEST} [aria-busy=false]")).to_be_visible()
        assert "confidence" in page.text_content(f"{LATEST} header"), page.text_content(LATEST)


@pytest.mark.parametrize(
    ("source", "link", "expected"),
    [
        ("warehouse", "", "How fast were you going when you collided?"),
        ("chores", "#episode=mug", "What did you see?"),
        ("examples/ward_robot.csv", "", "What is your success rate per action?"),
        ("examples/ward_robot.csv", "#episode=latest", "How long did the task take?"),
        ("bags/nav2_gazebo_run3 bags/nav2_gazebo_run11", "", "How far did you drive in each run?"),
        ("bags/two_turtles_ros1", "", "How far did each robot travel?"),
        ("bags/spot_compressed_ros1", "", "What did you see?"),
        ("logs/nav2_under_compose.log", "", "Were there any errors in the log?"),
        ("valid_seen", "", "What did you do?"),
    ],
)
def test_every_example_and_suggestion_is_answered(source, link, expected, serve, visit, memory_path, request):
    if source in ("warehouse", "chores"):
        memory_path = request.getfixturevalue(source)
    else:
        folder = ROOT if source.startswith("examples") else request.getfixturevalue("data")
        is_alfred = source == "valid_seen"
        paths = [min(request.getfixturevalue(source).rglob("*.json"))] if is_alfred else source.split()
        with envqa.Memory(memory_path) as memory:
            memory.import_files(*(folder / path for path in paths))
    page = visit(serve(memory_path, perceived=Looker(), vlm=Looker()).url + link)
    expect(page.locator("#examples")).to_contain_text(expected)
    press_each(page, page.locator("#examples button"))
    for question in ("flibber the jabberwock", "help"):
        assert "Try" not in sentences(page, question)[0]
        suggested = page.locator(".exchange", has=page.get_by_role("heading", name=question)).last
        assert suggested.locator(".suggestions button").count() or question == "help"
        press_each(page, suggested.locator(".suggestions button"))
    expect(page.locator("#examples button").first).to_be_attached()
    expect(page.locator("#examples")).to_be_in_viewport()


def test_groups_are_a_table_with_bars_and_answers_survive_a_reload(serve, visit, chores):
    page = visit(serve(chores).url + "#episode=")
    sentences(page, "What is your success rate per action?")
    sentences(page, "Did you open the fridge?")
    page.reload()
    expect(page.locator("tbody tr")).to_have_text(["PickupObject66.7%", "GotoLocation100%", "CoolObject100%"])
    widths = [bar.bounding_box()["width"] for bar in page.locator(".size div").all()]
    assert widths[0] / widths[1] == pytest.approx(2 / 3, abs=0.02)
    assert "fridge" in sentences(page, "When?")[0]


def test_evidence_for_a_sighting_boxes_that_thing(serve, visit, chores):
    seen = Sighting(
        id="c", stamp=at(20), type="cup", episode="mug", image_id=sample.frame(20).id, box=Box(200, 0, 300, 60)
    )
    page = visit(serve(remember(chores, [seen])).url)
    sentences(page, "Did you see a cup?")
    page.locator("button.evidence").first.click()
    expect(page.locator("#boxes text")).to_have_text(["cup"])  # and not the mug, which the step is about
    assert [page.get_attribute("#boxes rect", name) for name in ("x", "y", "width", "height")] == [
        "200",
        "0",
        "100",
        "60",
    ]


def test_the_log_answers_beside_a_model_that_is_still_thinking(serve, visit, chores):
    slow = Ponderer()
    page = visit(serve(chores, slow=slow).url)
    choose(page, "log", "slow")
    for _ in range(7):  # more than the connections that a browser opens
        ask(page, "Did you pick up the mug?")
    expect(page.locator("[data-answerer=log] .sentence")).to_have_count(7)
    page.wait_for_function("() => JSON.parse(sessionStorage.asked).exchanges.every(({ cards }) => cards[1].ticket)")
    page.reload()
    expect(page.locator("[data-answerer=slow][aria-busy=true]")).to_have_count(7)

    slow.let.set()
    model = page.locator(f"{LATEST} [data-answerer=slow]")
    expect(model.locator(".sentence")).to_have_text("I believe so.")
    model.locator(".evidence").click()
    shows_frame(page, 35)
    expect(page.locator("#boxes rect")).to_have_attribute("x", "40")


def test_only_answerers_that_can_work_are_offered_and_each_is_explained(serve, visit, chores):
    simulated = [Episode(id="sim", start=at(50), end=at(60), renderer="embedded"), sample.frame(55)]
    page = visit(serve(remember(chores, simulated)).url + "#episode=sim")
    page.get_by_role("button", name="Answered by").click()
    expect(page.locator("#answerers b")).to_have_text(["auto", "log", "t5", "tsea", "perceived", "vlm"])
    assert len(set(page.locator("#answerers small").all_text_contents())) == 6
    page.keyboard.press("]")
    expect(page.locator("#answerers b")).to_have_text(["auto", "log", "vlm"])
    page.keyboard.press("]")
    expect(page.locator("#choose-answerers")).to_be_hidden()


def test_answerers_share_one_conversation_which_another_episode_ends(serve, visit, chores, monkeypatch):
    class Twin(QueryAnswerer):
        """It borrows the log's reading and conversations, as those that look at frames do."""

        def take(self, turn, timeline):
            return routers[0]._log.take(turn, timeline)

    routers, begin = [], Router.begin
    monkeypatch.setattr(Router, "begin", lambda router, question: routers.append(router) or begin(router, question))
    page = visit(serve(chores, twin=Twin()).url)
    choose(page, "twin")
    sentences(page, "Did you open the fridge?")
    choose(page, "auto")
    sentences(page, "Did you fail to pick up the mug?")
    choose(page, "log", "twin")
    assert ["it slipped" in each for each in sentences(page, "why?")] == [True, True]
    sentences(page, "Did you go to the desk?")
    page.locator("button.evidence").first.click()
    assert [("desk" in each, "fridge" in each) for each in sentences(page, "Did that really happen?")] == [(1, 0)] * 2

    page.get_by_role("button", name="dust the shelf").click()
    expect(page.locator("#title")).to_have_text("dust the shelf")
    sentences(page, "How many times?")
    expect(page.locator(f"{LATEST} .badge")).to_have_text(["Not understood"] * 2)


def test_the_present_stays_the_subject_after_a_look_at_evidence(serve, visit, chores):
    stuck = Ponderer()  # as a model that is loading
    page = visit(serve(chores, live=True, perceived=stuck, t5=stuck).url)
    expect(page.locator("#title")).to_have_text("chill the mug")
    sentences(page, "Did you pick up the mug?")
    page.locator("button.evidence").first.click()
    expect(page.locator(CURRENT_STEP)).to_have_attribute("data-id", "take")

    remember(chores, [Episode(id="next", start=at(50), task="fetch the cloth", renderer="embedded")])
    for question in ("What are you doing right now?", "What did you do?"):
        sentences(page, question)
        expect(page.locator(f"{LATEST} h4")).to_have_text("log")
    remember(chores, [sample.step("s", "GotoLocation shelf", 51, None, episode="next", outcome=Outcome.RUNNING)])
    assert "shelf" in sentences(page, "What are you doing right now?")[0]

    page.get_by_role("button", name="dust the shelf").click()
    expect(page.locator("#title")).to_have_text("dust the shelf")
    sentences(page, "What are you doing right now?")
    expect(page.locator(f"{LATEST} .about")).to_contain_text("About “dust the shelf”, which is over")
    page.get_by_role("button", name="Ask about the present").click()
    expect(page.locator(f"{LATEST} .sentence")).to_contain_text(re.compile("going to the shelf"))


def test_it_says_what_has_stopped_and_follows_the_system_to_another_memory(ros_domain, visit, chores, tmp_path):
    def nodes(path):
        return Nodes({"recorder": {"memory": str(path)}, "qa": {"memory": str(path), "encode_ahead": False}})

    with contextlib.ExitStack() as system:
        running = system.enter_context(nodes(chores))
        system.enter_context(Client()).wait_for_qa(seconds=120)
        with viewing() as url:
            page = visit(url)
            expect(page.locator("#connection")).to_have_text("Live")
            assert sentences(page, "Did you pick up the mug?")[0].startswith("Yes")
            running.processes["recorder"].kill()
            expect(page.get_by_role("alert")).to_have_text(re.compile("^The recorder has stopped[^.]*.$"))
            expect(page.locator("#connection")).to_have_text("Not live")
            system.close()
            expect(page.get_by_role("alert")).to_contain_text("The QA node has stopped")

            system.enter_context(nodes(remember(tmp_path / "other.db", sample.drive())))
            expect(page.locator("#notice")).to_contain_text(f"another memory, so this page shows {tmp_path}/other.db")
            expect(page.locator("#connection")).to_have_text("Live")
            expect(page.locator(".exchange")).to_have_count(0)
            expect(page.locator(".step")).to_contain_text(["navigate dock"])
            assert "no path" in sentences(page, "What failed?")[0]

            crashes = (shifts.run(n, shifts.drive(), shifts.crash(), robot=f"amr{n}") for n in (1, 2))
            remember(tmp_path / "other.db", *crashes)
            page.get_by_label("Robot", exact=True).select_option("amr2")
            expect(page.locator("#title")).to_have_text("All of amr2")
            assert sentences(page, "How many collisions were there?")[0].count("1 collision") == 1
