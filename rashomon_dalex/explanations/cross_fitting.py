"""The held-out rows that a verb works on, and whether they can give a confidence interval."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import ModelError, check_choice
from rashomon_dalex.explanations.averages import mean_ice
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.inference.influence import FEWEST_EVENTS, FEWEST_UNITS
from rashomon_dalex.scoring.query import Query, Sweep
from rashomon_dalex.scoring.scorer import Scorer
from rashomon_dalex.selection.held_out import MOST_ROWS, HeldOut
from rashomon_dalex.selection.pool import Selection

FEWEST_REPRESENTATIVES = 2
VALUES_PER_PASS = 20_000_000
HELD_OUT = "held_out"
MORE_COPIES = 0.1
"""Given rows are not new if this much more of them copy a training row than of the test rows."""


@dataclass(frozen=True, eq=False)
class Judged:
    """Labelled rows on which models are judged. Training rows are the one kind not held out."""

    used_rows: UsedRows
    held_out: HeldOut
    why_no_confidence: str | None

    @classmethod
    def of(
        cls, selection: Selection, scorer: Scorer, data: Any, size: int | None, seed: int
    ) -> Judged:
        """`data="held_out"` takes out-of-fold and test rows, or without fold models the latter."""
        folds = selection.pool.folds
        check_source(data)
        if isinstance(data, str) and data == HELD_OUT:
            if folds is not None:
                used_rows = replace(UsedRows.of(selection, "all", size, seed), source=HELD_OUT)
                with suppress(ModelError):  # an ensemble may have no fold models
                    return cls._checked(selection, used_rows, scorer, folds)
            data = "test"
        used_rows = UsedRows.of(selection, data, size, seed, labelled=True)
        return cls._checked(selection, used_rows, scorer, None)

    @classmethod
    def _checked(
        cls, selection: Selection, used_rows: UsedRows, scorer: Scorer, folds: Array | None
    ) -> Judged:
        rows, dataset = used_rows.rows, selection.dataset
        if used_rows.positions is None:
            held_out = HeldOut(rows, np.arange(len(rows)), [scorer], np.zeros(len(rows), int))
        else:
            held_out = HeldOut.at(dataset, used_rows.positions, scorer, folds)
        why = None
        if used_rows.source in ("train", "all"):
            why = "it needs rows that the models were not trained on"
        elif used_rows.source == "given" and selection.pool.training.get("split_by"):
            why = "with split_by it needs the set's own rows, whose units are known"
        elif used_rows.source == "given" and _repeats_training_rows(dataset, rows):
            why = "the given rows repeat training rows"
        elif held_out.codes.max() + 1 < FEWEST_UNITS:
            why = f"it needs held-out rows from {FEWEST_UNITS} independent units"
        elif held_out.units.n_events < FEWEST_EVENTS:
            why = f"it needs {FEWEST_EVENTS} independent held-out rows outside the largest class"
        return cls(used_rows, held_out, why)


def check_source(data: Any) -> None:
    if isinstance(data, str):
        check_choice("data", data, [HELD_OUT, "train", "test", "all"])


def _repeats_training_rows(dataset: Dataset, given: Rows) -> bool:
    def hashes(rows: Rows) -> pd.Series:
        return pd.util.hash_pandas_object(pd.DataFrame(rows.x).assign(y=rows.y), index=False)

    trained_on = hashes(dataset.train)
    usual = hashes(dataset.test).isin(trained_on).mean() if len(dataset.test) else 0
    return bool(hashes(given).isin(trained_on).mean() > usual + MORE_COPIES)


def held_out_for(selection: Selection, used_rows: UsedRows, *, few_members: bool) -> HeldOut:
    """`used_rows` are among the set's own. Without folds, as many test rows stand in."""
    folds, scorer = selection.pool.folds, selection.scorer
    size = min(len(used_rows.rows), MOST_ROWS)
    if folds is None or size < len(used_rows.rows):
        used_rows = UsedRows.of(selection, "test" if folds is None else used_rows.source, size, 0)
    assert used_rows.positions is not None
    if few_members and folds is not None:
        scorer = representatives(scorer)
    return HeldOut.at(selection.dataset, used_rows.positions, scorer, folds)


def held_out_curves(held_out: HeldOut, sweeps: Sequence[Sweep], bar: Any) -> Iterator[Array]:
    """For one sweep after another, the models' mean: rows x grid points x outputs."""
    rows, n_outputs = held_out.rows, held_out.scorers[0].target.n_outputs
    widest = max(len(sweep.grid) for sweep in sweeps)
    step = max(1, VALUES_PER_PASS // (len(rows) * widest * n_outputs))
    bar.total += len(rows)
    for start in range(0, len(sweeps), step):
        query = Query(rows, tuple(sweeps[start : start + step]))
        curves = np.empty((len(rows), query.width, n_outputs))
        for scorer, which in held_out.by_scorer():
            curves[which] = mean_ice(scorer, query, which)
        for _, points in query.spans():
            yield curves[:, points]
            bar.update(len(rows) / len(sweeps))


def representatives(scorer: Scorer, fewest: int = FEWEST_REPRESENTATIVES) -> Scorer:
    """A third of the members, spread over the ranking.

    Reading fold models is most of a first call's time, and a band's width hardly depends on how
    many there are. An ensemble would bring all its base models with it.
    """
    scorer.engines()
    singles = [m for m in scorer.models if not (m.formula and m.formula.bases)] or scorer.models
    count = min(len(singles), max(fewest, len(scorer.models) // 3))
    places = ((np.arange(count) + 0.5) * len(singles) / count).astype(int)
    return replace(scorer, models=[singles[i] for i in places])
