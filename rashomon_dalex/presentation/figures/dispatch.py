"""From a result and its options to a figure."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from matplotlib.figure import Figure

from rashomon_dalex.errors import InputError, check_choice
from rashomon_dalex.presentation.figures import (
    contrast,
    contributions,
    disagreement,
    ice,
    importance,
    performance,
    prediction,
    profile,
    surface,
)
from rashomon_dalex.presentation.figures.options import Options
from rashomon_dalex.presentation.figures.sheet import compose
from rashomon_dalex.results.base import ResultData

DRAWERS: dict[str, Callable[..., None]] = {
    "profile": profile.draw,
    "contrast": contrast.draw,
    "surface": surface.draw,
    "ice": ice.draw,
    "importance": importance.draw,
    "contributions": contributions.draw,
    "performance": performance.draw,
    "prediction": prediction.draw,
    "disagreement": disagreement.draw,
}


def draw(result: ResultData, *others: ResultData, **given: Any) -> Figure:
    options, own = checked_options(result, others, given)
    return compose(options, lambda sheet: DRAWERS[result.kind](sheet, result, *others, **own))


def checked_options(
    result: ResultData, others: Sequence[ResultData], given: dict[str, Any]
) -> tuple[Options, dict[str, Any]]:
    """Those of every figure, and those of this kind. An option that is None takes its default."""
    if others and {getattr(one, "kind", None) for one in (result, *others)} != {"profile"}:
        raise InputError("Only profiles can be overlaid. Give options by name: plot(path=...).")
    given = {name: value for name, value in given.items() if value is not None}
    common, own = _keywords(Options.checked), _keywords(DRAWERS[result.kind])
    for name in given:
        check_choice(f"{result.kind} plot option", name, own + common)
    options = Options.checked(**{name: given.pop(name) for name in common if name in given})
    labels = options.labels
    for one in (result, *others):
        labels = one.facts.variable_labels | labels
    return replace(options, labels=labels), given


def _keywords(function: Callable[..., Any]) -> list[str]:
    return inspect.getfullargspec(function).kwonlyargs
