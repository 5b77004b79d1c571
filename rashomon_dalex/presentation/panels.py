"""What a figure shows and in which order, for matplotlib, ggplot and the report alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import check_choice
from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.curves import grid_texts, grid_values, is_code
from rashomon_dalex.results.facts import (
    ContrastFacts,
    Facts,
    ImportanceFacts,
    ProfileFacts,
    VariableFacts,
)

MOST_NAMED_ROWS = {"ice": 6, "prediction": 30}
"""More rows' curves are drawn thin, without bands. More predictions are sorted into a curve."""
CODES_PANEL = "{} (values apart)"


@dataclass(frozen=True)
class CodesPanel(VariableFacts):
    """The codes `of` a variable, such as −999, drawn as a variable of their own."""

    of: str = field(kw_only=True)


class DrawnBand(NamedTuple):
    low: str
    high: str
    """The columns of its ends."""
    name: str


def drawn_bands(facts: Facts) -> list[DrawnBand]:
    """The bands that a result's figure draws, the outer one first."""
    outer, inner = facts.band, facts.members_band
    members = [DrawnBand("members_low", "members_high", inner.name)] if inner.name else []
    if outer.type == inner.type:
        return members
    return [DrawnBand("conf_low", "conf_high", str(outer.name)), *members * outer.shows_members]


def null_value(facts: Facts) -> float | None:
    """Where a figure of comparisons has its line of no difference. Ratios have it at 1."""
    if isinstance(facts, ImportanceFacts):
        return float(facts.type == "ratio")
    if isinstance(facts, ContrastFacts) or (
        isinstance(facts, ProfileFacts) and (facts.reference or facts.center)
    ):
        return float(facts.scale != "difference")
    return None


def cloud_offsets(n_members: int) -> Array:
    """How far below an item's line each member's point stands, so that equal ones show apart."""
    return 0.1 + 0.24 * ((0.5 + 0.618 * np.arange(n_members)) % 1)


def is_one_model(facts: Facts) -> bool:
    """Whether the estimate is the best model's own, so that a figure draws it once."""
    is_corrected = isinstance(facts, ProfileFacts) and facts.estimator == "corrected"
    return len(facts.labels) == 1 and not is_corrected


def names_each_row(result: ResultData) -> bool:
    """Whether the rows of single rows' curves, or of predictions, are few enough to name."""
    most = MOST_NAMED_ROWS.get(result.kind)
    return most is None or result.tables["estimates"]["row"].nunique() <= most


def as_texts(names: Any) -> list[str]:
    is_single = isinstance(names, str) or not isinstance(names, Iterable)
    return [str(name) for name in ([names] if is_single else names)]


def chosen_variables(asked: Any, available: Iterable[str]) -> list[str]:
    available = list(dict.fromkeys(available))
    if asked is None:
        return available
    names = list(dict.fromkeys(as_texts(asked)))
    for name in names or [""]:
        check_choice("variable", name, available)
    return names


def in_panel_order(
    asked: Any, table: pd.DataFrame, variables: Mapping[str, VariableFacts]
) -> list[str]:
    """As asked; by default curves first and levels last, so that rows of panels look alike.

    A variable's codes follow it.
    """
    owners = {name: getattr(variables[name], "of", name) for name in table["variable"].unique()}
    names = chosen_variables(asked, owners.values())
    if asked is None:
        names.sort(key=lambda name: variables[name].kind == "categorical")
    return sorted(
        (panel for panel, owner in owners.items() if owner in names),
        key=lambda panel: (names.index(owners[panel]), panel != owners[panel]),
    )


def rows_on_grid(profile: ResultData) -> dict[str, pd.DataFrame]:
    """By table, the keys of every grid value that was asked for, and its `position` in the table.

    That is NaN where a corrected profile leaves the value out. Empty if it leaves out none.
    """
    tables = profile.tables
    if "grid" not in tables:
        return {}
    grid = tables["grid"][tables["grid"]["variable"].isin(tables["estimates"]["variable"])]
    of_models = pd.DataFrame({"model": profile.facts.labels}).merge(grid, "cross")
    return {
        name: keys.merge(tables[name][list(keys)].assign(position=range(len(tables[name]))), "left")
        for name, keys in (("estimates", grid), ("models", of_models))
    }


def with_gaps[Data: ResultData](profile: Data) -> Data:
    """With NaN at the grid values that are left out, so that no line or band bridges them."""
    tables = {}
    for name, keys in rows_on_grid(profile).items():
        table = profile.tables[name].reset_index(drop=True).reindex(keys.pop("position"))
        tables[name] = table.reset_index(drop=True).assign(**dict(keys.items()))
    return profile.with_tables(**tables)


def points_as_levels[Data: ResultData](curves: Data) -> Data:
    """The same rows, with levels for the numbers that no line may join.

    Those are the two values of a flag, and codes such as −999, which get a `CodesPanel`.
    """
    variables, drawn = curves.facts.variables, {}
    for name, variable in variables.items():
        kind = "categorical" if variable.two_valued else variable.kind
        drawn[name] = replace(variable, kind=kind, codes=[], two_valued=False)
        if variable.codes:
            panel = CODES_PANEL.format(name)
            label = CODES_PANEL.format(variable.label or name)
            drawn[panel] = CodesPanel(panel, "categorical", label=label, of=name)
    if drawn == variables:
        return curves
    flags = [name for name, variable in variables.items() if variable.two_valued]

    def converted(table: pd.DataFrame) -> pd.DataFrame:
        if not {"x", "level"} <= set(table):
            return table
        apart = is_code(table, variables)
        is_point = (apart | table["variable"].isin(flags)) & table["x"].notna()
        levels = table["level"].astype(object)
        for _, rows in table[is_point].groupby("variable"):
            levels[rows.index] = grid_texts(grid_values(rows, variables))
        names = table["variable"].mask(apart, table["variable"][apart].map(CODES_PANEL.format))
        return table.assign(variable=names, x=table["x"].mask(is_point, np.nan), level=levels)

    tables = {name: converted(table) for name, table in curves.tables.items()}
    return type(curves)(tables, replace(curves.facts, variables=drawn))
