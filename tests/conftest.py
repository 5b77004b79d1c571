"""Models that the tests share, as training is what takes the time."""

import os
import shutil
from types import SimpleNamespace

import dalex as dx
import matplotlib
import numpy as np
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from xgboost import XGBRegressor

import rashomon_dalex as rd
from rashomon_dalex.studies.scenarios import POST

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def titanic():
    return dx.datasets.load_titanic()


@pytest.fixture(scope="session")
def titanic_set(titanic):
    """A small H2O AutoML run, with every model in the set."""
    return rd.automl(
        titanic, "survived", max_models=7, nfolds=3, epsilon=0.2, random_state=1, verbose=False
    )


@pytest.fixture(scope="session")
def post_data():
    """The post's simulation: 1,500 training rows, then 500 test rows."""
    data = POST.sample(seed=1, n=2000)
    return data[:1500], data[1500:]


@pytest.fixture(scope="session")
def post_set(post_data):
    """Three tree ensembles that need no H2O server."""
    train, test = post_data
    models = {
        "forest": RandomForestRegressor(20, min_samples_leaf=3, random_state=0),
        "boosting": GradientBoostingRegressor(n_estimators=60, max_depth=6, random_state=0),
        "xgboost": XGBRegressor(n_estimators=40, random_state=0),
    }
    for model in models.values():
        model.fit(train.drop(columns="y"), train["y"])
    return rd.RashomonSet(models, train, "y", test=test, epsilon=0.6)


@pytest.fixture(scope="session")
def formula_set():
    """Makes a set whose members are the given functions of a frame, all of them admitted."""

    def make(functions, data, y="y", **options):
        x = data.drop(columns=[y, *filter(None, [options.get("weights")])])
        explainers = [
            dx.Explainer(
                SimpleNamespace(),
                x,
                predict_function=lambda _, frame, f=function: np.asarray(f(frame), dtype=float),
                label=label,
                precalculate=False,
                verbose=False,
            )
            for label, function in functions.items()
        ]
        half = len(data) // 2
        options = {"epsilon": np.inf, "test": data[half:]} | options
        return rd.RashomonSet(explainers, data[:half], y, **options)

    return make


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])))
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=found, args=FLAGS.split() + as_root, chromium_sandbox=not as_root
        )
