"""The runs and the coverage that wait to be written. Each takes the place of its earlier state."""

from collections.abc import Iterable
from dataclasses import replace

from envqa.records import Coverage, Frame, Note, Pose, Record, Run, Sighting, Step
from envqa.records.stamps import SECOND
from envqa.records.types import INFERRED, Account, ClockStep, Loss, Shows, moved, time_of

_OBSERVED = {Frame: Shows.FRAMES, Pose: Shows.POSES, Note: Shows.NOTES, Sighting: Shows.SIGHTINGS}
_AHEAD = 2 * SECOND  # of its run's end, which is told once a second, a record may be
_NUMBERS_A_FILE = 2**32

_Key = tuple[int, str, str, Loss | None, int]


class Accounts:
    def __init__(self, generation: int) -> None:
        """`generation` is the store's, here and below."""
        self._generation = generation
        self._steps: dict[int, ClockStep] = {}
        self._runs: dict[int, Run] = {}  # also those that are written, which a new file will need
        self._changed: set[int] = set()
        self._coverage: dict[_Key, Coverage] = {}
        self._reached: dict[int, int] = {}  # how far each run is written
        self._floors: dict[int, int] = {}  # how much of it went to earlier files
        self._writes = self._whole_writes = 0

    def has_news(self, generation: int) -> bool:
        return bool(self._steps or self._changed or self._coverage or (self._runs and generation != self._generation))

    def add(self, record: Account) -> None:
        if isinstance(record, ClockStep):
            self._move(record)
        elif isinstance(record, Run):
            known = self._runs.get(record.run, record)
            self._runs[record.run] = replace(record, start=min(known.start, record.start))
            self._changed.add(record.run)
        else:
            self._coverage[_key(record)] = record

    def lose(self, record: Record) -> None:
        """There was no room to hold it."""
        shows: str = _OBSERVED.get(type(record), Shows.STEPS)
        if isinstance(record, Step) and record.source.startswith(INFERRED):
            shows = Shows.ACTION + record.action
        start, end = time_of(record), getattr(record, "end", None) or time_of(record)
        number = self._whole_writes if shows in _OBSERVED.values() else self._writes  # one stretch for each outage
        lost = Coverage(source="", shows=shows, start=start, end=end, loss=Loss.LOST, number=number, run=record.run)
        known = self._coverage.get(_key(lost), lost)
        self.add(replace(lost, start=min(known.start, start), end=max(known.end, end), count=known.count + 1))

    def follow(self, generation: int) -> None:
        """A new file must not claim the time that went to the old one."""
        if generation != self._generation:
            self._generation, self._floors = generation, dict(self._reached)
            self._changed.update(self._runs)

    def runs(self) -> list[Record]:
        """To be written first. What waits is on the new clock already, so a step moves only what is stored."""
        runs = (run for run in self._runs.values() if run.run in self._changed)
        return [*self._steps.values(), *(replace(run, start=min(self._start(run), run.end)) for run in runs)]

    def coverage(self, *, is_whole: bool) -> list[Record]:
        """Unless all records are written with it, only that of the steps."""
        # A backup may hold the beginning of a stretch, which must not be joined to its end.
        return [
            replace(each, start=self._start(each), number=each.number + self._generation * _NUMBERS_A_FILE)
            for each in self._coverage.values()
            if (is_whole or each.shows not in _OBSERVED.values()) and self._start(each) <= each.end
        ]

    def written(self, records: Iterable[Record], *, is_whole: bool) -> None:
        for key in self._changed:
            self._reached[key] = max(self._reached.get(key, 0), self._runs[key].end)
        for record in records:
            if run := self._runs.get(record.run):
                stamp = getattr(record, "end", None) or time_of(record)
                self._reached[run.run] = max(self._reached[run.run], min(stamp + 1, run.end + _AHEAD))
        self._steps, self._changed = {}, set()
        self._coverage = {
            key: each for key, each in self._coverage.items() if not is_whole and each.shows in _OBSERVED.values()
        }
        self._writes += 1
        self._whole_writes += is_whole

    def _start(self, record: Run | Coverage) -> int:
        return max(record.start, self._floors.get(record.run, record.start))

    def _move(self, step: ClockStep) -> None:
        key, by = step.run, step.by
        self._steps[key] = replace(step, by=by + (self._steps[key].by if key in self._steps else 0))
        self._coverage = {k: moved(each, by) if each.run == key else each for k, each in self._coverage.items()}
        if key in self._runs:
            self._runs[key] = moved(self._runs[key], by)
        for times in (self._reached, self._floors):
            if key in times:
                times[key] += by


def _key(stretch: Coverage) -> _Key:
    return stretch.run, stretch.source, stretch.shows, stretch.loss, stretch.number
