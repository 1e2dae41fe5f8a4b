"""What the random memories are too tame to show."""

from envqa.answering.router import Router
from envqa.query.codec import read_query
from envqa.records import Note, Sighting, Step
from envqa.records.answers import Question
from tests.envqa.english.worlds import SECOND, Robot, episode, stamp

START = "2026-03-31T14:00:00+02:00"
T = stamp(START)


def answer(records, **query):
    return Router().ask(Question("", answerer="log"), Robot(records).memory, read_query(query))


def test_a_long_step_is_under_way_however_many_others_began_since():
    beeps = [Step(id=str(n), action="beep", start=T + n * SECOND, end=T + n * SECOND + 1) for n in range(1, 20)]
    records = [Step(id="long", action="patrol", start=T, end=T + 60 * SECOND), *beeps]
    found = answer(records, type="select", source={"type": "steps"}, scope={"at": "2026-03-31T14:00:30+02:00"})
    assert found.answer == "patrol"


def test_the_edge_of_a_step_is_its_start_or_its_end():
    records = episode("e", "", START, "5 navigate_to hall\n5 navigate_to lab\n5 navigate_to ward_3")
    query = {"type": "state", "aspect": "place", "scope": {"during": {"source": {"type": "steps", "to": ["lab"]}}}}
    assert [answer(records, **query, edge=edge).answer for edge in ("beginning", "end")] == ["hall", "lab"]


def test_looks_are_those_seen_by_that_moment():
    records = [
        Sighting(id=colour, stamp=T + n * 60 * SECOND, type="lamp", attributes=(f"colour:{colour}",))
        for n, colour in enumerate(("red", "green"))
    ]
    assert answer(records, type="state", aspect="colour", subject=["lamp"], scope={"at": START}).answer == "red"


def test_the_sides_of_two_counts_are_named_by_their_filters_and_not_by_one_record():
    records = episode("e", "", START, "5 dock\n5 beep ! failed\n5 undock")
    a, b = (
        {"type": "select", "source": {"type": "steps", "outcomes": [outcome]}, "measure": {"type": "count"}}
        for outcome in ("succeeded", "failed")
    )
    assert answer(records, type="compare", a=a, b=b, by="both").answer == "succeeded: 2, failed: 1"


def test_a_group_whose_place_was_not_recorded_is_unknown():
    records = episode("e", "", START, "5 beep\n5 navigate_to hall")
    query = {"source": {"type": "steps"}, "measure": {"type": "values", "field": "place"}, "group_by": "action"}
    assert answer(records, type="select", **query, limit=1).answer == "beep: unknown"


def test_a_logged_error_stands_in_for_a_reason_but_makes_no_group():
    records = [*episode("e", "", START, "5 dock ! failed"), Note(stamp=T, text="no contact", level="error")]
    query = {"type": "select", "source": {"type": "steps"}}
    assert answer(records, **query, measure={"type": "values", "field": "reason"}).answer == "no contact"
    assert answer(records, **query, measure={"type": "count"}, group_by="reason").status == "unknown"


def test_a_denial_says_which_records_are_lacking():
    records = [*episode("e", "", START, "5 dock"), Note(stamp=T, text="low battery", level="error", source="power")]
    sources = {
        'No log lines with "lidar" were logged.': {"type": "log_lines", "containing": ["lidar"]},
        "No fatal errors were logged.": {"type": "log_lines", "levels": ["fatal"]},
        'I did not try to do anything with the outcome "unknown".': {"type": "steps", "outcomes": ["unknown"]},
    }
    assert [answer(records, type="select", source=source).sentence for source in sources.values()] == list(sources)


def test_a_name_in_another_spelling_is_not_denied():
    records = episode("e", "", START, "5 deliver towels ward_3")
    filters = ({"actions": ["Deliver"]}, {"to": ["Ward 3"]}, {"to": ["ward_3"]}, {"actions": ["dock"]})
    found = [answer(records, type="select", source={"type": "steps", **f}, measure={"type": "count"}) for f in filters]
    assert [each.answer or each.status for each in found] == ["unknown", "unknown", "1", "0"]
