"""How records are read and written, whatever holds them."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from msgspec import Struct

from envqa.records.outlines.kinds import Outline
from envqa.records.outlines.poses import Fix
from envqa.records.pddl import Deed
from envqa.records.types import (
    Coverage,
    Episode,
    Frame,
    Map,
    Note,
    Outcome,
    Pose,
    Readings,
    Record,
    Run,
    Sighting,
    Signal,
    Step,
    TaskRun,
)
from envqa.records.vocabulary import Vocabulary

T = TypeVar("T")


class Lane(NamedTuple):
    """A robot's runs that lie on one clock and do not contradict one another, so that their records have an order."""

    number: int
    robot: str
    line: int
    recency: int = 0  # of its first run, which places it among others if it has no dates
    is_forgotten: bool = False  # every run of it


class Part(Struct, frozen=True):
    """Some lanes of a memory, or one run of one lane. None allows any."""

    lanes: tuple[int, ...] | None = None
    run: int | None = None
    since: int | None = None  # no record of the run is earlier
    until: int | None = None


WHOLE = Part()


class Span(Struct, frozen=True, kw_only=True):
    """Part of a timeline: `since <= stamp < until` within an episode. None leaves that side open."""

    episode: str | None = None
    since: int | None = None
    until: int | None = None
    part: Part = WHOLE


class StepFilter(Struct, frozen=True, kw_only=True):
    """Steps that start in `span` and meet every other condition. Names match exactly; None allows anything."""

    span: Span = Span()
    actions: Collection[str] | None = None
    args: Sequence[Collection[str] | None] = ()  # the names allowed at each position
    mentions: Sequence[Collection[str]] = ()  # one name of each group occurs, at any position
    implying: Collection[str] = ()  # those of the actions whose steps need not mention the first group
    test: Callable[[Deed], bool] | None = None
    # Where a step that passes the test can have a name of the first group: first (0), second (1) or later (2)
    slots: tuple[int, ...] | None = None
    # A position, which may count from the end, and actions. Their steps pass the test if they mention a name there.
    settled_by: tuple[int, Collection[str]] | None = None
    outcomes: Collection[Outcome] | None = None
    top_level: bool | None = None
    parent_id: str | None = None
    ids: Collection[str] | None = None
    reason_words: Collection[str] | None = None  # one of them is part of the reason, in either case
    # Strictly later or earlier than a stored step. Unlike `span`, this tells apart steps that share a stamp.
    after: Step | None = None
    before: Step | None = None

    @property
    def is_narrow(self) -> bool:
        """Whether it leaves few steps, whatever they are."""
        return not (self.span.episode is None and self.ids is None and self.parent_id is None)


class SightingFilter(Struct, frozen=True, kw_only=True):
    span: Span = Span()
    types: Collection[str] | None = None
    places: Collection[str] | None = None
    object_id: str | None = None


class TaskFilter(Struct, frozen=True, kw_only=True):
    """Episodes that start in `span`, and meet every other condition."""

    span: Span = Span()
    tasks: Collection[str] | None = None
    outcomes: Collection[Outcome] | None = None
    ids: Collection[str] | None = None
    besides: Collection[str] = ()  # ids


class NoteFilter(Struct, frozen=True, kw_only=True):
    levels: Collection[str] | None = None
    sources: Collection[str] | None = None
    not_from: Collection[str] = ()  # sources
    words: Collection[str] | None = None  # one of them is part of the text, in either case


ANY_NOTE = NoteFilter()
# A search for some of these, in log lines or in the reasons of steps that did not succeed, has an index of its own.
TROUBLE_WORDS = frozenset({
    "failed to make progress", "oscillating", "stuck", "blocked", "blocking", "obstructed", "trapped",
    "colli", "bump", "crashed", "impact", "hit ", "ran into", "stop", "emergency", "batt",
})  # fmt: skip


@dataclass(frozen=True, slots=True)
class Tally:
    """The steps of one deed with one outcome."""

    deed: Deed
    outcome: Outcome
    count: int
    timed: int  # how many of them have a clock and an end
    duration: int  # of those together, in nanoseconds


class Total(Struct, frozen=True):
    """As in a Tally."""

    count: int
    timed: int
    duration: int

    @staticmethod
    def of(parts: "Collection[Total] | Collection[Tally]") -> "Total":
        return Total(sum(p.count for p in parts), sum(p.timed for p in parts), sum(p.duration for p in parts))

    @staticmethod
    def by(tallies: Iterable[Tally], key: Callable[[Tally], T]) -> "dict[T, Total]":
        groups: dict[T, list[Tally]] = {}
        for tally in tallies:
            groups.setdefault(key(tally), []).append(tally)
        return {value: Total.of(alike) for value, alike in groups.items()}


class Slots(NamedTuple):
    """A stamp is in the slot `(stamp + offset) // width % cycle`, as it is in an hour of a local day."""

    width: int
    offset: int
    cycle: int = 2**62


class Footage(Protocol):
    """What the camera-only answerers may read."""

    def frames(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Frame]: ...

    def frame_ids(self, span: Span) -> list[str]:
        """In order of time, without loading any pixels."""

    def frame(self, frame_id: str) -> Frame | None: ...


class FrameVectors(Protocol):
    """One model's vectors of the frames. A frame goes by a number here, which is never used twice."""

    def numbers(self, span: Span) -> list[int]:
        """Of every frame in the span, with vectors or without, in order of time."""

    def frame(self, number: int) -> Frame | None: ...

    def stored(self, numbers: Sequence[int]) -> Iterator[tuple[int, bytes]]:
        """The vectors of those of the frames that have any."""

    def counts(self) -> tuple[int, int]:
        """How many frames have vectors, and how many frames there are."""

    def lacking(self, limit: int) -> list[int]:
        """Frames without vectors, the newest first."""


class Timeline(Footage, Protocol):
    """Records in order of time, and in order of writing where times are equal."""

    def within(self, part: Part) -> "Timeline":
        """As if there were nothing else. It lasts as long as the snapshot does."""

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What was worked out from this part alone may be kept until the timeline changes. Do not change it."""

    def lanes(self) -> list[Lane]:
        """Those that have a run, in the order in which they were begun."""

    def lane_of(self, run: int) -> int: ...

    def part_of(self, run: int) -> Part: ...

    def run(self, key: int) -> Run | None: ...

    def runs(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Run]:
        """Those that overlap the span. One without a date counts from when it was stored. A forgotten one has no id."""

    def coverage(self, span: Span, shows: Collection[str]) -> list[Coverage]:
        """Whatever touches the span and shows one of these, or everything; with what was forgotten. By start."""

    def was_forgotten(self, step: Step) -> bool:
        """In one of these lanes."""

    def shown(self) -> frozenset[str]:
        """What any source that was heard shows."""

    def vocabulary(self) -> Vocabulary: ...

    def episodes(self) -> list[Episode]: ...

    def episodes_in(self, span: Span, *, newest_first: bool = False, with_runs: bool = False) -> Iterator[Episode]:
        """Those that start in the span. `with_runs` adds each run that has none of its own."""

    def episode(self, name: str) -> Episode | None:
        """The episode or run with this id, else the latest with this label, else for "latest" the latest of all."""

    def namesakes(self, name: str) -> list[Episode]:
        """The episodes and runs that their sources called so, the latest last."""

    def task_counts(self, span: Span, tasks: Collection[str] | None) -> dict[str, int]:
        """How many of those runs each task has, in order of its first."""

    def task_tally(self, where: TaskFilter) -> list[Tally]:
        """Each has its task for an action. In order of each one's first."""

    def task_runs(
        self, where: TaskFilter, *, newest_first: bool = False, limit: int | None = None
    ) -> Iterator[TaskRun]: ...

    def task_run_counts(self, where: TaskFilter) -> dict[str, int]:
        """By the runs' own names, in order of each one's first. A run without a task has its label or id."""

    def task_total(self, where: TaskFilter) -> Total: ...

    def extreme_task(self, where: TaskFilter, *, longest: bool) -> TaskRun | None:
        """Of those with a clock and an end."""

    def step(self, step_id: str) -> Step | None: ...

    def steps(self, where: StepFilter, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Step]: ...

    def has_steps(self, where: StepFilter) -> bool: ...

    def count_steps(self, where: StepFilter) -> int: ...

    def step_total(self, where: StepFilter) -> Total: ...

    def totals_by_slot(self, where: StepFilter | TaskFilter, slots: Slots) -> dict[int, Total]:
        """In order of each one's first. A task is in the slot where its episode starts.

        All must have a clock, and the filter must ask nothing of arguments.
        """

    def late_tasks(self, where: TaskFilter) -> list[tuple[int, TaskRun]]:
        """With their episodes' starts, those whose first step is in another quarter of an hour."""

    def tally(self, where: StepFilter) -> list[Tally]:
        """In order of each one's first step."""

    def first_arguments(self, where: StepFilter) -> dict[str | None, int]:
        """How many steps have each, in order of its first. The filter must ask nothing of arguments."""

    def action_tally(self, where: StepFilter) -> list[Tally]:
        """Without regard to arguments, and much quicker."""

    def extreme_step(self, where: StepFilter, *, longest: bool) -> Step | None:
        """Of those with a clock and an end."""

    def episodes_with(self, where: StepFilter) -> list[str]:
        """The ids of the episodes that have such a step, in order of time."""

    def types_seen(self, where: SightingFilter) -> list[str]: ...

    def last_sightings(self, where: SightingFilter) -> list[Sighting]:
        """The last one of each object, or of each type where objects have no ids."""

    def sightings(
        self, where: SightingFilter, *, newest_first: bool = False, limit: int | None = None
    ) -> Iterator[Sighting]: ...

    def poses(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Pose]: ...

    def fixes(self, span: Span) -> Iterator[Fix]: ...

    def numbered_poses(self, serials: Collection[int]) -> dict[int, Pose]:
        """By the numbers that fixes and outlines have for them."""

    def pose_outline(
        self, kind: Outline[Fix], span: Span, cuts: Collection[int] = (), *, briefly: bool = True
    ) -> bytes:
        """The span's entries, with whole days in brief. None has poses from both sides of one of the `cuts`."""

    def signal_outline(self, kind: Outline[Readings], signal: Signal, span: Span) -> bytes:
        """The entries of the blocks that `readings` gives."""

    def blocks(self, signal: Signal, starts: Collection[int]) -> Iterator[Readings]:
        """Those that start at these stamps."""

    def count_failures(self, part: Part, since: int, edges: Sequence[int]) -> list[int]:
        """Of the top-level steps that start from `since` on, how many fail between each edge and the next."""

    def notes(
        self, span: Span, where: NoteFilter = ANY_NOTE, *, newest_first: bool = False, limit: int | None = None
    ) -> Iterator[Note]: ...

    def count_notes(self, span: Span, where: NoteFilter) -> int: ...

    def note_sources(self) -> list[str]:
        """Whatever has logged a line."""

    def signals(self) -> list[Signal]:
        """Those that have readings, by name."""

    def signals_of(self, runs: Sequence[int]) -> list[frozenset[Signal]]:
        """Those that each has readings of."""

    def readings(self, signal: Signal, span: Span, *, newest_first: bool = False) -> Iterator[Readings]:
        """The blocks that touch the span, and the last one before it."""

    def map(self, span: Span) -> Map | None:
        """The last before the span's end."""

    def frame_id_at(self, episode: str, stamp: int) -> str:
        """The key frame that shows that moment: the last one at or before it. Empty if there is none."""

    def pose_at(self, episode: str, stamp: int) -> Pose | None:
        """The last pose at or before that moment."""

    def derived(self, model: str, episode: str) -> bytes | None:
        """What that model worked out about the episode's frames. The episode "" has the frames outside any."""

    def vectors(self, model: str) -> FrameVectors: ...

    def forgettings(self) -> int:
        """Rises whenever something is forgotten. Whatever was worked out from an earlier reading is then void."""


class RecordSink(Protocol):
    def transaction(self) -> AbstractContextManager[None]:
        """Makes the writes inside it appear together or not at all."""

    def write(self, records: Iterable[Record]) -> list[Record]:
        """Store the records, all or none. Returns those that were new, as opposed to repeats and updates."""

    def unclocked_origin(self, episode: str) -> int:
        """The negative stamp at which an episode without a clock starts. Call it in the transaction that writes it."""
