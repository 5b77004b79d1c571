"""Results that were stored in an older format, in today's columns and facts."""

from typing import Any

import pandas as pd

from rashomon_dalex.inference.bands import Band
from rashomon_dalex.results.base import CONFIDENCE, Result, combine, with_confidence

Tables = dict[str, pd.DataFrame]


def from_format_1(kind: str, tables: Tables, info: dict[str, Any]) -> Result:
    """Format 1 kept every interval in `conf_low` and `conf_high`, the members' too."""
    result, old = Result.kinds[kind], tables["estimates"]
    if info["band"]["type"] is None:
        return result(tables, info | {"members_band": info["band"]})
    band, labels = Band.of_record(info["band"]), info["labels"]
    if band.is_confidence:
        values = tables["models"]["estimate"].to_numpy().reshape(len(labels), -1)
        keys = old.drop(columns=[*CONFIDENCE, "best"])
        of_members = combine(keys, values, labels, band.of_members)["estimates"]
        new = with_confidence(of_members, dict(old[CONFIDENCE].items()))
    else:
        new = old.rename(columns={"conf_low": "members_low", "conf_high": "members_high"})
    return result(tables | {"estimates": new}, info | band.records(len(labels)))
