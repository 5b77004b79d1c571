"""Estimates of the true curve, with their errors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.inference.basis import Basis
from rashomon_dalex.inference.dependence import Dependence
from rashomon_dalex.inference.smoothing import Clustered, smooth

VARIANCE_BINS = 10
POOLED_ROWS = 10


@dataclass(frozen=True, eq=False)
class Estimate:
    curve: Array
    factors: Array
    """Independent sources of error x grid points: the covariance is `factors.T @ factors`."""

    @classmethod
    def pieced_together(cls, masks: list[Array], pieces: list["Estimate"]) -> "Estimate":
        """Each piece at the grid points of its mask, and NaN at the others."""
        curve, factors = np.full(len(masks[0]), np.nan), []
        for mask, piece in zip(masks, pieces, strict=True):
            factors.append(np.zeros((len(piece.factors), len(mask))))
            curve[mask], factors[-1][:, mask] = piece.curve, piece.factors
        return cls(curve, np.vstack(factors))

    def centred(self, over: Array) -> "Estimate":
        """Less its mean over the grid points in the mask `over`."""
        known = ~np.isnan(self.curve)
        over = over & known if (over & known).any() else known
        return Estimate(_centred(self.curve, over), _centred(self.factors, over) * known)

    @property
    def variance(self) -> Array:
        return (self.factors**2).sum(axis=0)

    def limits(self, band: Band) -> tuple[Array, Array]:
        error = np.sqrt(self.variance)
        multiple = ndtri((1 + band.level) / 2)
        if band.simultaneous and (varies := np.nan_to_num(error) > 0).any():
            independent = np.linalg.qr(self.factors[:, varies] / error[varies], mode="r")
            draws = np.random.default_rng(band.random_state).normal(size=(band.B, len(independent)))
            multiple = max(
                multiple, np.quantile(np.abs(draws @ independent).max(axis=1), band.level)
            )
        return self.curve - multiple * error, self.curve + multiple * error


def _centred(curves: Array, over: Array) -> Array:
    return curves - curves[..., over].mean(axis=-1, keepdims=True)


def between(curves: Array) -> Array:
    """Factors of the variance between curves; zero for one curve."""
    return (curves - curves.mean(axis=0)) / np.sqrt(max(len(curves) - 1, 1))


def of_averaging(ice: Array, weights: Array, n_rows: int) -> Array:
    """Factors of the error of averaging over `n_rows` rows, from a sample of their curves."""
    shares = weights / weights.sum()
    return shares[:, None] * (ice - shares @ ice) * np.sqrt(len(ice) / n_rows)


def design_effect(values: Array, weights: Array, units: Array) -> float:
    """How many times the variance of the values' mean exceeds that of independent rows."""
    errors = weights * (values - np.average(values, weights=weights))
    return Clustered(units, errors).effect(np.ones((len(units), 1)))


def corrected(
    bases: list[Basis],
    outcomes: Array,
    variances: Array,
    weights: Array,
    dependence: Dependence,
    averaging: Array,
    clustered: Clustered | None,
) -> Estimate:
    """Smooth each member's held-out curve plus residual (`outcomes`: members x rows).

    `variances` estimates each residual's. What still parts the members afterwards is what the
    rows cannot settle, such as extrapolation, and counts as error.
    """
    weights = weights * dependence.ratios
    precisions = weights * _precision_per_weight(bases[0], weights, variances)
    adjusted = [basis.adjusted_for(dependence.indices) for basis in bases]
    curves, of_noise = smooth(adjusted, outcomes, precisions, clustered)
    return Estimate(curves.mean(axis=0), np.vstack([of_noise, averaging, between(curves)]))


def total(members: Array, without_folds: Array, averaging: Array, check: Estimate) -> Estimate:
    """The members' mean, with the errors of the model, the training sample, the rows and its bias.

    `without_folds` has the mean curve without each fold, for the jackknife, or no
    rows in a set without folds. The bias is the gap
    to the corrected curve `check`, less what the errors of both explain. The total is at least
    that curve's error, since folds that are stratified by class hide the outcome's own variance.
    """
    curve, n_folds = members.mean(axis=0), len(without_folds)
    jackknife = without_folds
    if n_folds:
        jackknife = (without_folds - without_folds.mean(axis=0)) * np.sqrt((n_folds - 1) / n_folds)
    of_fitting = Estimate(curve, np.vstack([between(members), np.nan_to_num(jackknife)]))
    gap = check.curve - curve
    bias = np.sign(gap) * np.sqrt(np.maximum(gap**2 - check.variance - of_fitting.variance, 0))
    summed = Estimate(curve, np.vstack([of_fitting.factors, averaging, bias]))
    lacking = np.maximum(check.variance - summed.variance, 0)
    share = np.divide(lacking, check.variance, out=np.zeros(len(curve)), where=lacking > 0)
    return Estimate(curve, np.vstack([summed.factors, check.factors * np.sqrt(share)]))


def total_and_centred(
    members: Array, without_folds: Array, averaging: Array, check: Estimate, over: Array
) -> list[Estimate]:
    """`total`, and the same for the curve less its mean over the grid points in the mask `over`.

    Neither has a known error where `check` has no value.
    """
    unknown, over = np.isnan(check.curve), over if over.any() else ~over
    check = Estimate(np.where(unknown, members.mean(axis=0), check.curve), check.factors)
    centred = [_centred(curves, over) for curves in (members, without_folds, averaging)]
    both = [
        total(members, without_folds, averaging, check),
        total(centred[0], centred[1], centred[2], check.centred(over)),
    ]
    return [Estimate(one.curve, np.where(unknown, np.nan, one.factors)) for one in both]


def _precision_per_weight(basis: Basis, weights: Array, variances: Array) -> Array:
    """A function of the variable alone, so that it changes the efficiency and not the target."""
    values, shares = basis.values, np.linspace(0, 1, VARIANCE_BINS + 1)[1:-1]
    cuts = np.unique(values) if basis.penalty is None else np.quantile(values, shares)
    bins = np.unique(np.searchsorted(cuts, values), return_inverse=True)[1]
    spreads = weights**2 * np.maximum(variances, 1e-12 * (variances.mean() or 1e-12))
    per_bin = (np.bincount(bins, weights) + POOLED_ROWS * weights.mean()) / (
        np.bincount(bins, spreads) + POOLED_ROWS * spreads.mean()
    )
    return np.interp(values, np.bincount(bins, values) / np.bincount(bins), per_bin)
