import json

import pytest
from envqa_interfaces.srv import Query

from envqa.nodes.supervisor import Nodes
from envqa.store import Store
from tests.envqa.english import worlds
from tests.envqa.nodes.support import until

FAILURES = {"type": "select", "source": {"type": "steps", "outcomes": ["failed"]}}


@pytest.fixture
def running(ros_domain, memory_path):
    with Store(memory_path) as memory:
        memory.write(worlds.hospital())
    with Nodes({"qa": {"encode_ahead": False, "memory": str(memory_path)}}):
        yield


def test_the_service_gives_a_table_or_says_why_it_cannot(client, running):
    service = client.node.create_client(Query, "query")
    service.wait_for_service()

    def call(**fields):
        future = service.call_async(Query.Request(**fields))
        until(future.done, client)
        return future.result()

    query = FAILURES | {"measure": {"type": "count"}, "group_by": "action"}
    table = call(query=json.dumps(query))
    assert (table.status, table.answer, json.loads(table.query)) == ("answered", "inspect: 1, open_door: 2", query)
    assert (table.column_names, table.column_types) == (["action", "count"], ["text", "count"])
    assert json.loads(table.rows) == [["inspect", 1], ["open_door", 2]]
    asked = call(question="When did you first inspect valve 3?")
    assert json.loads(asked.rows) == [[worlds.stamp("2026-03-24T08:01:00+01:00")]]
    assert call(query=asked.query).rows == asked.rows
    for fields, cause in [
        ({"query": json.dumps(FAILURES | {"group_by": "year"})}, "$.group_by"),
        ({"query": " " * 200_000}, "100,000 characters"),
        ({"query": json.dumps(query), "episode": "e1"}, "either a query"),
        ({"query": json.dumps(query), "answerer": "oracle"}, "no answerer 'oracle'"),
    ]:
        refusal = call(**fields)
        assert (refusal.status, refusal.rows) == ("error", "[]") and cause in refusal.sentence


def test_the_commands_get_from_a_running_node_what_they_get_from_its_memory(envqa, running, memory_path):
    for words in (["query", json.dumps(FAILURES)], ["ask", "How many steps failed?"]):
        live, stored = (json.loads(envqa(*words, "--json", *more)[1]) for more in ([], ["--memory", memory_path]))
        assert live["status"] == "answered" and live["query"]["source"]["outcomes"] == ["failed"]
        assert live | {"elapsed_ms": 0} == stored | {"elapsed_ms": 0}
