"""A study's folder: its finished runs, and the tables made from them."""

import json
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from rashomon_dalex.errors import InputError
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results.table import Table, write_csv
from rashomon_dalex.storage.folder import new_file


class Journal:
    def __init__(self, out: str | PathLike[str], settings: Mapping[str, Any]) -> None:
        """`settings` are what all runs in the folder must share."""
        self.folder = Path(out)
        record, text = (
            self.folder / "settings.json",
            json.dumps(settings, sort_keys=True, default=str),
        )
        if not record.exists():
            with new_file(record, overwrite=False) as draft:
                draft.write_text(text, encoding="ascii")
        elif (stored := record.read_text(encoding="ascii")) != text:
            raise InputError(
                f"{out} holds a study with other settings, {stored}. Use a new folder."
            )

    def run_all(
        self, runs: Mapping[str, Callable[[], pd.DataFrame]], verbose: bool
    ) -> pd.DataFrame:
        tables = []
        with progress_bar("Runs", len(runs), verbose) as bar:
            for name, run in runs.items():
                path = self.folder / "runs" / f"{name}.parquet"
                if not path.exists():
                    table = run()
                    with new_file(path, overwrite=True) as draft:
                        table.to_parquet(draft, index=False)
                tables.append(pd.read_parquet(path))
                bar.update()
        return pd.concat(tables, ignore_index=True)

    def publish(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, Table]:
        for name, table in tables.items():
            write_csv(table, self.folder / f"{name}.csv", index=any(table.index.names))
        return {name: Table.of(table, (), ()) for name, table in tables.items()}
