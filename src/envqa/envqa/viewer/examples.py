"""Questions to offer. Each is tried on what is on show, and offered only if the log answers it."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from envqa.answering.log import LogAnswerer
from envqa.english.render.phrasing import deed, the
from envqa.query.sources import DONE, IncidentKind
from envqa.records.answers import Question, Status
from envqa.records.names import UNNAMED
from envqa.records.stamps import has_clock
from envqa.records.timeline import SightingFilter, StepFilter
from envqa.store.overview import Overview
from envqa.viewer.focus import Focus
from envqa.viewer.parameters import Parameters
from envqa.viewer.signals import choices

MOST_EXAMPLES = 6
_MOST_STEPS = 10_000
_OF_FRAMES = "What did you see?"  # which is not tried, since that would load a model
_OF_INCIDENTS = {
    IncidentKind.COLLISION: "How fast were you going when you collided?",
    IncidentKind.EMERGENCY_STOP: "How long was the emergency stop on?",
    IncidentKind.STUCK: "Where did you get stuck?",
}


def examples(memory: Overview, given: Parameters, vocabulary: Path | None = None) -> dict[str, Any]:
    """`kinds` are those of the incidents that the page has, and `vlm` says that it offers that answerer."""
    shown, log = Focus.of(memory, given), LogAnswerer(vocabulary)
    own = memory.within(shown.part) if shown.robot else memory

    def works(text: str) -> bool:
        return log.answer(Question(text, shown.episode.id if shown.episode else ""), own).status is Status.ANSWERED

    candidates = _candidates(shown, log, given.names("kinds", len(IncidentKind)), is_live=bool(given.text("live")))
    texts = list(islice(filter(works, candidates), MOST_EXAMPLES))
    is_unlooked_at = given.text("vlm") and not memory.holds("sightings", shown.span)
    if is_unlooked_at and len(texts) < MOST_EXAMPLES and memory.holds("frames", shown.span_of("frames")):
        texts.insert(0, _OF_FRAMES)
    return {"texts": texts}


def _candidates(shown: Focus, log: LogAnswerer, kinds: list[str], *, is_live: bool) -> Iterator[str]:
    if not shown.extent:
        return
    memory, (since, until) = shown.memory, shown.extent
    count, runs = memory.count(shown.span), shown.runs(since, until + 1, 8)
    is_one_task = bool(shown.episode) and not shown.is_run
    # Or else a question that reads it all would take seconds.
    is_small = count.steps <= _MOST_STEPS and shown.reach(since, until + 1) is None
    signals, has_poses = choices(shown, runs), memory.holds("poses", shown.span_of("poses"))
    is_fleet = len({run.robot for run in runs} - {"", UNNAMED}) > 1
    yield from ["What are you doing right now?"] * (is_live and bool(count.steps))
    yield from ["What went wrong?"] * (is_small and bool(kinds)) or ["What was the last thing that failed?"] * bool(
        count.failed
    )
    yield from [text for kind, text in _OF_INCIDENTS.items() if kind in kinds and is_small][:2]
    if count.steps:
        yield "What did you do?" if shown.episode and is_small else "What was the last thing you did?"
    for sighting in memory.sightings(SightingFilter(span=shown.span), newest_first=True, limit=1):
        yield from ("What did you see?", f"When did you last see {the(sighting.type)}?")
    if has_poses and is_small:
        by_run = "How far did you drive in each run?" if len(runs) > 1 else "How far did you travel?"
        yield "How far did each robot travel?" if is_fleet else by_run
        yield from ["How much time did you spend in each place?"] * any(run.places for run in runs)
    yield from ["How much battery did you use?"] * ("Battery" in signals and is_small)
    yield from ["What was your top speed?"] * ("Speed" in signals and is_small)
    if count.steps > 1 and is_small:
        yield from ["How long did the task take?"] * (is_one_task and has_clock(since))
        yield "How long did each step take?" if is_one_task else "What is your success rate per action?"
    for step in memory.steps(StepFilter(span=shown.span, top_level=True, outcomes=DONE), newest_first=True, limit=1):
        yield f"How many times did you {deed(step, log.lexicon(memory).verbs.senses)}?"
    if memory.holds("notes", shown.span_of("notes")):
        yield from ("Were there any errors in the log?", "Which node logged the most lines?")
    yield from ["Which topics were recorded?"] * (not count.steps)
