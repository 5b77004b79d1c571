"""Each family of the fast pool against an independent answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from scipy.optimize import approx_fprime, minimize
from scipy.special import log_softmax
from sklearn.linear_model import BayesianRidge, LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier, MLPRegressor

from rashomon_dalex.backends.fast import recipes
from rashomon_dalex.backends.fast.families import adam, boosting, forests, networks
from rashomon_dalex.backends.fast.families.additive import Additive
from rashomon_dalex.backends.fast.families.features import design
from rashomon_dalex.backends.fast.families.kernel import Kernel
from rashomon_dalex.backends.fast.families.ridge import ridge
from rashomon_dalex.backends.fast.layout import formula_of, predictions
from rashomon_dalex.backends.fast.sample import Sample
from rashomon_dalex.backends.fast.splits import rows_allowed
from rashomon_dalex.backends.fast.stacking import SHRINKAGE, stacks
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.data.target import Target
from rashomon_dalex.scoring.query import Query, Sweep
from rashomon_dalex.scoring.splines import SplineBasis
from rashomon_dalex.scoring.threads import one_blas_thread

N = 900


@pytest.fixture(autouse=True)
def _one_thread():
    with one_blas_thread():
        yield


@pytest.fixture(scope="module", params=[0, 2, 3], ids=["numbers", "two", "three"])
def sample(request):
    rng = np.random.default_rng(0)
    a, b, few, many = *rng.normal(size=(2, N)), rng.integers(3, size=N), rng.integers(40, size=N)
    signal = 2 * a * b + np.sin(2 * a) + few * b + 2 * (many % 3 == 0) + rng.normal(size=N)
    frame = pd.DataFrame({"a": a, "b": b + 50, "few": few.astype(str), "many": many.astype(str)})
    frame.loc[:80, "a"] = frame.loc[50:120, "few"] = np.nan
    columns = tuple(Column.describe(frame[name]) for name in frame)
    y = np.digitize(signal, [0, 2][: request.param - 1]) if request.param else 100 + 7 * signal
    rows = Rows(columns, Rows.encode(frame, columns).x, y.astype(float), rng.uniform(1, 3, N))
    return Sample.of(rows, Target("y", tuple("pqr"[: request.param])), 0)


@pytest.fixture(scope="module")
def new(sample):
    """Values beyond the range, and levels that training never saw."""
    x = sample.rows.x[:200].copy()
    x[::3, 0] *= 4
    x[::7, 2], x[::5, 3], x[1::9, 3] = 3, 40, np.nan
    return sample.rows.with_x(x)


def predicted(arrays, sample, rows):
    return predictions(formula_of(arrays, sample.n_levels), rows)


def in_units(values, sample):
    return values.reshape(len(values), -1) * sample.scale + sample.centre


@pytest.mark.parametrize("random_splits", [False, True])
def test_boosters_predict_as_lightgbm_does(sample, new, random_splits):
    booster = boosting.Boosting(12, 0.2, 50, random_splits=random_splits).booster(sample, 5, 1)
    arrays = boosting.read_booster(booster, sample)
    assert {"level_bits.2", "level_bits.3"} <= set(arrays)
    x = new.x.copy()
    at_splits = arrays["threshold"][(arrays["column"] == 1) & (arrays["left"] >= 0)][:50]
    x[: 2 * len(at_splits), 1] = np.append(at_splits, np.nextafter(at_splits, 0))
    expected = in_units(booster.predict(x, num_threads=1), sample)
    np.testing.assert_allclose(predicted(arrays, sample, new.with_x(x)), expected, rtol=1e-10)


def test_a_booster_takes_a_missing_value_that_training_never_had_for_the_median(sample, new):
    arrays = boosting.Boosting(12, 0.2, 50).fit(sample, 5, 1)
    missing, median = new.x.copy(), new.x.copy()
    missing[:, 1], median[:, 1] = np.nan, np.median(sample.rows.x[:, 1])
    one, other = (predicted(arrays, sample, new.with_x(x)) for x in (missing, median))
    np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("random_splits", [False, True])
def test_forests_predict_as_scikit_learn_does(sample, new, random_splits):
    ranks = forests.level_ranks(sample)
    learner = forests.Bagging(4, 2, 0.6, random_splits, rows_per_tree=0.7)
    trees = learner.grown(sample, forests.as_numbers(sample.rows.x, ranks), 1)
    expected = np.mean([tree.predict(forests.as_numbers(new.x, ranks)) for tree in trees], axis=0)
    found = predicted(forests.read_trees(trees, sample, ranks), sample, new)
    np.testing.assert_allclose(found, in_units(expected, sample), atol=1e-10)


def test_networks_predict_as_scikit_learn_does_with_their_weights(sample, new):
    layers = next(networks.Perceptron((8, 4), 0.02, 0.1).training(sample, 1))
    theirs = MLPClassifier() if sample.target.classes else MLPRegressor()
    theirs.coefs_, theirs.intercepts_ = [one[:-1] for one in layers], [one[-1] for one in layers]
    theirs.n_layers_, theirs.out_activation_ = 4, sample.link()
    expected = theirs._forward_pass_fast(design(networks.inputs_of(sample), new.x), False)
    found = predicted(networks.read_layers(layers, sample), sample, new)
    np.testing.assert_allclose(found, in_units(expected, sample), rtol=1e-9)


def test_the_networks_gradient_is_that_of_the_weighted_loss(sample):
    rng = np.random.default_rng(0)
    x, y, w = rng.normal(size=(20, 3)), sample.outcomes[:20], sample.weights[:20]
    sizes = np.array([3, 5, 4, y.shape[1]])
    vector = rng.normal(size=44 + 5 * y.shape[1]) / 2

    def loss(vector):
        raw = networks.forward(list(adam.layers_of.py_func(vector, sizes)), x)
        by_row = {
            "identity": (raw - y) ** 2 / 2,
            "logistic": np.logaddexp(0, raw) - y * raw,
            "softmax": -y * log_softmax(raw, axis=1),
        }[sample.link()]
        return np.mean(w * by_row.sum(axis=1))

    own, *data = (np.ascontiguousarray(one, np.float32) for one in (vector, x, y, w))
    found = np.empty_like(own)
    adam.gradient(own, sizes, *data, networks.LINK_CODES[sample.link()], found)
    np.testing.assert_allclose(found, approx_fprime(vector, loss), atol=1e-4)


def test_ridge_is_scikit_learns_at_the_penalties_that_it_chose(sample):
    x = design(networks.inputs_of(sample), sample.rows.x)
    fit = ridge(x, np.arange(x.shape[1]) // 25, sample)
    for k, y in enumerate(sample.outcomes.T):
        theirs = LogisticRegression(solver="newton-cholesky", tol=1e-10)
        theirs = theirs if sample.target.classes else Ridge()
        root = np.sqrt(fit.penalties[:, k])
        theirs.fit(x / root, y, sample.weights)
        np.testing.assert_allclose(fit.weights[:, k], theirs.coef_.ravel() / root, atol=1e-5)
        np.testing.assert_allclose(fit.intercept[k], theirs.intercept_, atol=1e-5)


def test_one_shared_penalty_is_that_of_bayesian_ridge():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 30))
    y = x @ rng.normal(0, 0.1, 30) + rng.normal(size=400)
    columns = tuple(Column(j, "numeric", float) for j in range(30))
    fit = ridge(x, np.zeros(30), Sample.of(Rows(columns, x, y), Target("y"), 0))
    theirs = BayesianRidge(tol=1e-8).fit(x, y)
    assert fit.penalties[0, 0] == pytest.approx(theirs.lambda_ / theirs.alpha_, rel=0.01)


def test_kernel_models_are_sums_of_scikit_learns_kernel(sample, new):
    formula = formula_of(Kernel(50, 0.3, 0.5).fit(sample, 1, 1), sample.n_levels)
    centres = np.hstack(list(formula.centres.values()))
    bumps = rbf_kernel(design(formula.functions, new.x), centres, gamma=1)
    expected = formula.link(bumps @ formula.weights + formula.intercept)
    np.testing.assert_allclose(predictions(formula, new), expected, rtol=1e-7)


def test_splines_are_scipys_between_the_knots_and_straight_beyond():
    knots, table = np.array([0.0, 1, 3, 4]), np.array([[1.0], [3], [2], [5], [9]])
    theirs = CubicSpline(knots, table[:-1, 0], bc_type="natural")
    found = SplineBasis(knots, table)(np.array([-2, 0.5, 3.5, 7, np.nan]))[:, 0]
    expected = [1 - 2 * theirs(0, 1), theirs(0.5), theirs(3.5), 5 + 3 * theirs(4, 1), 9]
    np.testing.assert_allclose(found, expected)


def test_an_additive_model_finds_the_pairs_that_interact(sample):
    pairs = Additive(10, pairs=2).fit(sample, 1, 1)["pairs"].tolist()
    assert sorted(pairs) == [[0, 1], [1, 2]]


@pytest.mark.parametrize("learner", recipes.FIRST[:6], ids=lambda learner: learner.family)
def test_a_sweep_equals_the_predictions_of_its_rows(sample, new, learner):
    formula = formula_of(learner.fit(sample, 2, 1), sample.n_levels)
    grids = [np.linspace(-6, 6, 9), np.linspace(45, 55, 7), np.arange(3.0), np.array([7.0, 2])]
    query = Query(new[:60], tuple(Sweep(j, grid) for j, grid in enumerate(grids)))
    expected = predictions(formula, next(query.spelled_out(10**6)))
    found = formula.answer(query, None).reshape(expected.shape)
    np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-10)


def test_a_stacks_shares_minimise_its_penalised_error():
    rng = np.random.default_rng(0)
    errors = rng.normal(size=(3, 300)) * [[1], [1.5], [2]] + rng.normal(size=300)
    given = {label: own[:, None] for label, own in zip("abc", errors, strict=True)}
    found = stacks(given, dict.fromkeys("abc", "GBM"), np.zeros((300, 1)), np.ones(300))
    penalty = SHRINKAGE * (errors**2).mean(axis=1).min() / 300
    expected = minimize(
        lambda s: np.mean((s @ errors) ** 2) + penalty * s @ s,
        np.ones(3) / 3,
        constraints={"type": "eq", "fun": lambda s: s.sum() - 1},
        tol=1e-12,
    )
    np.testing.assert_allclose(found["AllModels"]["shares"], expected.x, atol=1e-5)


def test_pools_of_any_size_are_diverse_and_have_no_twins():
    for size in (3, 6, 20, 160):
        pool = list(recipes.learners(recipes.FAMILIES, size).values())
        assert len(set(pool)) == size
        assert len({learner.family for learner in pool}) == min(size, 6)


def test_the_budget_takes_a_small_table_whole_and_grows_with_a_large_one():
    budgets = [rows_allowed(n, 1) for n in (500, 8_000, 80_000, 800_000)]
    assert budgets[:2] == [500, 8_000]
    assert 3 * budgets[1] < budgets[2] < budgets[3] / 3 < 800_000 / 9
