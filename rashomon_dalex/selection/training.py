"""From a table to a ranked pool of AutoML models."""

import secrets
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from rashomon_dalex.data.training import prepare
from rashomon_dalex.errors import RashomonWarning, check_count
from rashomon_dalex.scoring import kernels
from rashomon_dalex.selection.assembly import wrap
from rashomon_dalex.selection.candidates import gather
from rashomon_dalex.selection.h2o_frames import opened
from rashomon_dalex.selection.metrics import choose_metric
from rashomon_dalex.selection.pool import Pool
from rashomon_dalex.selection.ranking import null_score, rank

MAX_SEED = 2**31 - 1


def train_pool(
    data: Any,
    y: Any,
    *,
    test: Any,
    table_options: dict[str, Any],
    budget: dict[str, Any],
    h2o_options: dict[str, Any],
    metric: Any,
    check_calibration: bool,
    random_state: Any,
    verbose: bool,
) -> Pool:
    from rashomon_dalex.h2o_backend.automl import train
    from rashomon_dalex.h2o_backend.options import automl_options

    seed = secrets.randbelow(MAX_SEED) if random_state is None else random_state
    seed = check_count("random_state", seed, 0, MAX_SEED)
    options = automl_options(h2o_options, seed=seed, **budget)
    dataset, folds = prepare(
        *opened((data, y)), test=opened(test), n_folds=options["nfolds"], seed=seed, **table_options
    )
    chosen = choose_metric(metric, dataset.target, weighted=dataset.weights_name is not None)
    null_score(dataset, chosen)  # a metric that cannot be computed fails here, before training
    for note in [*dataset.notes(), *dataset.findings] if verbose else ():
        warnings.warn(note, RashomonWarning, stacklevel=3)

    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(kernels.load)  # Python only waits while H2O trains
        trained, missed = train(dataset, folds, options, verbose=verbose)
    for note in missed if verbose else ():
        warnings.warn(note, RashomonWarning, stacklevel=3)
    models, notes = wrap(gather(trained), dataset, [])
    split_by = table_options["split_by"]
    training = {
        "random_state": seed,
        "reproducible": bool(budget["reproducible"]),
        "test_size": table_options["test_size"] if test is None else None,
        "split_by": None if split_by is None else str(split_by),
        "h2o_options": {name: value for name, value in options.items() if name != "seed"},
    }
    notes = [*dataset.findings, *missed, *notes]
    return rank(
        models,
        dataset,
        chosen,
        training=training,
        folds=folds,
        notes=notes,
        check_calibration=check_calibration,
    )
