"""The settings of a run on H2O, checked before the server starts."""

import inspect
from typing import Any

from h2o.automl import H2OAutoML

from rashomon_dalex.errors import InputError, check_choice, check_count, listing

Options = dict[str, Any]

QUICK_OPTIONS = ["plan", "nfolds", "include_algos", "exclude_algos", "max_rows"]
FEWEST_ROWS = 100
STOCK_SECONDS = 360
BASE_MODELS_SHARE = 0.8
"""Of the time limit, split evenly. The rest is for the ensembles and H2O's own overhead."""
DEFAULT_FOLDS = 5
ENSEMBLES = "StackedEnsemble"
ALGORITHMS = ["DRF", "GLM", "XGBoost", "GBM", "DeepLearning", ENSEMBLES]
MONOTONE = ["XGBoost", "GBM", ENSEMBLES]
"""The algorithms that obey monotone_constraints. H2O trains the others unconstrained."""
OURS = {
    "sort_metric": "Pass metric= instead: the models are ranked again, on the test rows.",
    "verbosity": "Pass verbose= instead.",
    "seed": "Pass random_state= instead.",
    "project_name": "Each run has a project of its own.",
    "preprocessing": "Target encoding would leak across the folds' models.",
    "keep_cross_validation_models": "They are always kept.",
    "keep_cross_validation_predictions": "They are always kept.",
    "keep_cross_validation_fold_assignment": "It is always kept.",
}
DATA_ROLES = (
    *("training_frame", "validation_frame", "response_column", "weights_column", "offset_column"),
    *("nfolds", "fold_column", "fold_assignment"),
    *(name for name in OURS if name.startswith("keep_")),
)
"""What algo_parameters must leave alone, as all models share their rows, target and folds."""


def training_options(given: Options, *, max_models: Any, seed: int, **budget: Any) -> Options:
    """The checked options, with the name of their plan under "plan"."""
    known = [*inspect.signature(H2OAutoML.__init__).parameters, "algo_parameters", *QUICK_OPTIONS]
    for name in given:
        check_choice("AutoML option", name, [n for n in known if n not in ("self", "kwargs")])
        if name in OURS:
            raise InputError(f"The AutoML option {name} cannot be set. {OURS[name]}")
    _check_combinations(given, budget["reproducible"])
    options = {**given, "seed": seed, "max_models": check_count("max_models", max_models)}
    options["nfolds"] = check_count("nfolds", given.get("nfolds", DEFAULT_FOLDS), 2, 100)
    options |= {"plan": _plan(given), "include_algos": _algorithms(given)}
    options.pop("exclude_algos", None)
    options |= (_quick_budget if options["plan"] == "quick" else _stock_budget)(options, **budget)
    if not set(options["include_algos"]) - {ENSEMBLES}:
        why = " reproducible=True drops DeepLearning." * (options["plan"] == "stock")
        raise InputError(f"No algorithm is left to train.{why}")
    return options


def _plan(given: Options) -> str:
    """An option that only H2OAutoML has asks for H2OAutoML."""
    of_automl = [name for name in given if name not in QUICK_OPTIONS]
    plan = given.get("plan", "stock" if of_automl else "quick")
    check_choice("plan", plan, ["quick", "stock"])
    if plan == "quick" and of_automl:
        raise InputError(f'plan="quick" has no option {listing(of_automl)}. Pass plan="stock".')
    if plan == "stock" and "max_rows" in given:
        raise InputError("H2O's stock plan and its options train on all rows. Drop max_rows.")
    return plan


def _quick_budget(options: Options, *, max_runtime_secs: Any, reproducible: bool) -> Options:
    unlimited = reproducible or max_runtime_secs in ("auto", None)
    rows = options.get("max_rows", "auto")
    return {
        "max_runtime_secs": 0
        if unlimited
        else check_count("max_runtime_secs", max_runtime_secs, 0),
        "max_rows": rows if rows in ("auto", None) else check_count("max_rows", rows, FEWEST_ROWS),
    }


def _stock_budget(options: Options, *, max_runtime_secs: Any, reproducible: bool) -> Options:
    if reproducible:
        algorithms = [name for name in options["include_algos"] if name != "DeepLearning"]
        return {"include_algos": algorithms, "max_runtime_secs": 0, "max_runtime_secs_per_model": 0}
    total = STOCK_SECONDS if max_runtime_secs == "auto" else max_runtime_secs or 0
    total = check_count("max_runtime_secs", total, 0)
    even_share = max(1, int(BASE_MODELS_SHARE * total / options["max_models"])) if total else 0
    each = options.get("max_runtime_secs_per_model", even_share)
    each = check_count("max_runtime_secs_per_model", each, 0)
    return {"max_runtime_secs": total, "max_runtime_secs_per_model": each}


def _check_combinations(given: Options, reproducible: bool) -> None:
    """Refuse what H2O would ignore, or would apply to only some of the models."""
    for name in ("class_sampling_factors", "max_after_balance_size"):
        if given.get(name) is not None and not given.get("balance_classes"):
            raise InputError(f"{name} has no effect without balance_classes=True.")
    stops_by_custom = str(given.get("stopping_metric")).lower().startswith("custom")
    if given.get("custom_metric_func") and not stops_by_custom:
        raise InputError(
            "custom_metric_func serves only stopping_metric='custom'. "
            "To rank by a function, pass it as metric=."
        )
    if reproducible and given.get("max_runtime_secs_per_model"):
        raise InputError("reproducible=True has no time limits. Drop max_runtime_secs_per_model.")
    distribution = given.get("distribution")
    kind = distribution.get("type") if isinstance(distribution, dict) else distribution
    if str(kind).lower() == "quantile":
        raise InputError(
            "With distribution='quantile', some of AutoML's models would predict a quantile and "
            "the others the mean. Train quantile models yourself, and pass them to RashomonSet."
        )
    for name in given.get("algo_parameters") or ():
        if name.rpartition("__")[2] in DATA_ROLES:
            raise InputError(
                f"algo_parameters cannot set {name}: all models share their rows, target and "
                "folds. See weights=, split_by= and nfolds=."
            )


def _algorithms(given: Options) -> list[str]:
    spelled = {name.lower(): name for name in ALGORITHMS}

    def named(option: str) -> list[str]:
        names = given.get(option) or []
        names = [spelled.get(n.lower(), n) for n in ([names] if isinstance(names, str) else names)]
        for name in names:
            check_choice(f"algorithm in {option}", name, ALGORITHMS)
        return names

    usable = MONOTONE if given.get("monotone_constraints") else ALGORITHMS
    chosen = [n for n in named("include_algos") or usable if n not in named("exclude_algos")]
    if others := [name for name in chosen if name not in usable]:
        raise InputError(
            f"{listing(others)} would ignore monotone_constraints. Drop them from include_algos."
        )
    return chosen
