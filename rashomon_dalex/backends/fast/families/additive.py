"""Linear models, and additive splines with surfaces for the pairs that interact."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.families.features import Feature, by_column, features_of
from rashomon_dalex.backends.fast.families.learner import Learner
from rashomon_dalex.backends.fast.families.ridge import ridge
from rashomon_dalex.backends.fast.layout import Arrays, function_arrays
from rashomon_dalex.backends.fast.sample import Sample
from rashomon_dalex.scoring.splines import LevelBasis

PAIRED_COLUMNS = 20
PAIRED_LEVELS = 6
MOST_PAIR_FEATURES = 160
SCREENED_ROWS = 50_000
LEAST_PAIR_SCORE = 2.0


@dataclass(frozen=True)
class Additive(Learner):
    family = "GAM"
    row_share = 1.5
    knots: int
    stiffness: float = 0.0
    pairs: int = 0
    pair_curves: int = 2
    """How many of a column's smoothest curves enter its surfaces, besides its line."""
    shares_penalties: bool = False
    """All lines have one penalty, all curves another, and so on. This suits many weak effects."""

    @property
    def cost(self) -> float:
        return self.knots * (0.2 + 0.01 * self.pairs)

    def fit(self, sample: Sample, steps: float, seed: int) -> Arrays:
        features = features_of(sample, self.knots, self.stiffness)
        functions = {j: feature.basis for j, feature in features.items()}
        terms = [basis(sample.rows.x[:, j]) * features[j].sizes for j, basis in functions.items()]
        is_curved = [np.arange(f.basis.size) >= f.n_plain for f in features.values()]
        sizes = [feature.sizes for feature in features.values()]
        fit = ridge(np.hstack(terms), self._groups(is_curved, len(features)), sample)

        lead = {
            j: term[:, : self._n_paired(features[j])]
            for j, term in zip(features, terms, strict=True)
        }
        pairs = strongest_pairs(lead, fit.residuals, sample, self.pairs) if self.pairs else []
        shapes = [(lead[j].shape[1], lead[k].shape[1]) for j, k in pairs]
        for (j, k), (n_j, n_k) in zip(pairs, shapes, strict=True):
            one, other = features[j], features[k]
            terms.append((lead[j][:, :, None] * lead[k][:, None]).reshape(len(sample), -1))
            sizes.append(np.outer(one.sizes[:n_j], other.sizes[:n_k]).ravel())
            either = (np.arange(n_j)[:, None] >= one.n_plain) | (np.arange(n_k) >= other.n_plain)
            is_curved.append(either.ravel())
        if pairs:
            fit = ridge(np.hstack(terms), self._groups(is_curved, len(features)), sample)

        weights = fit.weights * np.concatenate(sizes)[:, None] * sample.scale
        surfaces = np.split(weights, np.cumsum([len(one) for one in sizes]))[len(features) : -1]
        return {
            "kind": "splines",
            "link": sample.link("logistic_shares"),
            "intercept": fit.intercept * sample.scale + sample.centre,
            "pairs": np.array(pairs, dtype=np.int64).reshape(-1, 2),
            **function_arrays(functions),
            **{f"curve.{j}": own for j, own in by_column(functions, weights).items()},
            **{f"surface.{k}": own.reshape(*shapes[k], -1) for k, own in enumerate(surfaces)},
        }

    def _n_paired(self, feature: Feature) -> int:
        is_levels = isinstance(feature.basis, LevelBasis)
        return PAIRED_LEVELS if is_levels else feature.n_plain + self.pair_curves

    def _groups(self, is_curved: list[Array], n_columns: int) -> Array:
        """A term's straight part and its curved part each have a penalty."""
        terms = np.arange(len(is_curved))
        owners = terms >= n_columns if self.shares_penalties else terms
        return np.concatenate([2 * o + own for o, own in zip(owners, is_curved, strict=True)])


@dataclass(frozen=True)
class Linear(Additive):
    family = "GLM"
    knots: int = 2


def strongest_pairs(
    functions: dict[int, Array], residuals: Array, sample: Sample, most: int
) -> list[tuple[int, int]]:
    """The pairs of columns whose products follow the residuals most clearly, by a score test."""
    columns = sorted(sorted(functions, key=lambda j: -sample.relevance[j])[:PAIRED_COLUMNS])
    rows = slice(None, None, 1 + len(sample) // SCREENED_ROWS)
    z = np.hstack([functions[j][rows] for j in columns])
    squares = np.zeros((z.shape[1], z.shape[1]))
    for r in (residuals[rows] * sample.weights[rows, None]).T:
        scaled = z * r[:, None]
        squares += (scaled.T @ z) ** 2 / ((scaled**2).T @ z**2 + 1e-100) - 1
    squares /= np.sqrt(2 * residuals.shape[1])
    edges = np.cumsum([0, *(functions[j].shape[1] for j in columns)])
    spans = dict(zip(columns, map(slice, edges[:-1], edges[1:], strict=True), strict=True))
    blocks = {(j, k): squares[spans[j], spans[k]] for j, k in combinations(columns, 2)}
    scores = {pair: max(b.sum() / np.sqrt(b.size), b[0, 0]) for pair, b in blocks.items()}
    ranked = sorted(scores, key=lambda pair: -scores[pair])[:most]
    fits = np.cumsum([blocks[pair].size for pair in ranked]) <= MOST_PAIR_FEATURES
    return [p for p, fit in zip(ranked, fits, strict=True) if fit and scores[p] > LEAST_PAIR_SCORE]
