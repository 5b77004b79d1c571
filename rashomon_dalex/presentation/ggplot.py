"""The words and the layout of a result's ggplot. R keeps them with the result, and only draws."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from rashomon_dalex.presentation import captions, panels, wording
from rashomon_dalex.results.base import ResultData

PLACE_COLUMNS = ["variable", "x", "level"]


def caption(result: ResultData) -> str:
    return captions.caption(result, side_panel=False)


def drawing(result: ResultData) -> dict[str, Any]:
    facts, are_named = result.facts, panels.names_each_row(result)
    return {
        "main": wording.main_name(facts),
        "best": None if panels.is_one_model(facts) else wording.best_name(facts),
        "value_axis": wording.value_axis(facts),
        "bands": pd.DataFrame(panels.drawn_bands(facts), columns=panels.DrawnBand._fields),
        "traits": wording.traits(facts),
        "prefixes": wording.part_prefixes(facts),
        "sources": wording.ROW_SOURCES,
        "labels": asdict(wording.LABELS),
        "names_each_row": are_named,
        "many_rows": None if are_named else wording.many_rows_name(result),
        **(_curve_panels(result) if result.kind in ("profile", "ice") else {}),
    }


def _curve_panels(result: ResultData) -> dict[str, Any]:
    """The `panels` in order, and the `places` of each table's rows if flags or codes move them."""
    drawn = panels.points_as_levels(result)
    tables, variables = drawn.tables, drawn.facts.variables
    order = panels.in_panel_order(None, tables["estimates"], variables)
    moved = {} if drawn is result else tables
    return {
        "panels": {name: asdict(variables[name]) for name in order},
        "places": {name: t[PLACE_COLUMNS] for name, t in moved.items() if "level" in t},
    }
