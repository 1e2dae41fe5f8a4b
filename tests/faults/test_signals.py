"""A live robot's signals, with no robot file."""

from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Float64MultiArray

from envqa.store import Store
from tests.envqa.nodes.support import until
from tests.faults.robot import ask, qa, recorder


def test_small_topics_are_recorded_and_bulky_ones_are_let_go(client, memory_path):
    battery = client.node.create_publisher(BatteryState, "/battery_state", 10)
    stop = client.node.create_publisher(Bool, "/emergency_stop", 10)
    bulk = client.node.create_publisher(Float64MultiArray, "/embedding", 10)

    def tell(share, is_stopped, question):
        battery.publish(BatteryState(percentage=share))
        stop.publish(Bool(data=is_stopped))
        bulk.publish(Float64MultiArray(data=[0.5] * 2000))
        return ask(client, question).answer

    with qa(memory_path), recorder(memory_path):
        until(lambda: tell(0.75, False, "What is your battery level?") == "75")
        until(lambda: tell(0.75, False, "Was the emergency stop pressed?") == "no")
        until(lambda: tell(0.5, True, "Was the emergency stop pressed?") == "yes")
        until(lambda: tell(0.5, True, "What was your lowest battery level?") == "50")
        until(lambda: not bulk.get_subscription_count())
    with Store(memory_path, writable=False) as memory:
        assert {"/battery_state/percentage", "/emergency_stop"} <= {signal.name for signal in memory.signals()}
