"""All that the rest of the package knows of a model's library.

A `Backend` turns what users pass into an `Adapter` for each model. Once the data is known, it binds
those into `Model`s, which the scorer uses. A `Trainer` makes such models from a checked plan.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path
from typing import Any, ClassVar, Protocol

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.partitions import Partition
from rashomon_dalex.data.remote import Remote
from rashomon_dalex.data.target import Target
from rashomon_dalex.scoring.model import Model


class NoRecordedScores(Exception):
    """Models have no cross-validation scores that compare. The message says why."""


def libraries_of(thing: Any) -> list[str]:
    """The packages of an object's class and its parents, without importing any."""
    return list(dict.fromkeys(kind.__module__.split(".")[0] for kind in type(thing).__mro__))


def distinct_labels(labels: Sequence[str]) -> list[str]:
    """Labels that repeat get a number."""
    repeats, taken, distinct = Counter(labels), set(labels), []
    for label in labels:
        numbered = (f"{label}_{k}" for k in count(1))
        distinct.append(
            label if repeats[label] == 1 else next(n for n in numbered if n not in taken)
        )
        taken.add(distinct[-1])
    return distinct


class Adapter(ABC):
    """What a fitted model says about itself, before it is matched with data."""

    backend: ClassVar[str]

    def __init__(self, original: Any) -> None:
        self.original = original

    @property
    @abstractmethod
    def label(self) -> str:
        """Its name if the user gives none."""

    @property
    @abstractmethod
    def task(self) -> str | None:
        """ "regression", "classification", or None if the model does not say."""

    @abstractmethod
    def input_names(self) -> list[Hashable] | None:
        """The columns that it takes, in its order. None if it does not know their names."""

    @property
    def identity(self) -> Hashable:
        """Equal for adapters of the same model."""
        return id(self.original)

    def categorical_inputs(self) -> set[str]:
        """Inputs that it treats as categories, even if they hold numbers."""
        return set()

    def unexplained_inputs(self) -> dict[str, str]:
        """Inputs that are no predictors, such as an offset, each with the reason."""
        return {}

    def target_name(self) -> str | None:
        return None

    def training_data(self) -> Any:
        """The rows that it was trained on, if it still has them."""
        return None


class ClusterOutcomes(Protocol):
    """The target of rows on a cluster. Predictions are expressions that stay there too."""

    def constant(self, outputs: Array) -> list[str]: ...

    def predicted(self, model: Any) -> AbstractContextManager[list[str]]: ...

    def binned(self, predictions: list[str]) -> tuple[Array, Array, Array]: ...

    def of_numbers(self, predictions: list[str], smallest: float) -> dict[str, Any]: ...

    def of_classes(self, predictions: list[str], smallest: float) -> dict[str, Any]: ...


class Backend(ABC):
    name: ClassVar[str]
    """Also the key of its record in a saved set, and its subfolder there."""

    @abstractmethod
    def members_of(self, thing: Any) -> Sequence[Any] | Mapping[str, Any] | None:
        """The models of a collection, such as an AutoML run. None for a single model."""

    @abstractmethod
    def adapt(self, original: Any) -> Adapter: ...

    @abstractmethod
    def bind(
        self, adapters: Mapping[str, Any], inputs: Mapping[str, list[Hashable]], dataset: Dataset
    ) -> tuple[list[Model], list[str]]:
        """Models over the dataset's columns, and notes on how the two fit. Keys are labels."""

    @abstractmethod
    def save(self, models: Sequence[Any], folder: Path) -> tuple[dict[str, Any], dict[str, str]]:
        """A JSON record for `load` and, by label, why any model could not be stored."""

    @abstractmethod
    def load(
        self,
        record: dict[str, Any],
        folder: Path,
        model_ids: Mapping[str, str],
        dataset: Dataset,
        *,
        trust: bool,
    ) -> list[Model]:
        """The stored models among `model_ids`, whose keys are labels."""

    def recorded_scores(self, models: Sequence[Any], metric: str, target: Target) -> Array:
        """The scores from the models' own cross-validation."""
        raise NoRecordedScores(f"{models[0].label} has no cross-validation scores")

    def open_frame(self, frame: Any, *, may_stay_remote: bool) -> Any:
        """One of the library's own frames as a pandas frame or, if it is large, a `Remote`."""
        return frame

    def with_target(self, frame: Remote, y: Any) -> tuple[Remote, str]:
        """A remote frame joined with a frame of one column, and that column's name."""
        raise NotImplementedError

    def cluster_outcomes(self, partition: Partition, target: Target) -> ClusterOutcomes:
        raise NotImplementedError


class Trainer(ABC):
    """Its options were checked when it was made."""

    n_folds: int
    seed: int
    takes_constant_columns = False
    """Constant and empty columns are passed on, as a learner may name them."""

    @property
    def task(self) -> str | None:
        """ "regression" or "classification", if it can train only one of the two."""
        return None

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """What a set records of the training, as JSON."""

    def check(self, dataset: Dataset) -> None:  # noqa: B027
        """Refuse data that does not suit the options."""

    @abstractmethod
    def train(
        self, dataset: Dataset, folds: Array, *, verbose: bool
    ) -> tuple[list[Model], list[str]]:
        """Labelled models, each able to give itself `without_fold`, and notes on the run."""
