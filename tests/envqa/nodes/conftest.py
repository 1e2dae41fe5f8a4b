import pytest

from tests.envqa.nodes.support import SimClient


@pytest.fixture(autouse=True)
def _isolated(ros_domain):
    pass


@pytest.fixture
def client(ros_domain):
    with SimClient() as connected:
        yield connected


@pytest.fixture
def memory_path(tmp_path):
    return tmp_path / "robot: 1 #memory.db"  # YAML would misread it unquoted
