"""A DataFrame that prints with the sentences that belong to it, and exports for a journal."""

import csv
import html
import re
import textwrap
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rashomon_dalex.errors import InputError
from rashomon_dalex.results import escaping
from rashomon_dalex.results.cells import CELL_OPTIONS, Escape, Headings, text_cells
from rashomon_dalex.results.cells import SD_SUFFIX as SD_SUFFIX
from rashomon_dalex.storage.folder import new_file

WIDTH = 100
MOST_PRINTED_ROWS = 60
FRAME_OPTIONS = [
    *("header", "caption", "label", "position", "column_format", "longtable"),  # LaTeX
    *("border", "classes", "table_id"),  # HTML
    *("tablefmt", "colalign"),  # Markdown
]
"""With these and `CELL_OPTIONS`, an export keeps the journal layout. Others need pandas' own."""


class Table(pd.DataFrame):
    """The exports take pandas' options, `digits`, and `notes=True` for the sentences."""

    _metadata: ClassVar[list[str]] = ["header", "notes", "headings"]
    header: Sequence[str] = ()
    notes: Sequence[str] = ()
    headings: Headings | None = None

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        header: Sequence[str],
        notes: Sequence[str],
        headings: Headings | None = None,
    ) -> Table:
        table = cls(frame)
        table.header, table.notes, table.headings = tuple(header), tuple(notes), headings
        return table

    @property
    def _constructor(self) -> type[Table]:
        return Table

    def to_latex(
        self,
        buf: Any = None,
        *,
        notes: bool = False,
        escape: bool | None = True,
        encoding: str | None = None,
        **options: Any,
    ) -> str | None:
        """A booktabs table. Its text, and any `caption`, is escaped unless `escape=False`."""
        as_text = str if escape is False else escaping.latex
        if caption := options.get("caption"):
            is_pair = isinstance(caption, tuple)
            options["caption"] = tuple(map(as_text, caption)) if is_pair else as_text(caption)
        if self._fits_journal_layout(options):
            options.setdefault("na_rep", "--")
            cells, is_number = text_cells(
                self, self.headings, as_text, options, minus="$-$", plus_minus=r"$\pm$"
            )
            alignment = "".join("lr"[number] for number in is_number)
            options = {"column_format": alignment} | options | {"index": False}
        else:
            cells = self._for_pandas(as_text, options)
        body, end, _ = cells.to_latex(escape=False, **options).partition("\\end{table}\n")
        if end:
            body = body.replace("\n", "\n\\centering\n", 1)
        if sentences := self._sentences(escaping.latex, notes):
            body += f"\\par\\smallskip{{\\footnotesize\\raggedright {' '.join(sentences)}\\par}}\n"
        return _deliver(body + end, buf, encoding)

    def to_html(
        self,
        buf: Any = None,
        *,
        notes: bool = False,
        escape: bool = True,
        encoding: str | None = None,
        **options: Any,
    ) -> str | None:
        if self._fits_journal_layout(options):
            as_text = html.escape if escape else str
            options["na_rep"] = as_text(options.get("na_rep", "–"))
            cells, is_number = text_cells(self, self.headings, as_text, options, minus="−")
            body = cells.to_html(index=False, escape=False, **{"border": 0} | options)
            body = _aligned(body, ["right" if number else "left" for number in is_number])
        else:
            body = self._for_pandas(str, options).to_html(escape=escape, **options)
        below = [f"<p>{sentence}</p>" for sentence in self._sentences(html.escape, notes)]
        return _deliver("\n".join([body, *below]), buf, encoding)

    def to_markdown(
        self, buf: Any = None, *, notes: bool = False, mode: str = "wt", **options: Any
    ) -> str | None:
        if self._fits_journal_layout(options):
            cells, is_number = text_cells(self, self.headings, escaping.markdown, options)
            sides = ["right" if number else "left" for number in is_number] if len(cells) else None
            options = {"disable_numparse": True, "colalign": sides} | options | {"index": False}
        else:
            cells = self._for_pandas(escaping.markdown, options)
        parts = [cells.to_markdown(**options), *self._sentences(escaping.markdown, notes)]
        return _deliver("\n\n".join(parts) + "\n", buf, mode=mode)

    def to_csv(self, path_or_buf: Any = None, **options: Any) -> str | None:
        """As in pandas, but with no text that a spreadsheet would run."""
        return _csv(self, path_or_buf, **options)

    def to_excel(self, excel_writer: Any, **options: Any) -> None:
        """As in pandas, but with no text that a spreadsheet would run."""
        _escaped(self, escaping.spreadsheet, options).to_excel(excel_writer, **options)

    def __repr__(self) -> str:
        above = [textwrap.fill(line, WIDTH, subsequent_indent="  ") for line in self.header]
        below = [textwrap.fill(f"Note: {n}", WIDTH, subsequent_indent="  ") for n in self.notes]
        return "\n\n".join(filter(None, ["\n".join(above), self._printed(), "\n".join(below)]))

    def _repr_html_(self) -> str:
        above = "<br>".join(map(html.escape, self.header))
        below = "".join(f"<p>Note: {html.escape(note)}</p>" for note in self.notes)
        shown, rest = self._first_rows()
        return f"<p>{above}</p>{shown.to_html()}{rest and f'<p>{rest}</p>'}{below}"

    def _first_rows(self) -> tuple[Table, str]:
        n_more = len(self) - MOST_PRINTED_ROWS
        return self.head(MOST_PRINTED_ROWS), f"... {n_more:,} more rows" * (n_more > 0)

    def _printed(self) -> str:
        """Long text wraps within its column; failing that, the columns come in blocks."""
        shown, rest = self._first_rows()
        cells, is_number = text_cells(shown, self.headings, str, {})
        columns = [[name, *texts] for name, texts in cells.items()]
        for most in (WIDTH // 2, 30, 24, 20, 16, 40):  # the last is for when none fits
            blocks = _blocks([[_wrapped(cell, most) for cell in c] for c in columns], is_number)
            if len(blocks) == 1:
                break
        return "\n".join(["\n\n".join(blocks), rest]).rstrip()

    def _fits_journal_layout(self, options: Mapping[str, Any]) -> bool:
        return self.columns.nlevels == 1 and set(options) <= {*CELL_OPTIONS, *FRAME_OPTIONS}

    def _for_pandas(self, escape: Escape, options: dict[str, Any]) -> pd.DataFrame:
        """The frame for pandas' own layout. Changes `options` to suit it."""
        if "digits" in options:
            raise InputError(
                "digits applies to the journal layout only, and these options or columns need "
                "pandas' own. Pass float_format (floatfmt for Markdown) instead."
            )
        if isinstance(formatters := options.get("formatters"), Mapping):
            options["formatters"] = {_if_text(escape, name): f for name, f in formatters.items()}
        if pd.api.types.is_list_like(options.get("header")):
            options["header"] = [escape(str(title)) for title in options["header"]]
        return _escaped(self, escape, options)

    def _sentences(self, escape: Escape, are_wanted: bool) -> list[str]:
        lines = [*self.header, *self.notes] if are_wanted else []
        return [escape(line.removesuffix(".") + ".") for line in lines]


def write_csv(frame: pd.DataFrame, path: str | PathLike[str], *, index: bool = False) -> Path:
    """Write or replace a CSV file. Text that would run as a formula gets an apostrophe first."""
    with new_file(Path(path), overwrite=True) as draft:
        _csv(frame, draft, index=index)
    return Path(path)


def _csv(frame: pd.DataFrame, target: Any, **options: Any) -> str | None:
    def inert(text: str) -> str:
        if "\r" in text:  # unquoted, it would start a new row
            options.setdefault("quoting", csv.QUOTE_NONNUMERIC)
        return escaping.spreadsheet(text)

    return _escaped(frame, inert, options).to_csv(target, **options)


def _escaped(frame: pd.DataFrame, escape: Escape, options: dict[str, Any]) -> pd.DataFrame:
    """A plain frame with all its text escaped. Takes `columns` out of `options`."""
    safe, change = pd.DataFrame(frame), partial(_if_text, escape)
    if (columns := options.pop("columns", None)) is not None:
        safe = safe[list(columns)]
    safe = safe.rename(index=change, columns=change).rename_axis(index=change, columns=change)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind in "OU":
            safe.isetitem(position, np.fromiter(map(change, safe.iloc[:, position]), object))
    return safe


def _if_text(escape: Escape, value: Any) -> Any:
    return escape(value) if isinstance(value, str) else value


def _aligned(table: str, sides: list[str]) -> str:
    def aligned(row: re.Match[str]) -> str:
        side = iter(sides)
        return re.sub(
            "<(t[dh])>", lambda tag: f'<{tag[1]} style="text-align: {next(side, "")}">', row[0]
        )

    return re.sub("<tr.*?</tr>", aligned, table, flags=re.DOTALL)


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


def _deliver(text: str, buf: Any, encoding: str | None = None, mode: str = "w") -> str | None:
    if buf is None:
        return text
    if hasattr(buf, "write"):
        buf.write(text)
    elif mode.startswith("w"):
        with new_file(Path(buf), overwrite=True) as draft:
            draft.write_text(text, encoding=encoding or "utf-8")
    else:
        with Path(buf).expanduser().open(mode, encoding="utf-8") as file:
            file.write(text)
    return None
