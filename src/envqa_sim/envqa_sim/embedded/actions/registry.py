"""Finding an action by name and checking its arguments."""

import inspect
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import Any, TypeVar

from envqa_sim.embedded import physics
from envqa_sim.embedded.geometry import Point
from envqa_sim.embedded.heat import apply_sources
from envqa_sim.embedded.world import World

ACTION_TIME = 0.2  # seconds that an action takes
_ANY_ACTION_TAKES = frozenset({"renderImage"})

Handler = TypeVar("Handler", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class _Action:
    handler: Callable[..., Any]
    parameters: Mapping[str, inspect.Parameter]
    takes_time: bool


_ACTIONS: dict[str, _Action] = {}


def action(name: str, *, takes_time: bool = True) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        parameters = {key: p for key, p in inspect.signature(handler).parameters.items() if p.kind is p.KEYWORD_ONLY}
        _ACTIONS[name] = _Action(handler, parameters, takes_time)
        return handler

    return register


def perform(world: World, name: str, arguments: Mapping[str, Any]) -> Any:
    """The action's `actionReturn`. Raises RefusedError, or ValueError if there is no such action or argument."""
    if name not in _ACTIONS:
        raise ValueError(f"the embedded simulator has no action {name!r}; it has {', '.join(sorted(_ACTIONS))}")
    found = _ACTIONS[name]
    result = found.handler(world, **_keywords(name, found, arguments))
    if not world.physics_paused:
        physics.come_to_rest(world)
        world.time += ACTION_TIME * found.takes_time
    apply_sources(world)
    return result


def vector(value: Any, name: str) -> Point:
    """An argument of the form {"x": ..., "y": ..., "z": ...}. As in Unity, a missing axis is 0."""
    if not isinstance(value, Mapping) or not all(is_number(value.get(axis, 0)) for axis in "xyz"):
        raise ValueError(f"{name} should map x, y and z to numbers, not be {value!r:.80}")
    return float(value.get("x", 0)), float(value.get("y", 0)), float(value.get("z", 0))


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _keywords(name: str, found: _Action, arguments: Mapping[str, Any]) -> dict[str, Any]:
    keywords = {}
    for key, value in arguments.items():
        if key in _ANY_ACTION_TAKES:
            continue
        parameter = found.parameters.get(_snake_case(key))
        if parameter is None or "_" in key:
            raise ValueError(f"{name} takes no argument {key!r}")
        if value is None:
            continue
        if not _suits(value, parameter.annotation):
            raise ValueError(f"{name} cannot take {value!r:.80} as its {key}")
        keywords[parameter.name] = value
    for key, parameter in found.parameters.items():
        if parameter.default is parameter.empty and key not in keywords:
            raise ValueError(f"{name} needs the argument {re.sub('_(.)', lambda m: m[1].upper(), key)!r}")
    return keywords


def _suits(value: Any, annotation: Any) -> bool:
    if annotation in (float, float | None, int):
        return is_number(value)
    if annotation in (str, str | None):
        return isinstance(value, str)
    if annotation in (list[Any], list[Any] | None):
        return isinstance(value, list | tuple)
    return annotation is not bool or value in (True, False)


@lru_cache(maxsize=256)
def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
