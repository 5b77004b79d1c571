"""A set's data, ranking and models in a folder."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.backends import registry
from rashomon_dalex.data.column_records import from_record, to_record
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.remote import FullFrame
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.data.spelling import marks_of, with_marks
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import ModelError, RashomonWarning, listing
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.selection.metrics import METRICS, Metric
from rashomon_dalex.selection.pool import Entry, Pool, Selection
from rashomon_dalex.storage import folder

KIND = "set"


class _NotStored(ModelError):
    """A loaded set has a model in its leaderboard only."""


def save(selection: Selection, path: Path, *, overwrite: bool) -> None:
    pool, dataset = selection.pool, selection.dataset
    models, failures = _opened_models(pool)
    info: dict[str, Any] = {
        "epsilon": str(float(selection.epsilon)),
        "epsilon_type": selection.epsilon_type,
        "epsilon_is_auto": selection.epsilon_is_auto,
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
        "columns": [to_record(column) for column in dataset.columns],
        "n_train": dataset.n_train,
        "weights": dataset.weights_name,
        "left_out": list(dataset.left_out.items()),
        "n_unlabelled": dataset.n_unlabelled,
        "sampled": {
            name: {"n_rows": w.n_rows, "class_counts": w.class_counts.tolist()}
            for name, w in dataset.full_frames.items()
        },
    }
    rows = pd.DataFrame(dataset.rows.x).add_prefix("x").assign(y=dataset.rows.y)
    if dataset.rows.weights is not None:
        rows["weight"] = dataset.rows.weights
    if dataset.units is not None:
        rows["unit"] = dataset.units
    tables = {"rows": rows, "leaderboard": selection.leaderboard()}
    for name, whole in dataset.full_frames.items():
        tables[f"{name}_ends"] = pd.DataFrame(whole.ends).add_prefix("x")
    if (marks := marks_of(dataset.rows.x)).any():  # Parquet has one way to be missing
        tables["missing_marks"] = pd.DataFrame(marks).add_prefix("x")
    if pool.folds is not None:
        tables["folds"] = pd.DataFrame({"fold": pool.folds})
    if pool.score_covariance is not None:
        tables["score_covariance"] = pd.DataFrame(pool.score_covariance).add_prefix("model")
    with folder.new_folder(path, overwrite=overwrite) as draft:
        for name in dict.fromkeys(model.backend for model in models):
            own = [model for model in models if model.backend == name]
            info[name], failed = registry.backend(name).save(own, draft / name)
            failures |= failed
        info["backends"] = {m.label: m.backend for m in models if m.label not in failures}
        folder.write(draft, KIND, info, tables)
    for label, reason in failures.items():
        warnings.warn(
            f"{label} is in the saved leaderboard but cannot predict after loading, as {reason}. "
            "Save the results that you need from it.",
            RashomonWarning,
            stacklevel=3,
        )


def _opened_models(pool: Pool) -> tuple[list[Model], dict[str, str]]:
    """A loaded set lacks the models that were not stored before."""
    models, failures = [], {}
    for entry in pool.entries:
        try:
            models += pool.open([entry])
        except _NotStored:
            failures[entry.label] = "it was not stored before"
    return models, failures


def restore(
    path: Path, info: dict[str, Any], tables: dict[str, pd.DataFrame], *, trust: bool
) -> Selection:
    columns, stored = tuple(map(from_record, info["columns"])), tables["rows"]
    x = np.ascontiguousarray(stored.iloc[:, : len(columns)])
    if "missing_marks" in tables:
        x = with_marks(x, np.ascontiguousarray(tables["missing_marks"]))
    weights = stored["weight"].to_numpy() if "weight" in stored else None
    dataset = Dataset(
        Target(**info["target"] | {"classes": tuple(info["target"]["classes"])}),
        Rows(columns, x, stored["y"].to_numpy(), weights),
        info["n_train"],
        info["weights"],
        dict(info["left_out"]),
        info["n_unlabelled"],
        {
            name: FullFrame(
                w["n_rows"], tables[f"{name}_ends"].to_numpy(), np.array(w["class_counts"])
            )
            for name, w in info.get("sampled", {}).items()
        },
        stored["unit"].to_numpy() if "unit" in stored else None,
    )
    board, name = tables["leaderboard"], info["metric"]
    entries = [Entry(*row) for row in board[["label", "model_id", "family"]].to_numpy()]
    if "backends" not in info:  # format 1 stored H2O's models alone, by their IDs
        stored_ids = (info["h2o"] or {}).get("models", ())
        info["backends"] = {entry.label: "h2o" for entry in entries if entry.model_id in stored_ids}
    reasons = board.set_index("label").get("excluded", pd.Series())  # format 1 has no such column
    checksums = {name: value for name, value in folder.checksums(path).items() if "/" in name}
    pool = Pool(
        dataset,
        entries,
        _Shelf(path.resolve(), checksums, info, entries, dataset, trust).open,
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
        score_covariance=tables["score_covariance"].to_numpy()
        if "score_covariance" in tables
        else None,
    )
    epsilon, is_auto = float(info["epsilon"]), info.get("epsilon_is_auto", False)
    return Selection(pool, epsilon, info["epsilon_type"], info["engine"], is_auto)


@dataclass
class _Shelf:
    """Saved models. A back end opens its own only when one of them is needed."""

    path: Path
    checksums: dict[str, str]
    """Of the models' files, as they were when the set was loaded."""
    info: dict[str, Any]
    entries: list[Entry]
    dataset: Dataset
    trust: bool
    models: dict[str, Model] = field(default_factory=dict)

    def open(self, entries: Sequence[Entry]) -> list[Model]:
        backends = self.info["backends"]
        if absent := [entry.label for entry in entries if entry.label not in backends]:
            raise _NotStored(f"{listing(absent)} were not stored with this set.")
        for name in dict.fromkeys(backends[e.label] for e in entries if e.label not in self.models):
            self._open_all_of(name)
        if unopened := [entry.label for entry in entries if entry.label not in self.models]:
            raise ModelError(f"{listing(unopened)} can run only in the Python that saved the set.")
        return [self.models[entry.label] for entry in entries]

    def _open_all_of(self, name: str) -> None:
        folder.check_unchanged(self.path, self.checksums)
        backends = self.info["backends"]
        ids = {e.label: e.model_id for e in self.entries if backends.get(e.label) == name}
        models = registry.backend(name).load(
            self.info[name], self.path / name, ids, self.dataset, trust=self.trust
        )
        self.models |= {model.label: model for model in models}
