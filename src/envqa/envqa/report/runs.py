"""The table of runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from envqa.english.render.gaps import gap_sentences
from envqa.english.render.signals import glitch_sentence
from envqa.query.measures import Count, Distance, Stat
from envqa.query.queries import Summary
from envqa.query.results import Gap, Result, UnknownError
from envqa.query.sources import FAILED, IncidentKind, Incidents, Poses, Runs, Signals, Steps, Tasks
from envqa.records import Outcome, Step
from envqa.records.types import Quantity
from envqa.report.incidents import Entry
from envqa.report.subject import Share
from envqa.report.words import NO_TODAY, reported

_VERDICTS = {
    Outcome.SUCCEEDED: ("Succeeded", "good"),
    Outcome.FAILED: ("Failed", "bad"),
    Outcome.CANCELLED: ("Cancelled", "warning"),
    Outcome.RUNNING: ("Running", "plain"),
}


@dataclass(frozen=True, kw_only=True)
class Row:
    """None is what was not recorded."""

    share: Share
    metres: float | None
    top_speed: float | None
    lowest_battery: float | None
    steps: int | None
    failures: int | None
    incidents: Sequence[Entry]
    unwatched: list[IncidentKind]  # nothing in the run would have shown these
    outcome: Outcome
    gaps: list[str]
    glitches: str

    @property
    def kinds(self) -> Counter[str]:
        return Counter(each.incident.name for each in self.incidents)

    @property
    def is_watched(self) -> bool:
        """That its sensors kept sending says too little for a count of 0."""
        return bool(self.incidents or set(IncidentKind) - {*self.unwatched, IncidentKind.SILENT_SENSOR})

    @property
    def verdict(self) -> tuple[str, str] | None:
        """Its words and its tone. Only a run without incidents looks good."""
        if self.kinds[IncidentKind.COLLISION]:
            return "Collided", "bad"
        if self.outcome is Outcome.SUCCEEDED and self.incidents:
            return "Had incidents", "warning"
        return _VERDICTS.get(self.outcome)

    @property
    def gravity(self) -> tuple[int, ...]:
        """Where not all runs fit, the greatest are shown."""
        kinds = self.kinds
        return kinds[IncidentKind.COLLISION], kinds[IncidentKind.EMERGENCY_STOP], kinds.total(), self.share.start


def row_of(share: Share, incidents: Sequence[Entry]) -> Row:
    distance, summary = share.select(Poses(), Distance()), share.engine.run(Summary(share.scope))
    speed = _stat(share, Quantity.SPEED, Stat("max"))
    battery = _stat(share, Quantity.BATTERY, Stat("min"))
    # The summary, unlike a count of steps, does not take a collision for something that was done.
    outcomes = Counter({name: count for of, name, count in summary.rows if of == "outcome"})
    counted = share.select(Steps(level="top", outcomes=FAILED), Count()) if not outcomes else None
    has_steps = counted is None or not counted.cause
    are_all_unknown = outcomes.total() == outcomes[Outcome.UNKNOWN] > 0
    gaps: list[Gap] = [gap for result in (summary, distance, speed, battery) for gap in result.gaps]
    return Row(
        share=share,
        metres=distance.value,
        top_speed=speed.value,
        lowest_battery=battery.value,
        steps=outcomes.total() if has_steps else None,
        failures=outcomes[Outcome.FAILED] if has_steps and not are_all_unknown else None,
        incidents=incidents,
        unwatched=[
            kind
            for kind in IncidentKind
            if not any(each.incident.name == kind for each in incidents) and not _is_watched(share, kind)
        ],
        outcome=_outcome(share),
        gaps=[reported(each, share.run.robot) for each in gap_sentences(gaps, NO_TODAY)],
        glitches=glitch_sentence(speed.glitches, NO_TODAY),
    )


def _stat(share: Share, quantity: Quantity, stat: Stat) -> Result:
    signal = share.signal(quantity)
    return share.select(Signals(frozenset({signal.name}), size=True), stat) if signal else Result()


def _is_watched(share: Share, kind: IncidentKind) -> bool:
    try:
        share.engine.selection(Incidents(frozenset({kind})), share.scope).require_coverage()
    except UnknownError:
        return False
    return True


def _outcome(share: Share) -> Outcome:
    found = share.engine.latest(Runs() if share.scope.episode == share.run.id else Tasks(), share.scope)
    return found.outcome if isinstance(found, Step) else Outcome.UNKNOWN
