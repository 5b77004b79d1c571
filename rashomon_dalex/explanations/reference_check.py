"""The arguments of `relative_to`, checked before there is a profile."""

from collections.abc import Mapping
from typing import Any

from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import not_among
from rashomon_dalex.explanations.context import value_keys
from rashomon_dalex.explanations.contrast_options import check_scale
from rashomon_dalex.explanations.profile_options import ProfileOptions
from rashomon_dalex.results.curves import variable_facts
from rashomon_dalex.results.references import reference_weights


def check_reference(
    dataset: Dataset, options: ProfileOptions, reference: Mapping[Any, Any], scale: str
) -> None:
    check_scale(dataset, scale)
    rows = Rows.concat([part.rows for part in dataset.select(options.data)[1]])
    for name, value in reference.items():
        (j,) = dataset.positions([name])
        if j not in options.positions:
            raise not_among("profiled variable", name, [rows.names[k] for k in options.positions])
        column, (grid,) = rows.columns[j], options.rule.sweeps(dataset, rows, [j])[0]
        variable = variable_facts(column.name, column.kind, zone=column.zone)
        reference_weights(value_keys([column], [grid.grid]), value, variable)
