"""The small YAML files that people write by hand."""

import difflib
from pathlib import Path
from typing import Any

from envqa.records.errors import InputError

MAX_FILE_BYTES = 2**20


def load_yaml(path: Path, kind: str) -> Any:
    """Every value is text, so that `state: on` does not turn into True. `kind` is "a vocabulary" or the like."""
    import yaml

    class Loader(yaml.BaseLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
            seen = set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in seen:  # YAML would quietly keep the last
                    raise InputError(f"{path}, line {key.start_mark.line + 1}: {key.value!r:.60} is given twice")
                seen.add(key.value)
            return super().construct_mapping(node, deep)

    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of 1 MB for {kind}")
        return yaml.load(data, Loader=Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML ({error.problem})") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):  # the last two: an escape past Unicode's end
        raise InputError(f"{path}: not YAML text in UTF-8, or in UTF-16 with a byte-order mark") from None


def mapping(value: Any, keys: tuple[str, ...] | None, place: str) -> dict[str, Any]:
    """`keys` are those allowed, and `place` is where an error says that it is."""
    if not value:
        return {}
    if not isinstance(value, dict):
        raise InputError(f"{place}: expected lines of the form 'name: value'")
    for key in value:
        if keys and key not in keys:
            nearest = difflib.get_close_matches(key, keys, 1) or keys
            raise InputError(f"{place}: unknown key {key!r:.60}; did you mean {' or '.join(nearest)}?")
    return value
