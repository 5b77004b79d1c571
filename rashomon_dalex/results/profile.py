"""The Rashomon profile."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import level_text
from rashomon_dalex.errors import InputError, check_choice, check_count, not_among
from rashomon_dalex.inference import agreement
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.results import dalex_profiles
from rashomon_dalex.results.base import CONFIDENCE, ResultData, combine, with_confidence
from rashomon_dalex.results.curve_summary import summarise
from rashomon_dalex.results.curves import (
    grid_values,
    in_dalex_columns,
    is_code,
    value_text,
)
from rashomon_dalex.results.disagreement import DisagreementData
from rashomon_dalex.results.facts import ProfileFacts, band_facts
from rashomon_dalex.results.table import SD_SUFFIX


class ProfileData(ResultData):
    """The members' curves, their mean and a band.

    Keys: `variable`, `x`, `level`, and `group` and `class` where they apply. The table "rug" has
    a sample of each numeric variable, and "ice" a sample of single rows' curves. With a
    confidence band, "centred" has that of the centred curve. With missing values, "present" counts
    each curve's rows that have a value.
    """

    kind = "profile"
    facts_type = ProfileFacts
    facts: ProfileFacts

    @classmethod
    def from_profiles(
        cls,
        profiles: Any,
        *,
        best: str | None = None,
        band: str = "bootstrap",
        level: float = 0.95,
        B: int = 2000,
        random_state: int = 0,
    ) -> Self:
        """Combine outputs of dalex's `model_profile`, or their `.result` tables, on one grid."""
        chosen = Band.checked(band, level, B, check_count("random_state", random_state, 0))
        keys, values, facts = dalex_profiles.aligned(profiles, best)
        facts = replace(facts, **band_facts(chosen, len(values)))
        return cls(combine(keys, values, facts.labels, chosen), facts)

    @property
    def result(self) -> pd.DataFrame:
        return in_dalex_columns(self.tables["estimates"], self.facts.variables)

    @property
    def profiles(self) -> pd.DataFrame:
        """Each member's curve, in dalex's columns."""
        return in_dalex_columns(self.tables["models"].assign(row=0), self.facts.variables)

    def paper_frame(self) -> pd.DataFrame:
        """One row in the columns of the paper's tables."""
        table, rset, size = self.summary_frame(), self.facts.set, len(self.facts.labels)
        best_score, n_models = (rset.best_score, rset.n_models) if rset else (np.nan, np.nan)
        row = {"BMP": best_score, "MSS": n_models, "RSS": size, "RR": size / n_models}
        for name, column in {"MWCI": "mean_width", "CR": "coverage_rate"}.items():
            row |= {name: table[column].mean(), name + SD_SUFFIX: table[column].std()}
        target = rset.target if rset else self.facts.response
        return pd.DataFrame([row], pd.Index([target], name="target"))

    def centered(self) -> Self:
        """Each member's curve less its mean over the grid, with a new band: that of the shapes."""
        if self.facts.center:
            return self
        table, values = self.tables["estimates"], self.member_values().copy()
        for key, rows in self.curve_rows():
            values[:, rows] -= values[:, self.rows_on_line(key, rows)].mean(axis=1, keepdims=True)
        band, labels = self.facts.band.rule, self.facts.labels
        keys = table[self._keys("variable", "x", "level", "group", "class")]
        tables = self.tables | combine(keys, values, labels, band.of_members)
        facts = replace(self.facts, center=True, response=f"{self.facts.response}, centred")
        if "centred" in tables:
            limits = keys.merge(tables.pop("centred"), "left")[CONFIDENCE]
            tables["estimates"] = with_confidence(tables["estimates"], dict(limits.items()))
        else:  # a confidence band that was stored in format 1 has no centred form
            facts = replace(facts, estimator="rashomon", **band_facts(band.of_members, len(labels)))
        if (ice := tables.get("ice")) is not None:
            on_line = ice["estimate"].mask(is_code(ice, self.facts.variables))
            curves = on_line.groupby(
                [ice[key] for key in ["row", *self._keys("variable", "class")]]
            )
            tables["ice"] = ice.assign(estimate=ice["estimate"] - curves.transform("mean"))
        return type(self)(tables, facts)

    def truth_on_grid(self, truth: Any) -> Array:
        """Known curves at each row of `to_frame()`; NaN for variables that `truth` leaves out.

        For a centred profile they are centred too.
        """
        table = self.tables["estimates"]
        x, values = grid_values(table, self.facts.variables), np.full(len(table), np.nan)
        known = self._known_curves(truth)
        for key, rows in self.curve_rows():
            curve = known.get(tuple(key.values()), known.get((key["variable"],)))
            if curve is None:
                continue
            grid = x.iloc[rows].infer_objects()
            if isinstance(curve, Mapping):
                has_levels = self.facts.variables[key["variable"]].kind == "categorical"
                text = level_text if has_levels else partial(value_text, digits=12)
                curve = grid.map(text).map({text(at): value for at, value in curve.items()})
            curve = np.asarray(curve(grid.to_numpy()) if callable(curve) else curve, dtype=float)
            if curve.shape not in ((), rows.shape) or not np.isfinite(curve).all():
                raise InputError(
                    f"The truth of {key['variable']!r} must give a number at each of its "
                    f"{len(rows)} grid values."
                )
            values[rows] = curve
            if self.facts.center:
                values[rows] -= values[self.rows_on_line(key, rows)].mean()
        return values

    def distance_to(self, truth: Any) -> pd.DataFrame:
        """The mean absolute gap of the profile (`rashomon`) and of the best model to known curves.

        `truth` maps a variable to a function of its grid, to values on its grid, or to a dict
        by level. The key `(variable, group)`, `(variable, class)` or all three names one curve.
        """
        table, true = self.tables["estimates"], self.truth_on_grid(truth)
        keys = self._keys("variable", "group", "class")
        gaps = table[keys].assign(
            rashomon=abs(table["estimate"] - true), best=abs(table["best"] - true)
        )
        return self._indexed(gaps.groupby(keys, sort=False, as_index=False).mean().dropna(), keys)

    def disagreement(self, k: int = 3) -> DisagreementData:
        """The disparity index of each pair of members, and the `k` most different members."""
        values, by_variable = self.member_values(), dict[str, list[Array]]()
        for key, all_rows in self.curve_rows():
            if len(rows := self.rows_on_line(key, all_rows)) > 1:
                index = agreement.disparity(values[:, rows], self._positions(key, rows))
                by_variable.setdefault(key["variable"], []).append(index)
        if len(values) < 2 or not by_variable:
            raise InputError("Disagreement needs two members and two grid values. Raise epsilon.")
        means = {variable: np.mean(indices, axis=0) for variable, indices in by_variable.items()}
        return DisagreementData.from_indices(means, check_count("k", k), self.facts)

    def _known_curves(self, truth: Any) -> dict[tuple[str, ...], Any]:
        if not isinstance(truth, Mapping):
            raise InputError("truth must map variables to functions, or to values on their grids.")
        known = {
            tuple(map(level_text, key if isinstance(key, tuple) else [key])): curve
            for key, curve in truth.items()
        }
        variables, table = list(self.facts.variables), self.tables["estimates"]
        if not (used := [key for key in known if key[0] in variables]):
            raise not_among("variable", next(iter(truth), None), variables)
        curves = [tuple(key.values()) for key, _ in self.curve_rows()]
        for key in used:
            if len(key) > 1:
                check_choice("curve", key, curves)
            elif "class" in table and table["class"].nunique() > 1:
                raise InputError(
                    "Each class has its own true curve. Name it in the key of truth, as in "
                    f"{curves[0]!r}."
                )
        return known

    def curve_rows(self) -> list[tuple[dict[str, str], Array]]:
        """Each curve's keys, and its rows in "estimates"."""
        keys = self._keys("variable", "group", "class")
        found = self.tables["estimates"].groupby(keys, sort=False).indices
        return [
            (dict(zip(keys, key if len(keys) > 1 else [key], strict=True)), rows)
            for key, rows in sorted(found.items(), key=lambda curve: curve[1][0])
        ]

    def _positions(self, key: dict[str, str], rows: Array) -> Array | None:
        """Where a curve's points stand on a line; None for levels without an order."""
        variable = self.facts.variables[key["variable"]]
        if variable.kind != "categorical":
            return self.tables["estimates"]["x"].to_numpy()[rows]
        return np.arange(len(rows), dtype=float) if variable.ordered else None

    def rows_on_line(self, key: dict[str, str], rows: Array) -> Array:
        """A curve's rows without those of codes such as −999, unless it has no others."""
        codes = self.facts.variables[key["variable"]].codes
        on_line = ~np.isin(self._tables["estimates"]["x"].to_numpy()[rows], codes)
        return rows[on_line] if on_line.any() else rows

    def summary_frame(self) -> pd.DataFrame:
        table, values = self.tables["estimates"], self.member_values()
        x = grid_values(table, self.facts.variables).to_numpy(dtype=object)
        has_signal = self.facts.set is None or self.facts.set.beats_null is not False
        lines = []
        for key, all_rows in self.curve_rows():
            rows = self.rows_on_line(key, all_rows)
            is_ordered = self._positions(key, rows) is not None
            found = summarise(
                table.iloc[rows],
                values[:, rows],
                x[rows],
                is_ordered=is_ordered,
                has_signal=has_signal,
            )
            lines.append(key | found)
        summary = pd.DataFrame(lines)
        if "present" in self.tables:
            summary = summary.merge(self.tables["present"], "left")
        return self._indexed(summary, self._keys("variable", "group", "class"))
