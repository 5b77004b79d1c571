"""The report's results beside the profiles, each as a figure, a table and files to download."""

import base64
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rashomon_dalex.errors import InputError
from rashomon_dalex.presentation.labels import Labels
from rashomon_dalex.presentation.results import RashomonProfile, Result
from rashomon_dalex.results.table import Table

MOST_VARIABLES = 12
"""The most important ones get contrasts, and a line in the figures."""
FIGURE_WIDTH, FONT_SIZE = 150, 9
INTERACTION_ROWS = 100
TITLES = {
    "contrast": "Contrasts",
    "importance": "What the models rely on",
    "conditional": "What each variable adds to the others",
    "interactions": "Interactions",
    "diagnostics": "Calibration",
}


@dataclass
class Analyses:
    """By the keys of `TITLES`. One that the set cannot give is left out, with a note."""

    results: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, rset: Any, profile: RashomonProfile, options: dict[str, Any], labels: Labels | None
    ) -> Analyses:
        found, names = cls(), [one.name for one in profile.facts.variables.values()]
        shared = {
            "random_state": profile.facts.random_state,
            "verbose": options.get("verbose", True),
        }
        data, level = (
            "held_out" if rset.facts.ranked_on == "test" else "train",
            profile.facts.band.level,
        )
        of_parts = {"variables": names, "data": data, "level": level, **shared}

        def add(key: str, verb: Callable[..., Result], *arguments: Any, **named: Any) -> None:
            try:
                found.results[key] = verb(*arguments, **named).with_labels(labels)
            except InputError as error:  # such as a loss function that was not stored
                found.notes.append(f"“{TITLES[key]}” is left out: {error}")

        add("importance", rset.model_parts, "difference", **of_parts)
        if "importance" in found.results:
            ranked = found.results["importance"].to_frame().dropna(subset="rank_low")
            names = ranked["variable"].tolist()
        groups = options.get("groups")
        compared = [name for name in names if str(name) not in (profile.facts.groups or ())]
        if compared:
            add(
                "contrast",
                rset.model_contrast,
                compared[:MOST_VARIABLES],
                groups=groups,
                level=level,
                **shared,
            )
        if data == "held_out":
            add("conditional", rset.model_parts, "conditional", **of_parts)
        add(
            "interactions",
            rset.model_interactions,
            names[:MOST_VARIABLES],
            N=INTERACTION_ROWS,
            **shared,
        )
        add("diagnostics", rset.model_diagnostics, data=data, level=level)
        return found

    def sections(self) -> list[dict[str, Any]]:
        return [_section(key, self.results[key]) for key in TITLES if key in self.results]


def _section(key: str, result: Any) -> dict[str, Any]:
    own = {"max_vars": MOST_VARIABLES} if result.kind == "importance" else {}
    own = {"ncol": 1} if result.kind == "interactions" else own
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "figure.svg")
        result.plot(path=path, title=TITLES[key], width=FIGURE_WIDTH, font_size=FONT_SIZE, **own)
        image = data_url(path.read_bytes(), "image/svg+xml")
    tables = [result.summary()]
    if "differences" in result.tables:
        tables.append(result.summary("differences"))
    main = "calibration" if result.kind == "diagnostics" else "estimates"
    files = {key: csv_url(result.to_frame())} | {
        name: csv_url(result.to_frame(name))
        for name in (main, "differences", "variables")
        if name in result.tables and name != "estimates"
    }
    parts = {"image": image, "caption": result.caption(), "tables": tables, "files": files}
    return {"key": key, "title": TITLES[key], **parts}


def csv_url(frame: Any) -> str:
    return data_url(str(Table(frame).to_csv(index=False)).encode(), "text/csv")


def data_url(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
