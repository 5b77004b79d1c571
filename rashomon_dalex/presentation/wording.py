"""The names and phrases that summaries, captions, figures, the report and R share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError
from rashomon_dalex.presentation.panels import DrawnBand, as_texts, drawn_bands, is_one_model
from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.curves import value_text
from rashomon_dalex.results.facts import (
    ContrastFacts,
    DiagnosticsFacts,
    DisagreementFacts,
    Facts,
    IceFacts,
    ImportanceFacts,
    InteractionFacts,
    PerformanceFacts,
    ProfileFacts,
    RowFacts,
    ShapFacts,
)
from rashomon_dalex.selection.set_facts import SetFacts

MOST_NAMED_VARIABLES = 12
MOST_DECIMALS = 12
SURE = 0.9
AUTO_EPSILON = ", chosen to admit every model that held-out rows cannot tell from the best"
PROFILE_TYPES = {
    "partial": "partial dependence",
    "accumulated": "accumulated local effects",
    "conditional": "conditional dependence",
}
SCALE_NAMES = {"difference": "difference", "ratio": "ratio", "odds_ratio": "odds ratio"}
UNLIKE_BASELINES = "Profiles can be overlaid only if they have the same references and scale."
ROW_SOURCES = {
    "all": "Training and test rows",
    "train": "Training rows",
    "test": "Test rows",
    "held_out": "Out-of-fold and test rows",
    "given": "Given rows",
}


@dataclass(frozen=True)
class Labels:
    """The fixed texts of legends and axes."""

    truth: str = "True curve"
    observed: str = "Observed value"
    no_band: str = "Too few rows for a confidence band"
    left_out: str = "Too few rows for an estimate"
    no_estimate: str = "no estimate"
    sampled_rows: str = "Single rows (a sample)"
    sorted_rows: str = "Rows, in order of the mean prediction"
    each_model: str = "Each model"
    in_set: str = "In the Rashomon set"
    outside_set: str = "Outside the set"
    spread: str = "Largest less smallest model"
    disparity: str = "Profile disparity index"


LABELS = Labels()


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def inline(response: str) -> str:
    """A response's name within a sentence."""
    return "p" + response[1:] if response.startswith("Predicted ") else response


def true_response(facts: ContrastFacts) -> str:
    """What the predictions estimate, within a sentence: "mean price" or "P(died = 1)"."""
    is_number = facts.set.task == "regression"
    return f"mean {facts.response.removeprefix('Predicted ')}" if is_number else facts.response


def event(probability: str) -> str:
    """As in "died = 1", from "P(died = 1)"."""
    return probability[2:-1] if probability.startswith("P(") else probability


def compared(response: str, scale: str) -> str:
    """As in "difference in P(died = 1)" or "odds ratio for died = 1"."""
    if scale == "odds_ratio":
        return f"odds ratio for {event(response)}"
    return f"{'difference in' if scale == 'difference' else 'ratio of'} {response}"


def shown_response(facts: Facts) -> str:
    """What a result's values are: the response, or how it compares with a reference."""
    if isinstance(facts, ContrastFacts):
        return capital(compared(true_response(facts), facts.scale))
    if isinstance(facts, ProfileFacts) and facts.is_interaction_only:
        return f"Interaction in {inline(facts.response)}"
    if isinstance(facts, ProfileFacts) and facts.reference:
        return capital(compared(inline(facts.response), facts.scale))
    return facts.response


def interaction_scale(facts: InteractionFacts) -> str:
    if facts.set.task == "regression":
        return inline(facts.response).removeprefix("predicted ")
    return f"log-odds of {event(facts.response)}" if facts.on_log_odds else facts.response


def interval_name(facts: Facts) -> str:
    return f"{100 * facts.band.level:.4g}% CI"


def rounded(estimate: float, limits: Sequence[float], *, is_ratio: bool = False) -> list[str]:
    """The estimate and any limits, to the second digit of the nearer limit's distance."""
    step = min((abs(limit - estimate) for limit in limits), default=abs(estimate) / 10)
    if is_ratio:  # a ratio keeps two digits, however near 0 it is
        step = min(step, estimate, *limits)
    decimals = 1 - np.floor(np.log10(step)) if 0 < step < np.inf else 2
    style = f"z,.{int(max(decimals, 0))}f" if decimals <= MOST_DECIMALS else "z.2g"
    return [format(value, style).replace("-", "−") for value in (estimate, *limits)]


def with_interval(facts: Facts, row: Any) -> str:
    """A row's estimate, as in "0.81 (95% CI 0.77 to 0.85)"."""
    limits = [row[end] for end in ("conf_low", "conf_high") if np.isfinite(row.get(end, np.nan))]
    estimate, *ends = rounded(row["estimate"], limits)
    return estimate + f" ({interval_name(facts)} {' to '.join(ends)})" * bool(ends)


def references(facts: ProfileFacts) -> str:
    return ", ".join(f"{facts.label(n)} = {text}" for n, text in (facts.reference or {}).items())


def baseline(facts: Facts) -> str:
    """What profiles must share to be overlaid. Empty unless they are relative to a reference."""
    if isinstance(facts, ProfileFacts) and facts.reference:
        return f"{facts.scale} {sorted(facts.reference.items())}"
    return ""


def reference_suffixes(facts: Facts) -> dict[str, str]:
    """By variable, what follows its name on the axis of a relative profile."""
    references = facts.reference if isinstance(facts, ProfileFacts) else None
    return {name: f" (reference: {text})" for name, text in (references or {}).items()}


def title(result: ResultData) -> str:
    match facts := result.facts:
        case DisagreementFacts():
            return f"Profile disparity. Most different members: {', '.join(facts.most_different)}"
        case ImportanceFacts():
            return f"Variable importance: {facts.measure}"
        case InteractionFacts():
            return f"Interactions in the predicted {interaction_scale(facts)}"
        case DiagnosticsFacts():
            subject = (
                "Residuals and calibration" if facts.set.task == "regression" else "Calibration"
            )
        case ContrastFacts():
            return f"Contrasts: adjusted {compared(true_response(facts), facts.scale)}"
        case ProfileFacts():
            name = "Rashomon surface" if result.kind == "surface" else estimator_name(facts)
            subject = name + f" ({type_name(facts)})" * bool(facts.type)
        case IceFacts():
            subject = f"{'Centred curves' if facts.center else 'Curves'} of single rows"
        case ShapFacts():
            subject = f"SHAP values ({facts.algorithm})"
        case PerformanceFacts():
            subject = "Performance"
        case _:
            subject = "Predictions"
    return f"{subject}: {shown_response(facts)}"


def estimator_name(facts: ProfileFacts) -> str:
    return "Corrected profile" if facts.estimator == "corrected" else "Rashomon profile"


def type_name(facts: ProfileFacts) -> str:
    """Empty for dalex's bare tables."""
    return PROFILE_TYPES[facts.type] if facts.type else ""


def value_axis(facts: Facts) -> str:
    match facts:
        case ProfileFacts() if facts.type not in ("partial", None):
            return f"{shown_response(facts)} ({type_name(facts)})"
        case IceFacts(center=True):
            return f"Change in {inline(facts.response)}"
        case ImportanceFacts() if len(facts.rows) == 1:
            return f"{facts.measure} ({rows_name(facts.rows[0])})"
        case ImportanceFacts():
            return facts.measure
        case InteractionFacts():
            return f"Share of the variance of the predicted {interaction_scale(facts)}"
        case ShapFacts():
            return f"SHAP value: {facts.response}"
    return shown_response(facts)


def main_name(facts: Facts) -> str:
    """The legend's name for `estimate`."""
    if isinstance(facts, ProfileFacts) and not is_one_model(facts):
        return estimator_name(facts)
    if isinstance(facts, ContrastFacts) and facts.estimator == "corrected":
        return "Corrected estimate"
    return capital(mean_name(facts))


def mean_name(facts: Facts) -> str:
    labels = facts.labels
    return f"mean of {len(labels)} models" if len(labels) > 1 else f"model {labels[0]} alone"


def many_rows_name(result: ResultData) -> str:
    """The legend's name for single rows' curves that are too many to name."""
    return f"{result.tables['estimates']['row'].nunique():,} rows ({mean_name(result.facts)})"


def best_name(facts: Facts) -> str:
    return f"Best {'of these models' if lacks_members(facts) else 'model'} ({facts.labels[0]})"


def lacks_members(facts: Facts) -> bool:
    """Split-based importance leaves out members, and perhaps the best of them."""
    return facts.set is not None and len(facts.labels) < facts.set.size


def band_name(facts: Facts) -> str | None:
    return facts.band.name and capital(facts.band.name)


def legend_bands(facts: Facts, owner: str = "") -> tuple[DrawnBand, ...]:
    """`drawn_bands` as a legend names them. `owner` tells one of several profiles' bands apart."""
    return tuple(
        band._replace(name=f"{owner}: {band.name}" if owner else capital(band.name))
        for band in drawn_bands(facts)
    )


def traits(facts: Facts) -> list[str]:
    """What may tell overlaid curves apart: the estimator, the type, the rows and ε."""
    method = [estimator_name(facts), type_name(facts)] if isinstance(facts, ProfileFacts) else []
    rows = rows_name(facts.rows[0]) if facts.rows else ""
    return [*method, rows, epsilon_text(facts.set) if facts.set else ""]


def overlay_names(profiles: Sequence[ResultData], names: Any) -> list[str]:
    """The user's names, or else all that differs, so that no gap is put down to the wrong thing."""
    if names is not None:
        names = as_texts(names)
        if len(set(names)) != len(names) or len(names) != len(profiles):
            raise InputError(
                f"names must hold {len(profiles)} different names, one for each profile."
            )
        return names
    by_trait = zip(*(traits(profile.facts) for profile in profiles), strict=True)
    differing = [texts for texts in by_trait if len(set(texts)) > 1]
    found = [", ".join(filter(None, (t[i] for t in differing))) for i in range(len(profiles))]
    if len(profiles) == 1 or (all(found) and len(set(found)) == len(found)):
        return [name if name.startswith("ε") else capital(name) for name in found]
    return [f"Profile {i + 1}" + f" ({name})" * bool(name) for i, name in enumerate(found)]


def part_prefixes(facts: Facts) -> dict[str, str]:
    """By key column, what stands before its value in the name of a panel or curve."""
    return {
        "row": "Row ",
        "group": "" if facts.groups_are_cut else f"{', '.join(facts.groups or ['group'])} = ",
        "class": f"{facts.set.target if facts.set else 'class'} = ",
    }


def part_name(facts: Facts, key: str, value: Any) -> str:
    """A group, class or row, as in "gender = male"."""
    return f"{part_prefixes(facts)[key]}{value}"


def facets(
    facts: Facts, table: pd.DataFrame, *keys: str
) -> list[tuple[str, dict[str, Any], pd.DataFrame]]:
    """The title, key values and rows of each part of `table`, split by the `keys` that it has."""
    present = [key for key in keys if key in table]
    if not present:
        return [("", {}, table)]
    found = []
    for values, part in table.groupby(present, sort=False):
        named = dict(zip(present, values, strict=True))
        found.append((", ".join(part_name(facts, *pair) for pair in named.items()), named, part))
    return found


def epsilon_text(rset: SetFacts) -> str:
    if rset.epsilon is None:
        return "ε = ∞"
    return f"ε = {rset.epsilon:.3g}" if rset.epsilon_is_auto else f"ε = {rset.epsilon:g}"


def gap_text(rset: SetFacts) -> str:
    """A finite ε, as in "5%" or "0.01"."""
    assert rset.epsilon is not None
    digits = 3 if rset.epsilon_is_auto else 6
    if rset.epsilon_type == "relative":
        return f"{100 * rset.epsilon:.{digits}g}%"
    return f"{rset.epsilon:.{digits}g}"


def tolerance(rset: SetFacts) -> str:
    """As in "ε = 0.05, relative"."""
    if rset.epsilon is None:
        return epsilon_text(rset)
    return f"{epsilon_text(rset)}, {rset.epsilon_type}" + AUTO_EPSILON * rset.epsilon_is_auto


def stability_line(shares: Array, size: int) -> str:
    """`shares` is how often resamples admit each model, and the first `size` are the members."""
    n_sure, n_possible = (shares[:size] >= SURE).sum(), (shares[size:] > 1 - SURE).sum()
    line = f"Stability: {n_sure} of the {size} members stay in the set in at least {SURE:.0%} of "
    line += "resamples of the test rows"
    n_others = n_possible or "none"
    others = f", and {n_others} of the other models would enter it in more than {1 - SURE:.0%}"
    return line + others * (size < len(shares))


def ranking_rows(rset: SetFacts) -> str:
    if rset.ranked_on == "test":
        return f"on {rset.n_ranking_rows:,} test rows"
    return "by cross-validation"


def set_lines(rset: SetFacts, best: str) -> list[str]:
    families = ", ".join(f"{count} {family}" for family, count in rset.families.items())
    return [
        f"Set: {rset.size} of {rset.n_models} models, Rashomon ratio "
        f"{rset.size / rset.n_models:.2f} ({tolerance(rset)}): {families}",
        f"Best: {best}, selection score {rset.metric} {value_text(rset.best_score)} "
        f"{ranking_rows(rset)}; with no predictors {value_text(rset.null_score)}",
    ]


def present_line(facts: Facts) -> str:
    """How many of the rows have a value, for each variable that lacks some."""
    fewest_first = sorted(facts.present.counts.items(), key=lambda count: count[1])
    named = ", ".join(
        f"{facts.label(name)} in {n:,}" for name, n in fewest_first[:MOST_NAMED_VARIABLES]
    )
    n_more = len(fewest_first) - MOST_NAMED_VARIABLES
    rest = f"; {n_more} more lack some values" * (n_more > 0)
    return named and f"Present: {named} of the {facts.present.of:,} rows{rest}"


def rows_name(rows: RowFacts) -> str:
    return ROW_SOURCES[rows.source].lower()


def rows_used(rows: RowFacts) -> str:
    used, available = rows.used, rows.available
    count = f"{used:,}" if used == available else f"a sample of {used:,} of {available:,}"
    words = f"{count} {'weighted ' * rows.weighted}{rows_name(rows)}"
    return words.removesuffix("s") if available == 1 else words
