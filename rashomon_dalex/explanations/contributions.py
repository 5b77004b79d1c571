"""`predict_parts`: SHAP values of single rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column, level_text
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.explanations.chosen import Chosen, single_rows
from rashomon_dalex.explanations.context import RANGE, crossed, describe, with_classes
from rashomon_dalex.explanations.shapley import algorithm, shap_values
from rashomon_dalex.inference.agreement import sign_agreement
from rashomon_dalex.limits import MAX_RESULT_VALUES, check_limit
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results import RashomonContributions
from rashomon_dalex.results.base import combine
from rashomon_dalex.results.curves import grid_texts
from rashomon_dalex.selection.pool import Selection

BACKGROUND_ROWS = 100


@dataclass(frozen=True, eq=False)
class Shap:
    rows: Rows
    values: Array
    """Members x rows x columns x shown outputs."""
    facts: dict[str, Any]

    @classmethod
    def of(
        cls, selection: Selection, rows: Rows, background: Chosen, seed: int, verbose: bool
    ) -> "Shap":
        target = selection.dataset.target
        n_values = len(selection.members) * rows.x.size * target.n_outputs
        check_limit("SHAP values", n_values, MAX_RESULT_VALUES, "Take fewer rows.")
        if background.source == "given":  # both may bring new levels, which need distinct codes
            rows = Rows.encode(rows.to_frame(), background.rows.columns)
        with progress_bar("SHAP", len(rows), verbose) as bar:
            values = shap_values(selection.scorer, rows, background.rows, seed, bar)
        facts = {"algorithm": algorithm(len(rows.columns)), "background": background.record()}
        return cls(rows, values[..., target.shown], facts)


def contributions(
    selection: Selection, new_rows: Any, *, data: Any, size: int | None, seed: int, verbose: bool
) -> RashomonContributions:
    chosen, ids = single_rows(selection, new_rows)
    background = Chosen.of(selection, data, size, seed)
    shap = Shap.of(selection, chosen.rows, background, seed, verbose)
    scorer, shown, columns = selection.scorer, selection.dataset.target.shown, shap.rows.columns

    row_keys = pd.DataFrame({"row": ids})
    keys = crossed(row_keys, pd.DataFrame({"variable": [str(column.name) for column in columns]}))
    keys["value"] = np.column_stack(
        [_texts(c, shap.rows.x[:, j]) for j, c in enumerate(columns)]
    ).ravel()
    values = shap.values.reshape(len(shap.values), -1)
    tables = combine(with_classes(keys, selection), values, scorer.labels, RANGE)
    tables["estimates"]["sign_agreement"] = sign_agreement(values)

    predictions = scorer.predict(shap.rows)[..., shown]
    of_background = scorer.predict(background.rows)[..., shown]
    baselines = np.average(of_background, axis=1, weights=background.rows.weights, keepdims=True)
    ends = with_classes(crossed(pd.DataFrame({"model": scorer.labels}), row_keys), selection)
    tables["predictions"] = ends.assign(
        baseline=np.broadcast_to(baselines, predictions.shape).ravel(),
        prediction=predictions.ravel(),
    )
    return RashomonContributions(
        tables, describe(selection, [chosen], columns, random_state=seed, **shap.facts)
    )


def _texts(column: Column, encoded: Array) -> Array:
    texts, present = np.full(len(encoded), "missing", dtype=object), ~np.isnan(encoded)
    values = column.decode(encoded[present])
    texts[present] = list(map(level_text, values)) if column.is_categorical else grid_texts(values)
    return texts
