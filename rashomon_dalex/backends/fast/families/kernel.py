"""Gaussian kernel regression on some of the rows as centres (Nyström's method)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.families.features import by_column, design, features_of
from rashomon_dalex.backends.fast.families.learner import Learner
from rashomon_dalex.backends.fast.families.ridge import ridge
from rashomon_dalex.backends.fast.layout import Arrays, function_arrays
from rashomon_dalex.backends.fast.sample import Sample
from rashomon_dalex.scoring.radial import squared_distances
from rashomon_dalex.scoring.splines import Basis, LevelBasis, SplineBasis

JITTER = 1e-6


@dataclass(frozen=True)
class Kernel(Learner):
    family = "Kernel"
    centres: int
    sharpness: float
    """Two typical rows have a kernel value of exp(−2 × this)."""
    focus: float
    """A column's share of the distance is its relevance to this power."""

    @property
    def cost(self) -> float:
        return 0.02 * self.centres

    def fit(self, sample: Sample, steps: float, seed: int) -> Arrays:
        features = features_of(sample)
        shares = sample.relevance[list(features)] ** self.focus
        factors = np.sqrt(self.sharpness * shares / shares.sum())
        functions = {
            j: _scaled(features[j].basis, by) for j, by in zip(features, factors, strict=True)
        }
        points = design(functions, sample.rows.x)
        count = int(self.centres * np.clip(len(points) / 4000, 0.25, 4) ** 0.3)
        centres = _spread_out(points, count, np.random.default_rng(seed))
        among = np.exp(-squared_distances(centres, centres)) + JITTER * np.eye(len(centres))
        whitening = lapack.dtrtri(np.linalg.cholesky(among).T)[0]
        bumps = np.exp(-squared_distances(points, centres)) @ whitening
        fit = ridge(bumps, np.zeros(len(centres), int), sample)
        return {
            "kind": "kernel",
            "link": sample.link("logistic_shares"),
            "intercept": fit.intercept * sample.scale + sample.centre,
            "weights": whitening @ fit.weights * sample.scale,
            **function_arrays(functions),
            **{f"centres.{j}": own.T.copy() for j, own in by_column(functions, centres.T).items()},
        }


def _scaled(basis: Basis, factor: float) -> Basis:
    table = basis.table * factor
    return SplineBasis(basis.knots, table) if isinstance(basis, SplineBasis) else LevelBasis(table)


def _spread_out(points: Array, count: int, rng: np.random.Generator) -> Array:
    """Distinct points, those far from the middle more likely, so that bumps reach the edges."""
    waits = rng.exponential(size=len(points)) / ((points**2).sum(axis=1) + 1e-12)
    drawn = points[np.argsort(waits)[: 4 * count]]
    return drawn[np.sort(np.unique(drawn, axis=0, return_index=True)[1])[:count]]
