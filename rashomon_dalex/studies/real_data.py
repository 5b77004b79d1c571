"""The paper's study of real data sets: its Tables 5 and 6, and ratio by width and coverage."""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from rashomon_dalex.api import automl
from rashomon_dalex.data.files import read_table
from rashomon_dalex.errors import InputError, not_among
from rashomon_dalex.presentation.figures.studies import ratio_figure
from rashomon_dalex.results.table import Table
from rashomon_dalex.studies.configurations import (
    BUDGET,
    TEST_COLUMNS,
    configuration,
    kruskal_wallis,
)
from rashomon_dalex.studies.journal import Journal

OPENML_SUITES = {"ctr23": (353, "regression"), "cc18": (99, "classification")}
TABLES = {"regression": "table_5", "classification": "table_6"}
TESTED = ["RR", "MWCI", "CR"]
TABLE_FILES = (".csv", ".tsv", ".parquet", ".xlsx")

Loader = Callable[[], tuple[pd.DataFrame, Any]]


def real_data_study(
    out: str | PathLike[str],
    source: str | PathLike[str],
    *,
    configurations: Sequence[str] = ("A",),
    verbose: bool = True,
    **automl_options: Any,
) -> dict[str, Table]:
    """`source` is a folder of tables whose last column is the target, "ctr23" or "cc18"."""
    budgets = {name: configuration(name, automl_options) for name in configurations}
    if Path(source).is_dir():
        loaders = _files(Path(source))
    elif source in OPENML_SUITES:
        suite, automl_options["task"] = OPENML_SUITES[str(source)]
        loaders = _openml(suite, binary=automl_options["task"] == "classification")
    else:
        raise not_among("folder or suite", source, list(OPENML_SUITES))
    journal = Journal(out, {"study": "real data", **automl_options})
    runs = journal.run_all(
        {
            f"{letter}_{name}": partial(_run, letter, name, load, budget)
            for letter, budget in budgets.items()
            for name, load in loaders.items()
        },
        verbose,
    )
    first = runs[runs["configuration"] == configurations[0]]
    ratio_figure(first.set_index("data"), journal.folder / "ratio.pdf")
    tables, tests = {}, []
    for task, own in runs.groupby("task", sort=False):
        tables[TABLES[task]] = own.drop(columns="task").set_index(["configuration", "data"])
        tests += [(task, *line) for line in kruskal_wallis(own, product(TESTED, BUDGET))]
    if tests:
        tables["tests"] = pd.DataFrame(tests, columns=TEST_COLUMNS)
    return journal.publish(tables)


def _run(letter: str, name: str, load: Loader, options: dict[str, Any]) -> pd.DataFrame:
    rset = automl(*load(), random_state=1, verbose=False, **options)
    row = pd.DataFrame(rset.model_profile(trim=0, band="bootstrap", verbose=False).summary("paper"))
    task = "regression" if rset.facts.task == "regression" else "classification"
    return row.assign(configuration=letter, data=name, task=task)


def _files(folder: Path) -> dict[str, Loader]:
    def load(path: Path) -> tuple[pd.DataFrame, Any]:
        table = read_table(path)
        return table, table.columns[-1]

    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in TABLE_FILES)
    if not paths:
        raise InputError(f"{folder} has no file that ends in {', '.join(TABLE_FILES)}.")
    return {path.name: partial(load, path) for path in paths}


def _openml(suite: int, *, binary: bool) -> dict[str, Loader]:
    try:
        import openml
    except ImportError:
        raise InputError("OpenML's suites need the extra openml: pip install openml") from None

    def load(dataset_id: int) -> tuple[pd.DataFrame, Any]:
        dataset = openml.datasets.get_dataset(dataset_id, download_data=True)
        return dataset.get_data(target=dataset.default_target_attribute)[:2]

    # openml 0.15 must be asked for a frame; 0.16 always gives one, and refuses the question.
    list_datasets = openml.datasets.list_datasets
    if "output_format" in signature(list_datasets).parameters:
        list_datasets = partial(list_datasets, output_format="dataframe")
    listed = list_datasets(data_id=openml.study.get_suite(suite).data)
    if binary:
        listed = listed[listed["NumberOfClasses"] == 2]
    return {Path(row.name).name: partial(load, int(row.did)) for row in listed.itertuples()}
