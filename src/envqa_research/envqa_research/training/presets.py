"""A preset is a model's shape and how it is trained, in a YAML file."""

from pathlib import Path

from envqa.package_data import CONFIG
from envqa.records import InputError
from envqa.records.validation import T, validated
from envqa.records.yaml_files import read_yaml


def read_preset(kind: type[T], model: str, name: str) -> T:
    """`name` is one of the model's own presets, or a file like theirs."""
    own = {path.stem.removeprefix(f"{model}_"): path for path in sorted(CONFIG.glob(f"{model}_*.yaml"))}
    path = own.get(name) or Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"{name}: not a file, and not a preset ({', '.join(own)})")
    return validated(read_yaml(path, typed=True), kind, path)
