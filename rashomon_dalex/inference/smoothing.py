"""A penalised linear or logistic regression, averaged over how far its curve may bend.

The penalty is a normal prior, so each size of the bends has a marginal likelihood in closed form
(Wood 2017, chapter 6). In a logistic regression this holds for the working response.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, logsumexp, softmax

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.estimate import covariance_factors
from rashomon_dalex.inference.sandwich import Sample

BEND_SIZES = np.geomspace(1, 1e10, 31)
"""The prior variance of the broadest bend, over the variance of its estimate. All are as likely."""
PSEUDO_ROWS = 4
"""Half of them events, spread over all rows. They keep logits finite where no row has an event."""
MOST_ITERATIONS, TOLERANCE, LARGEST_MOVE = 25, 0.01, 1.5


@dataclass(frozen=True, eq=False)
class Design:
    """Columns with a line for each row of the data, and then one for each quantity to report."""

    free: Array
    prior_sds: Array
    """Of the coefficients of `free`."""
    bends: Array
    offset: Array
    """Of the rows alone."""

    def with_free(self, columns: Array, prior_sd: float) -> Design:
        prior_sds = np.append(self.prior_sds, np.full(columns.shape[1], prior_sd))
        return replace(self, free=np.hstack([self.free, columns]), prior_sds=prior_sds)


@dataclass(frozen=True, eq=False)
class Working:
    """The weighted least squares problem that stands for the regression near given means."""

    response: Array
    precisions: Array
    dispersion: float

    @classmethod
    def near(cls, sample: Sample, means: Array, inflation: float) -> Working:
        """`inflation` multiplies the noise that the residuals show."""
        weights, residuals = sample.weights, sample.y - means
        slopes, response = np.ones(len(means)), sample.y
        if sample.is_probability:
            slopes = means * (1 - means)
            pulls = PSEUDO_ROWS / (len(means) + PSEUDO_ROWS) * (0.5 - sample.y)
            pulls -= slopes * (weights @ pulls) / (weights @ slopes)  # the overall risk stays
            response = logit(means) + (residuals + pulls) / slopes
        noise = weights**2 @ (residuals**2 + sample.variances(means)) / 2
        dispersion = inflation * max(noise / (weights @ slopes), 1e-10 * weights.mean())
        return cls(response, weights * slopes / dispersion, dispersion)


class Posterior:
    """Of the coefficients, turned into terms that are independent for each size of the bends."""

    def __init__(self, design: Design, working: Working) -> None:
        self.design, self.working = design, working
        n_rows, k = len(design.offset), design.free.shape[1]
        columns = np.hstack([design.free, design.bends])
        self.at_rows, self.response = columns[:n_rows], working.response - design.offset
        weighted = self.at_rows * working.precisions[:, None]
        self._information = information = weighted.T @ self.at_rows

        root = np.linalg.cholesky(information[:k, :k] + np.diag(design.prior_sds**-2))
        of_free = np.linalg.inv(root).T
        overlap = of_free.T @ information[:k, k:]
        known, axes = np.linalg.eigh(information[k:, k:] - overlap.T @ overlap)
        known = np.maximum(known, 0)
        self.terms = np.block([[of_free, -of_free @ overlap @ axes], [0 * overlap.T, axes]])
        self.to_reported = (columns[n_rows:] @ self.terms).T
        self.scores = self.response @ weighted @ self.terms

        priors = BEND_SIZES[:, None] / max(known.max(initial=0), 1e-12)
        self.variances = np.pad(priors / (1 + priors * known), ((0, 0), (k, 0)), constant_values=1)
        """Sizes of the bends x terms."""
        cost = (
            np.log1p(priors * known).sum(axis=1)
            + 2 * np.log(root.diagonal() * design.prior_sds).sum()
        )
        self.evidences = (self.variances @ self.scores**2 - cost) / 2
        self.shares = softmax(self.evidences)
        self.mean_variances = self.shares @ self.variances
        self.coefficients = self.mean_variances * self.scores

    @property
    def evidence(self) -> float:
        """The log marginal likelihood, comparable among posteriors of one working problem."""
        return float(logsumexp(self.evidences))

    @property
    def reported(self) -> Array:
        return self.coefficients @ self.to_reported

    @cached_property
    def predictor(self) -> Array:
        return self.design.offset + self.at_rows @ (self.terms @ self.coefficients)

    @cached_property
    def term_information(self) -> Array:
        return self.terms.T @ self._information @ self.terms

    @property
    def degrees_of_freedom(self) -> float:
        return float(self.mean_variances @ self.term_information.diagonal())

    @cached_property
    def terms_at_rows(self) -> Array:
        return self.at_rows @ self.terms

    def influences(self, gradient: Array) -> Array:
        """How each row's weighted residual moves the results `reported @ gradient`."""
        scale = self.mean_variances / self.working.dispersion
        return self.terms_at_rows @ (scale[:, None] * self.to_reported @ gradient)

    def whitened(self) -> Array:
        """The squares of a row add up to its leverage."""
        return self.terms_at_rows * np.sqrt(np.outer(self.working.precisions, self.mean_variances))

    def smoothing_errors(self) -> Array:
        """Factors of the posterior variance beyond that of the noise: the penalty's likely bias."""
        shifts = np.sqrt(self.shares)[:, None] * (self.variances * self.scores - self.coefficients)
        spread = np.sqrt(self.mean_variances)
        shifts, of_noise = shifts / spread, self.term_information * np.outer(spread, spread)
        beyond = np.eye(len(spread)) + shifts.T @ shifts - of_noise
        return covariance_factors(beyond) * spread @ self.to_reported


def mean_of(predictor: Array, sample: Sample) -> Array:
    return expit(predictor.clip(-30, 30)) if sample.is_probability else predictor


def fit(design: Design, sample: Sample, means: Array, design_effect: float) -> Posterior:
    """Iterate from these `means` until they and the noise have settled."""
    working = Working.near(sample, means, design_effect)
    for _ in range(MOST_ITERATIONS):
        posterior = Posterior(design, working)
        left = max(1 - posterior.degrees_of_freedom / len(means), 0.1)
        predictor = posterior.predictor
        if sample.is_probability:  # Newton's method overshoots where risks are near 0 or 1
            predictor = predictor.clip(logit(means) - LARGEST_MOVE, logit(means) + LARGEST_MOVE)
        means = mean_of(predictor, sample)
        after = Working.near(sample, means, design_effect / left)
        if np.abs(after.precisions / working.precisions - 1).mean() < TOLERANCE:
            break
        working = after
    return posterior
