"""The user's training and test data, checked and encoded once."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.rows import Rows, Schema, check_unique_names
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError, check_choice, not_among
from rashomon_dalex.limits import MAX_COLUMNS, MAX_ROWS, check_limit

ID_SHARE = 0.95
ID_MIN_LEVELS = 20


@dataclass(frozen=True)
class Labelled:
    """A frame and its target, without the rows whose target is missing."""

    frame: pd.DataFrame
    y: pd.Series
    n_unlabelled: int

    @classmethod
    def of(cls, data: Any, y: Any) -> "Labelled":
        frame = as_frame(data)
        if np.ndim(y) == 0:
            y = frame[find_name(frame.columns, y, "target column")]
        elif isinstance(y, pd.DataFrame) and y.shape[1] == 1:
            y = y.iloc[:, 0]
        if np.ndim(y) != 1 or len(y) != len(frame):
            raise InputError(
                f"y must name a column or hold one value for each of {len(frame)} rows."
            )
        y = _in_frame_order(y, frame) if isinstance(y, pd.Series) else pd.Series(y)
        y = y.reset_index(drop=True)
        # A target given as a vector, transformed or not, may still sit in the frame, where it
        # would predict itself.
        own = _copy_of(y, frame) if y.name is None else y.name
        frame, y = frame.drop(columns=[own], errors="ignore"), y.rename("y" if own is None else own)
        known = y.notna().to_numpy()
        if not known.any():
            raise InputError(f"No row has a value for the target {y.name!r}.")
        if known.all():
            return cls(frame, y, 0)
        return cls(frame[known], y[known], int((~known).sum()))

    @classmethod
    def of_test(cls, test: Any, y_name: Hashable) -> "Labelled":
        if isinstance(test, tuple | list) and len(test) == 2:
            return cls.of(*test)
        return cls.of(test, y_name)


@dataclass(frozen=True, eq=False)
class Dataset:
    target: Target
    rows: Rows
    """The training rows, then the test rows."""
    n_train: int
    weights_name: Hashable | None = None
    left_out: dict[Hashable, str] = field(default_factory=dict)
    """Columns that are not explained, each with the reason."""
    n_unlabelled: int = 0

    @classmethod
    def build(
        cls,
        train: Labelled | None,
        test: Labelled | None,
        target: Target,
        *,
        names: list[Hashable],
        weights: Hashable | None,
        categorical: Collection[Hashable] = (),
    ) -> "Dataset":
        parts = [part for part in (train, test) if part is not None]
        first = parts[0].frame
        columns = tuple(Column.describe(first[n], categorical=n in categorical) for n in names)
        encoded = []
        for part in parts:
            rows = Rows.encode(part.frame, columns)
            columns = rows.columns
            y = target.encode(part.y)
            encoded.append(replace(rows, y=y, weights=_weights(part.frame, weights)))
        reasons = {
            c.name: _why_unusable(c, encoded[0].x[:, j]) for j, c in enumerate(encoded[0].columns)
        }
        return cls(
            target,
            Rows.concat(encoded),
            0 if train is None else len(train.y),
            weights,
            {name: reason for name, reason in reasons.items() if reason},
            sum(part.n_unlabelled for part in parts),
        )

    @property
    def columns(self) -> Schema:
        return self.rows.columns

    @property
    def train(self) -> Rows:
        return self.rows[: self.n_train]

    @property
    def test(self) -> Rows:
        return self.rows[self.n_train :]

    def select(self, data: Any, *, labelled: bool = False) -> tuple[str, Rows]:
        """The rows that a verb's `data=` names or holds, and a word for where they are from."""
        if not isinstance(data, str):
            return "given", self.encode(data, labelled=labelled)
        check_choice("data", data, ["train", "test", "all"])
        rows = {"train": self.train, "test": self.test, "all": self.rows}[data]
        if len(rows) == 0:
            other = "train" if data == "test" else "test"
            raise InputError(
                f"This set has no {data} rows. Pass a frame of such rows as data=, "
                f"or say data={other!r} to use the rows it has."
            )
        if data == "all" and self.n_train in (0, len(rows)):
            return ("train" if self.n_train else "test"), rows
        return data, rows

    def encode(self, data: Any, *, labelled: bool = False) -> Rows:
        y = None
        if labelled:
            part = Labelled.of_test(data, self.target.name)
            data, y = part.frame, self.target.encode(part.y)
        frame = as_frame(data, self.rows.names)
        weights = self.weights_name if self.weights_name in frame.columns else None
        return replace(Rows.encode(frame, self.columns), y=y, weights=_weights(frame, weights))

    def positions(self, variables: Any) -> list[int]:
        """Where the named variables stand; by default, all that can be explained."""
        names = self.rows.names
        if variables is None:
            return [j for j, name in enumerate(names) if name not in self.left_out]
        asked = [variables] if np.ndim(variables) == 0 else list(variables)
        if not asked:
            raise InputError("variables is empty. Name at least one, or pass None for all.")
        known = list(dict.fromkeys([*names, *self.left_out]))
        found = list(dict.fromkeys(find_name(known, name, "variable") for name in asked))
        for name in found:
            if name in self.left_out:
                raise InputError(f"Column {name!r} cannot be explained: {self.left_out[name]}.")
        return [names.index(name) for name in found]

    def notes(self) -> list[str]:
        notes = [f"Column {n!r} was left out: {why}." for n, why in self.left_out.items()]
        if self.n_unlabelled:
            notes.append(f"Rows left out for a missing target: {self.n_unlabelled:,}.")
        return notes


def as_frame(data: Any, names: list[Hashable] | None = None) -> pd.DataFrame:
    if isinstance(data, pd.Series | dict) and names is not None:
        data = pd.DataFrame([data])
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        # dalex names an array's columns "0", "1", ...
        fits = names is not None and len(names) == data.shape[1]
        data = pd.DataFrame(data, columns=names if fits else list(map(str, range(data.shape[1]))))
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"Data must be a pandas or H2O frame, not {type(data).__name__}.")
    if len(data) == 0:
        raise InputError("The data has no rows.")
    check_limit("Rows", len(data), MAX_ROWS, "Pass a sample.")
    check_limit("Columns", data.shape[1], MAX_COLUMNS, "Pass the columns that matter.")
    check_unique_names(data)
    return data


def find_name(names: Collection[Hashable], asked: Any, what: str) -> Hashable:
    """The column called `asked`. Text finds an integer name too, as R and the shell send text."""
    for name in names:
        if str(name) == str(asked):
            return name
    raise not_among(what, asked, list(names))


def _copy_of(y: pd.Series, frame: pd.DataFrame) -> Hashable | None:
    for name, values in frame.items():
        if all(
            values.iloc[:n].reset_index(drop=True).astype(object).equals(y[:n].astype(object))
            for n in (50, None)
        ):
            return name
    return None


def _in_frame_order(y: pd.Series, frame: pd.DataFrame) -> pd.Series:
    if y.index.equals(frame.index) or not y.index.is_unique:
        return y
    if frame.index.is_unique and y.index.isin(frame.index).all():
        raise InputError(
            "y has the data's index in another order, so it is unclear which value belongs to "
            "which row. Pass y.loc[data.index] to match by label, or y.to_numpy() by position."
        )
    return y


def _weights(frame: pd.DataFrame, name: Hashable | None) -> Array | None:
    if name is None:
        return None
    values = frame[find_name(frame.columns, name, "weights column")]
    _, weights = Column(name, "numeric", np.float64).encode(values)
    if not (weights >= 0).all() or not weights.any():
        raise InputError(f"The weights in {name!r} must be 0 or more, not missing and not all 0.")
    return weights


def _why_unusable(column: Column, values: Array) -> str | None:
    present = values[~np.isnan(values)]
    if len(present) == 0:
        return "it is empty"
    # One value beside missing ones is a flag, from which a model can learn.
    if len(present) == len(values) and present.min() == present.max():
        return "it is constant"
    if column.is_categorical:
        distinct = len(np.unique(present))
        if distinct > ID_MIN_LEVELS and distinct >= ID_SHARE * len(present):
            return "nearly every row has its own text, as in an ID"
    return None
