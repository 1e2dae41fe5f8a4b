from envqa.io.ros import topics
from envqa.nodes.listening.inbox import Delivery, Quality
from envqa.nodes.listening.timekeeping import SimulatedTime
from envqa.store import Store
from envqa.store.receipts import Receipts


def test_like_messages_of_one_tick_are_heard_at_times_of_their_own():
    clock, heard = SimulatedTime(Receipts(Store())), []
    for published, tick in ((1, 50), (2, 50), (1, 60), (3, 60)):
        clock.set(tick)
        delivery = Delivery(topics.STEPS, None, b"", {"source_timestamp": published}, Quality(True, True))
        heard.append(clock.of(delivery).received)
    assert heard == [50, 51, 50, 60]
