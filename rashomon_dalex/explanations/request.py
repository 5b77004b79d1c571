"""The checked arguments of `model_profile`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError, check_choice
from rashomon_dalex.explanations.chosen import Chosen
from rashomon_dalex.explanations.context import crossed, describe, present_counts, with_classes
from rashomon_dalex.explanations.grids import Grid, GridRule
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.inference.bands import MEMBER_BANDS, Band
from rashomon_dalex.limits import check_result_size
from rashomon_dalex.selection.pool import Selection

FEWER_POINTS = "Take fewer variables or grid points."


def checked_band(
    type: Any, estimator: Any, simultaneous: Any, level: Any, B: Any, seed: int
) -> Band:
    check_choice("band", type, ["auto", "total", *MEMBER_BANDS])
    check_choice("estimator", estimator, ["rashomon", "corrected"])
    band = Band.checked(type if type in MEMBER_BANDS else "bootstrap", level, B, seed)
    if estimator == "corrected":
        if type not in ("auto", "bootstrap"):
            raise InputError(f"The corrected profile has its own band. Leave out band={type!r}.")
        return replace(band, type="corrected", simultaneous=bool(simultaneous))
    if type not in MEMBER_BANDS:
        return replace(
            band, type="total", simultaneous=bool(simultaneous), shows_members=type == "auto"
        )
    if simultaneous:
        raise InputError(f"simultaneous=True needs a confidence band. Leave out band={type!r}.")
    return band


@dataclass(frozen=True, eq=False)
class Request:
    selection: Selection
    chosen: Chosen
    rule: GridRule
    groups: Groups
    band: Band
    verbose: bool
    why_no_confidence: str | None = None

    def without_confidence(self, reason: str) -> "Request":
        """With the members' band alone, unless the user asked for a confidence band by name."""
        if self.band.simultaneous or not self.band.shows_members:
            raise InputError(f"No confidence band is possible: {reason}.")
        return replace(self, band=self.band.of_members, why_no_confidence=reason)

    def check_size(self, n_points: int, n_variables: int = 1) -> None:
        """`n_variables` is 2 for surfaces. Each has three key columns."""
        target, n_keys = self.selection.dataset.target, 3 * n_variables + bool(self.groups.names)
        check_result_size(
            len(self.selection.members),
            n_points * len(self.groups),
            n_keys,
            target.n_outputs if target.shown_classes else 0,
            FEWER_POINTS,
        )

    def cells(self, points: pd.DataFrame, curves: Array) -> tuple[pd.DataFrame, Array]:
        """Keys and members x cells, from members x groups x `points` x outputs.

        Each curve's cells stand together, and cells without a value are left out.
        """
        curves = curves[..., self.selection.dataset.target.shown]
        keys = points
        if self.groups.names is not None:
            keys = crossed(pd.DataFrame({"group": self.groups.names}), points)[[*points, "group"]]
        keys = with_classes(keys, self.selection)
        panel = points.groupby(
            [name for name in points if name.startswith("variable")], sort=False
        ).ngroup()
        group, point, output = np.indices(curves.shape[1:]).reshape(3, -1)
        order = np.lexsort([point, output, group, panel.to_numpy()[point]])
        values = curves.reshape(len(curves), -1)
        order = order[~np.isnan(values[0, order])]
        if len(order) == 0:
            raise InputError(
                "No row lies on the grid, so there is no curve. Widen variable_splits."
            )
        return keys.iloc[order].reset_index(drop=True), values[:, order]

    def info(self, grids: Sequence[Grid], notes: list[str], **more: Any) -> dict[str, Any]:
        rows, positions = self.chosen.rows, [grid.position for grid in grids]
        return describe(
            self.selection,
            [self.chosen],
            [rows.columns[j] for j in positions],
            band=self.band,
            notes=notes,
            random_state=self.band.random_state,
            grids=grids,
            groups=self.groups.variables,
            why_no_confidence=self.why_no_confidence,
            present=present_counts(rows, positions),
            **more,
        )
