"""The store and its timeline against plain lists."""

from collections import Counter

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from envqa.records import Episode, Frame, Note, Outcome, Pose, Sighting, Step
from envqa.records.pddl import Deed
from envqa.records.timeline import SightingFilter, Span, StepFilter
from envqa.store import Store
from envqa.store.forgetting import Forgetting, Selection
from tests.envqa.store import model
from tests.envqa.store.model import ACTIONS, IN_EPISODE, NAMES, TIMES, Model, key_of, time_of
from tests.envqa.store.sample import everything_in

HISTORIES = st.lists(model.RECORDS, min_size=12, max_size=30)
SPANS = st.builds(Span, episode=st.none() | IN_EPISODE, since=st.none() | TIMES, until=st.none() | TIMES)
MANY_NAMES = {f"cup_{number}" for number in range(9)}
SOME_NAMES = st.none() | st.sets(NAMES) | st.sets(NAMES).map(MANY_NAMES.union)


def within(rows, span):
    return [
        row
        for row in rows
        if (span.episode is None or span.episode == (row.id if isinstance(row, Episode) else row.episode))
        and (span.since is None or time_of(row) >= span.since)
        and (span.until is None or time_of(row) < span.until)
    ]


def allows(names, name):
    return names is None or name in names


def filled(history):
    memory, plain = Store(), Model()
    assert memory.write(history) == [record for record in history if plain.write(record)]
    return memory, plain


@given(HISTORIES)
def test_any_history_is_stored_as_the_model_stores_it_in_one_transaction_or_many(history):
    memory, plain = filled(history)
    one_by_one = Store()
    for record in history:
        one_by_one.write([record])
    assert everything_in(memory) == everything_in(one_by_one) == plain.everything()
    assert memory.write(history) == []


@st.composite
def step_filters(draw):
    """With few conditions each, or hardly any step would meet them."""
    conditions = {
        "span": SPANS,
        "actions": st.sets(ACTIONS),
        "args": st.lists(SOME_NAMES, max_size=2),
        "mentions": st.lists(st.sets(NAMES) | st.sets(NAMES).map(MANY_NAMES.union), max_size=2),
        "test": st.lists(st.builds(Deed, ACTIONS, st.lists(NAMES, max_size=1).map(tuple))).map(
            lambda d: d.__contains__
        ),
        "outcomes": st.sets(st.sampled_from(Outcome)),
        "top_level": st.booleans(),
        "parent_id": st.just("s"),
    }
    chosen = draw(st.lists(st.sampled_from(list(conditions)), max_size=2))
    return StepFilter(**{name: draw(conditions[name]) for name in chosen})


@given(
    st.lists(model.steps(st.sampled_from("nopqrstuvw")), min_size=8, max_size=20),
    st.lists(step_filters(), min_size=4, max_size=4),
)
def test_steps_are_filtered_counted_and_tallied_as_by_a_scan(history, filters):
    memory, plain = filled(history)
    for where in filters:
        expected = [
            step
            for step in within(plain.all(Step), where.span)
            if allows(where.actions, step.action)
            and all(names is None or set(step.args[i : i + 1]) & names for i, names in enumerate(where.args))
            and all(names & set(step.args) for names in where.mentions)
            and (not where.test or where.test(Deed(step.action, step.args)))
            and allows(where.outcomes, step.outcome)
            and where.top_level in (None, not step.parent_id)
            and where.parent_id in (None, step.parent_id)
        ]
        assert list(memory.steps(where)) == expected
        assert list(memory.steps(where, newest_first=True, limit=2)) == expected[::-1][:2]
        assert memory.count_steps(where) == len(expected)
        assert sorted(memory.episodes_with(where)) == sorted({step.episode for step in expected} - {""})
        tallies = memory.tally(where)
        counts = Counter((Deed(step.action, step.args), step.outcome) for step in expected)
        assert {(tally.deed, tally.outcome): tally.count for tally in tallies} == counts
        firsts = {(Deed(step.action, step.args), step.outcome): step.start for step in reversed(expected)}
        assert [firsts[tally.deed, tally.outcome] for tally in tallies] == sorted(firsts.values())
        by_action = memory.action_tally(where)
        actions = Counter((step.action, step.outcome) for step in expected)
        assert {(tally.deed.action, tally.outcome): tally.count for tally in by_action} == actions
        timed = [step for step in expected if step.end is not None and step.start >= 0]
        for either in (tallies, by_action):
            assert sum(tally.duration for tally in either) == sum(step.end - step.start for step in timed)
        assert memory.extreme_step(where, longest=True) == max(timed, key=lambda s: s.end - s.start, default=None)


@given(HISTORIES, SPANS, SOME_NAMES, IN_EPISODE, TIMES)
def test_the_other_records_are_found_as_by_a_scan(history, span, types, episode, moment):
    memory, plain = filled(history)
    frames, seen = (
        within(plain.all(Frame), span),
        [s for s in within(plain.all(Sighting), span) if allows(types, s.type)],
    )
    assert list(memory.frames(span)) == frames and memory.frame_ids(span) == [frame.id for frame in frames]
    assert list(memory.poses(span, newest_first=True)) == within(plain.all(Pose), span)[::-1]
    assert list(memory.episodes_in(span)) == within(plain.all(Episode), span)
    assert memory.task_counts(span, None) == Counter(run.task for run in within(plain.all(Episode), span))
    assert list(memory.sightings(SightingFilter(span=span, types=types))) == seen
    assert list(memory.sightings(SightingFilter(span=span, types=types), newest_first=True, limit=3)) == seen[::-1][:3]
    assert sorted(memory.types_seen(SightingFilter(span=span, types=types))) == sorted({s.type for s in seen})
    last = memory.last_sightings(SightingFilter(span=span, types=types))
    assert {s.type: s for s in last} == {s.type: s for s in seen}
    so_far = Span(episode=episode, until=moment + 1)
    assert memory.pose_at(episode, moment) == [None, *within(plain.all(Pose), so_far)][-1]
    assert memory.frame_id_at(episode, moment) == ["", *(frame.id for frame in within(plain.all(Frame), so_far))][-1]


def is_selected(record, selection, period):
    if selection.camera and not (isinstance(record, Frame) and record.camera == selection.camera):
        return False
    if selection.episode is None:
        return selection.since <= time_of(record) < selection.until
    episode = record.id if isinstance(record, Episode) else getattr(record, "episode", "")
    by_time = isinstance(record, Frame | Pose | Note) and not episode
    return episode == selection.episode or (by_time and period.since <= time_of(record) < period.until)


@settings(phases=[Phase.generate])  # shrinking these takes minutes
@given(HISTORIES, st.data())
def test_forgetting_takes_what_was_selected_and_no_more_and_a_replay_brings_none_of_it_back(history, data):
    memory, plain = filled(history)
    cameras = sorted({frame.camera for frame in plain.all(Frame)})
    camera = data.draw(st.sampled_from([None, None, *cameras]))
    episode = data.draw(st.sampled_from([None, None, *(run.id for run in plain.all(Episode))]))
    since = data.draw(TIMES)
    selection = Selection(episode=episode, camera=camera, since=since, until=since + data.draw(st.integers(1, 6)))
    forgetting = Forgetting(memory)
    (rule,) = forgetting.rules_for(selection)
    gone = [row for row in plain.everything() if is_selected(row, selection, rule)]
    kept = [row for row in plain.everything() if row not in gone]
    assert forgetting.count([rule]).total() == forgetting.forget([rule]).total() == len(gone)

    def is_implied(row):
        return isinstance(row, Episode) and (row.id not in plain.announced or key_of(row) in map(key_of, gone))

    left = everything_in(memory)
    assert [row for row in left if not is_implied(row)] == [row for row in kept if not is_implied(row)]
    assert {step.episode for step in left if isinstance(step, Step)} <= {"", *(run.id for run in memory.episodes())}
    if gone:
        assert memory.vocabulary() == vocabulary_of(left)

    memory.write(history)
    again = everything_in(memory)
    assert not [row for row in again if is_selected(row, selection, rule) and not isinstance(row, Episode)]
    assert not [row for row in gone if row in again and not is_implied(row)]
    assert {key_of(row) for row in kept if isinstance(row, Step | Sighting | Note)} <= set(map(key_of, again))


def vocabulary_of(records):
    fresh = Store()
    fresh.write(records)
    return fresh.vocabulary()
