"""The report in a reader's hands: mouse, finger, keyboard, downloads and paper."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader
from test_report import drawn, point_at

EDGES = (
    "all => all.map(e => e.getBoundingClientRect()).map(b => [b.left, b.top, b.right, b.bottom])"
)
PAPER_WIDTHS = {"A4": 718, "Letter": 740}
"""In pixels, within margins of 1 cm."""


@pytest.fixture(scope="module")
def rset(formula_set):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.uniform(0, 1, (300, 9))).add_prefix("x")
    data["=kind"] = rng.choice(list("abcdefghijkl"), 300)
    data["y"] = data["x0"] + rng.normal(0, 0.3, 300)
    slopes = {"gentle": 0.6, "middle": 1, "steep": 1.9}
    return formula_set(
        {name: lambda x, s=s: s * (x["x0"] - 0.5) + 0.5 for name, s in slopes.items()}, data
    )


@pytest.fixture(scope="module")
def opened(rset, browser, tmp_path_factory):
    path = rset.report(tmp_path_factory.mktemp("report") / "r.html", grid_points=3, verbose=False)

    def open_at(width, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.set_default_timeout(300_000)  # a busy machine is no failure
        page.goto(path.as_uri())
        return drawn(page)

    return open_at


def test_pointing_between_grid_values_names_the_curve_under_the_pointer(opened):
    page = opened(1280)
    for name, slope in (("gentle", 0.6), ("steep", 1.9)):
        tooltip = point_at(page, 0, 0.2, slope * -0.3 + 0.5)
        assert tooltip.inner_text().splitlines()[0] == name
        chart = page.locator(".chart").first.bounding_box()
        assert tooltip.bounding_box()["y"] >= chart["y"] + chart["height"] - 1


def test_the_keyboard_reads_curves_and_moves_epsilon_without_losing_the_place(opened):
    page = opened(1280)
    page.locator(".chart").first.focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    assert page.inner_text("#tooltip").splitlines()[0] == "middle"
    assert page.evaluate("`x0 = ${view.curves[0].texts[1]}`") in page.inner_text("#tooltip")
    page.evaluate("charts[0].scrollIntoView({block: 'center'})")
    box = page.locator(".chart").first.bounding_box()
    page.mouse.move(box["x"] + 120, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 220, box["y"] + 160, steps=4)
    page.mouse.up()
    page.wait_for_function("!charts[0].layout.xaxis.autorange")
    state = "[scrollY, charts[0]._fullLayout.xaxis.range]"
    before = page.evaluate(state)
    page.evaluate("byId('epsilon').focus()")
    page.keyboard.press("ArrowLeft")
    assert "2 of 3" in page.inner_text("#chosen") and drawn(page).evaluate(state) == before


def test_on_a_phone_a_swipe_scrolls_a_tap_reads_and_wide_tables_say_so(opened):
    page = opened(390, has_touch=True, is_mobile=True)
    chart = page.locator(".chart").first
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    box, start = chart.bounding_box(), page.evaluate("scrollY")
    x, y = box["x"] + 0.57 * box["width"], box["y"] + 0.45 * box["height"]
    page.touchscreen.tap(x, y)
    assert "confidence band" in page.inner_text("#tooltip")
    touch = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8, "touchEnd"]):
        points = [{"x": x, "y": y - 20 * step}] * (kind != "touchEnd")
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function(f"scrollY > {start} + 80")
    assert page.evaluate("charts[0].layout.xaxis.autorange")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#contrast .has-more table").count() == 1
    assert page.evaluate("getComputedStyle(byId('control')).position") == "static"


def test_figures_and_numbers_can_be_taken_out(opened, rset):
    page = opened(1280)

    def taken(target):
        with page.expect_download() as download:
            target.click()
        return io.BytesIO(download.value.path().read_bytes())

    columns = ["estimate", "conf_low", "conf_high", "members_low", "members_high"]
    expected = rset.model_profile(variables="=kind", verbose=False).to_frame()
    numbers = pd.read_csv(taken(page.get_by_label("Download =kind as CSV")))
    np.testing.assert_allclose(numbers[columns], expected[columns], 1e-9)
    assert set(numbers["variable"]) == {"'=kind"}
    assert Image.open(taken(page.get_by_label("Download x0 as Image"))).size == (1900, 1400)
    numbers = pd.read_csv(taken(page.get_by_role("link", name="conditional.csv")))
    expected = rset.model_parts("conditional", verbose=False).to_frame()
    np.testing.assert_allclose(numbers[columns], expected[columns], atol=1e-12)
    assert b"<svg" in taken(page.get_by_role("link", name="contrast.svg")).read()


@pytest.mark.parametrize(("width", "paper"), [(390, "A4"), (1024, "Letter"), (1600, "A4")])
def test_it_prints_whole_with_a_legend_on_each_page_of_charts(opened, width, paper):
    page = opened(width)
    printed = page.pdf(
        format=paper, margin=dict.fromkeys(["top", "left", "right", "bottom"], "1cm")
    )
    pages = [" ".join(one.extract_text().split()) for one in PdfReader(io.BytesIO(printed)).pages]
    assert sum("quote this one" in text for text in pages) >= 2
    assert "Versions that wrote this report" in " ".join(pages)

    # A browser lays a printed page out without telling the script, so keep the charts as they are.
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    page.evaluate(
        f"document.body.style.width = '{PAPER_WIDTHS[paper]}px'; document.body.style.margin = 0"
    )
    boxes = np.array(page.locator(".chart .main-svg:first-child").evaluate_all(EDGES))
    wide = np.array(page.locator("table, img").evaluate_all(EDGES))
    assert len(boxes) == 10 and max(boxes[:, 2].max(), wide[:, 2].max()) <= PAPER_WIDTHS[paper] + 1
    overlaps = (boxes[:, None, :2] < boxes[:, 2:]).all(axis=2)
    assert (overlaps & overlaps.T).sum() == len(boxes)
