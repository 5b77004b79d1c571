"""From a result and its options to a figure."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import matplotlib.style
from matplotlib.figure import Figure

from rashomon_dalex.errors import InputError, check_choice
from rashomon_dalex.plots import (
    contributions,
    disagreement,
    ice,
    importance,
    performance,
    prediction,
    profile,
    surface,
)
from rashomon_dalex.plots.figure import close, new_figure, write
from rashomon_dalex.plots.options import Options
from rashomon_dalex.plots.sheet import Sheet
from rashomon_dalex.plots.themes import fonts

if TYPE_CHECKING:
    from rashomon_dalex.results import Result

DRAWERS: dict[str, Callable[..., None]] = {
    "profile": profile.draw,
    "surface": surface.draw,
    "ice": ice.draw,
    "importance": importance.draw,
    "contributions": contributions.draw,
    "performance": performance.draw,
    "prediction": prediction.draw,
    "disagreement": disagreement.draw,
}


def draw(result: "Result", *others: "Result", **given: Any) -> Figure:
    """An option that is None takes its default."""
    if others and {getattr(one, "kind", None) for one in (result, *others)} != {"profile"}:
        raise InputError("Only profiles can be overlaid. Give options by name: plot(path=...).")
    drawer = DRAWERS[result.kind]
    given = {name: value for name, value in given.items() if value is not None}
    common, own = _keywords(Options.checked), _keywords(drawer)
    for name in given:
        check_choice(f"{result.kind} plot option", name, own + common)
    options = Options.checked(**{name: given[name] for name in common if name in given})
    # Before the style context, which would undo what a notebook's backend sets as it starts.
    figure: Any = (
        options.axes[0].figure.figure if options.axes else new_figure(for_screen=not options.path)
    )
    try:
        with matplotlib.style.context(
            ["default", {"font.family": fonts(), "text.parse_math": False}]
        ):
            sheet = Sheet(figure, options)
            drawer(sheet, result, *others, **{name: given[name] for name in own if name in given})
            sheet.finish()
    except BaseException:
        if options.axes is None:
            close(figure)
        raise
    if options.path:
        write(figure, options.path, options.dpi)
    return figure


def _keywords(function: Callable[..., Any]) -> list[str]:
    return inspect.getfullargspec(function).kwonlyargs
