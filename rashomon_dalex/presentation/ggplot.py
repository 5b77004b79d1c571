"""The words and the layout of a result's ggplot. R keeps them with the result, and only draws."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from rashomon_dalex.limits import MAX_COLUMNS
from rashomon_dalex.presentation import captions, contrasts, panels, wording
from rashomon_dalex.presentation.fit_marks import fit_marks, layer_names
from rashomon_dalex.presentation.item_rows import interaction_rows
from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.contrast import ContrastData, term_names
from rashomon_dalex.results.diagnostics import DiagnosticsData
from rashomon_dalex.results.importance import ImportanceData
from rashomon_dalex.results.interactions import InteractionData

PLACE_COLUMNS = ["variable", "x", "level"]
GAP_COLUMNS = [*PLACE_COLUMNS, "group", "class", "model"]


def caption(result: ResultData) -> str:
    return captions.caption(result, side_panel=False)


def drawing(result: ResultData) -> dict[str, Any]:
    if isinstance(result, ImportanceData):
        result = result.as_increases()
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
        "null_value": panels.null_value(facts),
        **(_forest(result) if isinstance(result, ContrastData) else {}),
        **_marks(result),
        **(_curve_panels(result) if result.kind in ("profile", "ice") else {}),
    }


def _marks(result: ResultData) -> dict[str, Any]:
    match result:
        case DiagnosticsData():
            titles, marks = fit_marks(result)
            return {
                "fit_panels": pd.DataFrame(titles),
                "marks": marks,
                "layers": layer_names(result),
            }
        case InteractionData():
            items, members = interaction_rows(result, None, MAX_COLUMNS)
        case ImportanceData():
            items = result.tables["estimates"].reset_index(drop=True).dropna(subset="rank_low")
            items, members = items.reset_index(drop=True), result.member_values()[:, items.index]
        case _:
            return {}
    return {"items": items, "members": members, "offsets": panels.cloud_offsets(len(members))}


def _forest(result: ContrastData) -> dict[str, Any]:
    return {
        "rows": contrasts.forest_rows(result),
        "numbers_heading": contrasts.numbers_heading(result.facts),
        "terms": term_names(result.tables["estimates"]),
        "sentences": contrasts.sentences(result),
    }


def _curve_panels(result: ResultData) -> dict[str, Any]:
    """The `panels` in order, and the `places` of each table's rows if flags or codes move them.

    Where grid values are left out, `positions` picks a table's rows first, with NA for each gap.
    """
    on_grid = panels.rows_on_grid(result)
    whole = panels.with_gaps(result) if on_grid else result
    drawn = panels.points_as_levels(whole)
    tables, variables = drawn.tables, drawn.facts.variables
    order = panels.in_panel_order(None, tables["estimates"], variables)
    moved, suffixes = {} if drawn is result else tables, wording.reference_suffixes(result.facts)
    return {
        "panels": {
            name: asdict(variables[name])
            | {"suffix": suffixes.get(getattr(variables[name], "of", name), "")}
            for name in order
        },
        "positions": {name: keys["position"] + 1 for name, keys in on_grid.items()},
        "places": {
            name: table[
                table.columns.intersection(GAP_COLUMNS if name in on_grid else PLACE_COLUMNS)
            ]
            for name, table in moved.items()
            if "level" in table
        },
        "response": wording.shown_response(result.facts),
        "baseline": wording.baseline(result.facts),
        "unlike_baselines": wording.UNLIKE_BASELINES,
    }
