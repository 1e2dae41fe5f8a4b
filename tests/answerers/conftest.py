import pytest

from envqa.cli.main import main


@pytest.fixture(scope="session")
def cooling_bag(tmp_path_factory):
    """An episode in a room that no shipped checkpoint has seen."""
    folder = tmp_path_factory.mktemp("cooling")
    script = ["generated:pick_cool_then_place_in_recep", "--rooms", "kitchen-1000"]
    assert main(["collect", *script, "--sim", "embedded", "--out", str(folder)]) == 0
    return next(folder.iterdir())
