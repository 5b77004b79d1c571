"""`model_parts`: importance by splits and by SHAP values, and the ranks of any kind."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError
from rashomon_dalex.explanations.context import (
    describe,
    value_keys,
    with_classes,
)
from rashomon_dalex.explanations.contributions import BACKGROUND_ROWS, Shap
from rashomon_dalex.explanations.parts_options import PartsOptions
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.results.base import RANGE, combine
from rashomon_dalex.results.facts import ImportanceFacts
from rashomon_dalex.results.importance import BASELINE, FULL_MODEL, ImportanceData
from rashomon_dalex.selection.pool import Selection

AUTO_ROWS_OF_SHAP = 200


def by_impurity(selection: Selection, options: PartsOptions) -> ImportanceData:
    found = [model.split_importance() for model in selection.scorer.models]
    having = {entry: f for entry, f in zip(selection.members, found, strict=True) if f is not None}
    if not having:
        raise InputError(
            "No member is a tree model, so none has split-based importance. Use model_parts()."
        )
    columns = [selection.dataset.columns[j] for j in options.positions]
    values = np.array(
        [[f.get(c.name, 0) / (sum(f.values()) or 1) for c in columns] for f in having.values()]
    )
    notes = ["Split-based importance describes training, and favours variables with many values."]
    if lacking := [entry.label for entry in selection.members if entry not in having]:
        notes.append(
            f"These members record no gains from splits, and are left out: {', '.join(lacking)}."
        )
    trained_on = replace(
        UsedRows.of_partition("train", selection.dataset.partition("train")), uses_cluster=True
    )
    facts = describe(
        ImportanceFacts,
        selection,
        [trained_on] if trained_on.n_used else [],
        columns,
        notes=notes,
        members=list(having),
        type="impurity",
        measure="Share of the gain from splits",
    )
    return ranked(pd.DataFrame({"variable": [str(c.name) for c in columns]}), values, facts)


def by_shap(selection: Selection, options: PartsOptions) -> ImportanceData:
    seed, positions = options.seed, options.positions
    size = selection.sample_size(options.N, AUTO_ROWS_OF_SHAP)
    used_rows = UsedRows.of(selection, options.sources[0], size, seed)
    background = UsedRows.of(selection, "all", BACKGROUND_ROWS, seed)
    shap = Shap.of(selection, used_rows.rows, background, seed, options.verbose)
    values, columns = shap.values[:, :, positions], [shap.rows.columns[j] for j in positions]
    means = np.average(np.abs(values), axis=1, weights=used_rows.rows.weights)
    keys = with_classes(pd.DataFrame({"variable": [str(c.name) for c in columns]}), selection)
    measure = "Mean absolute SHAP value"
    facts = describe(
        ImportanceFacts,
        selection,
        [used_rows],
        columns,
        random_state=seed,
        type="shap",
        measure=measure,
        **shap.facts,
    )
    tables = ranked(keys, means.reshape(len(means), -1), facts).tables
    swarm = value_keys(columns, [shap.rows.x[:, j] for j in positions])
    swarm.insert(0, "row", np.tile(np.arange(len(shap.rows)), len(positions)))
    by_variable = values.mean(axis=0).transpose(1, 0, 2)
    tables["values"] = with_classes(swarm, selection).assign(estimate=by_variable.ravel())
    return ImportanceData(tables, facts)


def ranked(
    keys: pd.DataFrame, values: Array, facts: ImportanceFacts, inferred: pd.DataFrame | None = None
) -> ImportanceData:
    """Most important first. `inferred` has the intervals and tests of the rows of `keys`."""
    is_variable = ~keys["variable"].isin([FULL_MODEL, BASELINE]).to_numpy()
    panel = (
        keys.drop(columns="variable")
        .assign(all=0)
        .pipe(lambda k: k.groupby(list(k), sort=False).ngroup())
        .to_numpy()
    )
    ranks = np.full(values.shape, np.nan)
    for number in np.unique(panel):
        cells = is_variable & (panel == number)
        ranks[:, cells] = rankdata(-values[:, cells], method="min", axis=1)
    last = (keys["variable"] == BASELINE).to_numpy()
    order = np.lexsort([-values.mean(axis=0), last, ~is_variable, panel])
    tables = combine(keys.iloc[order], values[:, order], facts.labels, RANGE)
    for place, (name, column) in enumerate(() if inferred is None else inferred.items(), 1):
        tables["estimates"].insert(len(keys.columns) + place, name, column.to_numpy()[order])
    tables["estimates"]["rank_low"] = ranks[:, order].min(axis=0)
    tables["estimates"]["rank_high"] = ranks[:, order].max(axis=0)
    return ImportanceData(tables, facts)
