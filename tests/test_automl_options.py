"""Options of H2OAutoML that H2O would ignore, or apply to only some models."""

import numpy as np
import pandas as pd
import pytest

import rashomon_dalex as rd

RNG = np.random.default_rng(0)
DATA = pd.DataFrame({"a": RNG.normal(size=300)}).assign(y=lambda d: d["a"] ** 2)
QUICK = {"max_models": 1, "nfolds": 2, "random_state": 1, "verbose": False}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"sort_metric": "MAE"}, "Pass metric="),
        ({"verbosity": "info"}, "Pass verbose="),
        ({"custom_metric_func": "python:key=module.Metric"}, "pass it as metric="),
        ({"class_sampling_factors": [1, 2]}, "without balance_classes"),
        ({"max_after_balance_size": 2}, "without balance_classes"),
        ({"balance_classes": True}, "needs classes"),
        ({"reproducible": True, "max_runtime_secs_per_model": 5}, "no time limits"),
        ({"plan": "quick", "stopping_rounds": 2}, "has no option 'stopping_rounds'"),
        ({"plan": "stock", "max_rows": 200}, "Drop max_rows"),
        ({"plan": "slow"}, "Unknown plan"),
        ({"distribution": "quantile"}, "others the mean"),
        ({"distribution": {"type": "quantile", "quantile_alpha": 0.9}}, "others the mean"),
        ({"algo_parameters": {"GBM__fold_assignment": "Random"}}, "share their rows"),
        ({"algo_parameters": {"offset_column": "a"}}, "share their rows"),
        ({"monotone_constraints": {"a": 1}, "include_algos": ["GBM", "DRF"]}, "'DRF' would ignore"),
    ],
)
def test_an_option_that_would_mislead_is_refused(options, said):
    with pytest.raises(rd.InputError, match=said):
        rd.automl(DATA, "y", **QUICK, **options)


def test_every_model_obeys_monotone_constraints():
    options = QUICK | {"max_models": 4, "epsilon": np.inf}
    rset = rd.automl(DATA, "y", monotone_constraints={"a": 1}, **options)
    rising = rset.predict(pd.DataFrame({"a": np.linspace(-2, 2, 20)})).to_frame("models")
    assert len(rset) >= 4
    assert rising.groupby("model", observed=True)["estimate"].diff().min() >= -1e-6
