"""`model_parts` by shuffling, as in dalex, and by redrawing each variable given the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError
from rashomon_dalex.explanations.context import describe, present_counts, with_intervals
from rashomon_dalex.explanations.cross_fitting import Judged
from rashomon_dalex.explanations.importance import ranked
from rashomon_dalex.explanations.parts_options import PartsOptions
from rashomon_dalex.inference.influence import Influence, q_values
from rashomon_dalex.inference.redrawing import Redrawing
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results.facts import ImportanceFacts
from rashomon_dalex.results.importance import BASELINE, FULL_MODEL, ImportanceData
from rashomon_dalex.selection.held_out import HeldOut
from rashomon_dalex.selection.pool import Selection

ON_TRAINING_ROWS = "On training rows, noise that a model has memorised looks important."
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class _Measured:
    values: Array
    """Members x names."""
    terms: Array
    """Names x rows: each row's part in the error of the members' mean."""

    @classmethod
    def of(cls, parts: Sequence[tuple[Array, Array]]) -> _Measured:
        return cls(np.column_stack([p[0] for p in parts]), np.array([p[1] for p in parts]))


def by_shuffling(selection: Selection, options: PartsOptions) -> ImportanceData:
    options, size = (
        replace(options, metric=options.metric or selection.pool.metric),
        selection.sample_size(options.N),
    )
    samples = [
        Judged.of(selection, selection.scorer, data, size, options.seed) for data in options.sources
    ]
    options = options.for_rows(len(samples[0].held_out.rows))
    is_conditional, blocks = options.type == "conditional", options.blocks
    names = list(blocks) if is_conditional else [FULL_MODEL, *blocks, BASELINE]
    measure = _redrawn if is_conditional else _shuffled
    with progress_bar("Shuffling", len(samples) * len(blocks), options.verbose) as bar:
        found = [measure(sample.held_out, options, bar) for sample in samples]
    keys = pd.DataFrame({"variable": names * len(samples)})
    if len(samples) > 1:
        keys["data"] = [sample.used_rows.source for sample in samples for _ in names]
    facts = _facts(selection, samples, options)
    values = np.hstack([shown.values for _, shown in found])
    if facts.why_no_confidence:
        return ranked(keys, values, facts)
    increases, estimates = zip(
        *(_inferred(*pair, one, names, options) for pair, one in zip(found, samples, strict=True)),
        strict=True,
    )
    result = ranked(keys, values, facts, pd.concat(estimates))
    if options.type != "variable_importance":
        return result
    of_increases = np.hstack([increase.values for increase, _ in found])
    return result.with_tables(
        increases=ranked(keys, of_increases, facts, pd.concat(increases)).tables["estimates"]
    )


def _inferred(
    increases: _Measured, shown: _Measured, sample: Judged, names: list[str], options: PartsOptions
) -> tuple[pd.DataFrame, ...]:
    """The intervals of both. The test is always that of the increase."""
    units, tables = sample.held_out.units, []
    is_tested = ~np.isin(names, [FULL_MODEL, BASELINE])
    if sample.why_no_confidence:
        return (pd.DataFrame(index=range(len(names))),) * 2
    for measured in (increases, shown):
        is_loss = measured is shown and options.type == "variable_importance"
        null = float(measured is shown and options.type == "ratio")
        cross_fitted = 0 if is_loss else sample.held_out.cross_fitted
        found = Influence.of(
            measured.values.mean(axis=0) - null, measured.terms, units, cross_fitted
        )
        if measured is increases:
            p_values = np.where(is_tested, found.p_above_zero, np.nan)
        low, high = np.add(found.limits(options.level), null)
        columns = {"conf_low": low, "conf_high": high, "p_value": p_values}
        tables.append(pd.DataFrame(columns | {"q_value": q_values(p_values)}))
    return tuple(tables)


def _shuffled(held_out: HeldOut, options: PartsOptions, bar: Any) -> tuple[_Measured, _Measured]:
    """The increases in the loss, and the values that `options.type` asks for."""
    rows, units, metric = held_out.rows, held_out.units, options.metric
    assert metric is not None
    target, rng = held_out.scorers[0].target, np.random.default_rng(options.seed)
    orders = [rng.permutation(len(rows)) for _ in range(options.rounds)]

    def row_losses(predictions: Array) -> Array:
        scores = metric.row_scores(target, rows, predictions)
        return metric.as_loss(metric.defined(scores, target, len(rows)))

    def shuffles() -> Iterator[Array]:
        for block in options.blocks.values():
            for order in orders:
                x = rows.x.copy()
                x[:, block] = rows.x[:, block][order]
                yield x

    intact = held_out.predict()
    before = row_losses(intact)
    full, full_terms = before @ units.shares, units.terms(before)
    if options.type == "ratio" and not (full > 0).all():
        raise InputError("A member's loss is 0, so it has no ratio. Use type='difference'.")
    increases, shown = [], []

    def record(predictions: Iterator[Array]) -> None:
        values, terms = np.zeros(len(full)), np.zeros(before.shape)
        for order, predicted in zip(orders, predictions, strict=False):
            changes = (row_losses(_without_rounding(predicted, intact)) - before) / len(orders)
            values, own = values + changes @ units.shares, units.terms(changes)
            terms += own
            terms[:, order] += own  # a row also errs through the value that it lends
        increases.append((values, terms.mean(axis=0)))
        if options.type == "ratio":
            of_ratios = (terms - (values / full)[:, None] * full_terms) / full[:, None]
            shown.append((1 + values / full, of_ratios.mean(axis=0)))
        else:
            shown.append((full + values, (full_terms + terms).mean(axis=0)))

    record(iter(()))
    predictions = held_out.predict_each(shuffles())
    for _ in options.blocks:
        record(predictions)
        bar.update()
    record(intact[:, order] for order in orders)
    return _Measured.of(increases), _Measured.of(
        increases if options.type == "difference" else shown
    )


def _redrawn(held_out: HeldOut, options: PartsOptions, bar: Any) -> tuple[_Measured, _Measured]:
    """With m the mean prediction over the draws, the rise in squared error is 2 E (y − m)(f − m).

    In this form, errors in the draws and in the models count only as their product (Lundborg,
    Kim, Shah and Samworth 2024).
    """
    rows, units, count = held_out.rows, held_out.units, options.rounds
    if count >= len(rows):
        raise InputError(f"B must be less than the {len(rows):,} rows.")
    assert rows.y is not None
    redrawing = Redrawing(rows.x, [column.is_categorical for column in rows.columns], options.seed)
    intact, found = held_out.predict(), []
    residuals = held_out.scorers[0].target.outcomes(rows.y) - intact
    predictions = held_out.predict_each(
        x for block in options.blocks.values() for x in redrawing.draws(block, count)
    )
    for _ in options.blocks:
        own_part, squares = np.zeros((2, *intact.shape))
        for _, predicted in zip(range(count), predictions, strict=False):
            change = intact - _without_rounding(predicted, intact)
            own_part, squares = own_part + change / count, squares + change**2 / count
        noise_of_draws = (squares - own_part**2) / (count - 1)
        values = 2 * ((residuals + own_part) * own_part - noise_of_draws).sum(axis=2)
        found.append((values @ units.shares, units.terms(values.mean(axis=0))))
        bar.update()
    return _Measured.of(found), _Measured.of(found)


def _without_rounding(predicted: Array, intact: Array) -> Array:
    """So that a variable which a model ignores gets exactly 0."""
    return np.where(np.abs(predicted - intact) <= ROUNDING * np.abs(intact), intact, predicted)


def _facts(
    selection: Selection, samples: Sequence[Judged], options: PartsOptions
) -> ImportanceFacts:
    assert options.metric is not None
    loss, sources = options.metric.loss_title, [sample.used_rows.source for sample in samples]
    measure = {
        "variable_importance": f"{loss} after shuffling",
        "difference": f"Increase in {loss} after shuffling",
        "ratio": f"Ratio of {loss} after shuffling",
        "conditional": f"Increase in {loss} after redrawing, given the other variables",
    }[options.type]
    positions = options.positions
    facts = describe(
        ImportanceFacts,
        selection,
        [sample.used_rows for sample in samples],
        [selection.dataset.columns[j] for j in positions],
        notes=[ON_TRAINING_ROWS] * bool({"train", "all"}.intersection(sources)),
        random_state=options.seed,
        type=options.type,
        measure=measure,
        loss=loss,
        B=options.rounds,
        present=present_counts(samples[0].held_out.rows, positions),
    )
    reasons = [sample.why_no_confidence for sample in samples]
    why = reasons[0] if all(reasons) else None
    if options.metric.is_custom:
        why = "it needs a named metric, whose sampling error is known"
    return with_intervals(facts, options.level, why)
