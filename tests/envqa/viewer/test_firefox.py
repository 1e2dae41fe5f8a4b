"""The main ways through the page, in Firefox."""

import os
import shutil

import pytest

from tests.envqa.nodes.support import until
from tests.envqa.viewer.firefox import launched

IS_IN_VIEW = "it.getBoundingClientRect().top >= 0 && it.getBoundingClientRect().bottom <= innerHeight"
IS_DRAWN = "it.getContext('2d').getImageData(0, 0, it.width, it.height).data.some((value) => value > 200)"

pytestmark = pytest.mark.usefixtures("in_tokyo")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no firefox-esr; apt-get install firefox-esr")
    with launched(program, tmp_path_factory.mktemp("firefox")) as browser:
        yield browser


def tells_of_the_collision(firefox):
    firefox.shows(".circumstances dl", "5.0 m from crossingSpeed just before0.605 m/s")
    firefox.shows("#position", "20.97, 9.99")
    firefox.shows("#clock", "23:05:11.4")
    until(lambda: firefox.of("#frame[src*='177246031']", "it.complete && it.naturalWidth"))
    assert all(firefox.of(part, IS_IN_VIEW) for part in (".circumstances dl", "#frame", "#plot"))


def test_the_shift_by_mouse(firefox, serve, warehouse):
    firefox.visit(serve(warehouse).url)
    firefox.click(".incident")
    tells_of_the_collision(firefox)
    until(lambda: firefox.of("[data-signal='/bumper'] canvas", IS_DRAWN))
    assert firefox.of("[data-signal=Speed] canvas", IS_DRAWN)
    firefox.click("#examples button:last-child")
    firefox.shows("tbody", "charger7 min 25 s")
    firefox.do("Refresh")
    firefox.shows("tbody", "charger7 min 25 s")
    firefox.visit(firefox.of("#report", "it.href"))
    firefox.shows(".drawn-map", "receiving")


def test_the_shift_by_keyboard(firefox, serve, warehouse):
    firefox.visit(serve(warehouse).url)
    firefox.shows("#incident-count", "9")
    firefox.type("n")
    tells_of_the_collision(firefox)
    firefox.type("g23:10\n")
    firefox.shows("#clock", "23:10:00.0")
    firefox.type("s")
    until(lambda: firefox.of(".step:focus", "it.textContent.includes('aisle_3')"))
    firefox.type(" ")
    until(lambda: firefox.of("#clock", "it.textContent > '23:10:00.2'"))
    assert firefox.of("#play", "it.title") == "Pause"
    firefox.type(" /How far did you travel?\n")
    firefox.shows(".sentence", "207.75 m")


def test_the_shift_in_a_narrow_window(firefox, serve, warehouse):
    firefox.visit(serve(warehouse).url, width=450, height=850)  # its narrowest
    firefox.click(".incident")
    tells_of_the_collision(firefox)
    firefox.click("#to-question")
    firefox.type("Why did you fail?\n")
    firefox.shows(".sentence", "Failed to make progress")
    until(lambda: firefox.of(".sentence", IS_IN_VIEW))
    firefox.click("button.evidence")
    firefox.shows(".step.failed[aria-current=true]", "aisle_3")
    assert firefox.of(".step.failed", IS_IN_VIEW) and firefox.of("#frame", IS_IN_VIEW)
    assert firefox.of("html", "it.scrollWidth <= innerWidth")
