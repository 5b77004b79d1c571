"""Columns that would mislead as predictors: IDs, counters, and those that give the target away."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.rows import Rows, sample_positions
from rashomon_dalex.errors import listing

ID_SHARE = 0.95
ID_MIN_LEVELS = 20
EXPECTED_TIES = 10
"""Measurements that should have this many ties have none with a chance of exp(-10)."""
SAMPLE = 2_000
FEWEST_ROWS = 30
FEW_VALUES = 30
UNEXPLAINED = 0.01
"""A column that leaves less than this share of the target's variation gives the target away."""
MOST_TERMS = 200


def why_useless(values: Array) -> str | None:
    present = values[~np.isnan(values)]
    if len(present) == 0:
        return "it is empty"
    # One value beside missing ones is a flag, from which a model can learn.
    if len(present) == len(values) and present.min() == present.max():
        return "it is constant"
    return None


def is_text_id(column: Column, values: Array) -> bool:
    if len(column.levels) <= ID_MIN_LEVELS:
        return False
    present = values[~np.isnan(values)]
    distinct = len(pd.unique(present))
    return distinct > ID_MIN_LEVELS and distinct >= ID_SHARE * len(present)


def counts_rows(column: Column, values: Array) -> bool:
    """Whole numbers that are all different, though too close together for that to be chance.

    So a counter is still known after its rows were shuffled, filtered or split.
    """
    if column.kind != "numeric":
        return False
    for some in (values[:SAMPLE], values):  # most columns fail early, which spares a sort
        steps = np.diff(np.sort(some[~np.isnan(some)]))
        if not ((steps >= 1) & (steps < 2**53) & (steps == np.round(steps))).all():
            return False
    if len(steps) == 0:
        return False
    n_possible = steps.sum() / np.gcd.reduce(steps.astype(np.int64)) + 1
    return bool((len(steps) + 1) * len(steps) / 2 / n_possible >= EXPECTED_TIES)


def spelling_notes(columns: Sequence[Column]) -> list[str]:
    """Levels that differ only in what a reader cannot see."""
    notes = []
    for column in columns:
        seen: dict[str, str] = {}
        for text in column.texts:
            looks = " ".join(unicodedata.normalize("NFC", text).split())
            if (other := seen.setdefault(looks, text)) != text:
                notes.append(
                    f"Column {column.name!r} has levels that look the same but count as two, such "
                    f"as {other!a} and {text!a}. Spell them alike if they are one."
                )
                break
    return notes


def leak_notes(rows: Rows, positions: Sequence[int], *, has_classes: bool) -> list[str]:
    rows = _shuffled_sample(rows, has_classes)
    assert rows.y is not None
    y = rows.y if has_classes else pd.Series(rows.y).rank().to_numpy()
    remedy = "If that is known only once the target is, the results mislead: train without it."
    if alone := [
        j for j in positions if _gives_away(rows.columns[j], rows.x[:, j], y, has_classes)
    ]:
        return [
            f"Column {rows.names[j]!r} alone gives the target almost exactly. {remedy}"
            for j in alone
        ]
    if not has_classes and (terms := _terms_of_target(rows, positions)):
        names = listing(rows.names[j] for j in terms)
        return [f"A weighted sum of the columns {names} gives the target exactly. {remedy}"]
    return []


def _shuffled_sample(rows: Rows, has_classes: bool) -> Rows:
    """Each class is sampled by itself, so that a rare one is there."""
    assert rows.y is not None
    strata = rows.y if has_classes else np.zeros(len(rows))
    groups = [np.flatnonzero(strata == stratum) for stratum in pd.unique(strata)]
    taken = [g[sample_positions(len(g), SAMPLE // len(groups), 0)] for g in groups]
    return rows[np.random.default_rng(0).permutation(np.concatenate(taken))]


def _gives_away(column: Column, values: Array, y: Array, has_classes: bool) -> bool:
    """Being missing may be what tells, or the column may tell only where it is present."""
    is_present = ~np.isnan(values)
    if _neighbours_agree(column, np.where(is_present, values, np.inf), y, has_classes):
        return True
    is_partial = bool(0.5 <= is_present.mean() < 1)
    return is_partial and _neighbours_agree(column, values[is_present], y[is_present], has_classes)


def _neighbours_agree(column: Column, values: Array, y: Array, has_classes: bool) -> bool:
    """Whether rows next to each other in this column have nearly the same class, or rank in y."""
    order = np.argsort(values, kind="stable")
    is_tied, gaps = values[order][1:] == values[order][:-1], np.diff(y[order])
    if has_classes:
        shares = np.unique(y, return_counts=True)[1] / len(y)
        losses, by_chance, n_borders = gaps != 0, 1 - float(shares @ shares), len(shares) - 1
    else:
        losses, by_chance, n_borders = gaps**2, 2 * float(y.var()), 0
    if column.is_categorical or (~is_tied).sum() < min(FEW_VALUES, is_tied.sum()):
        losses, n_borders = losses[is_tied], 0
    # Agreement proves little where nearly all the rows share one value of the target.
    n_unusual = len(y) - np.unique(y, return_counts=True)[1].max()
    if len(losses) < max(FEWEST_ROWS, len(y) / 2) or 2 * n_unusual < FEWEST_ROWS:
        return False
    return bool(losses.sum() - n_borders <= UNEXPLAINED * by_chance * len(losses))


def _terms_of_target(rows: Rows, positions: Sequence[int]) -> list[int]:
    """The columns of which the target is an exact linear function, as a total is of its parts."""
    assert rows.y is not None
    numeric = [j for j in positions if rows.columns[j].kind == "numeric"]
    used = [j for j in numeric if rows.x[:, j].std() > 0]  # not those with missing values
    if not 0 < len(used) <= min(MOST_TERMS, len(rows) - FEWEST_ROWS) or not rows.y.std():
        return []
    table = np.column_stack([rows.x[:, used], rows.y])
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    slopes = np.linalg.lstsq(table[:, :-1], table[:, -1])[0]
    if np.abs(table[:, :-1] @ slopes - table[:, -1]).max() > 1e-5:
        return []
    return [j for j, slope in zip(used, slopes, strict=True) if abs(slope) > 1e-5]
