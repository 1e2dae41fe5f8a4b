"""The actions of the two papers, as steps spell them."""

from envqa.records.enums import StrEnum


class Action(StrEnum):
    """The comment on each gives its arguments. Objects and places are record names, such as `butterknife`."""

    GOTO = "GotoLocation"  # place
    PICK_UP = "PickupObject"  # object
    PUT = "PutObject"  # held object, receptacle
    SLICE = "SliceObject"  # object
    CLEAN = "CleanObject"  # object
    HEAT = "HeatObject"  # held object
    COOL = "CoolObject"  # held object
    TOGGLE = "ToggleObject"  # object; ALFRED only uses it to turn a lamp on

    OPEN = "OpenObject"  # object
    CLOSE = "CloseObject"  # object
    TURN_ON = "ToggleObjectOn"  # object
    TURN_OFF = "ToggleObjectOff"  # object
    FIND = "FindObject"  # object
    MOVE = "MoveObject"  # object, receptacle
    MOVE_OUT = "MoveObjectOutOf"  # object, receptacle
    PUT_NEAR = "PutObjectNear"  # object, other object
    BREAK = "BreakObject"  # object
    THROW = "ThrowObject"  # object
    THROW_TO_HIT = "ThrowObjectToHit"  # object, target
    THROW_TO_BREAK = "ThrowObjectToBreak"  # object, target
    PUSH = "PushObject"  # object
    FILL = "FillObject"  # object, liquid (water, coffee or wine)
    EMPTY = "EmptyObject"  # object
    DIRTY = "DirtyObject"  # object
    USE_UP = "UseUpObject"  # object
    TIDY = "TidyObject"  # receptacle; everything is taken off it
    WAIT = "Wait"


THROWS = (Action.THROW, Action.THROW_TO_HIT, Action.THROW_TO_BREAK)
_BY_NAME = {action.lower(): action for action in Action}
_PAIRED = {
    Action.PUT, Action.MOVE, Action.MOVE_OUT, Action.PUT_NEAR, Action.THROW_TO_HIT, Action.THROW_TO_BREAK, Action.FILL,
}  # fmt: skip


def action_named(name: str) -> Action | None:
    """In any letter case."""
    return _BY_NAME.get(name.lower())


def argument_count(action: Action) -> int:
    return 0 if action is Action.WAIT else 2 if action in _PAIRED else 1
