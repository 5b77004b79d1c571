"""The lines of the figure of interactions, for matplotlib and ggplot alike."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import check_count
from rashomon_dalex.presentation.panels import chosen_variables
from rashomon_dalex.results.cells import p_clause
from rashomon_dalex.results.interactions import InteractionData

PARTS = {"estimates": "Pairs", "variables": "Each variable with all others"}
MEMBERS = {"estimates": "models", "variables": "variable_models"}


def interaction_rows(
    result: InteractionData, variables: Any, most: int
) -> tuple[pd.DataFrame, Array]:
    """Each line's `part` and `item` with its statistics, and members x lines."""
    facts, parts, members = result.facts, [], []
    chosen, most = chosen_variables(variables, facts.variables), check_count("max_vars", most)
    for name, title in PARTS.items():
        table = result.tables[name]
        keys = table.filter(["variable", "other"])
        items = keys.map(facts.label).agg(" × ".join, axis=1)
        if "q_value" in table:
            items += [f" ({p_clause(q, 'q')})" for q in table["q_value"]]
        kept = np.flatnonzero(keys.isin(chosen).any(axis=1))[:most]
        statistics = keys.join(table[["estimate", "members_low", "members_high", "best"]])
        parts.append(statistics.assign(part=title, item=items).iloc[kept])
        values = result.tables[MEMBERS[name]]["estimate"].to_numpy()
        members.append(values.reshape(len(facts.labels), -1)[:, kept])
    return pd.concat(parts, ignore_index=True), np.hstack(members)
