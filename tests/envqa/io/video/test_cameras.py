import io
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from envqa.io.ros.stream import FRAME_INTERVAL
from envqa.io.video import jpeg
from envqa.io.video.cameras import Cameras
from envqa.io.video.depth import is_depth_topic
from envqa.io.video.thinning import THUMBNAIL_WIDTH, KeyFrames, Pace
from envqa.records import InputError
from envqa.records.timeline import Span
from tests.envqa.io.recordings import SECOND, header, imported, reasons
from tests.envqa.io.sample import T, picture


def compressed(data, layout="jpeg"):
    return SimpleNamespace(header=header(T), format=layout, data=data)


def png(pixels):
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def pixels_of(frame):
    return np.asarray(Image.open(io.BytesIO(frame.jpeg)).convert("RGB").reduce(8)).astype(int)


@pytest.fixture(scope="module")
def spot(data):
    return {form: imported(data / "bags" / f"spot_{form}_ros1") for form in ("raw", "compressed", "compressed_depth")}


def test_a_real_robots_cameras_look_the_same_raw_and_compressed_and_its_depth_is_left_out(spot):
    raw, packed, depth = ({frame.camera: frame for frame in memory.frames(Span())} for memory, _ in spot.values())
    assert set(raw) == set(packed) == {f"spot/camera/{n}/image" for n in ("frontleft", "hand_color", "hand_mono")}
    assert all(np.abs(pixels_of(raw[name]) - pixels_of(packed[name])).mean() < 2 for name in raw) and not depth
    assert all("depth is not a photograph" in reasons(report.skipped) for _, report in spot.values())


def test_asking_a_bag_of_raw_images_needs_neither_ros_nor_opencv(data):
    absent = "import sys; sys.modules.update(dict.fromkeys(['rclpy', 'cv2', 'cv_bridge', 'torch']))"
    words = ["ask", "What did you do?", "--answerer", "log", "--from", data / "bags" / "spot_raw_ros1"]
    program = f"{absent}; from envqa.cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", program, *words], capture_output=True, text=True)
    assert done.returncode == 0 and done.stderr.count("Skipped") == 1 and "/spot/depth/" in done.stderr


@pytest.mark.parametrize(
    ("topic", "is_depth"),
    [
        ("/camera/aligned_depth_to_color/image_raw", True),
        ("/zed/depth/depth_registered", True),
        ("/depth_camera/depth/image_raw", True),
        ("/stereo/disparity_colorized", True),
        ("/camera/color/image_raw/compressedDepth", True),
        ("/depth_camera/image_raw", False),
        ("/depth/color/image_raw", False),
        ("/depthai/left/image_raw", False),
    ],
)
def test_depth_is_told_by_its_topic(topic, is_depth):
    assert is_depth_topic(topic) == is_depth


DEPTH_PNG = png(np.full((8, 8), 1500, np.uint16))


@pytest.mark.parametrize(
    ("topic", "message"),
    [
        ("/range", SimpleNamespace(encoding="32FC1")),
        ("/depth_camera/image", SimpleNamespace(encoding="mono16")),
        ("/range", compressed(DEPTH_PNG, "16UC1; png compressed ")),
        ("/range", compressed(bytes(12) + DEPTH_PNG, "png")),
    ],
)
def test_depth_is_told_by_its_message(topic, message):
    with pytest.raises(InputError, match="depth is not a photograph"):
        Cameras(FRAME_INTERVAL).key_frame(topic, message, T)


def test_the_codec_is_told_from_the_bytes_and_a_jpeg_is_stored_unchanged():
    data = jpeg.encode(picture(9))
    for layout in ("yuv422_yuy2; jpeg compressed mono8", "png", "", "bayer_rggb8; jpeg compressed bgr8"):
        assert Cameras(FRAME_INTERVAL).key_frame("/c/compressed", compressed(data, layout), T).jpeg == data


def test_a_compressed_mosaic_gets_its_colours():
    mosaic = png(np.tile(np.array([[200, 90], [90, 20]], np.uint8), (8, 8)))
    frame = Cameras(FRAME_INTERVAL).key_frame("/c", compressed(mosaic, "bayer_rggb8; png compressed bayer_rggb8"), T)
    assert np.abs(pixels_of(frame) - (200, 90, 20)).max() < 4


def test_cameras_that_share_a_frame_id_and_a_stamp_both_have_their_frames():
    cameras, image = Cameras(FRAME_INTERVAL), compressed(jpeg.encode(picture(0)))
    assert [cameras.key_frame(topic, image, T).id for topic in ("/left", "/right")] == [f"eye@{T}", f"right@{T}"]


@pytest.mark.parametrize(("period", "twin_lag"), [(SECOND // 10, SECOND), (5 * SECOND, 0)])
def test_a_still_camera_stores_next_to_nothing_if_it_is_slow_or_heard_twice(period, twin_lag):
    cameras, image = Cameras(FRAME_INTERVAL), compressed(jpeg.encode(picture(0)))
    heard = [
        (topic, T + n * period - lag) for n in range(50) for topic, lag in (("/c", 0), ("/c/compressed", twin_lag))
    ]
    assert sum(cameras.key_frame(topic, image, stamp) is not None for topic, stamp in heard) <= 2


@pytest.mark.parametrize(("noise", "flicker", "shake"), [(3, 0, 0), (25, 0, 0), (4, 0.06, 0), (4, 0, 1)])
def test_a_real_view_at_rest_is_stored_a_few_times_and_a_small_object_that_moves_each_time(noise, flicker, shake, spot):
    frame = next(frame for frame in spot["raw"][0].frames(Span()) if "color" in frame.camera)
    scene, random = np.asarray(Image.open(io.BytesIO(frame.jpeg))), np.random.default_rng(1)
    grain = random.normal(0, noise, (560, 720, 3)).astype(np.float32)

    def view(left):
        rgb = scene.astype(np.float32)
        rgb[400:412, left : left + 12] = (240, 30, 30)
        rgb = np.roll(rgb, random.integers(0, shake + 1, 2), (0, 1)) * np.float32(1 + random.uniform(-flicker, flicker))
        row, column = random.integers(0, 80, 2)
        return jpeg.encode((rgb + grain[row : row + 480, column : column + 640]).clip(0, 255).astype(np.uint8))

    key_frames = KeyFrames()
    assert sum(key_frames.keeps(view(300)) for _ in range(40)) <= 3
    assert all(key_frames.keeps(view(left)) for left in (312, 324, 336))


def test_a_rendered_view_gets_no_allowance():
    """A lamp that brightens it a little would pass for flicker, and the tip of a fork for shake."""
    plain = np.full((300, 300, 3), 180, np.uint8)
    plain[:, 152:] = 20
    forked = plain.copy()
    forked[100:102, 148:152] = 140
    key_frames, views = KeyFrames(), (plain, plain, plain, plain, forked, forked, (forked * 1.1).astype(np.uint8))
    assert [n for n, view in enumerate(views) if key_frames.keeps(jpeg.encode(view))] == [0, 4, 6]


@pytest.mark.parametrize("size", [(640, 480), (300, 300), (1283, 717), (100, 75), (40, 2)])
def test_raw_pixels_spare_some_thumbnails_and_change_no_choice(size, monkeypatch):
    scene = np.asarray(Image.open(Path(__file__).parents[4] / "docs/images/rooms.jpg").resize(size))
    random = np.random.default_rng(2)
    shifts = np.cumsum(random.choice([0, 0, 0, 0, 1, 3, size[0] // 5], 30))
    views = [(np.roll(scene, shift, 1) * random.uniform(0.85, 1)).astype(np.uint8) for shift in shifts]
    images = [(jpeg.encode(view), Image.fromarray(view)) for view in views]
    scale = jpeg.thumbnail_scale(size[0], THUMBNAIL_WIDTH)
    assert jpeg.thumbnail(images[0][0], THUMBNAIL_WIDTH).shape[1] == -(-size[0] // scale)
    with_pixels, without = KeyFrames(), KeyFrames()
    assert [with_pixels.keeps(*image) for image in images] == [without.keeps(image) for image, _ in images]
    if size[1] > 2:
        monkeypatch.delattr(jpeg, "thumbnail")
        key_frames, turned = KeyFrames(), (np.roll(scene, size[0] // 5 * n, 1) for n in range(3))
        assert all(key_frames.keeps(jpeg.encode(view), Image.fromarray(view)) for view in turned)


def test_a_fast_stream_is_slowed_to_the_interval_and_a_jump_back_starts_afresh():
    pace = Pace(200)
    assert [stamp for stamp in range(1000, 2000, 50) if pace.admits(stamp)] == [1000, 1200, 1400, 1600, 1800]
    assert pace.admits(100) and pace.resumed


def test_a_compressed_twin_that_cannot_be_decoded_leaves_the_raw_images_their_turn():
    cameras, kept = Cameras(FRAME_INTERVAL), []
    for n in range(3):
        stamp = T + n * FRAME_INTERVAL
        with pytest.raises(InputError, match="neither a JPEG nor a PNG"):
            cameras.key_frame("/front/compressed", compressed(b"\0\0\0\1g" * 9, "h264"), stamp)
        pixels = np.full(48 * 64, 80 * n, np.uint8)
        raw = SimpleNamespace(
            header=header(T), height=48, width=64, step=64, encoding="mono8", is_bigendian=0, data=pixels
        )
        kept.append(cameras.key_frame("/front", raw, stamp))
    assert all(kept)
