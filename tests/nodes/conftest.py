import pytest


@pytest.fixture(autouse=True)
def _isolated(ros_domain):
    pass
