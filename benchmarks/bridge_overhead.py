"""What the R bridge adds to a profile: `python benchmarks/bridge_overhead.py`.

Each host times `model_profile` called from R, and Python times the same call on the same set
directly, in turns within one process. The rows are the set's own, or a frame that R sends.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import r_bridge  # before pandas, for conda's R

# isort: split
import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor

import rashomon_dalex as rd
from r_bridge import embedded, server, wire

REPEATS = 5
SIZES = [0, 1_000_000]
TIME_IN_R = """function(rset, frame) {
    data <- if (is.null(frame)) "all" else frame
    system.time(rashomonDALEX::model_profile(rset, data = data, verbose = FALSE))[["elapsed"]]
}"""
RETICULATE = f"""
    benchmark <- reticulate::import_from_path("bridge_overhead", commandArgs(TRUE))
    held <- list()
    keep <- function(rset, frame) {{
        held <<- list(unserialize(rset), unserialize(frame))
        NULL
    }}
    invisible(benchmark$measure("reticulate", keep, function() do.call({TIME_IN_R}, held)))
"""


def table(n: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(n, 10))).add_prefix("x")


def example_set() -> rd.RashomonSet:
    data = table(2500)
    data["y"] = data["x0"] + np.sin(data["x1"]) + data["x2"] * data["x3"]
    train, test = data[:2000], data[2000:]
    models = [
        GradientBoostingRegressor(subsample=0.5, max_depth=5, random_state=seed).fit(
            train.drop(columns="y"), train["y"]
        )
        for seed in range(5)
    ]
    return rd.RashomonSet(models, train, "y", test=test, epsilon=1)


def measure(host: str, keep_in_r: Any, time_in_r: Any) -> None:
    rset = example_set()
    for size in SIZES:
        frame = table(size) if size else None
        keep_in_r(*(wire.dumps(server.encode(value)) for value in (rset, frame)))
        pairs = []
        for _ in range(REPEATS + 1):
            start = time.perf_counter()
            rset.model_profile(data="all" if frame is None else frame, verbose=False)
            pairs.append((time.perf_counter() - start, time_in_r()))
        direct, bridged = np.median(pairs[1:], axis=0)
        rows = f"{size:,} rows from R" if size else "the set's 2,500 rows"
        print(
            f"{host:10} {rows:22} Python {direct:.2f} s, from R {bridged:.2f} s: "
            f"{bridged - direct:+.2f} s, ratio {bridged / direct:.2f}",
            flush=True,
        )


def under_rpy2() -> None:
    r_bridge.attach()
    held: list[Any] = []

    def keep(*messages: bytearray) -> None:
        held[:] = [embedded.call("unserialize", embedded.as_raw(each)) for each in messages]

    measure("rpy2", keep, lambda: embedded.call(TIME_IN_R, *held)[0])


def under_rscript() -> None:
    with tempfile.TemporaryDirectory() as folder:
        install = ["R", "CMD", "INSTALL", "-l", folder, str(embedded.SOURCE)]
        subprocess.run(install, check=True, capture_output=True)
        (script := Path(folder, "measure.R")).write_text(RETICULATE)
        libraries = os.pathsep.join([folder, os.environ.get("R_LIBS", "")])
        variables = os.environ | {"R_LIBS": libraries, "RETICULATE_PYTHON": sys.executable}
        subprocess.run(["Rscript", script, Path(__file__).parent], env=variables, check=True)


if __name__ == "__main__":
    under_rscript()
    under_rpy2()
