"""The shape that every result shares."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import check_choice
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.presentation.figures.wording import drawn_bands
from rashomon_dalex.results import wording
from rashomon_dalex.results.captions import caption
from rashomon_dalex.results.table import Table
from rashomon_dalex.storage import folder

CONFIDENCE = ["estimate", "conf_low", "conf_high"]
STATISTICS = [*CONFIDENCE, "members_low", "members_high", "best"]
RANGE_NAMES = {"members_low": "lower", "members_high": "upper"}


class Result(ABC):
    """Tidy tables and a JSON-safe `info`; everything else is derived from those two.

    The table "estimates" has key columns, then the members' mean (`estimate`), any confidence
    limits (`conf_low`, `conf_high`), how far the members differ (`members_low`, `members_high`) and
    the best model's value (`best`). The table "models" has the same keys for each member, with
    `model` and `estimate`.
    """

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Result"]]] = {}

    def __init_subclass__(cls) -> None:
        Result.kinds[cls.kind] = cls

    def __init__(self, tables: dict[str, pd.DataFrame], info: dict[str, Any]) -> None:
        self._tables = tables
        self.info = info

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Sorting or replacing one of these does not change the result."""
        return {name: table.copy(deep=False) for name, table in self._tables.items()}

    @property
    @abstractmethod
    def result(self) -> pd.DataFrame:
        """The main table, in dalex's column names."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def _summary(self) -> pd.DataFrame: ...

    @property
    def notes(self) -> list[str]:
        return list(self.info["notes"])

    def to_frame(self, table: str = "estimates") -> pd.DataFrame:
        """A tidy table with one type per column. `"models"` gives each member's values."""
        check_choice("table", table, list(self.tables))
        frame = self.tables[table].copy()
        if all(isinstance(variable["name"], int) for variable in self.info["variables"].values()):
            for column in frame.columns.intersection(["variable", "variable2"]):
                frame[column] = self._names(frame[column])
        return frame

    def summary(self) -> Table:
        """A DataFrame that also prints the set, the rows used and any notes."""
        table = self._summary()
        meanings = [f"{name}: {text}." for name, text in wording.COLUMNS.items() if name in table]
        key = [" ".join(meanings)] if meanings and drawn_bands(self.info) else []
        return Table.of(table, self._header(), [*self.notes, *key])

    def plot(self, *others: "Result", **options: Any) -> Any:
        """A matplotlib Figure. `path=` also writes it; docs/figures.md lists the options."""
        from rashomon_dalex.presentation.figures.dispatch import draw

        return draw(self, *others, **options)

    def caption(self, *others: "Result", **options: Any) -> str:
        """The caption of the figure that `plot` draws from the same arguments."""
        if others or options:
            from rashomon_dalex.presentation.figures.dispatch import checked_options

            options = checked_options(self, others, options)[1]
        return caption(self, *others, **options)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write a folder that `rashomon_dalex.load` opens."""
        with folder.new_folder(Path(path), overwrite=overwrite) as draft:
            folder.write(draft, self.kind, self.info, self.tables)
        return Path(path)

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def for_drawing(self) -> Self:
        """The same rows, as a figure shows them."""
        return self

    def _header(self) -> list[str]:
        info = self.info
        lines = [self.title, *wording.set_lines(info["set"], info["labels"], info.get("best"))]
        if self.info["rows"]:
            lines.append("Rows: " + "; ".join(map(wording.rows_used, self.info["rows"])))
        lines += filter(None, [wording.present(self.info)])
        if bands := drawn_bands(self.info):
            lines.append("Band: " + "; inside it, the ".join(band.name for band in bands))
        if why := self.info.get("why_no_confidence"):
            lines.append(f"No confidence band: {why}")
        return lines

    def _names(self, texts: pd.Series) -> pd.Series:
        """Variables under the names that the user gave them, which may be integers."""
        names = {text: variable["name"] for text, variable in self.info["variables"].items()}
        if all(isinstance(name, str) for name in names.values()):
            return texts
        return pd.Series([names.get(text, text) for text in texts], texts.index)

    def _member_values(self) -> Array:
        """Members x rows of "estimates"."""
        models, labels = self.tables["models"], self.info["labels"]
        keys = [name for name in models if name not in ("model", "estimate")]
        cells = pd.DataFrame({"model": labels}).merge(self.tables["estimates"][keys], "cross")
        values = cells.merge(models, "left", [*keys, "model"])["estimate"]
        return values.to_numpy().reshape(len(labels), -1)

    def _parts(self, *keys: str) -> list[str]:
        """Those of `keys` that "estimates" has."""
        return [key for key in keys if key in self.tables["estimates"]]

    def _indexed(self, frame: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
        named = {key: self._names(frame[key]) for key in keys if key.startswith("variable")}
        return frame.assign(**named).set_index(keys)


def combine(
    keys: pd.DataFrame, values: Array, labels: list[str], band: Band
) -> dict[str, pd.DataFrame]:
    """The tables "estimates" and "models", from members (best first) x rows of `keys`."""
    keys = keys.reset_index(drop=True)
    # In order of label, so that the numbers do not depend on the order in which members came.
    by_label = values[np.argsort(labels)]
    lower, upper = band.limits(by_label)
    estimates = keys.assign(
        estimate=by_label.mean(axis=0), members_low=lower, members_high=upper, best=values[0]
    )
    models = {name: np.tile(keys[name].to_numpy(), len(labels)) for name in keys}
    models["model"] = np.repeat(np.array(labels, dtype=object), len(keys))
    models["estimate"] = values.ravel()
    return {"estimates": estimates, "models": frame_of(models)}


def with_confidence(estimates: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """`columns` has the values of `CONFIDENCE`."""
    table = estimates.assign(**columns)
    return table[[*table.columns.difference(STATISTICS, sort=False), *STATISTICS]]


def frame_of(columns: dict[Any, Array]) -> pd.DataFrame:
    """With no copy. Left to guess the type of a text column, pandas takes five times its size."""
    typed = {name: pd.Series(a, dtype=a.dtype, copy=False) for name, a in columns.items()}
    return pd.DataFrame(typed, copy=False)
