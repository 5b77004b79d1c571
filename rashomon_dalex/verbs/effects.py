"""How the outcome depends on a variable: profiles and contrasts."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, overload

from rashomon_dalex.explanations.contrast import contrast
from rashomon_dalex.explanations.contrast_options import ContrastOptions
from rashomon_dalex.explanations.profile import profile
from rashomon_dalex.explanations.profile_options import ProfileOptions
from rashomon_dalex.explanations.request import Request
from rashomon_dalex.explanations.surface import surface
from rashomon_dalex.presentation import results
from rashomon_dalex.selection.pool import Selection
from rashomon_dalex.verbs.arguments import Frame, Groups, Names, SampleSize, arguments_of


class EffectVerbs:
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
        type: Literal["partial", "accumulated", "conditional"] = "partial",
        *,
        variables: Names | None = None,
        N: SampleSize = "auto",
        data: str | Frame = "all",
        groups: Groups | None = None,
        grid_points: int | None = None,
        variable_splits: Mapping[Hashable, Sequence[Any]] | None = None,
        variable_splits_type: Literal["uniform", "quantiles"] = "uniform",
        trim: float = 0.01,
        span: float | None = None,
        estimator: Literal["rashomon", "corrected"] = "rashomon",
        band: Literal["auto", "total", "bootstrap", "quantile", "range"] = "auto",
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
                Missing values are a group of their own.
            grid_points: The most values on the grid of a number: 101, or 25 for a surface. Up to 20
                distinct values are profiled as they are, integers at integers, and a category at
                its 30 most frequent levels. A code such as −999 is a point of its own.
            variable_splits: `{variable: values}`, for grids of your own. Without `variables`, it
                also chooses them.
            variable_splits_type: "uniform" spaces a grid evenly, and "quantiles" by the data.
            trim: The share of the rows at each end of a variable that its grid leaves out. 0 is
                dalex's full range.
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
            has dalex's `_vname_`, `_x_` and `_yhat_`, the outer band in `_lower_` and `_upper_`,
            and `_best_`. In tidy tables, dates count days since 1970. It also has `summary()`,
            `relative_to()`, `plot()`, `caption()` and `save()`.

        References:
            Cavus, van Rijn and Biecek (2026), doi:10.1007/s10796-026-10698-3.

        Example:
            rset = rashomon_dalex.automl(dalex.datasets.load_titanic(), "survived")
            profile = rset.model_profile(variables=["age", "fare"], groups="gender")
            print(profile.summary())
            profile.plot(path="figure1.pdf")
        """
        options = ProfileOptions.checked(self._selection.dataset, **arguments_of(locals()))
        request = Request.of(self._selection, options)
        if options.pairs:
            return results.RashomonSurface.of(surface(request))
        return results.RashomonProfile.of(profile(request))

    def model_contrast(
        self,
        variables: Names | None = None,
        *,
        values: Mapping[Any, Any] | None = None,
        scale: Literal["difference", "ratio", "odds_ratio"] = "difference",
        groups: Groups | None = None,
        level: float = 0.95,
        N: SampleSize = "auto",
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
        options = ContrastOptions.checked(self._selection.dataset, **arguments_of(locals()))
        return results.RashomonContrast.of(contrast(self._selection, options))
