"""Scripts by name: a file, a folder of them, or `generated`."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from envqa.ithor.alfred import FILE_NAME
from envqa.records import InputError
from envqa.records.json_files import read_json
from envqa_sim.room_names import room_kind
from envqa_sim.scripts.alfred.replay import alfred_script
from envqa_sim.scripts.generation.generated import PREFIX, generated_scripts
from envqa_sim.scripts.instructions import has_instructions, instruction_scripts
from envqa_sim.scripts.script import Script

__all__ = ["Script", "idle_script", "load_scripts"]


def load_scripts(name: str, *, seed: int = 0, rooms: Sequence[str] | None = None) -> Iterator[Script | InputError]:
    """`name` is an ALFRED trajectory, an Env-QA instruction file, a folder, or `generated[:KIND[:COUNT]]`.

    A file in a folder that cannot be used is yielded as its error; any other bad input raises InputError.
    `rooms` are the scenes in which generated episodes may play; by default, the generated rooms for training.
    """
    if name.partition(":")[0] == PREFIX:
        return generated_scripts(name, seed, rooms)
    path = Path(name).expanduser()
    if name and path.is_dir():
        return _folder_scripts(path, seed)
    if scripts := _file_scripts(path, seed):
        return iter(scripts)
    raise InputError(f"{path}: neither an ALFRED trajectory nor a map from rooms to Env-QA instructions")


def idle_script(scene: str, seed: int = 0) -> Script:
    """A room with no steps, for driving by hand."""
    room_kind(scene)  # refuses a name that is no room's
    return Script(label=f"idle-{scene}-{seed}", scene=scene, seed=seed)


def _file_scripts(path: Path, seed: int) -> list[Script]:
    """Empty for JSON that is about something else."""
    if path.name == FILE_NAME:
        return [alfred_script(path, seed)]
    document = read_json(path)
    if has_instructions(document):
        return [*instruction_scripts(path, document, seed)]
    return [alfred_script(path, seed)] if isinstance(document, dict) and "task_id" in document else []


def _folder_scripts(folder: Path, seed: int) -> Iterator[Script | InputError]:
    is_empty = True
    for path in _json_files(folder):
        try:
            found: Sequence[Script | InputError] = _file_scripts(path, seed)
        except InputError as error:
            found = [error]
        is_empty = is_empty and not found
        yield from found
    if is_empty:
        raise InputError(f"{folder}: holds no ALFRED trajectory and no Env-QA instruction file")


def _json_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(files) if name.lower().endswith(".json") and name[0] != ".")
