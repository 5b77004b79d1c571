"""A DataFrame that prints with the sentences that belong to it."""

import html
import textwrap
from collections.abc import Sequence
from typing import Any, ClassVar

import pandas as pd

WIDTH = 100


class Table(pd.DataFrame):
    _metadata: ClassVar[list[str]] = ["header", "notes"]
    header: Sequence[str] = ()
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, frame: pd.DataFrame, header: Sequence[str], notes: Sequence[str]) -> "Table":
        table = cls(frame)
        table.header, table.notes = tuple(header), tuple(notes)
        return table

    def __repr__(self) -> str:
        above = [textwrap.fill(line, WIDTH, subsequent_indent="  ") for line in self.header]
        below = [textwrap.fill(f"Note: {n}", WIDTH, subsequent_indent="  ") for n in self.notes]
        body = self.to_string(float_format=_number, na_rep="-", max_rows=60)
        return "\n\n".join(filter(None, ["\n".join(above), body, "\n".join(below)]))

    def _repr_html_(self) -> str:
        above = "<br>".join(map(html.escape, self.header))
        below = "".join(f"<p>Note: {html.escape(note)}</p>" for note in self.notes)
        return f"<p>{above}</p>{self.to_html(float_format=_number, na_rep='-', max_rows=60)}{below}"


def _number(value: Any) -> str:
    return f"{value:.4g}"
