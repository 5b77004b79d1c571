"""Legend entries that several figures share."""

from typing import Any

from rashomon_dalex.plots.text import capital


def band_name(info: dict[str, Any]) -> str | None:
    return info["band"]["name"] and capital(info["band"]["name"])


def best_name(info: dict[str, Any]) -> str:
    # Split-based importance leaves out members, and perhaps the best of them.
    is_part = info["set"] is not None and len(info["labels"]) < info["set"]["size"]
    return f"Best {'of these models' if is_part else 'model'} ({info['labels'][0]})"


def mean_name(info: dict[str, Any]) -> str:
    labels = info["labels"]
    return f"Mean of {len(labels)} models" if len(labels) > 1 else f"One model ({labels[0]})"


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
