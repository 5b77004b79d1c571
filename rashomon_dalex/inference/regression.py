"""The regression behind the corrected profile: a curve of the variable, and covariates."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.basis import Basis
from rashomon_dalex.inference.sandwich import Sample
from rashomon_dalex.inference.smoothing import Design, Posterior, fit, mean_of
from rashomon_dalex.inference.step_search import Stepped, StepSearch
from rashomon_dalex.inference.steps import Steps
from rashomon_dalex.inference.variable import Variable

# The priors' standard deviations, for an outcome that has an SD of 1 or is a logit.
WIDE_SD, WIDE_LOGIT_SD = 10.0, 2.5
"""Of the slope and of each level."""
CALIBRATION_SD = 0.5
"""Of the coefficient of the models' predictions, around 1."""
ADJUSTMENT_SD = 0.35
"""In the residuals' SDs, or in logits. It matters only where the rows hardly overlap."""
SMALLEST_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Regression:
    """An average of fits. Its parameters are the curve at the points, then the coefficients."""

    sample: Sample
    shares: Array
    fits: list[Stepped]

    @classmethod
    def of(
        cls, sample: Sample, variable: Variable, score: Array, adjustments: Array, start: Array
    ) -> Regression:
        """`score` is what the models say of the other variables, and `start` their prediction."""
        effect = sample.design_effect(variable.bins(), sample.y - start)
        noise = float(np.clip((sample.y - start).std(), 1e-5, 1))
        if sample.is_probability:  # away from 0 and 1, where Newton's method would overshoot
            start, noise = (3 * start + sample.y + sample.smoothed_mean) / 5, 1.0
        bases = Basis.choices(variable.values, variable.on_line, variable.n_rows)
        designs = [_design(basis, score, adjustments, noise, sample) for basis in bases]
        smooth = []
        for design in designs:
            smooth.append(fit(design, sample, start, effect))
            start = mean_of(smooth[-1].predictor, sample)
        if not variable.on_line.any():
            return cls(sample, np.ones(1), [Stepped(p, p.reported, p.reported) for p in smooth])

        steps = Steps.among(variable.values, variable.on_line, variable.n_rows)
        fits = [StepSearch(one.design, steps, sample, effect).run(one) for one in smooth]
        common = fits[-1].posterior.working
        shares = softmax([Posterior(one.posterior.design, common).evidence for one in fits])
        kept = np.flatnonzero(shares > SMALLEST_SHARE)
        return cls(sample, shares[kept] / shares[kept].sum(), [fits[k] for k in kept])

    @property
    def parameters(self) -> Array:
        return self.shares @ np.array([one.posterior.reported for one in self.fits])

    @property
    def step_shifts(self) -> Array:
        """How far the parameters would fall, and rise, under other plausible steps."""
        ends = np.array([[one.least, one.most] - one.posterior.reported for one in self.fits])
        return np.tensordot(self.shares, ends, 1)

    def errors(self, gradient: Array) -> tuple[Array, Array, Array]:
        """Factors for `parameters @ gradient`: each row's two errors, and those of smoothing."""
        influences, of_smoothing = np.zeros(()), []
        for share, one in zip(self.shares, self.fits, strict=True):
            influences = influences + one.posterior.influences(share * gradient)
            gap = one.posterior.reported - self.parameters
            of_smoothing.append(np.sqrt(share) * np.vstack([one.posterior.smoothing_errors(), gap]))
        main = self.fits[int(self.shares.argmax())].posterior
        means = mean_of(main.predictor, self.sample)
        observed, borrowed = self.sample.error_scales(means, main.whitened())
        return (
            observed[:, None] * influences,
            borrowed[:, None] * influences,
            np.vstack(of_smoothing) @ gradient,
        )


def _design(basis: Basis, score: Array, adjustments: Array, noise: float, sample: Sample) -> Design:
    covariates = np.column_stack([score, adjustments])
    k, n_points = covariates.shape[1], len(basis.free) - len(score)
    of_curve = np.pad(np.column_stack([np.ones(len(basis.free)), basis.free]), ((0, k), (0, 0)))
    of_covariates = np.vstack([covariates, np.zeros((n_points, k)), np.eye(k)])
    wide = WIDE_LOGIT_SD if sample.is_probability else WIDE_SD
    prior_sds = np.repeat(
        [WIDE_SD, wide, CALIBRATION_SD, ADJUSTMENT_SD * noise], [1, basis.free.shape[1], 1, k - 1]
    )
    bends = np.pad(basis.bends, ((0, k), (0, 0)))
    return Design(np.hstack([of_curve, of_covariates]), prior_sds, bends, offset=score)
