import pytest

import envqa
from tests.envqa.english.worlds import local_zone


@pytest.fixture(autouse=True)
def _utc():
    with local_zone("UTC"):
        yield


@pytest.fixture
def memory(tmp_path):
    with envqa.Memory(tmp_path / "m.db") as opened:
        yield opened
