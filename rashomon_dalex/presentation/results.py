"""The results that users get: the data, with a title, a printed summary, a caption and a figure."""

from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from rashomon_dalex.errors import InputError, check_choice
from rashomon_dalex.presentation import captions, contrasts, summaries, wording
from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.contrast import ContrastData
from rashomon_dalex.results.contributions import ContributionsData
from rashomon_dalex.results.disagreement import DisagreementData
from rashomon_dalex.results.ice import IceData
from rashomon_dalex.results.importance import ImportanceData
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
        return wording.title(self)

    def summary(self) -> Table:
        """A DataFrame that also prints the set, the rows used and any notes."""
        return summaries.summary(self)

    def plot(self, *others: "Result", **options: Any) -> "Figure":
        """A matplotlib Figure. An option that is None takes its default.

        Options of every figure:
            path: Also write a .pdf, .svg, .eps, .png or .tiff file.
            width: "single" (89 mm), "double" (183 mm) or millimetres.
            height: Millimetres. By default, what the panels need.
            font_size: Points; 8 by default.
            theme: "paper" (the default), "grey" or "drwhy".
            labels: `{variable: label}`.
            ylabel: The label of the values.
            letters: True letters the panels a, b, c; or give your own, as in "ABC".
            legend: False leaves it out.
            ncol: The number of columns of panels.
            dpi: By default 300 for PNG, and 600 for TIFF.
            ax: Your own axes, one for each panel.

        Options of some figures:
            variables: Which to draw, in order. Not for performance, predictions or disagreement.
            scales: "shared" (the default) or "free". Not for performance or disagreement.
            geom: For importance, "bars" (the default) or, of SHAP values, "beeswarm".
            rows: For `predict_parts`, the rows to draw.
            metric: For performance, the metric to draw.
        """
        from rashomon_dalex.presentation.figures.dispatch import draw  # matplotlib loads slowly

        return draw(self, *others, **options)

    def caption(self, *others: "Result", **options: Any) -> str:
        """The caption of the figure that `plot` draws from the same arguments."""
        if others or options:
            from rashomon_dalex.presentation.figures.dispatch import checked_options

            options = checked_options(self, others, options)[1]
        return captions.caption(self, *others, **options)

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

    def summary(self, style: Literal["variables", "paper"] = "variables") -> Table:
        """A row for each curve; with `"paper"`, one row in the columns of the paper's tables."""
        check_choice("style", style, ["variables", "paper"])
        return summaries.paper_summary(self) if style == "paper" else super().summary()

    def disagreement(self, k: int = 3) -> "RashomonDisagreement":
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
    ) -> "Figure":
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
                path, width, height, font_size, theme, labels, ylabel, letters, legend, ncol, dpi
                and ax.
        """
        layers = {"members": members, "truth": truth, "geom": geom, "best": best, "rug": rug}
        layout = {"variables": variables, "scales": scales, "center": center, "names": names}
        return super().plot(*others, **layers | layout | options)


class RashomonContrast(Result, ContrastData):
    __doc__ = ContrastData.__doc__

    def summary(self, table: Literal["estimates", "differences"] = "estimates") -> Table:
        """A journal table of the contrasts or, with "differences", of those between groups."""
        check_choice("table", table, ["estimates", "differences"])
        return summaries.contrast_summary(self, table)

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


class RashomonContributions(Result, ContributionsData):
    __doc__ = ContributionsData.__doc__


class RashomonPerformance(Result, PerformanceData):
    __doc__ = PerformanceData.__doc__


class RashomonPrediction(Result, PredictionData):
    __doc__ = PredictionData.__doc__


KINDS = {public.kind: public for public in Result.__subclasses__()}


def restore(kind: str, tables: dict[str, pd.DataFrame], info: dict[str, Any]) -> Result:
    """A result from what a folder or R has kept of it, in any format so far."""
    if kind not in KINDS:
        raise InputError(f"This version does not know results of the kind {kind!r}. Upgrade.")
    tables, info = up_to_date(tables, info)
    return KINDS[kind](tables, KINDS[kind].facts_type.from_info(info))
