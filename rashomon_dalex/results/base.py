"""The shape that every result shares."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import check_choice
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.results.facts import Facts
from rashomon_dalex.storage import folder

CONFIDENCE = ["estimate", "conf_low", "conf_high"]
STATISTICS = [*CONFIDENCE, "members_low", "members_high", "best"]
RANGE = Band("range")
RANGE_NAMES = {"members_low": "lower", "members_high": "upper"}


class ResultData(ABC):
    """Tidy tables and typed `facts`; everything else is derived from those two.

    The table "estimates" has key columns, then the members' mean (`estimate`), any confidence
    limits (`conf_low`, `conf_high`), how far the members differ (`members_low`, `members_high`) and
    the best model's value (`best`). The table "models" has the same keys for each member, with
    `model` and `estimate`.
    """

    kind: ClassVar[str]
    facts_type: ClassVar[type[Facts]]

    def __init__(self, tables: dict[str, pd.DataFrame], facts: Facts) -> None:
        self._tables = tables
        self.facts = facts

    @classmethod
    def of(cls, other: ResultData) -> Self:
        """The same tables and facts in this class."""
        return cls(other.tables, other.facts)

    @property
    def info(self) -> dict[str, Any]:
        """A copy of `facts` as a JSON-safe dict. All results of a kind have the same keys."""
        return asdict(self.facts)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Sorting or replacing one of these does not change the result."""
        return {name: table.copy(deep=False) for name, table in self._tables.items()}

    @property
    @abstractmethod
    def result(self) -> pd.DataFrame:
        """The main table, in dalex's column names."""

    @abstractmethod
    def summary_frame(self) -> pd.DataFrame:
        """The numbers of the summary."""

    @property
    def notes(self) -> list[str]:
        """What a reader should know before quoting the numbers."""
        return list(self.facts.notes)

    def to_frame(self, table: str = "estimates") -> pd.DataFrame:
        """A tidy table, with one type in each column.

        `conf_low` and `conf_high` are always confidence limits. `members_low` and `members_high`
        (`lower` and `upper` in `result`) show how the members differ: outside profiles, their
        range.

        Args:
            table: "estimates", "models" for each member's values, or another name in `tables`.
        """
        check_choice("table", table, list(self.tables))
        frame = self.tables[table].copy()
        if all(isinstance(variable.name, int) for variable in self.facts.variables.values()):
            for column in frame.columns.intersection(["variable", "variable2", "other"]):
                frame[column] = self._names(frame[column])
        return frame

    def with_tables(self, **tables: pd.DataFrame) -> Self:
        """A copy in which these `tables` replace those of the same names."""
        return type(self)(self.tables | tables, self.facts)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write a folder that `rashomon_dalex.load` opens.

        Args:
            path: The folder to write.
            overwrite: Replace saved work that is there.
        """
        with folder.new_folder(Path(path), overwrite=overwrite) as draft:
            folder.write(draft, self.kind, self.info, self.tables)
        return Path(path)

    def _names(self, texts: pd.Series) -> pd.Series:
        """Variables under the names that the user gave them, which may be integers."""
        names = {text: variable.name for text, variable in self.facts.variables.items()}
        if all(isinstance(name, str) for name in names.values()):
            return texts
        return pd.Series([names.get(text, text) for text in texts], texts.index)

    def member_values(self) -> Array:
        """An array with a row for each member, and a column for each row of "estimates"."""
        models, labels = self.tables["models"], self.facts.labels
        keys = [name for name in models if name not in ("model", "h2", *CONFIDENCE)]
        cells = pd.DataFrame({"model": labels}).merge(self.tables["estimates"][keys], "cross")
        values = cells.merge(models, "left", [*keys, "model"])["estimate"]
        return values.to_numpy().reshape(len(labels), -1)

    def _keys(self, *keys: str) -> list[str]:
        """Those of these key columns that "estimates" has."""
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
