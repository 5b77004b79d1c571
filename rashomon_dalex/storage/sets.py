"""A set's data, ranking and H2O models in a folder."""

import contextlib
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.data.columns import Column, level_text
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.remote import Whole
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import ModelError, RashomonWarning, listing
from rashomon_dalex.scoring.function_model import FunctionModel
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.selection.metrics import METRICS, Metric
from rashomon_dalex.selection.pool import Entry, Pool, Selection
from rashomon_dalex.storage import folder

KIND = "set"
MODELS = "h2o"
"""The subfolder for the models."""


class _NotStored(ModelError):
    """A loaded set has a model in its leaderboard only."""


def save(selection: Selection, path: Path, *, overwrite: bool) -> None:
    pool, dataset = selection.pool, selection.dataset
    models = _storable_models(pool)
    if others := [entry.label for entry in pool.entries if entry.label not in models]:
        warnings.warn(
            f"Only H2O models are stored, so {listing(others)} will be in the saved leaderboard "
            "but cannot predict after loading. Save the results that you need from them.",
            RashomonWarning,
            stacklevel=3,
        )
    info = {
        "epsilon": str(float(selection.epsilon)),
        "epsilon_type": selection.epsilon_type,
        "engine": selection.engine,
        "metric": pool.metric.name,
        "is_custom_metric": pool.metric.is_custom,
        "null_score": pool.null_score,
        "beats_null": pool.beats_null,
        "miscalibrated": dict(pool.miscalibrated),
        "ranked_on": pool.ranked_on,
        "training": pool.training,
        "notes": list(pool.notes),
        "target": asdict(dataset.target),
        "columns": [_column_record(column) for column in dataset.columns],
        "n_train": dataset.n_train,
        "weights": dataset.weights_name,
        "left_out": list(dataset.left_out.items()),
        "n_unlabelled": dataset.n_unlabelled,
        "h2o": None,
        "sampled": {
            name: {"n_rows": w.n_rows, "class_counts": w.class_counts.tolist()}
            for name, w in dataset.wholes.items()
        },
    }
    rows = pd.DataFrame(dataset.rows.x).add_prefix("x").assign(y=dataset.rows.y)
    if dataset.rows.weights is not None:
        rows["weight"] = dataset.rows.weights
    if dataset.units is not None:
        rows["unit"] = dataset.units
    tables = {"rows": rows, "leaderboard": selection.leaderboard()}
    for name, whole in dataset.wholes.items():
        tables[f"{name}_ends"] = pd.DataFrame(whole.ends).add_prefix("x")
    if pool.folds is not None:
        tables["folds"] = pd.DataFrame({"fold": pool.folds})
    with folder.new_folder(path, overwrite=overwrite) as draft:
        if originals := [model.original for model in models.values()]:
            from rashomon_dalex.h2o_backend.saving import save_models

            info["h2o"] = save_models(originals, draft / MODELS)
        folder.write(draft, KIND, info, tables)


def _storable_models(pool: Pool) -> dict[str, Model]:
    """By label. A loaded set lacks the models that were not stored before."""
    models = {}
    for entry in pool.entries:
        with contextlib.suppress(_NotStored):
            (models[entry.label],) = pool.open([entry])
    return {label: model for label, model in models.items() if not isinstance(model, FunctionModel)}


def restore(path: Path, info: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Selection:
    columns, stored = tuple(map(_column, info["columns"])), tables["rows"]
    x = np.ascontiguousarray(stored.iloc[:, : len(columns)])
    weights = stored["weight"].to_numpy() if "weight" in stored else None
    dataset = Dataset(
        Target(**info["target"] | {"classes": tuple(info["target"]["classes"])}),
        Rows(columns, x, stored["y"].to_numpy(), weights),
        info["n_train"],
        info["weights"],
        dict(info["left_out"]),
        info["n_unlabelled"],
        {
            name: Whole(w["n_rows"], tables[f"{name}_ends"].to_numpy(), np.array(w["class_counts"]))
            for name, w in info.get("sampled", {}).items()
        },
        stored["unit"].to_numpy() if "unit" in stored else None,
    )
    board, name = tables["leaderboard"], info["metric"]
    entries = [Entry(*row) for row in board[["label", "model_id", "family"]].to_numpy()]
    reasons = board.set_index("label").get("excluded", pd.Series())  # format 1 has no such column
    checksums = {n: c for n, c in folder.checksums(path).items() if n.startswith(f"{MODELS}/")}
    pool = Pool(
        dataset,
        entries,
        _Shelf(path.resolve(), checksums, info["h2o"], entries, dataset).open,
        board["score"].to_numpy(),
        Metric(name, name, None) if info["is_custom_metric"] else METRICS[name],
        info["null_score"],
        info["ranked_on"],
        info["training"],
        tables["folds"]["fold"].to_numpy() if "folds" in tables else None,
        info["notes"],
        excluded=reasons.dropna().to_dict(),
        miscalibrated=info.get("miscalibrated", {}),
        beats_null=info.get("beats_null"),
    )
    return Selection(pool, float(info["epsilon"]), info["epsilon_type"], info["engine"])


@dataclass
class _Shelf:
    """Saved models, which start H2O only when one of them is needed."""

    path: Path
    checksums: dict[str, str]
    """Of the models' files, as they were when the set was loaded."""
    record: dict[str, Any] | None
    entries: list[Entry]
    dataset: Dataset

    def open(self, entries: Sequence[Entry]) -> list[Model]:
        if absent := [entry.label for entry in entries if not self._has(entry)]:
            raise _NotStored(f"{listing(absent)} were not stored: only H2O models are.")
        return [self._models[entry.label] for entry in entries]

    def _has(self, entry: Entry) -> bool:
        return self.record is not None and entry.model_id in self.record["models"]

    @cached_property
    def _models(self) -> dict[str, Model]:
        from rashomon_dalex.h2o_backend.inputs import adopt
        from rashomon_dalex.h2o_backend.saving import load_models

        assert self.record is not None
        entries = [entry for entry in self.entries if self._has(entry)]
        folder.check_unchanged(self.path, self.checksums)
        ids = [entry.model_id for entry in entries]
        originals = load_models(ids, self.record, self.path / MODELS)
        models, _ = adopt(originals, self.dataset)
        for model, entry in zip(models, entries, strict=True):
            model.label = entry.label
        return {model.label: model for model in models}


def _column_record(column: Column) -> dict[str, Any]:
    is_plain = all(isinstance(level, str | int | float) for level in column.levels)
    declared = getattr(column.dtype, "categories", None)
    return {
        "name": column.name,
        "kind": column.kind,
        "dtype": str(column.dtype) if is_plain or declared is not None else "object",
        "levels": column.levels if is_plain else list(map(level_text, column.levels)),
        "n_declared": None if declared is None else len(declared),
        "ordered": column.is_ordered,
    }


def _column(record: dict[str, Any]) -> Column:
    levels = tuple(record["levels"])
    if record["n_declared"] is None:
        dtype = pd.api.types.pandas_dtype(record["dtype"])
    else:
        dtype = pd.CategoricalDtype(levels[: record["n_declared"]], record["ordered"])
    return Column(record["name"], record["kind"], dtype, levels)
