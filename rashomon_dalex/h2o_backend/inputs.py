"""Users' H2O objects, checked against their data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from h2o.automl._base import H2OAutoMLBaseMixin
from h2o.grid import H2OGridSearch

from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError, listing
from rashomon_dalex.h2o_backend import rest, server
from rashomon_dalex.h2o_backend.frames import download
from rashomon_dalex.h2o_backend.large_frames import open_frame
from rashomon_dalex.h2o_backend.missing_levels import FROM_PANDAS, missing_spellings
from rashomon_dalex.h2o_backend.model import H2OModel, describe
from rashomon_dalex.h2o_backend.ownership import all_keys

TASKS = {"Regression": "regression", "Binomial": "classification", "Multinomial": "classification"}


def models_of(search: Any) -> list[Any]:
    """The models of an AutoML run or a grid; a single model as a list."""
    if isinstance(search, H2OGridSearch):
        return list(search.models or ())
    if not isinstance(search, H2OAutoMLBaseMixin):
        return [search]
    if search.leaderboard is None:
        return []
    return [
        rest.model(name) for name in download(search.leaderboard.frame_id)["model_id"].to_pylist()
    ]


def task_of(model: Any) -> str:
    if not model._model_json:
        raise InputError("An H2O model has not been trained yet.")
    server.connection()  # refuses an unsupported version
    description = describe(model)
    category = description.output["model_category"]
    if category not in TASKS:
        raise InputError(f"{model.model_id} is a {category} model, not a regression or classifier.")
    if description.algo == "psvm":
        raise InputError(f"{model.model_id} predicts labels only: H2O's SVM has no probabilities.")
    return "regression" if description.is_fractional else TASKS[category]


def training_data(model: Any) -> Any:
    frame = describe(model).parameters["training_frame"]
    if frame is None or frame["name"] not in all_keys():
        raise InputError(f"Pass data=: the training frame of {model.model_id} is gone.")
    return open_frame(frame["name"])


def short_label(model_id: str) -> str:
    """`GBM_grid_1_AutoML_1_20270102_161738_model_2` becomes `GBM_grid1_2`."""
    label = re.sub(r"_AutoML_\d+_\d{8}_\d+", "", model_id)
    label = re.sub(r"_grid_(\d+)_model_", r"_grid\1_", label)
    label = re.sub(r"^StackedEnsemble_(All|Best)(?:Models|OfFamily)(?:_1$)?", r"Ensemble_\1", label)
    return re.sub(r"^Grid_([A-Za-z]+)_.*_model(_\d+)$|_model_python_\d+_\d+$", r"\1\2", label)


def adopt(originals: Sequence[Any], dataset: Dataset) -> tuple[list[H2OModel], list[str]]:
    """The models behind the scoring seam, and notes on levels that they do not know."""
    known: dict[str, H2OModel] = {}
    notes: dict[str, str] = {}
    spellings = missing_spellings(dataset)
    for original in originals:
        if original.model_id in known:
            raise InputError(f"The model {original.model_id} is given twice.")
        description = replace(describe(original), missing_spellings=spellings)
        model = known[original.model_id] = H2OModel(description, dataset.columns, known, original)
        classes, expected = description.classes, dataset.target.classes
        if description.is_fractional and expected == ("0", "1"):
            classes = list(expected)  # the share is then the probability of 1
        if len(classes) == 2 and expected == ("0", "1") and not set(classes) & set(expected):
            # dalex needs y as 0 and 1, and takes 1 for the model's second class.
            classes, model.class_is_assumed = list(expected), True
        if [name for name in expected if name not in classes] or len(classes) != len(expected):
            raise InputError(
                f"{original.model_id} predicts {_outcome(classes)}, but "
                f"{dataset.target.name!r} is taken as {_outcome(expected)}. "
                "Pass the target as the model was trained on it."
            )
        model.class_order = [classes.index(name) for name in expected]
        notes |= _unknown_levels(model, dataset) | _merged_levels(model, dataset)
    return list(known.values()), list(notes.values())


def _outcome(classes: Sequence[str]) -> str:
    return f"the classes {listing(classes)}" if classes else "numbers"


def _merged_levels(model: H2OModel, dataset: Dataset) -> dict[str, str]:
    notes = {}
    for name, j in model.description.positions(dataset.columns).items():
        levels = model.description.missing_levels(name)
        kinds = [level for level in levels if level in FROM_PANDAS]
        if len(kinds) > 1 and np.isnan(dataset.rows.x[:, j]).any():
            notes[f"{name}, missing"] = (
                f"H2O made the levels {listing(kinds)} of the missing values of {name!r}. All "
                f"get the prediction for {levels[0]!r}. Train with one kind of missing value."
            )
    return notes


def _unknown_levels(model: H2OModel, dataset: Dataset) -> dict[str, str]:
    notes = {}
    for name, j in model.description.positions(dataset.columns).items():
        column, domains = dataset.columns[j], model.description.domains
        if name not in domains or not column.is_categorical:
            continue
        if domains[name] is None:
            raise InputError(
                f"Column {name!r} holds categories, but {model.model_id} takes numbers."
            )
        domain, texts = set(domains[name] or ()), model.description.spelled(column)
        if domain.issuperset(texts):
            continue
        values = dataset.rows.x[:, j]
        present = [texts[int(code)] for code in np.unique(values[~np.isnan(values)])]
        if unknown := [text for text in present if text not in domain]:
            if len(unknown) == len(present):
                raise InputError(
                    f"Column {name!r} has the levels {listing(present, 5)}, but {model.model_id} "
                    f"was trained on {listing(sorted(domain), 5)}. Spell them as in training."
                )
            notes[name] = (
                f"Training lacked these levels of {name!r}, which get H2O's prediction for an "
                f"unseen level: {listing(unknown, 5)}."
            )
    return notes
