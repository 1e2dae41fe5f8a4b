import pytest
from hypothesis import given
from hypothesis import strategies as st

from envqa.records import InputError, stamps


@given(st.integers(0, 4 * 10**15))
def test_a_stamp_survives_iso_8601_to_the_microsecond(microseconds):
    assert stamps.from_iso(stamps.to_iso(microseconds * 1000)) == microseconds * 1000


def test_a_zone_is_honoured():
    assert stamps.from_iso("1970-01-01T02:00:01+01:00") == stamps.from_iso("1970-01-01t01:00:01z") == 3601 * 10**9


def test_a_stamp_without_a_clock_is_never_shown_as_a_time():
    assert stamps.to_iso(-5) == stamps.to_iso(None) == ""


@pytest.mark.parametrize("text", ["yesterday", "2026-13-01", "1900-01-01T00:00Z", "9999-01-01"])
def test_a_time_that_cannot_be_used_is_quoted(text):
    with pytest.raises(InputError, match=text):
        stamps.from_iso(text)
