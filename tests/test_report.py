"""The HTML report: its numbers and sentences, and its behaviour in a real browser."""

import json
import re
from html import unescape

import dalex as dx
import h2o
import numpy as np
import pandas as pd
import pytest
from h2o.estimators import H2OGradientBoostingEstimator
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import server
from rashomon_dalex.presentation.report import steps

SCRIPT = "<script>"
LEVELS = ["</script><img src=x onerror=alert(1)>", "<b>a&amp;</b>", "{{ 1 + 1 }} %{y}"]
SLOPES = {"<i>exact</i>": 2.0, "steep": 2.3, "shallow": 1.4, "backwards": -1.0}


class Formula:
    """A model that is all in its predict function."""


def line_models(slopes, train, test, **options):
    """Models whose curves are known: `slope` times the column SCRIPT, plus 1 at one level."""

    def explainer(slope, label):
        def predict(_, x):
            return (slope * x[SCRIPT] + (x["kind"] == LEVELS[1])).to_numpy()

        x, y = train.drop(columns="y"), train["y"]
        return dx.Explainer(Formula(), x, y, predict, label=label, verbose=False)

    models = [explainer(slope, label) for label, slope in slopes.items()]
    return rd.RashomonSet(models, train, "y", test=test, **options)


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            SCRIPT: rng.uniform(0, 1, 300),
            "kind": rng.choice(LEVELS, 300),
            "day": pd.Timestamp("2024-01-01", tz="Asia/Tokyo")
            + pd.to_timedelta(rng.integers(0, 15, 300), "D"),
        }
    )
    frame["y"] = 2 * frame[SCRIPT] + (frame["kind"] == LEVELS[1]) + rng.normal(0, 0.1, 300)
    return frame[:200], frame[200:]


@pytest.fixture(scope="module")
def lines(rows):
    return line_models(SLOPES, *rows, epsilon=2.2)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a set's report, and fails the test on any request, console message or dialog."""
    page, events = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.set_default_timeout(300_000)  # a busy machine is no failure
    path = tmp_path / "report.html"
    page.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: events.append(str(what)))

    def open_report(rset, **options):
        page.goto(rset.report(path, verbose=False, **options).as_uri())
        return drawn(page)

    yield open_report
    page.close()
    assert events == []


def drawn(page):
    page.wait_for_selector("#panels[aria-busy=false]")
    return page


def traces(page, panel, kind):
    return page.evaluate(
        "([panel, kind]) => document.querySelectorAll('.chart')[panel].data"
        ".filter(t => t.meta.kind === kind).map(t => ({x: t.x, y: t.y}))",
        [panel, kind],
    )


def point_at(page, panel, x, y):
    chart = page.locator(".chart").nth(panel)
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    left, top = chart.evaluate(
        "(chart, [x, y]) => { const {xaxis, yaxis} = chart._fullLayout;"
        "return [xaxis._offset + xaxis.d2p(x), yaxis._offset + yaxis.d2p(y)] }",
        [x, y],
    )
    box = chart.bounding_box()
    page.mouse.move(box["x"] + left, box["y"] + top)
    return page.locator("#tooltip")


def written(rset, folder, **options):
    """The data and the findings of a report, without a browser."""
    html = rset.report(folder / "r.html", overwrite=True, verbose=False, **options).read_text(
        "utf-8"
    )
    data = re.search(r'<script id="data"[^>]*>(.*?)</script>', html)[1]
    return json.loads(data), unescape(html[: html.index('<script id="data"')])


def check_every_step(rset, data, **options):
    for index, step in enumerate(data["steps"]):
        other = rset.with_epsilon(float(step["epsilon"].replace("∞", "inf")))
        profile = other.model_profile(verbose=False, **options)
        assert (step["size"], step["band"]) == (len(other), profile.info["members_band"]["name"])
        shown = np.array([step["estimate"], step["lower"], step["upper"]], float).T
        expected = profile.to_frame()[["estimate", "members_low", "members_high"]]
        np.testing.assert_allclose(shown, expected, 0, 0 if index == data["own"] else 1e-5)


def test_pointing_at_a_curve_names_its_model(opened, lines):
    page = opened(lines)
    steep = traces(page, 0, "member")[0]
    tooltip = point_at(page, 0, steep["x"][90], steep["y"][90])
    tooltip.wait_for()
    name, _, where, value, *bands = tooltip.inner_text().splitlines()
    assert "confidence band" in bands[0] and "disagreement" in bands[1]
    share = (lines.rows()["kind"] == LEVELS[1]).mean()
    assert (name, where) == ("steep", f"{SCRIPT} = {steep['x'][90]:.4g}")
    assert value == f"Predicted y: {2.3 * steep['x'][90] + share:.3f}"
    widths = "paths => paths.map(path => getComputedStyle(path).strokeWidth)"
    assert page.locator(".tracemember1s0 .js-line").evaluate_all(widths) == ["2.4px"] * 2


def test_the_control_changes_the_set_and_its_band(opened, lines):
    page = opened(lines)
    assert page.inner_text("#chosen") == "ε = 2.2: 2 of 4 models"
    page.press("#epsilon", "End")
    everything = lines.with_epsilon(np.inf).model_profile(variables=SCRIPT)
    table = everything.to_frame()
    assert len(traces(drawn(page), 0, "member")) == 4
    outline = [*table["members_high"], *table["members_low"][::-1]]
    np.testing.assert_allclose(traces(page, 0, "band")[0]["y"], outline, atol=1e-5)
    assert everything.info["members_band"]["name"] in page.inner_text("#legend")
    assert "Set: 4 of 4 models" in page.inner_text("#set")
    assert page.locator("#leaderboard .outside").count() == 0

    page.press("#epsilon", "Home")
    assert traces(drawn(page), 0, "band") == [] and "admits a second" in page.inner_text("#set")
    page.click("#reset")
    assert page.locator("#leaderboard .outside").count() == 2
    page.uncheck("#members")
    assert len(traces(drawn(page), 0, "member")) == 1


def test_names_stay_text_and_dates_keep_their_zone(opened, lines):
    page = opened(lines, groups="kind")
    assert page.locator("#panels h3").all_inner_texts() == [SCRIPT, "kind", "day"]
    ticks = page.locator(".chart").nth(1).locator(".xtick text").all_text_contents()
    assert ticks == ["</script><i…=alert(1)>", *LEVELS[1:]]
    assert f"kind = {LEVELS[0]}" in page.inner_text("#legend")
    assert "Best: <i>exact</i>," in page.inner_text("#set")
    assert f"kind = {LEVELS[1]}" in page.inner_text("#findings")
    assert (
        page.locator("img:not([src^=data]), body b").count() == 0
        and page.locator("script").count() == 3
    )
    assert all(x.endswith("T00:00:00") for x in traces(page, 2, "mean")[0]["x"])


def test_classes_and_groups_get_their_own_curves(opened):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"a": rng.normal(size=300), "g": rng.integers(2, size=300)})
    frame["y"] = np.array(["lo", "mid", "up"])[np.digitize(frame["a"], [-0.5, 0.5])]
    train, test = frame[:200], frame[200:]
    models = {f"C{c}": LogisticRegression(C=c).fit(train[["a", "g"]], train["y"]) for c in (1, 5)}
    rset = rd.RashomonSet(models, train, "y", test=test, epsilon=np.inf)
    page = opened(rset, variables="a", groups="g")
    assert page.locator("#panels h3").all_inner_texts()[2] == "a (class up)"
    table = rset.model_profile(variables="a", groups="g").to_frame()
    expected = table[(table["class"] == "up") & (table["group"] == "1")]["estimate"]
    assert traces(page, 2, "mean")[1]["y"] == list(expected)
    for group in "01":
        assert re.search(rf"with g = {group}, P\(y = (lo|up)\)", page.inner_text("#findings"))


def test_one_model_with_forty_variables(opened):
    frame = pd.DataFrame(np.random.default_rng(2).normal(size=(120, 40)))
    y = frame[7].rename("y")
    model = LinearRegression().fit(frame[:80], y[:80])
    rset = rd.RashomonSet([model], frame[:80], y[:80], test=(frame[80:], y[80:]))
    page = opened(rset, grid_points=5)
    assert page.locator(".chart .tracemeans0 .js-line").count() == 40
    assert page.is_disabled("#epsilon") and "the model relies most on “7”" in page.inner_text(
        "main"
    )


@pytest.fixture(scope="module")
def trained(titanic):
    small = {"max_models": 2, "nfolds": 2, "include_algos": ["GLM", "GBM"], "verbose": False}
    return rd.automl(titanic[::3], "survived", epsilon=0.2, random_state=1, **small)


@pytest.mark.parametrize("options", [{}, {"estimator": "corrected", "simultaneous": True}])
def test_the_band_for_the_truth_stays_when_epsilon_moves(opened, trained, options):
    page = opened(trained, variables="age", **options)
    expected = trained.model_profile(variables="age", **options or {"band": "total"})
    table, name = expected.to_frame(), expected.info["band"]["name"]
    assert traces(page, 0, "total")[0]["y"] == [*table["conf_high"], *table["conf_low"][::-1]]
    line = traces(page, 0, "corrected" if options else "mean")[0]["y"]
    np.testing.assert_allclose(line, table["estimate"], 1e-12)
    around = "corrected profile" if options else "profile"
    assert f"Quote the pale band: the {name}, around the {around}." in page.inner_text("#profiles")
    assert ("not for all curves together" in page.inner_text("#profiles")) == bool(options)
    assert name in page.inner_text("#legend") and "bootstrap band" in page.inner_text("#legend")
    page.press("#epsilon", "Home")
    assert traces(drawn(page), 0, "total")[0]["y"][0] == table["conf_high"][0]
    assert "stays that of the report’s own ε" in page.inner_text("#profiles")


def test_a_profile_without_a_total_band_says_so(trained, tmp_path):
    data, text = written(trained, tmp_path, variables="age", type="conditional")
    assert data["total"] is None and "No confidence band is possible: only partial" in text


def test_an_automl_set(opened, trained):
    page = opened(trained, variables=["gender", "age"], N=200)
    expected = trained.model_profile(variables=["gender", "age"], N=200).to_frame()
    assert traces(page, 0, "mean")[0]["y"] == list(expected["estimate"][:2])
    text = page.inner_text("main")
    assert "rely most on “gender”" in text and "can be repeated exactly: with the seed 1" in text
    assert trained.model_contrast("gender", verbose=False).sentences()[0] in text


@pytest.mark.parametrize(
    "options",
    [{}, {"type": "accumulated", "groups": "kind", "band": "quantile", "level": 0.8, "N": 90}],
)
def test_each_step_is_the_profile_at_its_epsilon(lines, tmp_path, options):
    data, _ = written(lines, tmp_path, **options)
    assert [step["size"] for step in data["steps"]] == [1, 2, 3, 4] and data["own"] == 1
    check_every_step(lines, data, **options)


def test_a_slow_model_outside_the_set_does_not_shrink_its_sample(post_data, tmp_path):
    train, test = post_data
    x, y = train.drop(columns="y"), train["y"]
    models = {
        f"tree{d}": RandomForestRegressor(2, max_depth=d, random_state=0).fit(x, y) for d in (5, 6)
    }
    models["slow"] = dx.Explainer(Formula(), x, y, lambda _, x: x["x2"].to_numpy(), verbose=False)
    rset = rd.RashomonSet(models, train, "y", test=test, epsilon=0.2)
    data, text = written(rset, tmp_path, variables="x1")
    rows = re.findall(r"Rows: (.*) training", text)
    assert rows == ["2,000", "2,000", "a sample of 1,000 of 2,000"]
    check_every_step(rset, data, variables="x1")


def test_many_sets_are_thinned_and_ties_are_one_step(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "MOST_STEPS", 5)
    slopes = {f"m{i}": 2.1 + i / 10 for i in range(11)} | {"twin": 2.1}
    rset = line_models(slopes, *rows, epsilon=0.1, epsilon_type="absolute")
    data, text = written(rset, tmp_path, variables=SCRIPT)
    sizes = [step["size"] for step in data["steps"]]
    assert (sizes[0], sizes[data["own"]], sizes[-1]) == (2, len(rset), 12)
    assert f"stops at {len(sizes)} of the 11 distinct sets" in text
    check_every_step(rset, data, variables=SCRIPT)


def test_a_model_that_fails_outside_the_set_ends_the_control(rows, tmp_path):
    def fragile(_, x):
        return np.where(x[SCRIPT] == 0.5, np.nan, 1.5)

    train, test = rows
    models = {
        "good": dx.Explainer(Formula(), predict_function=lambda _, x: 2 * x[SCRIPT], verbose=False),
        "fragile": dx.Explainer(Formula(), predict_function=fragile, verbose=False),
    }
    rset = rd.RashomonSet(models, train, "y", test=test, epsilon=0)
    data, text = written(rset, tmp_path, variable_splits={SCRIPT: [0.1, 0.5]})
    assert len(data["steps"]) == 1 and "outside it failed: fragile predicted NaN" in text


def test_findings_carry_the_intervals_of_the_verbs(lines, tmp_path):
    _, text = written(lines, tmp_path, labels={SCRIPT: "Dose"})
    findings = text[: text.index('id="terms"')]
    assert "2 of 4 models that score within 220% of the best" in findings
    contrast = lines.model_contrast(SCRIPT, verbose=False).with_labels({SCRIPT: "Dose"})
    assert contrast.sentences()[0] in findings and "from Dose" in findings
    assert re.search(r"rely most on “Dose”: shuffling it raises RMSE by [\d.]+ \(95% CI", findings)
    assert "“day”" not in findings and "have no interaction" in findings
    assert re.search(r"calibration slope is 0\.9\d+ \(95% CI", findings)
    assert "trained outside this package" in text


def test_findings_claim_no_agreement_or_interaction_that_the_rows_deny(formula_set, tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.uniform(-1, 1, (600, 2)), columns=["a", "b"])
    data["y"] = 3 * data["a"] ** 2 + rng.normal(0, 0.3, 600)
    functions = {
        "false": lambda x: 3 * x["a"] ** 2 + x["a"] * x["b"] / 3,
        "flat": lambda x: 1 + 0 * x["b"],
    }
    _, text = written(formula_set(functions, data), tmp_path, grid_points=9)
    assert "Not every model ranks it first" in text and "Held-out rows do not confirm it" in text
    assert "Over “a”" not in text  # the flat model widens the band
    _, text = written(formula_set(functions, data, epsilon=0), tmp_path, grid_points=9)
    assert "Over “a”, the curve falls and then rises" in text and "Over “b”" not in text


def test_no_two_of_many_groups_share_a_colour(opened, lines):
    page = opened(lines, variables=SCRIPT, groups="day", grid_points=2)
    colours = page.evaluate(
        "document.querySelector('.chart').data"
        ".filter(t => t.meta.kind === 'mean').map(t => t.line.color)"
    )
    assert len(set(colours)) == len(colours) == 15


def test_a_set_without_test_rows_says_whose_importance_it_shows(post_data, tmp_path):
    server.working_connection()
    train = post_data[0][:300]
    frame = h2o.H2OFrame(train)
    models = [H2OGradientBoostingEstimator(ntrees=n, nfolds=2, seed=1) for n in (4, 5)]
    for model in models:
        model.train(y="y", training_frame=frame)
    _, text = written(rd.RashomonSet(models, train, "y"), tmp_path, variables=["x1", "x5"])
    h2o.remove([*models, frame])
    assert "by cross-validation" in text and "on 300 training rows and with no interval" in text
    assert "noise that a model has memorised looks important" in text


def test_a_report_replaces_no_file_and_leaves_none_when_it_fails(lines, tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(FileExistsError):
        lines.report(tmp_path / "mine.html")
    with pytest.raises(rd.InputError, match="single variables"):
        lines.report(tmp_path / "new.html", variables=[(SCRIPT, "kind")])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_an_excluded_model_is_listed_and_no_step_admits_it(formula_set, tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.uniform(0.05, 0.95, 1200)})
    data["y"] = (rng.random(1200) < data["x"]).astype(int)
    models = {"exact": lambda f: f["x"], "far_off": lambda f: f["x"] / 20}
    rset = formula_set(models | {"flatter": lambda f: 0.05 + 0.9 * f["x"]}, data)
    assert set(rset.entry_epsilons.index) == {"exact", "flatter"}
    shown, text = written(rset, tmp_path, grid_points=5)
    assert max(step["size"] for step in shown["steps"]) == 2
    assert re.search(r">far_off</td>.*never: .*<td>no</td>", text)
    assert "Excluded at any ε" in text


def test_a_set_that_may_be_noise_states_no_findings(formula_set, tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "y"])
    rset = formula_set({"up": lambda f: 0.1 * f["a"], "more": lambda f: 0.2 * f["a"]}, data)
    assert rset.info["beats_null"] is False
    _, text = written(rset, tmp_path, grid_points=5)
    assert "this report states no findings" in text
    assert "Adjusted for" not in text and "rely most on" not in text


def test_the_confidence_band_stops_where_no_row_informs_it(opened, formula_set):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.choice([0.0, 1, 7, 8], 600)})
    data["y"] = data["x"] + rng.normal(0, 0.3, 600)
    rset = formula_set({"exact": lambda f: f["x"], "steep": lambda f: 1.01 * f["x"]}, data)
    page = opened(rset, variable_splits={"x": [0, 1, 4, 7, 8]})
    (outline,) = traces(page, 0, "total")
    assert outline["x"] == [0, 1, 1, 0, None, 7, 8, 8, 7]
