"""The frame that H2O trains on: the predictors, then the target, folds and any weights."""

from contextlib import AbstractContextManager

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o.frames import Field, as_factor, computed, named, uploaded
from rashomon_dalex.backends.h2o.large_frames import LargeFrame
from rashomon_dalex.data.dataset import Dataset


def role_names(dataset: Dataset) -> dict[str, str]:
    """The names of the columns that are no predictors, under H2O's words for their roles."""
    wanted = {"response_column": dataset.target.name, "fold_column": "fold"}
    if dataset.weights_name is not None:
        wanted["weights_column"] = str(dataset.weights_name)
    taken, roles = set(map(str, dataset.rows.names)), {}
    for role, name in wanted.items():
        while name in taken:
            name += "_"
        roles[role] = name
        taken.add(name)
    return roles


def training_frame(
    dataset: Dataset, folds: Array, positions: Array | None = None, weight_unit: float = 1
) -> AbstractContextManager[str]:
    """`positions` picks some of the rows that are in Python. Weights are divided by their unit."""
    part, target = dataset.partition("train"), dataset.target
    rows, frame = part.rows, part.frame
    predictors = list(map(str, rows.names))
    names = [*predictors, *role_names(dataset).values()]
    if isinstance(frame, LargeFrame):
        y = frame.encoded_target(target.name, target)
        last = frame.columns(frame.names[-1])
        if part.weights_name is not None:
            last += f" (/ {frame.columns(str(part.weights_name))} {weight_unit!r})"
        joined = f"(cbind {frame.columns(*predictors)} {as_factor(y, target.classes)} {last})"
        return computed(named(joined, names))
    if positions is not None:
        rows, folds = rows[positions], folds[positions]
    assert rows.y is not None
    values = [*rows.x.T, rows.y, folds.astype(float), rows.row_weights / weight_unit]
    levels = [column.texts if column.is_categorical else None for column in rows.columns]
    return uploaded(
        list(
            map(
                Field,
                names,
                values,
                [*levels, list(target.classes) or None, None, None],
                strict=False,
            )
        )
    )
