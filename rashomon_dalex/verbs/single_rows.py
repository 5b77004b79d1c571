"""Predictions for single rows, and what makes them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

from rashomon_dalex.errors import check_choice, check_count
from rashomon_dalex.explanations.contributions import BACKGROUND_ROWS, contributions
from rashomon_dalex.explanations.grids import GridRule
from rashomon_dalex.explanations.ice import ice
from rashomon_dalex.explanations.prediction import prediction
from rashomon_dalex.explanations.profile_options import sampling_seed
from rashomon_dalex.presentation.results import (
    RashomonContributions,
    RashomonIce,
    RashomonPrediction,
)
from rashomon_dalex.selection.pool import Selection
from rashomon_dalex.verbs.arguments import Frame, Names


class SingleRowVerbs:
    _selection: Selection

    def predict_profile(
        self,
        new_observation: Frame,
        *,
        variables: Names | None = None,
        data: str | Frame = "all",
        grid_points: int = 101,
        variable_splits: Mapping[Hashable, Sequence[Any]] | None = None,
        variable_splits_type: Literal["uniform", "quantiles"] = "uniform",
        trim: float = 0.01,
        center: bool = False,
    ) -> RashomonIce:
        """How each given row's prediction changes as one variable varies: its ICE curves.

        Args:
            new_observation: The rows to explain.
            variables: A name or a list of names; by default all.
            data: The rows that the grids span: "all", "train", "test" or a frame.
            grid_points: The most values on the grid of a numeric variable.
            variable_splits: `{variable: values}`, for grids of your own.
            variable_splits_type: "uniform" spaces a grid evenly, and "quantiles" by the data.
            trim: The share of the rows at each end of a variable that its grid leaves out.
            center: Start each curve at 0.

        Returns:
            A `RashomonIce`, with the members' mean curve and their range for each `row`. `result`
            has dalex's columns, with the row in `_ids_`.

        Example:
            rset.predict_profile(rset.rows("test")[:3], variables="age").plot()
        """
        rule = GridRule.checked(grid_points, variable_splits, variable_splits_type, trim)
        found = ice(
            self._selection,
            new_observation,
            variables=variables,
            data=data,
            rule=rule,
            center=center,
        )
        return RashomonIce.of(found)

    def predict_parts(
        self,
        new_observation: Frame,
        type: Literal["shap"] = "shap",
        *,
        data: str | Frame = "all",
        N: int | None = BACKGROUND_ROWS,
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> RashomonContributions:
        """What each variable contributes to each given row's prediction: its SHAP values.

        Args:
            new_observation: The rows to explain.
            type: Only "shap", as in dalex.
            data: The rows to compare with: "all", "train", "test" or a frame.
            N: How many of those to sample; None takes all.
            random_state: The seed of that sample. None draws one.
            verbose: Show a progress bar.

        Returns:
            A `RashomonContributions`, with the members' mean contribution, their range, and the
            share that agree on its sign. `to_frame("predictions")` adds the baselines. `result`
            has `_ids_`, `variable_name`, `variable_value`, `contribution`, `lower`, `upper`,
            `best`, `sign_agreement` and `sampling_error`.

        Example:
            rset.predict_parts(rset.rows("test")[:1]).plot()
        """
        check_choice("type", type, ["shap"])
        size, seed = None if N is None else check_count("N", N), sampling_seed(random_state)
        found = contributions(
            self._selection, new_observation, data=data, size=size, seed=seed, verbose=verbose
        )
        return RashomonContributions.of(found)

    def predict(self, data: str | Frame) -> RashomonPrediction:
        """The members' mean prediction for each row, and their range.

        Args:
            data: A frame, or "train", "test" or "all" for the set's own rows.

        Returns:
            A `RashomonPrediction`. For classes it also has the predicted `label`, and whether that
            depends on the member (`ambiguous`), whose mean is `ambiguity`. `result` has `_ids_`,
            `prediction`, `lower`, `upper` and `best`.
        """
        return RashomonPrediction.of(prediction(self._selection, data))
