"""Figure captions that say what is shown, for which models, on which rows."""

from collections.abc import Callable
from typing import Any

from rashomon_dalex.presentation import contrasts, inference_words, wording
from rashomon_dalex.presentation.panels import as_texts, drawn_bands, names_each_row, with_gaps
from rashomon_dalex.results.contrast import ContrastData
from rashomon_dalex.results.contributions import ContributionsData
from rashomon_dalex.results.curves import value_text
from rashomon_dalex.results.diagnostics import DiagnosticsData
from rashomon_dalex.results.disagreement import DisagreementData
from rashomon_dalex.results.facts import Facts, ProfileFacts, ShapFacts
from rashomon_dalex.results.ice import IceData
from rashomon_dalex.results.importance import ImportanceData
from rashomon_dalex.results.interactions import InteractionData
from rashomon_dalex.results.performance import PerformanceData
from rashomon_dalex.results.prediction import PredictionData
from rashomon_dalex.results.profile import ProfileData
from rashomon_dalex.results.surface import SurfaceData

Options = dict[str, Any]
OF_MEMBERS = "It shows how far the models differ, not sampling error."
LOG_AXIS = "The axis of ratios is logarithmic."
BAND_MEANINGS = {
    "bootstrap": "It holds the central {percent} of the means of {B:,} resamples of the models, "
    "and is not a confidence interval.",
    "quantile": OF_MEMBERS,
    "range": OF_MEMBERS,
    "total": "It comes from a smoothed profile whose bias is corrected with held-out rows, and is "
    "widened where needed to hold the models' own profile and their disagreement, so it need not "
    "be symmetric about the curve.",
    "corrected": "",
}
TOTAL_OF_FORMAT_1 = (
    "It counts any differences between the models, the chance in the sample of rows, and an "
    "estimate of the bias."
)


def caption(result: Any, *others: Any, **options: Any) -> str:
    """`options` are those of the result's own figure, with checked names.

    `side_panel=False` is for figures of surfaces and performance without their second panel.
    """
    if result.kind == "profile":
        sentences = _profiles([result, *others], options)
    else:
        subject, band = SUBJECTS[result.kind](result, options)
        sentences = [subject, _set(result.facts), _rows(result.facts), _band(result.facts, band)]
    sentences.append("Each panel has its own scale." * (options.get("scales") == "free"))
    return " ".join(filter(None, sentences))


def _profiles(profiles: list[ProfileData], options: Options) -> list[str]:
    names = wording.overlay_names(profiles, options.get("names"))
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


def _profile(profile: ProfileData) -> list[str]:
    """The last three sentences are the set, the rows and the band."""
    facts = profile.facts
    how = _of_models(facts, "that")
    if facts.estimator == "corrected":
        how += ", smoothed and corrected with held-out residuals"
        how += "; single models' curves are uncorrected"
    band, as_in_format_1 = _band(facts, "The band"), (BAND_MEANINGS["total"], TOTAL_OF_FORMAT_1)
    if facts.span:
        how += f", with a kernel of span {facts.span:g}"
    return [
        f"{wording.title(profile)}{_by_groups(facts)}.",
        f"The profile is {how}.",
        "Each model's curve is centred at its mean over the grid." * facts.center,
        _relative(facts),
        _unknown_values(profile),
        _set(facts),
        _rows(facts),
        band if "corrected" in profile.tables else band.replace(*as_in_format_1),
    ]


def _relative(facts: ProfileFacts) -> str:
    if not facts.reference:
        return ""
    is_ratio = facts.scale != "difference"
    return (
        f"Each curve is compared with its own value at the reference ({wording.references(facts)})"
        f", where it is {int(is_ratio)} and any band has no width." + f" {LOG_AXIS}" * is_ratio
    )


def _unknown_values(profile: ProfileData) -> str:
    table = profile.tables["estimates"]
    if with_gaps(profile).tables["estimates"]["estimate"].isna().any():
        return "Crosses on the axis mark grid values that the rows cannot inform."
    has_rings = "conf_low" in table and table["conf_low"].isna().any()
    return "Rings mark grid values where the rows cannot inform a confidence band." * int(has_rings)


def _layers(profiles: list[ProfileData], options: Options) -> list[str]:
    """What a figure of profiles draws besides them."""
    rugs = {name for p in profiles for name in p.tables.get("rug", {"variable": ()})["variable"]}
    if "variables" in options:
        rugs &= set(as_texts(options["variables"]))
    centred = ", centred likewise" * profiles[0].facts.center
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


def _contrast(result: ContrastData, _: Options) -> tuple[str, str | None]:
    facts = result.facts
    sentences = [f"{wording.title(result)}{_by_groups(facts)}.", *contrasts.method(facts)]
    if facts.estimator == "corrected":
        sentences.append(f"Each line is a {facts.band.name}.")
    if facts.members_band.name:
        sentences += [f"Each box is the {facts.members_band.name}.", OF_MEMBERS]
    if result.tables["estimates"]["estimate"].isna().any():
        sentences.append("A contrast that the rows cannot inform has no estimate.")
    return " ".join([*sentences, *[LOG_AXIS] * (facts.scale != "difference")]), None


def _surface(result: SurfaceData, options: Options) -> tuple[str, str | None]:
    facts = result.facts
    has_spread = len(facts.labels) > 1 and options.get("side_panel", True)
    spread = ", and beside it the largest less the smallest" * has_spread
    alone = " Each variable's own effect, its mean over the grid of the other, is taken out."
    subject = f"{wording.title(result)}{_by_groups(facts)}. Colours show {_models(facts)}{spread}."
    return subject + alone * facts.is_interaction_only, None


def _ice(result: IceData, _: Options) -> tuple[str, str | None]:
    start = " and starts at 0" * result.facts.center
    return (
        f"{wording.title(result)}. Each curve varies one variable of one row{start}. "
        f"It is {_of_models(result.facts, 'that')}. "
        "Circles mark the prediction at the row's observed value."
    ), "The band" if names_each_row(result) else None


def _importance(result: ImportanceData, options: Options) -> tuple[str, str | None]:
    result = result.as_increases()
    facts = result.facts
    values = f"Values are {_of_models(facts)}.{_background(facts)}"
    if options.get("geom") == "beeswarm":
        return f"SHAP values: {facts.response}. Each point is one row. {values}", None
    response = f", for {wording.inline(facts.response)}" * (facts.type == "shap")
    draws = "draws" if facts.type == "conditional" else "shuffles"
    rounds = f" Losses are means over {facts.B} {draws}." if facts.B and facts.B > 1 else ""
    meanings = inference_words.method(facts, tests=False)
    return " ".join(
        [f"{wording.title(result)}{response}. {values}{rounds}", *_marks(facts), *meanings]
    ), None


def _interactions(result: InteractionData, _: Options) -> tuple[str, str | None]:
    facts = result.facts
    opening = f"{wording.title(result)}, strongest first. Values are {_of_models(facts)}."
    return " ".join([opening, *_marks(facts), *inference_words.method(facts)]), None


def _diagnostics(result: DiagnosticsData, _: Options) -> tuple[str, str | None]:
    facts, is_number = result.facts, result.facts.set.task == "regression"
    shown = "mean residual" if is_number else "observed share"
    sentences = [
        f"{wording.title(result)}. Predictions are {_of_models(facts)}.",
        f"Large points show the {shown} in bins of rows with similar predictions"
        + f", each with a {facts.band.name}" * inference_words.has_intervals(facts)
        + ".",
        "Thin lines show the same for each model." * (len(facts.labels) > 1),
        "The second panel sets the residuals' quantiles against the normal's." * is_number,
        *inference_words.calibration_sentences(result),
    ]
    return " ".join(filter(None, sentences)), None


def _marks(facts: Facts) -> list[str]:
    """Of a figure with a line for each item."""
    lines = [f"Each line is a {facts.band.name}."] * inference_words.has_intervals(facts)
    return lines + ["Small points are the single models, whose spread is not sampling error."] * (
        len(facts.labels) > 1
    )


def _contributions(result: ContributionsData, _: Options) -> tuple[str, str | None]:
    facts = result.facts
    return (
        f"{wording.title(result)}. Values are {_of_models(facts)}.{_background(facts)}",
        "Each interval",
    )


def _performance(result: PerformanceData, options: Options) -> tuple[str, str | None]:
    is_test = result.facts.rows[0].source == result.facts.set.ranked_on == "test"
    optimism = " These rows chose the set, so its scores are a little optimistic." * is_test
    sizes = ", and the size of the Rashomon set at each ε" * options.get("side_panel", True)
    lines = f" Each line is a {result.facts.band.name} for that model's score on new rows."
    lines *= inference_words.has_intervals(result.facts)
    return (
        f"Scores of all models{sizes}.{lines}{optimism}",
        None,
    )


def _prediction(result: PredictionData, _: Options) -> tuple[str, str | None]:
    subject = f"{wording.title(result)}. Values are {_of_models(result.facts)}."
    if (share := result.facts.ambiguity) is not None and len(result.facts.labels) > 1:
        subject += f" The predicted class depends on the model in {share:.1%} of the rows."
    return subject, "Each interval" if names_each_row(result) else "The band"


def _disagreement(result: DisagreementData, _: Options) -> tuple[str, str | None]:
    return (
        "Profile disparity index of each pair of models: the share of the grid on which their "
        "curves' slopes differ in sign, averaged over the variables. The most different models "
        f"are {', '.join(result.facts.most_different)}."
    ), None


def _by_groups(facts: Facts) -> str:
    return f", by {' and '.join(facts.groups)}" if facts.groups else ""


def _models(facts: Facts) -> str:
    labels = facts.labels
    return f"the mean of {len(labels)} models" if len(labels) > 1 else f"one model, {labels[0]}"


def _of_models(facts: Facts, pronoun: str = "those") -> str:
    return _models(facts) if len(facts.labels) > 1 else f"{pronoun} of {_models(facts)}"


def _background(facts: ShapFacts) -> str:
    if facts.background is None:
        return ""
    return f" The background is {wording.rows_used(facts.background)}."


def _set(facts: Facts) -> str:
    rset, labels = facts.set, facts.labels
    if rset is None:
        return f"The models were given as profiles, with {labels[0]} taken as the best."
    is_part = wording.lacks_members(facts)
    best = "the best" if is_part else f"the best, {labels[0]},"
    return (
        f"The Rashomon set ({wording.tolerance(rset)}) holds {rset.size} of "
        f"{rset.n_models} models, ranked by {rset.metric} {wording.ranking_rows(rset)}; "
        f"{best} has a selection score of {value_text(rset.best_score)}."
    ) + f" Only {len(labels)} of them can be shown, of which {labels[0]} is the best." * is_part


def _rows(facts: Facts) -> str:
    rows = " and on ".join(map(wording.rows_used, facts.rows))
    return " ".join(
        f"{line}." for line in (rows and f"Computed on {rows}", wording.present_line(facts)) if line
    )


def _band(facts: Facts, subject: str | None) -> str:
    n_bands = len(drawn_bands(facts))
    if subject is None or n_bands == 0:
        return ""
    subjects = [subject] if n_bands == 1 else ["The outer band", "The inner band"]
    sentences = []
    for subject, band in zip(subjects, [facts.band, facts.members_band], strict=False):
        meaning = BAND_MEANINGS[band.rule.type].format(percent=f"{100 * band.level:.4g}%", B=band.B)
        sentences += [f"{subject} is the {band.name}.", meaning]
        if band.rule.is_confidence and facts.band_has_test_rows_only:
            sentences.append("It rests on the test rows alone.")
        if band.simultaneous:
            sentences.append("It holds for each curve as a whole, not for all curves together.")
    return " ".join(filter(None, sentences))


# Each gives its opening sentences, and what its figure draws the band as, if at all.
SUBJECTS: dict[str, Callable[[Any, Options], tuple[str, str | None]]] = {
    "contrast": _contrast,
    "surface": _surface,
    "ice": _ice,
    "importance": _importance,
    "interactions": _interactions,
    "diagnostics": _diagnostics,
    "contributions": _contributions,
    "performance": _performance,
    "prediction": _prediction,
    "disagreement": _disagreement,
}
