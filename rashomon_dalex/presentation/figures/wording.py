"""The words that figures and their captions share. It does not import matplotlib."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from rashomon_dalex.errors import InputError

if TYPE_CHECKING:
    from rashomon_dalex.results import RashomonProfile

MOST_NAMED_CURVES = 6
"""More single rows are drawn as thin curves, without bands."""
MOST_NAMED_ROWS = 30
"""More predictions are sorted into a curve."""
UNINFORMED = "Too few rows for a confidence band"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def inline(response: str) -> str:
    """A response's name within a sentence."""
    return "p" + response[1:] if response.startswith("Predicted ") else response


def as_texts(names: Any) -> list[str]:
    is_single = isinstance(names, str) or not isinstance(names, Iterable)
    return [str(name) for name in ([names] if is_single else names)]


def overlay_names(profiles: Sequence["RashomonProfile"], names: Any) -> list[str]:
    """The user's names, or else all that differs, so that no gap is put down to the wrong thing."""
    if names is not None:
        names = as_texts(names)
        if len(set(names)) != len(names) or len(names) != len(profiles):
            raise InputError(
                f"names must hold {len(profiles)} different names, one for each profile."
            )
        return names
    features: list[list[str | None]] = [
        [p.estimator_name for p in profiles],
        [p.type_name for p in profiles],
        [
            rows_name(p.info["rows"][0]["source"]).lower() if p.info["rows"] else ""
            for p in profiles
        ],
        [p.info["set"] and tolerance(p.info["set"]) for p in profiles],
    ]
    differing = [feature for feature in features if len(set(feature)) > 1]
    found = [", ".join(filter(None, (f[i] for f in differing))) for i in range(len(profiles))]
    if len(profiles) == 1 or (all(found) and len(set(found)) == len(found)):
        return [name if name.startswith("ε") else capital(name) for name in found]
    return [f"Profile {i + 1}" + f" ({name})" * bool(name) for i, name in enumerate(found)]


class DrawnBand(NamedTuple):
    low: str
    high: str
    """The columns of its ends."""
    name: str


def drawn_bands(info: dict[str, Any]) -> list[DrawnBand]:
    """The bands that a result's figure draws, the outer one first."""
    outer, inner = info["band"], info["members_band"]
    members = [DrawnBand("members_low", "members_high", inner["name"])] if inner["name"] else []
    if outer["type"] == inner["type"]:
        return members
    return [DrawnBand("conf_low", "conf_high", outer["name"]), *members * outer["shows_members"]]


def legend_bands(info: dict[str, Any], owner: str = "") -> tuple[DrawnBand, ...]:
    """`drawn_bands` as a legend names them. `owner` tells one of several profiles' bands apart."""
    return tuple(
        band._replace(name=f"{owner}: {band.name}" if owner else capital(band.name))
        for band in drawn_bands(info)
    )


def band_name(info: dict[str, Any]) -> str | None:
    return info["band"]["name"] and capital(info["band"]["name"])


def best_name(info: dict[str, Any]) -> str:
    return f"Best {'of these models' if is_part(info) else 'model'} ({info['labels'][0]})"


def is_part(info: dict[str, Any]) -> bool:
    """Split-based importance leaves out members, and perhaps the best of them."""
    return info["set"] is not None and len(info["labels"]) < info["set"]["size"]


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
