"""Every model's score with the set marked, and the set's size by ε."""

import numpy as np
import pandas as pd

from rashomon_dalex.errors import check_choice
from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.figures import ticks
from rashomon_dalex.presentation.figures.layout import Slot
from rashomon_dalex.presentation.figures.marks import Panel
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import DASHED, Pen, tint
from rashomon_dalex.results.performance import PerformanceData
from rashomon_dalex.selection.set_facts import SetFacts


def draw(sheet: Sheet, performance: PerformanceData, *, metric: str | None = None) -> None:
    facts, titles = performance.facts, performance.facts.metrics
    ranked_by = next((name for name in titles if titles[name] == facts.set.metric), None)
    metric = metric or ranked_by or next(iter(titles))
    check_choice("metric", metric, list(titles))
    models = performance.tables["models"]
    models = models[models["metric"] == metric]
    sheet.plan(2, least=24)
    height = max(sheet.rows_height(list(models["model"])), 12 * sheet.size)
    scores, sizes = sheet.open([Slot(height=height), Slot()])
    _scores(Panel(sheet, scores, is_flipped=True), models, wording.band_name(facts))
    rows = wording.rows_name(facts.rows[0])
    sheet.label(scores.xaxis, sheet.options.response(f"{wording.capital(titles[metric])} ({rows})"))
    _sizes(Panel(sheet, sizes), performance.tables["epsilon"], facts.set)


def _scores(panel: Panel, models: pd.DataFrame, interval_name: str | None) -> None:
    sheet, places, inside = panel.sheet, np.arange(len(models)), models["in_set"].to_numpy()
    sheet.name_ticks(panel.place_axis, list(models["model"]))
    panel.ax.yaxis.grid(True, color="#ececec", linewidth=0.5, linestyle="-")
    kinds = [
        (inside, sheet.theme.main, wording.LABELS.in_set),
        (~inside, Pen(tint(sheet.theme.ink, 0.6)), wording.LABELS.outside_set),
    ]
    for number, (kept, pen, label) in enumerate(kinds):
        if kept.any():
            label = f"{label} ({kept.sum()})"
            panel.points(places[kept], models["estimate"][kept], pen, label, 4, hollow=number > 0)
    if "conf_low" in models and models["conf_low"].notna().any():
        panel.whiskers(places, models["conf_low"], models["conf_high"], interval_name)
    sheet.scale([panel.value_axis])


def _sizes(panel: Panel, table: pd.DataFrame, facts: SetFacts) -> None:
    sheet, chosen = panel.sheet, facts.epsilon
    steps = table[np.isfinite(table["epsilon"])]
    end = 1.06 * max(steps["epsilon"].max(), chosen or 0) or 0.05
    epsilons, sizes = np.r_[steps["epsilon"], end], np.r_[steps["size"], steps["size"].iloc[-1]]
    panel.line(epsilons, sizes, sheet.theme.main, None, drawstyle="steps-post")
    if chosen is not None:
        pen = Pen(sheet.theme.accent, DASHED)
        panel.line([chosen] * 2, [0, facts.size], pen, f"Chosen {wording.epsilon_text(facts)}", 0.9)
    panel.ax.set(xlim=(-0.02 * end, end), ylim=(0, 1.05 * len(table)))
    ticks.fit(panel.ax.yaxis, sheet.small, whole=True)
    sheet.label(panel.ax.xaxis, f"ε ({facts.epsilon_type} gap to the best {facts.metric})")
    sheet.label(panel.ax.yaxis, "Models in the set")
