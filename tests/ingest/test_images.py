import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from envqa.ingest import jpeg, raw_images
from envqa.ingest.thinning import KeyFrames, Pace
from envqa.records import InputError

RGB = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
ALPHA = np.full((6, 8, 1), 255, np.uint8)
LAYOUTS = {
    "rgb8": RGB,
    "bgr8": RGB[..., ::-1],
    "rgba8": np.dstack([RGB, ALPHA]),
    "bgra8": np.dstack([RGB[..., ::-1], ALPHA]),
}


def message(pixels, encoding, padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (0, padding)), constant_values=9)
    height, width = pixels.shape[:2]
    return SimpleNamespace(
        height=height, width=width, encoding=encoding, is_bigendian=0, step=rows.shape[1], data=rows.ravel()
    )


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", LAYOUTS)
def test_raw_images_come_out_as_rgb(encoding, padding):
    assert np.array_equal(raw_images.to_rgb(message(LAYOUTS[encoding], encoding, padding)), RGB)


@pytest.mark.parametrize("encoding", [*LAYOUTS, "mono8", "bayer_rggb8", "yuv422"])
def test_cv_bridge_and_the_bag_decoder_give_the_same_pixels(encoding):
    bridge = raw_images.cv_bridge_decoder()
    if bridge is None:
        pytest.skip("no working cv_bridge; it comes with a ROS distribution")
    image = message(LAYOUTS.get(encoding, RGB[..., :2] if encoding == "yuv422" else RGB[..., 0]), encoding)
    assert np.array_equal(bridge(image), raw_images.bag_decoder()(image))


def test_depth_and_short_data_are_refused():
    with pytest.raises(InputError, match="'16UC1' is not the encoding of a colour or grey photograph"):
        raw_images.to_rgb(message(RGB[..., :2], "16UC1"))
    with pytest.raises(InputError, match="has 48 bytes"):
        raw_images.to_rgb(message(RGB[..., 0], "rgb8"))


def test_a_png_is_stored_as_a_jpeg_of_the_same_colour():
    buffer = io.BytesIO()
    Image.new("RGBA", (16, 16), (200, 10, 10, 255)).save(buffer, "PNG")
    stored = Image.open(io.BytesIO(jpeg.as_jpeg(buffer.getvalue())))
    assert stored.format == "JPEG" and stored.getpixel((8, 8)) == pytest.approx((200, 10, 10), abs=3)


def test_noise_is_not_a_new_key_frame_but_a_small_object_that_moves_is():
    random = np.random.default_rng(1)

    def view(left):
        rgb = np.full((480, 640, 3), 120.0) + random.normal(0, 6, (480, 640, 3))
        rgb[200:210, left : left + 10] = (200, 40, 40)
        return jpeg.encode(rgb.clip(0, 255).astype(np.uint8))

    key_frames = KeyFrames()
    assert [key_frames.keeps(view(left)) for left in (100, 100, 100, 110, 110)] == [True, False, False, True, False]


def test_a_fast_stream_is_slowed_to_the_interval_and_a_jump_back_starts_afresh():
    pace = Pace(200)
    assert [stamp for stamp in range(1000, 2000, 50) if pace.admits(stamp)] == [1000, 1200, 1400, 1600, 1800]
    assert pace.admits(100) and pace.resumed
