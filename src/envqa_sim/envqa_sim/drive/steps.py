"""What the person does, as the steps that a script would have recorded.

Nobody can tell where a person is going until they act. So a step is sent at its first interaction, with a start that
lies back at the end of the step before.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace

from envqa.ithor.actions import Action
from envqa.ithor.room_state import RoomState
from envqa.records import Episode, Outcome, Step
from envqa.records.pddl import Deed, short_form
from envqa_sim import labels
from envqa_sim.drive.handling import Done
from envqa_sim.drive.matching import fulfilment, is_towards
from envqa_sim.room import Room

TICKED = "it was ticked as one that cannot be done"

Labels = Iterator[Step | RoomState]


@dataclass
class _OpenStep:
    step: Step
    children: list[Step] = field(default_factory=list)

    @property
    def has_interaction(self) -> bool:
        return any(child.action != Action.GOTO for child in self.children)


class StepWriter:
    def __init__(self, episode: Episode, kind: str, instructions: Sequence[Deed]) -> None:
        self.outcomes: list[Outcome] = []  # of the instructions, so far
        self.count = 0
        self.aside: Deed | None = None  # the last interaction, if it was a step of its own
        self._episode, self._kind, self._instructions = episode, kind, instructions
        self._open: _OpenStep | None = None
        self._last_end = episode.start
        self._walk_start: int | None = None
        self._origin: list[str] = []

    @property
    def instruction(self) -> Deed | None:
        """The one that is due."""
        return self._instructions[len(self.outcomes)] if len(self.outcomes) < len(self._instructions) else None

    def walk(self, start: int) -> None:
        self._walk_start = start if self._walk_start is None else self._walk_start

    def act(self, done: Done, before: Room, after: Room, start: int, end: int) -> Labels:
        """An interaction belongs to the step that is open, or to the instruction that is due, or is a step itself."""
        event, instruction = done.event, self.instruction
        if event.deed.action == Action.PICK_UP:
            self._origin = before.ancestors(event.object_ids[0])
        named = fulfilment(instruction, event, after, self._origin) if instruction else None
        is_aside = not (
            self._open or named is not None or (instruction and is_towards(instruction, event, before, self._origin))
        )
        deed = instruction if instruction and not is_aside else event.deed
        self.aside = deed if is_aside else None
        if deed.action == Action.WAIT:  # whatever walking and looking came before was no waiting
            self._last_end = start
        parent = yield from self._opened(deed)
        if self._walk_start is not None and done.approached:
            yield from self._child(parent, done.approached, self._walk_start, start)
        self._walk_start = None
        is_whole = done.part == deed and (not parent.has_interaction or deed.action in (Action.FIND, Action.WAIT))
        if not is_whole:
            yield from self._child(parent, done.part, start, end)
        if is_aside:
            yield from self._end(after, end, Outcome.SUCCEEDED, "", event.object_ids)
        elif named is not None:
            self.outcomes.append(Outcome.SUCCEEDED)
            yield from self._end(after, end, Outcome.SUCCEEDED, "", named)

    def give_up(self, room: Room, now: int) -> Labels:
        """On the instruction that is due."""
        if instruction := self.instruction:
            self.aside = None
            yield from self._opened(instruction)
            self.outcomes.append(Outcome.FAILED)
            yield from self._end(room, now, Outcome.FAILED, TICKED)

    def stop(self, room: Room, now: int, outcome: Outcome, reason: str) -> Labels:
        """An instruction that was never started on leaves no step."""
        if self._open:
            self.outcomes.append(outcome)
            yield from self._end(room, now, outcome, reason)

    def _opened(self, deed: Deed) -> Generator[Step, None, _OpenStep]:
        if self._open is None:
            self._open = _OpenStep(self._running(deed, self._last_end))
            yield self._open.step
        return self._open

    def _child(self, parent: _OpenStep, deed: Deed, start: int, end: int) -> Labels:
        step = self._running(deed, start, parent.step.id)
        parent.children.append(step)
        yield from (step, replace(step, end=end, outcome=Outcome.SUCCEEDED))

    def _running(self, deed: Deed, start: int, parent_id: str = "") -> Step:
        self.count += 1
        return Step(
            id=f"{self._episode.id}/{self.count}",
            action=str(deed.action),
            args=deed.args,
            start=start,
            outcome=Outcome.RUNNING,
            episode=self._episode.id,
            parent_id=parent_id,
        )

    def _end(self, room: Room, now: int, outcome: Outcome, reason: str, object_ids: tuple[str, ...] = ()) -> Labels:
        assert self._open
        step, children = self._open.step, self._open.children
        self._open, self._last_end, self._walk_start = None, now, None
        yield replace(step, end=now, outcome=outcome, reason=reason)
        yield RoomState(
            stamp=now,
            episode=step.episode,
            kind=self._kind,
            action=step.action,
            args=step.args,
            object_ids=object_ids,
            succeeded=outcome is Outcome.SUCCEEDED,
            objects=labels.object_states(room),
            child_steps=tuple(map(short_form, children)),
        )
