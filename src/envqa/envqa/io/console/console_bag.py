"""Console logs as a bag with one topic, so that they become records as /rosout does."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from envqa.io.bags.bag_records import BagSettings, SalvagedBag
from envqa.io.bags.storage import Batch, Channel
from envqa.io.console.entries import TRACEBACK
from envqa.io.console.finding import LAUNCH_LOG, ROSOUT_LOG
from envqa.io.console.merging import Entry, Merged
from envqa.io.console.twins import Twin, twins
from envqa.io.logs.settings import LogSettings
from envqa.io.ros.robot.definitions import ACTION_STATUS, LOG
from envqa.io.ros.typestore import typestore
from envqa.io.runs.naming import run_name
from envqa.io.skipped import Skipped
from envqa.records import Coverage, InputError, Note, Record
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, Timeline
from envqa.records.types import Loss

_ROSOUT = Channel("/rosout", LOG, "cdr", "")


class ConsoleBag(SalvagedBag):
    def __init__(
        self,
        files: list[Path],
        settings: BagSettings,
        log_settings: LogSettings,
        memory: Timeline,
        unclocked_origin: Callable[[str], int],
    ) -> None:
        super().__init__(files[0], settings, unclocked_origin)
        self._files, self._log_settings, self._memory = files, log_settings, memory
        self._damage = Skipped()
        self._hosts: set[str] = set()  # that are a robot each
        self._twins: list[Twin] = []
        self.has_account = True  # a log without a warning says that there was none
        if files[0].name in (LAUNCH_LOG, ROSOUT_LOG):
            self.name = run_name(files[0].resolve().parent)

    def __iter__(self) -> Iterator[Record]:
        self._damage = Skipped()
        with closing(Merged(self._log_settings, self._damage)) as self._merged:
            for file in self._files:
                self._merged.add(file)
            if (span := self._merged.span()) is None:
                raise InputError("; ".join(f"{s.what}: {s.why}" for s in self._damage) or f"{self._bag}: no log lines")
            self._find_robots()
            robot = (self._settings.robot and self._settings.robot.name) or self._fleet.name("")
            self._twins = twins(self._merged, span, robot, self._memory)
            ends = [
                Span(since=run.end, until=run.end + 1)
                for run in self._memory.runs(Span(since=span[0], until=span[1] + 1))
            ]
            last_notes = [note for end in ends for note in self._memory.notes(end)]
            for record in super().__iter__():
                if isinstance(record, Note):
                    yield _as_stored(record, last_notes)
                elif not (isinstance(record, Coverage) and record.loss is Loss.UNHEARD):  # a log may well fall silent
                    yield record

    def _find_robots(self) -> None:
        """A robot has one navigator. Two in one log would seem to cancel each other's goals."""
        navigators = {(host, name.rpartition(".")[0].replace(".", "/")) for host, name in self._merged.navigators()}
        namespaces, hosts = {namespace for _, namespace in navigators}, {host for host, _ in navigators}
        if len(namespaces) > 1:
            self._fleet.several = frozenset(namespaces - {""})
        elif len(hosts - {""}) > 1:
            self._hosts = hosts - {""}
            self._fleet.several = frozenset(host.replace(".", "_") for host in self._hosts)
        elif namespaces - {""}:
            self._fleet.learn(f"/{min(namespaces)}/navigate_to_pose/_action/status", ACTION_STATUS)

    def _batches(self, damage: Skipped, listed: dict[str, str]) -> Iterator[Batch]:
        listed[_ROSOUT.topic] = _ROSOUT.type
        for skip in self._damage:
            damage.add(*skip)
        for entry in self._merged:
            if twin := next((twin for twin in self._twins if twin.has(entry)), None):
                self.skipped.add(str(self._bag), f"the run {twin.run.id} has a line from /rosout already")
            else:
                yield [(_ROSOUT, entry.stamp, self._serialised(entry))]

    def _serialised(self, entry: Entry) -> memoryview:
        store = typestore()
        name = f"{entry.host.replace('.', '_')}.{entry.name}" if entry.host in self._hosts else entry.name
        stamp = store.types["builtin_interfaces/msg/Time"](*divmod(entry.stamp % (2**31 * SECOND), SECOND))
        return store.serialize_cdr(store.types[LOG](stamp, entry.level, name, entry.text, "", "", 0), LOG)


def _as_stored(note: Note, last_notes: list[Note]) -> Note:
    """The last line may have been half written when the log was read before. Its whole text would be a second note."""
    stored = [each.text for each in last_notes if (each.stamp, each.source) == (note.stamp, note.source)]
    cut = (text for text in stored if note.text.startswith(text) or (text == TRACEBACK and '(File "' in note.text))
    return replace(note, text=next(cut, note.text)) if stored and note.text not in stored else note
