import pytest

from envqa.nodes.client import Client


@pytest.fixture(autouse=True)
def _isolated(ros_domain):
    pass


@pytest.fixture
def client(ros_domain):
    with Client() as connected:
        yield connected


@pytest.fixture
def memory_path(tmp_path):
    return tmp_path / "robot: 1 #memory.db"  # YAML would misread it unquoted
