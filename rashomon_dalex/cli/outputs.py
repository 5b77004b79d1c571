"""What `rashomon-dalex explain` and `contrast` compute from a set, and the files they write."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from rashomon_dalex.api import Plan
from rashomon_dalex.cli.parser import JobFlags
from rashomon_dalex.errors import InputError
from rashomon_dalex.presentation.results import Result
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.results.table import write_csv
from rashomon_dalex.storage.folder import new_file

SET = "set"
REPORT = "report.html"


@dataclass(frozen=True)
class Profiles:
    files: ClassVar = (
        *(f"{name}.{kind}" for name in ("profile", "relative") for kind in ("csv", "pdf", "png")),
        *("summary.csv", "leaderboard.csv", REPORT),
    )
    options: dict[str, Any]
    relative: dict[str, Any]
    """The arguments of `relative_to`, if it is asked for."""

    @classmethod
    def of(cls, flags: JobFlags, options: Namespace) -> "Profiles":
        given = _verb_options(flags, options, "variable_splits", "reference")
        relative = {name: given.pop(name) for name in given.keys() & {"reference", "scale"}}
        if "reference" in relative:
            relative["reference"] = {name: at for name, (at,) in relative["reference"].items()}
        elif relative:
            raise InputError("--scale needs --relative-to with a column and its reference.")
        return cls(given, relative)

    def check(self, source: Plan | RashomonSet) -> None:
        source.check_profile(**self.options, **self.relative)

    def write(self, out: Path, rset: RashomonSet, figure: dict[str, Any]) -> str:
        """Returns the text to print."""
        from rashomon_dalex.presentation.report.page import render  # plotly loads slowly

        profile = rset.model_profile(**self.options)
        _write_result(profile, out, "profile", figure)
        write_csv(profile.summary().reset_index(), out / "summary.csv")
        write_csv(rset.leaderboard, out / "leaderboard.csv")
        _write_text(render(rset, profile, self.options), out / REPORT)
        if self.relative:
            _write_result(profile.relative_to(**self.relative), out, "relative", figure)
        return f"{profile.summary()!r}\n\nResults are in {out}. Open {out / REPORT} first."


@dataclass(frozen=True)
class Contrasts:
    files: ClassVar = (
        *(f"contrast.{kind}" for kind in ("csv", "pdf", "png", "tex", "txt")),
        *("differences.csv", "differences.tex", "covariance.csv"),
    )
    options: dict[str, Any]

    @classmethod
    def of(cls, flags: JobFlags, options: Namespace) -> "Contrasts":
        return cls(_verb_options(flags, options, "values"))

    def check(self, source: Plan | RashomonSet) -> None:
        source.check_contrast(**self.options)

    def write(self, out: Path, rset: RashomonSet, figure: dict[str, Any]) -> str:
        """Returns the text to print."""
        contrast = rset.model_contrast(**self.options)
        tables = {"contrast": contrast.summary()}
        if "differences" in contrast.tables:
            tables["differences"] = contrast.summary("differences")
            write_csv(contrast.to_frame("differences"), out / "differences.csv")
        if "covariance" in contrast.tables:
            write_csv(contrast.covariance, out / "covariance.csv", index=True)
        for name, table in tables.items():
            table.to_latex(out / f"{name}.tex", notes=True)
        lines = [*contrast.sentences(), "", f"Caption of the figure: {contrast.caption()}", ""]
        _write_text("\n".join(lines), out / "contrast.txt")
        _write_result(contrast, out, "contrast", figure)
        return "\n\n".join([*map(repr, tables.values()), f"Results are in {out}."])


Job = Profiles | Contrasts
ALL_FILES = (*Profiles.files, *Contrasts.files)


def _verb_options(flags: JobFlags, options: Namespace, *by_column: str) -> dict[str, Any]:
    given = flags.verb.given(options)
    given["verbose"] = not options.quiet
    for name in given.keys() & by_column:
        entries, given[name] = given[name], {column: rest for column, *rest in given[name]}
        if len(given[name]) < len(entries):
            raise InputError(f"{flags.verb.flag(name)} names a column twice. Name each once.")
    if cuts := [{name: points} for name, *points in given.pop("cut", [])]:
        given["groups"] = [*given.get("groups", []), *cuts]
    return given


def _write_result(result: Result, out: Path, name: str, figure: dict[str, Any]) -> None:
    write_csv(result.to_frame(), out / f"{name}.csv")
    for kind in ("pdf", "png"):
        result.plot(path=out / f"{name}.{kind}", **figure)


def _write_text(text: str, path: Path) -> None:
    with new_file(path, overwrite=True) as draft:
        draft.write_text(text, encoding="utf-8")
