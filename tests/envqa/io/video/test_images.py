import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from envqa.io.video import jpeg, raw_images
from envqa.records import InputError

RGB = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
ALPHA = np.full((6, 8, 1), 255, np.uint8)
LAYOUTS = {
    "rgb": RGB,
    "bgr": RGB[..., ::-1],
    "rgba": np.dstack([RGB, ALPHA]),
    "bgra": np.dstack([RGB[..., ::-1], ALPHA]),
}
ORANGE, (Y, U, V) = (230, 120, 30), (138, 72, 183)  # by BT.601


def message(pixels, encoding, padding=0, **overrides):
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=9)
    layout = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1], "is_bigendian": 0}
    return SimpleNamespace(encoding=encoding, data=rows.ravel(), **layout | overrides)


def decoded(*arguments, **overrides):
    return np.asarray(raw_images.to_picture(message(*arguments, **overrides))).astype(int)


@pytest.fixture(params=["as installed", "base install"])
def _any_install(request, monkeypatch):
    if request.param == "base install":
        monkeypatch.setattr(raw_images, "cv_bridge_decoder", lambda: None)
        monkeypatch.setattr(raw_images, "opencv_decoder", lambda: None)


pytestmark = pytest.mark.usefixtures("_any_install")


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("colours", LAYOUTS)
def test_raw_images_come_out_as_rgb(colours, padding):
    assert np.array_equal(decoded(LAYOUTS[colours], f"{colours}8", padding), RGB)
    wide = LAYOUTS[colours].astype(np.uint16) << 8
    assert np.array_equal(decoded(wide, f"{colours}16", padding), RGB)
    assert np.array_equal(decoded(wide.byteswap(), f"{colours}16", padding, is_bigendian=1), RGB)


@pytest.mark.parametrize("step", [0, 4, 192])
def test_a_wrong_step_is_overruled_where_the_size_fits(step):
    assert np.array_equal(decoded(LAYOUTS["rgba"], "rgba8", step=step), RGB)


@pytest.mark.parametrize(
    ("encoding", "pair"),
    [("yuv422", (U, Y, V, Y)), ("uyvy", (U, Y, V, Y)), ("yuv422_yuy2", (Y, U, Y, V)), ("YUYV", (Y, U, Y, V))],
)
def test_yuv_has_its_colours_under_either_name(encoding, pair):
    pixels = np.tile(np.array(pair, np.uint8).reshape(2, 2), (6, 4, 1))
    assert np.abs(decoded(pixels, encoding, 4) - ORANGE).max() <= 3


@pytest.mark.parametrize(("encoding", "pair"), [("nv12", (U, V)), ("nv21", (V, U))])
def test_planar_yuv_has_its_colours(encoding, pair):
    planes = np.vstack([np.full((6, 8), Y), np.tile(pair, (3, 4))]).astype(np.uint8)
    assert np.abs(decoded(planes, encoding, 2, height=6) - ORANGE).max() <= 3


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_each_bayer_pattern_has_its_colours(pattern):
    mosaic = np.tile(np.array([ORANGE["rgb".index(colour)] for colour in pattern], np.uint8).reshape(2, 2), (4, 5))[
        :7, :9
    ]
    assert (decoded(mosaic, f"bayer_{pattern}8", 3) == ORANGE).all()
    assert (decoded(mosaic.astype(np.uint16) << 4, f"bayer_{pattern}16") == ORANGE).all()


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_grey_of_any_depth_fills_the_range_raw_or_as_a_png(bits):
    grey = np.tile(np.arange(256, dtype=np.uint16), (8, 1))
    assert np.array_equal(decoded(grey << (bits - 8), "mono16"), grey)
    Image.fromarray(grey << (bits - 8)).save(png := io.BytesIO(), "PNG")
    assert np.array_equal(np.asarray(jpeg.decode(png.getvalue())), grey)


def test_a_dark_view_stays_dark_once_the_camera_has_shown_its_range():
    white, views = jpeg.WhiteLevel(), [np.full((4, 4), level, np.uint16) for level in (4095, 160)]
    assert [white.scaled(view).max() for view in views] == [255, 10]


@pytest.mark.parametrize(
    ("image", "why"),
    [
        (message(RGB, "h264"), "'h264' is not the encoding of a colour or grey photograph"),
        (message(RGB[..., 0], "rgb8"), "has 48 bytes"),
        (message(RGB, "rgb8", 5, step=3), "has 174 bytes"),
        (message(RGB, "rgb8", width=0), "is empty"),
        (message(RGB[:, :7, :2], "yuyv"), "come in pairs"),
    ],
)
def test_an_image_that_cannot_be_read_says_why(image, why):
    with pytest.raises(InputError, match=why):
        raw_images.to_picture(image)


def test_a_png_is_stored_as_a_jpeg_of_the_same_colour():
    buffer = io.BytesIO()
    Image.new("RGBA", (16, 16), (200, 10, 10, 255)).save(buffer, "PNG")
    stored = Image.open(io.BytesIO(jpeg.as_jpeg(buffer.getvalue())))
    assert stored.format == "JPEG" and stored.getpixel((8, 8)) == pytest.approx((200, 10, 10), abs=3)
