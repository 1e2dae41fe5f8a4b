import pytest

from tests.envqa.io.sample import write_bag


@pytest.fixture
def bag(tmp_path):
    return write_bag(tmp_path / "bag")
