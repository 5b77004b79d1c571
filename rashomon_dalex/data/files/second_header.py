"""A row of questions or units below the column names, which would pass for an observation."""

import math

import pyarrow.compute as pc

from rashomon_dalex.data.files.cells import DATE_LIKE, NUMBER_LIKE, Column, mostly
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.errors import InputError, listing

NOT_TEXT = f"{NUMBER_LIKE}|{DATE_LIKE}"
SAMPLED_ROWS = 10_000
RARE = 0.2
"""A column tells something if fewer of its rows than this have a value of their own."""
BY_CHANCE = 0.01


def check_first_row_is_data(columns: list[Column], options: ReadOptions) -> None:
    """A second header is all text, and stands above numbers or above levels that it is none of."""
    filled = [column for column in columns if column.text[0].is_valid]
    if any(mostly(column.text[:1], NOT_TEXT) for column in filled):
        return
    above_numbers = [
        column
        for column in filled
        if column.name not in options.categorical and mostly(column.text[1:SAMPLED_ROWS], NOT_TEXT)
    ]
    chances = [chance for chance in map(_chance_if_alone, filled) if chance is not None]
    telling = [chance for chance in chances if chance < RARE]
    is_unlike = len(telling) > 1 and math.prod(telling) < BY_CHANCE
    if 2 * len(chances) > len(filled) and (above_numbers or is_unlike):
        cells = [column.text[0].as_py()[:40] for column in above_numbers or filled]
        raise InputError(
            f"Line {columns[0].lines[0]} looks like a second header row: {listing(cells, 3)}. "
            "Pass --header-rows 2 to take it for the variables' labels, or --header-rows 1 if it "
            "is data."
        )


def _chance_if_alone(column: Column) -> float | None:
    """How often a row's value occurs in no other row. None unless the first row's is such."""
    text = column.text[:SAMPLED_ROWS]
    if pc.index(text[1:], text[0]).as_py() >= 0:
        return None
    counts = pc.value_counts(text.drop_null()).field("counts").to_numpy()
    return float((counts == 1).sum() / counts.sum())
