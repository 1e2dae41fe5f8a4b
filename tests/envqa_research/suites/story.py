"""Episodes written out by hand, so that a test knows every true answer."""

from dataclasses import replace

from envqa.ithor.names import record_name_of_id
from envqa.ithor.room_state import ObjectState, RoomState
from envqa.records import Box, Episode, Sighting
from envqa_research.suites.env_qa import about_events, about_things
from envqa_research.suites.env_qa.events import Events
from envqa_research.suites.env_qa.things import Things
from envqa_research.suites.observation import Observation

SOURCES = (
    about_things.attribute_questions,
    about_things.state_questions,
    about_things.count_questions,
    about_events.event_questions,
    about_events.order_questions,
    about_events.tally_questions,
)


def item(object_id, parent="", *states, attributes=()):
    kind = record_name_of_id(object_id)
    return ObjectState(
        id=object_id, type=kind, parent_id=parent, states=states, attributes=attributes, portable=bool(parent)
    )


class Story:
    """After each step the camera shows every object but the hidden ones."""

    def __init__(self, *objects, kind="", hidden=()):
        self.objects = {thing.id: thing for thing in objects}
        self.states, self.sightings, self.hidden, self.kind = [], [], set(hidden), kind
        self.do("")

    def do(self, step, *changed, succeeded=True, children=()):
        """`step` is an action and the ids of its arguments."""
        action, *ids = step.split() or [""]
        self.objects |= {thing.id: thing for thing in changed}
        stamp = 10 * (len(self.states) + 1)
        self.states.append(
            RoomState(
                stamp=stamp,
                episode="e",
                kind=self.kind,
                action=action,
                args=tuple(map(record_name_of_id, ids)),
                object_ids=tuple(ids),
                succeeded=succeeded,
                objects=tuple(self.objects.values()),
                child_steps=tuple(children),
            )
        )
        for object_id in self.objects.keys() - self.hidden:
            self.show(object_id, stamp)
        return self

    def move(self, what, where):
        return self.do(f"MoveObject {what} {where}", replace(self.objects[what], parent_id=where))

    def show(self, object_id, stamp, side=20):
        thing = self.objects[object_id]
        place = record_name_of_id(thing.parent_id)
        self.sightings.append(
            Sighting(
                id=f"{object_id}@{stamp}",
                stamp=stamp,
                episode="e",
                type=thing.type,
                object_id=object_id,
                place=place,
                states=thing.states,
                box=Box(0, 0, side, side),
            )
        )

    @property
    def observation(self):
        return Observation(Episode(id="e", start=0), self.states, self.sightings)

    def answers(self):
        """Everything that the Env-QA suite may ask."""
        things, events = Things(self.observation), Events(self.states)
        candidates = {(found.text, found.answer) for source in SOURCES for found in source(things, events)}
        assert len(dict(candidates)) == len(candidates), "a question has two answers"
        return dict(candidates)
