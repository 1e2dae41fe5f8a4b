"""What a person does on the page, and sees there."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.envqa.viewer.sample import at

CURRENT_STEP = ".step[aria-current=true]"
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def shows_frame(page, seconds):
    expect(page.locator("#frame")).to_have_attribute("src", re.compile(f"{at(seconds)}$"))
    page.locator("#frame").evaluate("image => image.decode()")
    picture = Image.open(io.BytesIO(page.locator("#frame").screenshot())).convert("RGB")
    assert picture.getpixel((picture.width // 2, picture.height // 2))[0] == pytest.approx(2 * seconds, abs=4)


def ask(page, question):
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")


def go_to(page, time):
    page.get_by_label("Go to a date or a time").fill(time)
    page.keyboard.press("Enter")


def show_tab(page, name):
    page.get_by_role("tab", name=name).click()
    expect(page.get_by_role("tabpanel", name=name)).to_be_visible()


def is_uncovered(part):
    """Whether a finger on its top and on its bottom would touch it."""
    return part.evaluate("""(it) => {
        const { x, y, width, height } = it.getBoundingClientRect();
        return [y + 3, y + height - 3].every((each) => it.contains(document.elementFromPoint(x + width / 2, each)));
    }""")
