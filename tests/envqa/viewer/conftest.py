import contextlib
import os
import shutil
import threading
import time
from urllib.parse import urlsplit

import pytest

import envqa
from envqa.answering.router import Router
from envqa.viewer.access import Access
from envqa.viewer.endpoints import Endpoints
from envqa.viewer.memory_file import MemoryFile
from envqa.viewer.questions import LocalAsker
from envqa.viewer.server import listen, server_on
from tests.conftest import ROOT
from tests.envqa.viewer import sample

PATIENCE = 120_000  # milliseconds; it only ends a hang
DESKTOP = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}  # spinners cost CPU


@pytest.fixture
def memory_path(tmp_path):
    return tmp_path / "robot.db"


@pytest.fixture
def chores(memory_path):
    return sample.remember(memory_path, sample.chores())


@pytest.fixture(scope="session")
def warehouse(tmp_path_factory):
    """The README's shift. No test may change it."""
    path, bag = tmp_path_factory.mktemp("viewer") / "warehouse.db", ROOT / "examples" / "warehouse"
    with envqa.Memory(path) as memory:
        memory.import_files(bag, robot=bag.with_suffix(".yaml"))
    return path


@pytest.fixture
def in_tokyo():
    """The server's zone, and not the browser's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def serve():
    """Serves a memory in this process. Further answerers are given by name."""
    with contextlib.ExitStack() as stack:

        def start(path, live=False, **answerers):
            file = stack.enter_context(contextlib.closing(MemoryFile(path)))
            troubles = list if live else None
            endpoints = Endpoints(file, LocalAsker(Router(extra=answerers), file), title=path.name, troubles=troubles)
            with listen(0) as listener:
                server = server_on(listener, endpoints, access := Access())
            server.url = f"http://127.0.0.1:{server.port}/?token={access.token}"
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture(scope="module")  # while Playwright runs, no other test could start an event loop
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH; apt-get install chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, in_tokyo):
    """Opens a page. The test fails if it throws, breaks its security policy, or asks any other server for anything."""
    faults, contexts = [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(**DESKTOP | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
        page.on("request", lambda sent: urlsplit(sent.url).netloc == urlsplit(url).netloc or faults.append(sent.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
