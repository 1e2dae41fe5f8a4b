import pytest

from envqa_sim.embedded.render.renderer import RoomRenderer


@pytest.fixture(scope="module")
def renderer():
    renderer = RoomRenderer(96)
    yield renderer
    renderer.close()
