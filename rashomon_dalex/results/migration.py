"""Results that were stored in an older format, in today's columns and facts."""

from typing import Any

import pandas as pd

from rashomon_dalex.inference.bands import Band
from rashomon_dalex.results.base import CONFIDENCE, combine, with_confidence

Tables = dict[str, pd.DataFrame]


def up_to_date(tables: Tables, info: dict[str, Any]) -> tuple[Tables, dict[str, Any]]:
    """Format 1 had no `members_band`, and kept every interval in `conf_low` and `conf_high`."""
    if "members_band" in info or info["band"]["type"] is None:
        return tables, info
    band, labels, old = Band.of_record(info["band"]), info["labels"], tables["estimates"]
    if band.is_confidence:
        values = tables["models"]["estimate"].to_numpy().reshape(len(labels), -1)
        keys = old.drop(columns=[*CONFIDENCE, "best"])
        of_members = combine(keys, values, labels, band.of_members)["estimates"]
        new = with_confidence(of_members, dict(old[CONFIDENCE].items()))
    else:
        new = old.rename(columns={"conf_low": "members_low", "conf_high": "members_high"})
    return tables | {"estimates": new}, info | band.records(len(labels))
