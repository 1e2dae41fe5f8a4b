"""The oracle for the outlines: the engine, made to read every pose and every reading of a period."""

from contextlib import contextmanager
from itertools import chain, groupby

import pytest

from envqa.engine.sources.incidents.selection import IncidentSelection
from envqa.engine.sources.signals import SignalSpellSelection
from envqa.engine.world.glitches import Glitches
from envqa.engine.world.holes import Holes
from envqa.engine.world.positions import pose_then
from envqa.engine.world.stays import Stay
from envqa.engine.world.traces import Trace
from envqa.engine.world.travel import to_the_edges
from envqa.records.outlines.poses import has_left
from envqa.records.points import is_odometry
from envqa.records.stamps import END_OF_TIME


class EveryPose:
    def __init__(self, context, span):
        self.paths = Holes(context).split(to_the_edges(context, context.timeline.poses(span), span))

    def add_to(self, travel):
        for path in self.paths:
            travel.add(path)


class EveryStay:
    def __init__(self, timeline, span):
        earlier = pose_then(timeline, span.episode, span.since - 1) if span.since else None
        self.stays, self.placed, self.is_lost = [], set(), False
        for run, poses in groupby(chain(filter(None, [earlier]), timeline.poses(span)), lambda pose: pose.run):
            first = last = set_off = None
            for pose in poses:
                if pose.place or not is_odometry(pose.frame_id) or (last and pose.frame_id == last.frame_id):
                    if first and pose.place != first.place:
                        self.stays.append((first, last, pose.stamp))
                        first = None
                    first, last, set_off = first or pose, pose, None
                    self.placed.add(run)
                    continue
                set_off = set_off if set_off and set_off.frame_id == pose.frame_id else pose
                if has_left(last or set_off, set_off, pose):
                    if first:
                        self.stays.append((first, last, max(set_off.stamp, last.stamp + 1)))
                    first, self.is_lost = None, True
            if first:
                self.stays.append((first, last, END_OF_TIME))
        self.named = {first.run for first, _, _ in self.stays if first.place}

    def within(self, places):
        wanted = (stay for stay in self.stays if stay[0].place and stay[0].place in (places or [stay[0].place]))
        return [Stay(first.stamp, end, last.stamp, first.run, first, last) for first, last, end in wanted]

    def poses(self, poses):
        return {pose: pose for pose in poses}


class EveryReading(Trace):
    def spells(self, holds, limits=None):
        return self._spells(self.held(), holds)

    def changes(self):
        return self.held()

    def contenders(self, count, *, highest):
        return self.held()

    def mean(self):
        blocks = list(self.blocks())
        areas = list(map(self._area, blocks, [*(block.start for block in blocks[1:]), END_OF_TIME]))
        length = sum(length for _, length in areas)
        return (sum(area for area, _ in areas) / length, length) if length else None


def every_block(glitches, signal, span):
    return [block.start for block in glitches._timeline.readings(signal, span)]


@contextmanager
def without_outlines():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("envqa.engine.measures.Legs", EveryPose)
        patch.setattr("envqa.engine.sources.visits.Stays", EveryStay)
        patch.setattr("envqa.engine.context.OutlinedTrace", EveryReading)
        patch.setattr("envqa.engine.select.daily", lambda *_: None)
        patch.setattr("envqa.engine.sources.incidents.jumps._long_strides", lambda _, span: [(span.since, span.until)])
        patch.setattr("envqa.store.conditions.TROUBLE_WORDS", frozenset())
        patch.setattr("envqa.store.outlines.read", None)
        patch.setattr(Glitches, "suspects", every_block)
        patch.setattr(SignalSpellSelection, "_times", None)
        patch.setattr("envqa.engine.sources.visits.totals_of", lambda *_: None)
        patch.setattr(IncidentSelection, "_counts_failures", False)
        patch.setattr(IncidentSelection, "_recent", lambda *_: None)
        yield
