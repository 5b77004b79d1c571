"""What the other variables tell about one: a sparse regression on hinges and their products.

Terms enter one at a time, as in Friedman's MARS (1991), while they gain more than chance would.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtri
from scipy.stats import rankdata

from rashomon_dalex.arrays import Array

MOST_INDICATORS = 30
HINGES = np.linspace(-1.8, 1.8, 7)
"""In normal scores."""
MOST_TERMS, ROWS_PER_TERM = 40, 10
FALSE_TERMS = 1
"""How many terms may be expected to enter where the variable is independent of the others."""
FEWEST_TRIED = 20
"""Even the only term on offer must pass a test at 5%."""
PRODUCT_ROUNDS, PRODUCTS_PER_ROUND, MOST_FACTORS = 3, 8, 150
MOST_SEARCHED_ROWS = 20_000


class Predictors:
    """The terms that each column of `x` offers, to predict any one of them from the rest."""

    def __init__(self, x: Array, is_discrete: list[bool]) -> None:
        blocks = [_terms(values, kind) for values, kind in zip(x.T, is_discrete, strict=True)]
        sizes = [block.shape[1] for block in blocks]
        self._owners = np.repeat(np.arange(len(blocks)), sizes)
        self._terms = np.hstack(blocks)
        is_first = np.diff(self._owners, prepend=-1) > 0
        self._is_factor = is_first | np.repeat(is_discrete, sizes)

    def expected(self, position: int | list[int], responses: Array, used: Array) -> Array:
        """Each row's expected `responses` given the columns other than any at `position`.

        `responses` are functions of that column, in the rows of the mask `used`.
        """
        others = ~np.isin(self._owners, position)
        step = -(-used.sum() // MOST_SEARCHED_ROWS)
        searched = np.flatnonzero(used)[::step]
        search = _Search(self._terms[searched] * others, responses[::step])
        recipes = [[k] for k in range(len(others))]
        n_tried = int(others.sum())
        search.add_terms(n_tried)
        for _ in range(PRODUCT_ROUNDS):
            single = [k for k in search.chosen if k < len(others)]
            factors = np.union1d(np.flatnonzero(self._is_factor & others)[:MOST_FACTORS], single)
            pairs = search.offer_products(factors.astype(int), self._owners)
            recipes += pairs
            if not pairs or not search.add_terms(n_tried + len(factors) ** 2 // 2):
                break
        design = np.ones((len(used), 1 + len(search.chosen)))
        for column, k in enumerate(search.chosen, 1):
            design[:, column] = self._terms[:, recipes[k]].prod(axis=1)
        return design @ np.linalg.lstsq(design[used], responses)[0]


@dataclass(eq=False)
class _Search:
    """Forward selection. `residuals` and `unexplained` are what the chosen terms leave."""

    terms: Array
    residuals: Array

    def __post_init__(self) -> None:
        self.chosen: list[int] = []
        self.axes = np.full((len(self.terms), 1), len(self.terms) ** -0.5, np.float32)
        self.residuals = standardised(self.residuals).astype(np.float32)
        self.unexplained = self._unexplained(self.terms)

    def add_terms(self, n_tried: int) -> bool:
        """Add terms that would stand out among so many by chance. Whether there were any."""
        n_before, (n_rows, n_responses) = len(self.chosen), self.residuals.shape
        threshold = chdtri(n_responses, FALSE_TERMS / max(n_tried, FEWEST_TRIED))
        while len(self.chosen) < min(MOST_TERMS, n_rows // ROWS_PER_TERM):
            gains = ((self.terms.T @ self._scaled_residuals()) ** 2).sum(axis=1)
            # Terms that the chosen ones all but repeat would bring only rounding errors.
            gains /= np.where(self.unexplained > 1e-4 * n_rows, self.unexplained, np.inf)
            if gains.max(initial=0) < threshold:
                break
            self.chosen.append(int(gains.argmax()))
            axis = self.terms[:, self.chosen[-1]]
            axis = axis - self.axes @ (self.axes.T @ axis)
            axis /= np.linalg.norm(axis)
            self.axes = np.column_stack([self.axes, axis])
            self.residuals = self.residuals - np.outer(axis, axis @ self.residuals)
            self.unexplained -= (axis @ self.terms) ** 2
        return len(self.chosen) > n_before

    def offer_products(self, factors: Array, owners: Array) -> list[list[int]]:
        """Make terms of the most promising products of two columns' `factors`, and name them."""
        columns = self.terms[:, factors]
        squares, residuals = columns**2, self._scaled_residuals().T
        gains = sum(((columns * r[:, None]).T @ columns) ** 2 for r in residuals)
        gains = gains / (squares.T @ squares + 1) * (owners[factors, None] < owners[factors])
        best = np.argsort(-gains, axis=None)[: min(PRODUCTS_PER_ROUND, np.count_nonzero(gains))]
        left, right = np.unravel_index(best, gains.shape)
        products = columns[:, left] * columns[:, right]
        self.terms = np.hstack([self.terms, products])
        self.unexplained = np.append(self.unexplained, self._unexplained(products))
        return np.column_stack([factors[left], factors[right]]).tolist()

    def _scaled_residuals(self) -> Array:
        return self.residuals / np.maximum(self.residuals.std(axis=0), 0.03)

    def _unexplained(self, terms: Array) -> Array:
        return np.einsum("ij,ij->j", terms, terms) - ((self.axes.T @ terms) ** 2).sum(axis=0)


def normal_scores(values: Array) -> Array:
    return ndtri((rankdata(values) - 0.5) / len(values))


def standardised(columns: Array) -> Array:
    """Constant columns become 0."""
    spread = columns.std(axis=0)
    varies = spread > 1e-10 * np.abs(columns).max(axis=0, initial=0)
    return (columns - columns.mean(axis=0)) / np.where(varies, spread, np.inf)


def frequent_levels(values: Array) -> Array:
    levels, counts = np.unique(values, return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:MOST_INDICATORS]]


def _terms(values: Array, is_discrete: bool) -> Array:
    present = ~np.isnan(values)
    if is_discrete:
        terms = values[:, None] == frequent_levels(values[present])
    else:
        scores, numbers = np.zeros((2, len(values)))
        if present.any():
            scores[present] = normal_scores(values[present])
            numbers[present] = standardised(values[present])
        hinges = np.maximum((scores[:, None] - HINGES) * np.where(HINGES < 0, -1, 1), 0)
        terms = np.column_stack([scores, numbers, scores**2, hinges])
    if not present.all():
        terms = np.column_stack([terms, ~present])
    return standardised(terms.astype(float)).astype(np.float32)
