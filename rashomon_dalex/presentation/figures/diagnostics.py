"""Calibration curves for classes, and residual plots for numbers."""

from rashomon_dalex.presentation.figures.layout import Slot
from rashomon_dalex.presentation.figures.marks import BAND, BEST, TOP, Panel
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import DASHED, Pen, tint
from rashomon_dalex.presentation.fit_marks import fit_marks, layer_names
from rashomon_dalex.results.diagnostics import DiagnosticsData


def draw(sheet: Sheet, diagnostics: DiagnosticsData) -> None:
    (titles, marks), names, theme = fit_marks(diagnostics), layer_names(diagnostics), sheet.theme
    sheet.plan(len(titles), least=18)
    slots = [Slot(height=min(0.85 * sheet.room(1), 24 * sheet.size))] * len(titles)
    panels = [Panel(sheet, ax) for ax in sheet.open(slots)]
    for number, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        layers = dict(list(marks[marks["panel"] == number].groupby("layer")))
        if (own := layers.get("estimate")) is not None:
            panel.line(own["x"], own["y"], theme.main, names["estimate"], 1)
            panel.points(own["x"], own["y"], theme.main, names["estimate"], zorder=TOP)
            if own["low"].notna().any():
                panel.whiskers(own["x"].to_numpy(), own["low"], own["high"], names["interval"])
        if (own := layers.get("members")) is not None:
            curves = [(c["x"].to_numpy(), c["y"].to_numpy()) for _, c in own.groupby("curve")]
            panel.thin_lines(curves, Pen(tint(theme.main.colour, 0.35)), names["members"])
        if (own := layers.get("rows")) is not None:
            panel.points(
                own["x"], own["y"], Pen(tint(theme.ink, 0.35)), names["rows"], 1.6, zorder=BAND
            )
        own = layers["reference"]
        panel.line(
            own["x"], own["y"], Pen(theme.accent, DASHED), names["reference"], 0.8, zorder=BEST
        )
        panel.ax.autoscale_view(scaley=False)
        sheet.label(panel.ax.xaxis, title.x)
        sheet.label(panel.ax.yaxis, sheet.options.response(title.y))
        sheet.title(panel.ax, title.title)
        if diagnostics.facts.set.task != "regression":
            sheet.show_percent(panel.ax.xaxis)
    sheet.scale([panel.value_axis for panel in panels], shared=False)
