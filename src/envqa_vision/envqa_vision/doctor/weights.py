"""Whether the models' weights are on this machine. Nothing is downloaded, and no server is called."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from envqa.answering.loading import ModelSettings
from envqa.doctor.findings import Finding, finding
from envqa.records import InputError
from envqa.records.validation import validated
from envqa_vision.loading import Models, models_extra
from envqa_vision.t5.model.config import UNTRAINED, EncoderConfig, ModelConfig

T5, TSEA, PERCEIVED, VLM, SEARCH = "t5", "tsea", "perceived", "vlm", "search"


def examine(chosen: ModelSettings) -> Iterator[Finding]:
    models = Models.of(chosen)
    yield finding(T5, partial(_t5, models))
    for model in (TSEA, PERCEIVED):
        yield finding(model, partial(_over_a_detector, models, model))
    if models.vlm_server:
        yield Finding(VLM, True, f"{models.vlm_model} on the server that was named, which is not called here")
    else:
        yield finding(VLM, lambda: _fetched(models.vlm_model))
    yield finding(SEARCH, lambda: _fetched(models.search_model))


def _t5(models: Models) -> str:
    card, path = models.card_of(T5), models.path_of(T5)
    config = validated(card.config, ModelConfig, path)
    pretrained = _fetched(config.language_model, *_encoder_names(config.encoder))
    return f"{_knowing(path, card.frames)}; on {pretrained}"


def _over_a_detector(models: Models, model: str) -> str:
    card, path = models.card_of(model), models.path_of(model)
    from envqa_vision.models.checkpoint import detector_beside

    renderers = [*card.frames, *card.config.get("also_knows", ())]
    return f"{_knowing(path, renderers)}; over {detector_beside(path, card).name}"


def _knowing(path: Path, renderers: list[str]) -> str:
    return f"{path.name}, which knows frames from: {', '.join(name or 'a real camera' for name in renderers)}"


def _encoder_names(encoder: EncoderConfig) -> list[str]:
    if encoder.weights == UNTRAINED:
        return []
    is_timm = encoder.library == "timm"
    return [("timm/{}.{}" if is_timm else "open_clip:{}/{}").format(encoder.architecture, encoder.weights)]


def _fetched(*names: str) -> str:
    with models_extra():
        absent = [name for name in map(_source, names) if not _is_here(name)]
    if absent:
        commands = "; ".join(f"hf download {name}" for name in absent)
        raise InputError(f"the weights are not here yet. The first question downloads them, or run: {commands}")
    return " and ".join(names)


def _source(name: str) -> str:
    """A Hugging Face model, or a folder."""
    if not name.startswith("open_clip:"):
        return name
    from envqa_vision.models.image_text import open_clip_source

    return open_clip_source(name.removeprefix("open_clip:"))


def _is_here(name: str) -> bool:
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(name).expanduser()
    if folder.is_dir() or name.startswith(("/", ".", "~")):
        if not any(folder.glob("*.safetensors")):
            raise InputError(f"{name}: not a folder with .safetensors files in it")
        return True
    # The cache links a file into a snapshot only once it is whole.
    return any(Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}").glob("snapshots/*/*.safetensors"))
