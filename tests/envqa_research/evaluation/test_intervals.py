from random import Random

import pytest

from envqa_research.evaluation.intervals import Mark, interval


def test_independent_questions_get_wilsons_interval():
    assert interval([Mark(str(n), n < 80) for n in range(100)]) == pytest.approx((0.711, 0.867), abs=0.001)


def test_repeating_an_episodes_questions_adds_no_certainty():
    marks = [Mark(str(n), n < 8) for n in range(10)]
    assert interval(marks * 50) == pytest.approx(interval(marks))


def test_a_perfect_score_on_few_episodes_leaves_doubt():
    assert interval([Mark(str(n % 10), 1) for n in range(1000)]) == pytest.approx((0.722, 1), abs=0.001)


def test_the_interval_covers_the_truth_when_episodes_differ_in_difficulty():
    rng, covered = Random(0), 0
    for _ in range(400):
        ease = [rng.random() for _ in range(40)]
        low, high = interval([Mark(str(n), rng.random() < p) for n, p in enumerate(ease) for _ in range(10)])
        covered += low <= 0.5 <= high
    assert 0.91 <= covered / 400 <= 0.98
