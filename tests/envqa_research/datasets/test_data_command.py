import argparse
import io
import json
import random
import sys

import py7zr
import pytest

from envqa.ithor.alfred import read_trajectory
from envqa.records import InputError
from envqa_research.cli import data as command
from envqa_research.datasets.archives import BadArchiveError, unpack
from envqa_research.datasets.staging import produce
from envqa_sim.room_names import FLOOR_PLANS

TRAJECTORY = "json_2.1.0/train/task/trial/traj_data.json"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my data"


def envqa_data(*words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(map(str, words)))


def archive_of(members, link=None):
    buffer = io.BytesIO()
    with py7zr.SevenZipFile(buffer, "w", filters=[{"id": py7zr.FILTER_LZMA2, "preset": 1}]) as archive:
        for index, (name, content) in enumerate(members.items()):
            archive.writestr(content, f"member{index}")
            archive.header.files_info.files[-1]["filename"] = name  # past py7zr's own check of names
        if link:
            archive.write(link, "link")
    return buffer.getvalue()


def files_under(folder):
    return [path for path in folder.rglob("*") if not path.is_dir()]


def test_a_tilde_that_the_shell_left_alone_means_the_home_folder(mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    envqa_data("instructions", "--out=~/data", "--url", mirror.serve("lists.json", b'{"FloorPlan1": []}'))
    assert files_under(tmp_path) == [tmp_path / "home" / "data" / "all_instructions.json"]


@pytest.mark.parametrize(("options", "name"), [([], "json_2.1.0"), (["--full"], "full_2.1.0")])
def test_alfred_is_unpacked_credited_and_not_fetched_twice(mirror, out, valid_seen, capsys, options, name):
    original = min(valid_seen.rglob("traj_data.json"))
    url = mirror.serve("alfred.7z", archive_of({f"{name}/valid_seen/a/b/traj_data.json": original.read_bytes()}))
    for _ in range(2):
        assert envqa_data("alfred", *options, "--out", out, "--url", url) == 0
        printed = capsys.readouterr()
        assert printed.out == f"{out / name}\n"
        assert "Shridhar" in printed.err and "MIT" in printed.err
    assert "already there" in printed.err
    assert len(mirror.requests) == 1
    assert list(out.iterdir()) == [out / name]
    assert read_trajectory(out / name / "valid_seen/a/b/traj_data.json") == read_trajectory(original)


def damaged():
    whole = bytearray(archive_of({TRAJECTORY: b"{}", "json_2.1.0/noise": random.Random(0).randbytes(50_000)}))
    whole[20_000] ^= 0xFF
    return bytes(whole)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda _: b"<html>Please sign in</html>", "not a sound 7z archive"),
        (lambda _: archive_of({TRAJECTORY: b"{}"})[:-20], "not a sound 7z archive"),
        (lambda _: damaged(), "not a sound 7z archive"),
        (lambda _: archive_of({"notes.txt": b"hello"}), "not ALFRED"),
        (lambda _: archive_of({TRAJECTORY: b"{}", "../../../escaped": b"x"}), "outside the folder"),
        (lambda folder: archive_of({TRAJECTORY: b"{}", f"{folder}/escaped": b"x"}), "outside the folder"),
    ],
)
def test_a_bad_archive_leaves_nothing_and_a_good_one_then_works(mirror, out, tmp_path, body, cause):
    with pytest.raises(InputError, match=f"alfred.7z: .*{cause}"):
        envqa_data("alfred", "--out", out, "--url", mirror.serve("alfred.7z", body(tmp_path)))
    assert files_under(tmp_path) == []
    envqa_data("alfred", "--out", out, "--url", mirror.serve("alfred.7z", archive_of({TRAJECTORY: b"{}"})))
    assert files_under(tmp_path) == [out / TRAJECTORY]


def test_links_and_archives_that_swell_are_not_unpacked(tmp_path):
    archive, link = tmp_path / "a.7z", tmp_path / "link"
    archive.touch()
    link.symlink_to(archive)
    for body, cause in [(archive_of({}, link), "not a plain file"), (archive_of({"0": bytes(10**6)}), "the limit")]:
        archive.write_bytes(body)
        with pytest.raises(BadArchiveError, match=cause):
            unpack(archive, tmp_path / "unpacked", max_bytes=10**5)
        assert not (tmp_path / "unpacked").exists()


def test_a_missing_unpacker_is_named_before_anything_is_downloaded(mirror, out, monkeypatch):
    monkeypatch.delitem(sys.modules, "envqa_research.datasets.archives")
    monkeypatch.setitem(sys.modules, "py7zr", None)
    with pytest.raises(InputError, match="'data' extra"):
        envqa_data("alfred", "--out", out, "--url", mirror.url("alfred.7z"))
    assert mirror.requests == []
    assert list(out.iterdir()) == []


def test_rooms_appear_together_and_an_interrupted_run_is_carried_on(mirror, out, scenes):
    rooms = {path.name: path.read_bytes() for path in scenes.glob("*.json")}
    for name, body in rooms.items():
        mirror.serve(f"rooms/{name}", body)
    mirror.serve("rooms/FloorPlan301_physics.json", b'{"message": "rate limit"}')
    with pytest.raises(InputError, match=r"FloorPlan301_physics\.json: what the server sent is not a room"):
        envqa_data("rooms", "--out", out, "--url", mirror.url("rooms/"))
    assert not (out / "ithor").exists()

    mirror.serve("rooms/FloorPlan301_physics.json", rooms["FloorPlan301_physics.json"])
    envqa_data("rooms", "--out", out, "--url", mirror.url("rooms"))
    assert {path.name: path.read_bytes() for path in files_under(out)} == rooms
    assert len(mirror.requests) == len(FLOOR_PLANS) + 1


def test_instructions_are_checked_and_come_with_a_word_on_their_licence(mirror, out, instructions, capsys):
    with pytest.raises(InputError, match="not Env-QA's instruction lists"):
        envqa_data("instructions", "--out", out, "--url", mirror.serve("all.json", b"<html></html>"))
    assert files_under(out) == []
    envqa_data("instructions", "--out", out, "--url", mirror.serve("all.json", instructions.read_bytes()))
    assert json.loads((out / "all_instructions.json").read_text()) == json.loads(instructions.read_text())
    assert "states no licence" in capsys.readouterr().err


def test_unusable_options_are_named(mirror, out):
    out.write_text("mine")
    with pytest.raises(InputError, match=r"my data.*Not a directory"):
        envqa_data("instructions", "--out", out, "--url", mirror.url("all.json"))
    with pytest.raises(InputError, match="--timeout"):
        envqa_data("instructions", "--out", out, "--url", mirror.url("all.json"), "--timeout", "nan")
    assert out.read_text() == "mine"


def test_two_runs_do_not_write_over_each_other(out):
    with pytest.raises(InputError, match="already fetching"):
        produce(out / "ithor", lambda _: produce(out / "ithor", lambda work: work))
