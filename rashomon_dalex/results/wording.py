"""Sentences about a result's set and rows, from its `info`."""

from typing import Any

from rashomon_dalex.presentation.figures import wording
from rashomon_dalex.results.curves import value_text

MOST_NAMED = 12
COLUMNS = {
    "conf_width": "the mean width of the confidence band",
    "mean_width": "the mean width of the models' disagreement, which is no measure of confidence",
    "coverage_rate": "the share of the grid where the best model lies within that disagreement; "
    "it says nothing of the true curve",
    "lower": "with upper, the range of the models, which is no confidence interval",
}
"""What a printed summary says of the columns that could be misread."""


def tolerance(facts: dict[str, Any]) -> str:
    return wording.tolerance(facts) + f", {facts['epsilon_type']}" * (facts["epsilon"] is not None)


def ranking_rows(facts: dict[str, Any]) -> str:
    if facts["ranked_on"] == "test":
        return f"on {facts['n_ranking_rows']:,} test rows"
    return "by cross-validation"


def set_lines(
    facts: dict[str, Any] | None, labels: list[str], best: str | None = None
) -> list[str]:
    """`facts` is None for profiles that were combined without a set.

    `best` is the set's best model, which `labels` may lack.
    """
    if facts is None:
        return [f"Set: {len(labels)} given model{'s' * (len(labels) > 1)}; best: {labels[0]}"]
    families = ", ".join(f"{count} {family}" for family, count in facts["families"].items())
    lines = [
        f"Set: {facts['size']} of {facts['n_models']} models, Rashomon ratio "
        f"{facts['size'] / facts['n_models']:.2f} ({tolerance(facts)}): {families}",
        f"Best: {best or labels[0]}, selection score {facts['metric']} "
        f"{value_text(facts['best_score'])} {ranking_rows(facts)}; "
        f"with no predictors {value_text(facts['null_score'])}",
    ]
    if len(labels) < facts["size"]:
        lines.append(f"Shown: {len(labels)} of the members, of which {labels[0]} is the best")
    return lines


def present(info: dict[str, Any]) -> str:
    """How many of the rows have a value, for each variable that lacks some."""
    found = info.get("present", {"counts": {}})
    counts = [f"{name} in {n:,}" for name, n in sorted(found["counts"].items(), key=lambda c: c[1])]
    if not counts:
        return ""
    rest = f"; {len(counts) - MOST_NAMED} more lack some values" * (len(counts) > MOST_NAMED)
    return f"Present: {', '.join(counts[:MOST_NAMED])} of the {found['of']:,} rows{rest}"


def rows_used(rows: dict[str, Any]) -> str:
    used, available = rows["used"], rows["available"]
    count = f"{used:,}" if used == available else f"a sample of {used:,} of {available:,}"
    words = f"{count} {'weighted ' * rows['weighted']}{wording.rows_name(rows['source']).lower()}"
    return words.removesuffix("s") if available == 1 else words
