"""One curve's line in a profile's summary."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference import agreement
from rashomon_dalex.inference.bands import share_inside
from rashomon_dalex.inference.direction import Move, moves, moves_over, signs
from rashomon_dalex.results.curves import grid_texts, is_flat

SHAPES: dict[tuple[int, ...], str] = {
    (1,): "rising",
    (-1,): "falling",
    (-1, 1): "trough",
    (1, -1): "peak",
}
FLAT, MIXED, UNCLEAR = "flat", "mixed", "unclear"
VISIBLE_TURN, LARGE_TURN = 0.1, 1 / 3
"""As shares of the curve's range."""


def summarise(
    table: pd.DataFrame, members: Array, x: Array, *, is_ordered: bool, has_signal: bool
) -> dict[str, Any]:
    """`table` has the curve's rows of "estimates", and `members` each member's values there."""
    curve, low, high, best = table[["estimate", "members_low", "members_high", "best"]].T.to_numpy()
    band = table[["conf_low", "conf_high"]].T.to_numpy() if "conf_low" in table else None
    direction, claimed = UNCLEAR, list[Move]()
    if has_signal:
        direction, claimed = _direction(curve, band, members, x, is_ordered)
    is_shared = direction == FLAT or _all_make(members, curve, claimed)
    if band is None and direction != UNCLEAR and not is_shared:
        direction = MIXED  # without a confidence band, the members' agreement is all the support
    width = {} if band is None else {"conf_width": (table["conf_high"] - table["conf_low"]).mean()}
    return width | {
        "mean_width": np.mean(high - low),
        "coverage_rate": share_inside(best, low, high),
        "range": np.ptp(curve),
        "direction": direction,
        "same_direction": is_shared,
        "differ_most": _differ_most(members, x, is_ordered),
    }


def _direction(
    curve: Array, band: Array | None, members: Array, x: Array, is_ordered: bool
) -> tuple[str, list[Move]]:
    """Words for the curve, and the rises and falls that they claim."""
    if band is None:
        flat = agreement.flat_limit(members)
        if np.ptp(curve) <= flat:
            return FLAT if np.ptp(members, axis=1).max() <= flat else MIXED, []
        low, high = curve, curve
    else:
        low, high = band
        if not np.nanmax(low, initial=-np.inf) > np.nanmin(high, initial=np.inf):
            return UNCLEAR, []
    if not is_ordered:
        bottom, top = int(np.nanargmin(high)), int(np.nanargmax(low))
        return f"{x[top]} > {x[bottom]}", [(bottom, top)]
    visible = moves_over(VISIBLE_TURN, curve)
    supported = visible if band is None else moves(low, high)
    shape = signs(curve, supported)
    if len(supported) > len(visible) or shape == signs(curve, visible):
        return SHAPES.get(shape, MIXED), supported
    if len(shape) == 1 and shape == signs(curve, moves_over(LARGE_TURN, curve)):
        return f"mostly {SHAPES[shape]}", supported
    return MIXED, []


def _all_make(members: Array, curve: Array, claimed: list[Move]) -> bool:
    flat = agreement.flat_limit(members)
    return bool(claimed) and all(
        (sign * (members[:, end] - members[:, start]) > flat).all()
        for sign, (start, end) in zip(signs(curve, claimed), claimed, strict=True)
    )


def _differ_most(members: Array, x: Array, is_ordered: bool) -> str | None:
    spread = np.ptp(members, axis=0)
    if not spread.any():
        return None
    if not is_ordered:
        return None if is_flat(spread) else str(x[spread.argmax()])
    texts = grid_texts(x)
    return " to ".join(dict.fromkeys(texts[i] for i in agreement.widest_stretch(members)))
