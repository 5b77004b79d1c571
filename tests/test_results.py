"""What results derive from their tables: summaries, titles and known curves."""

import inspect
import json
import pickle
import subprocess
import sys
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import pytz
from dateutil import tz
from matplotlib.text import Text

import rashomon_dalex as rd
from rashomon_dalex.presentation.figures.dispatch import DRAWERS
from rashomon_dalex.presentation.figures.options import Options
from rashomon_dalex.presentation.results import KINDS
from rashomon_dalex.results.curves import variable_facts


def profile_of(x, **curves):
    return rd.RashomonProfile.from_profiles(
        [
            pd.DataFrame({"_vname_": "v", "_label_": label, "_x_": x, "_yhat_": values})
            for label, values in curves.items()
        ]
    )


def test_a_bare_table_is_not_called_partial_dependence():
    assert profile_of([0, 1], a=[0, 1]).title == "Rashomon profile: Prediction"


@pytest.mark.parametrize(
    ("x", "stretch"),
    [
        ([-122.34, -122.33, -122.32], "-122.33 to -122.32"),
        ([9998.0, 9999.7, 20001.2], "9999.7 to 20001"),
        (
            pd.date_range("2024-01-01 08:00", periods=3, freq="10s"),
            "2024-01-01 08:00:10 to 2024-01-01 08:00:20",
        ),
    ],
)
def test_the_summary_tells_close_grid_values_apart(x, stretch):
    summary = profile_of(x, a=[0, 0, 0], b=[0, 1, 1]).summary()
    assert summary["differ_most"].item() == stretch


def test_members_that_cancel_out_over_levels_do_not_agree():
    row = profile_of(["p", "q"], a=[0, 1], b=[1, 0]).summary().loc["v"]
    assert (row["direction"], row["same_direction"]) == ("mixed", False)
    assert profile_of(["p", "q"], a=[1, 1], b=[2, 2]).summary().loc["v", "direction"] == "flat"


def test_parallel_members_differ_most_nowhere_and_none_is_farthest():
    parallel = profile_of(["p", "q"], a=[0.1, 0.7], b=[0.1 + 0.2, 0.7 + 0.2])
    assert parallel.summary()["differ_most"].isna().all()
    assert parallel.disagreement().summary()["farthest"].isna().all()


@pytest.mark.parametrize(
    "truth", [{1000.1: 1, 1000.2: 2}, {"0.12345": 1, "b": 2}, {False: 1, True: 2}], ids=str
)
def test_a_truth_by_value_keeps_each_value(truth):
    profile = profile_of(list(truth), a=[0, 0])
    assert list(profile.truth_on_grid({"v": truth})) == [1, 2]


def test_each_class_has_its_own_truth():
    table = pd.DataFrame(
        {"_vname_": "v", "_label_": "a", "_x_": [0, 1] * 2, "_yhat_": [0.2, 0.4, 0.8, 0.6]}
    )
    profile = rd.RashomonProfile.from_profiles(table.assign(_class_=["p", "p", "q", "q"]))
    gaps = profile.distance_to({("v", "p"): 0.2, ("v", "q"): [0.8, 0.6]})
    assert gaps["rashomon"].to_dict() == pytest.approx({("v", "p"): 0.1, ("v", "q"): 0})
    with pytest.raises(rd.InputError, match=r"own true curve.*\('v', 'p'\)"):
        profile.distance_to({"v": np.square})
    with pytest.raises(rd.InputError, match="Unknown curve"):
        profile.distance_to({("v", "r"): 0})


@pytest.mark.parametrize(
    "zone",
    ["UTC", "Asia/Tokyo", ZoneInfo("Europe/Oslo"), pytz.FixedOffset(-210)],
    ids=["UTC", "pytz", "zoneinfo", "offset"],
)
def test_dates_keep_their_clock_time_in_every_kind_of_zone(zone):
    dates = pd.to_datetime(["2024-01-01 09:00", "2024-07-01 09:00"]).tz_localize(zone)
    found = profile_of(dates, a=[0, 1]).result["_x_"]
    assert [date.isoformat() for date in found] == [date.isoformat() for date in dates]


def test_a_dateutil_zone_is_stored_by_name():
    zone = tz.tzfile(str(Path(pytz.__file__).parent / "zoneinfo/Europe/Oslo"))
    assert variable_facts("day", "date", zone=zone).time_zone == "Europe/Oslo"


def test_info_has_the_same_keys_whatever_the_options(post_set):
    def keys(result):
        info = result.info
        assert json.loads(json.dumps(info)) == info
        variable = next(iter(info["variables"].values()))
        return list(info), list(info["band"]), list(variable)

    few = {"N": 5, "verbose": False}
    profile = post_set.model_profile(grid_points=3, **few)
    others = [
        profile.centered(),
        post_set.model_profile("accumulated", grid_points=3, **few),
        profile_of([0, 1], a=[0, 1]),
        rd.load(Path(__file__).parent / "saved/format_1/total_profile"),
    ]
    assert all(keys(other) == keys(profile) for other in others)
    shuffled = post_set.model_parts(B=1, **few)
    assert keys(shuffled) == keys(post_set.model_parts("shap", **few))


def test_a_result_pickles_and_its_info_is_a_copy():
    profile = profile_of([0, 1], a=[0, 1], b=[1, 0])
    profile.info["labels"].clear()
    for result in (profile, profile.centered(), profile.disagreement()):
        copy = pickle.loads(pickle.dumps(result))
        assert (copy.info["labels"], copy.caption()) == (["a", "b"], result.caption())


@pytest.mark.parametrize("kind", KINDS)
def test_the_help_of_plot_names_every_option(kind):
    plot = KINDS[kind].plot
    for function in (Options.checked, DRAWERS[kind]):
        assert all(name in plot.__doc__ for name in inspect.getfullargspec(function).kwonlyargs)
    assert plot.__kwdefaults__ in (None, DRAWERS[kind].__kwdefaults__)


def test_the_help_of_model_profile_describes_every_parameter():
    _, *names = inspect.signature(rd.RashomonSet.model_profile).parameters
    assert all(f" {name}: " in rd.RashomonSet.model_profile.__doc__ for name in names)


def test_summaries_and_captions_need_no_matplotlib():
    code = (
        "import sys, rashomon_dalex as rd; profile = rd.load(sys.argv[1]); "
        "repr(profile), profile.caption(); assert 'matplotlib' not in sys.modules"
    )
    saved = Path(__file__).parent / "saved/format_1/profile"
    subprocess.run([sys.executable, "-c", code, saved], check=True)


def test_the_performance_figure_names_the_chosen_epsilon(post_set, tmp_path):
    figure = post_set.model_performance().plot(path=tmp_path / "scores.png")
    assert "Chosen ε = 0.6" in [text.get_text() for text in figure.findobj(Text)]
