"""The models' settings, and how the camera's answerers are found. Those themselves are in `envqa_vision`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from envqa import extensions
from envqa.answering.base import TimelineAnswerer
from envqa.answering.log import LogAnswerer

CAMERA_ANSWERERS = tuple(extensions.PROVIDERS[extensions.CAMERA_ANSWERERS])


@dataclass(frozen=True)
class ModelSettings:
    device: str = "auto"
    vlm_model: str = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
    vlm_server: str = ""  # empty: the model runs here
    search_model: str = "google/siglip-base-patch16-224"
    lm_server: str = ""  # empty: no language model reads questions
    lm_model: str = ""  # empty: whichever that server has
    # Empty: the one that is shipped
    t5_checkpoint: str = ""
    tsea_checkpoint: str = ""
    perceived_checkpoint: str = ""


# Makes one answerer, which loads no model yet. The flag says that an indexer is embedding frames.
CameraFactory = Callable[[ModelSettings, LogAnswerer, bool], TimelineAnswerer]


def installed_camera_answerers() -> list[str]:
    return [name for name in CAMERA_ANSWERERS if name in extensions.installed(extensions.CAMERA_ANSWERERS)]


@cache
def camera_factory(name: str) -> CameraFactory:
    """Imports it. Raises MissingPackageError."""
    factory: CameraFactory = extensions.require(extensions.CAMERA_ANSWERERS, name, f"The {name} answerer").load()
    return factory
