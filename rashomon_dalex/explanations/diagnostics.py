"""`model_diagnostics`: calibration and residuals of the members and their mean."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import check_count, check_number
from rashomon_dalex.explanations.context import describe, with_intervals
from rashomon_dalex.explanations.cross_fitting import Judged, check_source
from rashomon_dalex.inference import calibration
from rashomon_dalex.inference.influence import Units
from rashomon_dalex.results.base import RANGE, combine
from rashomon_dalex.results.diagnostics import DiagnosticsData
from rashomon_dalex.results.facts import DiagnosticsFacts
from rashomon_dalex.selection.held_out import MOST_ROWS
from rashomon_dalex.selection.pool import Selection

MOST_BINS, ROWS_PER_BIN = 10, 30
MAX_BINS = 100
ON_TRAINING_ROWS = "On training rows, a model that has memorised noise looks well calibrated."


class DiagnosticsOptions(NamedTuple):
    data: Any
    bins: int | None
    level: float

    @classmethod
    def checked(cls, _: Dataset, *, data: Any, bins: Any, level: Any) -> DiagnosticsOptions:
        check_source(data)
        bins = None if bins is None else check_count("bins", bins, 2, MAX_BINS)
        return cls(data, bins, check_number("level", level, 0, 1, ends="()"))


def diagnostics(selection: Selection, options: DiagnosticsOptions) -> DiagnosticsData:
    target, (data, bins, level) = selection.dataset.target, options
    scorer = selection.scorer
    judged = Judged.of(selection, scorer, data, MOST_ROWS, 0)
    rows, predictions = judged.held_out.rows, judged.held_out.predict()
    assert rows.y is not None
    outcomes, parts = target.outcomes(rows.y).astype(float), defaultdict(list)
    n_bins = bins or int(np.clip(len(rows) // ROWS_PER_BIN, 2, MOST_BINS))
    positions = judged.used_rows.positions
    for output in range(target.n_outputs)[target.shown]:
        one = _Output(
            outcomes[:, output],
            predictions[:, :, output],
            scorer.labels,
            judged.held_out.units,
            bool(target.classes),
            None if judged.why_no_confidence else level,
        )
        residuals = one.residuals(np.arange(len(rows)) if positions is None else positions)
        if rows.weights is not None:
            residuals["weight"] = rows.weights
        for name, table in (one.curves(n_bins) | one.lines() | {"residuals": residuals}).items():
            if target.shown_classes:
                table.insert(0, "class", target.classes[output])
            parts[name].append(table)
    notes = [ON_TRAINING_ROWS] * (judged.used_rows.source in ("train", "all"))
    facts = describe(DiagnosticsFacts, selection, [judged.used_rows], [], notes=notes)
    tables = {name: pd.concat(found, ignore_index=True) for name, found in parts.items()}
    return DiagnosticsData(tables, with_intervals(facts, level, judged.why_no_confidence))


@dataclass(frozen=True, eq=False)
class _Output:
    """A number, or one class against the others."""

    observed: Array
    of_members: Array
    labels: list[str]
    units: Units
    is_probability: bool
    level: float | None
    """None where there are no intervals."""

    def residuals(self, positions: Array) -> pd.DataFrame:
        predicted = self.of_members.mean(axis=0)
        table = pd.DataFrame({"row": positions, "observed": self.observed, "predicted": predicted})
        return table.assign(residual=self.observed - predicted)

    def curves(self, n_bins: int) -> dict[str, pd.DataFrame]:
        predicted = self.of_members.mean(axis=0)
        bins, curve = self._curve(predicted, n_bins)
        if self.level is not None:
            limits = [self._limits(bins == k, predicted, self.level) for k in range(len(curve))]
            curve[["conf_low", "conf_high"]] = limits
        members = pd.concat(
            self._curve(own, n_bins)[1].assign(model=label)[
                ["bin", "model", "predicted", "estimate"]
            ]
            for label, own in zip(self.labels, self.of_members, strict=True)
        )
        return {"estimates": curve.assign(n=np.bincount(bins)), "models": members}

    def lines(self) -> dict[str, pd.DataFrame]:
        mean, *members = (
            calibration.calibration_line(
                self.observed, own, self.units, is_probability=self.is_probability
            )
            for own in (self.of_members.mean(axis=0), *self.of_members)
        )
        keys = pd.DataFrame({"term": list(calibration.PERFECT)})
        tables = combine(keys, np.array([one.estimates for one in members]), self.labels, RANGE)
        table = tables["estimates"].assign(estimate=mean.estimates)
        if self.level is not None:
            mean = replace(mean, skewness=0 * mean.skewness)  # so that limits and tests agree
            found = (*mean.limits(self.level), calibration.p_values(mean))
            for place, name in enumerate(["conf_low", "conf_high", "p_value"]):
                table.insert(2 + place, name, found[place])
        return {"calibration": table, "calibration_models": tables["models"]}

    def _curve(self, predicted: Array, n_bins: int) -> tuple[Array, pd.DataFrame]:
        weights = self.units.weights
        bins = calibration.bins_of(predicted, weights, n_bins)
        said, seen = (calibration.bin_means(bins, weights, v) for v in (predicted, self.observed))
        return bins, pd.DataFrame(
            {"bin": np.arange(len(said)) + 1, "predicted": said, "estimate": seen}
        )

    def _limits(self, inside: Array, predicted: Array, level: float) -> tuple[float, float]:
        codes = np.unique(self.units.codes[inside], return_inverse=True)[1]
        return calibration.bin_limits(
            self.observed[inside],
            predicted[inside],
            Units(self.units.weights[inside], codes),
            level,
            is_probability=self.is_probability,
        )
