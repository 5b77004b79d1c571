"""The words of contrasts: a paper's sentences, the table's headings and the forest plot's rows."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.presentation import wording
from rashomon_dalex.results.cells import Headings, p_clause
from rashomon_dalex.results.contrast import ContrastData
from rashomon_dalex.results.facts import ContrastFacts

DIFFERENCE_NAMES = {
    "difference": "difference",
    "ratio": "ratio of ratios",
    "odds_ratio": "ratio of ORs",
}
ASSOCIATIONS = "They are adjusted associations, and need not be causal."


def method(facts: ContrastFacts) -> list[str]:
    """What the numbers are, for a table's notes and a caption alike."""
    averages = "odds of the mean probabilities" if facts.scale == "odds_ratio" else "means"
    sentences = [
        f"Each contrast compares the {averages} when all rows are given the value and when they "
        f"are given the reference, with the other predictors as observed. {ASSOCIATIONS}"
    ]
    if facts.estimator != "corrected":
        return [*sentences, "Estimates come from the models alone, and are not corrected for bias."]
    smoothed = any(v.kind != "categorical" for v in facts.variables.values())
    return [
        *sentences,
        "Estimates are corrected for the models' bias with held-out rows"
        + ", and smoothed along numbers of many values" * smoothed
        + ". Intervals and p-values are two-sided, "
        + "computed on the log scale, " * (facts.scale != "difference")
        + "and not adjusted for multiple comparisons.",
    ]


def headings(facts: ContrastFacts, *, of_differences: bool) -> Headings:
    measure = wording.SCALE_NAMES[facts.scale]
    if of_differences:
        measure = DIFFERENCE_NAMES[facts.scale]
    return {
        **{key: wording.capital(key) for key in ("variable", "reference", "value", "class")},
        "group": "Group" if facts.groups_are_cut else ", ".join(facts.groups or ()),
        "reference_group": "Against",
        "estimate": wording.capital(measure),
        ("conf_low", "conf_high"): wording.interval_name(facts),
        "p_value": "p",
        ("members_low", "members_high"): "Models' range",
    }


def sentences(contrast: ContrastData) -> list[str]:
    """One for each contrast, and then one for each difference between groups."""
    facts, tables = contrast.facts, contrast.tables
    found = [_sentence(facts, row) for row in tables["estimates"].to_dict("records")]
    if "differences" in tables:
        found += [_of_groups(facts, row) for row in tables["differences"].to_dict("records")]
    return found


def forest_rows(contrast: ContrastData) -> pd.DataFrame:
    """For each row of "estimates": its panel, its line's name, its series, and its numbers."""
    facts, rows = contrast.facts, contrast.tables["estimates"].to_dict("records")

    def part(row: Any, key: str, otherwise: str) -> str:
        return wording.part_name(facts, key, row[key]) if key in row else otherwise

    def numbers(row: Any) -> str:
        if np.isnan(row["estimate"]):
            return wording.LABELS.no_estimate
        estimate, *limits = _numbers(facts, row)
        return estimate + f" ({' to '.join(limits)})" * bool(limits)

    return pd.DataFrame(
        {
            "part": part(row, "class", ""),
            "compared": f"{row['value']} vs {row['reference']}",
            "series": part(row, "group", wording.main_name(facts)),
            "numbers": numbers(row),
        }
        for row in rows
    )


def numbers_heading(facts: ContrastFacts) -> str:
    """Over the forest plot's column of numbers."""
    interval = f" ({wording.interval_name(facts)})" * (facts.estimator == "corrected")
    return wording.capital(wording.SCALE_NAMES[facts.scale]) + interval


def _sentence(facts: ContrastFacts, row: Any) -> str:
    outcome, (value, reference) = _outcome(facts, row), _ends(facts, row)
    where = f" among rows with {_group(facts, row['group'])}" if "group" in row else ""
    if np.isnan(row["estimate"]):
        return _lacking(f"{outcome} {value} with that {reference}{where}", row)
    opening = f"{_basis(facts)}{where and ' and'}{where},"
    if facts.scale != "difference":
        subject = f"{outcome} is" if facts.scale == "ratio" else f"{_odds(outcome)} are"
        estimate, support = _quoted(facts, row)
        return f"{opening} {subject} {estimate} times as high {value} as {reference}{support}."
    # A direction is named only where the interval supports it, and then the size has no sign.
    sign = int(row.get("conf_low", 0) > 0) - int(row.get("conf_high", 0) < 0)
    estimate, support = _quoted(facts, row, sign or 1)
    if facts.variables[row["variable"]].kind != "categorical":
        change = {1: "rises", -1: "falls", 0: "changes"}[sign]
        span = f"from {facts.label(row['variable'])} {row['reference']} to {row['value']}"
        return f"{opening} {outcome} {change} by {estimate} {span}{support}."
    if sign:
        side = "higher" if sign > 0 else "lower"
        return f"{opening} {outcome} is {estimate} {side} {value} than {reference}{support}."
    pair = f"{facts.label(row['variable'])} = {row['value']} against {row['reference']}"
    return f"{opening} {outcome} differs by {estimate} for {pair}{support}."


def _of_groups(facts: ContrastFacts, row: Any) -> str:
    own, other = (f"rows with {_group(facts, row[key])}" for key in ("group", "reference_group"))
    measure = wording.compared(_outcome(facts, row), facts.scale)
    subject = (
        f"the {measure} ({facts.label(row['variable'])}: {row['value']} vs {row['reference']})"
    )
    if np.isnan(row["estimate"]):
        return _lacking(f"{subject} between {own} and {other}", row)
    estimate, support = _quoted(facts, row)
    relation = "less" if facts.scale == "difference" else "divided by"
    return (
        f"{_basis(facts)}, {subject} among {own}, {relation} that among {other}, "
        f"is {estimate}{support}."
    )


def _basis(facts: ContrastFacts) -> str:
    opening = "Adjusted" if facts.estimator == "corrected" else "In the models, adjusted"
    return f"{opening} for the other predictors"


def _lacking(subject: str, row: Any) -> str:
    reason = row["reason"] if isinstance(row.get("reason"), str) else "the models give no ratio"
    return f"The rows cannot compare {subject}: {reason}."


def _outcome(facts: ContrastFacts, row: Any) -> str:
    if "class" in row:
        return f"P({wording.part_name(facts, 'class', row['class'])})"
    return wording.true_response(facts)


def _odds(probability: str) -> str:
    return f"the odds of {wording.event(probability)}"


def _ends(facts: ContrastFacts, row: Any) -> tuple[str, str]:
    if facts.variables[row["variable"]].kind == "categorical":
        return f"for {facts.label(row['variable'])} = {row['value']}", f"for {row['reference']}"
    return f"at {facts.label(row['variable'])} {row['value']}", f"at {row['reference']}"


def _group(facts: ContrastFacts, name: str) -> str:
    return wording.part_name(facts, "group", name)


def _quoted(facts: ContrastFacts, row: Any, sign: int = 1) -> tuple[str, str]:
    """The estimate times `sign`, and the brackets that follow it."""
    estimate, *limits = _numbers(facts, row, sign)
    if not limits:
        return estimate, " (no confidence interval)"
    p = p_clause(row["p_value"])
    return estimate, f" ({wording.interval_name(facts)} {' to '.join(limits)}; {p})"


def _numbers(facts: ContrastFacts, row: Any, sign: int = 1) -> list[str]:
    """The estimate and any limits, to the second digit of the nearer limit's distance."""
    estimate = sign * row["estimate"]
    limits = sorted(sign * row[end] for end in ("conf_low", "conf_high") if end in row)
    return wording.rounded(estimate, limits, is_ratio=facts.scale != "difference")
