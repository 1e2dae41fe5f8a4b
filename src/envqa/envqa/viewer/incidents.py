"""The incidents and the report, from the code that writes `envqa report`."""

import math
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from werkzeug.exceptions import NotFound

from envqa.english.render.incidents import blind_to
from envqa.query.queries import Select
from envqa.query.results import Incident
from envqa.query.scope import Scope
from envqa.query.sources import BEFORE_IMPACT, IncidentKind, Incidents
from envqa.records import InputError, Pose, Run, Step
from envqa.records.errors import StorageError
from envqa.records.stamps import MICROSECOND, SECOND, has_clock, to_iso
from envqa.records.timeline import Part
from envqa.records.types import Quantity
from envqa.report.incidents import Entry, entries_of, timeline_of
from envqa.report.notable import notable_signals
from envqa.report.page import page_of
from envqa.report.plots import SPEEDS
from envqa.report.subject import Subject, subject_of
from envqa.store.overview import Overview
from envqa.viewer.focus import Focus, narrowed
from envqa.viewer.moments import poses_of
from envqa.viewer.parameters import Parameters
from envqa.viewer.signals import choice_of, value_at

MOST_INCIDENTS = 200
_MOST_NOTABLE = 2
_MOST_AT_ONCE = 8  # steps


def incidents(memory: Overview, given: Parameters, vocabulary: Path | None = None) -> dict[str, Any]:
    """The latest of a scope, or of a window on a large one. `since` is set if there may be earlier ones."""
    shown, window = Focus.of(memory, given), given.window() if "since" in given else None
    reach = window and shown.reach(*window)
    try:
        subject = _subject(shown, window and (reach or window[0], window[1]), vocabulary)
    except StorageError:
        raise
    except InputError:  # nothing was recorded then
        return {"rows": [], "since": reach, "blind": ""}
    entries = entries_of(subject, MOST_INCIDENTS)
    result = None if entries else subject.engine.run(Select(Incidents(), subject.scope))
    unwatched = () if result is None else tuple(IncidentKind) if result.cause else result.unwatched
    return {
        "rows": [_row(shown, entry) for entry in entries],
        "since": entries[0].incident.start if len(entries) == MOST_INCIDENTS else reach,
        "blind": blind_to(unwatched).replace("My", "This", 1),
    }


def circumstances(memory: Overview, given: Parameters, vocabulary: Path | None = None) -> dict[str, Any]:
    """What went on around one."""
    shown, stamp = Focus.of(memory, given), given.stamp("t")
    entries = entries_of(_subject(shown, (stamp, stamp + SECOND), vocabulary))
    entry = next((each for each in entries if _key(each) == given.text("key")), None)
    if entry is None:
        raise NotFound("This memory has no such incident.")
    lines, speed = timeline_of(entry), entry.share.signal(Quantity.SPEED)
    notable = (each for each in notable_signals(entry, (line.item for line in lines)) if each.quantity not in SPEEDS)
    since, until = entry.around
    return {
        "lines": [{"stamp": line.stamp, "text": line.text, "is_it": entry.is_told_by(line)} for line in lines],
        "speed": speed and value_at(entry.share.own, speed, stamp - BEFORE_IMPACT, entry.share.engine.context.glitches),
        "signals": list(dict.fromkeys(map(choice_of, notable)))[:_MOST_NOTABLE],
        "since": since,
        "until": until,
    }


def report(memory: Overview, given: Parameters, title: str, vocabulary: Path | None) -> str:
    shown = Focus.of(memory, given)
    subject, episode = _subject(shown, given.window() if "since" in given else None, vocabulary), shown.episode
    return page_of(subject, (episode.task or episode.label or episode.id) if episode else shown.robot or title)


def _subject(shown: Focus, window: tuple[int, int] | None, vocabulary: Path | None) -> Subject:
    since, until = (
        (to_iso(window[0]), to_iso(window[1] + MICROSECOND)) if window and has_clock(window[0]) else (None, None)
    )
    robots = frozenset({shown.robot}) if shown.robot else None
    scope = Scope(episode=shown.episode.id if shown.episode else None, robots=robots, since=since, until=until)
    return subject_of(shown.memory, scope, vocabulary)


def _key(entry: Entry) -> str:
    """Its number changes as others come and go."""
    incident, first = entry.incident, entry.incident.shown_by[0]
    which = first.id if incident.name == IncidentKind.FAILURE and isinstance(first, Step) else incident.about
    return f"{incident.name} {incident.run} {incident.start} {which}"


def _row(shown: Focus, entry: Entry) -> dict[str, Any]:
    incident, first = entry.incident, entry.incident.shown_by[0]
    place, pose = entry.whereabouts()
    step = first if incident.name == IncidentKind.FAILURE and isinstance(first, Step) else None
    return {
        "key": _key(entry),
        "number": entry.number,
        "kind": incident.name,
        "title": entry.kind,
        "grave": entry.is_grave,
        "sentence": entry.sentence,
        "start": incident.start,
        "end": incident.end,
        "run": incident.run,
        "episode": incident.episode,
        "step": step.id if step else "",
        "during": [] if step else _steps_during(shown, incident),
        "place": place,
        "landmark": _landmark(entry.share.run, pose) if pose and not pose.place else "",
        "pose": _on_the_map(shown, entry, pose),
        "landings": [{"stamp": stamp} for stamp in entry.landings],
    }


def _steps_during(shown: Focus, incident: Incident) -> list[Step]:
    """The top-level steps in which it fell, or which report it. An action log may tell them beside a bag."""
    memory = shown.memory
    lane = replace(shown.span, part=Part((memory.lane_of(incident.run),)))
    going = memory.under_way(lane, incident.start, _MOST_AT_ONCE)
    going = [step for step in going if step.end is not None or step.run == incident.run]  # not one that a crash left
    reports = [each for each in incident.shown_by[:_MOST_AT_ONCE] if isinstance(each, Step) and not each.parent_id]
    return list({step.id: step for step in (*going, *reports)}.values())


def _landmark(run: Run, pose: Pose) -> str:
    """Coordinates say little to someone who knows the site by its names."""
    frame = pose.frame_id.rpartition("/")[2]
    near = [(math.dist((p.x, p.y), (pose.x, pose.y)), p.name) for p in run.places if p.frame_id.endswith(frame)]
    return "{:.1f} m from {}".format(*min(near)) if near else ""


def _on_the_map(shown: Focus, entry: Entry, pose: Pose | None) -> Pose | None:
    """In the frame in which its run is drawn."""
    memory, incident = shown.memory, entry.incident
    own = memory.episode(incident.episode) if incident.episode else None
    span = poses_of(Focus(memory, own) if own else shown, entry.share.run)
    if (frame := memory.pose_frame(span)) is None:
        return None
    return (
        pose if pose and pose.frame_id == frame else memory.last_pose(narrowed(span, until=incident.start + 1), frame)
    )
