"""Figure captions that say what is shown, for which models, on which rows."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rashomon_dalex.inference.bands import CONFIDENCE_BANDS
from rashomon_dalex.presentation.figures import wording as figures
from rashomon_dalex.results import wording
from rashomon_dalex.results.curves import value_text

if TYPE_CHECKING:
    from rashomon_dalex.results import RashomonProfile, Result

Info = dict[str, Any]
Options = dict[str, Any]
OF_MEMBERS = "It shows how far the models differ, not sampling error."
BAND_MEANINGS = {
    "bootstrap": "It holds the central {percent} of the means of {B:,} resamples of the models, "
    "and is not a confidence interval.",
    "quantile": OF_MEMBERS,
    "range": OF_MEMBERS,
    "total": "It counts any differences between the models, the chance in the sample of rows, "
    "and an estimate of the bias.",
    "corrected": "",
}


def caption(result: Any, *others: Any, **options: Any) -> str:
    """`options` are those of the result's own figure, with checked names."""
    if result.kind == "profile":
        sentences = _profiles([result, *others], options)
    else:
        subject, band = SUBJECTS[result.kind](result, options)
        sentences = [subject, _set(result.info), _rows(result.info), _band(result.info, band)]
    sentences.append("Each panel has its own scale." * (options.get("scales") == "free"))
    return " ".join(filter(None, sentences))


def _profiles(profiles: list["RashomonProfile"], options: Options) -> list[str]:
    names = figures.overlay_names(profiles, options.get("names"))
    if options.get("center"):
        profiles = [profile.centered() for profile in profiles]
    layers, each = _layers(profiles, options), [_profile(profile) for profile in profiles]
    if len(profiles) == 1:
        return [*each[0][:-3], *layers, *each[0][-3:]]
    shared = [sentence for sentence in each[0] if all(sentence in own for own in each)]
    sentences = [f"Comparison of {len(profiles)} profiles.", *layers]
    for name, own in zip(names, each, strict=True):
        if rest := [sentence for sentence in own if sentence and sentence not in shared]:
            sentences += [f"({name})", *rest]
    return [*sentences, ("(Both)" if len(profiles) == 2 else "(All)") * any(shared), *shared]


def _profile(profile: "RashomonProfile") -> list[str]:
    """The last three sentences are the set, the rows and the band."""
    info = profile.info
    how = _of_models(info, "that")
    if info["estimator"] == "corrected":
        how += ", corrected with held-out residuals; single models' curves are uncorrected"
    if info["span"]:
        how += f", with a kernel of span {info['span']:g}"
    return [
        f"{profile.title}{_by_groups(info)}.",
        f"The profile is {how}.",
        "Each model's curve is centred at its mean over the grid." * bool(info.get("center")),
        _set(info),
        _rows(info),
        _band(info, "The band"),
    ]


def _layers(profiles: list["RashomonProfile"], options: Options) -> list[str]:
    """What a figure of profiles draws besides them."""
    rugs = {name for p in profiles for name in p.tables.get("rug", {"variable": ()})["variable"]}
    if "variables" in options:
        rugs &= set(figures.as_texts(options["variables"]))
    centred = ", centred likewise" * bool(profiles[0].info.get("center"))
    layers = {
        "Each model's curve is drawn thin, in the style of its family.": options.get("members"),
        f"Pale curves are those of a sample of single rows{centred}.": (
            options.get("geom", "aggregates") != "aggregates"
        ),
        "Each profile is centred over its own grid, so only their shapes compare.": (
            centred and len(profiles) > 1
        ),
        f"The known true curve is drawn for comparison{centred}.": "truth" in options,
        "The rug marks a sample of the observed values, with taller marks for ties.": (
            rugs and options.get("rug", True)
        ),
    }
    return [sentence for sentence, is_drawn in layers.items() if is_drawn]


def _surface(result: "Result", _: Options) -> tuple[str, str | None]:
    info = result.info
    spread = ", and beside it the largest less the smallest" * (len(info["labels"]) > 1)
    return f"{result.title}{_by_groups(info)}. Colours show {_models(info)}{spread}.", None


def _ice(result: "Result", _: Options) -> tuple[str, str | None]:
    start = " and starts at 0" * result.info["center"]
    has_bands = result.tables["estimates"]["row"].nunique() <= figures.MOST_NAMED_CURVES
    return (
        f"{result.title}. Each curve varies one variable of one row{start}. "
        f"It is {_of_models(result.info, 'that')}. "
        "Circles mark the prediction at the row's observed value."
    ), "The band" if has_bands else None


def _importance(result: "Result", options: Options) -> tuple[str, str | None]:
    info = result.info
    values = f"Values are {_of_models(info)}.{_background(info)}"
    if options.get("geom") == "beeswarm":
        return f"SHAP values: {info['response']}. Each point is one row. {values}", None
    response = f", for {figures.inline(info['response'])}" * (info["type"] == "shap")
    rounds = f" Losses are means over {info['B']} shuffles." if info.get("B", 1) > 1 else ""
    return f"{result.title}{response}. {values}{rounds}", "Each interval"


def _contributions(result: "Result", _: Options) -> tuple[str, str | None]:
    info = result.info
    return f"{result.title}. Values are {_of_models(info)}.{_background(info)}", "Each interval"


def _performance(result: "Result", _: Options) -> tuple[str, str | None]:
    is_test = result.info["rows"][0]["source"] == result.info["set"]["ranked_on"] == "test"
    optimism = " These rows chose the set, so its scores are a little optimistic." * is_test
    return f"Scores of all models, and the size of the Rashomon set at each ε.{optimism}", None


def _prediction(result: "Result", _: Options) -> tuple[str, str | None]:
    subject = f"{result.title}. Values are {_of_models(result.info)}."
    if (share := result.info["ambiguity"]) is not None and len(result.info["labels"]) > 1:
        subject += f" The predicted class depends on the model in {share:.1%} of the rows."
    are_named = result.tables["estimates"]["row"].nunique() <= figures.MOST_NAMED_ROWS
    return subject, "Each interval" if are_named else "The band"


def _disagreement(result: "Result", _: Options) -> tuple[str, str | None]:
    return (
        "Profile disparity index of each pair of models: the share of the grid on which their "
        "curves' slopes differ in sign, averaged over the variables. The most different models "
        f"are {', '.join(result.info['most_different'])}."
    ), None


def _by_groups(info: Info) -> str:
    return f", by {' and '.join(info['groups'])}" if info.get("groups") else ""


def _models(info: Info) -> str:
    labels = info["labels"]
    return f"the mean of {len(labels)} models" if len(labels) > 1 else f"one model, {labels[0]}"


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
    is_part = figures.is_part(info)
    best = "the best" if is_part else f"the best, {labels[0]},"
    return (
        f"The Rashomon set ({wording.tolerance(facts)}) holds {facts['size']} of "
        f"{facts['n_models']} models, ranked by {facts['metric']} {wording.ranking_rows(facts)}; "
        f"{best} has a selection score of {value_text(facts['best_score'])}."
    ) + f" Only {len(labels)} of them can be shown, of which {labels[0]} is the best." * is_part


def _rows(info: Info) -> str:
    rows = " and on ".join(map(wording.rows_used, info["rows"]))
    return " ".join(
        f"{line}." for line in (rows and f"Computed on {rows}", wording.present(info)) if line
    )


def _band(info: Info, subject: str | None) -> str:
    n_bands = len(figures.drawn_bands(info))
    if subject is None or n_bands == 0:
        return ""
    subjects = [subject] if n_bands == 1 else ["The outer band", "The inner band"]
    sentences = []
    for subject, band in zip(subjects, [info["band"], info["members_band"]], strict=False):
        meaning = BAND_MEANINGS[band["type"]].format(percent=f"{100 * band['level']:.4g}%", **band)
        sentences += [f"{subject} is the {band['name']}.", meaning]
        if band["type"] in CONFIDENCE_BANDS and info.get("band_has_test_rows_only"):
            sentences.append("It rests on the test rows alone.")
        if band["simultaneous"]:
            sentences.append("It holds for each curve as a whole, not for all curves together.")
    return " ".join(filter(None, sentences))


# Each gives its opening sentences, and what its figure draws the band as, if at all.
SUBJECTS: dict[str, Callable[["Result", Options], tuple[str, str | None]]] = {
    "surface": _surface,
    "ice": _ice,
    "importance": _importance,
    "contributions": _contributions,
    "performance": _performance,
    "prediction": _prediction,
    "disagreement": _disagreement,
}
