"""Calibration and residuals."""

import pandas as pd

from rashomon_dalex.results.base import RANGE_NAMES, ResultData
from rashomon_dalex.results.facts import DiagnosticsFacts


class DiagnosticsData(ResultData):
    """How held-out outcomes follow the members' mean prediction. With three or more classes,
    every table has the key `class`.

    "estimates" is the calibration curve: for each `bin` of `n` rows, the mean prediction
    (`predicted`) and the mean outcome (`estimate`), with its confidence limits. "models" has each
    member's curve, on bins of its own. "calibration" has the intercept and the slope, which are 0
    and 1 for perfect predictions, and "calibration_models" has each member's. "residuals" has
    each `row` (its position in `rset.rows()`), `observed`, `predicted` and `residual`.
    """

    kind = "diagnostics"
    facts_type = DiagnosticsFacts
    facts: DiagnosticsFacts

    @property
    def result(self) -> pd.DataFrame:
        names = {"row": "ids", "observed": "y", "predicted": "y_hat", "residual": "residuals"}
        table = self.tables["residuals"].rename(columns=names | {"class": "_class_"})
        return table.assign(abs_residuals=table["residuals"].abs())

    def summary_frame(self) -> pd.DataFrame:
        unwanted = ["best", *list(RANGE_NAMES) * (len(self.facts.labels) == 1)]
        return (
            self.to_frame("calibration")
            .drop(columns=unwanted)
            .set_index([*self._keys("class"), "term"])
        )
