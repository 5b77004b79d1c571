"""The paper's study of real data sets: its Tables 5 and 6, and ratio by width and coverage."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from rashomon_dalex.api import automl
from rashomon_dalex.data.files import read_table
from rashomon_dalex.errors import InputError, not_among
from rashomon_dalex.plots.studies import ratio_figure
from rashomon_dalex.results.table import Table
from rashomon_dalex.studies import journal

OPENML_SUITES = {"ctr23": (353, "regression"), "cc18": (99, "classification")}
TABLE_FILES = (".csv", ".tsv", ".parquet", ".xlsx")

Loader = Callable[[], tuple[pd.DataFrame, Any]]


def real_data_study(
    out: str | PathLike[str],
    source: str | PathLike[str],
    *,
    configuration: str = "A",
    verbose: bool = True,
    **automl_options: Any,
) -> dict[str, Table]:
    """`source` is a folder of tables whose last column is the target, "ctr23" or "cc18"."""
    options = journal.configuration(configuration) | automl_options
    if Path(source).is_dir():
        loaders = _files(Path(source))
    elif source in OPENML_SUITES:
        suite, options["task"] = OPENML_SUITES[str(source)]
        loaders = _openml(suite, binary=options["task"] == "classification")
    else:
        raise not_among("folder or suite", source, list(OPENML_SUITES))
    study = journal.Journal(out, {"study": "real data", **options})
    runs = study.run_all(
        {name: partial(_run, name, load, options) for name, load in loaders.items()}, verbose
    )
    runs = runs.set_index("data")
    ratio_figure(runs, study.folder / "ratio.pdf")
    is_regression = runs.pop("task") == "regression"
    tables = {"table_5": runs[is_regression], "table_6": runs[~is_regression]}
    return study.publish({name: table for name, table in tables.items() if len(table)})


def _run(name: str, load: Loader, options: dict[str, Any]) -> pd.DataFrame:
    rset = automl(*load(), random_state=1, verbose=False, **options)
    row = pd.DataFrame(rset.model_profile(trim=0, verbose=False).summary("paper"))
    return row.assign(data=name, task=rset.info["task"])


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
        raise InputError("OpenML's suites need the package openml: pip install openml") from None

    def load(dataset_id: int) -> tuple[pd.DataFrame, Any]:
        dataset = openml.datasets.get_dataset(dataset_id, download_data=True)
        return dataset.get_data(target=dataset.default_target_attribute)[:2]

    listed = openml.datasets.list_datasets(
        data_id=openml.study.get_suite(suite).data, output_format="dataframe"
    )
    if binary:
        listed = listed[listed["NumberOfClasses"] == 2]
    return {Path(row.name).name: partial(load, int(row.did)) for row in listed.itertuples()}
