from envqa import Memory
from envqa.nodes.supervisor import Nodes
from tests.envqa.io.sample import write_bag
from tests.envqa.mcp.support import agent_of

QUESTION = {"question": "What did you pick up today?", "now": "2026-03-02T15:00Z", "conversation": "a"}


def test_the_running_system_may_come_and_go_and_gives_what_its_memory_does(ros_domain, tmp_path):
    path = tmp_path / "memory.db"
    with Memory(path) as memory:
        memory.import_files(write_bag(tmp_path / "bag"))
    with agent_of() as live, agent_of("--memory", path) as stored:
        assert "envqa up" in live.refusal("describe")
        with Nodes({"qa": {"encode_ahead": False, "memory": str(path)}}):
            answer = live.call("ask", **QUESTION)
            assert answer["answer"] == "mug" and answer["gaps"]
            assert answer == stored.call("ask", **QUESTION)
            for tool, arguments in [
                ("ask", QUESTION | {"question": "When did you pick it up?"}),
                ("describe", {}),
                ("query", {"query": answer["query"]}),
                ("frame", {"id": answer["evidence"][0]["image_id"]}),
            ]:
                assert live.result(tool, **arguments).content == stored.result(tool, **arguments).content
        assert "envqa up" in live.refusal("ask", **QUESTION)
