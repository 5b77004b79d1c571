"""The strongest pairs, and beside them each variable against all others."""

from typing import Any

import numpy as np

from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.figures.rows import close_rows, estimates_in_clouds, open_rows
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.item_rows import interaction_rows
from rashomon_dalex.results.interactions import InteractionData


def draw(
    sheet: Sheet, interactions: InteractionData, *, variables: Any = None, max_vars: int = 10
) -> None:
    items, members = interaction_rows(interactions, variables, max_vars)
    parts = dict(list(items.groupby("part", sort=False)))
    panels = open_rows(sheet, [(title, list(part["item"])) for title, part in parts.items()], 1.7)
    for panel, part in zip(panels, parts.values(), strict=True):
        places = np.arange(len(part))
        estimates_in_clouds(panel, places, part, members[:, part.index], interactions.facts)
        panel.reference(0)
    close_rows(sheet, panels, wording.value_axis(interactions.facts), shared=True)
