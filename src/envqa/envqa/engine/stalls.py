"""Getting stuck, which no robot logs as a step: it shows in reasons, log lines, recoveries and poses."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from envqa.engine.goals import short_of_goal, span_of
from envqa.engine.inquiry import NO_CLOCK, Inquiry
from envqa.engine.positions import pose_in, whereabouts
from envqa.engine.record import in_pages
from envqa.engine.troubles import hears_log, unwatched
from envqa.english.lexicon.senses import Effect
from envqa.english.parse.query import UNFINISHED, Ask
from envqa.english.parse.results import Count, Reasons, Result, Times, Unknown, Verdict
from envqa.english.render.phrasing import length_of_time, times
from envqa.records import Note, Outcome, Pose, Step
from envqa.records.stamps import SECOND, has_clock
from envqa.records.timeline import NoteFilter, Span, StepFilter

# Nav2's progress checker, move_base's complaints, and plain words.
_WORDS = ("failed to make progress", "oscillating", "stuck", "blocked", "obstructed", "trapped")
_STUCK = re.compile(rf"(?<!not )\b({'|'.join(_WORDS)})\b", re.I)
_LATEST_SIGNS = 100  # of each kind, unless a count is asked for
_ONE_SPELL = 30 * SECOND  # signs that are closer together tell of the same trouble
# As Nav2's progress checker, with room for a simulation that runs slower than the wall clock.
_PROGRESS_METRES = 0.25
_PATIENCE = 10 * SECOND


class _Sign(NamedTuple):
    stamp: int
    shown_by: Step | Note | Pose
    cause: str = ""
    seconds: float = 0.0  # of standing still, where poses show it


def stuck(inquiry: Inquiry) -> Result:
    ask = inquiry.query.ask
    spells, are_all = _spells(inquiry, None if ask is Ask.COUNT else _LATEST_SIGNS)
    if not spells:
        return _never(inquiry)
    spell = spells[-1]
    sign = next((sign for sign in spell if sign.cause), spell[0])
    basis = (sign.shown_by,) if isinstance(sign.shown_by, Step) else ()
    readings = () if isinstance(sign.shown_by, Step) else (sign.shown_by,)
    lead = f"I got stuck {'' if are_all else 'at least '}{times(len(spells))}."
    if sign.seconds:
        lead += f" On the way to a goal, I stayed within {_PROGRESS_METRES} m for {length_of_time(sign.seconds)}."
    match ask:
        case Ask.WHETHER:
            return Verdict(holds=True, lead=f"Yes. {lead}", basis=basis, readings=readings)
        case Ask.COUNT:
            return Count(count=len(spells), lead=lead, basis=basis, readings=readings)
        case Ask.WHEN if has_clock(sign.stamp):
            return Times(stamps=(spell[0].stamp,), lead=lead, basis=basis, readings=readings)
        case Ask.WHY if sign.cause:
            return Reasons(reasons=(sign.cause,), lead=lead, basis=basis, readings=readings)
        case Ask.WHERE_DONE if pose := pose_in(inquiry.timeline, Span(until=sign.stamp + 1)):
            return replace(whereabouts(pose), lead=lead, basis=basis)
    lacking = {Ask.WHEN: NO_CLOCK, Ask.WHY: "No cause was recorded."}.get(ask, "I have no position for that time.")
    return Unknown(lead=f"{lead} {lacking}", basis=basis, readings=readings)


def _never(inquiry: Inquiry) -> Result:
    """Silence is not success."""
    has_steps = inquiry.timeline.has_steps(StepFilter(span=Span(episode=inquiry.base.episode)))
    if not hears_log(inquiry) and (not has_steps or unwatched(inquiry, "recover")):
        return Unknown(reason="Nothing shows that I got stuck, but neither /rosout nor any recovery was recorded.")
    lead = "Nothing in my record shows that I got stuck."
    if inquiry.query.ask is Ask.WHETHER:
        return Verdict(holds=False, lead=f"No. {lead}")
    return Count(count=0, lead=lead) if inquiry.query.ask is Ask.COUNT else Unknown(reason=lead)


def _spells(inquiry: Inquiry, limit: int | None) -> tuple[list[list[_Sign]], bool]:
    """The latest spells, and whether they are all."""
    kinds = [list(islice(signs(inquiry), limit)) for signs in (_remedies, _complaints, _unfinished, _logged)]
    horizons = [signs[-1].stamp for signs in kinds if len(signs) == limit]  # before these, signs are missing
    recent = (sign for signs in kinds for sign in reversed(signs) if all(sign.stamp >= stamp for stamp in horizons))
    spells: list[list[_Sign]] = []
    for sign in sorted(recent, key=lambda sign: sign.stamp):
        if spells and has_clock(sign.stamp) and sign.stamp - spells[-1][-1].stamp <= _ONE_SPELL:
            spells[-1].append(sign)
        else:
            spells.append([sign])
    if horizons and limit and len(spells) < 2:  # the latest spell may have begun earlier
        return _spells(inquiry, 4 * limit)
    return spells, not horizons


def _latest(inquiry: Inquiry, where: StepFilter) -> Iterator[Step]:
    return in_pages(inquiry.timeline, inquiry.window.holding(where), newest_first=True, size=_LATEST_SIGNS)


def _remedies(inquiry: Inquiry) -> Iterator[_Sign]:
    """Clearing a costmap is routine. Spinning or backing up is what a robot does when that has not helped."""
    senses = inquiry.record.senses
    remedies = [a for a, sense in senses.items() if sense.family == "recover" and "costmap" not in a]
    own = [action for action in senses if action.lower().removeprefix("get_") in ("stuck", "blocked")]
    for step in _latest(inquiry, StepFilter(actions=[*remedies, *own])):
        yield _Sign(step.start, step, step.reason if step.action in own else "")


def _complaints(inquiry: Inquiry) -> Iterator[_Sign]:
    for step in _latest(inquiry, StepFilter(outcomes=UNFINISHED | {Outcome.UNKNOWN}, reason_words=_WORDS)):
        if _is_a_trip(inquiry, step) and _STUCK.search(step.reason):
            yield _Sign(step.end or step.start, step, step.reason)


def _unfinished(inquiry: Inquiry) -> Iterator[_Sign]:
    for step in _latest(inquiry, StepFilter(outcomes=[Outcome.UNKNOWN])):
        if _is_a_trip(inquiry, step) and not _STUCK.search(step.reason) and short_of_goal(inquiry, step):
            yield from reversed(list(_standstills(inquiry, step)))


def _logged(inquiry: Inquiry) -> Iterator[_Sign]:
    window = inquiry.window
    span = window.narrowed(until=window.before.start).span if window.before else window.span
    for note in inquiry.timeline.notes(span, NoteFilter(words=_WORDS), newest_first=True):
        if note.level != "info" and _is_about_driving(note) and _STUCK.search(note.text):
            yield _Sign(note.stamp, note, note.text)


def _is_a_trip(inquiry: Inquiry, step: Step) -> bool:
    """A drawer may be stuck too."""
    return inquiry.record.meaning(step).effect is Effect.GO


def _is_about_driving(note: Note) -> bool:
    return bool(re.search(r"nav|planner|controller_server|behaviou?r|recover|base|drive\b", note.source.lower()))


def _standstills(inquiry: Inquiry, goal: Step) -> Iterator[_Sign]:
    """Where no outcome was recorded, the poses are all that there is."""
    anchors: dict[str, Pose] = {}
    for pose in inquiry.timeline.poses(span_of(inquiry, goal)):
        anchor = anchors.setdefault(pose.frame_id, pose)
        if not pose.jumped and pose.stamp - anchor.stamp > _PATIENCE:
            yield _Sign(anchor.stamp, anchor, seconds=(pose.stamp - anchor.stamp) / SECOND)
        elif not pose.jumped and math.dist((pose.x, pose.y), (anchor.x, anchor.y)) <= _PROGRESS_METRES:
            continue
        anchors[pose.frame_id] = pose
