"""A trace that reads only those of its blocks of which their outline does not tell enough."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import groupby, pairwise

import numpy as np

from envqa.engine.world.entries import Array, distinct, entries, joined
from envqa.engine.world.traces import Held, Trace, empty_readings
from envqa.query.results import Spell
from envqa.records.outlines.kinds import token
from envqa.records.outlines.readings import AT_REST, BLOCKS, FLICKER, MOTION
from envqa.records.stamps import END_OF_TIME
from envqa.records.types import Readings, Value


class OutlinedTrace(Trace):
    def spells(self, holds: Callable[[Value], bool], limits: Collection[float] | None = None) -> Iterator[Spell]:
        """`limits` are the only numbers at which `holds` can change."""
        holds = holds if self.signal.kind == "number" else cache(holds)
        return self._spells(self._turns(holds, limits), holds)

    def changes(self) -> Iterator[Held]:
        """All readings that differ from the one before them or begin a run, and some others."""
        least, run = self._blocks["least"], self._blocks["run"]
        is_even = (least == self._blocks["greatest"]) & self._is_plain
        is_wanted = np.ones(len(least), bool)
        is_wanted[1:] = ~(is_even[1:] & is_even[:-1] & (least[1:] == least[:-1]) & (run[1:] == run[:-1]))
        return self._read(np.flatnonzero(is_wanted))

    def contenders(self, count: int, *, highest: bool) -> list[Held]:
        """In order of time. The `count` highest or lowest readings of a number are among them."""
        reach, is_sure, stamps = self._reach(highest)
        sure = np.flatnonzero(is_sure)
        best = sure[
            np.argsort(-reach[sure], kind="stable")[:count] if count > 1 or not len(sure) else [reach[sure].argmax()]
        ]
        unsure = np.flatnonzero(~is_sure & (reach >= (reach[best[-1]] if len(best) == count else -np.inf)))
        if count > 1:
            return list(self._read(np.union1d(best, unsure)))
        found = list(self._read(unsure))
        for at in best.tolist():
            value = float(reach[at] if highest else -reach[at])
            found += self._of(self._stand_in(at, value, int(stamps[at])), self._following(at))
        return sorted(found, key=lambda held: held.since)

    def extremes_between(self, edges: Sequence[int], *, highest: bool) -> list[float | None]:
        """Of a number, between each edge and the next. None where its readings would have to be read."""
        reach, is_sure, _ = self._reach(highest)
        starts, ends = self._blocks["start"], self._blocks["end"]
        period = np.searchsorted(edges, starts) - 1  # as in `_is_plain`, one that starts at an edge is not within
        is_sure &= (period >= 0) & (ends < np.take(edges, period + 1, mode="clip"))
        sure, doubtful = np.where(is_sure, reach, -np.inf), np.where(is_sure, -np.inf, reach)
        cuts = np.searchsorted(starts, edges, "right").tolist()
        found: list[float | None] = []
        for first, end in pairwise(cuts):
            best, rival = sure[first:end].max(initial=-np.inf), doubtful[max(first - 1, 0) : end].max(initial=-np.inf)
            found.append(float(best if highest else -best) if best >= rival and best > -np.inf else None)
        return found

    def mean(self) -> tuple[float, int] | None:
        """With the time that it is over."""
        blocks = self._blocks
        is_known = self._is_plain & ~np.isnan(blocks["mean"])
        if self._size:
            is_known &= (blocks["least"] >= 0) | (blocks["greatest"] <= 0)
        known = blocks[is_known]
        means, lasts = (np.abs(known[name]) if self._size else known[name] for name in ("mean", "last"))
        heard, lingered = known["end"] - known["start"], self._ends[is_known] - known["end"]
        area, length = float(means @ heard + lasts @ lingered), int(heard.sum() + lingered.sum())
        for at, block in self._decoded(np.flatnonzero(~is_known)).items():
            more, longer = self._area(block, self._following(at))
            area, length = area + more, length + longer
        return (area / length, length) if length else None

    def motion(self) -> tuple[Array, Array]:
        """The starts and the ends of the spells in which a speed or a rate of turning was not at rest."""
        found = entries(MOTION, self._timeline.signal_outline(MOTION, self.signal, self._span))
        block = np.searchsorted(self._blocks["start"], found["start"])
        is_plain, ends = self._is_plain[block], np.minimum(found["until"], self._ends[block])
        moves = lambda value: abs(value) > AT_REST  # noqa: E731
        others = self._read(np.flatnonzero(~self._is_plain), moves)
        read = np.array([held[1:] for held in others if moves(held.sample.value)], np.int64).reshape(-1, 2)
        return joined(np.append(found["since"][is_plain], read[:, 0]), np.append(ends[is_plain], read[:, 1]), FLICKER)

    @cached_property
    def _blocks(self) -> Array:
        return entries(BLOCKS, self._timeline.signal_outline(BLOCKS, self.signal, self._span))

    @cached_property
    def _is_suspect(self) -> Array:
        suspects = self._mending.suspects(self.signal, self._span) if self._mending else []
        return np.isin(self._blocks["start"], suspects) if suspects else np.zeros(len(self._blocks), bool)

    @cached_property
    def _is_plain(self) -> Array:
        """Whether each block is wholly within the span, and stands as it was recorded."""
        is_within: Array = (self._blocks["start"] > self._since) & (self._blocks["end"] < self._until)
        return is_within & ~self._is_suspect

    @cached_property
    def _ends(self) -> Array:
        """Until when each block's last reading holds."""
        ends, heard = self._blocks["end"], np.array([(-END_OF_TIME, -END_OF_TIME), *self._heard])
        lasts = np.maximum(ends + 1, heard[np.searchsorted(heard[:, 0], ends, "right") - 1, 1])
        cut: Array = np.minimum(lasts, np.append(self._blocks["start"][1:], self._until)[: len(ends)])
        return cut

    @cached_property
    def _range(self) -> tuple[Array, Array]:
        """No reading of a block is outside it, unless a glitch is mended."""
        least, greatest = self._blocks["least"], self._blocks["greatest"]
        if not (self._size and self.signal.kind == "number"):
            return least, greatest
        return np.maximum(np.maximum(least, -greatest), 0), np.maximum(greatest, -least)

    def _reach(self, highest: bool) -> tuple[Array, Array, Array]:
        """How far each block may go that way, with the sign that makes more better; whether it does; and when."""
        blocks, is_sure = self._blocks, self._is_plain.copy()
        least, greatest = blocks["least"], blocks["greatest"]
        reach, stamps = (self._range[1], blocks["greatest_at"]) if highest else (-self._range[0], blocks["least_at"])
        if self._size:
            is_sure &= (least != -greatest) | (least == greatest) if highest else (least >= 0) | (greatest <= 0)
            stamps = np.where((greatest >= -least) == highest, blocks["greatest_at"], blocks["least_at"])
        if not highest and (empty := empty_readings(self._timeline, self.signal)):
            is_sure &= ~np.isin(-reach, list(empty))
        return np.where(self._is_suspect, np.inf, reach), is_sure, stamps

    def _turns(self, holds: Callable[[Value], bool], limits: Collection[float] | None) -> Iterator[Held]:
        """Enough of the readings to tell the spells: those of the blocks in which it may hold, and the one after."""
        zones, others = self._range
        if limits is not None and self.signal.kind == "number":  # those between two limits are all alike
            ordered = sorted(limits)
            zones, others = (np.searchsorted(ordered, e) + np.searchsorted(ordered, e, "right") for e in self._range)
        is_even = (zones == others) & self._is_plain
        even = np.flatnonzero(is_even)
        examples = even[distinct(zones[even])]
        texts = self._decoded(examples).values() if self.signal.kind == "state" else ()
        states = {token(str(block.values[0])): block.values[0] for block in texts}

        def first_value(at: int) -> Value:
            value = self._blocks["first"].item(at)
            if self.signal.kind == "number":
                return float(abs(value) if self._size else value)
            return bool(value) if self.signal.kind == "flag" else states[value]

        holding = [zones[at] for at in examples.tolist() if holds(first_value(at))]
        is_wanted = ~is_even | np.isin(zones, holding) if holding else ~is_even
        read = self._decoded(np.flatnonzero(~is_even))
        wanted, goes_on = dict.fromkeys(np.flatnonzero(is_wanted).tolist()), False
        for at in wanted:
            block = self._thinned(read[at], holds) if at in read else self._stand_in(at, first_value(at))
            if goes_on or any(map(holds, block.values)):
                yield from self._of(block, self._following(at))
            goes_on = holds(block.values[-1])
            if goes_on and at + 1 < len(is_wanted) and at + 1 not in wanted:
                yield from self._of(self._stand_in(at + 1, first_value(at + 1)), self._following(at + 1))

    def _read(self, indexes: Array, test: Callable[[Value], bool] | None = None) -> Iterator[Held]:
        for at, block in self._decoded(indexes).items():
            yield from self._of(self._thinned(block, test) if test else block, self._following(at))

    @cached_property
    def _known(self) -> dict[int, Readings]:
        return {}

    def _decoded(self, indexes: Array) -> dict[int, Readings]:
        starts = dict(zip(indexes.tolist(), self._blocks["start"][indexes].tolist(), strict=True))
        if unread := {start: at for at, start in starts.items() if at not in self._known}:
            blocks: Iterable[Readings] = self._timeline.within(self._span.part).blocks(self.signal, unread)
            for block in blocks:
                at = unread[block.start]
                self._known[at] = self._as_read(block, may_glitch=self._is_suspect[at])
        return {at: self._known[at] for at in starts}

    def _thinned(self, block: Readings, test: Callable[[Value], bool]) -> Readings:
        """To the readings at which the test's outcome changes."""
        offsets, values, within = block.offsets, block.values, self._indexes(block)
        if self.signal.kind != "number" or len(within) < 2:
            return block
        kept = [next(alike) for _, alike in groupby(within, lambda at: test(values[at]))]
        return replace(block, offsets=tuple(offsets[at] for at in kept), values=tuple(values[at] for at in kept))

    def _stand_in(self, at: int, value: Value, stamp: int | None = None) -> Readings:
        """A block with one reading."""
        start, run, end, *_ = self._blocks.item(at)
        offsets = (0 if stamp is None else stamp - start,)
        return Readings(signal=self.signal, start=start, end=end, offsets=offsets, values=(value,), run=run)

    def _following(self, at: int) -> int:
        return int(self._blocks.item(at + 1)[0]) if at + 1 < len(self._blocks) else END_OF_TIME
