import itertools
import math

from hypothesis import given
from hypothesis import strategies as st

from envqa_sim.embedded.render.blocks import carve, overlap

spans = st.lists(st.integers(0, 5), min_size=2, max_size=2, unique=True).map(sorted).map(tuple)
blocks = st.tuples(spans, spans, spans)


def cells(block):
    return set(itertools.product(*(range(*span) for span in block)))


@given(blocks, st.lists(blocks, max_size=4))
def test_carving_leaves_exactly_what_no_hollow_takes(block, hollows):
    pieces, expected = carve(block, hollows), cells(block).difference(*map(cells, hollows))
    assert set().union(*map(cells, pieces)) == expected
    assert sum(math.prod(high - low for low, high in piece) for piece in pieces) == len(expected)
    assert not any(overlap(piece, hollow) for piece in pieces for hollow in hollows)
