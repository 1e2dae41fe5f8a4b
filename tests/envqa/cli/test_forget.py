import io
import json

import pytest

from envqa.cli.main import main
from envqa.records import Frame, Step, stamps
from envqa.store import Store
from tests.envqa.io.sample import T
from tests.envqa.store.sample import everything_in


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())

    def call(*words):
        return main([*map(str, words), "--memory", str(tmp_path / "m.db")]), *capsys.readouterr()

    return call


def stored(tmp_path):
    with Store(tmp_path / "m.db") as memory:
        return everything_in(memory)


@pytest.mark.parametrize(
    ("words", "is_kept"),
    [
        (["--episode", "fetch"], lambda record: False),
        (["--since", stamps.to_iso(T)], lambda record: False),
        (["--until", stamps.to_iso(T)], lambda record: True),
        (["--camera", "/camera/image_raw"], lambda record: not isinstance(record, Frame)),
        (["--camera", "camera/image_raw", "--episode", "latest"], lambda record: not isinstance(record, Frame)),
    ],
)
def test_importing_again_does_not_bring_it_back(words, is_kept, run, bag, tmp_path):
    run("import", bag)
    before = stored(tmp_path)
    kept = list(filter(is_kept, before))
    status, counts, _ = run("forget", *words, "--json")
    assert (status, sum(json.loads(counts).values())) == (0, len(before) - len(kept))
    assert stored(tmp_path) == kept
    status, _, remarks = run("import", bag)
    assert (status, stored(tmp_path), "`envqa forget` removed" in remarks) == (0, kept, kept != before)


def test_an_alfred_episode_stays_forgotten_and_the_next_one_takes_its_place(run, data, tmp_path):
    first, second, *_ = sorted((data / "unity-frames").glob("*/*/traj_data.json"))
    run("import", first)
    assert run("forget", "--episode", "latest")[0] == run("import", first)[0] == 0
    assert stored(tmp_path) == []
    assert "forget" not in run("import", second)[2]
    assert {Step, Frame} <= set(map(type, stored(tmp_path)))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "say what to forget"),
        (["--episode", ""], "no episode with the id or label ''"),
        (["--camera", "eye"], "no camera 'eye'; it has camera/image_raw"),
        (["--since", "yesterday"], "not an ISO 8601 time"),
        (["--since", "2026-03-02", "--until", "2026-03-01"], "the period is empty"),
        (["--since", "2026-03-02", "--episode", "latest"], "not both"),
        (["--episode", "other", "--episode", "latest"], "one episode at a time"),
        (["--camera", "eye", "--camera", "camera/image_raw"], "one camera at a time"),
    ],
)
def test_a_mistake_is_refused_and_removes_nothing(words, cause, run, bag, tmp_path):
    run("import", bag)
    before = stored(tmp_path)
    status, _, message = run("forget", *words)
    assert status == 2 and cause in message and stored(tmp_path) == before


def test_it_makes_no_memory_where_there_is_none(run, tmp_path):
    assert "no such memory file" in run("forget", "--episode", "latest")[2] and not list(tmp_path.iterdir())


@pytest.mark.parametrize(("typed", "status"), [("\n", 1), ("y\n", 0)])
def test_on_a_terminal_it_asks_first(typed, status, run, bag, tmp_path, monkeypatch):
    run("import", bag)
    terminal = io.StringIO(typed)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    result, _, question = run("forget", "--episode", "latest")
    assert (result, bool(stored(tmp_path))) == (status, bool(status)) and "episodes 1, steps" in question
