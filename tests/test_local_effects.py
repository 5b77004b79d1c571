"""The default bins of accumulated local effects, against known curves."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import rashomon_dalex as rd


def ale(rset, **options):
    table = rset.model_profile("accumulated", variables="a", verbose=False, **options).to_frame()
    return table["x"].to_numpy(), table["estimate"].to_numpy()


def uniform(seed, n):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.uniform(-1, 1, (n, 3)), columns=list("abc")), rng.normal(size=n)


def test_a_forest_is_not_too_steep_on_its_training_rows():
    slopes = []
    for seed in range(100, 106):
        x, noise = uniform(seed, 3000)
        data = x.assign(y=2 * x["a"] + 2 * x["b"] + np.sin(3 * x["c"]) + 0.5 * noise)
        forest = RandomForestRegressor(15, random_state=seed).fit(x[:2400], data["y"][:2400])
        rset = rd.RashomonSet({"forest": forest}, data[:2400], "y", test=data[2400:])
        slopes.append(np.polyfit(*ale(rset), 1)[0] / 2)
    assert np.mean(slopes) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("shape", [lambda a: 1.0 * (a > 0.31), lambda a: np.abs(a - 0.31)])
def test_a_step_or_a_bend_is_not_smeared(formula_set, shape):
    x, noise = uniform(0, 2000)
    grid, curve = ale(formula_set({"m": lambda d: shape(d["a"]) + d["b"]}, x.assign(y=noise)))
    assert np.ptp(curve - shape(grid)) < 1e-12


def test_correlated_variables_are_not_extrapolated(formula_set):
    # With b near a, the effect of a in a * b is a^2 / 2, where partial dependence is flat.
    x, noise = uniform(0, 2000)
    data = x.assign(b=x["a"] + 0.05 * noise, y=noise)
    rset = formula_set({"m": lambda d: d["a"] * d["b"]}, data)
    grid, curve = ale(rset)
    assert np.ptp(curve - grid**2 / 2) < 0.02
    _, coarse = ale(rset, grid_points=5)
    assert np.diff(coarse) == pytest.approx(np.diff(curve[::25]))


def test_the_level_of_a_rare_0_1_variable(formula_set):
    a = np.tile([0.0] * 9 + [1.0], 10)
    data = pd.DataFrame({"a": a, "y": 10 * a + np.arange(100) / 100})
    assert ale(formula_set({"m": lambda d: 10 * d["a"]}, data))[1] == pytest.approx([0, 10])


def test_rows_beyond_the_grid_or_without_a_value_do_not_shift_the_curve(formula_set):
    x, noise = uniform(0, 400)
    data = x.assign(a=x["a"].mask(x["b"] > 0), y=noise)
    rset = formula_set({"m": lambda d: d["a"].fillna(-1)}, data)
    for options in ({}, {"variable_splits": {"a": [0.5, 0.7, 0.9]}}):
        grid, curve = ale(rset, **options)
        assert curve == pytest.approx(grid)
