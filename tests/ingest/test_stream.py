from types import SimpleNamespace

import pytest

from envqa.ingest import topics
from envqa.ingest.stream import RecordStream
from envqa.records import InputError, Note, Outcome

ZERO = SimpleNamespace(sec=0, nanosec=0)


def hear_step(stream, received=1000, **fields):
    empty = dict.fromkeys(("id", "source", "episode", "parent_id", "outcome", "reason"), "")
    message = SimpleNamespace(
        **empty | {"action": "Dock", "args": [], "sequence": 0, "start": ZERO, "end": ZERO} | fields
    )
    return stream.convert("/steps", topics.STEPS.type, message, received)


def test_a_step_needs_only_its_action():
    (step,) = hear_step(RecordStream(), action="(PutObject mug fridge)")
    assert (step.action, step.args, step.start, step.outcome) == ("PutObject", ("mug", "fridge"), 1000, "succeeded")


def test_an_update_without_times_keeps_the_start():
    stream = RecordStream()
    hear_step(stream, 1000, id="a", outcome="running")
    (step,) = hear_step(stream, 2000, id="a", outcome="FAILED")
    assert (step.start, step.outcome) == (1000, Outcome.FAILED)


def test_a_gap_is_noted_once_and_a_repeat_is_no_gap():
    stream = RecordStream(last_sequence={"arm": 10}.__getitem__)
    records = [record for n in (9, 11, 11, 15, 16) for record in hear_step(stream, source="arm", sequence=n)]
    assert [r.text for r in records if isinstance(r, Note)] == ["step messages 12 to 14 from 'arm' never arrived"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"action": " "}, "no action"), ({"outcome": "meh"}, "'meh', not one of"), ({"sequence": 2**64 - 1}, "sequence")],
)
def test_a_malformed_step_is_refused_with_the_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        hear_step(RecordStream(), **fields)
