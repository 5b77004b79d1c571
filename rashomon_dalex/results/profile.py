"""The Rashomon profile."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import level_text
from rashomon_dalex.errors import InputError, check_choice, check_count, not_among
from rashomon_dalex.inference import agreement
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.inference.estimate import SCALES, Estimate
from rashomon_dalex.results import dalex_profiles
from rashomon_dalex.results.base import ResultData, combine
from rashomon_dalex.results.comparisons import against, compared
from rashomon_dalex.results.curve_summary import summarise
from rashomon_dalex.results.curves import (
    grid_values,
    in_dalex_columns,
    is_code,
    value_text,
)
from rashomon_dalex.results.disagreement import DisagreementData
from rashomon_dalex.results.facts import ProfileFacts, band_facts
from rashomon_dalex.results.references import reference_text, reference_weights
from rashomon_dalex.results.table import SD_SUFFIX
from rashomon_dalex.results.true_curves import corrected_curve, with_limits


class ProfileData(ResultData):
    """The members' curves, their mean and a band.

    Keys: `variable`, `x`, `level`, and `group` and `class` where they apply. The table "rug" has
    a sample of each numeric variable, and "ice" a sample of single rows' curves. With a
    confidence band, "corrected" has what it is drawn from. With missing values, "present" counts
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
        """Combine outputs of dalex's `model_profile`, or their `.result` tables, on one grid.

        Args:
            profiles: A list or a `{label: profile}` dict.
            best: The best model's label; by default the first.
            band: "bootstrap", "quantile" or "range": how the models' disagreement is shown.
            level, B, random_state: The band's level, its number of resamples, and their seed.
        """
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

    def with_band(self, *, simultaneous: bool) -> Self:
        """The same profile with another confidence band, without computing it again.

        Args:
            simultaneous: Whether it is to hold for each curve as a whole, or at each point.
        """
        if "corrected" not in self._tables:
            raise InputError("This profile has no confidence band that can be drawn anew.")
        band = replace(self.facts.band.rule, simultaneous=bool(simultaneous))
        facts = replace(self.facts, **band_facts(band, len(self.facts.labels)))
        tables, curves = self.tables, [rows for _, rows in self.curve_rows()]
        tables["estimates"] = with_limits(tables["estimates"], tables["corrected"], curves, facts)
        return type(self)(tables, facts)

    def centered(self) -> Self:
        """Each member's curve less its mean over the grid, with a new band: that of the shapes."""
        if self.facts.center:
            return self
        if self.facts.reference:
            raise InputError("A profile that is relative to a reference cannot be centred too.")
        means = [
            (rows, np.isin(rows, self._rows_of_mean(key, rows)) * 1.0)
            for key, rows in self.curve_rows()
        ]
        facts = replace(self.facts, center=True, response=f"{self.facts.response}, centred")
        centred = type(self)(*compared(self, means, facts))
        if (ice := self.tables.get("ice")) is None:
            return centred
        on_line = ice["estimate"].mask(is_code(ice, self.facts.variables))
        curves = on_line.groupby([ice[key] for key in ["row", *self._keys("variable", "class")]])
        return centred.with_tables(
            ice=ice.assign(estimate=ice["estimate"] - curves.transform("mean"))
        )

    def relative_to(
        self,
        reference: Mapping[Any, Any],
        scale: Literal["difference", "ratio", "odds_ratio"] = "difference",
    ) -> Self:
        """Each curve against its own height at a reference value, with the band of that comparison.

        The band is pointwise or simultaneous as this profile's is, and has no width at the
        reference.

        Args:
            reference: A value by variable, as in `{"age": 40, "sex": "female"}`. Other variables
                are left out. A number may lie between two near grid values.
            scale: How the two are compared, as in `model_contrast`.
        """
        check_choice("scale", scale, SCALES)
        if self.facts.center or self.facts.reference:
            raise InputError("relative_to needs a profile that is neither centred nor relative.")
        if not isinstance(reference, Mapping) or not reference:
            raise InputError("reference must map variables to values, as in {'age': 40}.")
        if scale == "odds_ratio" and self.facts.set and self.facts.set.task == "regression":
            raise InputError("Odds ratios need probabilities. Use scale='ratio' or 'difference'.")
        asked = {str(name): value for name, value in reference.items()}
        for name in asked.keys() - self.facts.variables.keys():
            raise not_among("variable", name, list(self.facts.variables))
        variables = {name: facts for name, facts in self.facts.variables.items() if name in asked}
        table = self.tables["estimates"]
        heights = [
            (rows, reference_weights(table.iloc[rows], asked[name], variables[name]))
            for key, rows in self.curve_rows()
            if (name := key["variable"]) in asked
        ]
        texts = {name: reference_text(asked[name], facts) for name, facts in variables.items()}
        facts = replace(self.facts, variables=variables, reference=texts, scale=scale)
        return type(self)(*compared(self, heights, facts))

    def _corrected(self, rows: Array) -> Estimate:
        return corrected_curve(self._tables["corrected"], rows, self.facts)

    def _rows_of_mean(self, key: dict[str, str], rows: Array) -> Array:
        """Those that centre a curve: on its line and, if any have one, with a confidence band."""
        rows = self.rows_on_line(key, rows)
        if "corrected" in self._tables and (known := ~np.isnan(self._corrected(rows).curve)).any():
            return rows[known]
        return rows

    def truth_on_grid(self, truth: Any) -> Array:
        """Known curves at each row of `to_frame()`; NaN for variables that `truth` leaves out.

        For a centred or relative profile they are centred or relative too.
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
                values[rows] -= values[self._rows_of_mean(key, rows)].mean()
            elif reference := (self.facts.reference or {}).get(key["variable"]):
                variable = self.facts.variables[key["variable"]]
                weights = reference_weights(table.iloc[rows], reference, variable)
                values[rows] = against(values[rows], weights, self.facts.scale)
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
            if "corrected" in self._tables:
                found["p_flat"] = self._corrected(rows).p_flat()
            lines.append(key | found)
        summary = pd.DataFrame(lines)
        if "present" in self.tables:
            summary = summary.merge(self.tables["present"], "left")
        return self._indexed(summary, self._keys("variable", "group", "class"))
