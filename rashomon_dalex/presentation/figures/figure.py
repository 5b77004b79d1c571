"""A Figure that saves as journals ask, and its files."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from rashomon_dalex.storage.folder import new_file

SCREEN_DPI = 144
FORMATS = {
    ".pdf": {"CreationDate": None},
    ".svg": {"Date": None},
    ".eps": None,
    ".png": None,
    ".tif": None,
    ".tiff": None,
}
"""Suffixes, and the metadata that would make two runs' files differ."""
SAVING: Any = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "pdf.use14corefonts": False,
    "ps.useafm": False,
    "svg.hashsalt": "rashomon",
    "savefig.bbox": "standard",
    "text.usetex": False,
    "text.hinting": "no_hinting",  # so that text is as wide at every resolution
}


class PrintFigure(Figure):
    """`savefig` embeds TrueType fonts and keeps the size, whatever rcParams say."""

    def savefig(self, fname: Any, **options: Any) -> None:
        kind = options.get("format") or Path(str(fname)).suffix[1:]
        with matplotlib.rc_context(SAVING), self._opaque(kind.lower() in ("eps", "ps")):
            super().savefig(fname, **options)

    @contextlib.contextmanager
    def _opaque(self, is_needed: bool) -> Iterator[None]:
        """Overlapping bands are pale and outlined, so they can be read without transparency."""
        artists = self.findobj(lambda artist: artist.get_gid() == "band") if is_needed else []
        alphas = [artist.get_alpha() for artist in artists]
        try:
            for artist in artists:
                artist.set_alpha(1)
            yield
        finally:
            for artist, alpha in zip(artists, alphas, strict=True):
                artist.set_alpha(alpha)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """A notebook shows a cell's value, then every open figure: leave the second list."""
        if self.canvas.manager is not None and "inline" in matplotlib.get_backend():
            close(self)
        return {}

    def _repr_png_(self) -> bytes:
        """For notebooks in which pyplot has not started."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=SCREEN_DPI)
        return image.getvalue()


def new_figure(*, for_screen: bool) -> Figure:
    """A figure for a file stays out of pyplot, so a loop leaves no windows open."""
    options: dict[str, Any] = {"dpi": SCREEN_DPI, "facecolor": "white", "layout": "none"}
    if not for_screen:
        return PrintFigure(**options)
    from matplotlib import pyplot

    return pyplot.figure(FigureClass=PrintFigure, **options)


def close(figure: Figure) -> None:
    if figure.canvas.manager is not None:
        from matplotlib import pyplot

        pyplot.close(figure)


def write(figure: Figure, path: Path, dpi: float | None) -> None:
    suffix = path.suffix.lower()
    settings = SAVING | {"svg.fonttype": "path", "savefig.transparent": False}
    with new_file(path, overwrite=True) as draft, matplotlib.rc_context(settings):
        if suffix not in (".tif", ".tiff"):
            with draft.open("wb") as file:  # given a name, EPS would record the draft's
                figure.savefig(file, format=suffix[1:], dpi=dpi or 300, metadata=FORMATS[suffix])
            return
        raw, dpi = io.BytesIO(), dpi or 600
        figure.savefig(raw, format="png", dpi=dpi, pil_kwargs={"compress_level": 1})
        raw.seek(0)
        picture = PngImageFile(raw)  # Image.open takes a page at 1,200 dpi for an attack
        # Journals refuse a TIFF with an alpha channel.
        page = Image.new("RGB", picture.size, "white")
        page.paste(picture, mask=picture)
        page.save(draft, compression="tiff_lzw", dpi=(dpi, dpi))
