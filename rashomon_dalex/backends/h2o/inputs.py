"""Users' H2O objects, checked against their data."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from h2o.automl._base import H2OAutoMLBaseMixin
from h2o.grid import H2OGridSearch

from rashomon_dalex.backends.h2o import rest, server
from rashomon_dalex.backends.h2o.frames import download
from rashomon_dalex.backends.h2o.large_frames import open_frame
from rashomon_dalex.backends.h2o.missing_levels import FROM_PANDAS, missing_spellings
from rashomon_dalex.backends.h2o.model import H2OModel, describe
from rashomon_dalex.backends.h2o.ownership import all_keys
from rashomon_dalex.backends.interface import Adapter
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError, listing
from rashomon_dalex.scoring.model import Model

TASKS = {"Regression": "regression", "Binomial": "classification", "Multinomial": "classification"}


def models_of(search: Any) -> list[Any] | None:
    """The models of an AutoML run or a grid."""
    if isinstance(search, H2OGridSearch):
        return list(search.models or ())
    if not isinstance(search, H2OAutoMLBaseMixin):
        return None
    if search.leaderboard is None:
        return []
    return [
        rest.model(name) for name in download(search.leaderboard.frame_id)["model_id"].to_pylist()
    ]


class H2OAdapter(Adapter):
    backend = "h2o"

    def __init__(self, original: Any) -> None:
        super().__init__(original)
        if not original._model_json:
            raise InputError("An H2O model has not been trained yet.")
        server.connection()  # refuses an unsupported version
        self._description, name = describe(original), original.model_id
        if (category := self._description.output["model_category"]) not in TASKS:
            raise InputError(f"{name} is a {category} model, not a regression or classifier.")
        if self._description.algo == "psvm":
            raise InputError(f"{name} predicts labels only: H2O's SVM has no probabilities.")

    @property
    def label(self) -> str:
        return short_label(self.original.model_id)

    @property
    def identity(self) -> Hashable:
        return self.original.model_id

    @property
    def task(self) -> str:
        category = self._description.output["model_category"]
        return "regression" if self._description.is_fractional else TASKS[category]

    def input_names(self) -> list[Hashable]:
        return list(self._description.features)

    def categorical_inputs(self) -> set[str]:
        return {name for name in self._description.features if self._description.domains.get(name)}

    def unexplained_inputs(self) -> dict[str, str]:
        offset = self._description.offset
        return {offset: "it is an offset, which keeps each row's own value"} if offset else {}

    def target_name(self) -> str:
        return self._description.response

    def training_data(self) -> Any:
        frame = self._description.parameters["training_frame"]
        if frame is None or frame["name"] not in all_keys():
            raise InputError(f"Pass data=: the training frame of {self.original.model_id} is gone.")
        return open_frame(frame["name"])


def short_label(model_id: str) -> str:
    """`GBM_grid_1_AutoML_1_20270102_161738_model_2` becomes `GBM_grid1_2`."""
    label = re.sub(r"_AutoML_\d+_\d{8}_\d+|_rashomon_[0-9a-f]{16}", "", model_id)
    label = re.sub(r"_grid_(\d+)_model_", r"_grid\1_", label)
    label = re.sub(r"^StackedEnsemble_(All|Best)(?:Models|OfFamily)(?:_1$)?", r"Ensemble_\1", label)
    return re.sub(r"^Grid_([A-Za-z]+)_.*_model(_\d+)$|_model_python_\d+_\d+$", r"\1\2", label)


def adopt(originals: Mapping[str, Any], dataset: Dataset) -> tuple[list[Model], list[str]]:
    """The models behind the scoring seam, and notes on levels that they do not know."""
    known: dict[str, H2OModel] = {}
    notes: dict[str, str] = {}
    spellings = missing_spellings(dataset)
    for label, original in originals.items():
        description = replace(describe(original), missing_spellings=spellings)
        model = known[original.model_id] = H2OModel(description, dataset.columns, known, original)
        model.label = label
        classes, expected = description.classes, dataset.target.classes
        if description.is_fractional and expected == ("0", "1"):
            classes = list(expected)  # the share is then the probability of 1
        if len(classes) == 2 and expected == ("0", "1") and not set(classes) & set(expected):
            # dalex needs y as 0 and 1, and takes 1 for the model's second class.
            classes, model.is_meaning_known = list(expected), False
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
