"""Nothing overlaps and nothing is cut off, on tables chosen to be awkward."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import rashomon_dalex as rd

LONG = "systolic_blood_pressure_at_the_second_follow_up_visit_in_millimetres_of_mercury"
MONEY = r"$ per m_2 in $\frac{a} 5%"
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def awkward_data(n=400):
    rng = np.random.default_rng(0)
    departments = [
        f"Department of {name} and related conditions" for name in ("heart", "skin", "eyes")
    ]
    return pd.DataFrame(
        {
            LONG: rng.normal(130, 15, n),
            MONEY: rng.uniform(1e6, 9e6, n),
            "_day": pd.Timestamp("2021-03-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
            "tiny": rng.uniform(0, 3e-6, n),
            "region": rng.choice([f"Region {number:02}" for number in range(30)], n),
            "ward": rng.choice(departments, n),
            "price band": rng.choice(["$0-$9", "$10_$99", "_none"], n),
        }
    )


def fitted_set(data, y, models):
    texts, numbers = (list(data.select_dtypes(kind)) for kind in ("object", "number"))
    pipelines = {}
    for label, model in models.items():
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        columns = make_column_transformer((encoder, texts), (StandardScaler(), numbers))
        pipelines[label] = make_pipeline(columns, model).fit(data[:300], y[:300])
    return rd.RashomonSet(pipelines, data[:300], y[:300], test=(data[300:], y[300:]), epsilon=50)


def awkward_set():
    data = awkward_data()
    y = 900 * data[LONG] + data[MONEY] / 200 + 2e4 * (data["price band"] == "_none")
    y += np.random.default_rng(1).normal(0, 9e3, len(data))
    tree = DecisionTreeRegressor(max_depth=4, random_state=0)
    models = {"_ridge $1$": Ridge(), "tree": tree, "stiff": Ridge(80)}
    return fitted_set(data, y.rename("cost in $ of $x_1$ over the whole stay"), models)


def classes_set():
    data = awkward_data()[[LONG, "tiny", "price band"]].rename(columns={LONG: "pressure"})
    noise = np.random.default_rng(1).normal(0, 8, len(data))
    y = pd.qcut(data["pressure"] + noise, 3, ["low", "$mid$", "high"]).astype(str).rename("risk")
    models = {"logit": LogisticRegression(), "stiff": LogisticRegression(C=0.02)}
    models["tree"] = DecisionTreeClassifier(min_samples_leaf=40, random_state=0)
    return fitted_set(data, y, models)


def many_variables(count):
    x = np.linspace(0, 1, 11)
    curves = [
        pd.DataFrame(
            {
                "_vname_": f"variable_{j}",
                "_label_": label,
                "_x_": x * 3.0 ** (j % 12),
                "_yhat_": slope * np.sin(j * x),
            }
        )
        for label, slope in {"a": 1, "b": 1.2, "c": 0.7}.items()
        for j in range(count)
    ]
    return rd.RashomonProfile.from_profiles([pd.concat(curves)])


def visible_texts(figure):
    texts = [text for legend in figure.legends for text in legend.get_texts()]
    for ax in [*figure.axes, *(child for parent in figure.axes for child in parent.child_axes)]:
        texts += [ax.title, ax._left_title, *ax.texts]
        for axis in (ax.xaxis, ax.yaxis):
            low, high = sorted(axis.get_view_interval())
            ticks = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
            texts += [
                axis.label,
                *(label for tick in ticks for label in (tick.label1, tick.label2)),
            ]
    return [text for text in texts if text.get_visible() and text.get_text()]


def outline(text):
    """The text's own rectangle, turned as it is drawn."""
    box, angle = text.get_window_extent(), text.get_rotation()
    text.set_rotation(0)
    half = text.get_window_extent().size / 2 - 0.5
    text.set_rotation(angle)
    corners = half * [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]
    return Path(Affine2D().rotate_deg(angle).transform(corners) + box.get_points().mean(axis=0))


def faults(figure):
    figure.draw_without_rendering()
    texts = [(text.get_text(), outline(text), text) for text in visible_texts(figure)]
    boxes = [(words, shape, shape.get_extents(), text) for words, shape, text in texts]
    found = [
        f"cut off: {words}"
        for words, _, box, _ in boxes
        if (box.min < 0).any() or (box.max > figure.bbox.max).any()
    ]
    ends = np.array([box.extents for *_, box, _ in boxes])
    is_near = (ends[:, None, :2] < ends[None, :, 2:]).all(axis=2)
    for a, b in np.argwhere(np.triu(is_near & is_near.T, 1)):
        if boxes[a][1].intersects_path(boxes[b][1]):
            found.append(f"overlap: {boxes[a][0]} and {boxes[b][0]}")
    for ax in figure.axes:
        on_panel = [
            words for words, _, box, text in boxes if text not in ax.texts and box.overlaps(ax.bbox)
        ]
        found += [f"on a panel: {words}" for words in on_panel]
    return found + [
        "panels overlap" for a, b in combinations(figure.axes, 2) if a.bbox.overlaps(b.bbox)
    ]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def results():
    rset, classes, rows = awkward_set(), classes_set(), awkward_data()[:2]
    few = {"N": 20, "verbose": False}
    return {
        "profile": rset.model_profile(grid_points=11, **few),
        "groups": classes.model_profile(variables="pressure", groups="price band", **few),
        "surface": rset.model_profile(
            variables=[("region", "_day"), (MONEY, LONG)], grid_points=4, **few
        ),
        "ice": rset.predict_profile(rows, variables=[MONEY, "price band"], grid_points=11),
        "importance": rset.model_parts(data="both", B=1, **few),
        "shap": classes.model_parts("shap", **few),
        "contributions": rset.predict_parts(rows, N=3, verbose=False),
        "performance": rset.model_performance(),
        "prediction": classes.predict("test"),
        "few predictions": rset.predict(rows),
        "disagreement": rset.model_profile(variables=LONG, **few).disagreement(2),
    }


CASES = [
    ("profile", {"letters": True, "members": True}),
    ("profile", {"width": "single", "theme": "grey", "geom": "ice"}),
    ("profile", {"width": 140, "theme": "drwhy", "scales": "free", "font_size": 10}),
    ("profile", {"variables": "region"}),
    ("profile", {"variables": "_day", "width": 50, "height": 70}),
    ("groups", {"letters": True}),
    ("surface", {"letters": True}),
    ("ice", {"theme": "grey"}),
    ("importance", {}),
    ("shap", {"geom": "beeswarm"}),
    ("contributions", {"letters": True}),
    ("performance", {"width": "single", "theme": "drwhy"}),
    ("prediction", {}),
    ("few predictions", {}),
    ("disagreement", {}),
]


@pytest.mark.parametrize(("name", "options"), CASES, ids=str)
def test_awkward_names_levels_and_dates_fit(results, name, options):
    assert faults(results[name].plot(**options)) == []


@pytest.mark.parametrize(("count", "millimetres"), [(1, 89), (40, 183)])
def test_any_number_of_variables_fits(count, millimetres):
    figure = many_variables(count).plot()
    assert len(figure.axes) == count
    assert figure.get_figwidth() * 25.4 == pytest.approx(millimetres)
    assert faults(figure) == []
    assert figure.get_figheight() * 25.4 <= 247


def test_the_check_sees_overlap_and_clipping():
    figure = many_variables(2).plot()
    figure.set_size_inches(1.5, 1)
    assert {fault.split(":")[0] for fault in faults(figure)} >= {"cut off", "overlap"}


def test_names_are_shown_whole_and_as_typed(results):
    figure = results["profile"].plot()
    figure.draw_without_rendering()
    texts = visible_texts(figure)
    shown = {"".join(text.get_text().split()) for text in texts}
    wanted = [
        LONG,
        MONEY,
        "$0-$9",
        "_none",
        "Region 29",
        "Best model (_ridge $1$)",
        "2022",
        "2,000,000",
    ]
    assert [name for name in wanted if "".join(name.split()) not in shown] == []
    assert not any(text.get_parse_math() for text in texts if "$" in text.get_text())


def test_thinned_ticks_keep_zero():
    figure = many_variables(1).plot(width=30, legend=False)
    (ax,) = figure.axes
    for low in np.arange(-5.5, -1.5, 0.25):
        ax.set_xlim(low, 4.2)
        assert 0 in ax.get_xticks()


def test_a_figure_too_small_says_so(results):
    with pytest.raises(rd.InputError, match="do not fit in that height"):
        results["profile"].plot(height=30)
    with pytest.warns(rd.RashomonWarning, match="names overlap"):
        results["profile"].plot(variables="region", height=60)
