"""Sentences about a result's set and rows, from its `info`."""

from typing import Any

from rashomon_dalex.plots import wording
from rashomon_dalex.results.curves import value_text


def tolerance(facts: dict[str, Any]) -> str:
    return wording.tolerance(facts) + f", {facts['epsilon_type']}" * (facts["epsilon"] is not None)


def ranking_rows(facts: dict[str, Any]) -> str:
    if facts["ranked_on"] == "test":
        return f"on {facts['n_ranking_rows']:,} test rows"
    return "by cross-validation"


def set_lines(facts: dict[str, Any] | None, labels: list[str]) -> list[str]:
    """`facts` is None for profiles that were combined without a set."""
    if facts is None:
        return [f"Set: {len(labels)} given model{'s' * (len(labels) > 1)}; best: {labels[0]}"]
    families = ", ".join(f"{count} {family}" for family, count in facts["families"].items())
    return [
        f"Set: {facts['size']} of {facts['n_models']} models, Rashomon ratio "
        f"{facts['size'] / facts['n_models']:.2f} ({tolerance(facts)}): {families}",
        f"Best: {labels[0]}, selection score {facts['metric']} {value_text(facts['best_score'])} "
        f"{ranking_rows(facts)}; with no predictors {value_text(facts['null_score'])}",
    ]


def rows_used(rows: dict[str, Any]) -> str:
    used, available = rows["used"], rows["available"]
    count = f"{used:,}" if used == available else f"a sample of {used:,} of {available:,}"
    words = f"{count} {'weighted ' * rows['weighted']}{wording.rows_name(rows['source']).lower()}"
    return words.removesuffix("s") if available == 1 else words
