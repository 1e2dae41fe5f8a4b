"""From the grasps of some time to an answer. It is never `no`, since a name may be missed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from envqa.answering.evidence import frame_evidence
from envqa.english.lexicon.words import singular
from envqa.english.render.phrasing import joined, moment, times
from envqa.records.answers import Answer, Evidence, area_of
from envqa.records.stamps import END_OF_TIME, to_shown
from envqa.records.timeline import Span, Timeline
from envqa_vision.vlm.answers import answered, unknown
from envqa_vision.vlm.grasps.gripper import Grasp, grasps, gripper_signals
from envqa_vision.vlm.grasps.naming import Namer, Thing
from envqa_vision.vlm.grasps.questions import Asked, Wanted
from envqa_vision.vlm.grasps.views import Views, views_ahead, views_of

MOST_NAMED = 6  # grasps for one question, since each takes seconds on a CPU
_MOST_TRIED = 40
_LEAD = "Judging by my gripper and its camera"


class Carry(NamedTuple):
    grasp: Grasp
    thing: Thing | None
    evidence: Evidence


def answer_to(asked: Asked, span: Span, timeline: Timeline, namer: Namer, now: int) -> Answer:
    at = asked.scope.stamp("at")
    span = Span(episode=span.episode, until=at + 1, part=span.part) if at else span
    found = list(_grasps_in(span, timeline))
    found = [(grasp, run) for grasp, run in found if not at or grasp.end >= at][:: asked.position == 1 or -1]
    if not found:
        return _without_a_grasp(span, timeline, namer, at)
    carries, tried = list[Carry](), 0
    for grasp, run in found[: 1 if asked.wanted is Wanted.HOLDING else _MOST_TRIED]:
        tried += 1
        if views := views_of(grasp, run):
            thing = namer.thing_in(views)
            carries.append(Carry(grasp, thing, _cited(views, thing, timeline, grasp)))
            is_settled = (
                _fits(carries[-1], asked) if asked.things else asked.position and not (thing and thing.is_fixed)
            )
            if is_settled or len(carries) == MOST_NAMED:
                break
    if not carries:
        closed = f"My gripper closed {moment(found[0][0].start, now)}"
        return unknown(f"{closed}, but no camera on my arm shows that it carried anything away.")
    answer = _answer(asked, carries, now, span.until if not at else None, has_moment=bool(at))
    if tried < len(found) and not (asked.position or asked.wanted is Wanted.HOLDING or answer.answer == "yes"):
        rest = f" I looked at the last {tried:,} of {len(found):,} grasps; name a time or a run for the others."
        return replace(answer, sentence=answer.sentence + rest)
    return answer


def _runs_in(span: Span, timeline: Timeline) -> Iterator[tuple[Timeline, int, int]]:
    """The records of each that has a gripper, and its part of the span."""
    episode = timeline.episode(span.episode) if span.episode else None
    since = max(span.since or 0, episode.start if episode else 0)
    until = min(span.until or END_OF_TIME, episode.end + 1 if episode and episode.end else END_OF_TIME)
    for run in timeline.runs(Span(since=span.since, until=span.until, part=span.part)):
        own = timeline.within(timeline.part_of(run.run))
        if (not episode or episode.run == run.run) and gripper_signals(own):
            yield own, max(since, run.start), min(until, run.end + 1)


def _grasps_in(span: Span, timeline: Timeline) -> Iterator[tuple[Grasp, Timeline]]:
    for own, since, until in _runs_in(span, timeline):
        yield from ((grasp, own) for grasp in grasps(own) if since <= grasp.start < until)


def _without_a_grasp(span: Span, timeline: Timeline, namer: Namer, at: int | None) -> Answer:
    """An arm can also push a thing with open fingers, so what was in front of them is worth telling."""
    sentence = f"My gripper's signal shows no grasp{' then' * bool(at or span.since or span.until)}."
    runs = [] if at else list(islice(_runs_in(span, timeline), 2))
    views = views_ahead(*runs[0]) if len(runs) == 1 else None
    if views and (thing := namer.thing_in(views)):
        seen = f"What the camera on my arm mostly saw ahead of it was the {thing.words}."
        return unknown(f"{sentence} {seen}", (_cited(views, thing, timeline),))
    return unknown(sentence)


def _answer(asked: Asked, carries: list[Carry], now: int, until: int | None, *, has_moment: bool) -> Answer:
    in_order = carries[:: asked.position == 1 or -1]
    fitting = [carry for carry in in_order if _fits(carry, asked)]
    is_let_go = carries[0].grasp.is_released and not has_moment and carries[0].grasp.end < (until or END_OF_TIME)
    if asked.wanted is Wanted.HOLDING and is_let_go:
        opened = f"My gripper opened {moment(carries[0].grasp.end, now)}."
        return unknown(f"{opened} {_told(carries, now)}", (carries[0].evidence,))
    if not fitting:
        doubt = f"I can't tell whether I picked up the {' or the '.join(sorted(asked.things))}. " * bool(asked.things)
        return unknown(doubt + _told(in_order, now), tuple(carry.evidence for carry in in_order))
    rivals = [carry for carry in in_order if carry.thing is None and asked.wanted is Wanted.WHEN]  # each may be it
    sentence = _told([*fitting, *rivals] if asked.things or asked.position else in_order, now)
    if asked.wanted is Wanted.WHETHER:
        short, sentence = "yes", f"Yes. {sentence}"
    elif asked.wanted is Wanted.WHEN:
        short = ", ".join(to_shown(carry.grasp.start) for carry in fitting)
    else:
        things = [carry.thing for carry in fitting if carry.thing]
        coloured = {thing.name for thing in things if thing.colour}
        short = ", ".join(dict.fromkeys(each.words for each in things if each.colour or each.name not in coloured))
    confidence = min(carry.thing.probability for carry in fitting if carry.thing)
    return answered(short, sentence, confidence, tuple(carry.evidence for carry in fitting))


def _fits(carry: Carry, asked: Asked) -> bool:
    if (thing := carry.thing) is None or (thing.is_fixed and asked.wanted is not Wanted.HOLDING):
        return False
    names = {singular(name) for name in (thing.name, *thing.other_names)}
    return not asked.things or any(singular(each.removeprefix(f"{thing.colour} ")) in names for each in asked.things)


def _told(carries: list[Carry], now: int) -> str:
    deeds = defaultdict[str, list[Grasp]](list)
    for grasp, thing, _ in carries:
        deeds[f"{'gripped' if thing.is_fixed else 'picked up'} the {thing.words}" if thing else ""].append(grasp)
    unnamed = deeds.pop("", None)
    named = [f"{deed} {_when(each, now)}" for deed, each in deeds.items()]
    sentences = [f"{_LEAD}, I {joined(named)}."] * bool(named)
    if unnamed:
        closed = f"My gripper {'also ' * bool(named)}closed {_when(unnamed, now)}"
        sentences.append(f"{closed}, but I can't tell on what, if anything.")
    return " ".join(sentences)


def _when(found: list[Grasp], now: int) -> str:
    latest = moment(found[-1].start, now)
    return latest if len(found) == 1 else f"{times(len(found))} (last {latest})"


def _cited(views: Views, thing: Thing | None, timeline: Timeline, grasp: Grasp | None = None) -> Evidence:
    view = views.near[-1]
    evidence = frame_evidence(view.frame, timeline)
    shows = f" that shows the {thing.words}" if thing else ""
    closed = f", while {grasp.signal} said closed" if grasp else ""
    return replace(evidence, text=evidence.text + shows + closed, box=area_of(view.area))
