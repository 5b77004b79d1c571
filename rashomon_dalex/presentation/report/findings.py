"""What the set shows, in plain sentences. Each claims only what its interval or test supports."""

from typing import Any

import numpy as np

from rashomon_dalex.presentation import inference_words, wording
from rashomon_dalex.presentation.results import (
    RashomonContrast,
    RashomonImportance,
    RashomonInteractions,
    RashomonProfile,
)
from rashomon_dalex.results.cells import p_clause
from rashomon_dalex.results.curves import value_text
from rashomon_dalex.results.facts import Facts
from rashomon_dalex.selection.set_facts import SetFacts

MOST_VARIABLES, MOST_GROUPS = 5, 4
FALSE_DISCOVERY_RATE = 0.05
SHAPE_WORDS = {"trough": "falls and then rises", "peak": "rises and then falls"}


def about_all(rset: Any, results: dict[str, Any], profile: RashomonProfile) -> dict[str, list[str]]:
    """Sentences by heading."""
    opening = about_set(rset.facts)
    if rset.facts.beats_null is False:
        return {
            "The models": [opening, "That gap could be chance, so this report states no findings."]
        }

    def said(key: str, write: Any) -> list[str]:
        return write(results[key]) if key in results else []

    found = {
        "How the outcome differs": [*said("contrast", about_contrasts), *about_shapes(profile)],
        "Which variables matter": [
            *said("importance", about_reliance),
            *said("conditional", about_additions),
        ],
        "Whether they interact": said("interactions", about_interactions),
        "How well the models fit": [
            opening,
            *said("diagnostics", inference_words.calibration_sentences),
        ],
    }
    return {heading: sentences for heading, sentences in found.items() if sentences}


def about_set(facts: SetFacts) -> str:
    size, count = facts.size, facts.n_models
    if count == 1:
        members = "The report rests on the only model that was given."
    elif size == count:
        members = f"The report rests on all {count} models."
    elif facts.epsilon is None:
        members = f"The report rests on {size} of {count} models; the others were excluded."
    else:
        which = (
            f"the {size} of {count} models that score"
            if size > 1
            else f"the one of {count} models that scores"
        )
        members = f"The report rests on {which} within {wording.gap_text(facts)} of the best."
    return (
        f"{members} The best {facts.metric} is {value_text(facts.best_score, 3)} "
        f"{wording.ranking_rows(facts)}; a model with no predictors has "
        f"{value_text(facts.null_score, 3)}."
    )


def about_contrasts(contrast: RashomonContrast) -> list[str]:
    """For each leading variable its clearest contrast, in every group."""
    table, sentences = contrast.tables["estimates"].reset_index(drop=True), contrast.sentences()
    table["clarity"] = (table["estimate"] / table.get("std_error", 1)).abs()
    keys, found = [key for key in ("value", "class") if key in table], []
    for _, rows in list(table.dropna(subset="clarity").groupby("variable", sort=False))[
        :MOST_VARIABLES
    ]:
        own = table[table["variable"] == rows["variable"].iloc[0]]
        chosen = own.index[own[keys].eq(rows.loc[rows["clarity"].idxmax(), keys]).all(axis=1)]
        text = " ".join(sentences[i] for i in chosen[:MOST_GROUPS])
        n_more = len(own) - len(chosen[:MOST_GROUPS])
        found.append(text + f" The table has {n_more} more for this variable." * (n_more > 0))
    return found


def about_shapes(profile: RashomonProfile) -> list[str]:
    """Of curves whose confidence band shows a turn, which a contrast of two values would hide."""
    facts, found = profile.facts, dict[str, list[str]]()
    for (key, _), line in zip(
        profile.curve_rows(), profile.summary_frame().to_dict("records"), strict=True
    ):
        if line["direction"] in SHAPE_WORDS and np.isfinite(line.get("conf_width", np.nan)):
            parts = [wording.part_name(facts, k, key[k]) for k in ("group", "class") if k in key]
            where = f" for {' and '.join(parts)}" * bool(parts)
            found.setdefault(key["variable"], []).append(SHAPE_WORDS[line["direction"]] + where)
    return [
        f"Over {quoted(facts, name)}, the curve {', and '.join(shapes)}, by more than its "
        "confidence band."
        for name, shapes in list(found.items())[:MOST_VARIABLES]
    ]


def about_reliance(importance: RashomonImportance) -> list[str]:
    facts, table = importance.facts, importance.tables["estimates"].dropna(subset="rank_low")
    top = table.iloc[0]
    if top["estimate"] <= 0 or top.get("q_value", 0) >= FALSE_DISCOVERY_RATE:
        return []
    subject = "the models rely" if len(facts.labels) > 1 else "the model relies"
    rise = f"shuffling it raises {facts.loss} by {wording.with_interval(facts, top)}"
    rise += (
        ""
        if "conf_low" in table
        else f", on {wording.rows_used(facts.rows[0])} and with no interval"
    )
    name = quoted(facts, top["variable"])
    if len(table) == 1:
        return [f"{wording.capital(subject)} on {name}: {rise}."]
    text = f"Of the {len(table)} variables shown, {subject} most on {name}: {rise}."
    second = table.iloc[1]
    if second.get("conf_high", -np.inf) >= top.get("conf_low", 0):
        text += f" Its interval overlaps that of {quoted(facts, second['variable'])}."
    # A member that no shuffle harms ties its variables for the first rank.
    is_disputed = len(facts.labels) > 1 and (top["rank_high"] > 1 or top["members_low"] <= 0)
    return [text + " Not every model ranks it first." * bool(is_disputed)]


def about_additions(conditional: RashomonImportance) -> list[str]:
    facts, table = conditional.facts, conditional.tables["estimates"]
    if "q_value" not in table:
        return []
    adding = table[table["q_value"] < FALSE_DISCOVERY_RATE]
    rate = f"at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}"
    if adding.empty:
        return [f"No variable clearly adds to what the others tell, {rate}."]
    rises = "; ".join(
        f"{quoted(facts, row['variable'])}, {wording.with_interval(facts, row)}"
        for row in adding.head(MOST_VARIABLES).to_dict("records")
    )
    more = f"; and {len(adding) - MOST_VARIABLES} more" * (len(adding) > MOST_VARIABLES)
    rest = " For the rest, the rows show no clear gain, which does not prove that there is none."
    return [
        f"These add to what the other variables tell, {rate}. Redrawing each raises the "
        f"{facts.loss} by: {rises}{more}." + rest * (len(adding) < len(table))
    ]


def about_interactions(interactions: RashomonInteractions) -> list[str]:
    facts, top = interactions.facts, interactions.tables["estimates"].iloc[0]
    scale = wording.interaction_scale(facts)
    if top["estimate"] == 0:
        return [f"The models have no interaction in the {scale} among the pairs shown."]
    spread = f" (the models range from {top['members_low']:.1%} to {top['members_high']:.1%})"
    text = (
        f"The models’ strongest interaction is that of {quoted(facts, top['variable'])} with "
        f"{quoted(facts, top['other'])}: {top['estimate']:.1%} of the variance of the predicted "
        f"{scale}{spread * (len(facts.labels) > 1)}."
    )
    if "q_value" not in top:
        return [f"{text} No held-out rows can confirm it."]
    verdict = "confirm" if top["q_value"] < FALSE_DISCOVERY_RATE else "do not confirm"
    return [f"{text} Held-out rows {verdict} it ({p_clause(top['q_value'], 'q')})."]


def about_bands(profile: RashomonProfile, total: RashomonProfile | None) -> list[str]:
    sentences = []
    if total is not None:
        around = "the corrected profile" if total.facts.estimator == "corrected" else "the profile"
        reach = " It holds for each curve as a whole, not for all curves together."
        sentences.append(
            f"Quote the pale band: the {total.facts.band.name}, around {around}. It counts the "
            f"chance in the sample of rows.{reach * total.facts.band.simultaneous}"
        )
    if profile.facts.band.name:
        sentences.append(
            "The dark band shows only how the models differ. They learnt from the same rows, so it "
            "is no confidence interval."
        )
    return sentences


def quoted(facts: Facts, name: str) -> str:
    return f"“{facts.label(name)}”"
