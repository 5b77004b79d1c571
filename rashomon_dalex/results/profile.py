"""The Rashomon profile."""

from collections.abc import Iterator, Mapping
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
from rashomon_dalex.results.base import CONFIDENCE, Result, combine, with_confidence
from rashomon_dalex.results.curve_summary import summarise
from rashomon_dalex.results.curves import (
    grid_values,
    in_dalex_columns,
    is_code,
    value_text,
)
from rashomon_dalex.results.disagreement import RashomonDisagreement
from rashomon_dalex.results.points import points_as_levels
from rashomon_dalex.results.table import SD_SUFFIX, Table

TYPES = {
    "partial": "partial dependence",
    "accumulated": "accumulated local effects",
    "conditional": "conditional dependence",
}


class RashomonProfile(Result):
    """The members' curves, their mean and a band.

    Keys: `variable`, `x`, `level`, and `group` and `class` where they apply. The table "rug" has
    a sample of each numeric variable, and "ice" a sample of single rows' curves. With a
    confidence band, "centred" has that of the centred curve. With missing values, "present" counts
    each curve's rows that have a value.
    """

    kind = "profile"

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
    ) -> "RashomonProfile":
        """Combine outputs of dalex's `model_profile`, or their `.result` tables, on one grid."""
        chosen = Band.checked(band, level, B, check_count("random_state", random_state, 0))
        keys, values, info = dalex_profiles.aligned(profiles, best)
        info |= chosen.records(len(values))
        return cls(combine(keys, values, info["labels"], chosen), info)

    @property
    def result(self) -> pd.DataFrame:
        return in_dalex_columns(self.tables["estimates"], self.info["variables"])

    @property
    def profiles(self) -> pd.DataFrame:
        """Each member's curve, in dalex's columns."""
        return in_dalex_columns(self.tables["models"].assign(row=0), self.info["variables"])

    @property
    def estimator_name(self) -> str:
        return "Corrected profile" if self.info["estimator"] == "corrected" else "Rashomon profile"

    @property
    def type_name(self) -> str | None:
        """None for dalex's bare tables."""
        return TYPES.get(self.info["type"])

    @property
    def title(self) -> str:
        kind = f" ({self.type_name})" if self.type_name else ""
        return f"{self.estimator_name}{kind}: {self.info['response']}"

    def summary(self, style: str = "variables") -> Table:
        """A row for each curve; with `"paper"`, one row in the columns of the paper's tables."""
        check_choice("style", style, ["variables", "paper"])
        table = super().summary()
        if style == "variables":
            return table
        facts, size = self.info["set"] or {}, len(self.info["labels"])
        n_models = facts.get("n_models", np.nan)
        row = {"BMP": facts.get("best_score", np.nan), "MSS": n_models, "RSS": size}
        row["RR"] = size / n_models
        for name, column in {"MWCI": "mean_width", "CR": "coverage_rate"}.items():
            row |= {name: table[column].mean(), name + SD_SUFFIX: table[column].std()}
        key = (
            f"BMP: best model's {facts.get('metric', 'score')}; MSS: number of models; RSS: size "
            "of the Rashomon set; RR: Rashomon ratio; MWCI: mean width of the models' "
            "disagreement, which is no confidence band; CR: share of the grid where the best "
            "model's curve lies within it. MWCI and CR are means ± "
            f"standard deviations over the curves ({len(table)})."
        )
        index = pd.Index([facts.get("target", self.info["response"])], name="target")
        return Table.of(pd.DataFrame([row], index), table.header, [key, *self.notes])

    def centered(self) -> "RashomonProfile":
        """Each member's curve less its mean over the grid, with a new band: that of the shapes."""
        if self.info.get("center"):
            return self
        table, values = self.tables["estimates"], self._member_values().copy()
        for key, rows in self._curves():
            values[:, rows] -= values[:, self._line(key, rows)].mean(axis=1, keepdims=True)
        band, labels = Band.of_record(self.info["band"]), self.info["labels"]
        keys = table[self._parts("variable", "x", "level", "group", "class")]
        tables = self.tables | combine(keys, values, labels, band.of_members)
        info = self.info | {"center": True, "response": f"{self.info['response']}, centred"}
        if "centred" in tables:
            limits = keys.merge(tables.pop("centred"), "left")[CONFIDENCE]
            tables["estimates"] = with_confidence(tables["estimates"], dict(limits.items()))
        else:  # a confidence band that was stored in format 1 has no centred form
            info |= band.of_members.records(len(labels)) | {"estimator": "rashomon"}
        if (ice := tables.get("ice")) is not None:
            on_line = ice["estimate"].mask(is_code(ice, self.info["variables"]))
            curves = on_line.groupby(
                [ice[key] for key in ["row", *self._parts("variable", "class")]]
            )
            tables["ice"] = ice.assign(estimate=ice["estimate"] - curves.transform("mean"))
        return type(self)(tables, info)

    def for_drawing(self) -> Self:
        return type(self)(*points_as_levels(self.tables, self.info))

    def truth_on_grid(self, truth: Any) -> Array:
        """Known curves at each row of `to_frame()`; NaN for variables that `truth` leaves out.

        For a centred profile they are centred too.
        """
        table = self.tables["estimates"]
        x, values = grid_values(table, self.info["variables"]), np.full(len(table), np.nan)
        known = self._known_curves(truth)
        for key, rows in self._curves():
            curve = known.get(tuple(key.values()), known.get((key["variable"],)))
            if curve is None:
                continue
            grid = x.iloc[rows].infer_objects()
            if isinstance(curve, Mapping):
                has_levels = self.info["variables"][key["variable"]]["kind"] == "categorical"
                text = level_text if has_levels else partial(value_text, digits=12)
                curve = grid.map(text).map({text(at): value for at, value in curve.items()})
            curve = np.asarray(curve(grid.to_numpy()) if callable(curve) else curve, dtype=float)
            if curve.shape not in ((), rows.shape) or not np.isfinite(curve).all():
                raise InputError(
                    f"The truth of {key['variable']!r} must give a number at each of its "
                    f"{len(rows)} grid values."
                )
            values[rows] = curve
            if self.info.get("center"):
                values[rows] -= values[self._line(key, rows)].mean()
        return values

    def distance_to(self, truth: Any) -> pd.DataFrame:
        """The mean absolute gap of the profile (`rashomon`) and of the best model to known curves.

        `truth` maps a variable to a function of its grid, to values on its grid, or to a dict
        by level. The key `(variable, group)`, `(variable, class)` or all three names one curve.
        """
        table, true = self.tables["estimates"], self.truth_on_grid(truth)
        keys = self._parts("variable", "group", "class")
        gaps = table[keys].assign(
            rashomon=abs(table["estimate"] - true), best=abs(table["best"] - true)
        )
        return self._indexed(gaps.groupby(keys, sort=False, as_index=False).mean().dropna(), keys)

    def disagreement(self, k: int = 3) -> RashomonDisagreement:
        """The disparity index of each pair of members, and the `k` most different members."""
        values, by_variable = self._member_values(), dict[str, list[Array]]()
        for key, all_rows in self._curves():
            if len(rows := self._line(key, all_rows)) > 1:
                index = agreement.disparity(values[:, rows], self._positions(key, rows))
                by_variable.setdefault(key["variable"], []).append(index)
        if len(values) < 2 or not by_variable:
            raise InputError("Disagreement needs two members and two grid values. Raise epsilon.")
        means = {variable: np.mean(indices, axis=0) for variable, indices in by_variable.items()}
        return RashomonDisagreement.of(means, check_count("k", k), self.info)

    def _known_curves(self, truth: Any) -> dict[tuple[str, ...], Any]:
        if not isinstance(truth, Mapping):
            raise InputError("truth must map variables to functions, or to values on their grids.")
        known = {
            tuple(map(level_text, key if isinstance(key, tuple) else [key])): curve
            for key, curve in truth.items()
        }
        variables, table = list(self.info["variables"]), self.tables["estimates"]
        if not (used := [key for key in known if key[0] in variables]):
            raise not_among("variable", next(iter(truth), None), variables)
        curves = [tuple(key.values()) for key, _ in self._curves()]
        for key in used:
            if len(key) > 1:
                check_choice("curve", key, curves)
            elif "class" in table and table["class"].nunique() > 1:
                raise InputError(
                    "Each class has its own true curve. Name it in the key of truth, as in "
                    f"{curves[0]!r}."
                )
        return known

    def _curves(self) -> Iterator[tuple[dict[str, str], Array]]:
        """Each curve's keys, and its rows in "estimates"."""
        keys = self._parts("variable", "group", "class")
        found = self.tables["estimates"].groupby(keys, sort=False).indices
        for key, rows in sorted(found.items(), key=lambda curve: curve[1][0]):
            yield dict(zip(keys, key if len(keys) > 1 else [key], strict=True)), rows

    def _positions(self, key: dict[str, str], rows: Array) -> Array | None:
        """Where a curve's points stand on a line; None for levels without an order."""
        variable = self.info["variables"][key["variable"]]
        if variable["kind"] != "categorical":
            return self.tables["estimates"]["x"].to_numpy()[rows]
        return np.arange(len(rows), dtype=float) if variable["ordered"] else None

    def _line(self, key: dict[str, str], rows: Array) -> Array:
        """A curve's rows without those of codes such as −999, unless it has no others."""
        codes = self.info["variables"][key["variable"]].get("codes", [])
        on_line = ~np.isin(self._tables["estimates"]["x"].to_numpy()[rows], codes)
        return rows[on_line] if on_line.any() else rows

    def _summary(self) -> pd.DataFrame:
        table, values = self.tables["estimates"], self._member_values()
        x = grid_values(table, self.info["variables"]).to_numpy(dtype=object)
        has_signal = (self.info["set"] or {}).get("beats_null") is not False
        lines = []
        for key, all_rows in self._curves():
            rows = self._line(key, all_rows)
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
        return self._indexed(summary, self._parts("variable", "group", "class"))
