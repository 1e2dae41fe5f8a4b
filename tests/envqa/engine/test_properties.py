"""Random queries on random memories. Hypothesis draws only a seed, which is much quicker than drawing each part."""

import csv
import io
import json
from collections import Counter
from contextlib import redirect_stdout
from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from envqa.answering.router import Router
from envqa.cli import query as command
from envqa.query.codec import as_json, read_query, schema
from envqa.records import Step, answer_json
from envqa.records.answers import Question, Status
from envqa.store import Store
from tests.envqa.engine import generators
from tests.envqa.engine.naive import Naive, NotModelledError
from tests.envqa.english import worlds

ROUTER = Router()


def for_seeds(count, check):
    """A seed has no simpler form, so none is sought."""
    settings(max_examples=count, phases=[Phase.generate])(given(st.integers(0, 2**32))(check))()


def answer_to(query, memory):
    return ROUTER.ask(Question("", answerer="log"), memory, read_query(query))


def comparable(query, rows):
    """Without a comparison's names for its sides, and with no order where the manual promises only a rough one."""
    if query["type"] == "compare":
        rows = [row[-1:] if query["by"] == "both" else row[:1] for row in rows]
        rows = [row for row in rows if query["by"] != "happened" or row != (False,)]
    rows = [tuple(round(c, 6) if isinstance(c, float) else c for c in row) for row in rows]
    rows = [row for row in rows if query["type"] != "summary" or row[0] != "incident"]  # which are not modelled
    return Counter(rows) if query["type"] == "summary" or is_roughly_ordered(query) else rows


def is_roughly_ordered(query):
    select = query["parts"][0] if query["type"] == "combine" else query
    measure = select.get("measure", {})
    field = select.get("group_by") if measure == {"type": "count"} else measure.get("field")
    return field in ("action", "outcome") and select["source"]["type"] == "steps"


def check_against_naive(rng, records, queries, tally):
    naive, generator = Naive(records), generators.Queries(rng, records)
    with Store() as memory:
        memory.write(records)
        for query in (*generator.plain(), *(generator.valid() for _ in range(queries))):
            if is_roughly_ordered(query):
                query.pop("limit", None)
            answer = answer_to(query, memory)
            assert answer.status is not Status.ERROR, json.dumps(query)
            tally["all"] += 1
            try:
                rows = naive.run(query)
            except NotModelledError:
                continue
            if answer.status is Status.UNKNOWN:
                assert rows is None or naive.may_be_unknown, json.dumps(query)
                tally["unknown"] += rows is None
                continue
            assert rows is not None, json.dumps(query)
            assert comparable(query, answer.rows) == comparable(query, rows), json.dumps(query)
            tally[query["type"]] += any(row[-1] for row in rows)


@pytest.mark.parametrize(("memories", "queries", "episodes", "steps"), [(60, 45, (1, 5), 7), (3, 100, (50, 50), 18)])
def test_the_engine_gives_the_rows_of_a_naive_reading_of_the_manual(memories, queries, episodes, steps):
    tally = Counter()

    def check(seed):
        rng = Random(seed)
        records = generators.memory(rng, rng.randint(*episodes), steps)
        is_large = sum(isinstance(record, Step) and not record.parent_id for record in records) > 500
        assert is_large == (episodes[0] > 1)  # only then do counts come from the running totals
        check_against_naive(rng, records, queries, tally)

    for_seeds(memories, check)
    telling = [tally[kind] for kind in set(generators.Queries.TYPES)]
    assert all(telling) and sum(telling) > tally["all"] / 4 and tally["unknown"] > tally["all"] / 20, tally


def test_whatever_is_valid_runs_and_can_be_printed():
    validator, tally = Draft202012Validator(schema()), Counter()
    Draft202012Validator.check_schema(schema())

    def check(seed):
        rng = Random(seed)
        usual = [[], worlds.hospital(), worlds.kitchen(), generators.memory(rng, 3, 6)]
        records = rng.choice(usual) if rng.random() < 0.5 else generators.odd_memory(rng)
        generator = generators.AnyQueries(rng, records)
        with Store() as memory:
            memory.write(records)
            for query in (generator.valid() for _ in range(30)):
                answer = answer_to(query, memory)
                assert answer.status in (Status.ANSWERED, Status.UNKNOWN), (answer.sentence, json.dumps(query))
                assert answer.sentence.strip(" .") and answer.understood_as, json.dumps(query)
                assert read_query(json.dumps(answer.query)) == read_query(query)
                assert as_json(read_query(answer.query)) == answer.query
                printed = json.loads(json.dumps(answer_json.as_json(answer, with_rows=True), allow_nan=False))
                with redirect_stdout(io.StringIO()) as table:
                    command._print_table(answer)
                lines = list(csv.reader(io.StringIO(table.getvalue())))
                assert [len(line) for line in lines[1:]] == [len(printed["columns"])] * len(answer.rows)
                tally[query["type"]] += answer.status is Status.ANSWERED
            validator.validate(query)  # too slow for them all

    for_seeds(60, check)
    assert len(+tally) == 8, tally
