import random
import shutil
from types import SimpleNamespace

import pytest

from envqa.records import InputError
from envqa_research.datasets.transfer import RetryPolicy, download

KB = 1024
BODY = random.Random(0).randbytes(1024 * KB)


@pytest.fixture
def target(tmp_path):
    return tmp_path / "file.bin"


def fetch(url, target, *, attempts=3, timeout=30, max_bytes=10**7):
    download(url, target, max_bytes=max_bytes, retries=RetryPolicy(timeout, attempts, pause=0))
    return target.read_bytes()


def interrupt(mirror, target):
    url = mirror.serve("a", BODY)
    mirror.faults = ["cut"]
    with pytest.raises(InputError, match=r"524288 bytes read, 524288 more expected.*again to resume"):
        fetch(url, target, attempts=1)
    assert not target.exists()
    return url


@pytest.mark.parametrize("faults", [[], ["no length"], [503, 429], ["cut", "wrong range"]])
def test_the_file_arrives_whole_and_alone(mirror, target, faults):
    mirror.faults = faults
    assert fetch(mirror.serve("a", BODY), target) == BODY
    assert list(target.parent.iterdir()) == [target]


def test_a_connection_that_keeps_breaking_is_resumed_for_as_long_as_it_gets_further(mirror, target):
    mirror.faults = ["cut"] * 4
    assert fetch(mirror.serve("a", BODY), target, attempts=2) == BODY
    assert [first for _, first in mirror.requests] == [0, 512 * KB, 768 * KB, 896 * KB, 960 * KB]


def test_a_stalled_connection_times_out_and_is_tried_again(mirror, target):
    mirror.faults = ["stall"]
    assert fetch(mirror.serve("a", BODY), target, timeout=0.5, attempts=10) == BODY
    assert len(mirror.requests) > 1


def test_a_later_run_resumes(mirror, target):
    assert fetch(interrupt(mirror, target), target) == BODY
    assert mirror.requests[-1] == ("/a", 512 * KB)


def test_a_run_that_stopped_at_the_last_byte_is_finished(mirror, target):
    url = interrupt(mirror, target)
    target.with_name("file.bin.part").write_bytes(BODY)
    assert fetch(url, target) == BODY
    assert mirror.requests[1:] == [("/a", len(BODY))]


@pytest.mark.parametrize("path", ["a", "elsewhere"])
def test_halves_of_different_files_are_never_joined(mirror, target, path):
    interrupt(mirror, target)
    assert fetch(mirror.serve(path, BODY[::-1]), target) == BODY[::-1]


def test_a_server_that_cannot_resume_starts_again(mirror, target):
    mirror.honours_ranges = False
    assert fetch(interrupt(mirror, target), target) == BODY


def test_a_server_that_never_gets_further_is_given_up(mirror, target):
    mirror.honours_ranges = False
    mirror.faults = ["cut"] * 10
    with pytest.raises(InputError, match="gave up after 3 attempts"):
        fetch(mirror.serve("a", BODY), target)
    assert len(mirror.requests) == 3


def test_a_missing_file_is_not_asked_for_twice(mirror, target):
    with pytest.raises(InputError, match=r"/gone: the server answered 404"):
        fetch(mirror.url("gone"), target)
    assert len(mirror.requests) == 1


@pytest.mark.parametrize("fault", [None, "no length"])
def test_a_file_past_the_limit_is_refused(mirror, target, fault):
    mirror.faults = [fault]
    with pytest.raises(InputError, match=r"larger than the limit of 1\.00kB"):
        fetch(mirror.serve("a", BODY), target, max_bytes=1000)
    assert target.with_name("file.bin.part").stat().st_size <= 1000


def test_a_full_disk_is_noticed_beforehand(mirror, target, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5000))
    with pytest.raises(InputError, match=r"5\.00kB is free, and .* needs 1\.05MB"):
        fetch(mirror.serve("a", BODY), target)


def test_only_web_addresses_are_taken(mirror, target):
    for url in ("", target.as_uri(), "mirror/a", "http://[unclosed"):
        with pytest.raises(InputError, match=r"not a.* address"):
            fetch(url, target)
    assert mirror.requests == []
