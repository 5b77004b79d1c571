"""Draw the figures of gallery.md into docs/figures/.

    python docs/make_gallery.py [SAVED_SET] [--only NAME ...]

Without a saved set it trains the default titanic AutoML. The figure "comparison" needs Chromium,
which takes the picture of dalex's plotly figure.
"""

import argparse
import io
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import dalex as dx
import h2o
import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from PIL import Image
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

import rashomon_dalex as rd

FOLDER = Path(__file__).parent / "figures"
LABELS = {
    "age": "Age (years)",
    "fare": "Fare (£)",
    "class": "Class",
}
THREE = {"variables": ["age", "fare", "class"], "labels": LABELS}
COMPARED = {"age": (10, 40), "sibsp": (0, 1), "parch": (0, 1)}
REFERENCE = {"age": 30, "gender": "male"}


def picture(figure, dpi=150, **options):
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=dpi, **options)
    plt.close(figure)
    return Image.open(image).convert("RGB")


def known_truth():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"x1": rng.uniform(-3, 3, 1500), "x2": rng.uniform(-2, 2, 1500)})
    data["y"] = 4 * np.sin(1.5 * data["x1"]) + data["x2"] ** 2 + rng.normal(0, 1.5, 1500)
    train, test = data[:1000], data[1000:]
    models = {f"GBM_{d}": GradientBoostingRegressor(max_depth=d, random_state=1) for d in (2, 3, 5)}
    for leaf in (5, 20):
        models[f"RF_{leaf}"] = RandomForestRegressor(min_samples_leaf=leaf, random_state=1)
    for model in models.values():
        model.fit(train[["x1", "x2"]], train["y"])
    profile = rd.RashomonSet(models, train, "y", test=test, epsilon=0.2).model_profile(band="range")
    truth = {"x1": lambda x: 4 * np.sin(1.5 * x), "x2": np.square}
    return profile.plot(truth=truth, center=True, scales="free")


def by_dalex(rset, profile):
    grid = {"age": profile.to_frame().query("variable == 'age'")["x"].to_numpy()}
    first, *rest = (
        explainer.model_profile(variable_splits=grid, random_state=0, verbose=False)
        for explainer in rset.explainers.values()
    )
    with tempfile.TemporaryDirectory() as folder:
        page, shot = Path(folder, "dalex.html"), Path(folder, "dalex.png")
        first.plot(rest, show=False).write_html(page)
        browser = shutil.which("chromium") or shutil.which("google-chrome") or "chromium-browser"
        flags = ["--headless", "--no-sandbox", "--hide-scrollbars", "--window-size=1000,560"]
        flags += [f"--screenshot={shot}", f"--user-data-dir={folder}/profile"]
        subprocess.run([browser, *flags, page.as_uri()], check=True, capture_output=True)
        return Image.open(shot).convert("RGB")


def by_h2o(rset):
    models = [explainer.model for explainer in rset.explainers.values()]
    rows = h2o.H2OFrame(rset.rows("test"), column_types={"survived": "enum"})
    plot = h2o.pd_multi_plot(models, rows, "age", best_of_family=False)
    return picture(plot.figure(), 80, bbox_inches="tight")


def comparison(rset, profile):
    pictures = {
        "dalex: first.plot(rest)": by_dalex(rset, profile),
        "H2O: pd_multi_plot(best_of_family=False)": by_h2o(rset),
        "rashomon_dalex: profile.plot()": picture(profile.plot(variables="age"), 220),
        "rashomon_dalex: profile.plot(members=True)": picture(
            profile.plot(members=True, variables="age"), 220
        ),
    }
    figure, axes = plt.subplots(2, 2, figsize=(10, 8), layout="constrained", height_ratios=[2, 3])
    for ax, (title, image) in zip(axes.flat, pictures.items(), strict=True):
        ax.imshow(image)
        ax.set(title=title, xticks=[], yticks=[], anchor="N")
    return figure


def figures(rset):
    profile = cache(rset.model_profile)
    shap = cache(lambda: rset.model_parts("shap"))
    passengers = dx.datasets.load_titanic().drop(columns="survived").iloc[[0, 3]]
    three = THREE["variables"]
    return {
        "titanic": lambda: profile().plot(percent=True),
        "members": lambda: profile().plot(members=True, letters=True, **THREE),
        "groups": lambda: rset.model_profile(variables=three, groups="gender").plot(**THREE),
        "overlay": lambda: profile().plot(profile("accumulated"), theme="grey", **THREE),
        "ice-sample": lambda: profile().plot(geom="ice", center=True, theme="drwhy", **THREE),
        "truth": known_truth,
        "forest": lambda: rset.model_contrast(values=COMPARED, groups="gender").plot(),
        "relative": lambda: profile().relative_to(REFERENCE, "odds_ratio").plot(),
        "surface": lambda: rset.model_profile(variables=[("age", "class")]).plot(labels=LABELS),
        "ice": lambda: rset.predict_profile(passengers, variables=three).plot(**THREE),
        "importance": lambda: rset.model_parts("conditional").plot(),
        "interactions": lambda: rset.model_interactions().plot(),
        "interaction-only": lambda: (
            rset.model_profile(variables=[("age", "gender")]).interaction_only().plot()
        ),
        "calibration": lambda: rset.model_diagnostics().plot(percent=True),
        "beeswarm": lambda: shap().plot(geom="beeswarm"),
        "contributions": lambda: rset.predict_parts(passengers).plot(),
        "performance": lambda: rset.model_performance().plot(),
        "prediction": lambda: rset.predict("test").plot(),
        "disagreement": lambda: profile().disagreement().plot(),
        "comparison": lambda: comparison(rset, profile()),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("saved_set", nargs="?")
    parser.add_argument("--only", nargs="+")
    arguments = parser.parse_args()
    plt.switch_backend("agg")
    if arguments.saved_set:
        rset = rd.load(arguments.saved_set)
    else:
        rset = rd.automl(dx.datasets.load_titanic(), "survived", random_state=1)
    FOLDER.mkdir(exist_ok=True)
    for name, draw in figures(rset).items():
        if name in (arguments.only or [name]):
            image = picture(draw(), 220 if name == "titanic" else 140)
            small = image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
            palette = np.reshape(small.getpalette(), (-1, 3))
            palette[small.getpixel((0, 0))] = 255  # quantizing tints the white background
            small.putpalette(palette.ravel().tolist())
            small.save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
