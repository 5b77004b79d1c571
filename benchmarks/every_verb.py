"""Each verb through Python, R and the command line: `python benchmarks/every_verb.py wide|long`.

One fast pool is trained and saved. Each front then loads it in a new process.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from common import timed, wide_table

import rashomon_dalex as rd
from rashomon_dalex.studies.scenarios import paper_scenario

TABLES = {"wide": wide_table, "long": lambda: paper_scenario(1, 4, "regression").sample(n=100_000)}
R_PACKAGE = Path(__file__).parents[1] / "r_bridge" / "rashomonDALEX"
STEPS = {
    "load": ("rset = rd.load('set')", "rset <- rashomon_load('set')"),
    "model_performance": ("rset.model_performance()", "model_performance(rset)"),
    "model_profile": ("profile = rset.model_profile()", "profile <- model_profile(rset)"),
    "ALE": ("rset.model_profile('accumulated')", "model_profile(rset, type = 'accumulated')"),
    "model_parts": ("rset.model_parts()", "model_parts(rset)"),
    "conditional": ("rset.model_parts('conditional')", "model_parts(rset, 'conditional')"),
    "model_contrast": ("rset.model_contrast()", "model_contrast(rset)"),
    "model_interactions": ("rset.model_interactions()", "model_interactions(rset)"),
    "model_diagnostics": ("rset.model_diagnostics()", "model_diagnostics(rset)"),
    "automatic ε": ("rset.with_epsilon('auto')", "with_epsilon(rset, 'auto')"),
    "rows": ("rows = rset.rows()", "rows <- rashomon_rows(rset)"),
    "predict": ("rset.predict(rows)", "predict(rset, rows)"),
    "predict_profile": ("rset.predict_profile(rows[:10])", "predict_profile(rset, rows[1:10, ])"),
    "predict_parts": ("rset.predict_parts(rows[:1])", "predict_parts(rset, rows[1, ])"),
    "figure": ("profile.plot(path='py.pdf')", "rashomon_ggsave('r.pdf', plot(profile))"),
    "report": ("rset.report('py.html')", "rashomon_report(rset, 'r.html')"),
}
"""The same step in Python and in R."""


def in_python(folder: Path) -> list[float]:
    lines = ["import time, rashomon_dalex as rd", "times = [time.perf_counter()]"]
    lines += [f"{code}; times.append(time.perf_counter())" for code, _ in STEPS.values()]
    lines.append("print([after - before for before, after in zip(times, times[1:])])")
    return json.loads(output_of([sys.executable, "-c", "\n".join(lines)], folder))


def in_r(folder: Path) -> list[float]:
    output_of(["R", "CMD", "INSTALL", "-l", folder, R_PACKAGE], folder)
    lines = ["library(rashomonDALEX, lib.loc = '.')", "times <- c()"]
    lines += [f"times <- c(times, system.time({code})[['elapsed']])" for _, code in STEPS.values()]
    (folder / "verbs.R").write_text("\n".join([*lines, "cat(times)"]))
    return list(map(float, output_of(["Rscript", "verbs.R"], folder).split()[-len(STEPS) :]))


def output_of(command: list, folder: Path) -> str:
    variables = os.environ | {"RETICULATE_PYTHON": sys.executable}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=TABLES)
    data = TABLES[parser.parse_args().table]()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds, rset = timed(lambda: rd.automl(data, "y", "fast", random_state=1, verbose=False))
        rset.save(folder / "set")
        print(f"{len(rset)} members, trained in {seconds:.1f} s", flush=True)
        times = pd.DataFrame({"Python": in_python(folder), "R": in_r(folder)}, list(STEPS))
        print(times.round(2), flush=True)
        explain = [sys.executable, "-m", "rashomon_dalex", "explain", "set", "--out", "out"]
        print(f"explain SET: {timed(lambda: output_of(explain, folder))[0]:.1f} s")


if __name__ == "__main__":
    main()
