"""The incidents, numbered in order of time, and the timelines of the gravest."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from envqa.engine.story import AFTERMATH, LEAD_IN
from envqa.english.reading import Reading
from envqa.english.render.incidents import clause, to_the_second
from envqa.english.render.phrasing import capital, length_of_time, position, the
from envqa.english.render.stories import story_sentences
from envqa.english.render.wording import Wording
from envqa.query.queries import Story
from envqa.query.results import Incident, Item, Result, gravest, start_of
from envqa.query.scope import Scope
from envqa.query.sources import IncidentKind, Incidents
from envqa.records import Pose
from envqa.records.stamps import SECOND, has_clock, to_iso
from envqa.report.subject import Share, Subject
from envqa.report.words import NO_TODAY, noun, reported

_LONGEST_TOLD = 120 * SECOND  # of an incident that lasts, as a low battery does, the timeline has the beginning
_MOST_LINES = 14


@dataclass(frozen=True)
class Entry:
    number: int
    incident: Incident
    share: Share

    @property
    def kind(self) -> str:
        return capital(noun(self.incident.name))

    @property
    def is_grave(self) -> bool:
        return self.incident.name in (IncidentKind.COLLISION, IncidentKind.EMERGENCY_STOP)

    @property
    def sentence(self) -> str:
        return reported(clause(self.incident, self.share.engine.context.senses), self.share.run.robot) + "."

    @property
    def duration(self) -> str:
        """Empty where only a moment of it is known."""
        seconds = (self.incident.end - self.incident.start) / SECOND
        is_known = seconds >= 1 and has_clock(self.incident.start)
        return "at least " * self.incident.is_open + length_of_time(seconds) if is_known else ""

    @property
    def landings(self) -> list[int]:
        """The stamps of the poses to which no line may be drawn."""
        is_a_jump = self.incident.name == IncidentKind.LOCALISATION_JUMP
        return [start_of(record) for record in self.incident.shown_by if is_a_jump]

    @property
    def around(self) -> tuple[int, int]:
        start = self.incident.start
        return max(start - LEAD_IN, 0), min(self.incident.end, start + _LONGEST_TOLD) + AFTERMATH

    def is_told_by(self, line: "Line") -> bool:
        """Other records may have the same stamp."""
        own = self.incident
        if isinstance(item := line.item, Incident):
            return (item.name, item.about, line.stamp) == (own.name, own.about, own.start)
        return item in own.shown_by and line.stamp == own.start

    def whereabouts(self) -> tuple[str, Pose | None]:
        """The place in words, and the pose that tells it, if one does."""
        found = self.share.engine.selection(Incidents(), self.share.scope).locate(self.incident)
        if pose := next((each for each in (found.basis if found else ()) if isinstance(each, Pose)), None):
            return position(pose), pose
        is_a_goal = self.incident.name == IncidentKind.STUCK
        return "on the way to " * is_a_goal + the(found.places[0]) if found and found.places else "", None


class Line(NamedTuple):
    stamp: int
    text: str
    item: Item


def entries_of(subject: Subject, most: int | None = None) -> list[Entry]:
    """All, or the latest so many."""
    found = subject.engine.selection(Incidents(), subject.scope).iterate(True)
    ours = list(islice((each for each in found if each.run in subject.shares), most))[::-1]
    ours.sort(key=lambda each: each.start)  # a long step fails after a short one inside it
    return [Entry(number, each, subject.shares[each.run]) for number, each in enumerate(ours, 1)]


def gravest_of(entries: Sequence[Entry], count: int) -> list[Entry]:
    kept = set(map(id, gravest([each.incident for each in entries], count)))
    return [each for each in entries if id(each.incident) in kept]


def timeline_of(entry: Entry) -> list[Line]:
    if not has_clock(entry.incident.start):
        return []
    since, until = entry.around
    engine, query = entry.share.engine, Story(Scope(since=to_iso(since), until=to_iso(until)), limit=_MOST_LINES)
    result, words = engine.run(query), Wording(Reading(query), engine.context.senses, NO_TODAY, query.scope)
    lines = []
    for row, item in zip(result.rows, result.evidence, strict=False):
        told = story_sentences(words, Result(rows=(row,), evidence=(item,)))
        untimed = told[len(to_the_second(row[0], NO_TODAY)) :].strip()  # the time has a column of its own
        robot = entry.share.run.robot
        is_of_a_name = row[1] in ("log_line", "signal") and not untimed.startswith("I ")
        lines.append(Line(row[0], untimed if is_of_a_name else reported(untimed, robot), item))
    return lines
