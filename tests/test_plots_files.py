"""Figure files meet journals' rules, and plotting leaves matplotlib as it was."""

import re

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image
from test_plots import by_hand

from rashomon_dalex.presentation.figures.figure import PrintFigure

POINTS = 89 / 25.4 * 72
UNHELPFUL = {"pdf.fonttype": 3, "savefig.bbox": "tight", "text.usetex": True, "font.size": 30}


@pytest.fixture(scope="module")
def profile():
    return by_hand([0, 3, 6], [1, 2, 3])


def written(profile, path, *others, **options):
    profile.plot(*others, path=path, variables="x", ylabel="$ of $^", **options)
    assert list(path.parent.iterdir()) == [path]
    return path.read_bytes()


@pytest.mark.parametrize(
    ("suffix", "width"),
    [
        ("pdf", rb"/MediaBox \[ 0 0 ([\d.]+)"),
        ("svg", rb'width="([\d.]+)pt"'),
        ("eps", rb"HiResBoundingBox: 0\.0+ 0\.0+ ([\d.]+)"),
    ],
)
def test_vector_files_have_the_exact_width_and_no_type_3_fonts(profile, tmp_path, suffix, width):
    with matplotlib.rc_context(UNHELPFUL):
        content = written(profile, tmp_path / f"figure.{suffix}")
    assert float(re.search(width, content)[1]) == pytest.approx(POINTS, abs=0.01)
    assert not re.search(rb"/Type3|/FontType 3", content)
    assert {"pdf": b"/FontFile2", "svg": b"<use xlink:href", "eps": b"/FontType 42"}[
        suffix
    ] in content


@pytest.mark.parametrize(("name", "dpi", "pixels"), [("a.png", None, 1051), ("a.TIFF", 150, 525)])
def test_pictures_record_their_resolution(profile, tmp_path, name, dpi, pixels):
    written(profile, tmp_path / name, dpi=dpi)
    with Image.open(tmp_path / name) as image:
        assert image.width == pixels
        assert float(image.info["dpi"][0]) == pytest.approx(dpi or 300, abs=0.01)
        assert image.format == "PNG" or (image.mode, image.info["compression"]) == (
            "RGB",
            "tiff_lzw",
        )


def test_a_tiff_is_the_png_on_white(profile, tmp_path):
    for name, colour in {"a.png": "white", "a.tiff": "none"}.items():
        figure = Figure((4, 3), facecolor=colour)
        profile.plot(variables="x", ax=figure.subplots(), path=tmp_path / name, dpi=72)
    with Image.open(tmp_path / "a.png") as png, Image.open(tmp_path / "a.tiff") as tiff:
        np.testing.assert_allclose(np.asarray(tiff), np.asarray(png)[..., :3].astype(int), atol=3)


def test_the_grey_theme_has_no_colour(profile, tmp_path):
    written(profile, tmp_path / "a.png", theme="grey", members=True, dpi=72)
    with Image.open(tmp_path / "a.png") as image:
        assert np.ptp(np.asarray(image)[..., :3], axis=2).max() == 0


def test_overlapping_bands_stay_pale_and_outlined_in_eps(profile, tmp_path, caplog):
    content = written(profile, tmp_path / "a.eps", by_hand([1, 2], [1, 3])).decode("latin-1")
    assert "transparency" not in caplog.text
    colours = {tuple(map(float, c.split())) for c in re.findall(r"([\d. ]+) setrgbcolor", content)}
    for shade in ("#bad9ea", "#80b8d8"):  # the first band, which the second covers, and its edge
        assert any(np.allclose(colour, to_rgb(shade), atol=0.01) for colour in colours)


def test_a_file_is_the_same_each_time_and_survives_a_failed_write(profile, tmp_path, monkeypatch):
    path = tmp_path / "a.pdf"
    first = written(profile, path)
    assert written(profile, path) == first

    def fail(self, file, **options):
        file.write(b"half")
        raise OSError("disk full")

    monkeypatch.setattr(PrintFigure, "savefig", fail)
    with pytest.raises(OSError, match="disk full"):
        profile.plot(path=path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [first]


def test_a_later_savefig_keeps_the_fonts_and_changes_no_setting(profile, tmp_path):
    plt.close(plt.figure())  # settles the backend
    with matplotlib.rc_context(UNHELPFUL):
        before = dict(matplotlib.rcParams)
        figure = profile.plot(ylabel="$ of $^")
        figure.savefig(tmp_path / "later.pdf")
        assert dict(matplotlib.rcParams) == before
    plt.close(figure)
    assert b"/Type3" not in (tmp_path / "later.pdf").read_bytes()


def test_pyplot_holds_a_figure_until_a_notebook_has_shown_it(profile, tmp_path, monkeypatch):
    plt.close("all")
    for_file = profile.plot(path=tmp_path / "a.png", dpi=50)
    assert plt.get_fignums() == []
    assert for_file._repr_png_().startswith(b"\x89PNG")
    figure = profile.plot()
    assert plt.gcf() is figure
    monkeypatch.setattr(matplotlib, "get_backend", lambda: "inline")
    figure._repr_mimebundle_()
    assert plt.get_fignums() == []
