"""All that the page shows, as one JSON object. The page keeps nothing itself, so it can be closed and opened again."""

import base64
from collections.abc import Iterable
from typing import Any

import numpy as np

from envqa.io.video import jpeg
from envqa.ithor.actions import Action
from envqa.records.pddl import Deed
from envqa_sim import labels
from envqa_sim.drive.hints import hint, name
from envqa_sim.drive.matching import is_instruction, is_towards, sought
from envqa_sim.drive.offers import Offer, changes, intended, is_in_reach, label, offers
from envqa_sim.drive.session import Session, Stage
from envqa_sim.interface import View
from envqa_sim.room import Room
from envqa_sim.scripts.instructions import describe
from envqa_sim.scripts.skills.states import CHANGES

Json = dict[str, Any]

_USUAL_STATES = frozenset({"intact", "whole", "unused", "raw", "held"})  # not worth a word
_LOWEST_ON_THE_MAP = 1.2  # metres; what hangs higher does not stand in the way


def screen(session: Session) -> Json:
    script, stage = session.scripts[session.index], session.stage
    about = {"label": script.label, "kind": script.kind, "renderer": session.simulator.renderer}
    about_list: Json = about | {"index": session.index, "lists": len(session.scripts)}
    if stage is None:
        return about_list | {"phase": "lost", "fault": session.fault}
    room, take, done = stage.robot.room, stage.take, len(stage.outcomes)
    due = stage.instructions[done] if stage.recording and done < len(stage.instructions) else None
    wanted = sought(due, room) if due else []
    in_sight = {*stage.view.legend.values(), room.held_id}
    # Such as a fork behind a sink's rim, which no click could reach.
    covered = "" if in_sight.intersection(wanted) else next((key for key in wanted if room[key]["visible"]), "")
    shown = [key for key in {*in_sight, covered} if key in room.things]
    return about_list | {
        "phase": "saved" if stage.bag else "recording" if take else "adjusting",
        "bag": str(stage.bag or ""),
        "frames": take.frames if take else 0,
        "live": bool(take and take.audience),
        "instructions": [
            {"text": describe([deed]), "ticked": n in stage.ticked, "outcome": stage.outcomes[n] if n < done else ""}
            for n, deed in enumerate(stage.instructions)
        ],
        "due": done if due else None,
        "hint": hint(due, room, wanted) if due else "",
        "aside": describe([take.steps.aside]) if take and take.steps.aside else "",
        "view": _picture(stage.view),
        "things": {key: _thing(stage, key, offers(room, key), due, wanted) for key in shown},
        "held": room.held_id,
        "covered": covered,
        "props": [_thing(stage, key, _undoable(room, key)) for key in stage.props if key in room.things and not take],
        "map": _map(stage, [key for key in wanted if key != room.held_id]),
    }


def _picture(view: View) -> Json:
    """The mask goes as runs: a number, how many pixels have it, and so on."""
    flat = view.mask.ravel()
    starts = np.flatnonzero(np.diff(flat.astype(int), prepend=-1))
    runs = np.column_stack([flat[starts], np.diff(starts, append=flat.size)]).ravel().tolist()
    image = base64.b64encode(jpeg.encode(view.rgb)).decode()
    return {"size": len(view.rgb), "jpeg": image, "runs": runs, "legend": dict(view.legend)}


def _thing(
    stage: Stage, key: str, possible: Iterable[Offer], due: Deed | None = None, wanted: Iterable[str] = ()
) -> Json:
    room, wanted = stage.robot.room, list(wanted)
    choices = [(offer, bool(due and _helps(due, room, offer, wanted))) for offer in possible]
    return {
        "id": key,
        "name": name(room, key),
        "states": [word.replace("_", " ") for word in labels.states(room, key) if word not in _USUAL_STATES],
        "wanted": key in wanted or key in map(room.basin, wanted) or key in map(room.outermost, wanted[:1]),
        "offers": [
            offer._asdict()
            | {
                "label": label(room, offer),
                "helps": helps,
                "far": bool(stage.recording) and not is_in_reach(room, offer),
            }
            for offer, helps in sorted(choices, key=lambda choice: not choice[1])
            if helps or offer.action is not Action.FIND
        ],
    }


def _helps(due: Deed, room: Room, offer: Offer, wanted: list[str]) -> bool:
    event = intended(room, offer)
    if offer.action is Action.OPEN and any(offer.target in room.hiders(key) for key in wanted):
        return True
    if offer.action is Action.OPEN and due.action == Action.MOVE:
        return offer.target in wanted and not room[offer.target]["pickupable"]
    if offer.action is Action.PICK_UP and is_towards(due, event, room, room.ancestors(offer.target)):
        return offer.target in wanted
    return offer.action == due.action and is_instruction(due, event, room)


def _undoable(room: Room, key: str) -> list[Offer]:
    return [offer for offer in changes(room, key) if CHANGES[offer.action].undo]


def _map(stage: Stage, wanted: Iterable[str]) -> Json:
    """In metres, with Unity's z turned to run down the page."""
    room = stage.robot.room

    def flat(*numbers: float) -> list[float]:
        return [round(number, 2) for number in numbers]

    fixed = (key for key, thing in room.things.items() if not thing["pickupable"] and thing["objectType"] != "Floor")
    extents = [box for box in map(room.extent, fixed) if box.centre.y - box.size.y / 2 < _LOWEST_ON_THE_MAP]
    return {
        "floor": [flat(point.x, -point.z) for point in stage.robot.grid.points.values()],
        "furniture": [flat(at.x - size.x / 2, -at.z - size.z / 2, size.x, size.z) for at, size in extents],
        "wanted": [flat(at.x, -at.z) for at, _ in map(room.extent, wanted)],
        "agent": flat(room.position.x, -room.position.z, room.heading),
    }
