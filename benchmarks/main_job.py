"""Time and peak memory of the main job, from a table to a figure, with the defaults.

python benchmarks/main_job.py 100000             # a pandas frame; or with --backend fast
python benchmarks/main_job.py 3000000 --cluster  # an H2OFrame, with N=None too
"""

import argparse
import tempfile
import threading
from pathlib import Path

import psutil
from common import timed

import rashomon_dalex as rd
from rashomon_dalex.studies.scenarios import paper_scenario

BATCH = 100_000


def on_cluster(scenario, n: int, folder: Path):
    """Written in pieces, so that Python never holds the table."""
    import h2o

    from rashomon_dalex.backends.h2o import server

    for seed in range(n // BATCH):
        scenario.sample(seed, BATCH).to_csv(folder / f"{seed}.csv", index=False)
    server.connection()
    h2o.no_progress()
    return h2o.import_file(str(folder))


def watch(peaks: dict[str, int], done: threading.Event) -> None:
    python = psutil.Process()
    while not done.wait(0.1):
        servers = [child for child in python.children(recursive=True) if child.name() == "java"]
        for name, process in (("Python", python), *(("H2O", server) for server in servers)):
            peaks[name] = max(peaks.get(name, 0), process.memory_info().rss)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("rows", type=int)
    parser.add_argument("--cluster", action="store_true")
    parser.add_argument("--backend", default="h2o")
    parser.add_argument("--plan", choices=["quick", "stock"])
    options = parser.parse_args()
    scenario, peaks, done = paper_scenario(1, 4, "regression"), {}, threading.Event()
    threading.Thread(target=watch, args=(peaks, done), daemon=True).start()
    with tempfile.TemporaryDirectory() as name:
        folder, times = Path(name), {}
        if options.cluster:
            data = on_cluster(scenario, options.rows, folder)
        else:
            data = scenario.sample(n=options.rows)
        training = {"backend": options.backend, "random_state": 1, "verbose": False}
        training |= {"plan": options.plan} if options.plan else {}
        times["automl"], rset = timed(lambda: rd.automl(data, "y", **training))
        times["profile"], profile = timed(lambda: rset.model_profile(verbose=False))
        times["figure"], _ = timed(lambda: profile.plot(path=folder / "profile.pdf"))
        if options.cluster:
            times["N=None"], _ = timed(lambda: rset.model_profile(N=None, verbose=False))
    done.set()
    print(rset, profile.distance_to(scenario.truth()).mean(), sep="\n")
    print(", ".join(f"{step} {seconds:.1f} s" for step, seconds in times.items()))
    print(", ".join(f"{name} {size / 1e9:.2f} GB" for name, size in peaks.items()))


if __name__ == "__main__":
    main()
