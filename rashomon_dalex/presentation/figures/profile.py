"""The Rashomon profile: a panel for each variable."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.errors import InputError, check_choice, listing
from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.figures.curve_panels import (
    Lane,
    Scale,
    close_panels,
    open_panels,
)
from rashomon_dalex.presentation.figures.marks import Panel
from rashomon_dalex.presentation.figures.options import is_shared
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import DOTTED, Pen, tint
from rashomon_dalex.presentation.panels import (
    DrawnBand,
    in_panel_order,
    is_one_model,
    null_value,
    points_as_levels,
    with_gaps,
)
from rashomon_dalex.results.profile import ProfileData


@dataclass(frozen=True, eq=False)
class Series:
    """One profile's curves for one group and class."""

    profile: ProfileData
    estimates: pd.DataFrame
    """The whole profile's, with a column `truth`."""
    keys: dict[str, str]
    title: str
    """Series with different titles have panels of their own."""
    name: str
    bands: tuple[DrawnBand, ...]

    def rows(self, table: pd.DataFrame, variable: str) -> pd.DataFrame:
        kept = table["variable"].to_numpy() == variable
        for key in self.keys.keys() & set(table):
            kept &= table[key].to_numpy() == self.keys[key]
        return table[kept]


@dataclass(frozen=True)
class Layers:
    """What every panel draws."""

    pens: dict[str, Pen]
    bands_differ: bool
    best: bool
    families: list[str]
    ice: bool


def draw(
    sheet: Sheet,
    *profiles: ProfileData,
    variables: Any = None,
    scales: str = "shared",
    center: bool = False,
    members: bool = False,
    truth: Any = None,
    geom: str = "aggregates",
    names: Any = None,
    best: bool | None = None,
    rug: bool = True,
) -> None:
    check_choice("geom", geom, ["aggregates", "ice", "profiles"])
    shared, with_ice = is_shared(scales), geom != "aggregates"
    if with_ice and not all("ice" in profile.tables for profile in profiles):
        is_relative = profiles[0].facts.reference
        needed = "a set's own model_profile(type='partial')" + ", before relative_to" * bool(
            is_relative
        )
        raise InputError(f"geom='ice' needs {needed}.")
    if center:
        profiles = tuple(profile.centered() for profile in profiles)
    profiles = tuple(points_as_levels(with_gaps(_with_truth(p, truth))) for p in profiles)
    response, null = _response(sheet, profiles), null_value(profiles[0].facts)
    together = pd.concat(profile.tables["estimates"] for profile in profiles)
    facts = {name: fact for p in profiles for name, fact in p.facts.variables.items()}
    shown = [
        _scale(name, profiles, together) for name in in_panel_order(variables, together, facts)
    ]
    series = _series(profiles, wording.overlay_names(profiles, names), is_apart=bool(members))
    pens = {
        name: sheet.theme.pen(i) for i, name in enumerate(dict.fromkeys(s.name for s in series))
    }
    layers = Layers(
        # With members, the families take the colours.
        pens=dict.fromkeys(pens, Pen(sheet.theme.ink)) if members else pens,
        bands_differ=len({one.bands for one in series}) > 1,
        best=(len(pens) == 1 or bool(members)) if best is None else best,
        families=_families(profiles) if members else [],
        ice=with_ice,
    )
    sheet.legend.second_block = layers.families
    cells = [(title, scale) for title in dict.fromkeys(s.title for s in series) for scale in shown]
    panels = open_panels(sheet, cells, len(pens))
    rugs = [profile.tables["rug"] for profile in profiles if rug and "rug" in profile.tables]
    for panel, (title, scale) in zip(panels, cells, strict=True):
        _fill(panel, scale, [one for one in series if one.title == title], layers)
        for sample in rugs:
            panel.rug(sample["x"][sample["variable"] == scale.name].to_numpy())
        if null is not None:
            panel.reference(null)
    close_panels(sheet, panels, response, shared=shared, log=null == 1)


def _with_truth(profile: ProfileData, truth: Any) -> ProfileData:
    values = np.nan if truth is None else profile.truth_on_grid(truth)
    return profile.with_tables(estimates=profile.tables["estimates"].assign(truth=values))


def _fill(panel: Panel, scale: Scale, series: list[Series], layers: Layers) -> None:
    """Curves first, then bands, then the rest: the order of the legend."""
    present = [
        (Lane(panel, scale, number, len(series)), one, rows, layers.pens[one.name])
        for number, one in enumerate(series)
        if len(rows := one.rows(one.estimates, scale.name))
    ]
    for lane, one, rows, pen in present:
        lane.estimate(rows, pen, one.name)
    for lane, one, rows, pen in present:
        lane.bands(rows, pen.colour, one.bands, is_own=layers.bands_differ)
    for lane, one, rows, pen in present:
        if layers.best and not is_one_model(one.profile.facts):
            _best(lane, one, rows, pen.colour)
        if rows["truth"].notna().any():
            lane.truth(rows)
        if layers.families:
            _members(lane, one, layers.families)
        if layers.ice:
            _ice(lane, one, pen.colour)


def _best(lane: Lane, series: Series, rows: pd.DataFrame, colour: str) -> None:
    pen, label = lane.panel.sheet.theme.best, wording.best_name(series.profile.facts)
    if lane.count > 1:
        pen = Pen(colour, DOTTED)
        label = f"{series.name}: best model ({series.profile.facts.labels[0]})"
    lane.best(rows, pen, label)


def _families(profiles: Sequence[ProfileData]) -> list[str]:
    return list(dict.fromkeys(f for p in profiles for f in p.facts.families.values()))


def _members(lane: Lane, series: Series, families: list[str]) -> None:
    curves = series.rows(series.profile.tables["models"], lane.scale.name)
    for family, rows in curves.groupby(
        curves["model"].map(series.profile.facts.families), sort=False
    ):
        lane.thin(rows, "model", lane.panel.sheet.theme.pen(families.index(family)), family)


def _ice(lane: Lane, series: Series, colour: str) -> None:
    rows = series.rows(series.profile.tables["ice"], lane.scale.name)
    pen = Pen(tint(colour if lane.count > 1 else "black", 0.3))
    if len(rows):
        lane.thin(rows, "row", pen, wording.LABELS.sampled_rows)


def _response(sheet: Sheet, profiles: Sequence[ProfileData]) -> str:
    if len({wording.baseline(profile.facts) for profile in profiles}) > 1:
        raise InputError(wording.UNLIKE_BASELINES)
    responses = list(dict.fromkeys(wording.shown_response(profile.facts) for profile in profiles))
    if len(responses) > 1 and sheet.options.ylabel is None:
        raise InputError(
            f"The profiles show different things: {listing(responses)}. "
            "To draw them on one axis all the same, name it with ylabel=."
        )
    axis, *others = {wording.value_axis(profile.facts) for profile in profiles}
    return sheet.options.response(responses[0] if others else axis)


def _scale(name: str, profiles: Sequence[ProfileData], table: pd.DataFrame) -> Scale:
    facts = [p.facts.variables[name] for p in profiles if name in p.facts.variables]
    if len(kinds := {fact.kind for fact in facts}) > 1:
        raise InputError(
            f"{name!r} is {' and '.join(sorted(kinds))}, so the profiles cannot share its axis."
        )
    scale = Scale.of(name, facts[0], table[table["variable"] == name])
    owner = getattr(facts[0], "of", name)
    return replace(scale, suffix=wording.reference_suffixes(profiles[0].facts).get(owner, ""))


def _series(profiles: Sequence[ProfileData], names: list[str], *, is_apart: bool) -> list[Series]:
    """Series share their panels, unless the colours are needed for something else."""
    bands_differ = len({wording.legend_bands(profile.facts) for profile in profiles}) > 1
    found = []
    for profile, name in zip(profiles, names, strict=True):
        facts, table = profile.facts, profile.tables["estimates"]
        columns = [key for key in ("class", "group") if key in table]
        usual = wording.main_name(facts)
        bands = wording.legend_bands(facts, name if bands_differ else "")
        for keys in table[columns].drop_duplicates().to_dict("records") or [{}]:
            parts = [wording.part_name(facts, key, value) for key, value in keys.items()]
            n_in_title = int("class" in keys and (len(keys) > 1 or len(profiles) > 1))
            in_title, in_name = parts[:n_in_title], [name] * bool(name) + parts[n_in_title:]
            if is_apart and (parts or len(profiles) > 1):
                in_title, in_name = in_title + in_name, []
            found.append(
                Series(
                    profile, table, keys, ", ".join(in_title), ", ".join(in_name) or usual, bands
                )
            )
    return found
