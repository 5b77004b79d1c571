"""dalex's own `model_profile` outputs, lined up on one grid."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import MS_PER_DAY
from rashomon_dalex.errors import InputError, check_choice, listing
from rashomon_dalex.results.curves import variable_facts
from rashomon_dalex.results.facts import ProfileFacts, VariableFacts

COLUMNS = ["_vname_", "_label_", "_x_", "_yhat_"]
SIGNIFICANT_DIGITS = 12


def aligned(profiles: Any, best: str | None) -> tuple[pd.DataFrame, Array, ProfileFacts]:
    """The key columns, members (best first) x their rows, and the result's facts."""
    if not isinstance(profiles, Mapping | list | tuple):
        profiles = [profiles]
    named = (
        list(profiles.items()) if isinstance(profiles, Mapping) else [(None, p) for p in profiles]
    )
    types = {
        profile.type
        for _, profile in named
        if not isinstance(profile, pd.DataFrame) and hasattr(profile, "type")
    }
    if len(types) > 1 or not named:
        raise InputError(f"Pass one or more profiles of one type, not {listing(types) or 'none'}.")
    given = pd.concat([_table(profile, label) for label, profile in named], ignore_index=True)
    keys, variables = _keys(given)

    labels = list(dict.fromkeys(given["_label_"]))
    if best is not None:
        check_choice("best", best, labels)
        labels.sort(key=lambda label: label != best)
    rounded = keys.assign(x=[f"{x:.{SIGNIFICANT_DIGITS}g}" for x in keys["x"]])
    cells = rounded.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy()
    members = pd.Index(labels).get_indexer(given["_label_"])
    counts = np.zeros((len(labels), cells.max() + 1), dtype=int)
    np.add.at(counts, (members, cells), 1)
    keys = keys.iloc[np.unique(cells, return_index=True)[1]].reset_index(drop=True)
    _check_one_value_each(counts, labels, keys)
    values = np.empty(counts.shape)
    values[members, cells] = given["_yhat_"]

    curve = keys.groupby(list(keys.columns.difference(["x", "level"])), sort=False).ngroup()
    order = np.lexsort([keys["x"].fillna(0), curve, pd.factorize(keys["variable"])[0]])
    facts = ProfileFacts(
        best=labels[0],
        labels=labels,
        families=dict(zip(labels, labels, strict=True)),
        response="Prediction",
        variables=variables,
        type=types.pop() if types else None,
    )
    return keys.iloc[order], values[:, order], facts


def _table(profile: Any, label: Any) -> pd.DataFrame:
    table = profile if isinstance(profile, pd.DataFrame) else getattr(profile, "result", None)
    if not isinstance(table, pd.DataFrame) or set(COLUMNS) - set(table.columns):
        raise InputError(
            f"A profile must come from dalex's model_profile, with the columns {listing(COLUMNS)}."
        )
    # A missing value among a column's levels is no grid value.
    table = table[table["_x_"].notna()].astype({"_x_": object, "_label_": str})
    if not np.isfinite(table["_yhat_"]).all():
        raise InputError(f"The profile of {table['_label_'].iloc[0]} holds NaN or inf.")
    if label is not None:
        return table.assign(_label_=str(label))
    if "_groups_" in table:  # dalex appends the group to the label
        pairs = zip(table["_label_"], table["_groups_"], strict=True)
        return table.assign(_label_=[name.removesuffix(f"_{group}") for name, group in pairs])
    return table


def _keys(given: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, VariableFacts]]:
    keys = pd.DataFrame({"variable": given["_vname_"].map(str), "x": np.nan, "level": None})
    variables = {}
    for name, x in given.groupby("_vname_", sort=False)["_x_"]:
        kind, zone = "categorical", None
        if all(isinstance(value, pd.Timestamp) for value in x):
            kind, zone = "date", x.iloc[0].tz
            keys.loc[x.index, "x"] = [value.timestamp() * 1000 / MS_PER_DAY for value in x]
        elif all(isinstance(value, Real) and not isinstance(value, bool) for value in x):
            kind, keys.loc[x.index, "x"] = "numeric", x.astype(float)
        else:
            keys.loc[x.index, "level"] = x.map(str)
        variables[str(name)] = variable_facts(name, kind, zone=zone)
    for theirs, ours in {"_groups_": "group", "_class_": "class"}.items():
        if theirs in given:
            keys[ours] = given[theirs].map(str)
    return keys, variables


def _check_one_value_each(counts: Array, labels: list[str], keys: pd.DataFrame) -> None:
    if (counts > 1).any():
        label = labels[(counts > 1).any(axis=1).argmax()]
        raise InputError(
            f"Several profiles of one variable are labelled {label!r}. "
            "Give each Explainer its own label, or pass a {label: profile} dict."
        )
    if (counts == 0).any():
        member, cell = np.argwhere(counts == 0)[0]
        raise InputError(
            f"The grids differ: {labels[member]} lacks values of {keys['variable'][cell]!r} that "
            "another profile has. Give every model_profile call the same variables and "
            "variable_splits, and N=None on the same data, or use RashomonSet.model_profile."
        )
