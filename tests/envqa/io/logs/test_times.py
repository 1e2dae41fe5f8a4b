import time
from datetime import timezone

import pytest

from envqa.io.logs.zones import named_zone
from envqa.records import InputError
from tests.envqa.io.logs.sample import causes, imported, stamp, steps_of


def log(*starts):
    return "start\taction\n" + "".join(f"{start}\tgo place_{n}\n" for n, start in enumerate(starts))


def starts(folder, *texts, **settings):
    """In the order of the file."""
    memory, report = imported(folder, log(*texts), **settings)
    assert causes(report) == []
    return [step.start for step in sorted(steps_of(memory), key=lambda step: step.args)]


@pytest.mark.parametrize(
    "text",
    """2026-03-22T14:02:11|2026-03-22 14:02:11.000|2026-03-22t13:02:11z|2026-03-22T08:02:11-05:00|2026/3/22 14:02:11
    2026-03-22 13:02:11 UTC|2026-03-22 14:02:11 CET|2026-03-22 14:02:11 UTC+1|2026-03-22 14:02:11 +0100
    2026-03-22T14:02:11+01:00[Europe/Berlin]|2026-03-22_14-02-11|2026-03-22 14.02.11|20260322T140211|20260322_140211
    20260322140211|22/03/2026 14:02:11|3/22/2026 2:02:11 PM|3/22/26, 2:02:11\u202fp.m.|22.03.2026, 14:02:11
    22.3.26 14:02:11|22-03-2026 14:02:11|14:02:11 22/03/2026|22-Mar-2026 14:02:11|March 22nd, 2026 at 2:02:11 pm
    Sun, 22 Mar 2026 13:02:11 GMT|Sun Mar 22 14:02:11 CET 2026|Sun Mar 22 2026 14:02:11 GMT+0100 (Central European Time)
    1774184531|1774184531,0|1774184531000|1774184531000000|1774184531000000000|1.774184531e9|1,774,184,531
    1.774.184.531,000|1774184530.9999998|2026-03-22T14:02:10.9999998|'2026-03-22 14:02:11
    22 Mar 2026 14.02.11|Sun 22/03/2026 14:02:11 CET""".replace("\n    ", "|").split("|"),
)
def test_every_spelling_gives_the_same_moment(text, tmp_path):
    assert starts(tmp_path, text) == [stamp("2026-03-22T13:02:11Z")]


@pytest.mark.parametrize(
    "text", ["1774184531,25", "1774184531250", "22.03.2026 14:02:11,25", "2026-03-22 14:02:11,250"]
)
def test_fractions_of_a_second_are_kept(text, tmp_path):
    assert starts(tmp_path, text) == [stamp("2026-03-22T13:02:11.25Z")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("14:02:11", "is not a date and time"),
        ("Mar 22 14:02:11", "is not a date and time"),
        ("2026-22-03 14:02", "is not a date and time"),
        ("31/02/2026 14:02", "is not a date and time"),
        ("-5", "is not a date and time"),
        ("1969-03-22", "outside the years"),
        ("0001-01-01T00:00:00", "outside the years"),
        ("9e99", "outside the years"),
        ("1.77418E+09", "a spreadsheet has rounded"),
        ("2026-03-22 14:02 IST", "--timezone"),
        ("2026-03-29 02:30", "the clocks skipped"),
    ],
)
def test_a_time_is_never_made_up(text, cause, tmp_path):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        imported(tmp_path, log(text))


@pytest.mark.parametrize(
    ("texts", "cure", "settings", "meant"),
    [
        (["03/04/2026"], "--date-order dmy for 3 April 2026", {"date_order": "dmy"}, "2026-04-03T00:00+02"),
        (["03/04/2026"], "--date-order mdy for 4 March 2026", {"date_order": "mdy"}, "2026-03-04T00:00+01"),
        (["26/03/22"], "--date-order ymd", {"date_order": "ymd"}, "2026-03-22T00:00+01"),
        (["46103.5"], "--time-unit excel", {"time_unit": "excel"}, "2026-03-22T12:00+01"),
        (["2026-10-25 02:30"], "--repeated-hour", {"repeated_hour": "first"}, "2026-10-25T02:30+02"),
        (["2026-10-25 02:30"], "--repeated-hour", {"repeated_hour": "second"}, "2026-10-25T02:30+01"),
        (["2026-10-25 02:30"], "--timezone", {"timezone": timezone.utc}, "2026-10-25T02:30Z"),
    ],
)
def test_an_ambiguous_time_is_refused_with_the_option_that_settles_it(texts, cure, settings, meant, tmp_path):
    with pytest.raises(InputError, match=f"log.csv, line 2: '{texts[0]}'.*{cure}"):
        imported(tmp_path, log(*texts))
    assert starts(tmp_path, *texts, **settings) == [stamp(meant)]


def test_a_later_date_settles_the_order_unless_others_disagree(tmp_path):
    assert starts(tmp_path, "03/04/2026", "13/04/2026")[0] == stamp("2026-04-03T00:00+02")
    assert starts(tmp_path, "03/04/2026", "03/14/2026")[0] == stamp("2026-03-04T00:00+01")
    assert starts(tmp_path, "03.04.2026") == [stamp("2026-04-03T00:00+02")]
    with pytest.raises(InputError, match=r"line 2: .*other dates disagree"):
        imported(tmp_path, log("03/04/2026", "13/04/2026", "03/14/2026"))


def test_a_simulators_clock_counts_seconds(tmp_path):
    assert starts(tmp_path, "0", "12.5", "46103") == [0, 12_500_000_000, 46103 * 10**9]


NIGHT = [f"2026-10-25 {t}" for t in ("01:50+02", "02:20+02", "02:50+02", "02:10+01", "02:40+01", "03:05+01")]


@pytest.mark.parametrize("night", [NIGHT, NIGHT[::-1]])
def test_the_order_of_rows_settles_the_hour_that_came_twice(night, tmp_path):
    assert starts(tmp_path, *(text[:-3] for text in night)) == list(map(stamp, night))


def test_shuffled_rows_do_not_settle_that_hour(tmp_path):
    with pytest.raises(InputError, match="came twice"):
        imported(tmp_path, log(*(NIGHT[n][:-3] for n in (5, 0, 2, 1))))


def test_without_a_zone_times_are_local(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        found = starts(tmp_path, *(text[:-3] for text in NIGHT), timezone=None)
    time.tzset()
    assert found == list(map(stamp, NIGHT))


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("Date,Start,End,Action\n22.03.2026,23:59:30,00:01,dock", "2026-03-22T23:59:30+01", "2026-03-23T00:01+01"),
        ("Start (UTC),End (UTC),Action\n2026-03-22 10:00,10:05,dock", "2026-03-22T10:00Z", "2026-03-22T10:05Z"),
        ("start,end,action\n2026-10-25 01:59,2026-10-25 02:01,dock", "2026-10-25T01:59+02", "2026-10-25T02:01+02"),
        (
            "start,end,action\n2026-10-25 02:59 CEST,2026-10-25 02:01,dock",
            "2026-10-25T02:59+02",
            "2026-10-25T02:01+01",
        ),
        (
            '{"start": {"sec": 1774184531, "nanosec": 5000000}, "end": 1774184532, "action": "dock"}',
            "2026-03-22T13:02:11.005Z",
            "2026-03-22T13:02:12Z",
        ),
    ],
)
def test_a_step_ends_at_the_first_reading_after_its_start(text, start, end, tmp_path):
    (step,) = steps_of(imported(tmp_path, text)[0])
    assert (step.start, step.end) == (stamp(start), stamp(end))


@pytest.mark.parametrize("name", ["Asia/Kolkata", "+05:30", "UTC+0530"])
def test_a_zone_is_a_name_or_an_offset(name, tmp_path):
    assert starts(tmp_path, "2026-03-22 12:00", timezone=named_zone(name)) == [stamp("2026-03-22T06:30Z")]


@pytest.mark.parametrize("zone", ["Australia/Lord_Howe", "Europe/Berlin"])
def test_iso_times_are_read_as_other_spellings_are_around_a_change_of_the_clocks(zone, tmp_path):
    days = ("2026-03-29", "2026-10-04")
    texts = [f"{day} 0{time}" for day in days for time in ("1:59:59.5", "3:00:00", "3:29:07.000001", "2:45:00")]
    texts = [text for text in texts if zone != "Europe/Berlin" or not text.startswith("2026-03-29 02")]
    spellings = (texts, [text.replace("-", "/") for text in texts])
    iso, other = (starts(tmp_path, *each, timezone=named_zone(zone)) for each in spellings)
    assert iso == other and len(set(iso)) == len(texts)
