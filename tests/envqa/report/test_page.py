"""The page, in Chromium."""

from tests.envqa.report.shifts import crash, drive, grid, run, speed

MARKUP = "</script><i id=markup>&amp;<!--"


def test_it_is_drawn_from_the_one_file_and_recorded_text_stays_text(report, visit):
    records = run(1, drive(place=MARKUP), speed(), crash(MARKUP), grid(), name=MARKUP, robot=MARKUP)
    path = report(records, options=["--title", MARKUP])
    page, requests = visit(path.as_uri(), timezone_id="America/Lima"), []
    page.on("request", lambda sent: requests.append(sent.url))
    page.reload()
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")

    assert page.locator("#markup").count() == 0
    for holder in (".subject", "tbody th", "[data-label=Robot]", ".story", ".drawn-map"):
        assert MARKUP in page.text_content(holder)
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth)") == [400] * 3

    page.click(".drawn-map .mark")
    assert "Collision" in page.text_content(":target h3")
    page.locator("#signals .u-over").first.hover()
    assert page.text_content("#signals output") == "23:00:50 · 0.1 m/s"  # in the writer's zone

    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")
