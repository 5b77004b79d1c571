"""Partial dependence over 400,000 rows by 20 columns, against woodelf's exact `woodelf_pdp`.

pip install woodelf-explainer; python benchmarks/many_rows.py
"""

import numpy as np
import pandas as pd
from common import timed, typical
from woodelf.pdp import woodelf_pdp
from xgboost import XGBRegressor

import rashomon_dalex as rd

N_ROWS, N_TEST = 400_000, 10_000


def main() -> None:
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(N_ROWS, 20))).add_prefix("v")
    y = np.sin(x.iloc[:, :10]).sum(axis=1) + x["v10"] * x["v11"] + rng.normal(size=N_ROWS)
    train, test = (x[N_TEST:], y[N_TEST:].rename("y")), (x[:N_TEST], y[:N_TEST])
    model = XGBRegressor(n_estimators=100, max_depth=6).fit(*train)
    rset = rd.RashomonSet([model], *train, test=test)

    def theirs():
        return woodelf_pdp(model, x, k=101, percentiles=(0.01, 0.99), centered=False, verbose=False)

    curves, grids = theirs()
    their_time = typical(theirs)

    def ours():
        splits = {name: grids[name].to_numpy() for name in x}
        return rset.model_profile(N=None, variable_splits=splits, band="bootstrap", verbose=False)

    first, profile = timed(ours)
    later = typical(ours)
    found = profile.to_frame().groupby("variable")["estimate"]
    gap = max(np.abs(found.get_group(name).to_numpy() - curves[name]).max() for name in curves)
    print(
        f"woodelf {their_time:.2f} s; ours {first:.2f} s, then {later:.2f} s; largest gap {gap:.0e}"
    )
    print(f"{their_time / first:.1f} and {their_time / later:.1f} times faster")


if __name__ == "__main__":
    main()
