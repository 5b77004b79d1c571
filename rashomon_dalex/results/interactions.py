"""Interactions between variables."""

import pandas as pd

from rashomon_dalex.results.base import RANGE_NAMES, ResultData
from rashomon_dalex.results.facts import InteractionFacts


class InteractionData(ResultData):
    """Pairs of variables, strongest first. Keys: `variable` and `other`.

    `estimate` is the variance of the pair's interaction, as a share of the predictions' variance.
    `h2` is Friedman's H², the same as a share of the pair's own joint effect, which can be large
    for two variables that hardly matter. Both are means over the members. `p_value` tests on
    held-out rows whether the pair adds to an additive model, and `q_value` allows for the number
    of pairs.

    The table "variables" has each variable's interaction with all others together, and
    "variable_models" has it for each member.
    """

    kind = "interactions"
    facts_type = InteractionFacts
    facts: InteractionFacts

    @property
    def result(self) -> pd.DataFrame:
        return self.to_frame().rename(columns=RANGE_NAMES)

    def summary_frame(self, table: str = "estimates") -> pd.DataFrame:
        frame = self.to_frame(table).drop(columns=["best", *["h2"] * (table == "variables")])
        if len(self.facts.labels) == 1:
            frame = frame.drop(columns=list(RANGE_NAMES))
        return frame.set_index([key for key in ("variable", "other") if key in frame])
