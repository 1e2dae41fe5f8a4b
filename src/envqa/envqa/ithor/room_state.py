"""A simulated room's true state. Only question generators read it: it never enters a memory."""

from dataclasses import dataclass

LIQUIDS = ("water", "coffee", "wine")
# An object has one word of each group that applies to it, in its true state and in its sightings alike.
STATE_GROUPS = (
    ("open", "closed"),
    ("on", "off"),
    ("dirty", "clean"),
    ("broken", "intact"),
    ("sliced", "whole"),
    (*LIQUIDS, "empty"),
    ("used_up", "unused"),
    ("cooked", "raw"),
    ("hot", "cold"),  # neither at room temperature
    ("held",),
)
# Attributes are "colour:red" and "material:glass", with the values that Env-QA's answers have.
COLOURS = (
    "black", "blue", "brown", "gray", "green", "purple", "red", "silver", "pink", "white", "yellow", "gold", "orange",
    "transparent",
)  # fmt: skip
MATERIALS = ("glass", "marble", "metal", "plastic", "pottery", "tile", "wood", "ceramic")


@dataclass(frozen=True, slots=True, kw_only=True)
class ObjectState:
    id: str
    type: str  # a record name
    parent_id: str = ""  # what it is directly in or on
    states: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    portable: bool = False
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)  # in the odom frame


@dataclass(frozen=True, slots=True, kw_only=True)
class RoomState:
    """The room at the start of an episode (`action` is empty), or after one of its top-level steps."""

    stamp: int
    episode: str
    kind: str  # Env-QA's kind of video, or ALFRED's task type
    action: str = ""
    args: tuple[str, ...] = ()
    object_ids: tuple[str, ...] = ()  # the instances that `args` name
    succeeded: bool = True
    objects: tuple[ObjectState, ...] = ()
    # What the step's children did, each as `action arg ...` in lower case.
    child_steps: tuple[str, ...] = ()
