"""What the figure of `model_diagnostics` shows, as tables that matplotlib and ggplot both draw."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from rashomon_dalex.presentation import wording
from rashomon_dalex.results.diagnostics import DiagnosticsData

MOST_POINTS, QUANTILES = 2_000, 200
COLUMNS = ["panel", "layer", "curve", "x", "y", "low", "high"]


class FitPanel(NamedTuple):
    title: str
    x: str
    y: str
    """The titles of the axes."""


def layer_names(result: DiagnosticsData) -> dict[str, Any]:
    facts, is_number = result.facts, result.facts.set.task == "regression"
    return {
        "estimate": f"{wording.main_name(facts)}, in bins of rows",
        "interval": wording.band_name(facts),
        "members": wording.LABELS.each_model,
        "rows": "Rows",
        "reference": "No bias, normal errors" if is_number else "Perfect calibration",
    }


def fit_marks(result: DiagnosticsData) -> tuple[list[FitPanel], pd.DataFrame]:
    """The panels, and for each mark its panel's number, its layer, its curve and its place."""
    facts, tables = result.facts, result.tables
    panels, marks = [], []
    for number, (title, keys, curve) in enumerate(
        wording.facets(facts, tables["estimates"], "class")
    ):
        members = tables["models"]
        members = members[members["class"] == keys["class"]] if keys else members
        parts = [curve.assign(layer="estimate", curve="")]
        parts += [members.assign(layer="members", curve=members["model"])] * (len(facts.labels) > 1)
        names = {"predicted": "x", "estimate": "y", "conf_low": "low", "conf_high": "high"}
        own = pd.concat(parts).rename(columns=names).assign(panel=number).reindex(columns=COLUMNS)
        if facts.set.task == "regression":
            return _of_residuals(own, tables["residuals"], facts.response)
        ends = [own[["x", "y", "low"]].min(axis=None), own[["x", "y", "high"]].max(axis=None)]
        marks += [own, _marks(number, "reference", ends, ends)]
        response = f"P({title})" if title else facts.response
        panels.append(FitPanel(title, f"Predicted {response}", "Observed share"))
    return panels, _joined(marks)


def _of_residuals(
    curves: pd.DataFrame, rows: pd.DataFrame, response: str
) -> tuple[list[FitPanel], pd.DataFrame]:
    curves[["y", "low", "high"]] = curves[["y", "low", "high"]].sub(curves["x"], axis=0)
    shown = rows.sample(min(len(rows), MOST_POINTS), random_state=0)
    residuals, weights = rows["residual"].to_numpy(), rows.get("weight", np.ones(len(rows)))
    shares = (np.arange(count := min(len(rows), QUANTILES)) + 0.5) / count
    normal = ndtri(np.r_[0.25, 0.75, shares])
    found = np.quantile(
        residuals, np.r_[0.25, 0.75, shares], weights=weights, method="inverted_cdf"
    )
    through_quartiles = np.polyval(np.polyfit(normal[:2], found[:2], 1), normal[[2, -1]])
    marks = [
        curves,
        _marks(0, "rows", shown["predicted"], shown["residual"]),
        _marks(0, "reference", shown["predicted"].agg(["min", "max"]), [0, 0]),
        _marks(1, "rows", normal[2:], found[2:]),
        _marks(1, "reference", normal[[2, -1]], through_quartiles),
    ]
    residual = "Residual (observed less predicted)"
    return [FitPanel("", response, residual), FitPanel("", "Normal quantile", residual)], _joined(
        marks
    )


def _marks(panel: int, layer: str, x: Any, y: Any) -> pd.DataFrame:
    places = {"x": np.asarray(x, float), "y": np.asarray(y, float), "low": np.nan, "high": np.nan}
    return pd.DataFrame({"panel": panel, "layer": layer, "curve": "", **places})


def _joined(marks: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(marks, ignore_index=True)
