"""`envqa drive` as a process, and a person at its page."""

import contextlib
import json
import signal
import subprocess
import sys

from tests.envqa_sim.drive.person import Person, pixel_of

KEYS = {"ahead": ("s", "w"), "right": ("a", "d"), "turn": ("ArrowLeft", "ArrowRight"), "look": ("ArrowUp", "ArrowDown")}
LATEST_SCREEN = """() => new Promise((resolve) => {
  const screens = new EventSource("api/screens");
  screens.onmessage = (message) => { screens.close(); resolve(message.data); };
})"""


@contextlib.contextmanager
def driving(*words, stop=signal.SIGINT):
    command = [sys.executable, "-m", "envqa", "drive", "--sim", "embedded", "--no-browser", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(stop)
    assert process.returncode == 0


class Browsing(Person):
    def __init__(self, page):
        self.page = page
        page.locator("#main").wait_for()
        self.screen = json.loads(page.evaluate(LATEST_SCREEN))

    @contextlib.contextmanager
    def commanding(self):
        with self.page.expect_response("**/api/command"):
            yield
        self.screen = json.loads(self.page.evaluate(LATEST_SCREEN))
        if self.screen["phase"] == "recording":
            self.page.get_by_text(f"frame {self.screen['frames']}").wait_for()

    def press(self, key):
        with self.commanding():
            self.page.keyboard.press(key)

    def move(self, **axes):
        ((axis, amount),) = axes.items()
        self.press("Shift+" * (abs(amount) > 1) + KEYS[axis][amount > 0])

    def click(self, thing):
        scale = self.page.locator("#marks").bounding_box()["width"] / self.screen["view"]["size"]
        x, y = ((at + 0.5) * scale for at in pixel_of(self.screen, thing["id"]))
        self.page.locator("#marks").click(position={"x": x, "y": y})

    def choose(self, thing, offer):
        if in_picture := pixel_of(self.screen, thing["id"]):
            self.click(thing)
        with self.commanding():
            self.page.get_by_role("menuitem" if in_picture else "button", name=offer["label"], exact=True).click()

    def wait(self):
        self.press("Space")

    def tick(self, index):
        with self.commanding():
            self.page.get_by_role("checkbox").nth(index).click()
