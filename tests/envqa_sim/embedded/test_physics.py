import math

import pytest

from envqa_sim.embedded.geometry import Bounds
from envqa_sim.embedded.interiors import support_levels


def aim_at(robot, target):
    robot.go_to(target)
    eye = robot.metadata["cameraPosition"]
    dx, dy, dz = (value - eye[axis] for value, axis in zip(Bounds.of(robot[target]).centre, "xyz", strict=True))
    yaw, horizon = math.degrees(math.atan2(dx, dz)), math.degrees(math.atan2(-dy, math.hypot(dx, dz)))
    robot.force("TeleportFull", **robot.metadata["agent"]["position"], rotation=yaw, horizon=horizon, standing=True)


def assert_rests(robot, object_id):
    (parent,) = robot[object_id]["parentReceptacles"]
    assert Bounds.of(robot[object_id]).y0 in [pytest.approx(level, abs=1e-6) for level in support_levels(robot[parent])]
    assert Bounds.of({"axisAlignedBoundingBox": robot.metadata["sceneBounds"]}).contains(
        Bounds.of(robot[object_id]).centre
    )


@pytest.mark.parametrize("kind", ["Window", "Television", "Mirror"])
@pytest.mark.parametrize(("force", "breaks"), [(15, False), (200, True)])
def test_only_a_hard_throw_breaks_what_it_is_aimed_at(robot_in, kind, force, breaks):
    robot = robot_in("bathroom-0" if kind == "Mirror" else "living_room-0")
    target, apple = robot.one(kind), robot.create("Apple")
    aim_at(robot, target)
    robot.do("ThrowObject", moveMagnitude=force)
    assert robot.metadata["collidedObjects"] == [target]
    assert robot[target]["isBroken"] == breaks
    assert_rests(robot, apple)


@pytest.mark.parametrize("yaw", range(0, 360, 30))
def test_a_thrown_plate_comes_to_rest_indoors_and_in_pieces(robot, yaw):
    plate = robot.create("Plate")
    robot.do("RotateRight", degrees=yaw)
    robot.do("ThrowObject", moveMagnitude=250)
    assert robot[plate]["isBroken"]
    assert_rests(robot, plate)


def test_a_filmed_throw_ends_where_an_unfilmed_one_does(robot_in):
    quick, filmed = robot_in("kitchen-0"), robot_in("kitchen-0")
    filmed.do("PausePhysicsAutoSim")
    for robot in (quick, filmed):
        ball = robot.create("BasketBall")
        robot.do("ThrowObject", moveMagnitude=150)
    path = []
    while not filmed.metadata["isSceneAtRest"]:
        path.append(Bounds.of(filmed[ball]).centre)
        filmed.do("AdvancePhysicsStep", timeStep=0.05)
    assert len(path) > 5
    assert max(map(math.dist, path, path[1:])) < 0.5
    assert filmed[ball]["position"] == quick[ball]["position"]


def test_physics_steps_need_a_pause_and_a_short_step(robot):
    assert "paused first" in robot.attempt("AdvancePhysicsStep")
    robot.do("PausePhysicsAutoSim")
    assert "at most 0.05" in robot.attempt("AdvancePhysicsStep", timeStep=0.1)


def test_an_empty_hand_throws_and_drops_nothing(robot):
    assert "not holding" in robot.attempt("ThrowObject", moveMagnitude=100)
    assert "not holding" in robot.attempt("DropHandObject")


def test_what_is_pushed_off_a_table_falls_to_the_floor(robot_in):
    robot = robot_in("living_room-0")
    table = robot.one("CoffeeTable")
    for other in robot[table]["receptacleObjectIds"]:
        robot.force("PickupObject", other)
        robot.force("PutObject", robot.one("Sofa"))
    robot.go_to(table)
    book = robot.create("Book", into=table)
    for _ in range(4):
        robot.force("PushObject", book, moveMagnitude=200)
    assert robot[book]["parentReceptacles"] == [robot.one("Floor")]
    assert_rests(robot, book)


def test_pushed_furniture_takes_its_load_along_and_blocks_its_new_place(robot_in):
    robot = robot_in("living_room-0")
    table = robot.one("CoffeeTable")
    robot.go_to(table)
    mug = robot.create("Mug", into=table)
    before, free = [Bounds.of(robot[i]).centre for i in (table, mug)], robot.do("GetReachablePositions")
    robot.do("PushObject", table, moveMagnitude=2000)
    travelled = [math.dist(Bounds.of(robot[i]).centre, then) for i, then in zip((table, mug), before, strict=True)]
    assert 0.2 < travelled[0] == pytest.approx(travelled[1])
    assert robot.do("GetReachablePositions") != free
    assert "neither" in robot.attempt("PushObject", robot.one("Window"), moveMagnitude=100, forceAction=True)


@pytest.mark.parametrize("action", ["DropHandObject", "ThrowObject"])
@pytest.mark.parametrize("yaw", [0, 90, 180, 270])
def test_a_long_object_let_go_against_a_wall_stays_indoors(robot_in, action, yaw):
    robot = robot_in("bathroom-0")
    bat = robot.create("BaseballBat")
    forward = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    place = max(robot.do("GetReachablePositions"), key=lambda p: p["x"] * forward[0] + p["z"] * forward[1])
    robot.do("TeleportFull", **place, rotation=yaw, horizon=0, standing=True)
    robot.do(action, **({"moveMagnitude": 200} if action == "ThrowObject" else {}))
    assert_rests(robot, bat)
