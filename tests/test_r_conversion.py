"""Frames and results between Python and a real R."""

import datetime as dt
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import r_bridge
from r_bridge.embedded import call
from rashomon_dalex import InputError, RashomonProfile

texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=6)
moments = st.datetimes(dt.datetime(1900, 1, 1), dt.datetime(2100, 1, 1))


@st.composite
def columns(draw, n):
    def some(values):
        return [draw(values), *draw(st.lists(st.none() | values, min_size=n - 1, max_size=n - 1))]

    def nullable(values, plain, masked):
        return pd.Series(values, dtype=masked if None in values else plain)

    kind = draw(st.sampled_from(["float", "int", "bool", "text", "factor", "date", "time", "zone"]))
    if kind == "float":
        return pd.Series(some(st.floats()), dtype=float)
    if kind == "int":
        return nullable(some(st.integers(1 - 2**31, 2**31 - 1)), "int64", "Int64")
    if kind == "bool":
        return nullable(some(st.booleans()), "bool", "boolean")
    if kind == "text":
        return pd.Series(some(texts | st.just("NA")), dtype=object)
    if kind == "factor":
        levels = draw(st.lists(texts, min_size=1, max_size=4, unique=True))
        return pd.Series(pd.Categorical(some(st.sampled_from(levels)), levels, draw(st.booleans())))
    dates = pd.Series(some(moments), dtype="datetime64[us]")
    if kind == "zone":
        return dates.dt.tz_localize("UTC").dt.tz_convert("Europe/Warsaw")
    return dates.dt.normalize() if kind == "date" else dates


@st.composite
def frames(draw):
    n = draw(st.integers(1, 5))
    names = draw(st.lists(texts, min_size=1, max_size=5, unique=True))
    frame = pd.DataFrame({name: draw(columns(n)) for name in names})
    index = st.permutations(range(n)) | st.lists(texts, min_size=n, max_size=n, unique=True)
    return frame.set_axis(draw(st.just(frame.index) | index))


def is_in_r(value, code):
    return call(f"function(x) identical(x, {code})", value)[0]


@given(frames())
def test_a_frame_survives_the_round_trip(frame):
    back = r_bridge.from_r(r_bridge.to_r(frame))
    pd.testing.assert_frame_equal(back, frame, check_exact=True)


WRITTEN_IN_R = r"""data.frame(
    "gr\u00f6\u00dfe (m\u00b2)" = c(1.5, NA), `a-b` = c(NA, 2L),
    ok = c(NA, TRUE), text = c("NA", NA),
    size = ordered(c("mid", NA), c("low", "mid", "high")), day = as.Date(c("2024-02-29", NA)),
    at = as.POSIXct(c(NA, "2024-07-01 12:30:00"), tz = "Europe/Warsaw"), check.names = FALSE
)"""
WRITTEN_IN_PYTHON = pd.DataFrame(
    {
        "größe (m²)": [1.5, np.nan],
        "a-b": pd.array([None, 2], "Int64"),
        "ok": pd.array([None, True], "boolean"),
        "text": ["NA", None],
        "size": pd.Categorical(["mid", None], ["low", "mid", "high"], ordered=True),
        "day": pd.to_datetime(["2024-02-29", None]).as_unit("us"),
        "at": pd.DatetimeIndex([None, "2024-07-01 12:30"], tz="Europe/Warsaw").as_unit("us"),
    }
)


def test_each_direction_gives_what_one_would_write_by_hand():
    assert is_in_r(r_bridge.to_r(WRITTEN_IN_PYTHON), WRITTEN_IN_R)
    from_r = r_bridge.from_r(call(f"function() {WRITTEN_IN_R}"))
    pd.testing.assert_frame_equal(from_r, WRITTEN_IN_PYTHON)


def test_arrow_dtypes_give_the_plain_frame():
    plain = WRITTEN_IN_PYTHON.drop(columns="size")
    arrow = plain.convert_dtypes(dtype_backend="pyarrow")
    assert call("identical", r_bridge.to_r(arrow), r_bridge.to_r(plain))[0]


def test_an_index_that_r_cannot_hold_becomes_a_column():
    repeated = pd.DataFrame({7: [1.0, 2.0]}, [5, 5])
    expected = "data.frame(index = c(5L, 5L), `7` = c(1, 2), check.names = FALSE)"
    assert is_in_r(r_bridge.to_r(repeated), expected)


def test_r_only_types():
    code = r"""function() data.frame(
        big = I(structure(c(5e-324, -0), class = "integer64")),
        wait = as.difftime(c(1.5, NA), units = "hours"), level = addNA(factor(c("a", NA))),
        latin = iconv(c("\u00e9", "e"), "UTF-8", "latin1")
    )"""
    frame = r_bridge.from_r(call(code))
    assert frame["big"].tolist() == [1, pd.NA]
    assert frame["wait"].tolist() == [pd.Timedelta(minutes=90), pd.NaT]
    assert frame["level"].isna().tolist() == [False, True]
    assert frame["latin"].tolist() == ["é", "e"]


def test_large_integers_are_exact_or_refused():
    exact = pd.DataFrame({"n": [-(2**31), 2**53]})
    assert is_in_r(r_bridge.to_r(exact), "data.frame(n = c(-2^31, 2^53))")
    with pytest.raises(InputError, match="'n' holds 9007199254740993"):
        r_bridge.to_r(pd.DataFrame({"n": [2**53 + 1]}))


def test_columns_without_a_counterpart_are_refused_by_name():
    with pytest.raises(InputError, match="Column 'mixed'"):
        r_bridge.to_r(pd.DataFrame({"mixed": [1, "a"]}))
    with pytest.raises(InputError, match="Column 'nested'"):
        r_bridge.from_r(call("function() data.frame(nested = I(list(1, 2:3)))"))


@pytest.fixture(scope="module")
def profile():
    """Two members, 1 apart. `b` needs `low` before the levels that `a` has shown first."""
    grid = {"_vname_": ["a", "a", "b", "b", "b"], "_x_": ["mid", "high", "low", "mid", "high"]}
    curves = [
        pd.DataFrame({**grid, "_label_": f"m{k}", "_yhat_": np.arange(5.0) + k}) for k in (0, 1)
    ]
    return RashomonProfile.from_profiles(curves, band="range")


def test_a_result_survives_the_round_trip(profile):
    in_r = r_bridge.to_r(profile)
    back = r_bridge.from_r(in_r)
    assert back.info == profile.info
    for name, table in profile.tables.items():
        pd.testing.assert_frame_equal(back.tables[name], table, check_exact=True)
    levels = call("function(x) levels(x$tables$estimates$level)", in_r)
    assert list(levels) == ["low", "mid", "high"]


def test_plain_r_opens_a_saved_result(profile, tmp_path):
    path = r_bridge.save_rds(profile, tmp_path / 'a "quoted" name.rds')
    code = "cat(readRDS(commandArgs(TRUE))$tables$estimates$estimate)"
    shown = subprocess.check_output(["Rscript", "--vanilla", "-e", code, path], text=True)
    assert shown == "0.5 1.5 2.5 3.5 4.5"
    with pytest.raises(FileExistsError):
        r_bridge.save_rds(profile, path)


def test_ggplot_draws_the_result_and_keeps_text_as_text(profile):
    label = '"); stop("$x_1'
    truth = {"b": {"low": 0, "mid": 0, "high": 3}}
    plot = r_bridge.ggplot(profile, variables=["b"], ylabel=label, center=True, truth=truth)
    code = """function(plot, i) {
        points <- which(vapply(plot$layers, function(l) inherits(l$geom, "GeomPoint"), NA))
        ggplot2::layer_data(plot + ggplot2::theme_bw(), points[i])$y
    }"""
    assert list(call(code, plot, 1)) == [-1, 0, 1]
    assert list(call(code, plot, 3)) == [-1, -1, 2]
    assert call("function(plot) plot$labels$y", plot)[0] == label


def test_notebook_cells_use_a_python_set(post_set):
    from IPython.core.interactiveshell import InteractiveShell

    r_bridge.attach()
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "rpy2.ipython")
    shell.user_ns["rset"] = r_bridge.to_r(post_set)
    shell.run_cell_magic("R", "-i rset", "profile <- model_profile(rset, N = 20, grid_points = 3)")
    InteractiveShell.clear_instance()
    expected = post_set.model_profile(N=20, grid_points=3).to_frame()
    pd.testing.assert_frame_equal(r_bridge.from_r(call("get", "profile")).to_frame(), expected)
    assert r_bridge.from_r(r_bridge.to_r(post_set)) is post_set


@pytest.mark.parametrize(
    ("prelude", "remedy"), [("sys.modules['rpy2'] = None", 'pip install ".[r]"'), ("", "Install R")]
)
def test_without_r_the_bridge_says_what_to_install(prelude, remedy):
    code = f"import sys\n{prelude}\nimport r_bridge\nr_bridge.attach()"
    environment = {k: v for k, v in os.environ.items() if k != "R_HOME"} | {"PATH": ""}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    last_line = done.stderr.decode().splitlines()[-1]
    assert "RUnavailableError" in last_line
    assert remedy in last_line
