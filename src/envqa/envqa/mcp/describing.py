"""The tool `describe`."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from envqa.engine.description import describe
from envqa.mcp.arguments import Call, Offset
from envqa.mcp.replies import Reply
from envqa.mcp.subjects import Subject
from envqa.records import InputError, stamps
from envqa.records.types import RECORDER, Signal

_FIRST_ITEMS = 50
_FIRST_CHARACTERS = 2500


class Describe(Call, frozen=True, kw_only=True):
    """What the robot's record holds: its first and last time, the kinds of record, and the exact names that queries
    take. Call it first. Long lists are cut: search them with `containing`, or read on with `list` and `offset`.
    """

    containing: Annotated[str, Meta(description="Only the names with this in them, in either case")] = ""
    list: Annotated[
        Literal["actions", "objects", "tasks", "signals", "nodes", "robots", "runs"] | None,
        Meta(description="Only this list, in longer pages. Objects include places, and nodes wrote the log lines"),
    ] = None
    offset: Offset = 0

    def run(self, subject: Subject) -> Reply:
        if self.offset and not self.list:
            raise InputError("`offset` needs `list`, to say which names to page.")
        with subject.reading() as timeline:
            held, nodes = describe(timeline), sorted(set(timeline.note_sources()) - {RECORDER})
        part = self.containing.casefold()
        names = {"actions": held.actions, "objects": held.objects, "tasks": held.tasks, "nodes": nodes}
        names |= {"robots": held.robots, "runs": held.runs[::-1]}
        lists: dict[str, Any] = {kind: [n for n in each if part in n.casefold()] for kind, each in names.items()}
        lists["signals"] = [_signal(s) for s in held.signals if part in f"{s.name} {s.quantity}".casefold()]
        if self.list:
            reply = Reply()
            reply.add_page(self.list, lists[self.list], self.offset)
            return reply
        reply = Reply({"start": stamps.to_shown(held.start), "end": stamps.to_shown(held.end)})
        reply.fields["recorded"] = [*held.sources, *["signals"] * bool(held.signals)]
        for kind, items in lists.items():
            reply.add_page(kind, items, most=_FIRST_ITEMS, characters=_FIRST_CHARACTERS)
        reply.add_hints(_hint(held.start, bool(reply.fields["recorded"])))
        return reply


def _signal(signal: Signal) -> tuple[str, str]:
    return signal.name, signal.unit or signal.kind


def _hint(start: int | None, has_records: bool) -> str:
    if start is None:
        return "" if has_records else "Nothing has been recorded yet."
    if not stamps.has_clock(start):
        return "Some records have an order but no times. Scope them with episode, before and after."
    if not stamps.has_date(start):
        return "Some records have no date: PT90S is 90 s on their clock, and in a scope 1970-01-01T00:01:30Z."
    return ""
