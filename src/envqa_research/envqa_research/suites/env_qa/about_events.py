"""Questions about what happened, in which order and how often."""

from collections.abc import Iterator
from itertools import permutations

from envqa.ithor.actions import Action
from envqa.ithor.wording import preposition
from envqa_research.suites.env_qa.candidates import Candidate
from envqa_research.suites.env_qa.events import Event, Events, Period
from envqa_research.suites.env_qa.things import Things


def neighbour_questions(events: Events) -> Iterator[Candidate]:
    anchors = {event.step: event for event in events.anchors}
    for step, event in events.by_step.items():
        earlier, later = anchors.get(step - 1), anchors.get(step + 1)
        if earlier:
            yield Candidate("after", f"What happened, after {earlier.text}?", event.text)
        if later:
            yield Candidate("before", f"What happened, before {later.text}?", event.text)
        if earlier and later:
            yield Candidate("between", f"What happened, after {earlier.text} and before {later.text}?", event.text)


def event_questions(things: Things, events: Events) -> Iterator[Candidate]:
    yield from neighbour_questions(events)
    unique = {thing.name for thing in things.unique}
    for period in events.periods():
        moves = _moves(events, period)
        for move in moves:
            name, place = move.names
            if name in unique and _steps_moving(things, name, period) == [move.step]:
                answer = f"{preposition(place.replace(' ', ''))} the {place}"
                yield Candidate("moved where", f"What place is the {name} moved to, {period.text}?", answer)
            if _moved_to(things, moves, place, period) == [name]:
                yield Candidate("moved what", f"What object is moved to the {place}, {period.text}?", name)


def order_questions(_: Things, events: Events) -> Iterator[Candidate]:
    for former, latter in permutations(events.anchors, 2):
        for word, pick in (("first", min), ("later", max)):
            answer = pick(former, latter)
            text = f"Which thing happened {word}, {former.text} or {latter.text}?"
            yield Candidate(word, text, answer.text, "former" if answer is former else "latter")


def tally_questions(things: Things, events: Events) -> Iterator[Candidate]:
    places = dict.fromkeys(event.names[1] for event in events.by_step.values() if event.action == Action.MOVE)
    texts = dict.fromkeys(event.text for event in events.by_step.values())
    for period in events.periods():
        moves = _moves(events, period)
        for place in places:
            if (moved := _moved_to(things, moves, place, period)) is not None:
                yield Candidate("moved", f"How many objects were moved to {place}, {period.text}?", str(len(moved)))
        for text in texts:
            steps = [step for step in events.steps_like(text) if step in period.steps]
            plain = all(step in events.by_step and events.by_step[step].text == text for step in steps)
            if plain and text not in period.text:
                yield Candidate("times", f"How many times did {text} happen, {period.text}?", str(len(steps)))


def _moves(events: Events, period: Period) -> list[Event]:
    return [event for step, event in events.by_step.items() if step in period.steps and event.action == Action.MOVE]


def _moved_to(things: Things, moves: list[Event], place: str, period: Period) -> list[str] | None:
    """What was moved to that kind of place. None if anything else got there, or something did twice."""
    moved = [(move.step, move.names[0]) for move in moves if move.names[1] == place]
    arrived = [(step, name) for step, name, where in things.arrivals if step in period.steps and where == place]
    names = [name for _, name in moved]
    return names if arrived == moved and len(set(names)) == len(names) else None


def _steps_moving(things: Things, name: str, period: Period) -> list[int]:
    return sorted({step for step, moved, _ in things.arrivals if step in period.steps and moved == name})
