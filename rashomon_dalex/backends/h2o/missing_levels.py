"""Levels of an H2O model that stand for a missing value.

`H2OFrame(df)` writes a missing text as Python prints it, and H2O takes that for a level. So a
model trained on such a frame must get that level wherever the user's rows have no value.
"""

import numpy as np

from rashomon_dalex.data.dataset import Dataset

FROM_PANDAS = ("nan", "<NA>", "NaT", "")
"""What `H2OFrame(df)` makes of NaN, pd.NA, pd.NaT and None."""
WORDS = ("NA", "None")
"""Missing in files and after `astype(str)`, but also real levels, such as Namibia's code."""


def missing_spellings(dataset: Dataset) -> dict[str, list[str]]:
    """For each categorical column, the levels that would mean missing, the likeliest first."""
    rows = dataset.train if dataset.n_train else dataset.test
    spellings = {}
    for j, column in enumerate(dataset.columns):
        if not column.is_categorical:
            continue
        codes = rows.x[:, j]
        held = [s for s in FROM_PANDAS if s in column.texts and column.texts.index(s) in codes]
        found = [spelling for spelling in FROM_PANDAS if spelling not in held]
        if np.isnan(dataset.rows.x[:, j]).any():
            found += [word for word in WORDS if word not in column.texts]
        if not np.isnan(codes).any():  # as when the training rows came back from H2O
            found += held
        spellings[str(column.name)] = found
    return spellings
