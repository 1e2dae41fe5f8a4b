"""`envqa drive`, in Chromium."""

import json
import signal
import threading

import pytest
import requests
from playwright.sync_api import expect

from envqa.cli.main import main
from envqa.io.bags.bag_records import read_records
from envqa.ithor.actions import Action
from envqa.nodes.client import Client
from envqa.nodes.supervisor import Nodes
from envqa.records import Step
from envqa.records.answers import Question
from envqa.records.pddl import short_form
from envqa.store import Store
from envqa_sim.drive import commands, endpoints
from envqa_sim.drive.session import Session
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.nodes.live_play import live_play
from envqa_sim.scripts.loading import idle_script
from tests.envqa.nodes.support import until
from tests.envqa.viewer.conftest import browser, in_tokyo, visit  # noqa: F401
from tests.envqa_sim.drive.browsing import Browsing, driving

LIST = ["fill mug with coffee", "break window", "move mug to sink", "turn on faucet"]


@pytest.fixture
def words(tmp_path):
    (tmp_path / "lists.json").write_text(json.dumps({"kitchen-0_04": LIST, "kitchen-1_04": ["open fridge"]}))
    return tmp_path / "lists.json", "--out", tmp_path / "bags", "--frame-size", 160


def outcomes(bag):
    steps = {step.id: step for step in read_records(bag, frames=False) if isinstance(step, Step) and not step.parent_id}
    return [(short_form(step), step.outcome) for step in steps.values()]


def test_an_episode_driven_in_the_browser_is_scored_by_eval(visit, words, envqa):  # noqa: F811
    with driving(*words, "--no-live") as url:
        person = Browsing(page := visit(url))
        expect(page.locator("#steps .text")).to_have_text(LIST)
        with person.commanding():
            page.locator("#props").get_by_role("button", name="Turn on").click()
        with person.commanding():
            page.locator("#props").get_by_role("button", name="Turn off").click()
        person.tick(1)
        person.press("m")
        person.advance()
        page.close()
        person = Browsing(page := visit(url))  # and it goes on where it was
        person.play()
        expect(page.locator("#steps .mark")).to_have_text(["✓", "✕", "✓", "✓"])
        person.press("m")
        expect(page.locator("#heading")).to_have_text("Saved")
        person.press("m")
        expect(page.locator("#steps .text")).to_have_text(["open fridge"])
    (bag,) = words[2].iterdir()
    assert outcomes(bag) == [
        ("fillobject mug coffee", "succeeded"),
        ("breakobject window", "failed"),
        ("moveobject mug sink", "succeeded"),
        ("toggleobjecton faucet", "succeeded"),
    ]
    status, printed, errors = envqa("eval", bag.parent, "--suite", "envqa", "--answerer", "log", "--json")
    assert status == 0, errors
    report = json.loads(printed)
    assert report["overall"]["n"] >= 10 and report["mean"] == 1, printed


def test_the_running_nodes_answer_about_it_and_ctrl_c_saves_it(visit, words, ros_domain, tmp_path):  # noqa: F811
    shared = {"memory": str(tmp_path / "sim.db"), "simulated": True}
    with Nodes({"recorder": shared, "qa": shared | {"encode_ahead": False}}), Client() as client:
        client.wait_for_qa(seconds=120)
        client.flush_recorder()
        with driving(*words) as url:
            person = Browsing(page := visit(url))
            person.press("m")
            while person.screen["due"] == 0:
                assert person.advance()
            page.get_by_label("Question").fill("Did you fill the mug?")
            page.keyboard.press("Enter")
            expect(page.locator("#answer")).to_contain_text("Yes")
            assert client.ask(Question("Did you break the window?")).answer == "no"
        expect(page.get_by_role("alert")).to_contain_text("does not reply")
    assert outcomes(words[2] / "kitchen-0_04")[-1] == ("fillobject mug coffee", "succeeded")
    assert Store(tmp_path / "sim.db").episode("latest").end


def test_a_real_robots_recorder_hears_nothing_unless_told_to(ros_domain, tmp_path):
    with Nodes({"recorder": {"memory": str(tmp_path / "robot.db")}}), live_play("", always=False) as play:
        until(play._parameters.service_is_ready)
        assert not play.is_listening()
        play._always = True
        assert play.is_listening()


def test_a_simulators_recorder_hears_a_recording_that_begins_at_once(ros_domain, tmp_path):
    with Nodes({"recorder": {"memory": str(tmp_path / "sim.db"), "simulated": True}}), Client() as client:
        until(client._flush.service_is_ready)
        with live_play("", always=False) as play:
            assert play.is_listening()


def test_a_recording_is_saved_once_no_page_is_open(tmp_path, monkeypatch):
    session = Session(simulator := EmbeddedSimulator(frame_size=64), [idle_script("kitchen-0")], tmp_path, None)
    session.obey(commands.Load(0))
    session.obey(commands.Record())
    session.obey(commands.Act(Action.WAIT))
    stopping, bags = threading.Event(), []
    session.on_saved = lambda bag: (bags.append((bag, stopping.is_set())), stopping.set())
    monkeypatch.setattr(endpoints, "ABSENCE_SECONDS", 0)
    endpoints.DriveEndpoints(session).run(stopping)
    simulator.close()
    assert bags == [(tmp_path / "idle-kitchen-0-0", False)] and outcomes(bags[0][0]) == [("wait", "succeeded")]


def test_only_its_own_page_with_the_token_is_obeyed_and_sigterm_saves(tmp_path):
    with driving("none", "--out", tmp_path, "--no-live", "--frame-size", 64, stop=signal.SIGTERM) as url:
        address, web = url.partition("?")[0], requests.Session()
        web.trust_env = False

        def post(command, **options):
            return web.post(f"{address}api/command", json=command, **options).status_code

        assert (post({"type": "record"}), web.get(f"{address}api/screens").status_code) == (403, 403)
        assert web.get(url).ok
        assert post({"type": "record"}, headers={"Origin": "http://localhost"}) == 403
        for nonsense in ([], {"type": "fly"}, {"type": "move", "ahead": 9}, {"type": "load", "index": 99}):
            assert post(nonsense) == 400
        assert post({"type": "act", "action": "OpenObject", "target": "x" * 9000}) == 413
        assert (post({"type": "record"}), post({"type": "act", "action": "Wait"})) == (200, 200)
    assert [outcomes(bag) for bag in tmp_path.iterdir()] == [[("wait", "succeeded")]]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["absent.json"], "absent.json"),
        (["generated:alfred:3"], "no list of Env-QA's instructions"),
        (["none", "--rooms", "FloorPlan1"], "--scenes"),
        (["none", "--rooms", "attic"], "there is no room"),
        (["--frame-size", "9"], "from 64 to 2048"),
    ],
)
def test_what_cannot_be_played_is_refused_in_one_line(given, cause, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert main(["drive", "--sim", "embedded", "--no-live", *given]) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and printed.err.count("\n") == 1 and not any(tmp_path.iterdir())
