"""Moving the agent and its camera."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from envqa_sim.embedded.actions.registry import action, vector
from envqa_sim.embedded.agent import Agent
from envqa_sim.embedded.geometry import ahead, xyz
from envqa_sim.embedded.world import RefusedError, World
from envqa_sim.interface import GRID, HIGHEST_LOOK, LOWEST_LOOK

_LONGEST_STRIDE = 100.0


@action("Pass")
@action("Done")
def wait(world: World) -> None:
    """Only time passes."""


@action("TeleportFull")
def teleport_full(
    world: World,
    *,
    rotation: Any,
    horizon: float,
    standing: bool,
    position: Any = None,
    x: float | None = None,
    y: float | None = None,
    z: float | None = None,
    force_action: bool = False,
) -> None:
    place = vector({"x": x, "y": y, "z": z} if position is None else position, "the position")
    yaw = vector(rotation if isinstance(rotation, Mapping) else {"y": rotation}, "rotation")[1]
    if not force_action:
        _check_horizon(horizon)
        if any(abs(value / GRID - round(value / GRID)) > 0.01 for value in place[::2]):
            raise RefusedError(f"({place[0]:g}, {place[2]:g}) is not on the grid of {GRID} m")
        if abs(place[1] - world.standing_height) > 0.05:
            raise RefusedError(f"y should be the standing height, {world.standing_height:.3f}, not {place[1]:g}")
        if obstacle := world.floor.obstacle_at(*place[::2]):
            raise RefusedError(f"the agent would collide with {obstacle} at ({place[0]:g}, {place[2]:g})")
    world.move_agent(Agent(place, yaw % 360, float(horizon), standing))


@action("Teleport")
def teleport(
    world: World,
    *,
    position: Any = None,
    rotation: Any = None,
    horizon: float | None = None,
    standing: bool | None = None,
    force_action: bool = False,
) -> None:
    """Whatever is left out stays as it is."""
    agent = world.agent
    teleport_full(
        world,
        position=xyz(agent.position) if position is None else position,
        rotation=agent.yaw if rotation is None else rotation,
        horizon=agent.horizon if horizon is None else horizon,
        standing=agent.standing if standing is None else standing,
        force_action=force_action,
    )


def _add_move(name: str, bearing: float) -> None:
    @action(name)
    def move(world: World, *, move_magnitude: float = GRID, force_action: bool = False) -> None:
        if not 0 < move_magnitude <= _LONGEST_STRIDE:
            raise RefusedError(f"moveMagnitude should be above 0 and at most {_LONGEST_STRIDE:g}")
        (x, y, z), (dx, dz) = world.agent.position, ahead(world.agent.yaw + bearing)
        strides = 0 if force_action else math.ceil(move_magnitude / GRID)
        for along in (move_magnitude * (stride + 1) / strides for stride in range(strides)):
            if obstacle := world.floor.obstacle_at(x + dx * along, z + dz * along):
                raise RefusedError(f"{obstacle} is blocking the agent from moving {move_magnitude:g} m")
        world.move_agent(replace(world.agent, position=(x + dx * move_magnitude, y, z + dz * move_magnitude)))


def _add_turn(name: str, sign: int) -> None:
    @action(name)
    def turn(world: World, *, degrees: float = 90.0, force_action: bool = False) -> None:
        world.move_agent(replace(world.agent, yaw=(world.agent.yaw + sign * degrees) % 360))


def _add_look(name: str, sign: int) -> None:
    @action(name)
    def look(world: World, *, degrees: float = 30.0, force_action: bool = False) -> None:
        horizon = round(world.agent.horizon + sign * degrees, 1)
        _check_horizon(horizon)
        world.move_agent(replace(world.agent, horizon=horizon))


def _check_horizon(horizon: float) -> None:
    if not HIGHEST_LOOK <= horizon <= LOWEST_LOOK:
        raise RefusedError(f"the horizon must stay between {HIGHEST_LOOK:g} and {LOWEST_LOOK:g}, not be {horizon:g}")


_add_move("MoveAhead", 0)
_add_move("MoveRight", 90)
_add_move("MoveBack", 180)
_add_move("MoveLeft", 270)
_add_turn("RotateRight", 1)
_add_turn("RotateLeft", -1)
_add_look("LookDown", 1)
_add_look("LookUp", -1)
