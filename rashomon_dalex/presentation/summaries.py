"""The sentences above and below a result's printed summary."""

import pandas as pd

from rashomon_dalex.presentation import contrasts, inference_words, wording
from rashomon_dalex.presentation.panels import drawn_bands
from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.cells import Headings
from rashomon_dalex.results.contrast import ContrastData
from rashomon_dalex.results.contributions import ContributionsData
from rashomon_dalex.results.curves import value_text
from rashomon_dalex.results.facts import Facts
from rashomon_dalex.results.importance import ImportanceData
from rashomon_dalex.results.prediction import PredictionData
from rashomon_dalex.results.profile import ProfileData
from rashomon_dalex.results.table import Table

WITH_INTERVALS = ["contrast", "importance", "interactions", "diagnostics", "performance"]
"""The notes of these kinds say what their intervals and ranges are."""
COLUMNS = {
    "conf_width": "the mean width of the confidence band",
    "mean_width": "the mean width of the models' disagreement, which is no measure of confidence",
    "coverage_rate": "the share of the grid where the best model lies within that disagreement; "
    "it says nothing of the true curve",
    "p_flat": "the p-value of the test that the true curve is flat, wherever it has a confidence "
    "band; it is not adjusted for the number of curves",
    "lower": "with upper, the range of the models, which is no confidence interval",
}
"""What a summary says of the columns that could be misread."""


def summary(result: ResultData) -> Table:
    table = result.summary_frame()
    meanings = [f"{name}: {text}." for name, text in COLUMNS.items() if name in table]
    key = [" ".join(meanings)] if meanings and drawn_bands(result.facts) else []
    return _table(result, table, [*result.notes, *key])


def inference_summary(result: ResultData, table: pd.DataFrame) -> Table:
    """Of importance, interactions or fit."""
    facts, key = result.facts, inference_words.method(result.facts)
    if len(facts.labels) > 1 and {"lower", "members_low"}.intersection(table):
        key.append(inference_words.NO_INTERVAL)
    notes = [*result.notes, *[" ".join(key)] * bool(key)]
    return _table(result, table, notes, inference_words.headings(facts))


def _table(
    result: ResultData, frame: pd.DataFrame, notes: list[str], headings: Headings | None = None
) -> Table:
    facts = result.facts
    for key in {"variable", "variable2", "other"}.intersection(
        frame.index.names if facts.is_labelled else ()
    ):
        frame = frame.rename(index=lambda name: facts.label(str(name)), level=key)
    return Table.of(frame, _header(result), notes, headings)


def contrast_summary(contrast: ContrastData, table: str) -> Table:
    facts, of_differences = contrast.facts, table == "differences"
    frame, key = contrast.summary_frame(table), contrasts.method(facts)
    if "members_low" in frame:
        key.append("The models' range is that of their own contrasts, and no confidence interval.")
    if of_differences:
        relation = "less" if facts.scale == "difference" else "divided by"
        key.insert(0, f"Each estimate is the first group's contrast {relation} the second's.")
    headings = contrasts.headings(facts, of_differences=of_differences)
    return _table(contrast, frame, [*contrast.notes, " ".join(key)], headings)


def paper_summary(profile: ProfileData) -> Table:
    facts = profile.facts
    key = (
        f"BMP: best model's {facts.set.metric if facts.set else 'score'}; MSS: number of models; "
        "RSS: size of the Rashomon set; RR: Rashomon ratio; MWCI: mean width of the models' "
        "disagreement, which is no confidence band; CR: share of the grid where the best "
        "model's curve lies within it. MWCI and CR are means ± "
        f"standard deviations over the curves ({len(profile.curve_rows())})."
    )
    return Table.of(profile.paper_frame(), _header(profile), [key, *profile.notes])


def _header(result: ResultData) -> list[str]:
    facts = result.facts
    shown = result.as_increases() if isinstance(result, ImportanceData) else result
    lines = [wording.title(shown), *_set_lines(facts)]
    if facts.rows:
        lines.append("Rows: " + "; ".join(map(wording.rows_used, facts.rows)))
    lines.append(wording.present_line(facts))
    has_intervals = result.kind in WITH_INTERVALS
    if (bands := drawn_bands(facts)) and not has_intervals:
        lines.append("Band: " + "; inside it, the ".join(band.name for band in bands))
    if why := facts.why_no_confidence:
        lines.append(f"No confidence {'interval' if has_intervals else 'band'}: {why}")
    return [line for line in [*lines, _line_of_kind(result)] if line]


def _set_lines(facts: Facts) -> list[str]:
    count, first = len(facts.labels), facts.labels[0]
    if facts.set is None:
        return [f"Set: {count} given model{'s' * (count > 1)}; best: {first}"]
    shown = [f"Shown: {count} of the members, of which {first} is the best"]
    return wording.set_lines(facts.set, facts.best or first) + shown * wording.lacks_members(facts)


def _line_of_kind(result: ResultData) -> str:
    match result:
        case ProfileData() if result.facts.reference:
            return f"Reference: {wording.references(result.facts)}"
        case ContributionsData() if result.facts.background:
            return f"Background: {wording.rows_used(result.facts.background)}"
        case ImportanceData() if result.facts.type == "variable_importance":
            losses = "; ".join(map(value_text, result.unshuffled_losses))
            return f"Loss with nothing shuffled: {losses}"
        case PredictionData() if (share := result.ambiguity) is not None:
            return f"The predicted class depends on the member in {share:.1%} of the rows."
    return ""
