"""Questions about where things are, what they are like and how many there are."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from envqa.ithor.actions import Action
from envqa.ithor.names import plural
from envqa.ithor.room_state import LIQUIDS
from envqa.ithor.wording import name_of, preposition
from envqa_research.suites.env_qa.candidates import Candidate
from envqa_research.suites.env_qa.events import Events, Moment
from envqa_research.suites.env_qa.roles import VOCABULARY
from envqa_research.suites.env_qa.things import Thing, Things, ThingState, place_of

_ATTRIBUTES = {"colour": "What color is the {}?", "material": "What material is the {}?"}
# A template, and the answer that each word of an object's state gives it.
_CONDITIONS: dict[str, Mapping[str, str]] = {
    "Is the {} clean or dirty, {}?": {"dirty": "dirty", "clean": "clean"},
    "Is the {} open or closed, {}?": {"open": "open", "closed": "closed"},
    "Is the {} on or off, {}?": {"on": "on", "off": "off"},
    "Is the {} broken or complete, {}?": {"broken": "broken", "intact": "complete"},
    "Is the {} sliced or complete, {}?": {"sliced": "sliced", "whole": "complete"},
    "Is the {} empty or full, {}?": {**dict.fromkeys(LIQUIDS, "full"), "empty": "empty"},
    "What liquid is in the {}, {}?": {**{liquid: liquid for liquid in LIQUIDS}, "empty": "nothing"},
}
_WHOLENESS = {"sliced": "no", "broken": "no", "whole": "yes", "intact": "yes"}


def attribute_questions(things: Things, _: Events) -> Iterator[Candidate]:
    for thing in things.unique:
        stays = thing.portable and len(set(thing.parents)) == 1
        if stays and (place := things.shown(thing, place_of, 0)):
            yield Candidate("where", f"Where is the {thing.name}?", _at(place))
        for key, template in _ATTRIBUTES.items():
            values = {text.removeprefix(f"{key}:") for text in thing.attributes if text.startswith(f"{key}:")}
            if len(values) == 1:
                yield Candidate(key, template.format(thing.name), values.pop())


def state_questions(things: Things, events: Events) -> Iterator[Candidate]:
    """Only what changes is asked about, so that no answer holds for the whole video."""
    moments = events.moments()
    for thing in things.unique:
        fair = [moment for moment in moments if not _gives_away(moment, thing)]
        yield from _conditions(things, thing, [moment for moment in moments if not _is_changed_by(moment, thing)])
        if thing.portable:
            yield from _whereabouts(things, thing, fair)
    for holder, moment, contents in _contents(things, moments):
        if len(contents) <= 1 and not any(_gives_away(moment, thing) for thing in contents):
            answer = contents[0].name if contents else "nothing"
            yield Candidate("what is in", f"What object is {_at(holder.type)}, {moment.text}?", answer)


def count_questions(things: Things, events: Events) -> Iterator[Candidate]:
    moments = events.moments()
    for holder, moment, contents in _contents(things, moments):
        text = f"How many objects are {_at(holder.type)}, {moment.text}?"
        if str(len(contents)) in VOCABULARY["number"]:
            yield Candidate("how many in", text, str(len(contents)))
    wholeness = partial(_word, _WHOLENESS)
    for kind in dict.fromkeys(thing.type for thing in things.by_id.values() if _changes(map(wholeness, thing.looks))):
        alike = [thing for thing in things.by_id.values() if thing.type == kind]
        for moment in moments:
            complete = [things.shown(thing, wholeness, moment.state) for thing in alike]
            if None not in complete:
                text = f"How many complete {plural(name_of(kind))} are there, {moment.text}?"
                yield Candidate("how many complete", text, str(complete.count("yes")))


def _conditions(things: Things, thing: Thing, moments: list[Moment]) -> Iterator[Candidate]:
    for template, answers in _CONDITIONS.items():
        aspect = partial(_word, answers)
        if _changes(map(aspect, thing.looks)):
            yield from _if_varied(
                Candidate(template, template.format(thing.name, moment.text), answer)
                for moment in moments
                if (answer := things.shown(thing, aspect, moment.state))
            )


def _whereabouts(things: Things, thing: Thing, moments: list[Moment]) -> Iterator[Candidate]:
    chains = [[container.id for container in things.containers(thing, state)] for state in range(len(thing.looks))]
    if all(chain == chains[0] for chain in chains):
        return
    for moment in moments:
        if place := things.shown(thing, place_of, moment.state):
            yield Candidate("where", f"Where is the {thing.name}, {moment.text}?", _at(place))
    located = [moment for moment in moments if things.is_located(thing, moment.state)]
    for holder in _holders(things):
        yield from _if_varied(
            Candidate(
                "is in",
                f"Is the {thing.name} {_at(holder.type)}, {moment.text}?",
                "yes" if holder.id in chains[moment.state] else "no",
            )
            for moment in located
        )


def _contents(things: Things, moments: list[Moment]) -> Iterator[tuple[Thing, Moment, list[Thing]]]:
    """For holders whose contents change: what is in each, wherever the camera showed all of it."""
    inside: dict[tuple[str, int], list[Thing]] = {}
    for state in sorted({moment.state for moment in moments}):
        for thing in things.by_id.values():
            for container in things.containers(thing, state):
                inside.setdefault((container.id, state), []).append(thing)
    for holder in _holders(things):
        contents = [inside.get((holder.id, moment.state), []) for moment in moments]
        if not _changes(" ".join(thing.id for thing in held) for held in contents):
            continue
        ever = [thing for thing in things.by_id.values() if any(holder.id in parents for parents in thing.parents)]
        ever += [thing for held in contents for thing in held]
        for moment, held in zip(moments, contents, strict=True):
            countable = all(thing.portable and "piece" not in thing.looks[moment.state].states for thing in held)
            if countable and all(things.is_located(thing, moment.state) for thing in ever):
                yield holder, moment, held


def _holders(things: Things) -> list[Thing]:
    return [thing for thing in things.unique if thing.type != "floor"]  # the furniture stands on that


def _is_changed_by(moment: Moment, thing: Thing) -> bool:
    """Whether the moment's anchor is what changes the thing's condition."""
    if moment.anchor is None or thing.name not in moment.anchor.names:
        return False
    return thing.looks[moment.anchor.step].states != thing.looks[moment.anchor.step - 1].states


def _gives_away(moment: Moment, thing: Thing) -> bool:
    """Whether the moment's own words say where the thing is."""
    if moment.anchor is None or moment.anchor.names[0] != thing.name:
        return False
    return moment.anchor.action == (Action.MOVE if moment.follows_anchor else Action.MOVE_OUT)


def _if_varied(candidates: Iterable[Candidate]) -> list[Candidate]:
    candidates = list(candidates)
    return candidates if _changes(candidate.answer for candidate in candidates) else []


def _changes(values: Iterable[str | None]) -> bool:
    return len(set(values) - {None}) > 1


def _word(answers: Mapping[str, str], look: ThingState) -> str | None:
    return next((answer for word, answer in answers.items() if word in look.states), None)


def _at(place: str) -> str:
    return f"{preposition(place)} the {name_of(place)}"
