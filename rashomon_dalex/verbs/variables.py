"""Which variables matter, and which interact."""

from collections.abc import Mapping
from typing import Literal

from rashomon_dalex.explanations import importance
from rashomon_dalex.explanations.interactions import InteractionOptions, interactions
from rashomon_dalex.explanations.parts_options import PartsOptions
from rashomon_dalex.explanations.shuffling import by_shuffling
from rashomon_dalex.presentation.results import RashomonImportance, RashomonInteractions
from rashomon_dalex.selection.pool import Selection
from rashomon_dalex.verbs.arguments import Frame, Loss, Names, SampleSize, arguments_of


class VariableVerbs:
    _selection: Selection

    def model_parts(
        self,
        type: Literal[
            "variable_importance", "difference", "ratio", "conditional", "impurity", "shap"
        ] = "variable_importance",
        *,
        loss_function: Loss | None = None,
        variables: Names | None = None,
        variable_groups: Mapping[str, Names] | None = None,
        N: SampleSize = "auto",
        B: int | None = None,
        data: str | Frame | None = None,
        level: float = 0.95,
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> RashomonImportance:
        """How much each variable matters, with confidence intervals and tests.

        Shuffling a variable shows how much the models rely on it. `type="conditional"` asks
        instead whether it adds anything to the other variables, which clears a mere correlate of a
        cause. An interval is for the fitted models' mean importance on new rows.

        Args:
            type: "variable_importance" is dalex's loss after shuffling, "difference" its rise and
                "ratio" its ratio. "conditional" is the rise in squared error when a variable is
                redrawn given the others. "impurity" (the share of the trees' gain) and "shap" (the
                mean absolute SHAP value) have no intervals.
            loss_function: A metric's name, or a function of the observed and the predicted values,
                which gets no intervals. By default the set's metric, or 1 less it.
            variables: A name or a list of names; by default all.
            variable_groups: `{name: variables}`, to shuffle or redraw each group as one.
            N: How many rows to sample; None takes all. "auto" takes 10,000, more of a larger
                table, 1,000 where a member is not scored in process, and 200 for "shap".
            B: How many times each variable is shuffled (by default 10) or redrawn (5). On the
                "held_out" rows of a large table, the default falls as low as 3.
            data: By default "held_out": the test rows and, where there are fold models, each
                training row with the models that never saw it. "test" gives dalex's numbers, and
                is the default of "shap". Also "train", "all", "both" (test beside training rows)
                or a frame with the target.
            level: The level of the confidence intervals.
            random_state: The seed of the sample and of the shuffles. None draws one.
            verbose: Show a progress bar.

        Returns:
            A `RashomonImportance`. Its `to_frame()` has `variable`, `estimate`, `conf_low`,
            `conf_high`, `p_value` (one-sided: does the loss rise?), `q_value` (the false discovery
            rate), and the range of the members' values and ranks. For the default type these are
            losses, while `to_frame("increases")`, `summary()` and `plot()` show their rise.
            `result` has dalex's `dropout_loss`, `_full_model_` and `_baseline_`. With "shap",
            `to_frame("values")` has the points of a beeswarm.

        References:
            Fisher, Rudin and Dominici (2019), Journal of Machine Learning Research 20(177).
            Watson and Wright (2021), doi:10.1007/s10994-021-06030-6.

        Example:
            rset = rashomon_dalex.automl(dalex.datasets.load_titanic(), "survived")
            importance = rset.model_parts("conditional")
            print(importance.summary())
            importance.plot(path="figure3.pdf")
        """
        options = PartsOptions.checked(self._selection.dataset, **arguments_of(locals()))
        measure = {"impurity": importance.by_impurity, "shap": importance.by_shap}
        return RashomonImportance.of(measure.get(type, by_shuffling)(self._selection, options))

    def model_interactions(
        self,
        variables: Names | None = None,
        *,
        scale: Literal["link", "response"] = "link",
        data: str | Frame = "all",
        N: SampleSize = "auto",
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> RashomonInteractions:
        """Which pairs of variables interact, how strongly, and whether held-out rows confirm it.

        Args:
            variables: Those to pair; by default all. A single name is paired with the others. Of
                more than ten, only the ten that interact most are paired.
            scale: For classes, "link" looks for interactions in the log-odds, as a logistic
                regression would, and "response" in the probabilities. Numbers have one scale.
            data: The rows to average over: "all", "train", "test" or a frame. The test always uses
                the set's own held-out rows.
            N: How many rows to sample, up to 2,000; "auto" takes 200. Time grows with its square.
            random_state: The seed of the samples. None draws one.
            verbose: Show a progress bar.

        Returns:
            A `RashomonInteractions`. Its `to_frame()` has a row for each pair, strongest first:
            `variable`, `other`, `estimate` (the interaction's share of the predictions' variance),
            `h2` (Friedman's H²), the members' range, and `p_value` and `q_value` of the test that
            the pair adds to an additive model. `to_frame("variables")` has each variable's
            interaction with all others.

        References:
            Friedman and Popescu (2008), doi:10.1214/07-AOAS148.

        Example:
            rset = rashomon_dalex.automl(dalex.datasets.load_titanic(), "survived")
            print(rset.model_interactions().summary())
            rset.model_profile(variables=[("age", "class")]).interaction_only().plot()
        """
        options = InteractionOptions.checked(self._selection.dataset, **arguments_of(locals()))
        return RashomonInteractions.of(interactions(self._selection, options))
