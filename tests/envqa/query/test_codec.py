import json
import re
from random import Random

import pytest

from envqa.query.codec import MAX_CHARACTERS, read_query
from envqa.records import InputError
from tests.envqa.engine.generators import AnyQueries

STEPS = {"type": "select", "source": {"type": "steps"}}
COUNT = STEPS | {"measure": {"type": "count"}}


@pytest.mark.parametrize(("query", "told"), [
    ({}, ["`type`", "choices are select, state, compare, combine, in_order, summary, story, inventory, verify"]),
    ({"type": "Select"}, ["'Select'", "$.type", "choices are select, state"]),
    ({"type": "select"}, ["missing", "`source`"]),
    (STEPS | {"source": {}}, ["$.source", "choices are steps, tasks, runs, sightings"]),
    (STEPS | {"measure": {"type": "sum"}}, ["$.measure.type", "choices are records, exists"]),
    (STEPS | {"source": {"type": "steps", "outcomes": ["ok"]}}, ["$.source.outcomes[0]", "running, succeeded, failed"]),
    (STEPS | {"source": {"type": "tasks", "actions": ["go"]}}, ["`actions`", "choices are names, outcomes, ids"]),
    (STEPS | {"source": {"type": "log_lines", "levels": ["warn", "debug"]}}, ["levels[1]", "error, fatal, info, warn"]),
    (STEPS | {"source": {"type": "steps", "actions": "go"}}, ["$.source.actions", "array"]),
    (STEPS | {"source": {"type": "steps", "actions": []}}, ["$.source.actions", ">= 1"]),
    (STEPS | {"source": {"type": "steps", "actions": [" "]}}, ["$.source.actions[0]"]),
    (STEPS | {"group_by": "year"}, ["$.group_by", "hour, day, weekday"]),
    (STEPS | {"group_by": "node"}, ["`group_by` is node", "only name, start"]),
    (STEPS | {"groupby": "day"}, ["`groupby`", "pick, group_by, across"]),
    (STEPS | {"pick": {"end": "latest"}}, ["$.pick.end", "attempts, first, highest, last"]),
    (STEPS | {"scope": {"type": "scope"}}, ["`type`", "choices are episode, since"]),
    (STEPS | {"scope": {"after": {"source": {"type": "step"}}}}, ["$.scope.after.source.type", "steps, tasks"]),
    (STEPS | {"scope": {"since": "yesterday"}}, ["`since`", "ISO 8601"]),
    (STEPS | {"scope": {"since": "2026-03-02", "until": "2026-03-02"}}, ["`until` must be later"]),
    (STEPS | {"measure": {"type": "values", "field": "end", "besides": ["2026"]}}, ["`besides` takes no times"]),
    (COUNT | {"measure": {"type": "count", "distinct": {"type": "count"}}}, ["distinct.type", "choices are values"]),
    (COUNT | {"measure": {"type": "count", "distinct": {"field": "x"}}}, ["distinct.field", "name, start"]),
    (COUNT | {"limit": 3}, ["`limit` needs several rows"]),
    (COUNT | {"above": float("nan")}, ["malformed"]),
    ({"type": "compare", "a": {"source": {"type": "x"}}, "b": COUNT, "by": "both"}, ["$.a.source.type", "steps"]),
    ({"type": "combine", "op": "and", "parts": [COUNT, {"type": "summary"}]}, ["parts[1].type", "are select, state"]),
    ("did you dock?", ["malformed"]),
    ("[]", ["object", "array"]),
    ("[" * 90_000, ["not valid"]),
    ('{"type": "\ud800"}', ["not valid"]),
    ('{"type": "summary"}' + " " * MAX_CHARACTERS, ["100,000 characters"]),
    ({"type": "summary", "scope": {"episode": "x" * MAX_CHARACTERS}}, ["100,000 characters"]),
    ({"type": "x" * 90_000}, ["$.type", "choices are select"]),
], ids=lambda value: str(value)[-40:] if isinstance(value, list) else "")  # fmt: skip
def test_a_query_that_is_not_valid_is_refused_with_the_field_and_the_cause(query, told):
    with pytest.raises(InputError) as refusal:
        read_query(query)
    assert all(words in str(refusal.value) for words in told) and len(str(refusal.value)) < 1000


def test_a_slip_in_any_word_of_a_query_is_refused_or_is_just_another_name():
    generator, listed = AnyQueries(Random(0), []), 0
    for text in (json.dumps(generator.valid()) for _ in range(100)):
        for word in re.finditer(r'"\w+(?=")', text):
            slipped = f"{text[: word.end()]}x{text[word.end() :]}"
            try:
                assert read_query(slipped) != read_query(text)
            except InputError as error:
                listed += "the choices are" in str(error)
    assert listed > 1000
