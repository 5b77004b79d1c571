"""What users pass as data and target, as a frame and a vector."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.arrow_frames import as_pandas
from rashomon_dalex.data.columns import Column, level_text, plain
from rashomon_dalex.data.remote import Remote
from rashomon_dalex.data.rows import check_unique_names
from rashomon_dalex.data.variable_labels import variable_labels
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
    is_computed: bool = False
    """`y` was computed from the column whose name it has, which is no longer in `frame`."""
    notes: tuple[str, ...] = ()
    labels: dict[str, str] = field(default_factory=dict)
    """The data's variable labels."""

    @classmethod
    def of(cls, data: Any, y: Any) -> Labelled:
        return cls._of_any(data, y)._with_labels_of(data, y)

    def _with_labels_of(self, data: Any, y: Any) -> Labelled:
        labels = variable_labels(data)
        if np.ndim(y):  # a vector may be on another scale than the column whose name it has
            labels.pop(str(self.y.name), None)
        return replace(self, labels=labels)

    @classmethod
    def _of_any(cls, data: Any, y: Any) -> Labelled:
        """A target given as a vector may still sit in the frame, where it would predict itself."""
        _check_one_outcome(y)
        if isinstance(data, Remote):
            return cls._of_remote(data, str(find_name(data.names, y, "target column")))
        frame = as_frame(data)
        if np.ndim(y) == 0:
            name = find_name(frame.columns, y, "target column")
            return cls._of_known(frame.drop(columns=[name]), frame[name])
        y = _as_vector(y, frame)
        names = {str(name): name for name in frame.columns}
        own = _copy_of(y, frame) if y.name is None else names.get(str(y.name))
        if own is not None and determines(frame[own], y):
            table = cls._of_known(frame.drop(columns=[own]), y.rename(own))
            return replace(table, is_computed=not _agree(frame[own], y))
        name = y.name if own is None and y.name is not None else free_target_name(names)
        table = cls._of_known(frame, y.rename(name))
        if own is None:
            return table
        note = (
            f"Column {own!r} has the target's name but other values, so it is a predictor, and "
            f"the target is called {name!r}."
        )
        return replace(table, notes=(note,))

    @classmethod
    def of_test(cls, test: Any, y_name: Hashable, *, is_computed: bool = False) -> Labelled:
        """The training rows have settled which columns are predictors."""
        if isinstance(test, tuple | list) and len(test) == 2:
            data, y = test
            _check_one_outcome(y)
            if np.ndim(y) == 0:
                return cls.of(data, y)
            frame = as_frame(data)
            table = cls._of_known(frame, _as_vector(y, frame).rename(y_name))
            return table._with_labels_of(data, y)
        if is_computed:
            raise InputError(
                f"The target was computed from the column {y_name!r}, so that column is not the "
                "target of other rows. Pass them as a pair (X, y), with y computed in the same way."
            )
        return cls.of(test, y_name)

    @classmethod
    def _of_known(cls, frame: pd.DataFrame, y: pd.Series) -> Labelled:
        y = y.reset_index(drop=True)
        known = y.notna().to_numpy()
        if not known.any():
            raise _no_target(y.name)
        if known.all():
            return cls(frame, y, 0)
        return cls(frame[known], y[known], int((~known).sum()))

    @classmethod
    def _of_remote(cls, data: Remote, y: str) -> Labelled:
        known = data.where_present(y)
        if not known.n_rows:
            raise _no_target(y)
        sample = known.sample()
        return replace(
            cls.of(sample, y),
            n_unlabelled=data.n_rows - known.n_rows,
            remote=known if known.n_rows > len(sample) else None,
        )

    def weighted(self, weights: Hashable | None, rows: str = "Rows") -> Labelled:
        """Without the rows of weight 0. `rows` is what a note calls them."""
        counts = has_weight(self.frame, weights)
        if self.remote is None:
            n_void = int((~counts).sum())
            kept = replace(self, frame=self.frame[counts], y=self.y[counts]) if n_void else self
        else:
            remote = with_weight(self.remote, weights)
            n_void = self.remote.n_rows - remote.n_rows
            kept = self._of_remote(remote, str(self.y.name)) if n_void else self
        notes = [f"{rows} left out for a weight of 0: {n_void:,}."] if n_void else []
        return replace(kept, n_unlabelled=self.n_unlabelled, notes=(*self.notes, *notes))

    def target_values(self) -> pd.Series:
        """`y`, or its distinct values on the cluster, as a sample may lack a class."""
        if self.remote is None or self.y.nunique() > MAX_CLASSES:
            return self.y
        return self.remote.counts([str(self.y.name)])[0].iloc[:, 0]


def as_frame(data: Any, names: list[Hashable] | None = None) -> pd.DataFrame:
    data = as_pandas(data)
    if isinstance(data, pd.Series | dict) and names is not None:
        data = pd.DataFrame([data])
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        # dalex names an array's columns "0", "1", ...
        fits = names is not None and len(names) == data.shape[1]
        data = pd.DataFrame(data, columns=names if fits else list(map(str, range(data.shape[1]))))
    if not isinstance(data, pd.DataFrame):
        raise InputError(
            f"Data must be a pandas, polars, Arrow or H2O frame, not {type(data).__name__}."
        )
    if len(data) == 0:
        raise InputError("The data has no rows.")
    check_limit("Rows", len(data), MAX_ROWS, "Pass a sample, or an H2OFrame on a cluster.")
    check_limit("Columns", data.shape[1], MAX_COLUMNS, "Pass the columns that matter.")
    check_unique_names(data)
    if data.attrs:  # pandas would copy them all for every column that is taken
        data = data.copy(deep=False)
        data.attrs = {}
    return data


def find_name(names: Collection[Hashable], asked: Any, what: str) -> Hashable:
    """The column called `asked`. Text finds an integer name too, as R and the shell send text."""
    for name in names:
        if str(name) == str(asked):
            return name
    raise not_among(what, asked, list(names))


def free_target_name(taken: Collection[str]) -> str:
    name = "y"
    while name in taken:
        name += "_"
    return name


def weights_of(frame: pd.DataFrame, name: Hashable) -> Array:
    values = frame[find_name(frame.columns, name, "weights column")]
    _, weights = Column(name, "numeric", np.float64).encode(values)
    if not (weights >= 0).all():
        raise _bad_weights(name)
    return weights


def has_weight(frame: pd.DataFrame, weights: Hashable | None) -> Array:
    counts = np.ones(len(frame), bool) if weights is None else weights_of(frame, weights) > 0
    if not counts.any():
        raise _bad_weights(weights)
    return counts


def with_weight(remote: Remote, weights: Hashable | None) -> Remote:
    if weights is None or has_weight(remote.extremes(), weights).all():
        return remote
    return remote.where_positive(str(weights))


def _bad_weights(name: Hashable) -> InputError:
    return InputError(f"The weights in {name!r} must be 0 or more, not missing and not all 0.")


def _check_one_outcome(y: Any) -> None:
    is_structured = getattr(getattr(y, "dtype", None), "names", None)
    is_two_names = isinstance(y, list | tuple) and [type(name) for name in y] == [str, str]
    if is_structured or is_two_names or (np.ndim(y) == 2 and np.shape(y)[1] > 1):
        raise InputError(
            "Censored outcomes (a time and an event) are not supported, nor are several targets "
            "at once: y must be one column."
        )


def _as_vector(y: Any, frame: pd.DataFrame) -> pd.Series:
    if (converted := as_pandas(y)) is not y:  # it has no index, so positions count
        y = converted.set_axis(frame.index) if len(converted) == len(frame) else converted
    if np.ndim(y) == 2:
        y = y.iloc[:, 0] if isinstance(y, pd.DataFrame) else np.ravel(y)
    if np.ndim(y) != 1 or len(y) != len(frame):
        raise InputError(f"y must name a column or hold one value for each of {len(frame)} rows.")
    y = _in_frame_order(y, frame) if isinstance(y, pd.Series) else pd.Series(y)
    return y.reset_index(drop=True)


def _where_both_are_known(values: pd.Series, y: pd.Series) -> tuple[pd.Series, pd.Series]:
    known = values.notna().to_numpy() & y.notna().to_numpy()
    return plain(values[known]), plain(y[known])


def _agree(values: pd.Series, y: pd.Series) -> bool:
    """Equal but for the type that holds them."""
    values, y = _where_both_are_known(values, y)
    if values.dtype.kind in "biuf" and y.dtype.kind in "biuf":
        return np.allclose(values, y, rtol=1e-6, atol=0)
    return list(map(level_text, values)) == list(map(level_text, y))


def determines(values: pd.Series, y: pd.Series) -> bool:
    """Whether `y` recodes the values, cuts them into classes, or is a monotone map of them."""
    values, y = _where_both_are_known(values, y)
    x_codes, y_codes = (pd.factorize(column, sort=True)[0] for column in (values, y))
    order = np.argsort(x_codes)
    is_tied, steps = np.diff(x_codes[order]) == 0, np.diff(y_codes[order])
    if steps[is_tied].any():
        return False
    is_monotone = (steps >= 0).all() or (steps <= 0).all()
    is_cut = np.count_nonzero(steps) == y_codes.max(initial=0) < len(y) / 2
    return bool(is_monotone or is_cut or is_tied.mean() >= 0.5 or _agree(values, y))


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
    if y.index.equals(frame.index):
        return y
    if y.index.isin(frame.index).all() and frame.index.isin(y.index).all():
        raise InputError(
            "y has the data's index in another order, so it is unclear which value belongs to "
            "which row. Pass y.loc[data.index] to match by label, or y.to_numpy() by position."
        )
    return y
