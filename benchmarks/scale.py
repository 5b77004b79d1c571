"""Time and memory of `model_profile(N=None)` by row count, start-up time, and first compilation.

python benchmarks/scale.py
"""

import os
import subprocess
import sys
import tempfile
import threading

import numpy as np
import pandas as pd
import psutil
from common import timed, typical

import rashomon_dalex as rd

COMPILE = """
import time, numpy as np
from rashomon_dalex.scoring import kernels
start = time.perf_counter()
kernels.load()
print(f"first compilation: {time.perf_counter() - start:.1f} s")
"""


def table(n: int) -> pd.DataFrame:
    rng = np.random.default_rng(n)
    x = pd.DataFrame(rng.normal(size=(n, 20))).add_prefix("v")
    return x.assign(y=np.sin(x["v0"]) + x["v1"] * x["v2"] + rng.normal(size=n))


def main() -> None:
    for command in (["-c", "import rashomon_dalex"], ["-m", "rashomon_dalex", "--help"]):
        seconds = typical(lambda c=command: subprocess.check_output([sys.executable, *c]))
        print(f"python {' '.join(command)}: {seconds:.2f} s")
    with tempfile.TemporaryDirectory() as empty:
        subprocess.run(
            [sys.executable, "-c", COMPILE], env=os.environ | {"NUMBA_CACHE_DIR": empty}, check=True
        )

    algorithms = ["GBM", "GLM", "StackedEnsemble"]
    rset = rd.automl(
        table(2000),
        "y",
        max_models=2,
        include_algos=algorithms,
        epsilon=np.inf,
        random_state=1,
        verbose=False,
    )
    rset.model_profile(verbose=False)
    process = psutil.Process()
    for n in (100_000, 1_000_000):
        data, done = table(n), threading.Event()
        used = [process.memory_info().rss]

        def watch(done: threading.Event = done, used: list[int] = used) -> None:
            while not done.wait(0.02):
                used.append(process.memory_info().rss)

        threading.Thread(target=watch).start()
        seconds, _ = timed(lambda d=data: rset.model_profile(data=d, N=None, verbose=False))
        done.set()
        extra = (max(used) - used[0]) / 1e6
        print(f"{len(rset)} models, {n:,} rows: {seconds:.1f} s, {extra:.0f} MB beyond the data")


if __name__ == "__main__":
    main()
