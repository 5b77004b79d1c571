"""Steps in a fitted curve: drawn on strong evidence, and allowed for in the band on some."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.sandwich import Sample
from rashomon_dalex.inference.smoothing import Design, Posterior, fit, mean_of
from rashomon_dalex.inference.steps import Steps

STRONG, SOME = np.log(150), np.log(3)
"""Log Bayes factors for a step, as Kass and Raftery (1995) grade them."""
MOST_STEPS = 6
HEIGHT_SD, LOGIT_HEIGHT_SD = 1.0, 2.5
"""Of a step's prior: in the outcome's SDs, or in logits."""
PLAUSIBLE = 0.98
"""The posterior probability of the places and steepnesses that the band allows for."""


@dataclass(frozen=True, eq=False)
class Stepped:
    posterior: Posterior
    least: Array
    """Of each reported quantity, over the plausible steps."""
    most: Array


@dataclass(frozen=True, eq=False)
class _Offer:
    """What one more step would do to a fit."""

    evidence: float
    best: int
    alternatives: Array
    """The reported quantities under each plausible step."""


@dataclass(frozen=True, eq=False)
class StepSearch:
    design: Design
    steps: Steps
    sample: Sample
    design_effect: float

    @property
    def height_sd(self) -> float:
        return LOGIT_HEIGHT_SD if self.sample.is_probability else HEIGHT_SD

    def run(self, smooth: Posterior) -> Stepped:
        """Steps can hide each other, so the search goes on while another is likelier than not."""
        chosen, totals, fits = list[int](), [0.0], [smooth]
        while len(chosen) < MOST_STEPS and len(self.steps.prior):
            offer = self._offer(fits[-1])
            if offer.evidence < 0:
                break
            chosen.append(offer.best)
            totals.append(totals[-1] + offer.evidence)
            fits.append(self._fit(chosen, fits[-1]))
        n_drawn, n_allowed = (
            int(np.argmax(totals - price * np.arange(len(totals)))) for price in (STRONG, SOME)
        )
        chosen, alternatives = chosen[:n_allowed], []
        # Each step is placed again, now that the others are known.
        for k in range(n_allowed):
            others = self._with(chosen[:k] + chosen[k + 1 :])
            offer = self._offer(Posterior(others, fits[n_allowed].working))
            chosen[k] = offer.best
            alternatives.append(offer.alternatives)
        drawn = self._fit(chosen[:n_drawn], fits[n_drawn]) if n_drawn else smooth
        curves = np.vstack([drawn.reported, *alternatives])
        return Stepped(drawn, curves.min(axis=0), curves.max(axis=0))

    def _with(self, chosen: list[int]) -> Design:
        columns = self.steps.columns(chosen)
        padding = ((0, len(self.design.free) - len(columns)), (0, 0))
        return self.design.with_free(np.pad(columns, padding), self.height_sd)

    def _fit(self, chosen: list[int], near: Posterior) -> Posterior:
        means = mean_of(near.predictor, self.sample)
        return fit(self._with(chosen), self.sample, means, self.design_effect)

    def _offer(self, fitted: Posterior) -> _Offer:
        steps, precisions, variances = self.steps, fitted.working.precisions, fitted.variances
        overlaps = steps.sums(precisions, fitted.at_rows) @ fitted.terms
        # Both are sizes of the bends x steps.
        information = np.maximum(steps.sums_of_squares(precisions) - variances @ overlaps.T**2, 0)
        information += self.height_sd**-2
        scores = steps.sums(precisions, fitted.response) - (variances * fitted.scores) @ overlaps.T
        price = np.log(information * self.height_sd**2) / 2 - np.log(steps.prior)
        base = (fitted.evidences - fitted.evidence)[:, None] - price
        evidences = base + scores**2 / information / 2
        best = int(logsumexp(evidences, axis=0).argmax())
        if logsumexp(evidences) > 0:
            evidences = base + scores**2 / information / 2 / self._excess(fitted, best, overlaps)

        shares = softmax(logsumexp(evidences, axis=0))
        order = np.argsort(-shares)
        plausible = order[: np.searchsorted(shares[order].cumsum(), PLAUSIBLE) + 1]
        sizes = evidences[:, plausible].argmax(axis=0)
        heights = (scores / information)[sizes, plausible, None]
        rest = (
            variances[sizes] * (fitted.scores - heights * overlaps[plausible]) @ fitted.to_reported
        )
        padding = ((0, 0), (0, rest.shape[1] - len(steps.positions)))
        sides = [rest + heights * np.pad(side, padding) for side in steps.beside_grid(plausible)]
        return _Offer(float(logsumexp(evidences)), int(order[0]), np.vstack(sides))

    def _excess(self, fitted: Posterior, step: int, overlaps: Array) -> float:
        """How many times the noise near the step exceeds that of the whole; at least 1."""
        absorbed = fitted.at_rows @ (fitted.terms @ (fitted.mean_variances * overlaps[step]))
        new = self.steps.heights[step, self.steps.bins] - absorbed
        with_step = Posterior(
            fitted.design.with_free(self._with([step]).free[:, -1:], self.height_sd), fitted.working
        )
        residuals = fitted.working.response - with_step.predictor
        precisions = fitted.working.precisions
        observed = (np.bincount(self.sample.units, new * precisions * residuals) ** 2).sum()
        return max(1.0, observed / (new**2 @ precisions))
