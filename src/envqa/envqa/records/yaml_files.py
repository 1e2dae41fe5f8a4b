"""The small YAML files that people write by hand."""

import io
from pathlib import Path
from typing import Any

from envqa.records.errors import InputError
from envqa.records.text_files import as_text

MAX_FILE_BYTES = 2**20


def read_yaml(path: Path, *, typed: bool = False) -> Any:
    """Unless `typed`, a value is text, so that `state: on` does not turn into True. An empty value is None."""
    import yaml

    class Loader(yaml.SafeLoader):
        if not typed:
            yaml_implicit_resolvers = {"": yaml.SafeLoader.yaml_implicit_resolvers[""]}

        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
            seen = set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in seen:  # YAML would quietly keep the last
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r:.60} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
            return super().construct_mapping(node, deep)

    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of 1 MB")
    try:
        # Text that is pasted from a web page has no-break spaces, which YAML takes for letters.
        return yaml.load(as_text(io.BytesIO(data)).read().replace("\u00a0", " "), Loader=Loader) or {}
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML ({error.problem})") from None
    except Exception as error:  # PyYAML lets its conversions' own errors through, as for `!!int x`
        raise InputError(f"{path}: not valid YAML ({' '.join(str(error).split()):.200})") from None
