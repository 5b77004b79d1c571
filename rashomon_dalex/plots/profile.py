"""The Rashomon profile: a panel for each variable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from rashomon_dalex.errors import InputError, check_choice, listing
from rashomon_dalex.plots import wording
from rashomon_dalex.plots.curve_panels import Lane, Scale, close_panels, in_panel_order, open_panels
from rashomon_dalex.plots.marks import TOP
from rashomon_dalex.plots.options import as_texts, is_shared
from rashomon_dalex.plots.sheet import Sheet
from rashomon_dalex.plots.text import capital
from rashomon_dalex.plots.themes import DOTTED, Pen, tint

if TYPE_CHECKING:
    from rashomon_dalex.results import RashomonProfile

TYPES = {
    "partial": "partial dependence",
    "accumulated": "accumulated local effects",
    "conditional": "conditional dependence",
}


@dataclass(frozen=True, eq=False)
class Series:
    """One profile's curves for one group and class."""

    profile: "RashomonProfile"
    keys: dict[str, str]
    title: str
    """Series with different titles have panels of their own."""
    name: str
    band: str | None

    def rows(self, table: pd.DataFrame, variable: str) -> pd.DataFrame:
        kept = table["variable"].to_numpy() == variable
        for key in self.keys.keys() & set(table):
            kept &= table[key].to_numpy() == self.keys[key]
        return table[kept]


def draw(
    sheet: Sheet,
    *profiles: "RashomonProfile",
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
        raise InputError("geom='ice' needs a set's own model_profile(type='partial').")
    if center:
        profiles = tuple(profile.centered() for profile in profiles)
    response = _response(sheet, profiles)
    tables = {id(profile): profile.tables["estimates"] for profile in profiles}
    if truth is not None:
        tables = {id(p): tables[id(p)].assign(truth=p.truth_on_grid(truth)) for p in profiles}
    together = pd.concat(tables.values())
    facts = {name: fact for p in profiles for name, fact in p.info["variables"].items()}
    shown = [
        _scale(name, profiles, together) for name in in_panel_order(variables, together, facts)
    ]
    series = _series(profiles, _names(profiles, names), is_apart=bool(members))
    titles = list(dict.fromkeys(one.title for one in series))
    pens = {name: i for i, name in enumerate(dict.fromkeys(one.name for one in series))}
    cells = [(title, scale) for title in titles for scale in shown]
    panels = open_panels(sheet, cells, len(pens))
    is_alone = len(pens) == 1 or bool(members)
    for panel, (title, scale) in zip(panels, cells, strict=True):
        here = [one for one in series if one.title == title]
        lanes = [Lane(panel, scale, i, len(here)) for i in range(len(here))]
        layers = [
            (lane, one, one.rows(tables[id(one.profile)], scale.name))
            for lane, one in zip(lanes, here, strict=True)
        ]
        layers = [layer for layer in layers if len(layer[2])]
        colours = {one: sheet.theme.pen(pens[one.name]) for one in here}
        if members:  # the families take the colours
            colours = dict.fromkeys(here, Pen(sheet.theme.ink))
        for lane, one, rows in layers:
            lane.estimate(rows, colours[one], one.name)
        for lane, one, rows in layers:
            lane.band(rows, colours[one].colour, one.band, is_own=len({s.band for s in series}) > 1)
        for lane, one, rows in layers:
            if (is_alone if best is None else best) and not _is_one_model(one.profile.info):
                _best(lane, one, rows, colours[one].colour)
            if truth is not None:
                _truth(lane, rows)
            if members:
                _members(lane, one, _families(profiles))
            if with_ice:
                _ice(lane, one, colours[one].colour)
        if rug and not scale.has_levels:
            samples = [p.tables["rug"] for p in profiles if "rug" in p.tables]
            for sample in samples:
                panel.rug(sample["x"][sample["variable"] == scale.name].to_numpy())
        if profiles[0].info.get("center"):
            panel.reference(0)
    close_panels(sheet, panels, response, shared=shared)


def _best(lane: Lane, series: Series, rows: pd.DataFrame, colour: str) -> None:
    pen, label = lane.panel.sheet.theme.best, wording.best_name(series.profile.info)
    if lane.count > 1:
        pen, label = (
            Pen(colour, DOTTED),
            f"{series.name}: best model ({series.profile.info['labels'][0]})",
        )
    lane.best(rows, pen, label)


def _truth(lane: Lane, rows: pd.DataFrame) -> None:
    if rows["truth"].isna().all():
        return
    ink, places = lane.panel.sheet.theme.ink, lane.places(rows)
    if lane.scale.is_pointwise:
        lane.panel.points(
            places, rows["truth"], Pen(ink, marker="x"), "True curve", 4, hollow=True, zorder=TOP
        )
    else:
        lane.panel.line(places, rows["truth"], Pen(ink, DOTTED), "True curve", 1.2, zorder=TOP)


def _families(profiles: Sequence["RashomonProfile"]) -> list[str]:
    return list(dict.fromkeys(f for p in profiles for f in p.info["families"].values()))


def _members(lane: Lane, series: Series, families: list[str]) -> None:
    curves = series.rows(series.profile.tables["models"], lane.scale.name)
    for family, rows in curves.groupby(
        curves["model"].map(series.profile.info["families"]), sort=False
    ):
        lane.thin(rows, "model", lane.panel.sheet.theme.pen(families.index(family)), family)


def _ice(lane: Lane, series: Series, colour: str) -> None:
    rows = series.rows(series.profile.tables["ice"], lane.scale.name)
    pen = Pen(tint(colour if lane.count > 1 else lane.panel.sheet.theme.ink, 0.3))
    if len(rows):
        lane.thin(rows, "row", pen, "Single rows (a sample)")


def _is_one_model(info: dict[str, Any]) -> bool:
    return len(info["labels"]) == 1 and info["estimator"] != "corrected"


def _response(sheet: Sheet, profiles: Sequence["RashomonProfile"]) -> str:
    responses = list(dict.fromkeys(profile.info["response"] for profile in profiles))
    if len(responses) > 1 and sheet.options.ylabel is None:
        raise InputError(
            f"The profiles show different things: {listing(responses)}. "
            "To draw them on one axis all the same, name it with ylabel=."
        )
    types = {profile.info["type"] for profile in profiles}
    kind = f" ({TYPES[min(types)]})" if len(types) == 1 and types != {"partial"} else ""
    return sheet.options.response(responses[0] + kind)


def _scale(name: str, profiles: Sequence["RashomonProfile"], table: pd.DataFrame) -> Scale:
    facts = [p.info["variables"][name] for p in profiles if name in p.info["variables"]]
    if len(kinds := {fact["kind"] for fact in facts}) > 1:
        raise InputError(
            f"{name!r} is {' and '.join(sorted(kinds))}, so the profiles cannot share its axis."
        )
    return Scale.of(name, facts[0], table[table["variable"] == name])


def _estimator(info: dict[str, Any]) -> str:
    return "Corrected profile" if info["estimator"] == "corrected" else "Rashomon profile"


def _names(profiles: Sequence["RashomonProfile"], names: Any) -> list[str]:
    """The user's names, or else the first thing that tells all the profiles apart."""
    infos = [profile.info for profile in profiles]
    if names is not None:
        names = as_texts(names)
        if len(set(names)) != len(names) or len(names) != len(profiles):
            raise InputError(
                f"names must hold {len(profiles)} different names, one for each profile."
            )
        return names
    if len(infos) == 1:
        return [""]
    features: list[Callable[[dict[str, Any]], str]] = [
        _estimator,
        lambda info: capital(TYPES[info["type"]]),
        lambda info: wording.rows_name(info["rows"][0]["source"]) if info["rows"] else "",
        lambda info: wording.tolerance(info["set"]) if info["set"] else "",
    ]
    for feature in features:
        if len(found := [name for name in dict.fromkeys(map(feature, infos)) if name]) == len(
            infos
        ):
            return found
    return [f"Profile {i + 1} ({TYPES[info['type']]})" for i, info in enumerate(infos)]


def _series(
    profiles: Sequence["RashomonProfile"], names: list[str], *, is_apart: bool
) -> list[Series]:
    """Series share their panels, unless the colours are needed for something else."""
    bands = [profile.info["band"]["name"] for profile in profiles]
    found = []
    for profile, name, band in zip(profiles, names, bands, strict=True):
        info, table = profile.info, profile.tables["estimates"]
        columns = [key for key in ("class", "group") if key in table]
        usual = _estimator(info)
        if _is_one_model(info):
            usual = wording.mean_name(info)
        if band is not None:
            band = f"{name}: {band}" if len(set(bands)) > 1 else capital(band)
        for keys in table[columns].drop_duplicates().to_dict("records") or [{}]:
            parts = [wording.part_name(info, key, value) for key, value in keys.items()]
            n_in_title = int("class" in keys and (len(keys) > 1 or len(profiles) > 1))
            in_title, in_name = parts[:n_in_title], [name] * bool(name) + parts[n_in_title:]
            if is_apart and (parts or len(profiles) > 1):
                in_title, in_name = in_title + in_name, []
            found.append(
                Series(profile, keys, ", ".join(in_title), ", ".join(in_name) or usual, band)
            )
    return found
