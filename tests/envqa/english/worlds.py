"""Two small memories whose every answer can be worked out by eye."""

import os
import re
import time
from contextlib import contextmanager

from envqa.answering.log import LogAnswerer
from envqa.records import Episode, Outcome, Pose, Sighting, Step
from envqa.records.answers import Question, Status
from envqa.records.stamps import iso_datetime
from envqa.store import Store

SECOND = 10**9
NOW = "2026-03-31T16:00:00+02:00"  # a Tuesday; Berlin's clocks went forward on Sunday the 29th


def stamp(iso):
    return int(iso_datetime(iso).timestamp()) * SECOND


@contextmanager
def local_zone(name):
    before = os.environ.get("TZ")
    os.environ["TZ"] = name
    time.tzset()
    try:
        yield
    finally:
        os.environ.pop("TZ") if before is None else os.environ.update(TZ=before)
        time.tzset()


def episode(name, task, start, script):
    """A line is `seconds step [! outcome reason]`. Steps follow without a gap, and children are indented."""
    records, clock, parent = [], stamp(start), None
    for number, line in enumerate(line for line in script.splitlines() if line.strip()):
        text, _, ending = line.partition(" ! ")
        seconds, action, *args = text.split()
        outcome, _, reason = ending.partition(" ")
        is_child = text.startswith(" " * 12)
        begin = records[-1].end if is_child and records[-1].parent_id else parent.start if is_child else clock
        step = Step(
            id=f"{name}/{number}",
            action=action,
            args=tuple(args),
            start=begin,
            end=None if outcome == "running" else begin + int(seconds) * SECOND,
            outcome=Outcome(outcome or "succeeded"),
            reason=reason,
            episode=name,
            parent_id=parent.id if is_child else "",
        )
        records.append(step)
        if not is_child:
            parent, clock = step, step.end
    return [Episode(id=name, task=task, start=stamp(start), end=clock), *records]


def hospital():
    return [
        *episode("e1", "morning round", "2026-03-24T08:00:00+01:00", """
        60 navigate_to pump_room
        30 inspect valve_3
        50 inspect valve_4
        40 navigate_to dock
        """),
        *episode("e2", "restock the wards", "2026-03-28T23:30:00+01:00", """
        20 navigate_to laundry
        10 pick towels
        100 deliver towels ward_3
        """),
        *episode("e3", "morning round", "2026-03-29T23:30:00+02:00", """
        60 navigate_to pump_room
        70 inspect valve_3
        5 inspect valve_5 ! failed the lens is fogged
        """),
        *episode("e4", "clear the kitchen", "2026-03-30T14:00:00+02:00", """
        30 navigate_to kitchen
        4 open_door ! failed the handle slipped
        4 open_door ! failed it is locked
        7 open_door
        120 LoadDishwasher
        10 pick red_cup
        5 place red_cup tray
        10 pick tray
        40 deliver tray ward_5
        """),
        *episode("e5", "serve water", "2026-03-30T20:05:00+02:00", """
        30 navigate_to kitchen
        10 pick water_bottle
        50 navigate_to ward_3
        8 hand_over_object water_bottle alice
        """),
        *episode("e6", "clear the kitchen", "2026-03-31T09:00:00+02:00", """
        30 navigate_to kitchen
        180 LoadDishwasher
        15 water_plants ! cancelled the battery is low
        """),
        *episode("e7", "fetch medicine", "2026-03-31T15:55:00+02:00", """
        60 navigate_to pharmacy
        12 pick medicine
        0 navigate_to ward_5 ! running
        """),
        *(Pose(stamp=stamp(f"2026-03-31T09:00:0{n}+02:00"), x=3 * n, y=4 * n, episode="e6") for n in (0, 1, 3)),
    ]  # fmt: skip


def kitchen():
    def seen(second, name, place="", *states, number=1, looks=()):
        return Sighting(
            id=f"{name}{number}@{second}",
            stamp=stamp("2026-03-31T14:00:00+02:00") + second * SECOND,
            type=name,
            object_id=f"{name}|{number}",
            place=place,
            states=states,
            attributes=looks,
            episode="k",
            image_id=f"camera@{second}",
        )

    return [
        *episode("k", "chill the mug", "2026-03-31T14:00:00+02:00", """
        10 GotoLocation countertop
        10 PickupObject butterknife
        10 SliceObject tomato
        10 PutObject butterknife sinkbasin
        10 PickupObject mug
        10 GotoLocation fridge
        40 CoolObject mug
            5 OpenObject fridge
            5 PutObject mug fridge
            5 CloseObject fridge
            5 OpenObject fridge
            5 PickupObject mug
            5 CloseObject fridge
        10 PutObject mug diningtable
        10 MoveObject apple plate
        10 MoveObject plate microwave
        10 FillObject mug water
        10 DirtyObject cloth
        10 PutObjectNear egg garbagecan
        10 ThrowObjectToBreak pot window
        10 ToggleObjectOn laptop
        10 OpenObject drawer
        """),
        seen(0, "mug", "coffeemachine", "empty", "clean", looks=("colour:red", "material:ceramic")),
        seen(0, "tomato", "countertop", "whole"),
        seen(0, "tomato", "countertop", "whole", number=2),
        seen(0, "apple", "countertop", "whole"),
        seen(0, "sofa"),
        seen(0, "garbagecan"),
        seen(30, "tomato", "countertop", "sliced", number="1|TomatoSliced_1"),
        seen(30, "tomato", "countertop", "sliced", number="1|TomatoSliced_2"),
        seen(135, "cloth", "countertop", "clean"),
        seen(170, "window", "", "broken"),
        seen(190, "cd", "drawer"),
    ]  # fmt: skip


class Robot:
    def __init__(self, records, vocabulary=None):
        self.memory, self.answerer = Store(), LogAnswerer(vocabulary)
        self.memory.write(records)

    def ask(self, text, **request):
        return self.answerer.answer(Question(text, **{"now": stamp(NOW)} | request), self.memory)

    def says(self, text, **request):
        """The short form, or else the status."""
        answer = self.ask(text, **request)
        return answer.answer if answer.status is Status.ANSWERED else str(answer.status)


def cases(table):
    """Lines of `question => short form`. A long answer may start on the next line."""
    lines = re.sub(r"=>\n", "=>", table).splitlines()
    return [tuple(part.strip() for part in line.split("=>")) for line in lines if line.strip()]
