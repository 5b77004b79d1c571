"""The parts of the corrected profile, against hand-computed values and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit
from scipy.stats import chi2, norm

from rashomon_dalex.inference.averaging import Averaging
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.inference.correction import corrected
from rashomon_dalex.inference.dependence import Predictors
from rashomon_dalex.inference.estimate import Estimate
from rashomon_dalex.inference.sandwich import Sample, sums_by
from rashomon_dalex.inference.variable import Variable
from rashomon_dalex.scoring.threads import one_blas_thread

POINTWISE, WHOLE = Band("corrected"), Band("corrected", simultaneous=True, B=500)


@pytest.fixture(autouse=True)
def small_matrices_are_faster_on_one_thread():
    with one_blas_thread():
        yield


def smoothed(x, y, grid, *, is_line=True, units=None, weights=None):
    """The corrected curve of one variable, by models that know nothing."""
    n, is_class = len(x), set(y) <= {0, 1}
    units = np.arange(n) if units is None else units
    sample = Sample(y * 1.0, np.ones(n) if weights is None else weights, units, is_class)
    variable = Variable(np.ones(n, bool), np.append(x, grid), np.full(n + len(grid), is_line))
    averaging = Averaging.partial(sample.weights, len(grid))
    nothing = np.zeros(variable.responses[:n].shape)
    found = corrected(sample, variable, nothing, grid[:2], np.full((n, 2), y.mean()), averaging)
    shared = np.vstack([sums_by(units, np.ones(n), found.shared[:n]), found.shared[n:]])
    return Estimate(found.curve, shared, found.own, found.below, found.above, is_class)


def test_a_simultaneous_band_over_independent_points_is_sidaks():
    _, upper = Estimate.of(np.zeros(10), np.eye(10)).limits(Band(B=50_000, simultaneous=True))
    assert upper == pytest.approx(norm.ppf((1 + 0.95**0.1) / 2), abs=0.02)


def test_a_difference_drops_the_error_of_the_level_and_adds_the_allowances():
    errors, none = np.array([[5.0, 5.0], [0.0, 2.0]]), np.empty((0, 2))
    estimate = Estimate(np.array([1.0, 9.0]), errors, none, np.array([0, 1.0]), np.array([2.0, 0]))
    difference = estimate.mapped(np.array([[-1.0, 1.0]]))
    assert np.ravel(difference.limits(POINTWISE)) == pytest.approx([5 - 3.92, 8 + 3.92], abs=1e-3)
    assert difference.p_values == pytest.approx([2 * norm.sf(5 / 2)])


def test_the_flat_test_of_independent_means_is_the_chi_square_test():
    means = np.array([0.0, 1.0, 3.5, -0.5])
    expected = chi2.sf(((means - means.mean()) ** 2).sum(), 3)
    assert Estimate.of(means, np.eye(4)).p_flat() == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["weights", "clusters", "classes"])
def test_level_means_and_their_errors_equal_statsmodels(kind):
    rng, n = np.random.default_rng(0), 6000
    levels, units = rng.integers(3, size=n), np.arange(n) // (6 if kind == "clusters" else 1)
    y = levels + rng.normal(size=n)[units] + (1 + levels) * rng.normal(size=n)
    y = (y > 2) * 1.0 if kind == "classes" else y
    weights = rng.uniform(0.2, 1, n) if kind == "weights" else np.ones(n)
    fit = sm.WLS(y, np.eye(3)[levels], weights).fit(cov_type="cluster", cov_kwds={"groups": units})
    found = smoothed(levels, y, np.arange(3.0), is_line=False, units=units, weights=weights)
    np.testing.assert_allclose(found.curve, fit.params, atol=1e-3)
    np.testing.assert_allclose(
        found.covariance, fit.cov_params(), atol=0.02 * fit.bse.min() ** 2, rtol=0.02
    )


@pytest.mark.parametrize(
    ("curve", "widest", "is_smooth"),
    [
        (lambda x: np.sin(2 * x), 0.8, True),
        (lambda x: 3 * np.sin(9 * x), 1.3, True),
        (lambda x: 0.1 * x, 0.5, True),  # a slope of two standard errors
        (lambda x: 3.0 * (x > 0.3) - x, 0.6, False),
        (lambda x: 2.0 * np.digitize(x, [-1, 0.1, 1.2]), 1.2, False),
    ],
)
def test_the_bands_hold_a_known_curve(curve, widest, is_smooth):
    rng, grid, runs = np.random.default_rng(0), np.linspace(-1.9, 1.9, 101), []
    true = 1e6 + curve(grid)
    for _ in range(40):
        x = rng.uniform(-2, 2, 400)
        found = smoothed(x, 1e6 + curve(x) + rng.normal(size=400), grid)
        (low, high), (least, most) = found.limits(POINTWISE), found.limits(WHOLE)
        inside, is_whole = (low <= true) & (true <= high), ((least <= true) & (true <= most)).all()
        turns = [np.abs(np.diff(one, 2)).max() for one in (found.curve, true)]
        has_jump = turns[0] > turns[1] + 0.3
        runs.append([inside.mean(), is_whole, np.mean(high - low), has_jump])
    held, held_whole, width, jumps = np.mean(runs, axis=0)
    assert 0.92 < held < 0.995 and held_whole >= 0.85 and width < widest
    assert jumps <= 0.025 or not is_smooth


def test_the_band_holds_in_long_tails():
    rng, grid, inside = np.random.default_rng(0), np.linspace(-20, 20, 30), []
    for _ in range(40):
        x = rng.standard_cauchy(1000)
        lower, upper = smoothed(x, np.tanh(x) + rng.normal(size=1000), grid).limits(POINTWISE)
        inside.append((lower <= np.tanh(grid)) & (np.tanh(grid) <= upper))
    assert np.mean(inside) > 0.88


def test_a_steady_rise_in_risk_is_not_drawn_as_a_cliff():
    rng, grid, rises = np.random.default_rng(0), np.arange(25.0, 75), []
    for _ in range(30):
        age = rng.integers(25, 75, 1500)
        died = rng.random(1500) < expit((age - 62) / 9)
        rises.append(np.diff(smoothed(age, died * 1, grid).curve).max())
    assert max(rises) < 0.06  # the truth's steepest year has 0.028


@pytest.mark.parametrize("risk", [0.2, 1.0])
def test_hundreds_of_rows_without_an_event_give_a_narrow_band(risk):
    """Left alone, their logit and its error would both grow without end."""
    rng, grid, highs = np.random.default_rng(0), np.array([-1.0, -0.5, 1.0]), []
    for _ in range(5):
        x = rng.normal(size=600)
        found = smoothed(x, (rng.random(600) < risk * (x > 0.5)) * 1, grid)
        highs.append(found.limits(POINTWISE)[1][:2])
        assert found.p_flat() < 0.01
    assert np.mean(highs) < 0.04


def test_a_clear_jump_gets_statsmodels_fit_and_a_band_that_spans_its_two_sides():
    rng, grid = np.random.default_rng(0), np.array([2, 11, 11.5, 12, 28])
    x = rng.integers(30, size=2000) * 1.0
    y = 5 * (x >= 12) + 0.4 * x + rng.normal(size=2000)
    found, fit = smoothed(x, y, grid), sm.OLS(y, np.column_stack([x**0, x, x >= 12])).fit()
    expected = fit.predict(np.column_stack([grid**0, grid, [0, 0, 0.5, 1, 1]]))
    np.testing.assert_allclose(found.curve, expected, atol=0.06)
    low, high = found.limits(POINTWISE)  # no row tells on which side 11.5 lies
    assert low[1] < low[2] < expected[1] + 0.2 and expected[3] - 0.2 < high[2] < high[3]


@pytest.mark.parametrize("x", [np.arange(20.0), np.append(np.zeros(500), np.arange(6.0))])
def test_a_constant_outcome_stays_flat(x):
    found = smoothed(x, np.full(len(x), 7.0), np.arange(5.0))
    np.testing.assert_allclose(found.limits(POINTWISE), 7, atol=1e-3)


@pytest.mark.parametrize(
    "tie",
    [
        lambda x: 1.5 * np.cos(1.5 * x[:, 0]),
        lambda x: x[:, 0] * x[:, 1],
        lambda x: x[:, 1] * (x[:, 2] == 2) + (x[:, 2] == 0),
        lambda x: 0 * x[:, 0],
    ],
)
def test_curved_and_interacting_dependence_is_found(tie):
    errors = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        x = np.column_stack([rng.normal(size=(2000, 2)), rng.integers(3, size=2000)])
        own = tie(x) + rng.normal(0, 0.6, 2000)
        predictors = Predictors(np.column_stack([x, own]), [False, False, True, False])
        expected = predictors.expected(3, own[:, None], np.ones(2000, bool))
        errors.append(np.mean((expected[:, 0] - tie(x)) ** 2))
    assert np.mean(errors) < 0.03 * 0.6**2


def test_local_effects_by_hand():
    """One row in each of two bins, at its upper edge."""
    curves = np.array([[0.0, 1.0, 9.0], [5.0, 5.0, 8.0]])
    averaging = Averaging.accumulated(np.arange(3), np.eye(2), np.eye(3)[1:])
    np.testing.assert_allclose(averaging.profile(curves), np.array([0, 1, 4]) - 2.5 + 4.5)
