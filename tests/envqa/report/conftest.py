import pytest

from envqa.cli.main import main
from tests.envqa.viewer.conftest import browser, in_tokyo, visit  # noqa: F401
from tests.envqa.viewer.sample import remember


@pytest.fixture(autouse=True)
def _always_in_tokyo(in_tokyo):  # noqa: F811
    pass


@pytest.fixture
def report(tmp_path):
    """Writes the page about these records, and gives its path."""

    def write(*records, options=()):
        memory, page = remember(tmp_path / "robot.db", *records), tmp_path / "report.html"
        assert main(["report", "--memory", str(memory), "--out", str(page), *options]) == 0
        return page

    return write
