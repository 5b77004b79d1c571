"""dalex's verbs over a set. Arguments are checked here; the work is in `explanations`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, overload

from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError, check_choice, check_count
from rashomon_dalex.explanations import importance
from rashomon_dalex.explanations.contrast import contrast
from rashomon_dalex.explanations.contrast_options import ContrastOptions
from rashomon_dalex.explanations.contributions import BACKGROUND_ROWS, contributions
from rashomon_dalex.explanations.grids import GridRule
from rashomon_dalex.explanations.ice import ice
from rashomon_dalex.explanations.performance import performance
from rashomon_dalex.explanations.prediction import prediction
from rashomon_dalex.explanations.profile import profile
from rashomon_dalex.explanations.profile_options import ProfileOptions, sampling_seed
from rashomon_dalex.explanations.reference_check import check_reference
from rashomon_dalex.explanations.request import Request
from rashomon_dalex.explanations.surface import surface
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.presentation import results
from rashomon_dalex.selection.metrics import choose_metric
from rashomon_dalex.selection.pool import Selection

AUTO_ROWS_OF_SHAP = 200


class Verbs:
    """The explanations that a `RashomonSet` gives."""

    _selection: Selection

    @overload
    def model_profile(
        self,
        type: str = ...,
        *,
        variables: str | int | Sequence[str | int] | None = ...,
        **options: Any,
    ) -> results.RashomonProfile: ...

    @overload
    def model_profile(
        self, type: str = ..., *, variables: Sequence[tuple[Any, Any]], **options: Any
    ) -> results.RashomonSurface: ...

    def model_profile(  # type: ignore[misc]  # the overloads leave the options to this signature
        self,
        type: str = "partial",
        *,
        variables: Any = None,
        N: Any = "auto",
        data: Any = "all",
        groups: Any = None,
        grid_points: int | None = None,
        variable_splits: Any = None,
        variable_splits_type: str = "uniform",
        trim: float = 0.01,
        span: float | None = None,
        estimator: str = "rashomon",
        band: str = "auto",
        simultaneous: bool = False,
        level: float = 0.95,
        B: int = 2000,
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> results.RashomonProfile | results.RashomonSurface:
        """How the prediction depends on each variable: the members' curves, their mean and bands.

        By default the profile has a confidence band for the true curve wherever one is possible,
        as for partial dependence and ALE, and inside it a band of the members' disagreement.

        Args:
            type: "partial" (partial dependence), "accumulated" (accumulated local effects) or
                "conditional" (the mean prediction of the rows near each value).
            variables: A name or a list of names; by default all. A list of pairs, such as
                `[("age", "fare")]`, gives surfaces.
            N: How many rows to sample; None takes all. "auto" takes 10,000, more of a larger
                table, and 1,000 for surfaces and where a member is not scored in process.
            data: The rows to average over: "all", "train", "test" or a frame.
            groups: A variable, or a list of them, whose groups of rows each get a curve.
                `{"age": [50]}` cuts a number or a date, as does `["sex", {"age": [40, 60]}]`.
            grid_points: The most values on the grid of a numeric variable.
            variable_splits: `{variable: values}`, for grids of your own.
            variable_splits_type: "uniform" spaces a grid evenly, and "quantiles" by the data.
            trim: The share of the rows at each end of a variable that its grid leaves out.
            span: The width of dalex's Gaussian kernel, for "conditional" (0.25 by default) and
                "accumulated" (which by default uses bins and no kernel).
            estimator: "rashomon" is the members' mean. "corrected" is a smoothed curve, whose bias
                is corrected with held-out residuals, with a confidence band of its own.
            band: "auto" is described above. "total" is its confidence band alone: that of the
                corrected curve, widened where needed to hold the members' band.
                "bootstrap" (the paper's), "quantile" and "range" show only the disagreement.
            simultaneous: Make the confidence band hold for each curve as a whole.
            level: The level of the bands.
            B: The number of bootstrap resamples.
            random_state: The seed of the sample of rows and of the resamples. None draws one.
            verbose: Show a progress bar.

        Returns:
            A `RashomonProfile`, or for pairs a `RashomonSurface`. In its `to_frame()`, `estimate`
            is the profile, `conf_low` and `conf_high` are any confidence limits, `members_low` and
            `members_high` show the disagreement, and `best` is the best model's curve. `result`
            has dalex's columns. It also has `summary()`, `relative_to()`, `plot()`, `caption()`
            and `save()`.

        References:
            Cavus, van Rijn and Biecek (2026), doi:10.1007/s10796-026-10698-3.

        Example:
            rset = rashomon_dalex.automl(dalex.datasets.load_titanic(), "survived")
            profile = rset.model_profile(variables=["age", "fare"], groups="gender")
            print(profile.summary())
            profile.plot(path="figure1.pdf")
        """
        options = ProfileOptions.checked(self._selection.dataset, **_arguments(locals()))
        request = Request.of(self._selection, options)
        if options.pairs:
            return results.RashomonSurface.of(surface(request))
        return results.RashomonProfile.of(profile(request))

    def check_profile(self, **options: Any) -> None:
        """Raise what `model_profile` would for these options, without touching a model.

        With `reference` and any `scale`, those of a later `relative_to` are checked too.
        """
        check_profile(self._selection.dataset, options)

    def model_contrast(
        self,
        variables: Any = None,
        *,
        values: Mapping[Any, Any] | None = None,
        scale: Literal["difference", "ratio", "odds_ratio"] = "difference",
        groups: Any = None,
        level: float = 0.95,
        N: Any = "auto",
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> results.RashomonContrast:
        """How much the outcome differs between two values of a variable, adjusted for the others.

        A contrast compares the mean outcome when every row is given one value with that when every
        row is given a reference. Held-out rows correct it for the models' bias, and give its
        interval. It is an association, and a cause only under assumptions that no data can check.

        Args:
            variables: A name or a list of names. By default those in `values`, or else all but
                the groups' own.
            values: `{"age": (40, 60)}` is 60 against 40, and more values each stand against the
                first. A single level is the reference of all others. By default each level stands
                against the first, and a number's upper quartile against its lower.
            scale: "difference"; "ratio", for probabilities and targets that are never negative;
                or "odds_ratio", for probabilities. Ratios are inferred on the log scale.
            groups: A variable, or a list of them, whose groups of rows each get a contrast.
                `{"age": [50]}` cuts a number or a date, as does `["sex", {"age": [40, 60]}]`.
            level: The level of the confidence intervals.
            N: How many rows to sample, up to 100,000, which None takes. "auto" does too, but
                takes 10,000 where a member is not scored in process.
            random_state: The seed of that sample. None draws one.
            verbose: Show a progress bar.

        Returns:
            A `RashomonContrast`. Its `to_frame()` has `variable`, `reference`, `value`, `estimate`,
            `std_error` (for ratios, of the logarithm), `conf_low`, `conf_high`, `p_value`, the
            members' range, and the `reason` where the rows cannot inform a contrast.
            `to_frame("differences")` compares the groups. It also has `summary()`, `sentences()`,
            `covariance`, `plot()`, `caption()` and `save()`.

        Example:
            rset = rashomon_dalex.automl(dalex.datasets.load_titanic(), "survived")
            contrast = rset.model_contrast(values={"age": (20, 50)}, groups="gender")
            print(*contrast.sentences())
            contrast.plot(path="figure2.pdf")
        """
        options = ContrastOptions.checked(self._selection.dataset, **_arguments(locals()))
        return results.RashomonContrast.of(contrast(self._selection, options))

    def check_contrast(self, **options: Any) -> None:
        """Raise what `model_contrast` would for these options, without touching a model."""
        check_contrast(self._selection.dataset, options)

    def model_parts(
        self,
        type: str = "variable_importance",
        *,
        loss_function: Any = None,
        variables: Any = None,
        variable_groups: Any = None,
        N: Any = "auto",
        B: int = 10,
        data: Any = None,
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> results.RashomonImportance:
        """Variable importance, by default the loss after shuffling, on the test rows.

        `type` is "variable_importance", "difference", "ratio", "impurity" or "shap".
        `data="both"` puts test and training rows side by side.
        """
        check_choice("type", type, [*importance.PERMUTATION_TYPES, "impurity", "shap"])
        selection, dataset, seed = (
            self._selection,
            self._selection.dataset,
            sampling_seed(random_state),
        )
        if type not in importance.PERMUTATION_TYPES and (loss_function or variable_groups):
            raise InputError(f"loss_function and variable_groups do not apply to type={type!r}.")
        if type == "impurity":
            if data is not None:
                raise InputError(
                    "type='impurity' takes no data=: split-based importance is recorded while the "
                    "trees grow, so it can only describe the training rows."
                )
            return results.RashomonImportance.of(
                importance.by_impurity(selection, dataset.positions(variables))
            )
        data = "test" if data is None else data
        if type == "shap":
            used_rows = self._used_rows(data, N, seed, AUTO_ROWS_OF_SHAP)
            background = UsedRows.of(selection, "all", BACKGROUND_ROWS, seed)
            found = importance.by_shap(
                selection, used_rows, background, dataset.positions(variables), seed, verbose
            )
            return results.RashomonImportance.of(found)
        blocks = importance.shuffled_together(selection, variables, variable_groups)
        metric = selection.pool.metric
        if loss_function is not None:
            metric = choose_metric(
                loss_function, dataset.target, weighted=dataset.weights_name is not None
            )
        samples = [self._used_rows(source, N, seed, labelled=True) for source in _sources(data)]
        found = importance.by_permutation(
            selection,
            samples,
            blocks,
            type=type,
            metric=metric,
            rounds=check_count("B", B, 1, 1000),
            seed=seed,
            verbose=verbose,
        )
        return results.RashomonImportance.of(found)

    def model_performance(self, *, data: Any = "test") -> results.RashomonPerformance:
        """Each model's metrics with the set marked, and the set's size at each ε."""
        return results.RashomonPerformance.of(performance(self._selection, data))

    def predict_profile(
        self,
        new_observation: Any,
        *,
        variables: Any = None,
        data: Any = "all",
        grid_points: int = 101,
        variable_splits: Any = None,
        variable_splits_type: str = "uniform",
        trim: float = 0.01,
        center: bool = False,
    ) -> results.RashomonIce:
        """The ICE curves of the given rows, on grids from `data`. Centred curves start at 0."""
        rule = GridRule.checked(grid_points, variable_splits, variable_splits_type, trim)
        found = ice(
            self._selection,
            new_observation,
            variables=variables,
            data=data,
            rule=rule,
            center=center,
        )
        return results.RashomonIce.of(found)

    def predict_parts(
        self,
        new_observation: Any,
        type: str = "shap",
        *,
        data: Any = "all",
        N: int | None = BACKGROUND_ROWS,
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> results.RashomonContributions:
        """SHAP values of the given rows, against one background of `N` rows of `data`."""
        check_choice("type", type, ["shap"])
        size = None if N is None else check_count("N", N)
        found = contributions(
            self._selection,
            new_observation,
            data=data,
            size=size,
            seed=sampling_seed(random_state),
            verbose=verbose,
        )
        return results.RashomonContributions.of(found)

    def predict(self, data: Any) -> results.RashomonPrediction:
        """The members' mean prediction and its range, for a frame or "train", "test" or "all"."""
        return results.RashomonPrediction.of(prediction(self._selection, data))

    def _used_rows(
        self, data: Any, N: Any, seed: int, most: int | None = None, *, labelled: bool = False
    ) -> UsedRows:
        return UsedRows.of(
            self._selection, data, self._selection.sample_size(N, most), seed, labelled=labelled
        )


def check_profile(dataset: Dataset, options: dict[str, Any]) -> None:
    reference, scale = options.pop("reference", None), options.pop("scale", "difference")
    checked = ProfileOptions.checked(dataset, **with_defaults(Verbs.model_profile, None, **options))
    if reference is not None:
        check_reference(dataset, checked, reference, scale)


def check_contrast(dataset: Dataset, options: dict[str, Any]) -> None:
    ContrastOptions.checked(dataset, **with_defaults(Verbs.model_contrast, None, **options))


def with_defaults(function: Callable[..., Any], *positional: Any, **named: Any) -> dict[str, Any]:
    """The arguments that `function` would get from this call."""
    call = inspect.signature(function).bind(*positional, **named)
    call.apply_defaults()
    return _arguments(call.arguments)


def _arguments(variables: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in variables.items() if name != "self"}


def _sources(data: Any) -> list[Any]:
    if isinstance(data, str):
        return ["test", "train"] if data == "both" else [data]
    is_list = isinstance(data, list | tuple) and data and all(isinstance(d, str) for d in data)
    return list(dict.fromkeys(data)) if is_list else [data]
