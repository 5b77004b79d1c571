"""`model_contrast`: two points of a true curve, compared.

With m(v) the debiased partial dependence at v, a contrast is g(m(value)) − g(m(reference)), where g
is the identity, the log or the logit. The last two are exponentiated, with their limits.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import listing
from rashomon_dalex.explanations.averages import partial_dependence
from rashomon_dalex.explanations.comparisons import Comparison
from rashomon_dalex.explanations.context import describe, present_counts, with_intervals
from rashomon_dalex.explanations.contrast_options import ContrastOptions
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.explanations.true_curves import NoConfidenceBand, TrueCurve, true_curves
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.inference.estimate import Estimate, linked, unlinked
from rashomon_dalex.limits import check_memory
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results.base import CONFIDENCE, RANGE, combine, frame_of
from rashomon_dalex.results.contrast import COLUMNS, KEYS, ContrastData, term_names
from rashomon_dalex.results.facts import ContrastFacts
from rashomon_dalex.scoring.query import Query, Sweep
from rashomon_dalex.scoring.threads import one_blas_thread
from rashomon_dalex.selection.held_out import MOST_ROWS
from rashomon_dalex.selection.pool import Selection

ROWS_PER_PROFILE_ROW = 10
"""A contrast scores about a tenth of a profile's grid, so N="auto" can take more rows."""
OFF_SCALE = {
    "ratio": "a mean is not clearly above 0, so it has no ratio",
    "odds_ratio": "a probability is not clearly between 0 and 1, so it has no odds",
}

Columns = dict[str, Array]
Curve = tuple[int, int, int]
"""The numbers of a comparison, a group and an output."""


@dataclass(frozen=True, eq=False)
class _Contrasts:
    """Those of one variable, group and output."""

    of_members: Array
    """Members x contrasts, on the linked scale, as the next two are."""
    of_mean: Array
    estimate: Estimate | None = None
    reasons: Sequence[str | None] = ()
    largest: float = np.inf
    """The size that no true value exceeds, and so no limit needs to."""


def contrast(selection: Selection, options: ContrastOptions) -> ContrastData:
    used_rows, why_no_confidence = _used_rows(selection, options), None
    groups = Groups.of(selection.dataset, used_rows, options.groups)
    _check_size(selection, options, len(used_rows.rows), len(groups))
    with one_blas_thread(), progress_bar("Contrasting", used_rows.n_used, options.verbose) as bar:
        found = _of_members(selection, options, used_rows, groups, bar)
        grids = [comparison.grid for comparison in options.comparisons]
        try:
            found = {
                (curve := (one.number, one.group, one.output)): _debiased(
                    found[curve], one, options.comparisons[one.number], options.scale
                )
                for one in true_curves(selection, used_rows, groups, grids, bar)
            }
        except NoConfidenceBand as reason:
            why_no_confidence = str(reason)
        keys = {c: _keys(selection.dataset.target, options, groups, c) for c in sorted(found)}
        tables = _tables(selection.scorer.labels, options, keys, found)
        if groups.names is not None:
            tables["differences"] = _differences(len(groups), options, keys, found)
    facts = _facts(selection, options, used_rows, groups, _on_lacking(tables["estimates"]))
    facts = facts if why_no_confidence else replace(facts, estimator="corrected")
    return ContrastData(tables, with_intervals(facts, options.band.level, why_no_confidence))


def _used_rows(selection: Selection, options: ContrastOptions) -> UsedRows:
    size = selection.sample_size(options.N) or MOST_ROWS
    size *= ROWS_PER_PROFILE_ROW if isinstance(options.N, str) else 1
    # Without fold models, only the test rows inform the estimate.
    is_test_only = selection.pool.folds is None and len(selection.dataset.test) > 0
    source = "test" if is_test_only else "all"
    return UsedRows.of(selection, source, min(size, MOST_ROWS), options.band.random_state)


def _check_size(selection: Selection, options: ContrastOptions, n_rows: int, n_groups: int) -> None:
    """Each contrast keeps two errors for each row, and its covariance with every other."""
    n_outputs = len(selection.dataset.target.shown_classes) or 1
    n = n_groups * n_outputs * sum(len(one.values) - 1 for one in options.comparisons)
    remedy = "Take fewer variables, values or groups, or lower N."
    check_memory(n, 8 * n * (6 * n_rows + 4 * n), remedy)


def _of_members(
    selection: Selection, options: ContrastOptions, used_rows: UsedRows, groups: Groups, bar: Any
) -> dict[Curve, _Contrasts]:
    sweeps = [Sweep(one.grid.position, np.sort(one.values)) for one in options.comparisons]
    query, target, found = Query(used_rows.rows, tuple(sweeps)), selection.dataset.target, {}
    largest = 1 if target.classes and options.scale == "difference" else np.inf
    curves = partial_dependence(selection.scorer, query, groups, bar).curves
    for number, (sweep, points) in enumerate(query.spans()):
        places = np.searchsorted(sweep.grid, options.comparisons[number].values)
        for group, output in product(range(len(groups)), range(target.n_outputs)[target.shown]):
            heights = curves[:, group, points, output][:, places]
            with np.errstate(invalid="ignore", divide="ignore"):
                heights = linked(np.vstack([heights, heights.mean(axis=0)]), options.scale)
            heights = np.where(np.isfinite(heights), heights, np.nan)
            changes = heights[:, 1:] - heights[:, :1]
            found[number, group, output] = _Contrasts(changes[:-1], changes[-1], largest=largest)
    return found


def _debiased(plain: _Contrasts, true: TrueCurve, comparison: Comparison, scale: str) -> _Contrasts:
    estimate = true.estimate.on_scale(scale).mapped(comparison.weights)
    reference, *others = zip(
        comparison.texts, (true.reasons[k] for k in comparison.places), strict=True
    )
    reasons = [
        _reason(reference, other) or OFF_SCALE.get(scale) if np.isnan(value) else None
        for other, value in zip(others, estimate.curve, strict=True)
    ]
    return replace(plain, estimate=estimate, reasons=reasons)


def _reason(*ends: tuple[str, str | None]) -> str | None:
    """From each end's value, and why the rows do not inform it."""
    if len({reason for _, reason in ends}) == 1:
        return ends[0][1]
    return "; ".join(f"at {text}, {reason}" for text, reason in ends if reason)


def _keys(target: Target, options: ContrastOptions, groups: Groups, curve: Curve) -> Columns:
    number, group, output = curve
    comparison = options.comparisons[number]
    reference, *values = comparison.texts
    shared = {"variable": str(comparison.column.name), "reference": reference}
    shared |= {"group": groups.names[group]} if groups.names else {}
    shared |= {"class": target.classes[output]} if target.shown_classes else {}
    return {key: np.full(len(values), text, object) for key, text in shared.items()} | {
        "value": np.array(values, object)
    }


def _statistics(found: _Contrasts, options: ContrastOptions) -> Columns:
    of_members, estimate = unlinked(found.of_members, options.scale), found.estimate
    low, high = RANGE.limits(of_members)
    columns = {"members_low": low, "members_high": high, "best": of_members[0]}
    if estimate is None:
        return columns | {"estimate": unlinked(found.of_mean, options.scale)}
    ends = np.array([estimate.curve, *estimate.limits(options.band)])
    with np.errstate(over="ignore"):
        ends = unlinked(ends.clip(-found.largest, found.largest), options.scale)
    return columns | {
        **dict(zip(CONFIDENCE, ends, strict=True)),
        "std_error": estimate.std_error,
        "p_value": np.where(np.isnan(estimate.curve), np.nan, estimate.p_values),
        "reason": np.array(found.reasons, object),
    }


def _stacked(parts: list[Columns]) -> pd.DataFrame:
    names = [name for name in (*KEYS, *COLUMNS) if name in parts[0]]
    return frame_of({name: np.concatenate([part[name] for part in parts]) for name in names})


def _tables(
    labels: list[str],
    options: ContrastOptions,
    keys: dict[Curve, Columns],
    found: dict[Curve, _Contrasts],
) -> dict[str, pd.DataFrame]:
    parts, all_keys = [found[curve] for curve in keys], _stacked(list(keys.values()))
    of_members = unlinked(np.hstack([part.of_members for part in parts]), options.scale)
    tables = {
        "estimates": _stacked([keys[c] | _statistics(found[c], options) for c in keys]),
        "models": combine(all_keys, of_members, labels, RANGE)["models"],
    }
    if estimates := [part.estimate for part in parts if part.estimate is not None]:
        covariance = Estimate.joined(estimates).covariance
        tables["covariance"] = pd.DataFrame(covariance, columns=term_names(all_keys))
    return tables


def _differences(
    n_groups: int,
    options: ContrastOptions,
    keys: dict[Curve, Columns],
    found: dict[Curve, _Contrasts],
) -> pd.DataFrame:
    """Each group's contrasts against those of each group before it."""
    parts = []
    for number, output in dict.fromkeys((number, output) for number, _, output in keys):
        # One group is compared with itself, which gives the columns of a table with no rows.
        for pair in list(combinations(range(n_groups), 2)) or [(0, 0)]:
            first, second = ((number, group, output) for group in pair)
            statistics = _statistics(_between(found[first], found[second]), options)
            parts.append(keys[second] | {"reference_group": keys[first]["group"]} | statistics)
    return _stacked(parts) if n_groups > 1 else _stacked(parts)[:0]


def _between(first: _Contrasts, second: _Contrasts) -> _Contrasts:
    plain = _Contrasts(second.of_members - first.of_members, second.of_mean - first.of_mean)
    if first.estimate is None or second.estimate is None:
        return plain
    each = np.eye(len(plain.of_mean))
    estimate = Estimate.joined([first.estimate, second.estimate]).mapped(np.hstack([-each, each]))
    reasons = [a or b for a, b in zip(first.reasons, second.reasons, strict=True)]
    return replace(plain, estimate=estimate, reasons=reasons, largest=2 * first.largest)


def _on_lacking(table: pd.DataFrame) -> list[str]:
    if "reason" not in table:
        return []
    table = table.drop(columns="class", errors="ignore")
    return [
        f"No estimate for {listing(dict.fromkeys(term_names(rows)), 4)}: {reason}."
        for reason, rows in table.groupby("reason", sort=False)
    ]


def _facts(
    selection: Selection,
    options: ContrastOptions,
    used_rows: UsedRows,
    groups: Groups,
    notes: list[str],
) -> ContrastFacts:
    """As if there were no confidence intervals."""
    return describe(
        ContrastFacts,
        selection,
        [used_rows],
        [comparison.column for comparison in options.comparisons],
        notes=[*options.notes, *notes],
        random_state=options.band.random_state,
        groups=groups.variables,
        groups_are_cut=groups.are_cut,
        present=present_counts(used_rows.rows, [one.grid.position for one in options.comparisons]),
        scale=options.scale,
    )
