"""Every model's metrics."""

import pandas as pd

from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.facts import PerformanceFacts


class PerformanceData(ResultData):
    """Key: `metric`. "estimates" covers the members, and "models" all models, with `in_set`.

    On held-out rows, both have `conf_low` and `conf_high`: of the members' mean score, and of each
    model's own.

    The table "epsilon" has, for each model, the smallest `epsilon` that admits it, and the set's
    `size` and `ratio` there.
    """

    kind = "performance"
    facts_type = PerformanceFacts
    facts: PerformanceFacts

    @property
    def result(self) -> pd.DataFrame:
        """One row per model, best first, and one column per metric."""
        table = self.tables["models"]
        wide = table.pivot(index="model", columns="metric", values="estimate")
        models = table.drop_duplicates("model")[["model", "family", "in_set"]]
        joined = models.join(wide[list(self.facts.metrics)], on="model")
        return joined.rename(columns={"model": "label"}).reset_index(drop=True)

    def summary_frame(self) -> pd.DataFrame:
        needed = self.tables["epsilon"].set_index("model")["epsilon"]
        return self.result.set_index("label").assign(epsilon=needed)

    def set_frame(self) -> pd.DataFrame:
        """The members' mean scores, under the metrics' titles."""
        table = self.to_frame().drop(
            columns=[] if len(self.facts.labels) > 1 else ["members_low", "members_high"]
        )
        return table.set_index("metric").rename(index=self.facts.metrics)
