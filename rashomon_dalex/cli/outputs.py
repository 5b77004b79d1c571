"""What the commands compute from a set, and the files they write."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from rashomon_dalex.api import Plan
from rashomon_dalex.cli.parser import JobFlags
from rashomon_dalex.errors import InputError
from rashomon_dalex.presentation.panels import null_value
from rashomon_dalex.presentation.results import Result
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.results.table import Table, write_csv
from rashomon_dalex.storage.folder import new_file

SET = "set"
REPORT = "report.html"


@dataclass(frozen=True)
class Folder:
    """Where results go, and how they look."""

    path: Path
    figure: dict[str, Any]
    labels: dict[str, str] | None

    def write_result(self, result: Result, name: str) -> None:
        """The tidy table keeps the data's own names, for programs."""
        write_csv(result.to_frame(), self.path / f"{name}.csv")
        figure = self.figure | ({"percent": None} if null_value(result.facts) == 1 else {})
        for kind in ("pdf", "png"):
            result.plot(path=self.path / f"{name}.{kind}", labels=self.labels, **figure)

    def write_text(self, name: str, *lines: str) -> None:
        with new_file(self.path / name, overwrite=True) as draft:
            draft.write_text("\n".join(lines) + "\n", encoding="utf-8")

    def write_words(self, rset: RashomonSet, result: Result, name: str, *sentences: str) -> None:
        shown = result.with_labels(self.labels)
        words = [f"Caption of the figure: {shown.caption()}", f"Methods: {rset.methods(shown)}"]
        self.write_text(f"{name}.txt", "\n\n".join(filter(None, ["\n".join(sentences), *words])))

    def write_tables(self, tables: dict[str, Table]) -> str:
        """As LaTeX. Returns the text to print."""
        for name, table in tables.items():
            table.to_latex(self.path / f"{name}.tex", notes=True)
        return "\n\n".join([*map(repr, tables.values()), f"Results are in {self.path}."])


@dataclass(frozen=True)
class Profiles:
    files: ClassVar = (
        *(f"{name}.{kind}" for name in ("profile", "relative") for kind in ("csv", "pdf", "png")),
        *("profile.txt", "summary.csv", "leaderboard.csv", REPORT),
    )
    options: dict[str, Any]
    relative: dict[str, Any]
    """The arguments of `relative_to`, if it is asked for."""

    @classmethod
    def of(cls, flags: JobFlags, options: Namespace) -> Profiles:
        given = _verb_options(flags, options, "variable_splits", "reference")
        relative = {name: given.pop(name) for name in given.keys() & {"reference", "scale"}}
        if "reference" in relative:
            relative["reference"] = {name: at for name, (at,) in relative["reference"].items()}
        elif relative:
            raise InputError("--scale needs --relative-to with a column and its reference.")
        return cls(given, relative)

    def check(self, source: Plan | RashomonSet) -> None:
        source.check_profile(**self.options, **self.relative)

    def write(self, out: Folder, rset: RashomonSet) -> str:
        """Returns the text to print."""
        from rashomon_dalex.presentation.report.page import render  # plotly loads slowly

        profile = rset.model_profile(**self.options)
        out.write_result(profile, "profile")
        out.write_words(rset, profile, "profile")
        write_csv(profile.summary().reset_index(), out.path / "summary.csv")
        write_csv(rset.leaderboard, out.path / "leaderboard.csv")
        out.write_text(REPORT, render(rset, profile, self.options, out.labels))
        if self.relative:
            out.write_result(profile.relative_to(**self.relative), "relative")
        where = f"Results are in {out.path}. Open {out.path / REPORT} first."
        return f"{profile.summary(labels=out.labels)!r}\n\n{where}"


@dataclass(frozen=True)
class Contrasts:
    files: ClassVar = (
        *(f"contrast.{kind}" for kind in ("csv", "pdf", "png", "tex", "txt")),
        *("differences.csv", "differences.tex", "covariance.csv"),
    )
    options: dict[str, Any]

    @classmethod
    def of(cls, flags: JobFlags, options: Namespace) -> Contrasts:
        return cls(_verb_options(flags, options, "values"))

    def check(self, source: Plan | RashomonSet) -> None:
        source.check_contrast(**self.options)

    def write(self, out: Folder, rset: RashomonSet) -> str:
        """Returns the text to print."""
        contrast = rset.model_contrast(**self.options)
        shown = contrast.with_labels(out.labels)
        tables = {"contrast": shown.summary()}
        if "differences" in contrast.tables:
            tables["differences"] = shown.summary("differences")
            write_csv(contrast.to_frame("differences"), out.path / "differences.csv")
        if "covariance" in contrast.tables:
            write_csv(contrast.covariance, out.path / "covariance.csv", index=True)
        out.write_words(rset, contrast, "contrast", *shown.sentences())
        out.write_result(contrast, "contrast")
        return out.write_tables(tables)


@dataclass(frozen=True)
class Analysis:
    """Importance, interactions or diagnostics."""

    name: str
    options: dict[str, Any]

    @classmethod
    def of(cls, name: str, flags: JobFlags, options: Namespace) -> Analysis:
        given = (
            flags.verb.given(options) if name == "diagnostics" else _verb_options(flags, options)
        )
        return cls(name, {"type": "difference"} | given if name == "importance" else given)

    @property
    def files(self) -> tuple[str, ...]:
        own = [f"{self.name}.{kind}" for kind in ("csv", "pdf", "png", "tex", "txt")]
        return *own, *VERBS[self.name][1]

    def check(self, source: Plan | RashomonSet) -> None:
        source.check(VERBS[self.name][0], **self.options)

    def write(self, out: Folder, rset: RashomonSet) -> str:
        """Returns the text to print."""
        result = getattr(rset, VERBS[self.name][0])(**self.options)
        out.write_result(result, self.name)
        out.write_words(rset, result, self.name)
        tables = {self.name: result.summary(labels=out.labels)}
        if self.name == "interactions":
            write_csv(result.to_frame("variables"), out.path / "interacting_variables.csv")
        if self.name == "diagnostics":
            for name in ("calibration", "residuals"):
                write_csv(result.to_frame(name), out.path / f"{name}.csv")
            shared: Any = {"data": "held_out"} | {
                k: v for k, v in self.options.items() if k != "bins"
            }
            scores = rset.model_performance(**shared)
            write_csv(scores.to_frame("models"), out.path / "performance.csv")
            tables["performance"] = scores.summary("set", labels=out.labels)
        return out.write_tables(tables)


VERBS = {
    "importance": ("model_parts", ()),
    "interactions": ("model_interactions", ("interacting_variables.csv",)),
    "diagnostics": (
        "model_diagnostics",
        ("calibration.csv", "residuals.csv", "performance.csv", "performance.tex"),
    ),
}
"""By command, its verb and any further files."""
Job = Profiles | Contrasts | Analysis
ALL_FILES = (*Profiles.files, *Contrasts.files, *(f for n in VERBS for f in Analysis(n, {}).files))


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
