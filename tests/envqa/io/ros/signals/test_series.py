"""Thinning keeps what questions need."""

import random

import numpy as np
import pytest

from envqa.io.ros.signals.series import Series
from envqa.records.stamps import SECOND
from envqa.records.types import Signal

STEP = SECOND // 50


def thinned(kind, values, stamps=None):
    series = Series(Signal(name="/x", topic="/x", kind=kind))
    stamps = stamps or [SECOND + n * STEP for n in range(len(values))]
    return [*filter(None, map(series.add, stamps, values)), series.block()]


def points(blocks):
    return [(b.start + offset, value) for b in blocks for offset, value in zip(b.offsets, b.values, strict=True)]


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_number_keeps_its_extremes_its_ends_and_its_mean_in_few_points(seed):
    rng = random.Random(seed)
    values = [n / 5000 + rng.gauss(0, 0.1) for n in range(30_000)]
    values[rng.randrange(30_000)], values[rng.randrange(30_000)] = 99.0, -99.0
    blocks = thinned("number", values)
    kept, raw = points(blocks), {(SECOND + n * STEP, value) for n, value in enumerate(values)}
    assert kept == sorted(kept) and set(kept) <= raw and len(kept) < len(values) / 15
    assert {99.0, -99.0} <= {value for _, value in kept} and (kept[0][1], kept[-1][1]) == (values[0], values[-1])
    mean = sum(b.mean * (b.end - b.start) for b in blocks) / sum(b.end - b.start for b in blocks)
    assert mean == pytest.approx(sum(values) / len(values), abs=0.005)


@pytest.mark.parametrize(("kind", "choices"), [("flag", (False, True)), ("state", ("idle", "up", "down"))])
def test_every_change_of_a_flag_or_a_state_is_kept(kind, choices):
    rng = random.Random(1)
    values = [value for _ in range(900) for value in [rng.choice(choices)] * rng.randrange(1, 5)]

    def changes(series):
        return [point for point, before in zip(series, [(0, None), *series], strict=False) if point[1] != before[1]]

    assert changes(points(thinned(kind, values))) == changes([(SECOND + n * STEP, v) for n, v in enumerate(values)])


def test_a_number_that_leaps_does_so_at_its_exact_time():
    kept = points(thinned("number", [0.5] * 333 + [0.0] * 333))
    assert next(stamp for stamp, value in kept if value == 0) == SECOND + 333 * STEP


def test_a_silence_ends_a_block():
    stamps = [SECOND + n * STEP + 60 * SECOND * (n >= 100) for n in range(200)]
    spans = [(block.start, block.end) for block in thinned("number", [1.0] * 200, stamps)]
    assert spans == [(stamps[0], stamps[99]), (stamps[100], stamps[199])]


@pytest.mark.parametrize("seed", range(12))
def test_numbers_in_bulk_give_the_blocks_that_they_give_one_by_one(seed):
    rng, stamps, values = random.Random(seed), [SECOND], [0.0]
    for _ in range(30):
        noise, restless, period = rng.choice([0, 0.01, 5]), rng.choice([0.02, 1]), rng.choice([0, STEP, SECOND])
        stamps[-1] += rng.choice([0, 0, 0, -STEP, 3 * SECOND])
        for _ in range(rng.randrange(300)):
            stamps.append(stamps[-1] + period)
            values.append(values[-1] + rng.gauss(0, noise) * (rng.random() < restless))
    series, cuts = Series(Signal(name="/x", topic="/x")), sorted(rng.sample(range(len(stamps)), 3))
    parts = zip(np.split(np.array(stamps), cuts), np.split(np.array(values), cuts), strict=True)
    blocks = [block for part in parts for block in series.extend(*part)]
    assert [*blocks, series.block()] == thinned("number", values, stamps)
