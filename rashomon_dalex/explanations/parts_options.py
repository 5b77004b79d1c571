"""The arguments of `model_parts`, checked against the data alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError, check_choice, check_count, check_number
from rashomon_dalex.explanations.cross_fitting import HELD_OUT
from rashomon_dalex.explanations.profile_options import sampling_seed
from rashomon_dalex.selection.metrics import METRICS, Metric, choose_metric

BY_LOSS = ["variable_importance", "difference", "ratio", "conditional"]
MOST_ROUNDS = 1000
AUTO_SCORED_ROWS, FEWEST_AUTO_ROUNDS = 100_000, 3


@dataclass(frozen=True, eq=False)
class PartsOptions:
    type: str
    blocks: dict[str, list[int]]
    """The positions of the columns that move together, by their name in the result."""
    metric: Metric | None
    """None for the set's own."""
    sources: list[Any]
    """Each is a value of `data`."""
    N: Any
    rounds: int
    rounds_are_auto: bool
    level: float
    seed: int
    verbose: bool

    @classmethod
    def checked(
        cls,
        dataset: Dataset,
        *,
        type: Any,
        loss_function: Any,
        variables: Any,
        variable_groups: Any,
        N: Any,
        B: Any,
        data: Any,
        level: Any,
        random_state: Any,
        verbose: bool,
    ) -> PartsOptions:
        check_choice("type", type, [*BY_LOSS, "impurity", "shap"])
        if type not in BY_LOSS and (loss_function or variable_groups):
            raise InputError(f"loss_function and variable_groups do not apply to type={type!r}.")
        if type == "impurity" and data is not None:
            raise InputError(
                "type='impurity' takes no data=: split-based importance is recorded while the "
                "trees grow, so it can only describe the training rows."
            )
        if N is not None and not (isinstance(N, str) and N == "auto"):
            check_count("N", N)
        sources = _sources(HELD_OUT if data is None else data)
        if type not in BY_LOSS:
            sources = ["test" if data is None else data]
        for source in sources:
            if isinstance(source, str):
                check_choice(
                    "data", source, [HELD_OUT] * (type in BY_LOSS) + ["train", "test", "all"]
                )
        usual, fewest = (5, 2) if type == "conditional" else (10, 1)
        return cls(
            type,
            _blocks(dataset, variables, variable_groups),
            _metric(dataset, type, loss_function),
            sources,
            N,
            check_count("B", usual if B is None else B, fewest, MOST_ROUNDS),
            B is None and isinstance(sources[0], str) and sources[0] == HELD_OUT,
            check_number("level", level, 0, 1, ends="()"),
            sampling_seed(random_state),
            verbose,
        )

    def for_rows(self, n_rows: int) -> PartsOptions:
        """Many rows get fewer rounds by default, as their intervals are narrow anyway."""
        if not self.rounds_are_auto:
            return self
        affordable = max(AUTO_SCORED_ROWS // n_rows, FEWEST_AUTO_ROUNDS)
        return replace(self, rounds=min(self.rounds, affordable))

    @property
    def positions(self) -> list[int]:
        return [j for block in self.blocks.values() for j in block]


def _blocks(dataset: Dataset, variables: Any, variable_groups: Any) -> dict[str, list[int]]:
    if variable_groups is None:
        return {str(dataset.columns[j].name): [j] for j in dataset.positions(variables)}
    if not isinstance(variable_groups, Mapping) or not variable_groups or variables is not None:
        raise InputError(
            "variable_groups must map names to lists of variables, and replaces variables."
        )
    return {str(name): dataset.positions(members) for name, members in variable_groups.items()}


def _metric(dataset: Dataset, type: str, loss_function: Any) -> Metric | None:
    weighted = dataset.weights_name is not None
    given = loss_function and choose_metric(loss_function, dataset.target, weighted=weighted)
    if type != "conditional":
        return given
    if given not in (None, METRICS["mse"], METRICS["brier"]):
        raise InputError(
            "Conditional importance is in squared error (for classes, the Brier score), the loss "
            "under which its test holds. Leave out loss_function."
        )
    return METRICS["brier" if dataset.target.classes else "mse"]


def _sources(data: Any) -> list[Any]:
    if isinstance(data, str):
        return ["test", "train"] if data == "both" else [data]
    is_list = isinstance(data, list | tuple) and data and all(isinstance(d, str) for d in data)
    return list(dict.fromkeys(data)) if is_list else [data]
