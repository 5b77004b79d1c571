"""How differently pairs of members shape their curves."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.agreement import most_different
from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.facts import BandFacts, DisagreementFacts, ProfileFacts


class DisagreementData(ResultData):
    """The disparity index: the share of a grid on which two members' slopes differ in sign.

    "estimates" has `model`, `model2` and the mean over variables as `estimate`; "variables" has
    the index for each variable.
    """

    kind = "disagreement"
    facts_type = DisagreementFacts
    facts: DisagreementFacts

    @classmethod
    def from_indices(cls, by_variable: dict[str, Array], k: int, facts: ProfileFacts) -> Self:
        labels, mean = facts.labels, np.mean(list(by_variable.values()), axis=0)
        pairs = pd.MultiIndex.from_product([labels, labels], names=["model", "model2"]).to_frame(
            index=False
        )
        each = [
            pairs.assign(variable=name, estimate=index.ravel())
            for name, index in by_variable.items()
        ]
        tables = {
            "estimates": pairs.assign(estimate=mean.ravel()),
            "variables": pd.concat(each, ignore_index=True),
        }
        picked = [labels[i] for i in most_different(mean, 0, k)]
        bare = replace(facts, band=BandFacts(), members_band=BandFacts(), why_no_confidence=None)
        return cls(tables, DisagreementFacts(**vars(bare), most_different=picked))

    @property
    def result(self) -> pd.DataFrame:
        """The square matrix of the index, best model first."""
        labels = self.facts.labels
        index = self.tables["estimates"]["estimate"].to_numpy().reshape(len(labels), -1)
        return pd.DataFrame(index, labels, labels, copy=True)

    @property
    def most_different(self) -> list[str]:
        """The best model, then each time the member farthest from those already picked."""
        return list(self.facts.most_different)

    def summary_frame(self) -> pd.DataFrame:
        matrix = self.result
        return pd.DataFrame(
            {
                "to_best": matrix.iloc[0],
                "to_others": matrix.sum() / (len(matrix) - 1),
                "farthest": matrix.idxmax().where(matrix.max() > 0, None),
                "picked": matrix.index.isin(self.most_different),
            }
        ).rename_axis("model")
