"""A row's whole step, from the columns that may each hold a part of it."""

from typing import Any

from envqa.io.logs.coordinates import goes_somewhere, point_in, with_points
from envqa.io.logs.fields import check_length, deed_of, plain_name, plain_text
from envqa.io.logs.text import quoted
from envqa.records import InputError
from envqa.records.pddl import Deed

_PARTS = frozenset(("object", "target", "x", "y", "pose_x", "pose_y"))
_PARTICLES = {"up", "down", "to", "off", "on", "over", "in", "out", "at", "away", "back", "for"}
_POSE_KEYS = ("x", "y", "z", "yaw", "theta")


def deeds_of(fields: dict[str, Any], used: set[str]) -> tuple[Deed, Deed]:
    """The step, and what its id is made of. Adds the coordinates that it reads to `used`.

    An id keeps to the `action` and `args` columns as they are written, so that it outlasts a better reading of them.
    The other columns count only where these give no argument.
    """
    written = deed_of(fields)
    args = _by_name(fields.get("args")) or with_points(*written)
    deed = written if args is written.args else Deed(written.action, args)
    if _PARTS.isdisjoint(fields):
        return deed, written
    things, places = _names(fields.get("object"), "object"), _target(fields, deed, used)
    if (things or places) and "args" not in fields and "(" not in fields["action"]:
        deed = _with_whole_verb(deed, things)
    known = f" {' '.join(deed.args)} ".lower().replace("_", " ")
    before, after = (
        [n for n in names if f" {n} ".lower().replace("_", " ") not in known] for names in (things, places)
    )
    whole = Deed(deed.action, (*before, *deed.args, *after))
    check_length(*whole)
    return whole, written if deed.args or not whole.args else whole


def _by_name(args: object) -> tuple[str, ...]:
    """Arguments such as {"item": "mug", "x": 1, "y": 2}."""
    if not isinstance(args, dict) or not (point := point_in([args.get("x"), args.get("y")])):
        return ()
    rest = [value for key, value in args.items() if key not in _POSE_KEYS and not key.startswith("frame")]
    return (*_names(rest, "argument"), point)


def _names(value: object, field: str) -> tuple[str, ...]:
    """A cell is one name, however many words it has."""
    cells = value if isinstance(value, list) else [value]
    return tuple(filter(None, (plain_name(plain_text(cell, field)) for cell in cells if cell is not None)))


def _target(fields: dict[str, Any], deed: Deed, used: set[str]) -> tuple[str, ...]:
    if target := fields.get("target"):
        cells = [target.get("x"), target.get("y")] if isinstance(target, dict) else target
        point = point_in(cells if isinstance(cells, list) else [cells])
        return (point,) if point else _names(target, "target")
    goes = goes_somewhere(deed.action) or goes_somewhere(fields["action"])
    if goes and ("object" in fields or not _PARTICLES.issuperset(map(str.lower, deed.args))):
        return ()  # the place has a name
    for x, y in (("x", "y"), ("pose_x", "pose_y")) if goes else (("x", "y"),):
        if x in fields and y in fields:
            if not (point := point_in([fields[x], fields[y]])):
                raise InputError(f"{quoted(fields[x])} and {quoted(fields[y])} are not an x and a y in metres")
            used.update((x, y))
            return (point,)
    return ()


def _with_whole_verb(deed: Deed, things: tuple[str, ...]) -> Deed:
    """`pick up` and `go to` are one action each, and `deliver insulin` is not."""
    count = next((at for at, word in enumerate(deed.args) if word.lower() not in _PARTICLES), len(deed.args))
    if things and not any(word.lower() in " ".join(things).lower().replace("_", " ").split() for word in deed.args):
        count = len(deed.args)
    return Deed("_".join((deed.action, *deed.args[:count])), deed.args[count:])
