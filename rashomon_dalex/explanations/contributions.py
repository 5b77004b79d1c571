"""`predict_parts`: SHAP values of single rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column, level_text
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.explanations.context import crossed, describe, with_classes
from rashomon_dalex.explanations.shapley import TOLERANCE, shap_values
from rashomon_dalex.explanations.used_rows import UsedRows, single_rows
from rashomon_dalex.inference.agreement import sign_agreement
from rashomon_dalex.limits import check_memory, check_result_size
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results.base import RANGE, combine
from rashomon_dalex.results.contributions import ContributionsData
from rashomon_dalex.results.curves import grid_texts
from rashomon_dalex.results.facts import ShapFacts
from rashomon_dalex.selection.pool import Selection

BACKGROUND_ROWS = 100
FEWER_ROWS = "Take fewer rows."


@dataclass(frozen=True, eq=False)
class Shap:
    rows: Rows
    values: Array
    """Members x rows x columns x shown outputs."""
    errors: Array
    """Rows x columns x shown outputs: the standard error that sampled orders leave in the mean."""
    facts: dict[str, Any]
    notes: list[str]

    @classmethod
    def of(
        cls,
        selection: Selection,
        rows: Rows,
        background: UsedRows,
        seed: int,
        verbose: bool,
        *,
        refine: bool = False,
    ) -> Shap:
        """`refine` is for values that are read one by one; a mean over rows needs fewer orders."""
        target = selection.dataset.target
        n_members, n_cells = len(selection.members), rows.x.size * target.n_outputs
        # The values, two working copies of them, and a table of their means.
        check_memory(n_members * n_cells, 8 * n_cells * (3 * n_members + 16), FEWER_ROWS)
        if background.source == "given":  # both may bring new levels, which need distinct codes
            rows = Rows.encode(rows.to_frame(), background.rows.columns)
        with progress_bar("SHAP", len(rows), verbose) as bar:
            found = shap_values(selection.scorer, rows, background.rows, seed, bar, refine=refine)
        errors, notes = found.errors[..., target.shown], []
        facts = {
            "algorithm": found.algorithm,
            "background": background.facts(),
            "sampling_error": float(np.nanmax(errors)),
        }
        if refine and (n_rough := (found.relative_errors > TOLERANCE).sum()):
            notes.append(
                f"Sampling stopped at its limit of work. In {n_rough:,} of {len(rows):,} rows, "
                f"sampling_error is still over {TOLERANCE:.0%} of the row's largest contribution, "
                f"at most {found.relative_errors.max():.1%}."
                + " Explain fewer rows in one call to lower it."
                * (len(rows) > 1)
            )
        return cls(rows, found.values[..., target.shown], errors, facts, notes)


def contributions(
    selection: Selection, new_rows: Any, *, data: Any, size: int | None, seed: int, verbose: bool
) -> ContributionsData:
    used_rows, ids = single_rows(selection, new_rows)
    background = UsedRows.of(selection, data, size, seed)
    n_classes = len(selection.dataset.target.shown_classes or ())
    # Three keys, and the room of a fourth for the further columns and "predictions".
    check_result_size(len(selection.members), used_rows.rows.x.size, 4, n_classes, FEWER_ROWS)
    shap = Shap.of(selection, used_rows.rows, background, seed, verbose, refine=True)
    scorer, shown, columns = selection.scorer, selection.dataset.target.shown, shap.rows.columns

    row_keys = pd.DataFrame({"row": ids})
    keys = crossed(row_keys, pd.DataFrame({"variable": [str(column.name) for column in columns]}))
    keys["value"] = np.column_stack(
        [_texts(c, shap.rows.x[:, j]) for j, c in enumerate(columns)]
    ).ravel()
    values = shap.values.reshape(len(shap.values), -1)
    tables = combine(with_classes(keys, selection), values, scorer.labels, RANGE)
    tables["estimates"]["sign_agreement"] = sign_agreement(values)
    tables["estimates"]["sampling_error"] = shap.errors.ravel()

    predictions = scorer.predict(shap.rows)[..., shown]
    of_background = scorer.predict(background.rows)[..., shown]
    baselines = np.average(of_background, axis=1, weights=background.rows.weights, keepdims=True)
    ends = with_classes(crossed(pd.DataFrame({"model": scorer.labels}), row_keys), selection)
    tables["predictions"] = ends.assign(
        baseline=np.broadcast_to(baselines, predictions.shape).ravel(),
        prediction=predictions.ravel(),
    )
    facts = describe(
        ShapFacts,
        selection,
        [used_rows],
        columns,
        notes=shap.notes,
        random_state=seed,
        **shap.facts,
    )
    return ContributionsData(tables, facts)


def _texts(column: Column, encoded: Array) -> Array:
    texts, present = np.full(len(encoded), "missing", dtype=object), ~np.isnan(encoded)
    values = column.decode(encoded[present])
    texts[present] = list(map(level_text, values)) if column.is_categorical else grid_texts(values)
    return texts
