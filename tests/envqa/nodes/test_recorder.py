from dataclasses import replace

from diagnostic_msgs.msg import DiagnosticStatus
from envqa_interfaces.msg import Step

from envqa.io.importer import import_paths
from envqa.io.ros import topics
from envqa.io.ros.encoding import MessageEncoder
from envqa.nodes.supervisor import Nodes
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store
from tests.envqa.io.sample import emissions, write_bag
from tests.envqa.nodes.support import deliver, health, publisher, until
from tests.envqa.store.sample import everything_in


def recorder(memory_path):
    return Nodes({"recorder": {"memory": str(memory_path)}})


def test_live_topics_and_a_bag_give_the_same_memory(client, memory_path, tmp_path):
    encoder = MessageEncoder("e1", compress=False)
    publishers = {topic: publisher(client, topic) for topic in encoder.topics if topic in topics.RECORDED}
    with recorder(memory_path):
        deliver(client, *publishers.values())
        for emission in emissions():
            for topic, data in encoder.encode(emission):
                if topic in publishers:
                    publishers[topic].publish(data)
        deliver(client, *publishers.values())
    from_bag = Store()
    import_paths([write_bag(tmp_path / "bag")], from_bag)
    assert len(everything_in(from_bag)) == 10
    assert everything_in(Store(memory_path)) == everything_in(from_bag)


def test_a_late_recorder_gets_ten_thousand_steps_and_a_restart_repeats_none(client, memory_path):
    steps = publisher(client, topics.STEPS)

    def publish(numbers):
        for n in numbers:
            for sequence, outcome in ((2 * n + 1, Step.RUNNING), (2 * n + 2, Step.SUCCEEDED)):
                steps.publish(Step(id=str(n), source="arm", sequence=sequence, action="Wave", outcome=outcome))

    def finished():
        return memory_path.exists() and Store(memory_path).count_steps(StepFilter(outcomes=["succeeded"]))

    publish(range(10_000))
    with recorder(memory_path):
        until(lambda: finished() == 10_000)
    before = list(Store(memory_path).steps(StepFilter()))
    publish(range(10_000, 10_005))
    with recorder(memory_path):
        until(lambda: finished() == 10_005)
    memory = Store(memory_path)
    assert memory.count_steps(StepFilter()) == 10_005
    assert list(memory.steps(StepFilter(), limit=10_000)) == before
    assert list(memory.notes(Span())) == []


def test_gaps_and_malformed_messages_are_reported_and_recording_goes_on(client, memory_path):
    steps, statuses = publisher(client, topics.STEPS), health(client, "recorder")
    with recorder(memory_path):
        steps.publish(Step(id="a", source="arm", sequence=1, action="Wave"))
        steps.publish(Step(id="b", action=""))
        steps.publish(Step(id="c", source="arm", sequence=4, action="Wave"))
        until(lambda: statuses and "2 to 3" in statuses[-1].message, client)
    assert statuses[-1].level == DiagnosticStatus.WARN
    assert {pair.key: pair.value for pair in statuses[-1].values}["skipped"] == "1"
    assert [step.id for step in Store(memory_path).steps(StepFilter())] == ["a", "c"]


def test_a_publisher_with_default_qos_is_heard(client, memory_path):
    steps = publisher(client, topics.STEPS, 10)
    with recorder(memory_path):
        deliver(client, steps)
        steps.publish(Step(action="Dock", args=["charger"]))
        deliver(client, steps)
    (step,) = Store(memory_path).steps(StepFilter())
    assert replace(step, action="Dock", args=("charger",)) == step


def test_a_file_that_is_no_memory_ends_the_node_with_the_cause(memory_path, tmp_path):
    memory_path.write_text("notes\n" * 100)
    with (tmp_path / "log").open("w") as log, Nodes({"recorder": {"memory": str(memory_path)}}, output=log) as nodes:
        assert nodes.processes["recorder"].wait() == 2
    assert "not an envqa memory" in (tmp_path / "log").read_text()
    assert memory_path.read_text() == "notes\n" * 100
