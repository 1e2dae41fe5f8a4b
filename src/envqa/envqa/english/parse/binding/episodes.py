"""Which episode or run a name means, where the name came round again, and which is the latest."""

from msgspec.structs import replace

from envqa.english.parse.binding.leaves import Leaves
from envqa.english.parse.tree import Request, ScopePhrase
from envqa.query.scope import Scope
from envqa.records import Episode
from envqa.records.names import given_id
from envqa.records.stamps import MICROSECOND, has_date, to_datetime, to_iso
from envqa.records.timeline import Span, StepFilter, Timeline


def has_episode(timeline: Timeline, scope: ScopePhrase) -> bool:
    return not scope.episode or bool(_called(timeline, scope.episode) or timeline.episode(scope.episode))


def with_episodes_found(request: Request, leaves: Leaves, timeline: Timeline) -> Request:
    """The latest of that name, or the latest within the question's period."""
    scope = request.scope
    if not scope.episode or not (found := _called(timeline, scope.episode)):
        return request
    since, until = (scope.period.since, scope.period.until) if scope.period else (None, None)
    within = [
        e for e in found if (until is None or e.start < until) and (since or e.start) <= (e.end or since or e.start)
    ]
    episode = (within or found)[-1]
    is_run = (run := timeline.run(episode.run)) and run.id == episode.id
    words = f'in the run "{episode.id}"' if is_run else f"in episode {given_id(episode.id)}"
    if (len(found) > 1 or episode.id != scope.episode) and not is_run and has_date(episode.start):
        day = to_datetime(episode.start)
        leaves.words = replace(leaves.words, namesake=f"episode {given_id(episode.id)} of {day.day} {day:%B %Y}")
    leaves.words.periods[episode.id] = words
    second = request.second and with_episodes_found(request.second, leaves, timeline)
    return replace(request, scope=replace(scope, episode=episode.id), second=second)


def latest_episode(timeline: Timeline) -> Scope:
    """Or the steps that came since, outside any. A run in which nothing was done is passed over."""
    if (latest := timeline.episode("latest")) is None:
        return Scope()
    last, end = next(timeline.steps(StepFilter(), newest_first=True, limit=1), None), max(latest.start, latest.end or 0)
    run = timeline.run(latest.run)
    if run and run.id == latest.id and not timeline.has_steps(StepFilter(span=Span(episode=run.id))):
        earlier = last and (last.episode or ((own := timeline.run(last.run)) and own.id))
        return Scope(episode=earlier or run.id)
    is_since = last and not last.episode and last.start > end
    return Scope(since=to_iso(end + MICROSECOND)) if is_since else Scope(episode=latest.id)


def _called(timeline: Timeline, name: str) -> list[Episode]:
    """A source that has a run for each robot names one only among a single robot's records."""
    if (found := timeline.namesakes(name)) or timeline.episode(name):
        return found
    parts = [run.id for run in timeline.runs(Span()) if run.id and run.id.startswith(f"{name}/")]
    return timeline.namesakes(parts[0]) if len(parts) == 1 else []
