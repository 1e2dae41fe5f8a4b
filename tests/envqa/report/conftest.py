import time

import pytest

from envqa.cli.main import main
from tests.envqa.viewer.conftest import browser, visit  # noqa: F401
from tests.envqa.viewer.sample import remember


@pytest.fixture(autouse=True)
def _in_tokyo():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def report(tmp_path):
    """Writes the page about these records, and gives its path."""

    def write(*records, options=()):
        memory, page = remember(tmp_path / "robot.db", *records), tmp_path / "report.html"
        assert main(["report", "--memory", str(memory), "--out", str(page), *options]) == 0
        return page

    return write
