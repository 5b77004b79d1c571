"""The Rashomon set: its members, its facts and its files."""

from collections.abc import Hashable
from dataclasses import asdict, replace
from functools import cached_property
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.labels import Labels
from rashomon_dalex.presentation.methods import methods
from rashomon_dalex.presentation.results import Result
from rashomon_dalex.results.table import Table
from rashomon_dalex.selection import storage
from rashomon_dalex.selection.assembly import rank_fitted
from rashomon_dalex.selection.member_explainers import explainer
from rashomon_dalex.selection.pool import Selection
from rashomon_dalex.selection.set_facts import SetFacts
from rashomon_dalex.selection.tolerance import check_epsilon, select
from rashomon_dalex.verbs import Checks, Verbs
from rashomon_dalex.verbs.arguments import (
    Epsilon,
    EpsilonType,
    Frame,
    Loss,
    SampleSize,
    Target,
    Task,
)


class RashomonSet(Verbs, Checks):
    """The models whose score on held-out rows is within ε of the best.

    `automl` and `fit` make one. Call this class itself for models that are already fitted; their
    intervals then rest on the test rows alone.

    Args:
        models: An `H2OAutoML`, an H2O grid, or a list or `{label: model}` dict of H2O models,
            models of other libraries and dalex Explainers, mixed freely. One that is given twice
            counts once. An Explainer must predict the probability of `positive_class` (of three or
            more classes, a column for each), or the target on its own scale; others are refused.
        data, y: The training rows and the target. By default the Explainers' data, or H2O's
            training frame. For an H2O model with named classes, 1 means its second class.
        test: The rows that rank the models: a frame or `(X, y)`; or "own" if all Explainers hold
            the same held-out rows, whose `weights` then count. Without it, only H2O models that
            were cross-validated on the same rows can be ranked.
        weights, metric, epsilon, epsilon_type, check_calibration, task, positive_class: As in
            `automl`.

    Example:
        rset = rashomon_dalex.RashomonSet({"forest": forest, "glm": glm}, train, "y", test=test)
    """

    def __init__(
        self,
        models: Any,
        data: Frame | None = None,
        y: Target | None = None,
        *,
        test: Frame | None = None,
        weights: Hashable | None = None,
        metric: Loss | None = None,
        epsilon: Epsilon = 0.05,
        epsilon_type: EpsilonType = "relative",
        check_calibration: bool = True,
        task: Task | None = None,
        positive_class: Hashable | None = None,
    ) -> None:
        check_epsilon(epsilon, epsilon_type)
        pool = rank_fitted(
            models,
            data,
            y,
            test=test,
            weights=weights,
            task=task,
            positive_class=positive_class,
            metric=metric,
            check_calibration=check_calibration,
        )
        self._selection = select(pool, epsilon, epsilon_type)

    @classmethod
    def _of(cls, selection: Selection) -> RashomonSet:
        rset = cls.__new__(cls)
        rset._selection = selection
        return rset

    @property
    def _dataset(self) -> Dataset:
        return self._selection.dataset

    @property
    def leaderboard(self) -> Table:
        """All models, best first: `label`, `model_id`, `family`, `score` and `in_set`.

        `excluded` says why a model is no member at any ε. Such models stand last.
        """
        return Table.of(self._selection.leaderboard(), (), ())

    @cached_property
    def explainers(self) -> dict[str, Any]:
        """`{label: dalex.Explainer}` of the members, best first.

        Each holds the test rows (else the training rows), or the data of the Explainer you gave.
        """
        selection = self._selection
        selection.scorer.engines()  # reads all members together
        return {
            e.label: explainer(selection.scorer_for([e]), selection.dataset)
            for e in selection.members
        }

    @property
    def best(self) -> str:
        """The best model's label. `len(rset)` is the number of members."""
        return self._selection.members[0].label

    @property
    def ratio(self) -> float:
        """The share of all models that are in the set."""
        return len(self) / len(self._selection.pool.entries)

    @property
    def epsilon(self) -> float:
        """The tolerance, which after "auto" is the one that was chosen."""
        return self._selection.epsilon

    @property
    def info(self) -> dict[str, Any]:
        """The target, metric, ε and scores; under "training", the settings and seed of `automl`."""
        return asdict(self.facts)

    @property
    def facts(self) -> SetFacts:
        """`info`, with an attribute for each key."""
        return self._selection.facts()

    @property
    def entry_epsilons(self) -> pd.Series:
        """By label, the smallest ε that admits each model. Excluded models are left out."""
        epsilons = self._selection.entry_epsilons()
        return pd.Series(epsilons, self.leaderboard["label"][: len(epsilons)], name="epsilon")

    @property
    def engines(self) -> pd.DataFrame:
        """What scores each member: "in-process", "predict" or "mixed", with the reason."""
        scorer = self._selection.scorer
        return pd.DataFrame(
            scorer.engines(), pd.Index(scorer.labels, name="label"), ["engine", "reason"]
        )

    @property
    def has_fold_models(self) -> bool:
        """Whether confidence bands use every row, through fold models, and not just test rows."""
        return self._selection.pool.folds is not None

    def __len__(self) -> int:
        return len(self._selection.members)

    def with_epsilon(
        self, epsilon: Epsilon, epsilon_type: EpsilonType | None = None
    ) -> RashomonSet:
        """Another set over the same models. Nothing is trained again.

        Args:
            epsilon: The new tolerance, or "auto", as in `automl`.
            epsilon_type: "relative" or "absolute"; by default as before.
        """
        own = self._selection
        return self._of(select(own.pool, epsilon, epsilon_type or own.epsilon_type, own.engine))

    def with_engine(self, engine: Literal["auto", "predict"]) -> RashomonSet:
        """The same set, scored in another way.

        Args:
            engine: "auto" computes a model's predictions in this process wherever that gives the
                same numbers. "predict" always calls the model's own.
        """
        return self._of(replace(self._selection, engine=engine))

    def rows(
        self, data: str | Frame = "all", *, N: SampleSize = None, random_state: int = 0
    ) -> pd.DataFrame:
        """The rows that a verb uses, with the target and any weights.

        Args:
            data: "all" (the training rows, then the test rows), "train", "test" or a frame.
            N: How many to sample; None takes all.
            random_state: The seed of that sample.
        """
        dataset = self._selection.dataset
        rows = UsedRows.of(self._selection, data, self._selection.sample_size(N), random_state).rows
        frame, target = rows.to_frame(), dataset.target
        if rows.weights is not None:
            frame[dataset.weights_name] = rows.weights
        if rows.y is not None:
            y = (
                pd.Categorical.from_codes(rows.y.astype(int), target.classes)
                if target.classes
                else rows.y
            )
            frame.insert(frame.shape[1], target.name, y, allow_duplicates=True)
        return frame

    def summary(self) -> Table:
        """The leaderboard, printed with the set's size, its best score and any notes.

        `stability` is the share of resamples of the test rows in which ε admits a model.
        """
        board = self._selection.leaderboard().set_index("label").drop(columns="model_id")
        board = board if self._selection.pool.excluded else board.drop(columns="excluded")
        title = f"Rashomon set: {self._selection.dataset.target.response}"
        header = [title, *wording.set_lines(self.facts, self.best)]
        if (stability := self._selection.stability()) is not None and len(board) > 1:
            board.insert(3, "stability", stability.round(2))
            header.append(wording.stability_line(stability, len(self)))
        return Table.of(board, header, self._selection.notes())

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def methods(self, *results: Result) -> str:
        """A paragraph for a paper's methods section, with its references.

        It gives the rows, the split, the folds, the models, ε, the seed and the versions.

        Args:
            results: Those that the paper shows, whose estimators and intervals it then describes.
                Without any, it describes the defaults.

        Example:
            print(rset.methods(rset.model_profile(), rset.model_parts("conditional")))
        """
        for result in results:
            if not isinstance(result, Result) or not _same_set(result.facts.set, self.facts):
                raise InputError("methods takes results of this set, at the same ε.")
        return methods(self._selection, results)

    def report(
        self,
        path: str | PathLike[str],
        *,
        overwrite: bool = False,
        labels: Labels | None = None,
        **options: Any,
    ) -> Path:
        """Write one HTML file for a colleague, which works offline.

        Args:
            path: The file to write.
            overwrite: Replace the file if it exists.
            labels: Names for variables and levels, as in a result's `with_labels`.
            options: Those of `model_profile`, for single variables.

        Returns:
            The path.
        """
        from rashomon_dalex.presentation.report.page import write_report  # plotly loads slowly

        write_report(self, Path(path), options, labels, overwrite=overwrite)
        return Path(path)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write a folder that `rashomon_dalex.load` opens: the data, the ranking and the models.

        Args:
            path: The folder to write.
            overwrite: Replace saved work that is there. Your own files in the folder stay.

        Returns:
            The path.
        """
        storage.save(self._selection, Path(path), overwrite=overwrite)
        return Path(path)


def _same_set(recorded: SetFacts | None, own: SetFacts) -> bool:
    """Labels may have renamed the target, and R or a file changed the types of the settings."""
    marks = attrgetter("size", "n_models", "best_score", "n_ranking_rows")
    return recorded is not None and marks(recorded) == marks(own)
