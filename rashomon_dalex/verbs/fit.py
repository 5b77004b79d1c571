"""Whether to believe the models."""

from rashomon_dalex.errors import check_number
from rashomon_dalex.explanations.diagnostics import DiagnosticsOptions, diagnostics
from rashomon_dalex.explanations.performance import performance
from rashomon_dalex.presentation.results import RashomonDiagnostics, RashomonPerformance
from rashomon_dalex.selection.pool import Selection
from rashomon_dalex.verbs.arguments import Frame, arguments_of


class FitVerbs:
    _selection: Selection

    def model_performance(
        self, *, data: str | Frame = "test", level: float = 0.95
    ) -> RashomonPerformance:
        """Every model's scores with confidence intervals, and the size of the set at each ε.

        Args:
            data: "test", the rows that ranked the models; "held_out", which adds each training row
                with the fold models that never saw it; "train"; "all"; or a frame with the target.
            level: The level of the confidence intervals, which need rows that are new to a model.

        Returns:
            A `RashomonPerformance`. `result` and `summary()` have a row for each model and a column
            for each metric. `to_frame("models")` adds each score's interval, and `to_frame()` and
            `summary("set")` give the members' mean score with its own. `to_frame("epsilon")` has
            the size of the set by ε.

        Example:
            print(rset.model_performance(data="held_out").summary("set"))
        """
        level = check_number("level", level, 0, 1, ends="()")
        return RashomonPerformance.of(performance(self._selection, data, level))

    def model_diagnostics(
        self, *, data: str | Frame = "held_out", bins: int | None = None, level: float = 0.95
    ) -> RashomonDiagnostics:
        """Calibration and residuals of the members' mean prediction, and of each member.

        Args:
            data: "held_out" is the test rows and, where there are fold models, each training row
                with the models that never saw it. Also "test", "train", "all" or a frame with the
                target. Of over 100,000 rows, a sample is used.
            bins: Into how many groups the predictions cut the rows; by default up to 10.
            level: The level of the confidence intervals.

        Returns:
            A `RashomonDiagnostics`. `summary()` and `to_frame("calibration")` have the calibration
            intercept and slope, `to_frame()` the curve, and `result` each row's residual. `plot()`
            draws the curve for classes, and residual plots for numbers.

        References:
            Van Calster et al. (2019), doi:10.1186/s12916-019-1466-7.

        Example:
            rset.model_diagnostics().plot(path="calibration.pdf")
        """
        options = DiagnosticsOptions.checked(self._selection.dataset, **arguments_of(locals()))
        return RashomonDiagnostics.of(diagnostics(self._selection, options))
