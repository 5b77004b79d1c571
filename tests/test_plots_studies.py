"""The studies' figures show their tables."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from test_plots import by_hand, drawn, legend, names, whiskers
from test_plots_layout import faults

from rashomon_dalex.presentation.figures import studies


@pytest.fixture
def published(monkeypatch, tmp_path):
    """Calls a function of the module, and returns the figure that it wrote."""
    figures, compose = [], studies.compose
    monkeypatch.setattr(studies, "compose", lambda *a: figures.append(compose(*a)) or figures[-1])

    def publish(function, *arguments):
        function(*arguments, tmp_path / "figure.pdf")
        assert sorted(file.name for file in tmp_path.iterdir()) == ["figure.pdf", "figure.png"]
        assert faults(figures[-1]) == []
        return figures[-1]

    return publish


def test_coverage(published):
    index = pd.MultiIndex.from_product(
        [["step", "no_effect"], ["total", "bootstrap"]], names=["scenario", "method"]
    )
    columns = {name: [0.9, 0.2, 1.0, 0.3] for name in studies.MEASURES}
    errors = {f"{name}_se": [0.05, 0.1, np.nan, 0] for name in studies.MEASURES}
    ax = published(studies.coverage_figure, pd.DataFrame(columns | errors, index)).axes[0]
    assert names(ax.yaxis) == ["step", "no effect"]
    assert_allclose(drawn(ax, "Bootstrap")[:, 0], [0.2, 0.3])
    assert_allclose(whiskers(ax), [[0.85, 0.95], [0.1, 0.3]])


def test_sets_of_any_size_share_the_legend(published):
    profiles = {"A": by_hand([0, 1], [1, 1]), "B": by_hand([0, 1, 2], [1, 1, 1])}
    truths = [{"x": np.square}, {"x": np.negative}]
    figure = published(studies.noise_figure, profiles, truths)
    assert legend(figure)[1:] == [
        "Models' disagreement (bootstrap band for the mean of the models)",
        "Best model",
        "True curve",
    ]
    assert_allclose(drawn(figure.axes[2], "True curve")[:, 1], [0, -1, -2, -3, -4])


@pytest.mark.parametrize("widths", [[0.1, 0.1, 0.1, 100, np.nan], [np.nan]])
def test_crowded_names_move_and_missing_bands_are_counted(published, widths):
    index = [f"table {i}.csv" for i in range(len(widths))]
    runs = pd.DataFrame({"MWCI": widths, "CR": 0.5, "RR": 0.3}, index)
    (ax,) = published(studies.ratio_figure, runs).axes
    assert [note.get_visible() for note in ax.texts] == [True] * (len(widths) - 1)
    assert f"no band for 1 of the {len(widths)} data sets" in ax.get_xlabel()


def test_errors_by_rows(published):
    index = pd.MultiIndex.from_tuples([("test", 500), ("train", 1500)])
    (ax,) = published(studies.rows_figure, pd.DataFrame({"x1": [0.4, 0.2]}, index)).axes
    assert names(ax.xaxis) == ["test\n500 rows", "train\n1,500 rows"]
    assert_allclose(drawn(ax, "x1")[:, 1], [0.4, 0.2])
