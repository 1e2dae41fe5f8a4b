"""Lost messages, on middlewares that tell more and less."""

from envqa.io.ros import topics
from envqa.nodes.listening.drops import Drop, Drops
from envqa.nodes.listening.inbox import Delivery, Quality
from envqa.records.stamps import SECOND

BEST, WEAK = Quality(reliable=True, latched=True), Quality(reliable=False, latched=False)
A, B = b"a" * 16, b"b" * 16


def heard(drops, *numbers, publisher=None, quality=BEST, is_full=False):
    gid = {"publisher_gid": {"data": publisher}} if publisher else {}
    deliveries = (
        Delivery(topics.STEPS, None, b"", {"publication_sequence_number": n, **gid}, quality, is_full) for n in numbers
    )
    return [drop for delivery in deliveries if (drop := drops.hear(delivery, 100 + delivery.number))]


def surveyed(offers, qualities=(BEST,)):
    drops = Drops(0)
    for _ in range(3):
        drops.survey(offers, qualities)
    return drops


def test_each_publisher_has_its_own_numbers_and_the_best_subscription_counts():
    drops = surveyed({A: BEST, B: WEAK}, (BEST, WEAK))
    assert not heard(drops, 7, 9, publisher=A, quality=WEAK) + heard(drops, 7, 8, 9, publisher=A)
    assert heard(drops, 1, 4, publisher=B, quality=WEAK) == [Drop(2, 101, 104)]


def test_without_gids_only_a_lone_publishers_numbers_count():
    drops = surveyed({A: BEST})
    assert not heard(drops, 1, 4) and drops.survey({A: BEST}, [BEST]) == [Drop(2, 101, 104)]
    assert not heard(drops, 50) and not drops.survey({A: BEST, B: BEST}, [BEST])
    assert not heard(drops, 5, 90) and not drops.survey({A: BEST, B: BEST}, [BEST])


def test_without_numbers_a_full_queue_counts():
    drops = surveyed({A: BEST})
    assert not heard(drops, 0, 0) and heard(drops, 0, is_full=True) == [Drop(0, 0, 100)]


def test_the_middlewares_report_counts_only_where_the_numbers_cannot_tell():
    drops = surveyed({A: BEST, B: BEST})
    drops.end_round(60 * SECOND)
    assert not heard(drops, 1) and drops.report(3, 61 * SECOND) == Drop(3, 40 * SECOND, 61 * SECOND)
    assert not heard(drops, 1, publisher=A) and not drops.report(3, 61 * SECOND)
