"""Contrasts between values of a variable."""

import pandas as pd

from rashomon_dalex.errors import InputError
from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.facts import ContrastFacts

KEYS = ["variable", "reference", "value", "group", "reference_group", "class"]
COLUMNS = ["estimate", "std_error", "conf_low", "conf_high", "p_value"]
COLUMNS += ["members_low", "members_high", "best", "reason"]
DALEX_NAMES = {"variable": "_vname_", "group": "_groups_", "class": "_class_", "best": "_best_"}


class ContrastData(ResultData):
    """Differences, ratios or odds ratios between a variable's values, adjusted for the others.

    Keys: `variable`, `reference` and `value` (both as text), and `group` and `class` where they
    apply. `estimate` is debiased, and has `std_error`, `conf_low`, `conf_high` and `p_value`; for
    ratios and odds ratios, `std_error` is that of the logarithm. All five are NaN where the rows
    cannot inform a contrast, and `reason` says why. `members_low`, `members_high` and `best` are
    the models' own contrasts. A set without held-out rows has only these, and their mean curve's
    contrast as `estimate`.

    With groups, the table "differences" compares each `group` with each `reference_group`.
    """

    kind = "contrast"
    facts_type = ContrastFacts
    facts: ContrastFacts

    @property
    def result(self) -> pd.DataFrame:
        table = self.tables["estimates"]
        outer = "conf" if "conf_low" in table else "members"
        names = DALEX_NAMES | {f"{outer}_low": "_lower_", f"{outer}_high": "_upper_"}
        return table.assign(variable=self._names(table["variable"])).rename(columns=names)

    @property
    def covariance(self) -> pd.DataFrame:
        """Of the estimates in the order of `to_frame()`; for ratios, of their logarithms."""
        if "covariance" not in self._tables:
            raise InputError(f"These contrasts have no covariance: {self.facts.why_no_confidence}.")
        table = self._tables["covariance"].copy()
        return table.set_axis(table.columns)

    def to_frame(self, table: str = "estimates") -> pd.DataFrame:
        """A tidy `table`: "estimates", "differences" between groups, "models" or "covariance"."""
        if table == "differences" and table not in self._tables:
            raise InputError("There are no groups to compare. Pass groups= to model_contrast.")
        return super().to_frame(table)

    def summary_frame(self, table: str = "estimates") -> pd.DataFrame:
        frame = self.to_frame(table).drop(columns=["std_error", "best", "reason"], errors="ignore")
        if len(self.facts.labels) == 1:
            frame = frame.drop(columns=["members_low", "members_high"])
        return frame.set_index([key for key in KEYS if key in frame])


def term_names(table: pd.DataFrame) -> list[str]:
    """A name for each row of "estimates", as in "age: 60 vs 40 (male)"."""
    parts = table[table.columns.intersection(["group", "class"])].to_numpy()
    names = table["variable"] + ": " + table["value"] + " vs " + table["reference"]
    return [
        name + f" ({'; '.join(part)})" * bool(len(part))
        for name, part in zip(names, parts, strict=True)
    ]
