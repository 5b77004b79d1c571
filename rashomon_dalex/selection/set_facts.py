"""What every result records of the set that it describes."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class SetFacts:
    target: str
    task: str
    metric: str
    higher_is_better: bool
    epsilon: float | None
    """None if infinite, which JSON cannot hold."""
    epsilon_type: str
    epsilon_is_auto: bool = False
    best_score: float
    worst_score: float
    """Of the members."""
    null_score: float
    """Of a model with no predictors."""
    beats_null: bool | None = None
    """Whether the best model beats that score beyond chance. None if unknown."""
    ranked_on: str
    n_ranking_rows: int
    n_models: int
    size: int
    families: dict[str, int]
    """How many members each family has."""
    training: dict[str, Any]
    """The settings and seed of `automl` or `fit`."""
