"""What the intervals and tests of importance, interactions and fit mean, in words."""

import numpy as np

from rashomon_dalex.presentation import wording
from rashomon_dalex.results.cells import Headings
from rashomon_dalex.results.diagnostics import DiagnosticsData
from rashomon_dalex.results.facts import (
    DiagnosticsFacts,
    Facts,
    ImportanceFacts,
    InteractionFacts,
    PerformanceFacts,
)

Q_VALUES = "q is the false discovery rate at which a result would count (Benjamini and Hochberg)."
NO_INTERVAL = "The models' range shows how far they differ, and is no confidence interval."
TESTS: Headings = {"p_value": "p", "q_value": "q"}


def method(facts: Facts, *, tests: bool = True) -> list[str]:
    """For a table's notes and a caption alike. `tests` says whether p-values are shown."""
    match facts:
        case ImportanceFacts():
            return _importance(facts, tests)
        case InteractionFacts():
            return _interactions(facts)
        case DiagnosticsFacts():
            return _diagnostics(facts)
        case PerformanceFacts() if has_intervals(facts):
            return [
                "Each interval is for the fitted models' mean score on new rows.",
                *_stand_ins(facts),
            ]
    return []


def headings(facts: Facts) -> Headings | None:
    shared: Headings = {
        **{key: wording.capital(key) for key in ("variable", "class", "data", "metric", "term")},
        ("conf_low", "conf_high"): wording.interval_name(facts),
        ("members_low", "members_high"): "Models' range",
        ("lower", "upper"): "Models' range",
        "best": "Best model",
        **TESTS,
    }
    match facts:
        case ImportanceFacts():
            return {**shared, "importance": "Importance", ("rank_low", "rank_high"): "Rank"}
        case InteractionFacts():
            return {**shared, "other": "With", "estimate": "Share of variance", "h2": "H²"}
    return {**shared, "estimate": "Estimate"}


def has_intervals(facts: Facts) -> bool:
    return facts.band.type != facts.members_band.type


def calibration_sentences(result: DiagnosticsData) -> list[str]:
    """One for each class, or one in all."""
    sentences = []
    for title, _, part in wording.facets(result.facts, result.tables["calibration"], "class"):
        intercept, slope = (
            "undefined" if np.isnan(row["estimate"]) else wording.with_interval(result.facts, row)
            for row in part.to_dict("records")
        )
        opening = f"For {title}, the" if title else "The"
        sentences.append(f"{opening} calibration slope is {slope}, and the intercept {intercept}.")
    return sentences


def _stand_ins(facts: Facts) -> list[str]:
    sentence = "On training rows, each model's refit without that row's fold stands in for it."
    return [sentence] * (facts.rows[0].source == "held_out")


def _importance(facts: ImportanceFacts, tests: bool) -> list[str]:
    is_conditional, sentences = facts.type == "conditional", []
    if is_conditional:
        sentences.append(
            "Each variable is redrawn from its distribution given the others, so one that only "
            "stands in for them scores 0."
        )
    if not has_intervals(facts):
        return sentences
    change = "ratio of" if facts.type == "ratio" else "rise in"
    sentences += [
        f"Each interval is for the fitted models' mean {change} the loss on new rows.",
        *_stand_ins(facts),
        *["p is of the one-sided test that the loss rises.", Q_VALUES] * tests,
    ]
    reliance = "This is what the models rely on, which may be a mere correlate of a cause."
    return sentences + [reliance] * (not is_conditional)


def _interactions(facts: InteractionFacts) -> list[str]:
    sentences = [
        f"The share of variance is that of the predicted {wording.interaction_scale(facts)} which "
        "the interaction accounts for. H² divides by the pair's own joint effect instead "
        "(Friedman and Popescu 2008)."
    ]
    if facts.tested_rows is None:
        return [*sentences, f"There is no test: {facts.why_no_test}."]
    test = (
        "p is of the one-sided score test that the models' interaction improves an additive "
        f"model, on {wording.rows_used(facts.tested_rows)}."
    )
    return [*sentences, test, Q_VALUES]


def _diagnostics(facts: DiagnosticsFacts) -> list[str]:
    is_number = facts.set.task == "regression"
    sentences = [
        "The intercept is the mean of observed less predicted, and the slope is that of the "
        "outcome on the prediction."
        if is_number
        else "The slope is that of a logistic regression on the predicted log-odds, and the "
        "intercept that of one with the slope held at 1.",
        "Perfect predictions have an intercept of 0 and a slope of 1; a smaller slope means that "
        "they are too extreme.",
    ]
    tests = "p is of the two-sided test against those values."
    return sentences + [tests] * has_intervals(facts)
