"""The actions of the two papers, as steps spell them."""

from enum import StrEnum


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
