"""Which log line explains a failure. The last and loudest ones mostly say only that something failed."""

import re
from collections import deque
from dataclasses import dataclass

from envqa.io.ros.robot import wordings as says
from envqa.io.ros.robot.rosout import pattern_of
from envqa.records import Note, Step
from envqa.records.stamps import SECOND

AFTERMATH = SECOND  # a server may log the cause just after it has ended the goal
_AT_THE_END = 2 * SECOND
_LATELY = 15 * SECOND  # longer than any of Nav2's recoveries
_BURST = SECOND // 2  # a plugin's complaint, and its server's verdict
_PAUSE = 60 * SECOND
_MOST_OF_A_NODE = 50
_MOST_NODES = 500


@dataclass(frozen=True, slots=True)
class _Line:
    note: Note  # the latest time that it was logged
    first: int


class Causes:
    """Each node has its own room, and a repeat takes none, so that no chatter pushes a cause out."""

    def __init__(self) -> None:
        self._lines: dict[str, dict[str, _Line]] = {}
        self._driving = deque[int](maxlen=20)  # when the controller had a path to follow
        self._recovering = deque[int](maxlen=20)

    def hear(self, note: Note) -> bool:
        """Whether it could explain anything."""
        if note.level == "info":
            if note.text.startswith(says.DRIVING):
                self._driving.append(note.stamp)
            elif says.BEHAVIOUR_SERVER.search(note.source):
                self._recovering.append(note.stamp)
                return note.text.startswith("Initial checks failed") and self._keep(note)
            elif says.MOVEIT.search(note.source) and says.MOVEIT_FAILED.fullmatch(note.text):
                return not says.NO_CAUSE.search(note.text) and self._keep(note)
            return False
        return bool(says.stated_error(note.text) or not says.NO_CAUSE.search(note.text)) and self._keep(note)

    def of(self, step: Step, since: int, until: int) -> str:
        """From the lines of that time. Empty if none gives a cause."""
        end = step.start if step.end is None else step.end
        lines = [line for each in self._lines.values() for line in each.values() if since <= line.note.stamp <= until]
        lines.sort(key=lambda line: line.note.stamp)
        notes = [line.note for line in lines]
        if step.action in ("navigate", "follow_waypoints"):
            return self._of_navigation(notes, end)
        if step.action in says.MOVEIT_STEPS or re.search("move_action|execute_trajectory", step.source):
            return _of_moveit(notes, end)
        if step.action.removesuffix("_recovery") in says.BEHAVIOURS.values():
            own = [note for note in notes if says.BEHAVIOUR_SERVER.search(note.source)]
            if own or step.parent_id:
                return _quoted(*own[:1])
        return _of_any(step, lines, end)

    def _keep(self, note: Note) -> bool:
        lines = self._lines[note.source] = self._lines.pop(note.source, {})
        known = lines.pop(pattern := pattern_of(note.text), None)
        lines[pattern] = _Line(note, known.first if known and note.stamp - known.note.stamp < _PAUSE else note.stamp)
        if len(lines) > _MOST_OF_A_NODE:
            del lines[next(iter(lines))]
        if len(self._lines) > _MOST_NODES:
            del self._lines[next(iter(self._lines))]
        return True

    def _of_navigation(self, notes: list[Note], end: int) -> str:
        """A tree fails by an exception, or when planning or control fails and no recovery is left."""
        notes = [note for note in notes if says.NAV2.search(note.source) and not says.MOVEIT.search(note.source)]
        stated = [f"{note.source}: {error}" for note in notes if (error := says.stated_error(note.text))]
        since = self._unresolved_since(end)
        notes = [n for n in notes if n.stamp >= since and _complains(n) and not says.stated_error(n.text)]
        if fatal := [note for note in notes if says.ENDS_THE_TREE.search(note.text)]:
            return _quoted(fatal[0])
        failures = [note for note in notes if says.SERVER.search(note.source) or says.UNANSWERED.search(note.text)]
        failures = [note for note in failures if note.stamp <= end] or failures
        # The navigator states the error with the lowest code, which may be one that it had got over.
        if failures and not (stated and end - failures[-1].stamp > _AT_THE_END):
            return _with_detail(failures)
        if stated:
            return stated[-1]
        others = [note for note in notes if end - note.stamp <= _AT_THE_END]
        return _quoted(*sorted(others, key=lambda note: note.level != "warn")[-1:])

    def _unresolved_since(self, end: int) -> int:
        """What came before the last recoveries still counts, unless the robot drove on after it."""
        since = end
        for stamp in reversed(self._recovering):
            if 0 <= since - stamp <= _LATELY:
                since = stamp
        return max([since - _LATELY, *(stamp for stamp in self._driving if stamp < end)])


def _with_detail(failures: list[Note]) -> str:
    last = failures[-1]
    if not says.SUMMARY.search(last.text):
        return _quoted(last)
    burst = [note for note in failures if note.source == last.source and last.stamp - note.stamp <= _BURST]
    return _quoted(*[note for note in burst if not says.SUMMARY.search(note.text)][-1:], last)


def _of_moveit(notes: list[Note], end: int) -> str:
    """The first complaint, since each stage of the pipeline then adds its own, and the result that MoveIt gave."""
    results, complaints = list[Note](), list[Note]()
    for note in (note for note in notes if end - note.stamp <= _LATELY):
        is_moveits = says.MOVEIT.search(note.source)
        if is_moveits and says.MOVEIT_FAILED.fullmatch(note.text):
            results.append(note)
        elif (is_moveits and _complains(note)) or says.OFF_THE_TRAJECTORY.search(note.text):
            complaints.append(note)
    details = [note for note in complaints if not says.SUMMARY.search(note.text)]
    return _quoted(*(details or complaints * (not results))[:1], *results[-1:])


def _of_any(step: Step, lines: list[_Line], end: int) -> str:
    """A node that is named like the step; else any node's error that is new, and came with the failure."""
    words = [word for word in re.split(r"[\W_]+", " ".join((step.action, *step.args)).lower()) if len(word) > 3]
    own = [
        note
        for note in (line.note for line in lines)
        if any(word in note.source.lower() for word in words)
        and end - note.stamp <= (_LATELY if _complains(note) else _AT_THE_END)
        and note.level != "info"
    ]
    new = [line.note for line in lines if line.note.level in ("error", "fatal") and abs(end - line.first) <= SECOND]
    return _quoted(*sorted(own or new, key=lambda note: note.level != "warn")[-1:])


def _complains(note: Note) -> bool:
    return note.level in ("error", "fatal") or bool(says.TROUBLE.search(note.text))


def _quoted(*notes: Note) -> str:
    return "; ".join(
        note.text if number and note.source == notes[0].source else f"{note.source}: {note.text}"
        for number, note in enumerate(notes)
    )
