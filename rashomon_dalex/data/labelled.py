"""What users pass as data and target, as a frame and a vector."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.data.remote import Remote
from rashomon_dalex.data.rows import check_unique_names
from rashomon_dalex.errors import InputError, not_among
from rashomon_dalex.limits import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, check_limit


@dataclass(frozen=True)
class Labelled:
    """A frame and its target, without the rows whose target is missing."""

    frame: pd.DataFrame
    y: pd.Series
    n_unlabelled: int
    remote: Remote | None = None
    """All the rows, where `frame` and `y` are only a sample of them."""

    @classmethod
    def of(cls, data: Any, y: Any) -> "Labelled":
        if isinstance(data, Remote):
            return cls._of_remote(data, str(find_name(data.names, y, "target column")))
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
            raise _no_target(y.name)
        if known.all():
            return cls(frame, y, 0)
        return cls(frame[known], y[known], int((~known).sum()))

    @classmethod
    def of_test(cls, test: Any, y_name: Hashable) -> "Labelled":
        if isinstance(test, tuple | list) and len(test) == 2:
            return cls.of(*test)
        return cls.of(test, y_name)

    @classmethod
    def _of_remote(cls, data: Remote, y: str) -> "Labelled":
        known = data.where_present(y)
        if not known.n_rows:
            raise _no_target(y)
        sample = known.sample()
        return replace(
            cls.of(sample, y),
            n_unlabelled=data.n_rows - known.n_rows,
            remote=known if known.n_rows > len(sample) else None,
        )

    def target_values(self) -> pd.Series:
        """`y`, or its distinct values on the cluster, as a sample may lack a class."""
        if self.remote is None or self.y.nunique() > MAX_CLASSES:
            return self.y
        return self.remote.counts([str(self.y.name)])[0].iloc[:, 0]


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
    check_limit("Rows", len(data), MAX_ROWS, "Pass a sample, or an H2OFrame on a cluster.")
    check_limit("Columns", data.shape[1], MAX_COLUMNS, "Pass the columns that matter.")
    check_unique_names(data)
    return data


def find_name(names: Collection[Hashable], asked: Any, what: str) -> Hashable:
    """The column called `asked`. Text finds an integer name too, as R and the shell send text."""
    for name in names:
        if str(name) == str(asked):
            return name
    raise not_among(what, asked, list(names))


def _no_target(name: Hashable) -> InputError:
    return InputError(f"No row has a value for the target {name!r}.")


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
