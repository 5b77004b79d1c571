"""The target column: the task, its classes, and which prediction is shown."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column, level_text, plain
from rashomon_dalex.errors import InputError, check_choice, listing
from rashomon_dalex.limits import MAX_CLASSES, check_limit


@dataclass(frozen=True)
class Target:
    """Predictions have one output, or one per class where there are more than two."""

    name: str
    classes: tuple[str, ...] = ()
    positive: int = 0
    only_positive: bool = False
    label: str | None = None
    """What the data calls the target in words."""

    @classmethod
    def describe(cls, y: pd.Series, task: str | None, positive_class: Any) -> Target:
        """`y` has no missing values."""
        check_choice("task", task, [None, "regression", "classification"])
        name, distinct = str(y.name), y.nunique()
        if distinct < 2:
            raise InputError(f"The target {name!r} has {distinct} distinct values: too few.")
        kind = Column.describe(y).kind
        if kind == "date":
            raise InputError(f"The target {name!r} holds dates. Turn it into numbers or classes.")
        if task == "regression" or (task is None and kind == "numeric" and distinct > 2):
            if positive_class is not None:
                raise InputError(
                    f"positive_class={positive_class!r} was given, but {name!r} is a regression "
                    "target. Pass task='classification' if its values are classes."
                )
            return cls(name)
        check_limit(f"Classes of {name!r}", distinct, MAX_CLASSES, "Is it the right column?")
        present = pd.Categorical(plain(y)).remove_unused_categories().categories
        classes = tuple(level_text(level) for level in present)
        if positive_class is None:
            return cls(name, classes, len(classes) - 1)
        if level_text(positive_class) not in classes:
            raise InputError(
                f"positive_class={positive_class!r} is not a class of {name!r}. "
                f"The classes are {listing(classes)}."
            )
        return cls(name, classes, classes.index(level_text(positive_class)), only_positive=True)

    @property
    def task(self) -> str:
        return {0: "regression", 2: "binary"}.get(len(self.classes), "multiclass")

    @property
    def n_outputs(self) -> int:
        return len(self.classes) if self.task == "multiclass" else 1

    @property
    def main_output(self) -> int:
        return self.positive if self.task == "multiclass" else 0

    @property
    def shown(self) -> slice:
        """The outputs that results hold."""
        if self.only_positive:
            return slice(self.main_output, self.main_output + 1)
        return slice(0, self.n_outputs)

    @property
    def shown_classes(self) -> tuple[str, ...]:
        """The values of a result's `class` column; it has none below three classes."""
        return self.classes[self.shown] if self.task == "multiclass" else ()

    @property
    def response(self) -> str:
        """What a prediction is, in words fit for an axis."""
        name = self.label or self.name
        if not self.classes:
            return f"Predicted {name}"
        shown = "class" if len(self.shown_classes) > 1 else self.classes[self.positive]
        return f"P({name} = {shown})"

    def encode(self, y: pd.Series) -> Array:
        if not self.classes:
            return Column(self.name, "numeric", np.float64).encode(y)[1]
        column, codes = Column(self.name, "categorical", object, self.classes).encode(y)
        if unknown := column.texts[len(self.classes) :]:
            raise InputError(
                f"{self.name!r} has the values {listing(unknown)}, "
                f"but the classes are {listing(self.classes)}."
            )
        return codes

    def outcomes(self, y: Array) -> Array:
        """Rows x outputs: what a perfect model would predict."""
        if self.task == "multiclass":
            return y[:, None] == np.arange(self.n_outputs)
        return self.observed(y)[:, None]

    def observed(self, y: Array) -> Array:
        """The encoded target on the scale of the main output: 0 or 1 for classes."""
        return (y == self.positive).astype(np.int64) if self.classes else y
