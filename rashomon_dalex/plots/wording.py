"""Titles and legend entries that several figures share."""

from typing import Any

import pandas as pd

from rashomon_dalex.plots.text import capital


def band_name(info: dict[str, Any]) -> str | None:
    return info["band"]["name"] and capital(info["band"]["name"])


def best_name(info: dict[str, Any]) -> str:
    # Split-based importance leaves out members, and perhaps the best of them.
    is_part = info["set"] is not None and len(info["labels"]) < info["set"]["size"]
    return f"Best {'of these models' if is_part else 'model'} ({info['labels'][0]})"


def mean_name(info: dict[str, Any], *, inline: bool = False) -> str:
    labels = info["labels"]
    name = f"mean of {len(labels)} models" if len(labels) > 1 else f"model {labels[0]} alone"
    return name if inline else capital(name)


def facets(
    info: dict[str, Any], table: pd.DataFrame, *keys: str
) -> list[tuple[str, dict[str, Any], pd.DataFrame]]:
    """The title, key values and rows of each part of `table`, split by the `keys` that it has."""
    present = [key for key in keys if key in table]
    if not present:
        return [("", {}, table)]
    found = []
    for values, part in table.groupby(present, sort=False):
        named = dict(zip(present, values, strict=True))
        found.append((", ".join(part_name(info, *pair) for pair in named.items()), named, part))
    return found


def part_name(info: dict[str, Any], key: str, value: Any) -> str:
    """A group, class or row, as in "gender = male"."""
    if key == "row":
        return f"Row {value}"
    if key == "group":
        return f"{', '.join(info.get('groups') or ['group'])} = {value}"
    return f"{info['set']['target'] if info['set'] else 'class'} = {value}"


def rows_name(source: str) -> str:
    names = {"all": "Training and test", "train": "Training", "test": "Test", "given": "Given"}
    return f"{names[source]} rows"


def tolerance(facts: dict[str, Any]) -> str:
    return "ε = ∞" if facts["epsilon"] is None else f"ε = {facts['epsilon']:g}"
