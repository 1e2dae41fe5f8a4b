"""Delivery to the recorder, on a middleware whose acknowledgements say nothing."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from envqa.io.ros import topics
from envqa.io.ros.encoding import MessageEncoder
from envqa.nodes.running_system import RunningSystem
from envqa.nodes.supervisor import Nodes
from envqa.records import Outcome, Step
from envqa.records.timeline import StepFilter
from envqa.store import Store
from envqa_sim.nodes import broadcast
from tests.envqa.nodes.support import InTransit, deliver, publisher, until


def test_it_waits_for_the_recorders_own_count_and_gets_over_a_loss(client, memory_path, monkeypatch):
    monkeypatch.setattr(broadcast, "ACKNOWLEDGE_SECONDS", 3600)
    out = broadcast.Broadcast(client.node, MessageEncoder("sim", compress=False), 5.0, threading.Event())
    real, other = out._publishers[topics.STEPS], publisher(client, topics.STEPS)

    def play(name, carry):
        out._publishers[topics.STEPS] = InTransit(real, carry)
        out.send([Step(id=name, action="Wave", start=time.time_ns(), outcome=Outcome.SUCCEEDED)])
        out.wait_until_delivered()
        with Store(memory_path, writable=False) as memory:
            return [step.id for step in memory.steps(StepFilter(actions=["Wave"]))]

    def slowly(send):
        link.submit(lambda: time.sleep(0.5) or send())

    with Nodes({"recorder": {"memory": str(memory_path)}}), ThreadPoolExecutor(1) as link:
        other.publish(other.msg_type(action="Dock"))  # the recorder's count is of all publishers
        deliver(client, other, real)
        until(out._flush.service_is_ready)
        with RunningSystem(client):  # which spins the node
            out.wait_for_recorder(0)
            assert play("first", slowly) == ["first"]
            monkeypatch.setattr(broadcast, "ACKNOWLEDGE_SECONDS", 0.5)
            assert play("lost", lambda send: None) == ["first"]
            monkeypatch.setattr(broadcast, "ACKNOWLEDGE_SECONDS", 3600)
            assert play("third", slowly) == ["first", "third"]
