"""Axis-aligned blocks, and cutting hollows out of them."""

from collections.abc import Iterable

Span = tuple[float, float]
Block = tuple[Span, Span, Span]


def overlap(first: Block, second: Block) -> bool:
    return all(a[0] < b[1] and b[0] < a[1] for a, b in zip(first, second, strict=True))


def with_span(block: Block, axis: int, span: Span) -> Block:
    x, y, z = (span if index == axis else old for index, old in enumerate(block))
    return x, y, z


def carve(block: Block, hollows: Iterable[Block]) -> list[Block]:
    """Blocks that together fill what is left."""
    pieces = [block]
    for hollow in hollows:
        pieces = [rest for piece in pieces for rest in (_around(piece, hollow) if overlap(piece, hollow) else [piece])]
    return pieces


def _around(block: Block, hollow: Block) -> list[Block]:
    pieces = []
    for axis in (1, 0, 2):
        (low, high), (start, stop) = block[axis], hollow[axis]
        pieces += [with_span(block, axis, span) for span in ((low, start), (stop, high)) if span[1] - span[0] > 1e-3]
        block = with_span(block, axis, (max(low, start), min(high, stop)))
    return pieces
