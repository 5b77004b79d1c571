"""What the set shows, in sentences. They describe the models, never causes."""

from typing import Any

import pandas as pd

from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.results import RashomonImportance, RashomonProfile
from rashomon_dalex.presentation.wording import inline
from rashomon_dalex.results.curve_summary import MIXED, UNCLEAR
from rashomon_dalex.results.curves import grid_texts, grid_values, is_flat, value_text
from rashomon_dalex.results.facts import ProfileFacts
from rashomon_dalex.selection.set_facts import SetFacts

MOST_CURVES = 5
MOST_IMPORTANT = 3
SHAPE_WORDS = {"trough": "falls and then rises", "peak": "rises and then falls"}


def about_all(
    rset: Any, importance: RashomonImportance | None, profile: RashomonProfile
) -> list[str]:
    opening = about_set(rset.facts, rset.best)
    if rset.facts.beats_null is False:
        return [*opening, "That gap could be chance, so this report states no findings."]
    return [*opening, *(about_importance(importance) if importance else ()), *about_curves(profile)]


def about_set(facts: SetFacts, best: str) -> list[str]:
    size, count, epsilon = facts.size, facts.n_models, facts.epsilon
    if count == 1:
        members = "The set holds the only model that was given."
    elif epsilon is None:
        members = f"All {count} models are in the set, as ε is infinite."
    else:
        gap = f"{100 * epsilon:g}%" if facts.epsilon_type == "relative" else f"{epsilon:g}"
        members = f"{size} of {count} models score within {gap} of the best {facts.metric}."
        if size == 1:
            members = (
                f"Of {count} models, only the best is within {gap} of the best {facts.metric}."
            )
    return [
        f"{members} The best, {best}, has the selection score {value_text(facts.best_score)} "
        f"{wording.ranking_rows(facts)}; a model with no predictors has "
        f"{value_text(facts.null_score)}."
    ]


def about_importance(importance: RashomonImportance) -> list[str]:
    table, size = importance.summary(), len(importance.facts.labels)
    rows, loss = wording.rows_used(importance.facts.rows[0]), importance.facts.loss
    leading = table[table["importance"] > 0].head(MOST_IMPORTANT)
    if leading.empty:
        return [f"Shuffling a variable in {rows} does not raise the mean {loss}, for any of them."]
    if len(table) < 2:
        return []
    (name, top), *others = leading.iterrows()
    subject = "the models rely" if size > 1 else "the model relies"
    text = (
        f"Of the {len(table)} variables shown, {subject} most on {quoted(name)}: shuffling it in "
        f"{rows} raises {loss} by {_number(top['importance'])}"
    )
    if size > 1:
        # A member that no shuffle harms ties its variables for the first rank.
        verdict = (
            "Every member ranks"
            if top["rank_high"] == 1 and top["lower"] > 0
            else "Not every member ranks"
        )
        ends = " to ".join(map(_number, top[["lower", "upper"]]))
        text += f" on average (the models range from {ends}). {verdict} it first"
    rest = " and ".join(f"{quoted(name)} ({_number(row['importance'])})" for name, row in others)
    return [f"{text}. Next: {rest}." if rest else f"{text}."]


def about_curves(profile: RashomonProfile) -> list[str]:
    """A sentence on each of the variables with the widest curves."""
    summary, table = profile.summary().reset_index(drop=True), profile.tables["estimates"]
    x, curves = grid_values(table, profile.facts.variables), profile.curve_rows()
    widest: dict[str, int] = {}
    for i in summary["range"].sort_values(ascending=False, kind="stable").index:
        widest.setdefault(curves[i][0]["variable"], i)
    sentences, members = [], profile.member_values()
    for i in list(widest.values())[:MOST_CURVES]:
        key, rows = curves[i][0], profile.rows_on_line(*curves[i])
        curve = pd.Series(table["estimate"].to_numpy()[rows], grid_texts(x.iloc[rows]))
        sentence = _about_curve(profile.facts, key, curve, summary.iloc[i])
        cancel_out = is_flat(curve.to_numpy()) and not all(map(is_flat, members[:, rows]))
        sentences.append(sentence + " The members’ own curves are not flat." * cancel_out)
    return sentences


def about_bands(profile: RashomonProfile, total: RashomonProfile | None) -> list[str]:
    sentences = []
    if total is not None:
        around = "the corrected profile" if total.facts.estimator == "corrected" else "the profile"
        smoothed = " It comes from a smoothed estimate of that curve."
        reach = " It holds for each curve as a whole, not for all curves together."
        sentences.append(
            f"Quote the {total.facts.band.name}, around {around}: it counts the chance in "
            f"the sample of rows.{smoothed}{reach * total.facts.band.simultaneous}"
        )
    if name := profile.facts.band.name:
        sentences.append(
            f"The {name} shows only how the members differ. They learnt from the same rows, "
            "so it is no confidence interval for the true curve."
        )
    return sentences


def quoted(name: Any) -> str:
    return f"“{name}”"


def _number(value: float) -> str:
    return value_text(value, 3)


def _about_curve(facts: ProfileFacts, key: dict[str, str], curve: pd.Series, line: Any) -> str:
    size, where = len(facts.labels), f"Over {quoted(key['variable'])}"
    if "group" in key:
        where += f", in the group {quoted(key['group'])}"
        where += "" if facts.groups_are_cut else f" of {', '.join(facts.groups or ())}"
    response = inline(facts.response)
    if "class" in key:
        response = f"P({wording.part_name(facts, 'class', key['class'])})"
    kind = f" ({wording.type_name(facts)})" * (facts.type != "partial")
    subject = f"{'the models’ mean' if size > 1 else 'the model’s'} profile{kind} of {response}"
    if is_flat(curve.to_numpy()):
        return f"{where}, {subject} stays at {_number(curve.iloc[0])}."
    low, high = _told_apart(curve.min(), curve.max())
    variable = facts.variables[key["variable"]]
    at = quoted if variable.kind == "categorical" else str
    text = (
        f"{where}, {subject} is lowest at {at(curve.idxmin())} ({low}) and highest at "
        f"{at(curve.idxmax())} ({high})."
    )
    direction, has_band = line["direction"], "conf_width" in line
    if has_band and pd.isna(line["conf_width"]):
        return f"{text} Too few rows reach these values for a confidence band."
    if direction == UNCLEAR:
        return f"{text} The confidence band leaves room for no change at all."
    if direction == MIXED:
        return f"{text} No simple shape is clear." if size > 1 or has_band else text
    claim = SHAPE_WORDS.get(direction, f"is {direction}")
    if variable.kind == "categorical" and not variable.ordered:
        claim = f"has {direction}"
    support = ["by more than its confidence band"] * has_band
    support += [f"in all {size} members"] * bool(size > 1 and line["same_direction"])
    return f"{text} It {claim}, {' and '.join(support)}." if support else text


def _told_apart(low: float, high: float) -> tuple[str, str]:
    """Both numbers, with digits enough to show their difference."""
    for digits in range(3, 16):
        ends = [float(f"{end:.{digits}g}") for end in (low, high)]
        if abs(ends[1] - ends[0] - (high - low)) <= 0.02 * (high - low):
            break
    return f"{ends[0]:.15g}", f"{ends[1]:.15g}"
