"""The methods paragraph of a paper. Each sentence is written only if the run bears it out."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rashomon_dalex.presentation import contrasts, inference_words, wording
from rashomon_dalex.presentation.captions import BAND_MEANINGS
from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.curves import value_text
from rashomon_dalex.results.facts import ContrastFacts, ProfileFacts
from rashomon_dalex.results.importance import ImportanceData
from rashomon_dalex.selection.pool import Selection
from rashomon_dalex.version import versions

REFERENCES = {
    "Benjamini": "Benjamini and Hochberg (1995), doi:10.1111/j.2517-6161.1995.tb02031.x",
    "Cavus": "Cavus, van Rijn and Biecek (2026), doi:10.1007/s10796-026-10698-3",
    "Chernozhukov": "Chernozhukov et al. (2018), doi:10.1111/ectj.12097",
    "Friedman 2001": "Friedman (2001), doi:10.1214/aos/1013203451",
    "Friedman and Popescu": "Friedman and Popescu (2008), doi:10.1214/07-AOAS148",
    "Hsu 1984": "Hsu (1984), doi:10.1214/aos/1176346732",
    "Apley": "Apley and Zhu (2020), doi:10.1111/rssb.12377",
}
"""By the words that cite them."""
ROWS_OF_EVERY_FAST_FIT = 3_000
CROSS_FITTING = "(cross-fitting; Chernozhukov et al. 2018)"
PROFILE_SOURCES = {"partial": " (Friedman 2001)", "accumulated": " (Apley and Zhu 2020)"}


def methods(selection: Selection, results: Sequence[ResultData]) -> str:
    estimators = [s for one in results for s in _of_result(one)] or _by_default(selection)
    parts = [
        _data(selection),
        _training(selection),
        _set(selection),
        estimators,
        _software(selection),
    ]
    text = " ".join(dict.fromkeys(sentence for part in parts for sentence in part if sentence))
    cited = [reference for words, reference in REFERENCES.items() if words in text]
    return f"{text} References: {'; '.join(cited)}."


def _data(selection: Selection) -> Iterator[str]:
    dataset, training, target = selection.dataset, selection.pool.training, selection.dataset.target
    n_train, n_test = (dataset.partition(name).n_rows for name in ("train", "test"))
    outcome = target.label or target.name
    if target.classes:
        outcome = f"the probability of {outcome} = {target.classes[target.positive]}"
    if target.task == "multiclass":
        outcome = f"the {len(target.classes)} classes of {target.label or target.name}"
    predictors = _count(len(dataset.positions(None)), "predictor")
    yield f"We modelled {outcome} from {predictors}, with {n_train + n_test:,} rows."
    if dataset.n_unlabelled:
        yield f"A further {_count(dataset.n_unlabelled, 'row')} lacked the outcome."
    if dataset.weights_name is not None:
        trained = "training, " * bool(training)
        yield f"Rows were weighted by {dataset.weights_name} in {trained}ranking and averaging."
    unit = training.get("split_by")
    if training.get("test_size"):
        how = ", stratified by class," * bool(target.classes)
        yield f"A random {n_test:,} rows{how} were held out for testing, which left {n_train:,}."
    elif n_test:
        yield f"Of those, {n_test:,} were given as test rows."
    if unit:
        where = "the split and the folds" if training.get("test_size") else "the folds"
        yield f"Rows of one {unit} stayed together in {where}, and intervals allow for that."


def _training(selection: Selection) -> Iterator[str]:
    pool, training = selection.pool, selection.pool.training
    families = Counter(entry.family for entry in pool.entries).most_common()
    models = (
        f"{_count(len(pool.entries), 'model')} ({', '.join(f'{n} {name}' for name, n in families)})"
    )
    if not training:
        yield f"We compared {models}, fitted beforehand."
        return
    how = ""
    if training.get("backend") == "fast":
        how = " from the package's fast pool"
        if selection.dataset.n_train > ROWS_OF_EVERY_FAST_FIT:
            how += (
                ", which fits each model on a random sample if the rows exceed its family's limit"
            )
    elif "h2o_options" in training:
        how = " with H2O" + " AutoML" * (training.get("plan", "stock") == "stock")
    yield f"We trained {models}{how}."
    if pool.folds is not None:
        yield f"The training rows formed {pool.folds.max() + 1} folds for cross-validation."
    yield from (
        note.partition(", to save")[0] + "." for note in pool.notes if ", to save time" in note
    )
    repeats = (
        ""
        if training.get("reproducible")
        else "; with this training, it may not repeat the run exactly"
    )
    yield f"The seed was {training['random_state']}{repeats}."


def _set(selection: Selection) -> Iterator[str]:
    facts, pool = selection.facts(), selection.pool
    yield (
        f"Models were ranked by {facts.metric} {wording.ranking_rows(facts)}; the best scored "
        f"{value_text(facts.best_score, 3)}, against {value_text(facts.null_score, 3)} with no "
        "predictors."
    )
    if pool.excluded:
        yield f"We excluded {_count(len(pool.excluded), 'model')} as grossly miscalibrated."
    subject = (
        f"The Rashomon set (Cavus, van Rijn and Biecek 2026) held {_count(facts.size, 'model')}"
    )
    if facts.epsilon is None:
        yield f"{subject}, with no limit on their scores."
    else:
        yield f"{subject}, those within ε = {wording.gap_text(facts)} of the best score."
    if facts.epsilon_is_auto:
        yield (
            "This is the smallest ε that admits every model which held-out rows could not tell "
            "from the best, in paired comparisons with the best at the 5% level (Hsu 1984)."
        )


def _by_default(selection: Selection) -> Iterator[str]:
    size = len(selection.members)
    yield (
        "A profile is the partial dependence (Friedman 2001)"
        + ", averaged over the set" * (size > 1)
        + "."
    )
    if len(selection.dataset.test):
        rows = (
            "the test rows"
            if selection.pool.folds is None
            else f"out-of-fold and test rows {CROSS_FITTING}"
        )
        yield (
            "Confidence bands and the intervals of contrasts are for the population's curve, "
            f"adjusted for the other predictors: the models' bias is corrected with {rows}."
        )
        yield "Intervals of importance and of scores are for the fitted models on new rows."
    if size > 1:
        yield "Bands and ranges over the models show their disagreement, and not confidence."
    yield "Profiles and contrasts are associations, and need not be causal."


def _of_result(result: ResultData) -> Iterator[str]:
    facts = result.facts
    rows = " and on ".join(map(wording.rows_used, facts.rows))
    name = wording.title(result.as_increases() if isinstance(result, ImportanceData) else result)
    seed = f" (seed {facts.random_state})" * (facts.random_state is not None)
    source = PROFILE_SOURCES.get(facts.type or "", "") if isinstance(facts, ProfileFacts) else ""
    yield f"The result “{name}”{source} rests on {rows or 'the models alone'}{seed}."
    if isinstance(facts, ProfileFacts):
        for band in {
            facts.band.type: facts.band,
            facts.members_band.type: facts.members_band,
        }.values():
            if band.name:
                meaning = BAND_MEANINGS[band.rule.type].format(
                    percent=f"{100 * band.level:.4g}%", B=band.B
                )
                yield f"One band is the {band.name}. {meaning}".strip()
        return
    yield from (
        contrasts.method(facts)
        if isinstance(facts, ContrastFacts)
        else inference_words.method(facts)
    )
    if inference_words.has_intervals(facts):
        yield f"Confidence intervals have the level {100 * facts.band.level:.4g}%."
    if (
        isinstance(facts, ContrastFacts)
        and facts.rows[0].source == "all"
        and facts.estimator == "corrected"
    ):
        yield f"The correction used out-of-fold and test rows {CROSS_FITTING}."


def _software(selection: Selection) -> Iterator[str]:
    def listed(found: dict[str, str]) -> str:
        return ", ".join(f"{name} {number}" for name, number in found.items())

    now, then = versions(), selection.pool.training.get("versions")
    if then and all(now.get(name) == number for name, number in then.items() if name in now):
        yield f"We used {listed(then)}."
    else:
        yield (
            f"Training used {listed(then)}. " if then else ""
        ) + f"The explanations used {listed(now)}."


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
