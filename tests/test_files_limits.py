"""Files past the limits are refused without being loaded."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from rashomon_dalex.data.files import ReadOptions, read_table
from rashomon_dalex.errors import InputError
from rashomon_dalex.limits import MAX_COLUMNS, MAX_ROWS

NAMES = [f"c{j}" for j in range(MAX_COLUMNS + 1000)]
MILLIONS = MAX_ROWS // 10**6 + 1
CAPPED = """
import re, resource, sys
from pathlib import Path
import rashomon_dalex.cli.main_job
from rashomon_dalex.cli import main

used = int(re.search(r"VmData:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 150 * 2**20,) * 2)
for file in sys.argv[1:]:
    print(main(["inspect", file]), main(["explain", file, "--target", "c0", "--out", "out"]))
"""


def long_text(path):
    with path.open("w") as file:
        file.write("c0,c1\n")
        file.writelines(["1,2\n" * 10**6] * MILLIONS)


def wide_text(path):
    with path.open("w") as file:
        file.write(";".join(NAMES) + "\n" + (";".join(["1,5"] * len(NAMES)) + "\n") * 100)
        file.truncate(2**32)


def long_parquet(path):
    table = pa.table({"c0": np.ones(10**6), "c1": np.ones(10**6)})
    with pyarrow.parquet.ParquetWriter(path, table.schema) as writer:
        for _ in range(MILLIONS):
            writer.write_table(table)


def wide_parquet(path):
    pyarrow.parquet.write_table(pa.table(dict.fromkeys(NAMES, pa.array(np.ones(5000)))), path)


def wide_workbook(path):
    """openpyxl would take minutes over these 12 million cells, so its one row is repeated."""
    book = openpyxl.Workbook()
    book.active.append(["c0"])
    book.save(small := path.with_name("small.xlsx"))
    rows = (b"<row>" + b"<c><v>1</v></c>" * len(NAMES) + b"</row>") * 2000
    with zipfile.ZipFile(small) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name).replace(b"</sheetData>", rows + b"</sheetData>")
            new.writestr(name, content, compresslevel=1)


def test_both_commands_refuse_under_a_cap_on_memory(tmp_path):
    files = {
        "long.csv": (long_text, "Rows counted so far: 50,"),
        "long.parquet": (long_parquet, "Rows: 51,000,000 is past the limit of 50,000,000"),
        "wide.csv": (wide_text, "Columns: 6,000 is past the limit of 5,000"),
        "wide.parquet": (wide_parquet, "Columns: 6,000 is past"),
        "wide.xlsx": (wide_workbook, "Columns: 6,000 is past"),
    }
    for name, (write, _) in files.items():
        write(tmp_path / name)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *files],
        cwd=tmp_path,
        # Arrow's own allocator reserves a gigabyte at once, which the cap would count.
        env=os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"},
        capture_output=True,
        text=True,
    )
    for name in files:
        (tmp_path / name).unlink()
    assert done.stdout == "2 2\n" * len(files), done.stderr
    messages = [message for _, message in files.values() for _ in ("inspect", "explain")]
    for message, line in zip(messages, done.stderr.splitlines(), strict=True):
        assert message in line


def test_the_limit_on_columns_is_exact_and_does_not_count_row_labels(tmp_path):
    table = pd.DataFrame(np.ones((2, MAX_COLUMNS + 1), int)).add_prefix("c")
    table.to_csv(path := tmp_path / "wide.csv", index=False)
    with pytest.raises(InputError, match="Columns: 5,001 is past"):
        read_table(path)
    table.iloc[:, 1:].to_csv(path)
    assert read_table(path).shape == (2, MAX_COLUMNS)


def test_a_wide_sheet_does_not_block_another(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(NAMES)
    narrow = book.create_sheet("narrow")
    for row in (["a", "b"], [1, 2]):
        narrow.append(row)
    book.save(path := tmp_path / "both.xlsx")
    assert read_table(path, ReadOptions(sheet="narrow")).to_dict("list") == {"a": [1], "b": [2]}
