"""All the models, ranked; and the near-best among them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import check_choice, check_count, listing
from rashomon_dalex.inference.model_confidence import loss_errors
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.scoring.scorer import Scorer
from rashomon_dalex.selection.metrics import Metric
from rashomon_dalex.selection.set_facts import SetFacts

TIE = 1e-12
AUTO_ROWS_IN_PROCESS = 10_000
AUTO_ROWS_BY_PREDICT = 1_000
AUTO_GROWTH = 0.6
MOST_AUTO_VALUES = 2_000_000
RARE_SHARE = 0.05
RARE_COUNT = 10


class Entry(NamedTuple):
    label: str
    model_id: str
    family: str


@dataclass(frozen=True, eq=False)
class Pool:
    dataset: Dataset
    entries: Sequence[Entry]
    """Best first, as are the scores. Excluded models stand last."""
    open: Callable[[Sequence[Entry]], list[Model]]
    """The models of entries. A loaded set opens its models only when this is called."""
    scores: Array
    metric: Metric
    null_score: float
    """The score of a model with no predictors."""
    ranked_on: str
    """Either "test" or "cross-validation"."""
    training: dict[str, Any] = field(default_factory=dict)
    """The settings and seed of `automl` or `fit`."""
    folds: Array | None = None
    notes: Sequence[str] = ()
    excluded: Mapping[str, str] = field(default_factory=dict)
    """By label, why a model is no member at any ε."""
    miscalibrated: Mapping[str, str] = field(default_factory=dict)
    """By label, how a model that is not excluded is grossly off."""
    beats_null: bool | None = None
    """Whether the best model beats one with no predictors beyond chance. None if unknown."""
    score_covariance: Array | None = None
    """Between the scores, over samples of test rows. None without such rows or a named metric."""

    @property
    def n_eligible(self) -> int:
        """How many of the entries, from the first on, some ε admits."""
        return sum(entry.label not in self.excluded for entry in self.entries)

    def gaps(self, epsilon_type: str, scores: Array | None = None, best: Any = None) -> Array:
        """The smallest ε that admits each score. By default of the entries: inf if excluded."""
        if scores is None:
            is_eligible = np.arange(len(self.scores)) < self.n_eligible
            return np.where(is_eligible, self.gaps(epsilon_type, self.scores), np.inf)
        best = self.scores[0] if best is None else best
        gaps = scores - best
        gaps = -gaps if self.metric.higher_is_better else gaps
        if epsilon_type == "absolute":
            return gaps
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(gaps == 0, 0, gaps / np.abs(best))


def scorer_of(models: Sequence[Model], dataset: Dataset, *, in_process: bool) -> Scorer:
    return Scorer(models, dataset.target, dataset.rows, in_process)


def auto_rows(n_rows: int, n_columns: int) -> int:
    """With a fixed sample, its error would hide all that the models gain from a larger table."""
    grown = AUTO_ROWS_IN_PROCESS * (n_rows / AUTO_ROWS_IN_PROCESS) ** AUTO_GROWTH
    return max(AUTO_ROWS_IN_PROCESS, int(round(min(grown, MOST_AUTO_VALUES / n_columns), -3)))


@dataclass(frozen=True, eq=False)
class Selection:
    """The Rashomon set, as the explanations see it."""

    pool: Pool
    epsilon: float
    epsilon_type: str
    engine: str = "auto"
    epsilon_is_auto: bool = False
    """ε is the least that admits every model that held-out rows cannot tell from the best."""

    def __post_init__(self) -> None:
        check_choice("engine", self.engine, ["auto", "predict"])

    @property
    def dataset(self) -> Dataset:
        return self.pool.dataset

    @cached_property
    def members(self) -> Sequence[Entry]:
        pool = self.pool
        return pool.entries[: self._admits(pool.scores[: pool.n_eligible]).sum()]

    @cached_property
    def scorer(self) -> Scorer:
        return self.scorer_for(self.members)

    def scorer_for(self, entries: Sequence[Entry]) -> Scorer:
        return scorer_of(self.pool.open(entries), self.dataset, in_process=self.engine == "auto")

    def sample_size(self, N: Any, most: int | None = None) -> int | None:
        if not isinstance(N, str) or N != "auto":
            return None if N is None else check_count("N", N)
        in_process = all(engine == "in-process" for engine, _ in self.scorer.engines())
        size = auto_rows(*self.dataset.rows.x.shape) if in_process else AUTO_ROWS_BY_PREDICT
        return min(size, most or size)

    def entry_epsilons(self) -> Array:
        """The smallest ε that admits each model that is not excluded."""
        return self.pool.gaps(self.epsilon_type)[: self.pool.n_eligible] + 0.0  # no −0.0

    def stability(self) -> Array | None:
        """For each model, the share of resamples of the test rows in which this ε admits it."""
        pool, count = self.pool, self.pool.n_eligible
        if pool.score_covariance is None:
            return None
        scores = pool.scores[:count] + loss_errors(pool.score_covariance[:count, :count])
        best = (np.max if pool.metric.higher_is_better else np.min)(scores, axis=1, keepdims=True)
        return np.pad(self._admits(scores, best).mean(axis=0), (0, len(pool.entries) - count))

    def leaderboard(self) -> pd.DataFrame:
        board = pd.DataFrame(self.pool.entries)
        return board.assign(
            score=self.pool.scores,
            in_set=board.index < len(self.members),
            excluded=[self.pool.excluded.get(label) for label in board["label"]],
        )

    def facts(self) -> SetFacts:
        pool, target = self.pool, self.dataset.target
        ranked = self.dataset.partition("test" if pool.ranked_on == "test" else "train")
        return SetFacts(
            target=target.name,
            task=target.task,
            metric=pool.metric.title,
            higher_is_better=pool.metric.higher_is_better,
            epsilon=float(self.epsilon) if np.isfinite(self.epsilon) else None,
            epsilon_type=self.epsilon_type,
            epsilon_is_auto=self.epsilon_is_auto,
            best_score=float(pool.scores[0]),
            worst_score=float(pool.scores[len(self.members) - 1]),
            null_score=pool.null_score,
            beats_null=pool.beats_null,
            ranked_on=pool.ranked_on,
            n_ranking_rows=ranked.n_rows,
            n_models=len(pool.entries),
            size=len(self.members),
            families=dict(Counter(entry.family for entry in self.members).most_common()),
            training=pool.training,
        )

    def notes(self) -> list[str]:
        pool, notes = self.pool, [*self.dataset.notes(), *self.pool.notes]
        notes += self._calibration_notes()
        if len(self.members) == 1 and pool.n_eligible > 1:
            notes.append(
                "The set has one member, so the models cannot disagree. "
                f"ε = {_rounded_up(pool.gaps(self.epsilon_type)[1])} admits a second."
            )
        if pool.beats_null is False:
            n_models = len(pool.entries)
            picking = f" and for picking the best of {n_models} models" * (n_models > 1)
            notes.append(
                f"A model with no predictors ({pool.metric.title} {pool.null_score:.6g}) is not "
                f"clearly worse than the best ({pool.scores[0]:.6g}), allowing for chance"
                f"{picking}. What the members show may be noise, however well they agree."
            )
        elif self._admits(np.array([pool.null_score]))[0]:
            notes.append(
                f"A model with no predictors ({pool.metric.title} {pool.null_score:.6g}) would be "
                "in this set too. The members may have learnt little, however well they agree."
            )
        if classes := self.dataset.target.classes:
            counts = self.dataset.class_counts()
            if counts.min() < max(RARE_SHARE * counts.sum(), RARE_COUNT):
                notes.append(
                    f"Class {classes[counts.argmin()]!r} is rare: {counts.min():,} of "
                    f"{counts.sum():,} rows. The ranking and the curves rest on those few rows."
                )
        return notes

    def _calibration_notes(self) -> list[str]:
        pool, notes = self.pool, []
        if out := [entry.label for entry in pool.entries[pool.n_eligible :]]:
            notes.append(
                f"Excluded at any ε, as their predictions are far off: {listing(out, 5)}. "
                f"For {out[0]}, {pool.excluded[out[0]]}. "
                "Recalibrate them, or keep them with check_calibration=False."
            )
        if off := [entry.label for entry in self.members if entry.label in pool.miscalibrated]:
            notes.append(
                f"These members' predictions are far off: {listing(off, 5)}. "
                f"For {off[0]}, {pool.miscalibrated[off[0]]}. "
                "The curves describe the models, and not the outcome's own level."
            )
        return notes

    def _admits(self, scores: Array, best: Array | None = None) -> Array:
        return self.pool.gaps(self.epsilon_type, scores, best) <= self.epsilon * (1 + TIE) + TIE * (
            self.epsilon_type == "relative" or abs(self.pool.scores[0])
        )


def _rounded_up(value: float) -> str:
    if not np.isfinite(value):
        return "inf"
    unit = 10 ** (np.floor(np.log10(value)) - 2)
    return f"{np.ceil(value / unit) * unit:.3g}"
