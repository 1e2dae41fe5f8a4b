from envqa.mcp.asking import RunQuery
from envqa.mcp.subjects import Running
from envqa.records import InputError
from envqa.records.answers import Answer, Status


def test_a_node_on_another_host_still_answers_but_its_gaps_are_not_said_to_be_none():
    def elsewhere():
        raise InputError("the memory is on another host")

    query = {"type": "select", "source": {"type": "steps", "actions": ["dock"]}, "measure": {"type": "count"}}
    answer = Answer(status=Status.ANSWERED, sentence="Twice.", answer="2", query=query)
    reply = RunQuery(query=query).run(Running(lambda *_: answer, elsewhere))
    assert (reply.fields["answer"], reply.fields["gaps"]) == ("2", None)
