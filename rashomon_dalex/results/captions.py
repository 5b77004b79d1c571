"""Figure captions that say what is shown, for which models, on which rows."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rashomon_dalex.results import wording

if TYPE_CHECKING:
    from rashomon_dalex.results.base import Result

Info = dict[str, Any]
BAND_LIMITS = {
    "bootstrap": "It comes from {B:,} resamples of the models and shows how far their mean depends "
    "on which of them are in the set; it is not a confidence interval for the true effect.",
    "quantile": "It shows how far the models differ, not sampling error.",
    "range": "It shows how far the models differ, not sampling error.",
}


def caption(result: "Result") -> str:
    info = result.info
    sentences = [SUBJECTS[result.kind](result), _set(info), _rows(info)]
    if result.kind not in ("performance", "surface"):  # their figures draw no band
        sentences.append(_band(info, result.kind))
    return " ".join(filter(None, sentences))


def _models(info: Info) -> str:
    labels = info["labels"]
    return f"the mean of {len(labels)} models" if len(labels) > 1 else f"one model, {labels[0]}"


def _profile(result: "Result") -> str:
    info = result.info
    groups = f", by {' and '.join(info['groups'])}" if info.get("groups") else ""
    corrected = ", corrected with the residuals" * (info["estimator"] == "corrected")
    sentences = [f"{result.title}{groups}. The profile is {_of_models(info, 'that')}{corrected}."]
    if info.get("center"):
        sentences.append("Each model's curve is centred at its mean over the grid.")
    if len(result.tables.get("rug", ())):
        sentences.append(
            "The rug marks a sample of the observed values, with taller marks for ties."
        )
    return " ".join(sentences)


def _surface(result: "Result") -> str:
    spread = ", and beside it the largest less the smallest" * (len(result.info["labels"]) > 1)
    return f"{result.title}. Colours show {_models(result.info)}{spread}."


def _ice(result: "Result") -> str:
    start = " and starts at 0" * result.info["center"]
    return (
        f"{result.title}. Each curve varies one variable of one row{start}. "
        f"It is {_of_models(result.info, 'that')}."
    )


def _importance(result: "Result") -> str:
    info = result.info
    rounds = f" Losses are means over {info['B']} shuffles." if info.get("B", 1) > 1 else ""
    return f"{result.title}. Values are {_of_models(info)}.{rounds}{_background(info)}"


def _contributions(result: "Result") -> str:
    return f"{result.title}. Values are {_of_models(result.info)}.{_background(result.info)}"


def _performance(result: "Result") -> str:
    is_test = result.info["rows"][0]["source"] == result.info["set"]["ranked_on"] == "test"
    optimism = " These rows chose the set, so its scores are a little optimistic." * is_test
    return f"Scores of all models, and the size of the Rashomon set at each ε.{optimism}"


def _prediction(result: "Result") -> str:
    share = result.info["ambiguity"]
    ambiguity = (
        ""
        if share is None
        else f" The predicted class depends on the model in {share:.1%} of the rows."
    )
    return f"{result.title}. Values are {_of_models(result.info)}.{ambiguity}"


def _disagreement(result: "Result") -> str:
    return (
        "Profile disparity index of each pair of models: the share of the grid on which their "
        "curves' slopes differ in sign, averaged over the variables. The most different models "
        f"are {', '.join(result.info['most_different'])}."
    )


def _of_models(info: Info, pronoun: str = "those") -> str:
    return _models(info) if len(info["labels"]) > 1 else f"{pronoun} of {_models(info)}"


def _background(info: Info) -> str:
    if "background" not in info:
        return ""
    return f" The background is {wording.rows_used(info['background'])}."


def _set(info: Info) -> str:
    facts, labels = info["set"], info["labels"]
    if facts is None:
        return f"The models were given as profiles, with {labels[0]} taken as the best."
    is_part = len(labels) < facts["size"]
    best = "the best" if is_part else f"the best, {labels[0]},"
    return (
        f"The Rashomon set ({wording.tolerance(facts)}) holds {facts['size']} of "
        f"{facts['n_models']} models, ranked by {facts['metric']} {wording.ranking_rows(facts)}; "
        f"{best} has a selection score of {facts['best_score']:.4g}."
    ) + f" Only {len(labels)} of them can be shown, of which {labels[0]} is the best." * is_part


def _rows(info: Info) -> str:
    rows = " and on ".join(map(wording.rows_used, info["rows"]))
    return rows and f"Computed on {rows}."


def _band(info: Info, kind: str) -> str:
    band = info["band"]
    if band["name"] is None:
        return ""
    limit = "" if info.get("estimator") == "corrected" else BAND_LIMITS.get(band["type"], "")
    subject = "The band is" if kind in ("profile", "ice") else "Each interval is"
    return f"{subject} the {band['name']}. {limit.format_map(band)}".rstrip()


SUBJECTS: dict[str, Callable[["Result"], str]] = {
    "profile": _profile,
    "surface": _surface,
    "ice": _ice,
    "importance": _importance,
    "contributions": _contributions,
    "performance": _performance,
    "prediction": _prediction,
    "disagreement": _disagreement,
}
