import pytest

from tests.envqa.english import worlds


@pytest.fixture(autouse=True)
def berlin():
    with worlds.local_zone("Europe/Berlin"):
        yield


@pytest.fixture(scope="module")
def hospital():
    return worlds.Robot(worlds.hospital())


@pytest.fixture(scope="module")
def kitchen():
    return worlds.Robot(worlds.kitchen())
