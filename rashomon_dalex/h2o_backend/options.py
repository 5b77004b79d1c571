"""AutoML's settings, checked before the server starts."""

import inspect
from typing import Any

from h2o.automl import H2OAutoML

from rashomon_dalex.errors import InputError, check_choice, check_count

BASE_MODELS_SHARE = 0.8
"""Of the time limit, split evenly. The rest is for the ensembles and H2O's own overhead."""
DEFAULT_FOLDS = 5
ALGORITHMS = ["DRF", "GLM", "XGBoost", "GBM", "DeepLearning", "StackedEnsemble"]
OURS = {
    "seed": "Pass random_state= instead.",
    "project_name": "Each run has a project of its own.",
    "preprocessing": "Target encoding would leak across the folds' models.",
    "keep_cross_validation_models": "They are always kept.",
    "keep_cross_validation_predictions": "They are always kept.",
    "keep_cross_validation_fold_assignment": "It is always kept.",
}


def automl_options(
    given: dict[str, Any], *, max_models: Any, max_runtime_secs: Any, reproducible: bool, seed: int
) -> dict[str, Any]:
    known = [*inspect.signature(H2OAutoML.__init__).parameters, "algo_parameters"]
    for name in given:
        check_choice("AutoML option", name, [n for n in known if n not in ("self", "kwargs")])
        if name in OURS:
            raise InputError(f"The AutoML option {name} cannot be set. {OURS[name]}")
    options = {**given, "seed": seed, "max_models": check_count("max_models", max_models)}
    options["nfolds"] = check_count("nfolds", given.get("nfolds", DEFAULT_FOLDS), 2, 100)
    algorithms = _algorithms(given)
    if reproducible:
        algorithms = [name for name in algorithms if name != "DeepLearning"]
        options |= {"max_runtime_secs": 0, "max_runtime_secs_per_model": 0}
    else:
        total = check_count("max_runtime_secs", max_runtime_secs or 0, 0)
        even_share = max(1, int(BASE_MODELS_SHARE * total / options["max_models"])) if total else 0
        each = given.get("max_runtime_secs_per_model", even_share)
        options["max_runtime_secs"] = total
        options["max_runtime_secs_per_model"] = check_count("max_runtime_secs_per_model", each, 0)
    if not set(algorithms) - {"StackedEnsemble"}:
        raise InputError("No algorithm is left to train. reproducible=True drops DeepLearning.")
    options.pop("exclude_algos", None)
    return options | {"include_algos": algorithms}


def _algorithms(given: dict[str, Any]) -> list[str]:
    spelled = {name.lower(): name for name in ALGORITHMS}

    def named(option: str) -> list[str]:
        names = given.get(option) or []
        names = [spelled.get(n.lower(), n) for n in ([names] if isinstance(names, str) else names)]
        for name in names:
            check_choice(f"algorithm in {option}", name, ALGORITHMS)
        return names

    return [n for n in named("include_algos") or ALGORITHMS if n not in named("exclude_algos")]
