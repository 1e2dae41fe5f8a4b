"""The real iTHOR rooms, from files of AI2-THOR's own metadata."""

from pathlib import Path
from typing import Any

from envqa.records import InputError
from envqa.records.json_files import read_json
from envqa_sim.embedded.catalogue import CATALOGUE
from envqa_sim.embedded.geometry import Bounds, Thing
from envqa_sim.embedded.scene import Scene
from envqa_sim.embedded.survey import surveyed_room
from envqa_sim.embedded.things import BLANK

MAX_OBJECTS = 1000  # the fullest iTHOR room has about a hundred
MAX_EXTENT = 50.0  # metres from the origin
# The published metadata has the first false for every object, and the others for a few appliances.
_UNDERSTATED = frozenset({"canBeUsedUp", "isColdSource", "isHeatSource"})


def scene_files(folder: Path) -> dict[str, Path]:
    """By room, such as FloorPlan10: the files in `folder` or one level below it."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; it should hold files such as FloorPlan10_physics.json")
    paths = [*sorted(folder.glob("*/FloorPlan*_physics.json")), *folder.glob("FloorPlan*_physics.json")]
    if not paths:
        raise InputError(f"{folder}: holds no files such as FloorPlan10_physics.json; `envqa data rooms` fetches them")
    return {path.name.removesuffix("_physics.json"): path for path in paths}


def read_room(path: Path) -> Scene:
    """The file holds a map of ids to objects, a list of objects, or a whole event's metadata."""
    document = read_json(path)
    if isinstance(document, dict):
        document = document["objects"] if "objects" in document else list(document.values())
    if not isinstance(document, list) or not document:
        raise InputError(f"{path}: not AI2-THOR's metadata for a room (it lists no objects)")
    if len(document) > MAX_OBJECTS:
        raise InputError(f"{path}: {len(document)} objects are more than the limit of {MAX_OBJECTS}")
    things: dict[str, Thing] = {}
    for number, entry in enumerate(document, 1):
        if fault := _fault(entry) or (entry["objectId"] in things and f"its id {entry['objectId']!r} is used twice"):
            raise InputError(f"{path}, object {number}: {fault}")
        things[entry["objectId"]] = _completed(entry)
    if not any(thing["objectType"] == "Floor" for thing in things.values()):
        raise InputError(f"{path}: the room has no object of type Floor")
    room = surveyed_room(path.stem, list(things.values()))
    if not len(room.floor.points):
        raise InputError(f"{path}: the room has no free floor to stand on")
    return room


def _fault(entry: Any) -> str | None:
    if not isinstance(entry, dict):
        return "it is not a JSON object"
    for key in ("objectId", "objectType", "name"):
        if not isinstance(entry.get(key), str):
            return f"'{key}' is missing or is not text"
    box = entry.get("axisAlignedBoundingBox")
    if not isinstance(box, dict):
        return "'axisAlignedBoundingBox' is missing; the metadata should come from AI2-THOR 5"
    vectors = (("position", entry, MAX_EXTENT), ("rotation", entry, 720), ("center", box, MAX_EXTENT))
    for key, holder, limit in (*vectors, ("size", box, MAX_EXTENT)):
        vector = holder.get(key)
        if not isinstance(vector, dict) or not _are_numbers([vector.get(axis) for axis in "xyz"], limit):
            return f"'{key}' should have an x, y and z between -{limit:g} and {limit:g}"
    return _optional_fault(entry)


def _optional_fault(entry: dict[str, Any]) -> str | None:
    if oriented := entry.get("objectOrientedBoundingBox"):
        corners = oriented.get("cornerPoints") if isinstance(oriented, dict) else None
        if not isinstance(corners, list) or len(corners) != 8 or not all(_are_numbers(c, MAX_EXTENT) for c in corners):
            return "'objectOrientedBoundingBox' should have eight 'cornerPoints'"
    for key in ("parentReceptacles", "controlledObjects", "salientMaterials"):
        words = entry.get(key) or []
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            return f"'{key}' should be a list of text, or null"
    for key, default in BLANK.items():
        expected = (int, float) if isinstance(default, float) else type(default)
        if default is not None and not isinstance(entry.get(key, default), expected):
            return f"'{key}' should be a value like {default!r}, not {entry[key]!r:.40}"
    return None


def _are_numbers(values: Any, limit: float) -> bool:
    is_triple = isinstance(values, list) and len(values) == 3
    return is_triple and all(isinstance(value, int | float) and abs(value) <= limit for value in values)


def _completed(entry: dict[str, Any]) -> Thing:
    kind = CATALOGUE.get(entry["objectType"])
    abilities = kind.abilities if kind else frozenset()
    return {
        **BLANK,
        **dict.fromkeys(sorted(abilities), True),
        **{
            key: entry[key]
            for key in (*BLANK, "objectId", "objectType", "name", "position", "rotation")
            if key in entry
        },
        "axisAlignedBoundingBox": Bounds.of(entry).as_metadata(),
        **dict.fromkeys(abilities & _UNDERSTATED, True),
        "isMoving": False,
    }
