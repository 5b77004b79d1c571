"""Sentences about a result's set and rows, from its `info`."""

from typing import Any

SOURCES = {
    "all": "training and test rows",
    "train": "training rows",
    "test": "test rows",
    "given": "given rows",
}


def tolerance(facts: dict[str, Any]) -> str:
    if facts["epsilon"] is None:
        return "ε = ∞"
    return f"ε = {facts['epsilon']:g}, {facts['epsilon_type']}"


def ranking_rows(facts: dict[str, Any]) -> str:
    if facts["ranked_on"] == "test":
        return f"on {facts['n_ranking_rows']:,} test rows"
    return "by cross-validation"


def set_lines(facts: dict[str, Any] | None, labels: list[str]) -> list[str]:
    """`facts` is None for profiles that were combined without a set."""
    if facts is None:
        return [f"Set: {len(labels)} given models; best: {labels[0]}"]
    families = ", ".join(f"{count} {family}" for family, count in facts["families"].items())
    return [
        f"Set: {facts['size']} of {facts['n_models']} models, Rashomon ratio "
        f"{facts['size'] / facts['n_models']:.2f} ({tolerance(facts)}): {families}",
        f"Best: {labels[0]}, selection score {facts['metric']} {facts['best_score']:.4g} "
        f"{ranking_rows(facts)}; with no predictors {facts['null_score']:.4g}",
    ]


def rows_used(rows: dict[str, Any]) -> str:
    used, available = rows["used"], rows["available"]
    count = f"{used:,}" if used == available else f"a sample of {used:,} of {available:,}"
    words = f"{count} {'weighted ' * rows['weighted']}{SOURCES[rows['source']]}"
    return words.removesuffix("s") if available == 1 else words
