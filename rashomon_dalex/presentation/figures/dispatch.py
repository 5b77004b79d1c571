"""From a result and its options to a figure."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.figure import Figure

from rashomon_dalex.errors import InputError, check_choice
from rashomon_dalex.presentation.figures import (
    contrast,
    contributions,
    diagnostics,
    disagreement,
    ice,
    importance,
    interactions,
    performance,
    prediction,
    profile,
    surface,
)
from rashomon_dalex.presentation.figures.options import Options
from rashomon_dalex.presentation.figures.sheet import compose
from rashomon_dalex.presentation.labels import with_labels
from rashomon_dalex.presentation.panels import null_value
from rashomon_dalex.results.base import ResultData

DRAWERS: dict[str, Callable[..., None]] = {
    "profile": profile.draw,
    "contrast": contrast.draw,
    "surface": surface.draw,
    "ice": ice.draw,
    "importance": importance.draw,
    "interactions": interactions.draw,
    "diagnostics": diagnostics.draw,
    "contributions": contributions.draw,
    "performance": performance.draw,
    "prediction": prediction.draw,
    "disagreement": disagreement.draw,
}


def draw(result: ResultData, *others: ResultData, **given: Any) -> Figure:
    results, options, own = checked([result, *others], given)
    return compose(options, lambda sheet: DRAWERS[result.kind](sheet, *results, **own))


def checked(
    results: Sequence[ResultData], given: dict[str, Any]
) -> tuple[Sequence[ResultData], Options, dict[str, Any]]:
    """The results under any labels, the options of every figure, and those of this kind.

    An option that is None takes its default.
    """
    first = results[0]
    if len(results) > 1 and {getattr(one, "kind", None) for one in results} != {"profile"}:
        raise InputError("Only profiles can be overlaid. Give options by name: plot(path=...).")
    given = {name: value for name, value in given.items() if value is not None}
    common, own = _keywords(Options.checked), _keywords(DRAWERS[first.kind])
    for name in given:
        check_choice(f"{first.kind} plot option", name, [*own, "labels", *common])
    options = Options.checked(**{name: given.pop(name) for name in common if name in given})
    if options.percent and null_value(first.facts) == 1:
        raise InputError("percent=True is for probabilities and shares, not for ratios.")
    if (labels := given.pop("labels", None)) is not None:
        results = [with_labels(one, labels) for one in results]
    return results, options, given


def _keywords(function: Callable[..., Any]) -> list[str]:
    return inspect.getfullargspec(function).kwonlyargs
