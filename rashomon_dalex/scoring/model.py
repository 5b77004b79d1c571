"""What the scorer needs of a fitted model, and of a formula that stands in for it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.data.spelling import marks_of
from rashomon_dalex.scoring.links import Link
from rashomon_dalex.scoring.query import Crossing, Query

Answers = Callable[["Model"], Array]
"""Gives another model's answer to the same query."""


class Unsupported(Exception):
    """The model has no formula that can be computed in process; the message says why."""


@dataclass(eq=False, kw_only=True)
class Formula(ABC):
    link: Link
    float32: bool = False
    """The model itself computes in float32, so that agreement is to that precision."""
    bases: Sequence[Model] = field(default_factory=tuple)

    @abstractmethod
    def raw(self, query: Query, answers: Answers) -> Array: ...

    @abstractmethod
    def raw_crossed(self, query: Crossing, answers: Answers) -> Array: ...

    def answer(self, query: Query, answers: Answers) -> Array:
        if isinstance(query, Crossing):
            return self.link(self.raw_crossed(query, answers))
        return self.link(self.raw(query, answers))

    def split_points(self) -> tuple[Array, Array]:
        """Columns and values at which the answer jumps, those most often reached last."""
        return np.empty(0, dtype=np.int64), np.empty(0)


class Model(ABC):
    """Outputs are in the model's own class order until `in_target_order` is applied."""

    backend: ClassVar[str]
    has_own_predict = True
    """Without one, it is always scored by its formula, whichever engine scores its bases."""
    knows_unseen_levels = False
    takes_users_frames = False
    """It predicts from pandas frames in the user's own dtypes, as dalex would pass them."""

    def __init__(
        self, original: Any, columns: Schema, positions: list[int], model_id: str, family: str
    ) -> None:
        self.original = original
        self.given_explainer: Any = None
        self.function: Callable[[Any, Any], Any] | None = None
        """The user's own predict function."""
        self.function_gives_all_classes = False
        self.columns = columns
        self.positions = positions
        """Where the model's inputs stand among the columns."""
        self.model_id = model_id
        self.family = family
        self.label = model_id
        self.class_order: list[int] = []
        """For each of the target's classes, its place among the model's."""
        self.is_class_order_guessed = False
        """It does not name the classes as the target does, so that rows must show their order."""
        self.is_meaning_known = True
        """The model itself vouches for the scale and class of what it predicts."""
        self.formula: Formula | None = None
        self.why_plain: str | None = None
        self.refuses_missing: Array = np.zeros(len(columns), dtype=bool)
        """For each column, whether a missing value must go to the model's own predict."""
        self._fold_models: dict[int, Model] = {}

    def __getstate__(self) -> dict[str, Any]:
        # What was read from a model stays in memory; a copy reads it again.
        return {**self.__dict__, "formula": None, "why_plain": None, "_fold_models": {}}

    @property
    def batch_key(self) -> Hashable:
        """Models with one key are passed to `predict_together` in one call."""
        return self

    @classmethod
    @abstractmethod
    def predict_together(cls, models: Sequence[Any], rows: Rows) -> list[Array]:
        """Each model's own predictions, rows x outputs."""

    @abstractmethod
    def read(self, sample: Rows) -> Formula:
        """The model as a formula, not yet checked. Raises `Unsupported`."""

    def without_fold(self, fold: int) -> Model:
        """The model as it was trained without this fold of the training rows."""
        if fold not in self._fold_models:
            found = self._fold_models[fold] = self._without_fold(fold)
            found.label, found.class_order = f"{self.label} (fold {fold + 1})", self.class_order
        return self._fold_models[fold]

    def _without_fold(self, fold: int) -> Model:
        raise NotImplementedError

    def has_finer_probabilities(self, rows: Rows) -> bool:
        """Whether it could give probabilities other than 0 and 1, if asked in another way."""
        return False

    def for_explainer(self) -> Any:
        return self.original

    def split_importance(self) -> dict[Hashable, float] | None:
        """Each input's total gain from splits. None for a model without trees."""
        return None

    def formula_covers(self, rows: Rows) -> bool:
        if self.formula is None or np.isnan(rows.x[:, self.refuses_missing]).any():
            return False
        if self.takes_users_frames and marks_of(rows.x).any():
            return False  # a formula has one missing value, where the model may tell None from NaN
        return self.knows_unseen_levels or all(
            len(given.levels) == len(known.levels)
            for given, known in zip(rows.columns, self.columns, strict=True)
        )

    def in_target_order(self, outputs: Array, positive: int) -> Array:
        if len(self.class_order) > 2:
            return outputs[..., self.class_order]
        return outputs if not self.class_order or self.class_order[positive] else 1 - outputs
