"""Video files as people save them."""

import json
import os
import sys
from datetime import datetime, timedelta, timezone
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

import envqa
from envqa.cli.main import main
from envqa.io.bags.bag_records import BagSettings
from envqa.io.importer import import_paths
from envqa.io.logs.settings import LogSettings
from envqa.io.video import jpeg
from envqa.records import InputError
from envqa.records.stamps import SECOND, from_datetime, has_date
from envqa.records.timeline import Span
from tests.envqa.io.recordings import imported, reasons
from tests.envqa.io.video.clips import HEIGHT, WIDTH, number_of, numbered, write_video

NOON = from_datetime(datetime(2026, 3, 2, 12, tzinfo=timezone.utc))
DATED = {"creation_time": "2026-03-02T12:00:00Z"}


def shown(memory):
    """Each frame's number, and its time in tenths of a second."""
    frames = list(memory.frames(Span()))
    return [(number_of(frame), round((frame.stamp - frames[0].stamp) * 10 / SECOND)) for frame in frames]


def runs(memory):
    return {
        run.id: {frame.camera for frame in memory.within(memory.part_of(run.run)).frames(Span())}
        for run in memory.runs(Span())
    }


def changes(memory, name):
    """A signal's values, by the tenths of a second since the first frame."""
    start, signal = next(memory.frames(Span())).stamp, next(each for each in memory.signals() if each.name == name)
    points = (
        (b.start + o, v) for b in memory.readings(signal, Span()) for o, v in zip(b.offsets, b.values, strict=True)
    )
    return [(round((stamp - start) * 10 / SECOND), value) for stamp, value in points]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *((f"a.{suffix}", "libx264") for suffix in ("mp4", "MOV", "mkv", "ts", "flv", "h264")),
        ("a.mp4", "libx265"),
        ("a.webm", "libvpx-vp9"),
        ("a.avi", "mjpeg"),
        ("a.avi", "mpeg4"),
        ("a.avi", "libx264"),
    ],
)
def test_each_frame_is_read_at_its_time(name, codec, tmp_path):
    write_video(tmp_path / name, codec=codec)
    memory, report = imported(tmp_path)
    assert shown(memory) == [(n, 2 * n) for n in range(15)] and not report.skipped
    assert runs(memory) == {"a": {"a"}} and not has_date(next(memory.frames(Span())).stamp)


def test_a_fast_video_is_thinned_and_a_variable_rate_keeps_its_times(tmp_path):
    memory, _ = imported(write_video(tmp_path / "fast.mp4", [numbered(n) for n in range(30)], rate=30))
    assert shown(memory) == [(6 * n, 2 * n) for n in range(5)]
    memory, report = imported(write_video(tmp_path / "vfr.mp4", times=[0, 200, 900, *range(8000, 10400, 200)]))
    assert shown(memory)[:5] == [(0, 0), (1, 2), (2, 9), (3, 80), (4, 82)] and not report.skipped
    assert [each.loss for each in memory.coverage(Span(), ["frames"])] == [None]


@pytest.mark.parametrize(("degrees", "corner"), [(90, (-4, 4)), (-90, (4, -4)), (180, (-4, -4))])
def test_a_phones_video_is_turned_upright(degrees, corner, tmp_path):
    memory, _ = imported(write_video(tmp_path / "a.mp4", prepare=lambda stream: stream.set_display_rotation(degrees)))
    pixels = np.asarray(jpeg.decode(next(memory.frames(Span())).jpeg))
    assert pixels.shape[:2] == ((HEIGHT, WIDTH) if degrees == 180 else (WIDTH, HEIGHT))
    assert np.abs(pixels[corner] - np.array([220, 30, 30])).max() < 12


@pytest.mark.parametrize(
    ("degrees", "flips", "corner"),
    [(0, {"hflip": True}, (4, -4)), (0, {"vflip": True}, (-4, 4)), (90, {"hflip": True}, (-4, -4))],
)
def test_a_video_that_is_marked_as_mirrored_is_mirrored(degrees, flips, corner, tmp_path):
    video = write_video(tmp_path / "a.mp4", prepare=lambda stream: stream.set_display_rotation(degrees, **flips))
    pixels = np.asarray(jpeg.decode(next(imported(video)[0].frames(Span())).jpeg))
    assert np.abs(pixels[corner] - np.array([220, 30, 30])).max() < 12


def test_a_gif_is_read_only_if_it_is_named(tmp_path):
    first, *others = (Image.fromarray(numbered(n)) for n in range(5))
    first.save(tmp_path / "logo.gif", save_all=True, append_images=others, duration=200)
    assert shown(imported(tmp_path / "logo.gif")[0]) == [(n, 2 * n) for n in range(5)]
    write_video(tmp_path / "a.mp4")
    assert runs(imported(tmp_path)[0]) == {"a": {"a"}}


def test_a_clip_that_was_cut_out_with_its_times_is_whole(tmp_path):
    memory, report = imported(write_video(tmp_path / "a.mkv", times=range(5000, 8000, 200)))
    assert shown(memory) == [(n, 2 * n) for n in range(15)] and not report.skipped


def test_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    memory, _ = imported(write_video(tmp_path / "a.mp4", prepare=widen))
    assert jpeg.decode(next(memory.frames(Span())).jpeg).size == (WIDTH * 3 // 2, HEIGHT)


@pytest.mark.parametrize(
    ("name", "tags", "start"),
    [
        ("a.mp4", DATED, NOON),
        ("a.mkv", DATED, NOON),
        ("a.mov", DATED | {"com.apple.quicktime.creationdate": "2026-03-02T12:00:00+0100"}, NOON - 3600 * SECOND),
        ("a.mp4", DATED | {"com.android.version": "14"}, NOON - 3 * SECOND),
        ("VID_20260302_120000.mp4", {}, NOON),
        ("2026-03-02 12-00-00.mkv", {}, NOON),
        ("WhatsApp Video 2026-03-02 at 10.00.00 PM.mp4", {}, NOON + 10 * 3600 * SECOND),
        ("Screen Recording 2026-03-02 at 1.00.00\N{NARROW NO-BREAK SPACE}pm.mov", {}, NOON + 3600 * SECOND),
        ("2026-03-02 at 12.00.00 a.m..mp4", {}, NOON - 12 * 3600 * SECOND),
        ("20260302_120000_ambient.mp4", {}, NOON),
        ("20269999_999999.mp4", {"creation_time": "1970-01-01T00:00:05Z"}, 1),
    ],
)
def test_a_video_starts_when_it_says(name, tags, start, tmp_path):
    video = write_video(tmp_path / name, tags=tags, **{"movflags": "use_metadata_tags"} if len(tags) > 1 else {})
    memory, _ = imported(video, log_settings=LogSettings(timezone=timezone.utc))
    assert next(memory.frames(Span())).stamp == start


def test_a_name_that_says_utc_overrules_the_zone(tmp_path):
    settings = LogSettings(timezone=timezone(timedelta(hours=9)))
    memory, _ = imported(write_video(tmp_path / "cam_20260302T120000Z.mp4"), log_settings=settings)
    assert next(memory.frames(Span())).stamp == NOON


@pytest.mark.parametrize(
    "name", ["concat:a.mp4", "http:a.mp4", "50% ü #1?.mp4", "%03d.mp4", "download", os.fsdecode(b"caf\xe9.mp4")]
)
def test_a_name_is_only_a_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "plain.mp4").rename(name)
    with envqa.Memory() as memory:
        assert memory.import_files(name).frames == 15


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_a_file_that_is_cut_short_gives_what_it_has(name, options, tmp_path):
    video = write_video(tmp_path / name, [numbered(n) for n in range(40)], **options)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 7 // 10])
    memory, report = imported(video)
    assert 10 < len(shown(memory)) < 35 and all(2 * number == time for number, time in shown(memory))
    assert "cut short or damaged after" in reasons(report.skipped)
    assert max(each.end for each in memory.coverage(Span(), ["frames"]) if each.loss) == 8 * SECOND + 1


def test_damage_costs_the_frames_up_to_the_next_key_frame(tmp_path):
    video = write_video(tmp_path / "a.mp4")
    with av.open(video) as container:
        key = [packet.pos for packet in container.demux() if packet.is_keyframe][1]
    with video.open("r+b") as file:
        file.seek(key)
        file.write(b"\xff" * 20)
    memory, report = imported(video)
    assert shown(memory) == [(n, 2 * n) for n in (*range(3), *range(10, 15))]  # two were held back for reordering
    assert "some frames are damaged" in reasons(report.skipped)


def sound(path):
    with av.open(path, "w") as container:
        stream, frame = container.add_stream("aac", rate=8000), av.AudioFrame("fltp", "stereo", 1024)
        frame.sample_rate = 8000
        for plane in frame.planes:
            plane.update(bytes(plane.buffer_size))
        container.mux([*stream.encode(frame), *stream.encode()])


def giant(path):
    """Only its header says so."""
    data = bytearray(write_video(path, codec="mjpeg", format="mjpeg").read_bytes())
    at = -1
    while (at := data.find(b"\xff\xc0", at + 1)) > 0:
        data[at + 5 : at + 9] = (16000).to_bytes(2, "big") * 2
    path.write_bytes(data)


PLAYLIST = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.ts\n#EXT-X-ENDLIST\n"


@pytest.mark.parametrize(
    ("write", "why"),
    [
        (lambda path: path.write_bytes(b""), "the file is empty"),
        (lambda path: path.write_bytes(write_video(path).read_bytes()[:1500]), "its index is missing"),
        (lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"),
        (lambda path: path.write_text(PLAYLIST), "playlists are not followed"),
        (lambda path: path.write_text("ffconcat version 1.0\nfile other.ts\n"), "playlists are not followed"),
        (sound, "sound, but no pictures"),
        (giant, "over the limit of 67,108,864 pixels"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(write, why, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "other.ts")
    write(tmp_path / "a.mp4")
    with pytest.raises(InputError, match=rf"a\.mp4: .*{why}"):
        imported(tmp_path / "a.mp4")
    memory, report = imported(tmp_path)
    assert runs(memory) == {"other": {"other"}} and why in reasons(report.skipped)


def test_without_pyav_the_extra_is_named(tmp_path, monkeypatch):
    video = write_video(tmp_path / "a.mp4")
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(InputError, match=r"a\.mp4: Reading video needs the 'video' extra"):
        imported(video)


def test_a_folders_videos_are_one_run_only_when_asked(tmp_path, capsys):
    for name in ("left", "wrist", "depth"):
        write_video(tmp_path / "take" / f"{name}.mp4", [numbered(n + len(name)) for n in range(5)])
    (tmp_path / "take" / "code.ts").write_text("Gripper.close()\n")
    assert runs(imported(tmp_path)[0]) == {"left": {"left"}, "wrist": {"wrist"}}
    memory, report = imported(tmp_path, bag_settings=BagSettings(one_run=True))
    assert runs(memory) == {"take": {"left", "wrist"}} and "depth is not a photograph" in reasons(report.skipped)
    assert main(["import", str(tmp_path / "take"), "--one-run", "--json", "--memory", str(tmp_path / "m.db")]) == 0
    assert json.loads(capsys.readouterr().out)["episodes"] == 1


def test_a_video_is_stored_once_and_its_namesake_apart(tmp_path):
    first = write_video(tmp_path / "1" / "cam.mp4")
    memory, _ = imported(first)
    assert import_paths([first], memory).frames == 0
    other = write_video(tmp_path / "2" / "cam.mp4", [numbered(n + 20) for n in range(15)])
    assert import_paths([other], memory).frames == 15 and set(runs(memory)) == {"cam", "cam~2"}


def table(heading, time, delimiter=",", order=1):
    rows = [f"{time(n)}{delimiter}{'true' if n >= 10 else 'false'}" for n in range(15)]
    return "\n".join([f"{heading}{delimiter}Door open", *rows[::order]])


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        (table("time", lambda n: n / 5), {}),
        (table("time", lambda n: n / 5, order=-1), DATED),
        (table("Time (ms)", lambda n: n * 200), {}),
        (table("t", lambda n: f"{n / 5 + 4000}".replace(".", ","), ";"), {}),
        (table("timestamp", lambda n: n * 200), {}),
        (table("time", lambda n: 5_000_000 + n * 200_000), {}),
        (table("stamp", lambda n: 99 * SECOND + n * SECOND // 5), {}),
        (table("timestamp", lambda n: NOON // 10**6 + n * 200), DATED),
        (table("millis", lambda n: n * 200), {}),
        (table("time", lambda n: f"00:00:{n / 5:04.1f}"), {}),
        (table("elapsed", lambda n: f"0:{n / 5:04.1f}"), {}),
        (table("frame", lambda n: n + 1), {}),
        (table("frame", lambda n: n + 1000), {}),
        (table("frame_index", lambda n: n, "\t"), {}),
        (table("%time", lambda n: NOON + n * SECOND // 5), {}),
        (table("timestamp", lambda n: f"2026-03-02T12:00:{n / 5:04.1f}Z"), DATED),
    ],
)
def test_a_table_that_fits_a_folders_videos_makes_them_one_run(text, tags, tmp_path):
    for name in ("left", "right"):
        write_video(tmp_path / "take" / f"{name}.mp4", tags=tags)
    (tmp_path / "take" / "robot.csv").write_text(text)
    memory, report = imported(tmp_path)
    assert runs(memory) == {"take": {"left", "right"}} and not report.skipped
    assert changes(memory, "/robot/door_open") == [(0, False), (20, True)]


@pytest.mark.parametrize(("name", "options"), [("a.webm", {"codec": "libvpx", "live": "1"}), ("a.h264", {})])
def test_a_table_fits_a_video_that_states_no_length(name, options, tmp_path):
    write_video(tmp_path / name, **options)
    (tmp_path / "robot.csv").write_text(table("time", lambda n: n * 200))
    assert changes(imported(tmp_path)[0], "/robot/door_open") == [(0, False), (20, True)]


def test_a_videos_own_table_overrules_the_date_of_its_export(tmp_path):
    write_video(tmp_path / "a.mp4", tags={"creation_time": "2026-09-09T09:00:00Z"})
    (tmp_path / "a.csv").write_text(table("time", lambda n: NOON / SECOND + n / 5))
    memory, _ = imported(tmp_path)
    assert next(memory.frames(Span())).stamp == NOON and changes(memory, "/a/door_open") == [(0, False), (20, True)]


def test_an_undated_table_does_not_tie_takes_that_were_filmed_in_turn(tmp_path):
    for minute in "05":
        write_video(tmp_path / f"take{minute}.mp4", tags={"creation_time": f"2026-03-02T12:0{minute}:00Z"})
    (tmp_path / "robot.csv").write_text(table("time", lambda n: n / 5))
    memory, report = imported(tmp_path)
    assert set(runs(memory)) == {"take0", "take5"} and "do not fit" in reasons(report.skipped)


def test_a_table_of_another_time_is_left_out_unless_it_has_the_videos_name(tmp_path):
    write_video(tmp_path / "a.mp4")
    (tmp_path / "b.csv").write_text(table("time", lambda n: n * 60) + "\nsoon,true")
    (tmp_path / "prices.csv").write_text("item,price\ntea,2\n")
    memory, report = imported(tmp_path)
    assert not memory.signals() and "b.csv: its times do not fit" in reasons(report.skipped)
    (tmp_path / "b.csv").rename(tmp_path / "a.csv")
    memory, report = imported(tmp_path / "a.mp4")
    assert (6000, True) in changes(memory, "/a/door_open")
    assert [skip.why[:15] for skip in report.skipped] == ["line 17: 'SOON'"]


@pytest.mark.parametrize(
    ("row", "value"),
    [
        ('0,"1,303.5"', 1303.5),
        ('0,"2,000"', 2000),
        ('0,"0,125"', 0.125),
        ("0;2,000", 2),
        ("0;1.303,5", 1303.5),
        ("0;1 303", 1303),
    ],
)
def test_a_tables_numbers_are_read_as_a_spreadsheet_writes_them(row, value, tmp_path):
    (tmp_path / "a.csv").write_text(f"t{row[1]}Load (kg)\n{row}\n1{row[1]}#DIV/0!\n")
    memory, _ = imported(write_video(tmp_path / "a.mp4"))
    assert changes(memory, "/a/load") == [(0, value)] and [each.unit for each in memory.signals()] == ["kg"]


def test_a_droid_episode_is_one_run_with_its_signals(data):
    memory, report = imported(data / "videos" / "droid" / "subset_1")
    assert runs(memory) == {"subset_1": {"left", "right", "wrist"}} and not report.skipped
    closed = [time for time, closure in changes(memory, "/gripper/closure") if closure > 0.1]
    assert closed[0] == 106 and changes(memory, "/instruction") == [(0, "Put the blue block in the green bowl")]
    assert len(changes(memory, "/joint_states/joint_7/position")) > 10


def test_another_kind_of_annotation_costs_the_video_nothing(tmp_path):
    write_video(tmp_path / "a.mp4")
    (tmp_path / "annotation.json").write_text('{"states": [[1, 2], "x"]}')
    memory, report = imported(tmp_path)
    assert report.frames == 15 and not memory.signals() and "not DROID's annotation" in reasons(report.skipped)
