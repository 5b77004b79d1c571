"""A call of `model_profile`: its options, with the set and the rows that they apply to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError
from rashomon_dalex.explanations.context import crossed, describe, present_counts, with_classes
from rashomon_dalex.explanations.grids import Grid
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.explanations.profile_options import ProfileOptions
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.limits import check_result_size
from rashomon_dalex.results.facts import ProfileFacts
from rashomon_dalex.selection.pool import Selection

AUTO_ROWS_OF_SURFACES = 1_000
FEWER_POINTS = "Take fewer variables or grid points."


@dataclass(frozen=True, eq=False)
class Request:
    selection: Selection
    options: ProfileOptions
    used_rows: UsedRows
    groups: Groups

    @classmethod
    def of(cls, selection: Selection, options: ProfileOptions) -> Request:
        size = selection.sample_size(options.N, AUTO_ROWS_OF_SURFACES if options.pairs else None)
        used_rows = UsedRows.of(selection, options.data, size, options.band.random_state)
        used_rows = used_rows.on_cluster_if_asked(size)
        return cls(
            selection, options, used_rows, Groups.of(selection.dataset, used_rows, options.groups)
        )

    @property
    def band(self) -> Band:
        return self.options.band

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

    def facts(self, grids: Sequence[Grid], notes: list[str], **more: Any) -> ProfileFacts:
        rows, positions = self.used_rows.rows, [grid.position for grid in grids]
        return describe(
            ProfileFacts,
            self.selection,
            [self.used_rows],
            [rows.columns[j] for j in positions],
            band=self.band,
            notes=notes,
            random_state=self.band.random_state,
            grids=grids,
            groups=self.groups.variables,
            groups_are_cut=self.groups.are_cut,
            why_no_confidence=self.options.why_no_confidence,
            present=present_counts(rows, positions),
            **more,
        )
