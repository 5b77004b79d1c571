"""ALE, ICE and permutation importance against a dalex loop, and SHAP against H2O's own.

python benchmarks/verbs.py titanic|SAVED_SET
"""

import sys

import h2o
from common import (
    column_types,
    dalex_profiles,
    grids_of,
    plain_explainers,
    stock_run,
    timed,
    typical,
)

ROUNDS = 1
ICE_ROWS = 10
SHAP_ROWS = 100


def main() -> None:
    rset = stock_run(sys.argv[1])
    rset.model_performance()  # puts a saved set's models on the server, without reading them
    reading, _ = timed(lambda: rset.engines)
    print(f"{len(rset)} models; reading them, once per set, took {reading:.2f} s")
    rows, test = rset.rows(N=1000), rset.rows("test")
    grids, x = grids_of(rset.model_profile(N=1000, band="bootstrap")), test.iloc[:, :-1]
    on_sample, on_test = plain_explainers(rset, rows), plain_explainers(rset, test)

    def contributions() -> None:
        background = rset.rows(N=100).iloc[:, :-1]
        explained, against = (
            h2o.H2OFrame(frame, column_types=column_types(x))
            for frame in (x[:SHAP_ROWS], background)
        )
        for explainer in on_test:
            explainer.model.predict_contributions(
                explained, background_frame=against, output_format="Compact", output_space=True
            ).as_data_frame()

    contests = {
        "ALE": (
            lambda: rset.model_profile("accumulated", N=1000, verbose=False),
            lambda: dalex_profiles(on_sample, grids, type="accumulated"),
        ),
        "ICE": (
            lambda: rset.predict_profile(x[:ICE_ROWS]),
            lambda: [
                e.predict_profile(x[:ICE_ROWS], variable_splits=grids, verbose=False)
                for e in on_test
            ],
        ),
        "permutation": (
            lambda: rset.model_parts(data="test", B=ROUNDS, verbose=False),
            lambda: [explainer.model_parts(B=ROUNDS, N=None) for explainer in on_test],
        ),
        "SHAP": (lambda: rset.predict_parts(x[:SHAP_ROWS], verbose=False), contributions),
    }
    for name, (ours, theirs) in contests.items():
        seconds, baseline = typical(ours), timed(theirs)[0]
        print(
            f"{name}: ours {seconds:.3f} s, baseline {baseline:.1f} s: {baseline / seconds:.0f} "
            f"times; {baseline / (seconds + reading):.1f} times with the reading",
            flush=True,
        )


if __name__ == "__main__":
    main()
