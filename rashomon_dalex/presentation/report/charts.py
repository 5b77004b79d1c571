"""The numbers that the page's script draws. It computes no statistic of its own."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.panels import points_as_levels, with_gaps
from rashomon_dalex.presentation.report.steps import Step
from rashomon_dalex.presentation.results import RashomonProfile
from rashomon_dalex.results.curves import grid_texts, grid_values

DIGITS_OF_RANGE = 6


def chart_data(steps: list[Step], own: Step, total: RashomonProfile | None) -> dict[str, Any]:
    sources = list(dict.fromkeys(step.source for step in steps))
    drawn, total = (
        [points_as_levels(source) for source in sources],
        total and points_as_levels(with_gaps(total)),
    )
    panels = list(dict.fromkeys(_panel(key) for s in drawn for key, _ in s.curve_rows()))
    series = list(dict.fromkeys(_series(key) for s in drawn for key, _ in s.curve_rows()))
    board, variables = own.rset.leaderboard, points_as_levels(own.profile).facts.variables
    rugs = own.profile.tables["rug"].assign(level=None)
    return {
        "response": own.profile.facts.response,
        "models": board[["label", "family", "score"]].to_dict("records"),
        "metric": own.rset.facts.metric,
        "best": wording.best_name(own.profile.facts),
        "series": series,
        "seriesTitle": ", ".join(own.profile.facts.groups or ["class"]),
        "panels": [
            {
                "title": title.replace(name, variables[name].label or name, 1),
                "kind": variables[name].kind,
                "rug": _positions(grid_values(rugs[rugs["variable"] == name], variables)),
            }
            for name, title in panels
        ],
        "sources": [
            {"curves": _curves(s, panels, series), "members": _short(s.member_values())}
            for s in drawn
        ],
        "steps": [
            {
                "epsilon": _epsilon(step).replace("inf", "∞"),
                "size": len(step.rset),
                "name": wording.capital(wording.mean_name(step.profile.facts)),
                "source": sources.index(step.source),
                **_band(step.profile, exact=step is own),
            }
            for step in steps
        ],
        "own": steps.index(own),
        "total": total
        and {"curves": _curves(total, panels, series), **_band(total, exact=True)}
        | {"corrected": total.facts.estimator == "corrected" and total.estimator_name},
    }


def _epsilon(step: Step) -> str:
    return f"{step.rset.epsilon:.{3 if step.rset.facts.epsilon_is_auto else 15}g}"


def _panel(key: dict[str, str]) -> tuple[str, str]:
    """Groups or classes share a panel. With both, each class has its own."""
    name = key["variable"]
    return name, f"{name} (class {key['class']})" if {"group", "class"} <= key.keys() else name


def _series(key: dict[str, str]) -> str:
    return key.get("group", key.get("class", ""))


def _curves(profile: RashomonProfile, panels: list[Any], series: list[str]) -> list[Any]:
    x = grid_values(profile.tables["estimates"], profile.facts.variables)
    return [
        {
            "panel": panels.index(_panel(key)),
            "series": series.index(_series(key)),
            "rows": rows.tolist(),
            "x": _positions(x.iloc[rows]),
            "texts": grid_texts(x.iloc[rows]),
        }
        for key, rows in profile.curve_rows()
    ]


def _positions(values: pd.Series) -> list[Any]:
    """Dates as the clock time of their own zone, which is what the axis should show."""
    return [v.tz_localize(None).isoformat() if isinstance(v, pd.Timestamp) else v for v in values]


def _band(profile: RashomonProfile, *, exact: bool) -> dict[str, Any]:
    values = profile.result[["_yhat_", "_lower_", "_upper_"]].to_numpy().T
    estimate, lower, upper = _listed(values) if exact else _short(values)
    name = profile.facts.band.name
    return {"estimate": estimate, "lower": lower, "upper": upper, "band": name}


def _short(values: Array) -> list[Any]:
    """Rounded far below what the page shows, which halves its size."""
    spread = np.nanmax(values) - np.nanmin(values)
    if spread > 0:
        values = values.round(DIGITS_OF_RANGE - int(np.floor(np.log10(spread))))
    return _listed(values)


def _listed(values: Array) -> list[Any]:
    return np.where(np.isnan(values), np.array(None), values).tolist()
