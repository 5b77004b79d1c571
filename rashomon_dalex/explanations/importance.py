"""`model_parts`: importance by permutation, by splits, and by mean absolute SHAP value."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import InputError
from rashomon_dalex.explanations.context import (
    RANGE,
    describe,
    present_counts,
    value_keys,
    with_classes,
)
from rashomon_dalex.explanations.contributions import Shap
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results.base import combine
from rashomon_dalex.results.facts import ImportanceFacts
from rashomon_dalex.results.importance import BASELINE, FULL_MODEL, ImportanceData
from rashomon_dalex.selection.metrics import Metric
from rashomon_dalex.selection.pool import Selection

PERMUTATION_TYPES = ["variable_importance", "difference", "ratio"]
ON_TRAINING_ROWS = "On training rows, noise that a model has memorised looks important."


def shuffled_together(
    selection: Selection, variables: Any, variable_groups: Any
) -> dict[str, list[int]]:
    dataset = selection.dataset
    if variable_groups is None:
        return {str(dataset.columns[j].name): [j] for j in dataset.positions(variables)}
    if not isinstance(variable_groups, Mapping) or not variable_groups or variables is not None:
        raise InputError(
            "variable_groups must map names to lists of variables, and replaces variables."
        )
    return {str(name): dataset.positions(members) for name, members in variable_groups.items()}


def by_permutation(
    selection: Selection,
    samples: Sequence[UsedRows],
    blocks: dict[str, list[int]],
    *,
    type: str,
    metric: Metric,
    rounds: int,
    seed: int,
    verbose: bool,
) -> ImportanceData:
    names, parts = [FULL_MODEL, *blocks, BASELINE], []
    with progress_bar("Shuffling", len(samples) * rounds * len(blocks), verbose) as bar:
        for used_rows in samples:
            losses = _losses(
                selection, used_rows.rows, list(blocks.values()), metric, rounds, seed, bar
            )
            if type == "ratio" and not (losses[:, 0] > 0).all():
                raise InputError("A member's loss is 0, so it has no ratio. Use type='difference'.")
            full = losses[:, [0]]
            parts.append(
                {"difference": losses - full, "ratio": losses / np.where(full, full, 1)}.get(
                    type, losses
                )
            )
    keys = pd.DataFrame({"variable": names * len(samples)})
    if len(samples) > 1:
        keys["data"] = np.repeat([used_rows.source for used_rows in samples], len(names)).astype(
            object
        )
    loss = metric.loss_title
    measure = {"difference": f"Increase in {loss}", "ratio": f"Ratio of {loss}"}.get(type, loss)
    facts = describe(
        ImportanceFacts,
        selection,
        samples,
        [selection.dataset.columns[j] for members in blocks.values() for j in members],
        notes=[ON_TRAINING_ROWS] if any(c.source in ("train", "all") for c in samples) else [],
        random_state=seed,
        type=type,
        measure=f"{measure} after shuffling",
        loss=loss,
        B=rounds,
        present=present_counts(samples[0].rows, [j for block in blocks.values() for j in block]),
    )
    return _ranked(keys, np.hstack(parts), facts)


def _losses(
    selection: Selection,
    rows: Rows,
    blocks: list[list[int]],
    metric: Metric,
    rounds: int,
    seed: int,
    bar: Any,
) -> Array:
    """Members x (nothing shuffled, each block, everything), as means over the rounds."""
    scorer, target = selection.scorer, selection.dataset.target
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(len(rows)) for _ in range(rounds)]

    def loss(predictions: Array) -> Array:
        return metric.as_loss(metric.defined_scores(target, rows, predictions))

    def shuffles() -> Iterator[Array]:
        for block in blocks:
            for order in orders:
                x = rows.x.copy()
                x[:, block] = rows.x[:, block][order]
                yield x

    intact, shuffled = scorer.predict(rows), []
    full = loss(intact)
    for predictions in scorer.predict_each(rows, shuffles()):
        shuffled.append(loss(predictions) - full)  # so that an ignored variable gets exactly `full`
        bar.update()
    increases = np.reshape(shuffled, (len(blocks), rounds, -1)).mean(axis=1)
    baseline = np.mean([loss(intact[:, order]) for order in orders], axis=0)
    return np.column_stack([full, *(full + increases), baseline])


def by_impurity(selection: Selection, positions: list[int]) -> ImportanceData:
    found = [model.split_importance() for model in selection.scorer.models]
    having = {entry: f for entry, f in zip(selection.members, found, strict=True) if f is not None}
    if not having:
        raise InputError(
            "No member is a tree model, so none has split-based importance. Use model_parts()."
        )
    columns = [selection.dataset.columns[j] for j in positions]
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
    return _ranked(pd.DataFrame({"variable": [str(c.name) for c in columns]}), values, facts)


def by_shap(
    selection: Selection,
    used_rows: UsedRows,
    background: UsedRows,
    positions: list[int],
    seed: int,
    verbose: bool,
) -> ImportanceData:
    shap = Shap.of(selection, used_rows.rows, background, seed, verbose)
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
    tables = _ranked(keys, means.reshape(len(means), -1), facts).tables
    swarm = value_keys(columns, [shap.rows.x[:, j] for j in positions])
    swarm.insert(0, "row", np.tile(np.arange(len(shap.rows)), len(positions)))
    by_variable = values.mean(axis=0).transpose(1, 0, 2)
    tables["values"] = with_classes(swarm, selection).assign(estimate=by_variable.ravel())
    return ImportanceData(tables, facts)


def _ranked(keys: pd.DataFrame, values: Array, facts: ImportanceFacts) -> ImportanceData:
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
    tables["estimates"]["rank_low"] = ranks[:, order].min(axis=0)
    tables["estimates"]["rank_high"] = ranks[:, order].max(axis=0)
    return ImportanceData(tables, facts)
