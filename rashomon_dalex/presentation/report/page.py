"""The report: gather the results, and fill the template."""

import inspect
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from rashomon_dalex.errors import InputError
from rashomon_dalex.inference.bands import MEMBER_BANDS
from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.labels import Labels, Names
from rashomon_dalex.presentation.report import findings, provenance
from rashomon_dalex.presentation.report.analyses import Analyses, csv_url
from rashomon_dalex.presentation.report.charts import chart_data
from rashomon_dalex.presentation.report.steps import epsilon_steps, needed_epsilons
from rashomon_dalex.presentation.results import RashomonProfile
from rashomon_dalex.results.cells import P_VALUES, p_text
from rashomon_dalex.results.curves import value_text
from rashomon_dalex.storage.folder import new_file

BAND_OPTIONS = ("band", "estimator", "simultaneous")
SCRIPTS = ["charts.js", "pointing.js", "downloads.js", "controls.js"]


def write_report(
    rset: Any, path: Path, options: dict[str, Any], labels: Labels | None, *, overwrite: bool
) -> None:
    if labels is not None:
        Names(labels)  # bad labels fail before the work
    with new_file(path, overwrite=overwrite) as draft:
        draft.write_text(
            render(rset, rset.model_profile(**options), options, labels), encoding="utf-8"
        )


def render(
    rset: Any, asked: RashomonProfile, options: dict[str, Any], labels: Labels | None
) -> str:
    """The page. `asked` is `rset.model_profile(**options)`."""
    if not isinstance(asked, RashomonProfile):
        raise InputError("A report shows single variables. Pairs need model_profile().plot().")
    options = options | {"random_state": asked.facts.random_state}
    parameters = inspect.signature(rset.model_profile).parameters
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    # The page shows the members' band and, where there is one, a confidence band.
    total: RashomonProfile | None = asked
    of_members = {name: value for name, value in options.items() if name not in BAND_OPTIONS}
    of_members["band"] = asked.facts.members_band.type
    if asked.facts.band.type in MEMBER_BANDS:
        profile, (total, total_notes) = asked, _total(rset, asked, options)
    else:
        profile, total_notes = rset.model_profile(**of_members), []
    analyses = Analyses.of(rset, profile, options, labels)
    steps, step_notes = epsilon_steps(rset, profile, of_members, labels)
    own = next(step for step in steps if step.rset is rset)
    total = total and total.with_labels(labels)
    shown = total or own.profile
    results = [own.profile, shown, *analyses.results.values()]
    notes = [
        *(n for result in results for n in result.notes),
        *total_notes,
        *step_notes,
        *analyses.notes,
    ]
    return _template().render(
        facts=rset.facts,
        shown=shown,
        total=total,
        steps=steps,
        own=own,
        sections=analyses.sections(),
        profile_file=csv_url(shown.to_frame()),
        leaderboard_file=csv_url(rset.leaderboard),
        board=rset.leaderboard.assign(epsilon=pd.Series(needed_epsilons(rset))).to_dict("records"),
        findings=findings.about_all(rset, analyses.results, shown),
        about_bands=findings.about_bands(own.profile, total),
        notes=list(dict.fromkeys(notes)),
        methods=rset.methods(),
        repeatability=provenance.repeatability(rset.facts.training),
        settings=provenance.settings(rset.facts, options, defaults),
        data=chart_data(steps, own, total),
        plotly=get_plotlyjs(),
        script='"use strict";\n' + "\n".join(map(_asset, SCRIPTS)),
        style=_asset("report.css"),
    )


def _total(
    rset: Any, asked: RashomonProfile, options: dict[str, Any]
) -> tuple[RashomonProfile | None, list[str]]:
    if why := asked.facts.why_no_confidence:
        return None, [f"No confidence band is possible: {why}."]
    try:
        return rset.model_profile(**options | {"band": "total"}), []
    except InputError as error:
        return None, [str(error)]


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["cell"] = _cell
    environment.globals["wording"] = wording
    return environment.from_string(_asset("report.html"))


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _cell(value: Any, column: str = "") -> str:
    if pd.isna(value):
        return "–"
    if column in P_VALUES:
        return p_text(value)
    return value_text(value) if isinstance(value, float) else str(value)
