"""The versions, settings and seeds behind a report."""

from typing import Any

from rashomon_dalex.presentation import wording
from rashomon_dalex.selection.set_facts import SetFacts
from rashomon_dalex.version import versions

LIBRARIES = ("dalex", "h2o", "lightgbm", "numpy", "pandas", "scikit-learn", "scipy", "statsmodels")


def repeatability(training: dict[str, Any]) -> str:
    if not training:
        return (
            "The models were trained outside this package, so this report cannot say whether "
            "their training can be repeated exactly."
        )
    seed = training["random_state"]
    if training["reproducible"]:
        return (
            f"The training can be repeated exactly: with the seed {seed}, the same data, settings "
            "and versions, and the same kind of machine (for H2O, with as many cores). A learner "
            "of your own must draw on no other source of chance."
        )
    return (
        f"The training may not repeat exactly, even with the seed {seed}: time limits and stock "
        "AutoML’s networks depend on the machine’s load. Keep the saved set, or train with "
        "reproducible=True (--reproducible)."
    )


def settings(
    facts: SetFacts, given: dict[str, Any], defaults: dict[str, Any]
) -> dict[str, dict[str, str]]:
    """Titled lists of names and values. `given` and `defaults` are `model_profile`'s options."""
    training = dict(facts.training)
    training |= training.pop("h2o_options", {})
    training.pop("versions", None)  # the methods paragraph has them
    chosen = {"target": facts.target, "task": facts.task, "metric": facts.metric}
    sections = {
        "Set": chosen | {"tolerance": wording.tolerance(facts), "ranked on": facts.ranked_on},
        "Training": training,
        "Profile": {name: v for name, v in (defaults | given).items() if name != "verbose"},
        "Versions that wrote this report": versions(*LIBRARIES),
    }
    return {
        title: {name: _text(value) for name, value in section.items()}
        for title, section in sections.items()
        if section
    }


def _text(value: Any) -> str:
    # A report is passed around, so it must not hold the rows themselves.
    if len(getattr(value, "shape", ())) == 2:
        return f"a frame of {len(value):,} rows"
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
