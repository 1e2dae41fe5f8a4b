import pytest

from envqa.english.lexicon.words import split_words
from envqa.english.parse.periods import take_period
from envqa.records.stamps import to_iso
from tests.envqa.english.worlds import NOW, cases, stamp


def shown(bound):
    return to_iso(bound, "minutes")[5:16] if bound else "-"


@pytest.mark.parametrize(("words", "expected"), cases("""
    today => 03-31T00:00 04-01T00:00
    yesterday afternoon => 03-30T12:00 03-30T18:00
    last night => 03-30T18:00 03-31T06:00
    this morning => 03-31T00:00 03-31T12:00
    the day before yesterday => 03-29T00:00 03-30T00:00
    two days ago => 03-29T00:00 03-30T00:00
    three days ago in the evening => 03-28T18:00 03-29T00:00
    last Tuesday => 03-24T00:00 03-25T00:00
    on Tuesday => 03-31T00:00 04-01T00:00
    on Thursday last week => 03-26T00:00 03-27T00:00
    Sunday morning => 03-29T00:00 03-29T12:00
    last week => 03-23T00:00 03-30T00:00
    this week => 03-30T00:00 04-06T00:00
    over the weekend => 03-28T00:00 03-30T00:00
    last month => 02-01T00:00 03-01T00:00
    in February => 02-01T00:00 03-01T00:00
    in the last ten minutes => 03-31T15:50 03-31T16:00
    in the past half hour => 03-31T15:30 03-31T16:00
    in the last 3 days => 03-28T16:00 03-31T16:00
    in the last 72 hours => 03-28T15:00 03-31T16:00
    an hour ago => 03-31T14:30 03-31T15:30
    on June 26 around 8 pm => 06-26T19:30 06-26T20:30
    on the 3rd of March => 03-03T00:00 03-04T00:00
    on the 28th => 03-28T00:00 03-29T00:00
    on March 2nd, 2026 at 14:02 => 03-02T14:02 03-02T14:03
    on 2026-03-04 => 03-04T00:00 03-05T00:00
    on 25/03/2026 => 03-25T00:00 03-26T00:00
    at 8:30 p.m. => 03-30T20:30 03-30T20:31
    at noon yesterday => 03-30T11:45 03-30T12:15
    between 2 and 4 pm yesterday => 03-30T14:00 03-30T16:00
    yesterday between 11 and 1 pm => 03-30T11:00 03-30T13:00
    from 9:00 to 17:00 => 03-31T09:00 03-31T17:00
    between March 24 and March 28 => 03-24T00:00 03-29T00:00
    since Monday => 03-30T00:00 -
    after Sunday => 03-30T00:00 -
    before Monday => - 03-30T00:00
    before noon => 03-31T00:00 03-31T12:00
    yesterday after 3 pm => 03-30T15:00 03-31T00:00
    after 3 pm yesterday => 03-30T15:00 03-31T00:00
    before 9 am today => 03-31T00:00 03-31T09:00
    since 9 this morning => 03-31T09:00 -
"""))  # fmt: skip
def test_times_become_periods(words, expected):
    rest, period = take_period(split_words(f"what happened {words}"), stamp(NOW))
    assert [word for word in rest if word != ","] == ["what", "happened"]
    assert f"{shown(period.since)} {shown(period.until)}" == expected


@pytest.mark.parametrize(("now", "hours"), [("2026-03-30T00:30:00+02:00", 23), ("2026-10-26T23:30:00+01:00", 25)])
def test_a_day_on_which_the_clocks_change_is_a_calendar_day(now, hours):
    _, period = take_period(("yesterday",), stamp(now))
    assert period.until - period.since == hours * 3600 * 10**9
    assert to_iso(period.since)[11:16] == "00:00"


def test_a_date_without_a_year_is_the_latest_that_has_come():
    _, period = take_period(split_words("on June 26"), stamp(NOW))
    assert to_iso(period.since).startswith("2025-06-26")


@pytest.mark.parametrize("words", ["between 9 and 3 yesterday", "from 9 to 11 am on march 2"])
def test_a_day_at_the_end_of_a_range_is_not_assumed_again(words):
    _, period = take_period(split_words(words), stamp(NOW))
    assert (period.words, period.assumes_day) == (words, False)
