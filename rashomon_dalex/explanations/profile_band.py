"""The corrected curves of a profile, and where they belong in its table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import listing
from rashomon_dalex.explanations.grids import Grid
from rashomon_dalex.explanations.request import Request
from rashomon_dalex.explanations.true_curves import NoConfidenceBand, true_curves
from rashomon_dalex.inference.estimate import Estimate


@dataclass(frozen=True, eq=False)
class CorrectedCurves:
    curves: list[tuple[tuple[int, slice, int], Estimate]] = field(default_factory=list)
    """Each with its place in an array of groups x grid points x outputs."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, request: Request, grids: Sequence[Grid], bar: Any) -> CorrectedCurves:
        edges = np.cumsum([0, *(len(grid.grid) for grid in grids)])
        curves, lacking = [], dict[str, dict[Any, None]]()
        for one in true_curves(
            request.selection,
            request.used_rows,
            request.groups,
            grids,
            bar,
            accumulated=request.options.type == "accumulated",
            few_members=request.band.type == "total",
        ):
            points = slice(edges[one.number], edges[one.number + 1])
            curves.append(((one.group, points, one.output), one.estimate.compressed()))
            name = request.used_rows.rows.names[grids[one.number].position]
            for reason in filter(None, one.reasons):
                lacking.setdefault(reason, {})[name] = None
        if all(np.isnan(estimate.curve).all() for _, estimate in curves):
            raise NoConfidenceBand(next(iter(lacking)))
        what = "corrected profile" if request.band.type == "corrected" else "confidence band"
        notes = [
            f"The {what} leaves out grid values of {listing(names, 5)}: {reason}."
            for reason, names in lacking.items()
        ]
        return cls(curves, notes)

    def are_unknown(self, shape: tuple[int, ...]) -> Array:
        unknown = np.zeros(shape, bool)
        for place, estimate in self.curves:
            unknown[place] = np.isnan(estimate.curve)
        return unknown

    def by_rows(self, numbers: Array, in_table: Array) -> list[tuple[Array, Estimate]]:
        """Each curve's rows of the table, and its estimate there.

        `numbers` names each place, and `in_table` has the name of each row of the table.
        """
        found, rows_of = [], pd.Index(in_table).get_indexer
        for place, estimate in self.curves:
            if (is_kept := (rows := rows_of(numbers[place])) >= 0).any():
                kept = estimate.mapped(np.eye(len(rows))[is_kept])
                found.append((rows[is_kept], replace(kept, is_probability=estimate.is_probability)))
        return found
