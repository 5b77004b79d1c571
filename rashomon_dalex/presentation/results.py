"""The results that users get: the data, with a title, a printed summary, a caption and a figure."""

from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd

from rashomon_dalex.errors import InputError, check_choice
from rashomon_dalex.presentation import captions, contrasts, summaries, wording
from rashomon_dalex.presentation.labels import Labels, with_labels
from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.contrast import ContrastData
from rashomon_dalex.results.contributions import ContributionsData
from rashomon_dalex.results.diagnostics import DiagnosticsData
from rashomon_dalex.results.disagreement import DisagreementData
from rashomon_dalex.results.ice import IceData
from rashomon_dalex.results.importance import ImportanceData
from rashomon_dalex.results.interactions import InteractionData
from rashomon_dalex.results.migration import up_to_date
from rashomon_dalex.results.performance import PerformanceData
from rashomon_dalex.results.prediction import PredictionData
from rashomon_dalex.results.profile import ProfileData
from rashomon_dalex.results.surface import SurfaceData
from rashomon_dalex.results.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(ResultData):
    @property
    def title(self) -> str:
        """What the result shows, in one line."""
        return wording.title(self)

    def summary(self, *, labels: Labels | None = None) -> Table:
        """A table for a journal, which also prints the set, the rows used and any notes.

        Args:
            labels: Names for readers, as in `with_labels`.
        """
        return summaries.summary(self.with_labels(labels))

    def with_labels(self, labels: Labels | None) -> Self:
        """The same result, with the names that readers should see in its figure, table and caption.

        Args:
            labels: `{name: text}` names a variable, the target, or a level wherever it occurs.
                `{variable: {level: text}}` names one variable's levels and, with its own name
                among them, its title. Groups and classes follow their variables' labels.

        Example:
            profile.with_labels({"age": "Age (years)", "sex": {"m": "Men", "f": "Women"}})
        """
        return self if labels is None else with_labels(self, labels)

    def plot(self, *others: Result, **options: Any) -> "Figure":  # noqa: UP037 (so that signatures can be read without matplotlib)
        """A matplotlib Figure. Only profiles take `others`. Any of the `options` may be None.

        Options of every figure:
            path: Also write a .pdf, .svg, .eps, .png or .tiff file.
            width: "single" (89 mm), "double" (183 mm) or millimetres.
            height: Millimetres. By default, what the panels need.
            font_size: Points; 8 by default.
            theme: "paper" (the default), "grey" or "drwhy".
            labels: Names for variables, levels and groups, as in `with_labels`.
            title: A line above the figure.
            ylabel: The title of the values' axis.
            ylim: The ends of that axis, such as (0, 1). None keeps an end automatic.
            percent: Show the values as percentages. `ylim` stays in the values' own unit.
            letters: True letters the panels a, b, c; or give your own, as in "ABC".
            legend: False leaves it out.
            ncol: The number of columns of panels.
            dpi: By default 300 for PNG, and 600 for TIFF.
            ax: Your own axes, one for each panel.

        Options of some figures:
            variables: Which to draw, in order. Not for performance, predictions or disagreement.
            scales: "shared" (the default) or "free". Not for performance or disagreement.
            max_vars: For importance and interactions, how many of the strongest to draw.
            geom: For importance, "points" (the default), "bars" or, of SHAP values, "beeswarm".
            rows: For `predict_parts`, the rows to draw.
            metric: For performance, the metric to draw.
        """
        from rashomon_dalex.presentation.figures.dispatch import draw  # matplotlib loads slowly

        return draw(self, *others, **options)

    def caption(self, *others: Result, **options: Any) -> str:
        """The caption of the figure that `plot` draws from the same `others` and `options`."""
        if not (others or options):
            return captions.caption(self)
        from rashomon_dalex.presentation.figures.dispatch import checked

        results, _, own = checked([self, *others], options)
        return captions.caption(*results, **own)

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


class RashomonProfile(Result, ProfileData):
    __doc__ = ProfileData.__doc__

    @property
    def estimator_name(self) -> str:
        return wording.estimator_name(self.facts)

    @property
    def type_name(self) -> str | None:
        """None for dalex's bare tables."""
        return wording.type_name(self.facts) or None

    def summary(
        self, style: Literal["variables", "paper"] = "variables", *, labels: Labels | None = None
    ) -> Table:
        """A table for a journal, which also prints the set, the rows used and any notes.

        Args:
            style: "variables" gives a row for each curve, and "paper" one row in the columns of
                the tables of Cavus, van Rijn and Biecek.
            labels: Names for readers, as in `with_labels`.

        Returns:
            For each curve: the mean widths of the confidence band and of the members' band
            (`conf_width`, `mean_width`), the share of the grid where the best model is inside the
            latter (`coverage_rate`), the curve's `range` and shape (`direction`), whether all
            members share that shape (`same_direction`), where they `differ_most`, the p-value for a
            flat true curve (`p_flat`), and with missing values the rows that have one
            (`n_present`).
        """
        check_choice("style", style, ["variables", "paper"])
        table = summaries.paper_summary if style == "paper" else summaries.summary
        return table(self.with_labels(labels))

    def disagreement(self, k: int = 3) -> RashomonDisagreement:
        """The disparity index of each pair of members, and the `k` most different members."""
        return RashomonDisagreement.of(super().disagreement(k))

    def plot(
        self,
        *others: Result,
        variables: Any = None,
        scales: Literal["shared", "free"] = "shared",
        center: bool = False,
        members: bool = False,
        truth: Any = None,
        geom: Literal["aggregates", "ice", "profiles"] = "aggregates",
        names: Any = None,
        best: bool | None = None,
        rug: bool = True,
        **options: Any,
    ) -> "Figure":  # noqa: UP037 (so that signatures can be read without matplotlib)
        """A matplotlib Figure with a panel for each variable.

        Args:
            others: More profiles to draw in the same panels.
            variables: Which to draw, in order. By default curves come first, and levels last.
            scales: "free" gives each panel its own y axis.
            center: Draw `centered()`.
            members: Add each member's curve, thin and coloured by family.
            truth: Known curves, as in `distance_to`.
            geom: "ice", or dalex's "profiles", adds a sample of single rows' curves.
            names: Of overlaid profiles. By default, all that differs between them.
            best: Draw the best model's curve. By default, unless several curves share a panel.
            rug: Mark a sample of the observed values.
            options: Those of every figure, which docs/figures.md describes:
                path, width, height, font_size, theme, labels, title, ylabel, ylim, percent,
                letters, legend, ncol, dpi and ax.
        """
        layers = {"members": members, "truth": truth, "geom": geom, "best": best, "rug": rug}
        layout = {"variables": variables, "scales": scales, "center": center, "names": names}
        return super().plot(*others, **layers | layout | options)


class RashomonContrast(Result, ContrastData):
    __doc__ = ContrastData.__doc__

    def summary(
        self,
        table: Literal["estimates", "differences"] = "estimates",
        *,
        labels: Labels | None = None,
    ) -> Table:
        """A table for a journal, with notes on what the numbers mean.

        Args:
            table: "estimates" for the contrasts, or "differences" for those between groups.
            labels: Names for readers, as in `with_labels`.
        """
        check_choice("table", table, ["estimates", "differences"])
        return summaries.contrast_summary(self.with_labels(labels), table)

    def sentences(self) -> list[str]:
        """A sentence for a paper on each contrast, and then on each difference between groups."""
        return contrasts.sentences(self)


class RashomonSurface(Result, SurfaceData):
    __doc__ = SurfaceData.__doc__


class RashomonDisagreement(Result, DisagreementData):
    __doc__ = DisagreementData.__doc__


class RashomonIce(Result, IceData):
    __doc__ = IceData.__doc__


class RashomonImportance(Result, ImportanceData):
    __doc__ = ImportanceData.__doc__

    def summary(self, *, labels: Labels | None = None) -> Table:
        """A table for a journal, most important first, with notes on what the numbers mean.

        Args:
            labels: Names for readers, as in `with_labels`.
        """
        labelled = self.with_labels(labels)
        return summaries.inference_summary(labelled, labelled.summary_frame())


class RashomonInteractions(Result, InteractionData):
    __doc__ = InteractionData.__doc__

    def summary(
        self,
        table: Literal["estimates", "variables"] = "estimates",
        *,
        labels: Labels | None = None,
    ) -> Table:
        """A table for a journal, strongest first, with notes on what the numbers mean.

        Args:
            table: "estimates" for the pairs, or "variables" for each against all others.
            labels: Names for readers, as in `with_labels`.
        """
        check_choice("table", table, ["estimates", "variables"])
        labelled = self.with_labels(labels)
        return summaries.inference_summary(labelled, labelled.summary_frame(table))


class RashomonDiagnostics(Result, DiagnosticsData):
    __doc__ = DiagnosticsData.__doc__

    def summary(self, *, labels: Labels | None = None) -> Table:
        """The calibration intercept and slope, as a table for a journal.

        Args:
            labels: Names for readers, as in `with_labels`.
        """
        labelled = self.with_labels(labels)
        return summaries.inference_summary(labelled, labelled.summary_frame())


class RashomonContributions(Result, ContributionsData):
    __doc__ = ContributionsData.__doc__


class RashomonPerformance(Result, PerformanceData):
    __doc__ = PerformanceData.__doc__

    def summary(
        self, table: Literal["models", "set"] = "models", *, labels: Labels | None = None
    ) -> Table:
        """A table for a journal, which also prints the set, the rows used and any notes.

        Args:
            table: "models" for every model's scores, or "set" for the members' mean scores with
                their confidence intervals.
            labels: Names for readers, as in `with_labels`.
        """
        check_choice("table", table, ["models", "set"])
        if table == "models":
            return super().summary(labels=labels)
        return summaries.inference_summary(self.with_labels(labels), self.set_frame())


class RashomonPrediction(Result, PredictionData):
    __doc__ = PredictionData.__doc__


KINDS = {public.kind: public for public in Result.__subclasses__()}


def restore(kind: str, tables: dict[str, pd.DataFrame], info: dict[str, Any]) -> Result:
    """A result from what a folder or R has kept of it, in any format so far."""
    if kind not in KINDS:
        raise InputError(f"This version does not know results of the kind {kind!r}. Upgrade.")
    tables, info = up_to_date(tables, info)
    return KINDS[kind](tables, KINDS[kind].facts_type.from_info(info))
