"""A preset is a model's shape and how it is trained, in a YAML file."""

from pathlib import Path

import yaml

from envqa.package_data import CONFIG
from envqa.records import InputError
from envqa_vision.models import settings

_MAX_BYTES = 2**16


def read_preset(kind: type[settings.Settings], model: str, name: str) -> settings.Settings:
    """`name` is one of the model's own presets, or a file like theirs."""
    own = {path.stem.removeprefix(f"{model}_"): path for path in sorted(CONFIG.glob(f"{model}_*.yaml"))}
    path = own.get(name) or Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"{name}: not a file, and not a preset ({', '.join(own)})")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {_MAX_BYTES} bytes for a preset")
    try:
        document = yaml.safe_load(path.read_bytes())
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    return settings.build(kind, document, str(path))
