"""What the page may ask for."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from envqa.ithor.actions import Action

Way = Literal[-1, 0, 1]
Place = Annotated[int, Meta(ge=0, lt=1_000_000)]


class _Command(Struct, tag=str.lower, frozen=True, forbid_unknown_fields=True):
    pass


class Move(_Command, frozen=True):
    """One step, turn and look together. Turns are clockwise and looks downwards, in steps of 15°."""

    ahead: Way = 0
    right: Way = 0
    turn: Annotated[int, Meta(ge=-6, le=6)] = 0
    look: Way = 0


class Act(_Command, frozen=True):
    action: Action
    target: str = ""  # an objectId
    liquid: str = ""
    pixel: tuple[Place, Place] | None = None  # the column and the row that were clicked


class Tick(_Command, frozen=True):
    """Marks an instruction as one that cannot be done."""

    index: Place
    ticked: bool


class Record(_Command, frozen=True):
    pass


class Save(_Command, frozen=True):
    pass


class Load(_Command, frozen=True):
    """Sets the room up for a list of instructions."""

    index: Place


Command = Move | Act | Tick | Record | Save | Load
