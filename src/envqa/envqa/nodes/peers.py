"""A node that has died cannot say so, so the others of its namespace say it for it."""

from collections.abc import Iterator

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

PREFIX = "envqa: "
STOPPED = "Stopped"
SILENT_ROUNDS = 5  # counted in the watcher's own reports, so that its own stalls raise no alarm
WITNESS = "reported_by"


class Peers:
    def __init__(self, own_name: str) -> None:
        """`own_name` is the node's, fully qualified."""
        self._own_name = own_name
        self._silences: dict[str, int] = {}
        self._last_words: dict[str, str] = {}

    def hear(self, status: DiagnosticStatus) -> None:
        name = status.name.removeprefix(PREFIX)
        is_neighbour = name.rpartition("/")[0] == self._own_name.rpartition("/")[0] and name != self._own_name
        if name == status.name or not is_neighbour or any(pair.key == WITNESS for pair in status.values):
            return
        if status.level == DiagnosticStatus.STALE and status.message == STOPPED:
            self._silences.pop(name, None)
        else:
            self._silences[name] = 0
            self._last_words[name] = status.message if status.level == DiagnosticStatus.ERROR else ""

    def missing(self) -> Iterator[DiagnosticStatus]:
        """Call it once a round. Each status has the name under which the missing node used to report."""
        for name in self._silences:
            self._silences[name] += 1
            if self._silences[name] > SILENT_ROUNDS:
                message = f"{name} has died or hangs: it has not reported for {self._silences[name] - 1} s"
                if self._last_words[name]:
                    message += f". Its last report: {self._last_words[name]}"
                yield DiagnosticStatus(
                    level=DiagnosticStatus.ERROR,
                    name=f"{PREFIX}{name}",
                    message=message,
                    values=[KeyValue(key=WITNESS, value=self._own_name)],
                )
