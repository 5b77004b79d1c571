"""What the last step of a Pipeline receives for each value of each of the user's columns."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.pipelines.steps import Features, features_after
from rashomon_dalex.backends.interface import libraries_of
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.scoring.model import Unsupported
from rashomon_dalex.scoring.query import level_counts

MOST_TABLE_VALUES = 20_000_000


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Numbers follow each feature's arithmetic. Levels and missing values are looked up."""

    columns: Schema
    features: Features
    positions: list[int]
    """Where each feature's source stands among `columns`."""
    by_slot: list[pd.Series]
    """Each feature's value in each slot of its source."""
    zero_is_missing: bool
    """The last step takes the zeros that a sparse matrix leaves out as missing values."""

    @classmethod
    def measure(
        cls, steps: Sequence[Any], last: Any, columns: Schema, positions: list[int]
    ) -> FeatureMap:
        """Pass every level and a missing value through the steps themselves."""
        inputs = tuple(columns[j] for j in positions)
        features = features_after(steps, len(inputs))
        _check_numbers(features, inputs)
        counts = level_counts(inputs)
        n_rows = max(1, *(counts[feature.source] for feature in features))
        if n_rows * len(features) > MOST_TABLE_VALUES:
            raise Unsupported("its columns have too many levels to list")
        levels = (np.arange(n_rows)[:, None] % np.maximum(counts, 1)).astype(np.float64)
        try:
            received = _transformed(steps, inputs, levels)
            last.predict(received)
        except Exception as error:
            raise Unsupported(f"it does not take every level in the data: {error}") from None
        if received.shape[1] != len(features):
            raise Unsupported("its steps give other features than they declare")
        zero_is_missing = sparse.issparse(received) and "xgboost" in libraries_of(last)
        present = _as_frame(received, zero_is_missing)
        missing = {
            source: _as_frame(row, zero_is_missing)
            for sources, row in _with_missing(steps, inputs, levels[0])
            for source in sources
        }
        by_slot = []
        for k, feature in enumerate(features):
            of_levels = present.iloc[: counts[feature.source], k]
            # What fills the slots of unseen levels and of refused missing values is never used:
            # rows that have them go to the model's own predict.
            if_missing = missing.get(feature.source, present).iloc[:1, k]
            by_slot.append(pd.concat([if_missing, if_missing, of_levels], ignore_index=True))
        sources = [positions[feature.source] for feature in features]
        return cls(columns, features, sources, by_slot, zero_is_missing)


def _check_numbers(features: Features, inputs: Schema) -> None:
    if not features:
        raise Unsupported("its steps leave no features")
    for feature in features:
        column = inputs[feature.source]
        if column.kind == "date":
            raise Unsupported(f"it takes the dates in {column.name!r}")
        if feature.is_coded and not column.is_categorical:
            raise Unsupported(f"it codes the numbers in {column.name!r}; make them a category")
        if feature.bent_by and not column.is_categorical:
            raise Unsupported(
                f"its step {feature.bent_by} does more to {column.name!r} than shift and scale it"
            )


def _transformed(steps: Sequence[Any], inputs: Schema, x: Array) -> Any:
    data = Rows(inputs, x).to_frame()
    for step in steps:
        data = step.transform(data)
    return data


def _with_missing(steps: Sequence[Any], inputs: Schema, row: Array) -> list[tuple[list[int], Any]]:
    """Groups of inputs that the steps allow to be missing, each with the features that result."""

    def without(sources: list[int]) -> tuple[list[int], Any]:
        x = np.vstack([row, row])  # the complete row keeps each column's dtype
        x[0, sources] = np.nan
        return sources, _transformed(steps, inputs, x)

    with suppress(ValueError, TypeError):
        return [without(list(range(len(inputs))))]
    allowed = []
    for source in range(len(inputs)):
        with suppress(ValueError, TypeError):
            allowed.append(without([source]))
    return allowed


def _as_frame(data: Any, zero_is_missing: bool) -> pd.DataFrame:
    if not sparse.issparse(data):
        return pd.DataFrame(data).infer_objects()
    stored = data.tocoo()
    values = np.full(stored.shape, np.nan if zero_is_missing else 0.0)
    values[stored.row, stored.col] = stored.data
    return pd.DataFrame(values)
