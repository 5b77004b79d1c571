"""The files that `rashomon-dalex explain` writes."""

from pathlib import Path
from typing import Any

from rashomon_dalex.presentation.report.page import render
from rashomon_dalex.presentation.results import RashomonProfile
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.results.table import write_csv
from rashomon_dalex.storage.folder import new_file

SET = "set"
REPORT = "report.html"
TABLES = ("profile.csv", "summary.csv", "leaderboard.csv")
FIGURES = ("profile.pdf", "profile.png")
FILES = (*TABLES, *FIGURES, REPORT)


def remove(out: Path) -> None:
    for name in FILES:
        (out / name).unlink(missing_ok=True)


def write(
    out: Path,
    rset: RashomonSet,
    profile: RashomonProfile,
    profiling: dict[str, Any],
    figure: dict[str, Any],
) -> None:
    tables = (profile.to_frame(), profile.summary().reset_index(), rset.leaderboard)
    for name, table in zip(TABLES, tables, strict=True):
        write_csv(table, out / name)
    for name in FIGURES:
        profile.plot(path=out / name, **figure)
    with new_file(out / REPORT, overwrite=True) as draft:
        draft.write_text(render(rset, profile, profiling), encoding="utf-8")
