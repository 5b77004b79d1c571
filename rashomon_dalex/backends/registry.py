"""Which back end serves an object. Each is imported on first use, as h2o takes a second."""

from typing import Any

from rashomon_dalex.backends.interface import Backend, Trainer, libraries_of
from rashomon_dalex.data.remote import Remote
from rashomon_dalex.errors import InputError, check_choice


def backend(name: str) -> Backend:
    if name == "h2o":
        from rashomon_dalex.backends.h2o.backend import H2OBackend

        return H2OBackend()
    if name == "fast":
        from rashomon_dalex.backends.fast.backend import FastBackend

        return FastBackend()
    from rashomon_dalex.backends.estimators.backend import EstimatorBackend

    return EstimatorBackend()


def backend_of(thing: Any) -> Backend:
    return backend("h2o" if "h2o" in libraries_of(thing) else "estimators")


def automl_trainer(name: str, options: dict[str, Any], **budget: Any) -> Trainer:
    check_choice("backend", name, ["h2o", "fast"])
    if name == "fast":
        from rashomon_dalex.backends.fast.trainer import FastTrainer

        return FastTrainer(options, **budget)
    from rashomon_dalex.backends.h2o.backend import AutoMLTrainer

    return AutoMLTrainer(options, **budget)


def learner_trainer(learners: Any, **options: Any) -> Trainer:
    from rashomon_dalex.backends.estimators.training import LearnerTrainer

    return LearnerTrainer(learners, **options)


def as_table(data: Any) -> Any:
    """A frame or an (X, y) pair, with a back end's own frames as pandas frames or `Remote`s."""
    if not (isinstance(data, tuple | list) and len(data) == 2):
        return backend_of(data).open_frame(data, may_stay_remote=True)
    x, y = as_table(data[0]), data[1]
    if not isinstance(x, Remote):
        return x, as_local_table(y)
    if backend_of(y).name == x.backend:
        return backend(x.backend).with_target(x, y)
    if not isinstance(y, str | int | None):
        raise InputError("With a large frame on a cluster, y must name a column or be there too.")
    return x, y


def as_local_table(data: Any) -> Any:
    return backend_of(data).open_frame(data, may_stay_remote=False)
