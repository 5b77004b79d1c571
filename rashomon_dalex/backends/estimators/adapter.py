"""The adapter for any model with `predict`. Each library's adapter adds what it knows."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.interface import Adapter
from rashomon_dalex.data.columns import level_text
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.errors import InputError, listing
from rashomon_dalex.scoring.model import Formula, Unsupported

PredictFunction = Callable[[Any, Any], Any]
"""Takes the model and a frame, as in dalex."""


def class_codes(n_classes: int) -> list[str]:
    return [str(code) for code in range(n_classes)]


class EstimatorAdapter(Adapter):
    backend = "estimators"
    function: PredictFunction | None = None
    on_one_core: ClassVar[dict[str, Any]] = {}
    """The parameters that keep a learner to one core, where OpenMP's limit does not."""
    made_up_name: ClassVar[str | None] = None
    """A pattern for the names that the library gives to the columns of an array."""

    @classmethod
    def members_of(cls, thing: Any) -> Mapping[str, Any] | None:
        """The models of a collection by label. None for a single model."""
        return None

    @property
    def label(self) -> str:
        return self.family

    @property
    def is_fitted(self) -> bool:
        return getattr(self.original, "__sklearn_is_fitted__", lambda: True)()

    @property
    def family(self) -> str:
        return getattr(self.original, "rashomon_family", None) or type(self.original).__name__

    @property
    def task(self) -> str | None:
        return "classification" if self.classes else None

    @property
    def classes(self) -> list[str] | None:
        """In the order of its probabilities."""
        classes = getattr(self.original, "classes_", None)
        return None if classes is None else [level_text(name) for name in classes]

    def input_names(self) -> list[Hashable] | None:
        names = getattr(self.original, "feature_names_in_", None)
        return None if names is None else list(names)

    @property
    def may_lack_names(self) -> bool:
        """Its `input_names` look like those of a model that was fitted on an array."""
        pattern = self.made_up_name
        return pattern is not None and all(
            re.fullmatch(pattern, str(name)) for name in self.input_names() or ()
        )

    def takes_width(self, n_columns: int) -> bool:
        return n_columns == len(self.input_names() or ())

    @property
    def predicts_probabilities(self) -> bool:
        """If it has classes, `predict` below gives their probabilities and not labels."""
        return hasattr(self.original, "predict_proba")

    @property
    def trains_on_class_codes(self) -> bool:
        """As a learner, it takes the classes only as 0, 1, and so on."""
        return False

    def check(self, label: str, *, has_classes: bool) -> None:
        """Refuse a model that cannot give what the set needs."""
        if not (hasattr(self.original, "predict") or hasattr(self.original, "predict_proba")):
            raise InputError(
                f"{label} has no predict method. "
                "Wrap it in a dalex.Explainer with a predict_function."
            )
        if has_classes and self.classes and not self.predicts_probabilities:
            raise InputError(f"{label} predicts labels only: it has no predict_proba.")

    def predict(self, frame: Any) -> Any:
        """One value a row, or one a class. For two classes, the second's probability will do."""
        if not hasattr(self.original, "predict_proba"):
            return self.original.predict(frame)
        probabilities = np.asarray(self.original.predict_proba(frame))
        return probabilities[:, 1] if probabilities.shape[1:] == (2,) else probabilities

    def read(self, columns: Schema, positions: list[int]) -> Formula:
        """The model as a formula. `positions` says where each input stands among `columns`."""
        raise Unsupported("the engine does not read this kind of model")

    def split_gains(self) -> Array | None:
        """Each input's total gain from splits."""
        return getattr(self.original, "feature_importances_", None)


class FunctionAdapter(EstimatorAdapter):
    """A model behind the user's own predict function, which may rename or derive its columns."""

    def __init__(self, original: Any, function: PredictFunction) -> None:
        super().__init__(original)
        self.function: PredictFunction = function

    @property
    def identity(self) -> Hashable:
        return id(self.original), id(self.function)

    def input_names(self) -> None:
        return None

    def check(self, label: str, *, has_classes: bool) -> None:
        pass

    def predict(self, frame: Any) -> Any:
        return self.function(self.original, frame)

    def read(self, columns: Schema, positions: list[int]) -> Formula:
        raise Unsupported("it has a custom predict function")


def columns_for(
    label: str, adapter: Adapter, available: Sequence[Hashable], by_place: Sequence[Hashable] = ()
) -> list[Hashable]:
    """The columns that a model takes: by their names, else those `by_place`, else all."""
    names: Sequence[Hashable] | None = adapter.input_names()
    if names is None:
        names = by_place or available
    elif (
        isinstance(adapter, EstimatorAdapter)
        and adapter.may_lack_names
        and None in find_inputs(names, available)
    ):
        n_fitted, names = len(names), by_place or available
        if not adapter.takes_width(len(names)):  # some libraries would predict all the same
            raise InputError(
                f"{label} was fitted on {n_fitted} columns without names, and the data has "
                f"{len(names)}. Pass just those, in the order of training, or fit it on a frame."
            )
    found = find_inputs(names, available)
    if absent := [name for name, column in zip(names, found, strict=True) if column is None]:
        raise InputError(
            f"{label} needs the columns {listing(absent)}, which are not predictors in the data."
        )
    return found


def find_inputs(needed: Sequence[Hashable], available: Sequence[Hashable]) -> list[Hashable | None]:
    """The column behind each of a model's names, or None. Some libraries write a space as "_"."""
    by_text = {str(name).replace(" ", "_"): name for name in available}
    by_text |= {str(name): name for name in available}
    return [by_text.get(str(name)) for name in needed]
