"""The arguments of `model_profile`, checked against the data alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError, check_choice, check_count, check_number
from rashomon_dalex.explanations.grids import GridRule
from rashomon_dalex.explanations.groups import check_groups
from rashomon_dalex.inference.bands import MEMBER_BANDS, Band

TYPES = ["partial", "accumulated", "conditional"]


@dataclass(frozen=True, eq=False)
class ProfileOptions:
    type: str
    positions: list[int]
    """Of single variables."""
    pairs: list[list[int]]
    N: Any
    data: Any
    groups: Any
    rule: GridRule
    span: float | None
    band: Band
    verbose: bool
    why_no_confidence: str | None = None

    @classmethod
    def checked(
        cls,
        dataset: Dataset,
        *,
        type: Any,
        variables: Any,
        N: Any,
        data: Any,
        groups: Any,
        grid_points: Any,
        variable_splits: Any,
        variable_splits_type: Any,
        trim: Any,
        span: Any,
        verbose: bool,
        **band_options: Any,
    ) -> ProfileOptions:
        check_choice("type", type, TYPES)
        if span is not None:
            span = check_number("span", span, 0, ends="()")
            if type == "partial":
                raise InputError("span applies to type='accumulated' and 'conditional' only.")
        if N is not None and not (isinstance(N, str) and N == "auto"):
            check_count("N", N)
        rule = GridRule.checked(grid_points, variable_splits, variable_splits_type, trim)
        band, pairs = _checked_band(**band_options), _pairs(dataset, variables, type)
        positions = [] if pairs else rule.variables(dataset, variables)
        if isinstance(data, str):  # a frame may bring levels of its own
            rule.given_grids(dataset, dataset.columns)
            check_groups(dataset, dataset.select(data)[1], groups)
        options = cls(type, positions, pairs, N, data, groups, rule, span, band, verbose)
        if not band.is_confidence:
            return options
        if type == "conditional" or span is not None or pairs:
            return options.without_confidence(
                "only partial dependence and ALE of single variables have one"
            )
        if not len(dataset.test):
            return options.without_confidence(
                "it needs rows that the models were not trained on. Pass such rows as test="
            )
        if not isinstance(data, str):
            return options.without_confidence(
                "it needs the set's own rows, as with data='all', 'train' or 'test'"
            )
        return options

    def without_confidence(self, reason: str) -> ProfileOptions:
        """With the members' band alone, unless the user asked for a confidence band by name."""
        if self.band.simultaneous or not self.band.shows_members:
            raise InputError(f"No confidence band is possible: {reason}.")
        return replace(self, band=self.band.of_members, why_no_confidence=reason)


def sampling_seed(random_state: Any) -> int:
    if random_state is None:
        return int(np.random.default_rng().integers(2**31))
    return check_count("random_state", random_state, 0)


def _pairs(dataset: Dataset, variables: Any, type: str) -> list[list[int]]:
    asked = variables if isinstance(variables, list | tuple) else []
    pairs = [dataset.positions(entry) for entry in asked if isinstance(entry, list | tuple)]
    if pairs and len(pairs) < len(asked):
        raise InputError(
            "variables mixes single variables and pairs. Ask for each kind in its own call."
        )
    if pairs and type != "partial":
        raise InputError("Pairs of variables have partial dependence only: type='partial'.")
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("Each pair in variables must name two different variables.")
    return pairs


def _checked_band(
    *, band: Any, estimator: Any, simultaneous: Any, level: Any, B: Any, random_state: Any
) -> Band:
    check_choice("band", band, ["auto", "total", *MEMBER_BANDS])
    check_choice("estimator", estimator, ["rashomon", "corrected"])
    kind = band if band in MEMBER_BANDS else "bootstrap"
    of_members = Band.checked(kind, level, B, sampling_seed(random_state))
    confidence = replace(of_members, simultaneous=bool(simultaneous))
    if estimator == "corrected":
        if band not in ("auto", "bootstrap"):
            raise InputError(f"The corrected profile has its own band. Leave out band={band!r}.")
        return replace(confidence, type="corrected")
    if band not in MEMBER_BANDS:
        return replace(confidence, type="total", shows_members=band == "auto")
    if simultaneous:
        raise InputError(f"simultaneous=True needs a confidence band. Leave out band={band!r}.")
    return of_members
