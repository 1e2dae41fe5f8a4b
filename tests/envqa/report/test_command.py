import stat

import pytest

from envqa.cli.main import main
from tests.envqa.io.sample import write_bag
from tests.envqa.report.shifts import drive, run, table_of
from tests.envqa.viewer.sample import remember


def test_a_folder_gives_a_page_that_only_its_owner_can_read(tmp_path):
    write_bag(tmp_path / "week" / "monday")
    (tmp_path / "week" / "tuesday.csv").write_text("time,action,outcome\n2026-03-03 08:00:00,dock,failed\n")
    page = tmp_path / "week.html"
    assert main(["report", "--from", str(tmp_path / "week"), "--out", str(page)]) == 0
    assert table_of(page).keys() == {"monday", "tuesday"}
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert str(tmp_path) not in page.read_text()
    assert {path.name for path in tmp_path.iterdir()} == {"week", "week.html"}


def test_the_memory_is_not_changed(tmp_path):
    memory = remember(tmp_path / "robot.db", run(1, drive()))
    before = memory.read_bytes()
    assert main(["report", "--memory", str(memory), "--out", str(tmp_path / "page.html")]) == 0
    assert memory.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out robot.db", "already exists"),
        ("--out .", "this is a folder"),
        ("--out nowhere/page.html", "there is no folder nowhere"),
        ("--memory absent.db", "absent.db"),
        ("--episode shift_9", "no run or episode 'shift_9'"),
        ("--since noon", "ISO 8601"),
        ("--since 2026-03-03 --until 2026-03-02", "the period is empty"),
        ("--since 2026-04-01 --until 2026-04-02", "the nearest records are from 2 Mar 2026, 23:00:00 to 23:01:40"),
        ("--robot robot.yaml", "go with --from"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    before = remember(tmp_path / "robot.db", run(1, drive())).read_bytes()
    assert main(["report", "--memory", "robot.db", "--out", "page.html", *options.split()]) == 2
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir() if not path.name.startswith("robot.db")] == []
    assert (tmp_path / "robot.db").read_bytes() == before
