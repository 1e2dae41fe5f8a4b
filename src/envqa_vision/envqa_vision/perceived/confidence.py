"""How likely an answer from perceived records is to be right."""

from collections.abc import Mapping, Sequence
from math import prod

from envqa.answering.log import Finding
from envqa.english.parse.query import Ask, Event
from envqa.english.parse.results import Condition, Count, Names, Verdict
from envqa.records import Sighting
from envqa_vision.perceived.assumptions import likeliest
from envqa_vision.perceived.model.story import Story

_NOTICED = 0.98  # of deeds and things leave some trace in a story
_ALL_IN_VIEW = 0.7  # how often every thing in a place is found
_ASPECTS = {
    Ask.COLOUR: ("colour",),
    Ask.MATERIAL: ("material",),
    **dict.fromkeys((Ask.WHERE_IS, Ask.WHERE_SEEN, Ask.IS_AT, Ask.CONTENTS, Ask.COUNT_PRESENT), ("place",)),
}


def confidence_in(finding: Finding, stories: Mapping[str, Story]) -> float:
    """`stories` are by episode."""
    result = finding.result
    if isinstance(result, Verdict) and not result.holds and (result.missing or finding.query.ask is Ask.PRESENT):
        return _NOTICED * (1 - _nearest_miss(finding, [result.missing] if result.missing else [], stories))
    chances: dict[str, float] = {}  # by name, since the records about one thing are right or wrong together
    for record in (*result.basis, *result.attempts):
        story = stories.get(record.episode) or stories.get("")
        if story and isinstance(record, Sighting):
            name, chance = record.type, _of_a_sighting(story, record, finding)
        elif story and not isinstance(record, Sighting) and record.id in story.beliefs:
            name, chance = record.args[-1], story.beliefs[record.id].in_step(record.action, record.args)
        else:
            continue
        chances[name] = min(chances.get(name, 1.0), chance)
    sure = prod(chances.values())
    if isinstance(result, Count | Names):  # that nothing is left out
        is_of_things = not finding.query.events and finding.query.ask is not Ask.WHICH_PRESENT
        sure *= _ALL_IN_VIEW if is_of_things else _NOTICED * (1 - _nearest_miss(finding, finding.query.events, stories))
    return sure


def _nearest_miss(finding: Finding, events: Sequence[Event], stories: Mapping[str, Story]) -> float:
    """The probability that something perceived was, after all, what the question asks about."""
    names = {name for thing in finding.query.things for name in thing.names} if finding.query.ask is Ask.PRESENT else ()
    chances = [0.0]
    for story in stories.values():
        chances += [story.presence.get(name, 0) for name in names]
        ways = likeliest(story, events, finding.senses)
        chances += [chance for chance, step, deed in ways if deed != (step.action, step.args)]
    return min(max(chances), 0.5)


def _of_a_sighting(story: Story, sighting: Sighting, finding: Finding) -> float:
    states = finding.result.states if isinstance(finding.result, Condition) else ()
    aspects = (story.confidence[sighting.id].get(aspect, 1.0) for aspect in _ASPECTS.get(finding.query.ask, states))
    is_handled = any(step.args[0] == sighting.type for step in story.steps)
    return max(story.presence[sighting.type], 0.9 * is_handled) * prod(aspects)
