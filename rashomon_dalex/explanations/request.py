"""The checked arguments of `model_profile`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError
from rashomon_dalex.explanations.chosen import Chosen
from rashomon_dalex.explanations.context import crossed, describe, with_classes
from rashomon_dalex.explanations.grids import GridRule
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.limits import MAX_RESULT_VALUES, check_limit
from rashomon_dalex.selection.pool import Selection


@dataclass(frozen=True, eq=False)
class Request:
    selection: Selection
    chosen: Chosen
    rule: GridRule
    groups: Groups
    band: Band
    verbose: bool

    def check_size(self, n_points: int) -> None:
        n_curves = (
            len(self.selection.members) * len(self.groups) * self.selection.dataset.target.n_outputs
        )
        check_limit(
            "Values", n_points * n_curves, MAX_RESULT_VALUES, "Take fewer variables or grid points."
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

    def info(self, positions: list[int], notes: list[str], **more: Any) -> dict[str, Any]:
        return describe(
            self.selection,
            [self.chosen],
            [self.chosen.rows.columns[j] for j in positions],
            band=self.band,
            notes=notes,
            random_state=self.band.random_state,
            groups=self.groups.variables,
            **more,
        )
