"""How likely an answer from perceived records is to be right."""

from collections.abc import Mapping, Sequence
from math import prod

from envqa.query.base import Field
from envqa.query.queries import Aspect, State, sources_of
from envqa.query.sources import Source, Steps
from envqa.records import Sighting, Step
from envqa_vision.perceived.assumptions import Finding, likeliest, things_in
from envqa_vision.perceived.model.story import Story

_NOTICED = 0.98  # of deeds and things leave some trace in a story
_ROUGHLY_READ = 0.9  # of verbs are right, however sure they seem, in frames that the detector does not know
_ALL_IN_VIEW = 0.7  # how often every thing in a place is found
_ASPECTS = {Aspect.COLOUR: "colour", Aspect.MATERIAL: "material", Aspect.PLACE: "place", Aspect.CONTENTS: "place"}


def confidence_in(finding: Finding, stories: Mapping[str, Story]) -> float:
    """`stories` are by episode."""
    return _on_the_beliefs(finding, stories) * (_ROUGHLY_READ if any(s.is_rough for s in stories.values()) else 1)


def _on_the_beliefs(finding: Finding, stories: Mapping[str, Story]) -> float:
    _, query, result, _ = finding
    if result.is_denial and result.missing:
        return _NOTICED * (1 - _nearest_miss(finding, [result.missing], stories))
    chances: dict[str, float] = {}  # by name, since the records about one thing are right or wrong together
    for record in (r for r in (*result.evidence, *result.related) if isinstance(r, Step | Sighting)):
        story = stories.get(record.episode) or stories.get("")
        if story and isinstance(record, Sighting):
            name, chance = record.type, _of_a_sighting(story, record, finding)
        elif story and not isinstance(record, Sighting) and record.id in story.beliefs:
            name, chance = record.args[-1], story.beliefs[record.id].in_step(record.action, record.args)
        else:
            continue
        chances[name] = min(chances.get(name, 1.0), chance)
    sure = prod(chances.values())
    column, sources = result.columns[-1], sources_of(query)
    if column.type == "count" or column.name in ("thing", Field.OBJECT, Field.TARGET):  # that nothing is left out
        is_of_things = not any(isinstance(source, Steps) for source in sources)
        sure *= _ALL_IN_VIEW if is_of_things else _NOTICED * (1 - _nearest_miss(finding, sources, stories))
    return sure


def _nearest_miss(finding: Finding, sources: Sequence[Source], stories: Mapping[str, Story]) -> float:
    """The probability that something perceived was, after all, what the question asks about."""
    names = things_in(finding.query)
    chances = [0.0]
    for story in stories.values():
        chances += [story.presence.get(name, 0) for name in names]
        ways = likeliest(story, sources, finding.senses)
        chances += [chance for chance, step, deed in ways if deed != (step.action, step.args)]
    return min(max(chances), 0.5)


def _of_a_sighting(story: Story, sighting: Sighting, finding: Finding) -> float:
    query, values = finding.query, finding.result.values
    aspect = query.aspect if isinstance(query, State) else None
    is_of_a_place = finding.result.columns[-1].name == Field.PLACE
    asked = ["place"] if is_of_a_place else [_ASPECTS[aspect]] if aspect in _ASPECTS else values if aspect else []
    aspects = (story.confidence[sighting.id].get(aspect, 1.0) for aspect in asked)
    is_handled = any(step.args[0] == sighting.type for step in story.steps)
    return max(story.presence[sighting.type], 0.9 * is_handled) * prod(aspects)
