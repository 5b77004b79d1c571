"""What the trainer needs of a way to learn."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.layout import Arrays, formula_of, predictions
from rashomon_dalex.backends.fast.sample import Sample
from rashomon_dalex.data.rows import Rows


class Validation(NamedTuple):
    """How a trial fit did on some rows that it did not see."""

    losses: list[float]
    """After each step of the training."""
    predictions: Array
    """At the best step."""


@dataclass(frozen=True)
class Learner(ABC):
    family: ClassVar[str]
    row_share: ClassVar[float] = 1.0
    """Scales how many rows of a large table it gets."""

    @property
    @abstractmethod
    def cost(self) -> float:
        """The time that a fit takes for each row, beside other learners. For the progress bar."""

    @abstractmethod
    def fit(self, sample: Sample, steps: float, seed: int) -> Arrays:
        """`steps` is what trials found best, for a learner that stops early."""

    def trial(self, sample: Sample, parts: Sequence[Rows], seed: int) -> list[Validation]:
        """One fit, validated on each part. No part may affect another's result."""
        formula = formula_of(self.fit(sample, 1, seed), sample.n_levels)
        return [Validation([0.0], predictions(formula, part)) for part in parts]


def has_stalled(losses: Sequence[float], patience: int) -> bool:
    return bool(losses) and len(losses) - 1 - int(np.argmin(losses)) >= patience


def best_steps(validations: Sequence[Validation]) -> int:
    """Where the sum of the losses is least. One that stopped early keeps its last value."""
    longest = max(len(one.losses) for one in validations)
    padded = [one.losses + one.losses[-1:] * (longest - len(one.losses)) for one in validations]
    return 1 + int(np.argmin(np.sum(padded, axis=0)))
