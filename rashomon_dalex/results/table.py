"""A DataFrame that prints with the sentences that belong to it, and exports for a journal."""

import csv
import html
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rashomon_dalex.results import escaping
from rashomon_dalex.storage.folder import new_file

WIDTH = 100
MOST_PRINTED_ROWS = 60
SD_SUFFIX = "_sd"
CELL_OPTIONS = ["columns", "index", "digits", "float_format", "formatters", "na_rep"]


class Table(pd.DataFrame):
    """The exports take pandas' options, `digits`, and `notes=True` for the sentences."""

    _metadata: ClassVar[list[str]] = ["header", "notes"]
    header: Sequence[str] = ()
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, frame: pd.DataFrame, header: Sequence[str], notes: Sequence[str]) -> "Table":
        table = cls(frame)
        table.header, table.notes = tuple(header), tuple(notes)
        return table

    def to_latex(self, buf: Any = None, *, notes: bool = False, **options: Any) -> str | None:
        """A booktabs table. Its text, and any `caption`, is escaped."""
        cells, is_number = self._cells(escaping.latex, options, minus="−")
        if caption := options.get("caption"):
            is_pair = isinstance(caption, tuple)
            options["caption"] = (
                tuple(map(escaping.latex, caption)) if is_pair else escaping.latex(caption)
            )
        alignment = "".join("lr"[number] for number in is_number)
        options = {"column_format": alignment} | options | {"index": False, "escape": False}
        body, end, _ = cells.to_latex(**options).partition("\\end{table}\n")
        if end:
            body = body.replace("\n", "\n\\centering\n", 1)
        if sentences := self._sentences(escaping.latex, notes):
            body += f"\\par\\smallskip{{\\footnotesize\\raggedright {' '.join(sentences)}\\par}}\n"
        return _deliver(body + end, buf)

    def to_html(self, buf: Any = None, *, notes: bool = False, **options: Any) -> str | None:
        cells, is_number = self._cells(html.escape, options, minus="−")
        options = {"border": 0} | options | {"index": False, "escape": False}
        sides = ["right" if number else "left" for number in is_number]

        def aligned(row: re.Match[str]) -> str:
            side = iter(sides)
            return re.sub(
                "<(t[dh])>", lambda tag: f'<{tag[1]} style="text-align: {next(side, "")}">', row[0]
            )

        body = re.sub("<tr.*?</tr>", aligned, cells.to_html(**options), flags=re.DOTALL)
        below = [f"<p>{sentence}</p>" for sentence in self._sentences(html.escape, notes)]
        return _deliver("\n".join([body, *below]), buf)

    def to_markdown(self, buf: Any = None, *, notes: bool = False, **options: Any) -> str | None:
        cells, is_number = self._cells(escaping.markdown, options)
        sides = ["right" if number else "left" for number in is_number] if len(cells) else None
        options = {"disable_numparse": True, "colalign": sides} | options
        body = cells.to_markdown(index=False, **options)
        return _deliver("\n\n".join([body, *self._sentences(escaping.markdown, notes)]) + "\n", buf)

    def to_csv(self, path_or_buf: Any = None, **options: Any) -> str | None:
        """Numbers in full, and no text that a spreadsheet would run."""
        options = {"index": self._has_index()} | options
        return _csv(self, path_or_buf, **options)

    def __repr__(self) -> str:
        above = [textwrap.fill(line, WIDTH, subsequent_indent="  ") for line in self.header]
        below = [textwrap.fill(f"Note: {n}", WIDTH, subsequent_indent="  ") for n in self.notes]
        return "\n\n".join(filter(None, ["\n".join(above), self._printed(), "\n".join(below)]))

    def _repr_html_(self) -> str:
        above = "<br>".join(map(html.escape, self.header))
        below = "".join(f"<p>Note: {html.escape(note)}</p>" for note in self.notes)
        shown, rest = self._first_rows()
        return f"<p>{above}</p>{shown.to_html()}{rest and f'<p>{rest}</p>'}{below}"

    def _first_rows(self) -> tuple["Table", str]:
        n_more = len(self) - MOST_PRINTED_ROWS
        return Table(self.head(MOST_PRINTED_ROWS)), f"... {n_more:,} more rows" * (n_more > 0)

    def _printed(self) -> str:
        """Long text wraps within its column; failing that, the columns come in blocks."""
        shown, rest = self._first_rows()
        cells, is_number = shown._cells(str, {})
        columns = [[name, *texts] for name, texts in cells.items()]
        for most in (WIDTH // 2, 30, 24, 20, 16, 40):  # the last is for when none fits
            blocks = _blocks([[_wrapped(cell, most) for cell in c] for c in columns], is_number)
            if len(blocks) == 1:
                break
        return "\n".join(["\n\n".join(blocks), rest]).rstrip()

    def _has_index(self) -> bool:
        return any(self.index.names) or self.index.dtype.kind != "i"

    def _cells(
        self, escape: Callable[[str], str], options: dict[str, Any], minus: str = "-"
    ) -> tuple[pd.DataFrame, list[bool]]:
        """All text, and which columns hold numbers. Takes its own options out of `options`."""
        own = {name: options.pop(name) for name in CELL_OPTIONS if name in options}
        frame = pd.DataFrame(self)[list(own.get("columns") or self.columns)]
        if own.get("index", self._has_index()):
            names = ["" if name is None else name for name in frame.index.names]
            frame = frame.reset_index(names=names, allow_duplicates=True)
        formatters: Mapping[Any, Any] = own.get("formatters") or {}
        columns: list[tuple[str, list[str], bool]] = []
        for name, values in frame.items():
            mean = str(name).removesuffix(SD_SUFFIX)
            is_number, is_pair = values.dtype.kind in "iuf", {mean, mean + SD_SUFFIX} <= set(frame)
            known = frame[[mean, mean + SD_SUFFIX]].stack() if is_pair else values.dropna()
            write = formatters.get(name) or _writer(
                known, own.get("digits", 4), own.get("float_format")
            )
            texts = [
                own.get("na_rep", "–")
                if absent
                else re.sub("^-", minus if is_number else "-", write(value))
                for value, absent in zip(values, values.isna(), strict=True)
            ]
            if columns and is_number and name == columns[-1][0] + SD_SUFFIX:
                means = columns[-1][1]
                for i in np.flatnonzero(values.notna()):
                    means[i] += f" ± {texts[i]}"
            else:
                columns.append((str(name), texts, is_number))
        cells = pd.DataFrame(
            {i: list(map(escape, c[1])) for i, c in enumerate(columns)}, dtype=object
        )
        return cells.set_axis([escape(c[0]) for c in columns], axis=1), [c[2] for c in columns]

    def _sentences(self, escape: Callable[[str], str], are_wanted: bool) -> list[str]:
        lines = [*self.header, *self.notes] if are_wanted else []
        return [escape(line.removesuffix(".") + ".") for line in lines]


def write_csv(frame: pd.DataFrame, path: str | PathLike[str], *, index: bool = False) -> Path:
    """Write or replace a CSV file. Text that would run as a formula gets an apostrophe first."""
    with new_file(Path(path), overwrite=True) as draft:
        _csv(frame, draft, index=index)
    return Path(path)


def _csv(frame: pd.DataFrame, target: Any, **options: Any) -> str | None:
    def inert(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if "\r" in value:  # unquoted, it would start a new row
            options.setdefault("quoting", csv.QUOTE_NONNUMERIC)
        return escaping.spreadsheet(value)

    safe = pd.DataFrame(frame)
    if (columns := options.pop("columns", None)) is not None:
        safe = safe[list(columns)]
    safe = safe.rename(index=inert, columns=inert).rename_axis(index=inert)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind in "OU":
            safe.isetitem(position, np.array([inert(v) for v in safe.iloc[:, position]], object))
    return safe.to_csv(target, **options)


def _writer(values: pd.Series, digits: int, float_format: Any) -> Callable[[Any], str]:
    """A column's numbers get the same decimals, so that their points line up."""
    if values.dtype.kind != "f":
        return lambda value: (
            ("no", "yes")[bool(value)] if isinstance(value, bool | np.bool_) else str(value)
        )
    if float_format is not None:
        return float_format if callable(float_format) else float_format.__mod__
    sizes = np.abs(values[np.isfinite(values) & (values != 0)].to_numpy(dtype=float))
    if len(sizes) == 0:
        return "{:z.0f}".format
    largest, typical = np.floor(np.log10([sizes.max(), np.median(sizes)])).astype(int)
    if not -5 < largest < 9:
        return f"{{:z.{digits}g}}".format
    most = max(0, digits - 1 - largest, min(1 - typical, digits + 2))
    decimals = next((d for d in range(most) if np.allclose(sizes.round(d), sizes, 1e-12, 0)), most)
    return f"{{:z.{decimals}f}}".format


def _wrapped(cell: str, most: int) -> list[str]:
    """Names without spaces break after an underscore."""
    lines = [""]
    for word in re.split(r"(?<=[ _])", " ".join(cell.split())):
        for piece in textwrap.wrap(word, WIDTH // 2, drop_whitespace=False, break_on_hyphens=False):
            if lines[-1] and len((lines[-1] + piece).rstrip()) > most:
                lines.append("")
            lines[-1] += piece
    return [line.rstrip() for line in lines]


def _blocks(columns: list[list[list[str]]], is_number: list[bool]) -> list[str]:
    """Columns x rows x lines as text. Each block repeats the first column."""
    widths = [max(len(line) for cell in column for line in [*cell, ""]) for column in columns]
    groups = [[0]] if columns else []
    for j in range(1, len(columns)):
        if len(groups[-1]) > 1 and sum(widths[k] + 2 for k in groups[-1]) + widths[j] > WIDTH:
            groups.append([0])
        groups[-1].append(j)

    def line(group: list[int], parts: Sequence[str]) -> str:
        pairs = zip(group, parts, strict=True)
        return "  ".join(f"{part:{'<>'[is_number[j]]}{widths[j]}}" for j, part in pairs).rstrip()

    return [
        "\n".join(
            line(group, parts)
            for row in zip(*(columns[j] for j in group), strict=True)
            for parts in zip_longest(*row, fillvalue="")
        )
        for group in groups
    ]


def _deliver(text: str, buf: Any) -> str | None:
    if buf is None:
        return text
    if hasattr(buf, "write"):
        buf.write(text)
    else:
        with new_file(Path(buf), overwrite=True) as draft:
            draft.write_text(text, encoding="utf-8")
    return None
